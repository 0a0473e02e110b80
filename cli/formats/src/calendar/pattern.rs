//! Microsoft Graph's forms of a time (`dateTimeTimeZone`) and of a rule (`patternedRecurrence`).

use corr_core::when::Recurrence;
use corr_core::{Code, Error, Result};
use jiff::civil::{Date, DateTime};
use serde_json::{Value, json};

use super::rule::{parts, weekday_code};
use super::zone::{by_name, windows_name};
use super::{Frame, Rule, Time};
use crate::lines::malformed;

const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const PLACES: [(&str, &str); 5] =
    [("1", "first"), ("2", "second"), ("3", "third"), ("4", "fourth"), ("-1", "last")];

/// By a Windows name or an IANA name. Outlook's own zones, such as `Customized Time Zone`, have none.
pub fn frame_named(name: &str) -> Option<Frame> {
    if name.eq_ignore_ascii_case("tzone://Microsoft/Utc") {
        return Some(Frame::Utc);
    }
    by_name(name).filter(|zone| zone.iana_name().is_some() || name == "UTC").map(|z| Frame::of(&z))
}

/// The name that Windows has for the time's zone, or for one with the same clocks from then on.
pub fn windows_zone(time: &Time) -> Option<String> {
    let Frame::Zone(zone) = &time.frame else { return Some("UTC".into()) };
    windows_name(zone, zone.instant(time.wall))
}

/// Reads a `dateTimeTimeZone`, to the second.
pub fn from_date_time(value: &Value) -> Result<Time> {
    let [wall, zone] = ["dateTime", "timeZone"].map(|key| value[key].as_str().unwrap_or_default());
    let wall = wall.split(['.', 'Z']).next().and_then(|wall| wall.parse::<DateTime>().ok());
    let wall = wall.ok_or_else(|| malformed("its time cannot be read"))?;
    let unknown = || malformed(format!("the time zone `{zone:.80}` is unknown"));
    Ok(frame_named(zone).ok_or_else(unknown)?.at(wall))
}

/// A `dateTimeTimeZone`. A date is its midnight in UTC.
pub fn to_date_time(time: &Time) -> Value {
    let wall = time.wall.strftime("%Y-%m-%dT%H:%M:%S").to_string();
    json!({ "dateTime": wall, "timeZone": zone_name(time) })
}

fn zone_name(time: &Time) -> &str {
    if let Frame::Zone(zone) = &time.frame { zone.id() } else { "UTC" }
}

/// Reads a `patternedRecurrence`. Its first day is `range.startDate`, which a rule does not hold.
pub fn from_pattern(value: &Value) -> Result<Recurrence> {
    let rule = read(&value["pattern"], &value["range"]);
    let rule = rule.ok_or_else(|| malformed("the way it repeats cannot be read"))?;
    Rule::parse(&rule).map(|_| Recurrence(rule))
}

fn read(pattern: &Value, range: &Value) -> Option<String> {
    let code = |day: &Value| Some(day.as_str()?.get(..2)?.to_ascii_uppercase());
    let days = || pattern["daysOfWeek"].as_array()?.iter().map(code).collect::<Option<Vec<_>>>();
    let (kind, interval) = (pattern["type"].as_str()?, pattern["interval"].as_u64()?);
    let frequency = kind.trim_start_matches("absolute").trim_start_matches("relative");
    let mut rule = vec![format!("FREQ={}", frequency.to_ascii_uppercase())];
    rule.extend((interval != 1).then(|| format!("INTERVAL={interval}")));
    if frequency == "Yearly" {
        rule.push(format!("BYMONTH={}", pattern["month"].as_u64()?));
    }
    if kind == "weekly" {
        rule.push(format!("BYDAY={}", days()?.join(",")));
        let first = code(&pattern["firstDayOfWeek"]).unwrap_or_else(|| "SU".into());
        rule.extend((interval > 1 && first != "MO").then(|| format!("WKST={first}")));
    } else if kind.starts_with("absolute") {
        // Outlook takes the last day of a month that is too short, where a rule would skip it.
        rule.push(match pattern["dayOfMonth"].as_u64()? {
            day if day <= shortest(pattern["month"].as_u64().filter(|_| frequency == "Yearly")) => {
                format!("BYMONTHDAY={day}")
            }
            29 => "BYMONTHDAY=28,29;BYSETPOS=-1".into(),
            30 => "BYMONTHDAY=28,29,30;BYSETPOS=-1".into(),
            _ => "BYMONTHDAY=-1".into(),
        });
    } else if kind.starts_with("relative") {
        let index = pattern["index"].as_str().unwrap_or("first");
        let (place, _) = PLACES.into_iter().find(|(_, name)| *name == index)?;
        rule.push(match &days()?[..] {
            [day] => format!("BYDAY={place}{day}"),
            days => format!("BYDAY={};BYSETPOS={place}", days.join(",")),
        });
    }
    match range["type"].as_str()? {
        "endDate" => {
            let last: Date = range["endDate"].as_str()?.parse().ok()?;
            rule.push(format!("UNTIL={}", Time::date(last).value()));
        }
        "numbered" => rule.push(format!("COUNT={}", range["numberOfOccurrences"].as_u64()?)),
        _ => {}
    }
    Some(rule.join(";"))
}

/// The fewest days that this month, or any, can have.
fn shortest(month: Option<u64>) -> u64 {
    match month {
        None | Some(2) => 28,
        Some(4 | 6 | 9 | 11) => 30,
        Some(_) => 31,
    }
}

/// The `patternedRecurrence` that gives exactly the rule's days from `start` on, or `Unsupported`.
pub fn to_pattern(recurrence: &Recurrence, start: &Time) -> Result<Value> {
    let rule = Rule::parse(&recurrence.0)?;
    let pattern = write(rule.text(), start.wall.date()).ok_or_else(|| {
        Error::new(Code::Unsupported, format!("Microsoft cannot repeat by `{:.200}`", rule.text()))
            .hint(
                "Repeat daily, weekly, monthly or yearly, on one day of the month that every month \
                 has, or on the last (BYMONTHDAY=-1).",
            )
    })?;
    let mut range = match (rule.count(), rule.last_wall(&start.frame)) {
        (Some(count), _) => json!({ "type": "numbered", "numberOfOccurrences": count }),
        (None, Some(last)) => {
            let is_too_early = last.time() < start.wall.time();
            let day = last.date().yesterday().ok().filter(|_| is_too_early).unwrap_or(last.date());
            json!({ "type": "endDate", "endDate": day.to_string() })
        }
        (None, None) => json!({ "type": "noEnd" }),
    };
    range["startDate"] = start.wall.date().to_string().into();
    range["recurrenceTimeZone"] = zone_name(start).into();
    Ok(json!({ "pattern": pattern, "range": range }))
}

fn write(rule: &str, first: Date) -> Option<Value> {
    let known = "FREQ INTERVAL COUNT UNTIL WKST BYDAY BYMONTH BYMONTHDAY BYSETPOS";
    parts(rule).all(|(name, _)| known.split(' ').any(|known| known == name)).then_some(())?;
    let part = |wanted| parts(rule).find(|(name, _)| *name == wanted).map(|(_, value)| value);
    let name = |code: &str| DAYS.split(' ').find(|day| day[..2].eq_ignore_ascii_case(code));
    let names = |codes: &str| codes.split(',').map(name).collect::<Option<Vec<_>>>();
    let interval: u32 = part("INTERVAL").unwrap_or("1").parse().ok()?;
    let (days, day, place) = (part("BYDAY"), part("BYMONTHDAY"), part("BYSETPOS"));
    let is_plain = day.or(place).or(part("BYMONTH")).is_none();
    let (unit, month) = match part("FREQ")? {
        "DAILY" if is_plain && days.is_none() => {
            return Some(json!({ "type": "daily", "interval": interval }));
        }
        frequency @ ("DAILY" | "WEEKLY")
            if is_plain && (frequency == "WEEKLY" || interval == 1) =>
        {
            return Some(json!({
                "type": "weekly",
                "interval": interval,
                "daysOfWeek": names(days.unwrap_or(weekday_code(first.weekday())))?,
                "firstDayOfWeek": name(part("WKST").unwrap_or("MO"))?,
            }));
        }
        "MONTHLY" if part("BYMONTH").is_none() => ("Monthly", None),
        "YEARLY" => match part("BYMONTH") {
            Some(month) => ("Yearly", Some(month.parse().ok()?)),
            None if is_plain && days.is_none() => ("Yearly", first.month().try_into().ok()),
            None => return None,
        },
        _ => return None,
    };
    let mut pattern = if let Some(days) = days {
        let (place, days) = match (day, place) {
            (None, Some(place)) => (place, days),
            (None, None) => days.split_at_checked(days.len().checked_sub(2)?)?,
            _ => return None,
        };
        let (_, index) = PLACES.into_iter().find(|(n, _)| *n == place.trim_start_matches('+'))?;
        json!({ "type": format!("relative{unit}"), "daysOfWeek": names(days)?, "index": index })
    } else {
        let day = match (day.map_or(first.day().to_string(), str::to_owned).as_str(), place) {
            ("-1", None) if month == Some(2) => 29,
            ("-1", None) => month.map_or(31, |_| shortest(month)),
            ("28,29", Some("-1")) => 29,
            ("28,29,30", Some("-1")) => 30,
            (day, None) => day.parse().ok().filter(|day| *day <= shortest(month))?,
            _ => return None,
        };
        json!({ "type": format!("absolute{unit}"), "dayOfMonth": day })
    };
    pattern["interval"] = interval.into();
    if let Some(month) = month {
        pattern["month"] = month.into();
    }
    Some(pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn there_and_back(rule: &str, start: &str) -> Result<String> {
        let start = from_date_time(&json!({"dateTime": start, "timeZone": "GTB Standard Time"}))?;
        Ok(from_pattern(&to_pattern(&Recurrence(format!("FREQ={rule}")), &start)?)?.0[5..].into())
    }

    #[test]
    fn a_rule_keeps_its_days() {
        let cases = [
            ("DAILY;INTERVAL=3;COUNT=4", ""),
            ("WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU", ""),
            ("MONTHLY;BYDAY=-1FR;UNTIL=20350601", ""),
            ("MONTHLY;BYDAY=MO,TU;BYSETPOS=2", ""),
            ("MONTHLY;BYMONTHDAY=-1", ""),
            ("MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1", ""),
            ("YEARLY;BYMONTH=3;BYDAY=2SU", ""),
            ("YEARLY", "YEARLY;BYMONTH=1;BYMONTHDAY=30"),
            ("DAILY;BYDAY=MO,TU", "WEEKLY;BYDAY=MO,TU"),
            ("WEEKLY;UNTIL=20350206T065959Z", "WEEKLY;BYDAY=TU;UNTIL=20350205"),
            ("WEEKLY;UNTIL=20350206T070000Z", "WEEKLY;BYDAY=TU;UNTIL=20350206"),
        ];
        for (rule, back) in cases {
            let back = if back.is_empty() { rule } else { back };
            assert_eq!(there_and_back(rule, "2035-01-30T09:00:00.0000000"), Ok(back.into()));
        }
    }

    #[test]
    fn a_zone_has_the_windows_name_of_its_clocks() {
        let name = |zone| {
            windows_zone(
                &from_date_time(&json!({"dateTime": "2035-01-30T09:00", "timeZone": zone}))
                    .unwrap(),
            )
        };
        for zone in [
            "W. Europe Standard Time",
            "Central Standard Time (Mexico)",
            "Russia Time Zone 3",
            "UTC",
        ] {
            assert_eq!(name(zone).as_deref(), Some(zone));
        }
        assert_eq!(name("America/Toronto").as_deref(), Some("Eastern Standard Time"));
        assert_eq!(name("Antarctica/Troll"), None);
    }

    #[test]
    fn a_rule_without_a_pattern_is_refused() {
        let rules = "HOURLY MONTHLY MONTHLY;BYMONTHDAY=1,15 MONTHLY;BYDAY=TU MONTHLY;BYDAY=1MO,3MO \
            MONTHLY;BYDAY=5TU YEARLY;BYDAY=1MO YEARLY;BYMONTH=1,7 DAILY;INTERVAL=2;BYDAY=TU \
            WEEKLY;BYMONTH=1 DAILY;BYHOUR=9,17 MONTHLY;BYDAY=FR;BYMONTHDAY=13";
        for rule in rules.split(' ') {
            let code = there_and_back(rule, "2035-01-30T09:00:00").map_err(|error| error.code);
            assert_eq!(code, Err(Code::Unsupported), "{rule}");
        }
    }
}
