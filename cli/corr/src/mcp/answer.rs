//! A result in the making: its text and its JSON, with foreign text marked as such.

use corr_core::{Code, Error, digest};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::fit::shortened;

/// The most that the text of a result shows of one error.
pub(super) const ERROR_BYTES: usize = 2000;
/// How the hints begin that list folders, calendars or task lists. Whoever shares one names it.
const LISTING_HINTS: [&str; 4] =
    ["Did you mean `", "The task lists are: ", "Name one with ", "Name it with "];

pub(super) struct Answer {
    pub(super) lines: Vec<String>,
    pub(super) json: Value,
    /// Random, so that no message can close the marking or pass for another message.
    pub(super) mark: String,
}

impl Answer {
    pub(super) fn new(json: Value) -> Self {
        Self { lines: Vec::new(), json, mark: digest::random(6) }
    }

    /// Marks text that a sender or a server may have written.
    pub(super) fn foreign(&mut self, text: &str) -> String {
        self.json["untrusted"] = true.into();
        format!("<untrusted-{0}>\n{1}\n</untrusted-{0}>", self.mark, text.trim_end())
    }

    pub(super) fn add_foreign(&mut self, text: &str, most_bytes: usize) {
        let marked = self.foreign(&shortened(text, most_bytes));
        self.lines.push(marked);
    }

    pub(super) fn advise(&mut self, next_step: String) {
        self.json["next_step"] = next_step.as_str().into();
        self.lines.push(next_step);
    }

    pub(super) fn explain(&mut self, error: &Error) -> String {
        let cause = format!("{}.", shortened(&error.message, ERROR_BYTES));
        // Any other may quote a server's words, a folder's name, or a link or an address from mail.
        let is_ours = matches!(error.code, Code::Config | Code::SignInNeeded);
        let cause = if is_ours { cause } else { self.foreign(&cause) };
        let hint = shortened(error.hint.as_deref().unwrap_or_default(), ERROR_BYTES);
        let lists = LISTING_HINTS.iter().any(|start| hint.starts_with(start));
        let hint = if lists { self.foreign(&hint) } else { hint };
        let code = json!(error.code);
        format!("{}: {cause} {hint}", code.as_str().unwrap_or_default()).trim_end().to_owned()
    }

    pub(super) fn finish(self, is_error: bool) -> CallToolResult {
        let content = vec![ContentBlock::text(self.lines.join("\n"))];
        let mut result = if is_error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        result.structured_content = Some(self.json);
        result
    }
}
