//! `corr event …`

automod::dir!(pub(super) "src/operations/event");

use super::prelude::*;
use crate::calendar::Scope;
use crate::collection::Kind;

const CALENDARS: Need = Need::Collections(Kind::Event);

// The flags that say what a write is aimed at.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
struct Aim {
    /// The id of an event, an occurrence or a series
    id: String,
    /// How much of a series it reaches [default: what the id names]
    #[arg(long)]
    #[schemars(title = "this|following|series")]
    scope: Option<Scope>,
}

/// A random UID, which says nothing of the machine or the person (RFC 7986 5.3).
fn new_uid() -> String {
    crate::digest::random(32)
}
