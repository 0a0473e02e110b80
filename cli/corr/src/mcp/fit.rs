//! Keeps a result under the 20 KB at which hosts cut or divert it, whatever a sender put in the
//! mail. Lists and lines are shortened, and say so; paged text and a list's items never are.

use corr_core::reply::{Reply, json_bytes};
use corr_core::text;
use serde_json::{Map, Value};

/// Leaves room for the marking and the advice that go around a result.
pub(super) const MOST_BYTES: usize = 19_000;

/// The most entries of a list, and bytes of a line.
#[derive(Clone, Copy)]
struct Room(usize, usize);

/// What a message gets in a list before the list is given fewer messages.
const IN_A_LIST: Room = Room(5, 300);
/// Tried in turn.
const ROOMS: [Room; 7] = [
    Room(100, 4000),
    Room(50, 1000),
    Room(25, 600),
    Room(10, 400),
    IN_A_LIST,
    Room(2, 150),
    Room(1, 60),
];

/// The start of a text, with a note of how much more there is.
pub(super) fn shortened(whole: &str, bytes: usize) -> String {
    if whole.len() <= bytes {
        return whole.to_owned();
    }
    let first = text::pages(&whole[..whole.ceil_char_boundary(bytes + 1)], bytes)[0];
    format!("{first}… [{} more bytes]", whole.len() - first.len())
}

/// A list `to` that loses entries gains `more_to` beside it, their number.
fn within(value: &Value, room: Room) -> Value {
    match value {
        Value::String(line) => shortened(line, room.1).into(),
        Value::Array(entries) => entries.iter().map(|entry| within(entry, room)).collect(),
        Value::Object(fields) => {
            let mut kept = Map::new();
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("text" | "next" | "cursor" | "removed", _) => {
                        kept.insert(name.clone(), field.clone())
                    }
                    (_, Value::Array(entries)) if name != "items" && entries.len() > room.0 => {
                        let first = entries[..room.0].iter().map(|entry| within(entry, room));
                        kept.insert(name.clone(), first.collect());
                        kept.insert(format!("more_{name}"), (entries.len() - room.0).into())
                    }
                    _ => kept.insert(name.clone(), within(field, room)),
                };
            }
            kept.into()
        }
        other => other.clone(),
    }
}

/// The fullest form of a result that fits.
pub(super) fn fitted(whole: &Value) -> Value {
    let mut fitted = Value::Null;
    for room in ROOMS {
        fitted = within(whole, room);
        if json_bytes(&fitted) <= MOST_BYTES {
            break;
        }
    }
    fitted
}

/// How many of a list's items fit, unless all do.
pub(super) fn items_that_fit(reply: &Reply) -> Option<usize> {
    /// The rest of the page may grow by a cursor and a count.
    const GROWTH: usize = 300;
    let list = if let Reply::Saved(run) = reply { &run.found } else { reply };
    if !matches!(list, Reply::Messages(_) | Reply::Rows(_))
        || json_bytes(reply) + GROWTH <= MOST_BYTES
    {
        return None;
    }
    let mut page = within(&reply.to_json(), IN_A_LIST);
    let items = page["items"].take();
    let mut bytes = json_bytes(&page) + GROWTH;
    let overflow = items.as_array()?.iter().position(|item| {
        bytes += json_bytes(item) + 1;
        bytes > MOST_BYTES
    });
    overflow.map(|count| count.max(1))
}

/// What [`fitted`] left out of one object, such as "480 more to".
pub(super) fn left_out(object: &Value) -> impl Iterator<Item = String> {
    let fields = object.as_object().into_iter().flatten();
    fields.filter_map(|(name, count)| {
        Some(format!("{count} more in `{}`", name.strip_prefix("more_")?))
    })
}
