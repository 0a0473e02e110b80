//! An id or a cursor that is accepted is written and read back the same, and a cursor serves only
//! the list that it was made for.

use corr_core::mail::Position;

use crate::{event_cursor, event_ids, mail_cursor, sealed_cursor};

pub(super) fn seeds() -> Vec<Vec<u8>> {
    super::bytes_of([
        mail_at("7.12").encode(),
        sealed_cursor::seal("tasks", &"a place"),
        "n.3598110001.3600.6e616c50.1f3a.1799055000.1799659800.Europe/Berlin".into(),
        "p.-3598110000.86400.0.0.1799055000..".into(),
        "e4h7k2m9p1c-tr3xk0".into(),
        "e4h7k2m9p1c--dsa3f1".into(),
    ])
}

pub(super) fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    event_id(&text);
    if let Ok(cursor) = text.parse::<event_cursor::Cursor>() {
        assert_eq!(cursor.to_string().parse(), Ok(cursor));
    }
    mail(&text);
    // No provider's key is longer.
    let made = mail_at(&text.chars().take(1000).collect::<String>());
    assert_eq!(mail_cursor::Cursor::decode(&made.clone().encode(), "q"), Ok(made));
    sealed(&text, input.first().copied().unwrap_or_default().into());
}

fn event_id(text: &str) {
    let Ok((series, instance)) = event_ids::split(text) else { return };
    assert!(instance.is_none_or(|at| jiff::Timestamp::from_second(at.0).is_ok()));
    assert_eq!(event_ids::split(&event_ids::event_id(series, instance)), Ok((series, instance)));
}

fn mail_at(tie: &str) -> mail_cursor::Cursor {
    let below = Position { second: 1_799_000_000, tie: tie.into() };
    let accounts = [("work".into(), Some(below)), (format!("home{tie}"), None)].into();
    mail_cursor::Cursor { query: "q".into(), began: jiff::Timestamp::UNIX_EPOCH, accounts }
}

fn mail(text: &str) {
    let Ok(cursor) = mail_cursor::Cursor::decode(text, "q") else { return };
    let written = cursor.clone().encode();
    assert!(mail_cursor::Cursor::decode(&written, "another").is_err());
    assert_eq!(mail_cursor::Cursor::decode(&written, "q"), Ok(cursor));
}

fn sealed(text: &str, place: usize) {
    let open = sealed_cursor::open::<String>;
    if let Some(state) = open("tasks", text) {
        assert_eq!(sealed_cursor::seal("tasks", &state), text.trim());
    }
    // No state that a list keeps is longer.
    let state: String = text.chars().take(1000).collect();
    let mut cursor = sealed_cursor::seal("tasks", &state);
    assert_eq!((open("tasks", &cursor), open("chat", &cursor)), (Some(state), None));
    cursor.remove(place % cursor.len());
    assert_eq!(open("tasks", &cursor), None);
}
