//! What Exchange gives for a UID may be its global object id in hexadecimal (MS-OXCICAL
//! 2.1.3.1.1.20.26). It wraps another program's UID, and for an occurrence it holds the day.

use data_encoding::{HEXUPPER, HEXUPPER_PERMISSIVE};

const CLASS: &str = "040000008200E00074C5B7101A82E008";
const WRAPPED: &[u8] = b"vCal-Uid\x01\0\0\0";
/// The bytes before the wrapped data: class, day, time of creation, padding and length.
const HEAD: usize = 40;

/// The UID that mail has for the event, or for its series.
pub(crate) fn uid(global_id: &str) -> String {
    let bytes = HEXUPPER_PERMISSIVE.decode(global_id.as_bytes()).unwrap_or_default();
    match bytes.get(HEAD..).and_then(|data| data.strip_prefix(WRAPPED)) {
        Some(uid) => String::from_utf8_lossy(uid).trim_end_matches('\0').to_owned(),
        None => without_day(global_id).unwrap_or_else(|| global_id.to_owned()),
    }
}

pub(crate) fn global_id(uid: &str) -> String {
    without_day(uid).unwrap_or_else(|| {
        let data = [WRAPPED, uid.as_bytes(), b"\0"].concat();
        let length = u32::try_from(data.len()).unwrap_or(u32::MAX).to_le_bytes();
        CLASS.to_owned() + &HEXUPPER.encode(&[&[0; 20][..], &length, &data].concat())
    })
}

fn without_day(global_id: &str) -> Option<String> {
    let upper = global_id.to_ascii_uppercase();
    Some(format!("{CLASS}00000000{}", upper.strip_prefix(CLASS)?.get(8..)?))
}

#[cfg(test)]
#[test]
fn every_occurrence_has_the_uid_of_its_series() {
    let wrapped = global_id("a@b.test");
    assert!(wrapped.ends_with("150000007643616C2D556964010000006140622E7465737400"));
    assert_eq!(uid(&wrapped.replacen("E00800000000", "E00807F3010F", 1)), "a@b.test");
    let own = format!("{CLASS}0000000038C12994A0A1D1010000000000000000020000002D3A");
    assert_eq!(uid(&own.replacen("E00800000000", "E00807F3010F", 1)), own);
    assert_eq!(global_id(&own.to_lowercase()), own);
}
