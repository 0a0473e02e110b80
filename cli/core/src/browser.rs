//! Signing in inside a browser that the daemon owns: the steps that a terminal can ask for, and
//! what it is shown. No step can carry a script, a URL or more than one key.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Opens a window on the desktop that these variables name, and waits for the sign-in.
    Window {
        display: BTreeMap<String, String>,
    },
    /// Begins an attempt without a window.
    #[default]
    Relay,
    /// Waits a moment for the page to differ from the revision that was seen.
    Look {
        attempt: String,
        seen: u32,
    },
    Send {
        attempt: String,
        control: u32,
        event: Event,
    },
    End {
        attempt: String,
    },
}

/// All that can be done to a control.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Presses it or, if it is a field, empties it for typing.
    Activate,
    Character(char),
    Backspace,
    Enter,
    /// Picks the option with this index.
    Choose(usize),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Stage {
    Begun { attempt: String },
    Page { revision: u32, frames: Vec<Frame> },
    Unchanged,
    SignedIn,
}

/// The page itself, or a frame within it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    pub origin: String,
    pub lines: Vec<String>,
    pub controls: Vec<Control>,
}

/// What a field holds is never read.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    /// It never comes to mean another control.
    pub number: u32,
    pub kind: Kind,
    pub label: String,
    pub options: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Button,
    Link,
    Text,
    Password,
    Checked,
    Unchecked,
    List,
}
