//! A frame is read whole or not at all, never past its limit, and what it holds survives a relay.

use std::io::ErrorKind;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::RUNTIME;
use crate::protocol::{Call, Event, Greeting, Hello, read_frame, receive, send, write_frame};

const LIMIT: usize = 600;

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let error = json!({"code": "usage", "message": "no", "hint": "Try again."});
    let person = json!({"name": "Ana", "address": "ana@example.org"});
    let mail = json!({
        "id": "m1", "account": "work", "folders": ["INBOX"], "thread": "t1", "subject": "Grüße",
        "from": person, "to": [person], "date": "2027-01-04T09:30:00Z", "unread": true,
        "flagged": false, "has_attachments": false,
    });
    let failures = json!([{"account": "home", "error": error}]);
    let done = |reply: Value| json!({"done": {"id": 1, "result": {"Ok": reply}}});
    let call = |caller: Value, assent: Value| {
        json!({"id": 7, "settings": "abc", "request": {
            "caller": caller, "operation": "mail.list", "input": {"limit": 3}, "account": "work",
            "assent": assent, "zone": "Asia/Tokyo",
        }})
    };
    let narrowing = json!({"preset": "read-only", "account": null, "deny": ["mail.send"]});
    let build = json!({"version": "0.1.0", "place": "p", "written": 5});
    let messages = [
        json!({"bearer": "b", "protocol": 1, "build": build, "stop": false}),
        json!({"welcome": {"pid": 1, "version": "0.1.0", "uptime_seconds": 2, "waiting": 0}}),
        json!({"refused": error}),
        json!("leaving"),
        call(json!("cli"), json!({"terminal": "always"})),
        call(
            json!({"mcp": {"session": "s", "narrowing": narrowing}}),
            json!({"host": {"challenge": "c", "approved": true}}),
        ),
        json!({"progress": {"done": 1, "total": 2}}),
        json!({"done": {"id": 1, "result": {"Err": error}}}),
        done(json!({"messages": {"items": [mail], "next": "n", "failures": failures}})),
        done(json!({"record": {"a": [1, null]}})),
        done(json!({"written": {"status": "done", "summary": "s", "results": [], "undo": "u"}})),
    ];
    let both = |message: Value| {
        let mut framed = Vec::new();
        RUNTIME.block_on(send(&mut framed, &message)).unwrap();
        [framed.repeat(2), message.to_string().into_bytes()]
    };
    messages.into_iter().flat_map(both).collect()
}

pub(super) fn check(input: &[u8]) {
    RUNTIME.block_on(async {
        split(input).await;
        // Few mutations keep a length right, so the input also stands for one frame's content.
        relay::<Hello>(input).await;
        relay::<Greeting>(input).await;
        relay::<Call>(input).await;
        relay::<Event>(input).await;
    });
}

async fn split(input: &[u8]) {
    let (mut stream, mut rewritten) = (input, Vec::new());
    let error = loop {
        match read_frame(&mut stream, LIMIT).await {
            Ok(frame) => {
                assert!(frame.len() <= LIMIT);
                write_frame(&mut rewritten, &frame).await.unwrap();
            }
            Err(error) => break error,
        }
    };
    let rest = input.strip_prefix(&rewritten[..]).expect("the frames as they were sent");
    match rest.split_first_chunk().map(|(head, body)| (u32::from_be_bytes(*head) as usize, body)) {
        Some((length, body)) if length > LIMIT => {
            assert_eq!((error.kind(), stream), (ErrorKind::InvalidData, body));
        }
        cut => {
            assert!(cut.is_none_or(|(length, body)| body.len() < length));
            assert_eq!(error.kind(), ErrorKind::UnexpectedEof);
        }
    }
}

async fn relay<T: Serialize + DeserializeOwned>(content: &[u8]) {
    let Ok(message) = serde_json::from_slice::<T>(content) else { return };
    let (mut once, mut twice) = (Vec::new(), Vec::new());
    send(&mut once, &message).await.unwrap();
    let received: T = receive(&mut &once[..], once.len()).await.unwrap();
    send(&mut twice, &received).await.unwrap();
    if !has_float(&serde_json::from_slice(&once[4..]).unwrap()) {
        assert_eq!(String::from_utf8_lossy(&once), String::from_utf8_lossy(&twice));
    }
}

/// `serde_json` may read one a bit off.
fn has_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(fields) => fields.values().any(has_float),
        other => other.is_f64(),
    }
}
