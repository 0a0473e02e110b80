//! Everything that the command line prints. Data goes to standard output; questions, hints and
//! errors go to standard error. `anstream` drops the colour for pipes and `NO_COLOR`.

mod chat;
mod contact;
mod event;
mod mail;
mod record;
mod table;
mod task;
mod today;
mod write;

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use corr_core::reply::{Changes, Failure, Preview, Reply};
use corr_core::{Code, Error, text};
use serde_json::{Value, json};

pub(super) use self::table::width;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default().bold();

#[derive(Clone, Copy)]
pub(crate) struct Printer {
    pub(super) json: bool,
    /// Whether the commands that hints name need `--demo`.
    pub(super) demo: bool,
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

fn out(lines: &[String]) -> io::Result<()> {
    anstream::stdout().lock().write_all(terminated(lines).as_bytes())
}

fn aside(lines: &[String]) -> io::Result<()> {
    anstream::stderr().lock().write_all(terminated(lines).as_bytes())
}

fn terminated(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn out_json<'a>(values: impl IntoIterator<Item = &'a Value>) -> io::Result<()> {
    io::stdout().write_all(
        terminated(&values.into_iter().map(Value::to_string).collect::<Vec<_>>()).as_bytes(),
    )
}

impl Printer {
    pub(super) fn new(json: bool) -> Self {
        Self { json, demo: false }
    }

    pub(super) fn reply(self, reply: &Reply) -> io::Result<()> {
        let (lines, hints) = match reply {
            // Exact bytes could drive a terminal, so only a file or a pipe gets them.
            Reply::Bytes(bytes) if io::stdout().is_terminal() => {
                (vec![text::clean(&String::from_utf8_lossy(bytes)).into_owned()], Vec::new())
            }
            Reply::Bytes(bytes) => {
                return io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
            }
            _ if self.json => return out_json([&reply.to_json()]),
            Reply::Saved(run) => {
                return self.reply(&run.found).and_then(|()| self.hint(&run.notice()));
            }
            Reply::Messages(page) => (mail::list(&page.items), Vec::new()),
            Reply::Reading(reading) => (mail::reading(reading), Vec::new()),
            Reply::Readings(page) => (spaced(page.items.iter().map(mail::reading)), Vec::new()),
            Reply::Document(document) => (mail::text_page(&document.body), Vec::new()),
            Reply::Agenda(agenda) => (event::agenda(agenda), Vec::new()),
            Reply::Event(details) => (event::details(details), Vec::new()),
            Reply::Availability(times) => (event::availability(times), Vec::new()),
            Reply::Tasks(page) => (task::list(&page.items), Vec::new()),
            Reply::TaskReading(reading) => (task::reading(reading), Vec::new()),
            Reply::TaskReadings(page) => (spaced(page.items.iter().map(task::reading)), Vec::new()),
            Reply::TaskChanges(changes) => task::changes(changes),
            Reply::Contacts(page) => (contact::list(&page.items), Vec::new()),
            Reply::Chat(page) => (chat::messages(&page.items), Vec::new()),
            Reply::ChatChanges(changes) => chat::changes(changes),
            Reply::Today(today) => (today::glance(today, self), Vec::new()),
            Reply::Rows(page) => (record::rows(&page.items), Vec::new()),
            Reply::Record(value) => (record::fields(value), Vec::new()),
            Reply::Previews(page) if page.items.is_empty() => {
                (vec!["Nothing is waiting.".into()], Vec::new())
            }
            Reply::Previews(page) => {
                let hint =
                    "Answer with `corr approvals approve ID` or `corr approvals decline ID`.";
                (spaced(page.items.iter().map(write::waiting)), vec![hint.into()])
            }
            Reply::Held(corr_core::reply::Held { preview, .. })
            | Reply::Question(corr_core::reply::Question { preview, .. }) => {
                let hint = format!(
                    "Nothing has happened yet. To go ahead, run `corr approvals approve {}`.",
                    preview.id
                );
                (write::waiting(preview), vec![hint])
            }
            Reply::Written(written) => {
                out(&write::outcome(written))?;
                aside(&write::problems(written, self))?;
                (
                    Vec::new(),
                    written.undo.iter().map(|id| format!("`corr undo {id}` reverts it.")).collect(),
                )
            }
        };
        out(&lines)?;
        let (next, failures) = reply.paging();
        self.failures(failures)?;
        let more = next
            .map(|next| format!("There is more: raise --limit, or add --all or --cursor {next}"));
        hints.iter().chain(&more).try_for_each(|hint| self.hint(hint))
    }

    /// One line of JSON for each item.
    pub(super) fn lines(self, reply: &Reply) -> io::Result<()> {
        let json = reply.to_json();
        out_json(json["items"].as_array().map_or(std::slice::from_ref(&json), Vec::as_slice))?;
        self.failures(reply.paging().1)
    }

    fn failures(self, failures: &[Failure]) -> io::Result<()> {
        failures.iter().try_for_each(|Failure { account, id, error }| {
            aside(&self.error_lines(Some(id.as_deref().unwrap_or(account)), error))
        })
    }

    fn error_lines(self, about: Option<&str>, error: &Error) -> Vec<String> {
        let about = about.map(|about| format!("{}: ", text::clean_line(about))).unwrap_or_default();
        let cause = format!("{} {about}{}", paint(BAD, "error:"), error.message);
        let report = (error.code == Code::Internal).then_some("`corr feedback` makes a report.");
        let hint = error.hint.as_deref().or(report);
        [cause].into_iter().chain(hint.map(|hint| self.hint_line(hint))).collect()
    }

    fn hint_line(self, hint: &str) -> String {
        let hint = if self.demo { hint.replace("`corr ", "`corr --demo ") } else { hint.into() };
        format!("{} {hint}", paint(HINT, "hint:"))
    }

    /// Reports an error, and returns its exit code.
    pub(super) fn fail(self, error: &Error) -> u8 {
        // There is nowhere left to report a failure to print.
        if self.json {
            out_json([&json!({ "error": error })])
        } else {
            aside(&self.error_lines(None, error))
        }
        .ok();
        error.code.exit_code()
    }

    pub(super) fn hint(self, hint: &str) -> io::Result<()> {
        if self.json { Ok(()) } else { aside(&[self.hint_line(hint)]) }
    }

    /// The result of a command that is no operation.
    pub(super) fn outcome(self, sentence: &str, json: &Value) -> io::Result<()> {
        if self.json { out_json([json]) } else { self.note(sentence) }
    }

    pub(super) fn note(self, text: &str) -> io::Result<()> {
        if self.json { Ok(()) } else { out(&[text.to_owned()]) }
    }

    /// A heading, and the command whose output follows.
    pub(super) fn step(self, title: &str, command: &str) -> io::Result<()> {
        self.note(&format!("\n{}\n{}", paint(HINT, title), paint(DIM, &format!("$ {command}"))))
    }
}

/// A preview that goes with a question, and so beside the data.
pub(super) fn preview_aside(preview: &Preview) -> io::Result<()> {
    aside(&write::preview(preview))
}

/// Any other text that goes with a question.
pub(super) fn note_aside(text: &str) -> io::Result<()> {
    aside(&[text.to_owned()])
}

/// Writes keys back as they are typed. It has no colours, and `anstream` would drop a backspace.
pub(super) fn echo(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}

pub(super) fn prompt(question: &str) -> io::Result<()> {
    anstream::stderr().write_all(paint(BOLD, question).as_bytes())
}

/// The lines and hints for changes. `afresh` heads a reset, and `gone` follows a removed id.
fn changes<T>(
    changes: &Changes<T>,
    list: fn(&[T]) -> Vec<String>,
    afresh: &str,
    gone: &str,
) -> (Vec<String>, Vec<String>) {
    let Changes { page, removed, reset, cursor } = changes;
    let mut lines = match (*reset, page.items.is_empty()) {
        (true, _) => [vec![paint(BOLD, afresh)], list(&page.items)].concat(),
        (false, false) => list(&page.items),
        (false, true) if removed.is_empty() => vec!["No changes.".into()],
        (false, true) => Vec::new(),
    };
    lines.extend(removed.iter().map(|id| format!("{id}  {gone}")));
    let hint = format!("For what changes from now on, add --cursor {cursor}");
    (lines, page.next.is_none().then_some(hint).into_iter().collect())
}

fn spaced(blocks: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    blocks.collect::<Vec<_>>().join(&String::new())
}
