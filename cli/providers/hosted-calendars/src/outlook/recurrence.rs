//! How an event repeats. Exchange has one model of that, so this only respells Graph's form of it.

use corr_core::Result;
use corr_core::when::Recurrence;
use corr_formats::calendar::Time;
use corr_formats::calendar::pattern::{from_pattern, to_pattern};
use corr_rest::outlook::words::typed;
use corr_rest::outlook::{Shape, changed};
use corr_rest::{list, text};
use serde_json::{Value, json};

use crate::service::unsupported;

const MONTHS: &str =
    "January February March April May June July August September October November December";
/// The only sets of days that a monthly or yearly pattern can count among.
const SETS: [(&str, &str); 3] = [
    ("Day", "monday tuesday wednesday thursday friday saturday sunday"),
    ("Weekday", "monday tuesday wednesday thursday friday"),
    ("WeekendDay", "saturday sunday"),
];

pub(super) fn read(recurrence: &Value) -> Result<Recurrence> {
    let (old, span) =
        (recurrence.object("RecurrencePattern")?, recurrence.object("RecurrenceRange")?);
    let kind =
        old.kind()?.strip_suffix("Recurrence").ok_or_else(|| changed("RecurrencePattern"))?;
    let kind = with_initial(kind, char::to_ascii_lowercase);
    let mut pattern = json!({ "type": kind, "interval": 1 });
    if kind.ends_with("Yearly") {
        let month = |name: &Value| MONTHS.split(' ').position(|month| name == month);
        pattern["month"] = (old.field("Month", month)? + 1).into();
    } else {
        pattern["interval"] = old.number("Interval")?.into();
    }
    if kind.starts_with("absolute") {
        pattern["dayOfMonth"] = old.number("DayOfMonth")?.into();
    } else if kind != "daily" {
        let days = |word| SETS.iter().find(|(name, _)| *name == word).map_or(word, |set| set.1);
        let days = old.text("DaysOfWeek")?.split(' ').flat_map(|word| days(word).split(' '));
        pattern["daysOfWeek"] = days.collect();
        if kind == "weekly" {
            pattern["firstDayOfWeek"] = old.text("FirstDayOfWeek")?.into();
        } else {
            pattern["index"] = old.text("DayOfWeekIndex")?.to_lowercase().into();
        }
    }
    let range = match span.kind()? {
        "NoEndRecurrence" => json!({ "type": "noEnd" }),
        "NumberedRecurrence" => {
            json!({ "type": "numbered", "numberOfOccurrences": span.number("NumberOfOccurrences")? })
        }
        // The day has an offset after it.
        "EndDateRecurrence" => {
            json!({ "type": "endDate", "endDate": span.field("EndDate", |day| day.as_str()?.get(..10))? })
        }
        _ => return Err(changed("RecurrenceRange")),
    };
    from_pattern(&json!({ "pattern": pattern, "range": range }))
}

pub(super) fn write(rule: &Recurrence, start: &Time) -> Result<Value> {
    let graphs = to_pattern(rule, start)?;
    let (old, range) = (&graphs["pattern"], &graphs["range"]);
    let capital = |word: &Value| with_initial(text(word), char::to_ascii_uppercase);
    let refusal = || {
        let cause = format!("Outlook Web cannot repeat by `{:.200}`", rule.0);
        unsupported(cause, "Repeat every year or by months, on one day, weekdays or weekend days.")
    };
    let (kind, mut pattern) = (capital(&old["type"]), json!({}));
    match old["month"]
        .as_u64()
        .and_then(|n| MONTHS.split(' ').nth(usize::try_from(n).ok()?.checked_sub(1)?))
    {
        Some(month) if old["interval"] == 1 => pattern["Month"] = month.into(),
        Some(_) => return Err(refusal()),
        None => pattern["Interval"] = old["interval"].clone(),
    }
    let days = list(&old["daysOfWeek"]);
    if kind.starts_with("Absolute") {
        pattern["DayOfMonth"] = old["dayOfMonth"].clone();
    } else if kind == "Weekly" {
        pattern["DaysOfWeek"] = days.iter().map(capital).collect::<Vec<_>>().join(" ").into();
        pattern["FirstDayOfWeek"] = capital(&old["firstDayOfWeek"]).into();
    } else if kind != "Daily" {
        let is_it = |set: &str| {
            set.split(' ').count() == days.len()
                && set.split(' ').all(|day| days.contains(&day.into()))
        };
        pattern["DaysOfWeek"] = match days {
            [day] => capital(day).into(),
            _ => SETS.iter().find(|(_, set)| is_it(set)).ok_or_else(refusal)?.0.into(),
        };
        pattern["DayOfWeekIndex"] = capital(&old["index"]).into();
    }
    let mut span = json!({ "StartDate": range["startDate"] });
    match text(&range["type"]) {
        "numbered" => span["NumberOfOccurrences"] = range["numberOfOccurrences"].clone(),
        "endDate" => span["EndDate"] = range["endDate"].clone(),
        _ => {}
    }
    let parts = json!({
        "RecurrencePattern": typed(&format!("{kind}Recurrence"), pattern),
        "RecurrenceRange": typed(&format!("{}Recurrence", capital(&range["type"])), span),
    });
    Ok(typed("RecurrenceType", parts))
}

fn with_initial(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().iter().map(change).chain(letters).collect()
}

#[cfg(test)]
#[test]
fn a_rule_keeps_its_days_or_is_refused() {
    let start = Time::parse("20350130T090000Z").unwrap();
    let back = |rule: &str| read(&write(&Recurrence(format!("FREQ={rule}")), &start)?);
    let kept = "DAILY;INTERVAL=3;COUNT=4 WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU MONTHLY;BYMONTHDAY=-1 \
        MONTHLY;BYDAY=-1FR;UNTIL=20350601 MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=2 \
        YEARLY;BYMONTH=3;BYDAY=2SU YEARLY;BYMONTH=12;BYMONTHDAY=30";
    for rule in kept.split(' ') {
        assert_eq!(back(rule), Ok(Recurrence(format!("FREQ={rule}"))));
    }
    for rule in ["MONTHLY;BYDAY=MO,TU;BYSETPOS=2", "YEARLY;INTERVAL=2", "HOURLY"] {
        assert_eq!(back(rule).map_err(|error| error.code), Err(corr_core::Code::Unsupported));
    }
}
