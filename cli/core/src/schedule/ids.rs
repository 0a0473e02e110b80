//! An occurrence's id is its series' id and its instance, so that no time has to be stored.

use crate::calendar::Instance;
use crate::{Error, Result};

const RADIX: u32 = 36;

pub(super) fn event_id(series: &str, instance: Option<Instance>) -> String {
    let Some(Instance(second)) = instance else { return series.to_owned() };
    let radix = u64::from(RADIX);
    let rests = std::iter::successors(Some(second.unsigned_abs()), |rest| {
        Some(rest / radix).filter(|rest| *rest > 0)
    });
    let digit = |rest: u64| char::from_digit(u32::try_from(rest % radix).ok()?, RADIX);
    let digits: Vec<_> = rests.filter_map(digit).chain((second < 0).then_some('-')).collect();
    format!("{series}-{}", digits.into_iter().rev().collect::<String>())
}

pub(super) fn split(id: &str) -> Result<(&str, Option<Instance>)> {
    let Some((series, suffix)) = id.split_once('-') else { return Ok((id, None)) };
    let second = i64::from_str_radix(suffix, RADIX).ok();
    match second.filter(|second| jiff::Timestamp::from_second(*second).is_ok()) {
        Some(second) => Ok((series, Some(Instance(second)))),
        None => Err(Error::usage(format!("`{id}` is not the id of any event"))
            .hint("`corr agenda` gives ids.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_gives_back_its_instance() {
        for second in [0, 1, 35, 36, -1, 1_799_139_600, -30_000_000_000, 220_000_000_000] {
            let id = event_id("e1", Some(Instance(second)));
            assert_eq!(split(&id), Ok(("e1", Some(Instance(second)))), "{id}");
        }
        assert_eq!(split("e1"), Ok(("e1", None)));
        for wrong in ["e1-", "e1-é", "e1-zzzzzzzzzzz", "e1-a-b"] {
            assert!(split(wrong).is_err(), "{wrong}");
        }
    }
}
