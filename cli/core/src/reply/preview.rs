//! What a person sees before approving a write.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Output, Page, Reply};
use crate::operations::Effect;
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// What `corr approvals approve` takes.
    pub id: String,
    pub operation: String,
    pub effect: Effect,
    pub account: Option<String>,
    pub requested_by: String,
    pub summary: String,
    /// False where the policy allows it, so that a commit is enough.
    pub needs_approval: bool,
    pub can_always_allow: bool,
    #[schemars(with = "String")]
    pub expires: Timestamp,
    #[serde(flatten)]
    pub details: Details,
}

/// The part of a preview that the write itself supplies.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Details {
    /// Text that will be sent or stored, in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub warnings: Vec<String>,
    /// Named lines, or lists of lines.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl Details {
    /// Adds a value on one line, so that it cannot pass for another field.
    pub(crate) fn line(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.fields.insert(name.into(), text::clean_line(&value.to_string()).into());
        self
    }

    pub(crate) fn lines<T: fmt::Display>(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Self {
        let line = |value: T| Value::from(text::clean_line(&value.to_string()));
        let lines: Vec<_> = values.into_iter().map(line).collect();
        if !lines.is_empty() {
            self.fields.insert(name.into(), lines.into());
        }
        self
    }

    pub(crate) fn line_if(self, name: &str, value: Option<impl fmt::Display>) -> Self {
        match value {
            Some(value) => self.line(name, value),
            None => self,
        }
    }
}

/// One line of a preview as it is shown.
pub enum Shown {
    Heading(String),
    /// A label, empty where a list goes on, and its value.
    Field(String, String),
    /// A line of the text, behind a bar so that it cannot pass for anything else.
    Text(String),
    Warning(String),
}

impl Preview {
    pub fn shown(&self) -> Vec<Shown> {
        let details = &self.details;
        let mut lines = vec![Shown::Heading(text::clean_line(&self.summary))];
        let account = self.account.clone().map(Value::from);
        let fields = details.fields.iter().map(|(name, value)| (name.as_str(), value));
        for (name, value) in account.iter().map(|account| ("account", account)).chain(fields) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let mut label = label(name);
            for value in values.iter().filter_map(Value::as_str) {
                lines.push(Shown::Field(
                    format!("{:<12}", std::mem::take(&mut label)),
                    value.into(),
                ));
            }
        }
        let body = details.text.iter().flat_map(|text| text.lines());
        lines.extend(body.map(|line| Shown::Text(format!("│ {line}").trim_end().to_owned())));
        let warning =
            |text: &String| Shown::Warning(format!("Warning: {}", text::clean_line(text)));
        lines.extend(details.warnings.iter().map(warning));
        lines
    }
}

fn label(name: &str) -> String {
    if let Some(provider) = crate::config::MailProvider::with_key(name) {
        return format!("{}:", provider.name);
    }
    let word = |(index, word): (usize, &str)| match word {
        "dav" | "smtp" | "ca" => word.to_uppercase(),
        "caldav" => "CalDAV".to_owned(),
        "carddav" => "CardDAV".to_owned(),
        _ if index == 0 => format!("{}{}", word[..1].to_uppercase(), &word[1..]),
        _ => word.to_owned(),
    };
    name.split('_').enumerate().map(word).collect::<Vec<_>>().join(" ") + ":"
}

impl fmt::Display for Preview {
    /// Warnings come first here, because hosts and dialogs may show only the top of a long text.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.shown();
        lines.sort_by_key(|line| matches!(line, Shown::Text(_)));
        lines.iter().try_for_each(|line| match line {
            Shown::Field(label, value) => writeln!(formatter, "{label} {value}"),
            Shown::Heading(line) | Shown::Text(line) | Shown::Warning(line) => {
                writeln!(formatter, "{line}")
            }
        })
    }
}

/// A write that waits. The token alone never carries it out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Held {
    pub preview: Preview,
    pub token: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub preview: Preview,
    /// Good for one answer.
    pub challenge: String,
}

impl Output for Page<Preview> {
    fn reply(self) -> Reply {
        Reply::Previews(self)
    }
}
