//! Each object that a calendar or an address book is split into stands alone: split again, it is
//! one object of the same kind.

use crate::objects::{Part, split};

pub(super) const SAMPLES: [&str; 2] = [
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nX-WR-TIMEZONE:Asia/Tokyo\r\n\
     BEGIN:VTIMEZONE\r\nTZID:Home\r\nBEGIN:STANDARD\r\nDTSTART:19701025T030000\r\n\
     RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU\r\nTZOFFSETFROM:+0200\r\nTZOFFSETTO:+0100\r\n\
     END:STANDARD\r\nEND:VTIMEZONE\r\n\
     BEGIN:VEVENT\r\nUID:a\r\nDTSTART;TZID=Home:20270104T093000\r\nDURATION:PT1H\r\n\
     RRULE:FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1;COUNT=5\r\nEXDATE:20270126T083000Z\r\n\
     SUMMARY:Pl\r\n an\\, b\r\nATTENDEE;CN=\"A; b\":mailto:a@example.org\r\n\
     BEGIN:VALARM\r\nTRIGGER:-PT5M\r\nEND:VALARM\r\nEND:VEVENT\r\n\
     BEGIN:VEVENT\r\nUID:a\r\nRECURRENCE-ID;TZID=Home:20270223T093000\r\n\
     DTSTART;VALUE=DATE:20270224\r\nEND:VEVENT\r\n\
     BEGIN:VTODO\r\nSUMMARY:No uid\r\nDUE:20270105T000000Z\r\nEND:VTODO\r\nEND:VCALENDAR\r\n",
    "BEGIN:VCARD\nVERSION:2.1\nN;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:M=C3=BC=\nller;Ana\n\
     item1.EMAIL;PREF:a@example.org\nTEL;CELL:+1 555\nEND:VCARD\n\
     \u{feff}BEGIN:VCARD\nVERSION:4.0\nFN:Ben\nORG:A;B\nREV:2027\nEND:VCARD\n",
];

pub(super) fn seeds() -> Vec<Vec<u8>> {
    super::bytes_of(SAMPLES)
}

pub(super) fn check(input: &[u8]) {
    for part in parts(input).into_iter().flatten() {
        assert!(!part.identity.is_empty());
        let kinds: Vec<_> = parts(&part.bytes).into_iter().map(|it| Ok(it?.kind)).collect();
        let alone: [corr_core::Result<_>; 1] = [Ok(part.kind)];
        assert_eq!(kinds, alone, "{:?}", String::from_utf8_lossy(&part.bytes));
    }
}

fn parts(bytes: &[u8]) -> Vec<corr_core::Result<Part>> {
    let mut all = Vec::new();
    let mut keep = |part| {
        all.push(part);
        Ok(())
    };
    split(bytes, &mut keep).unwrap();
    all
}
