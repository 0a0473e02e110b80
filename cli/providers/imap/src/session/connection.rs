//! One signed-in connection, which remembers the folder that it has selected.

use std::time::{Duration, Instant};

use corr_core::{Code, Error, Result, product};
use corr_transport::Tls;

use crate::protocol::{Capabilities, Channel, Command, Data, Reply, Topic};

pub(crate) const INBOX: &str = "INBOX";

/// After this much silence, a router or a sleep may have dropped the connection without a word.
const DOUBTED_AFTER: Duration = Duration::from_secs(45);
/// How long a doubted connection has to show that it is alive.
const SIGN_OF_LIFE: Duration = Duration::from_secs(3);

/// What SELECT said about a folder.
#[derive(Debug, Clone)]
pub(crate) struct Selection {
    folder: String,
    pub(crate) validity: u32,
    /// Every UID up to this one had been given out when the folder was selected.
    pub(crate) top: u32,
    /// How many messages it held then.
    pub(crate) size: usize,
    pub(crate) read_only: bool,
    /// In lower case. A server that does not say keeps every flag (RFC 3501, section 7.1).
    permanent_flags: Option<Vec<String>>,
}

impl Selection {
    fn read(folder: &str, reply: Reply) -> Result<Self> {
        let reply = reply.accepted("open the folder")?;
        let number = |name| reply.codes(name).last()?.trim().parse::<u32>().ok();
        let validity = number("UIDVALIDITY").ok_or_else(|| {
            Error::new(Code::Unsupported, "the server gives this folder's messages no lasting ids")
        })?;
        let size = reply.data.iter().rev().find_map(|data| match data {
            Data::Exists(count) => Some(*count as usize),
            _ => None,
        });
        let flags = |list: &str| {
            list.trim_matches(['(', ')']).split_whitespace().map(str::to_ascii_lowercase).collect()
        };
        Ok(Self {
            folder: folder.to_owned(),
            validity,
            top: number("UIDNEXT").unwrap_or(0).saturating_sub(1),
            size: size.unwrap_or(0),
            read_only: reply.has_code("READ-ONLY"),
            permanent_flags: reply.codes("PERMANENTFLAGS").last().map(flags),
        })
    }

    /// Whether a change to this flag outlasts the connection.
    pub(crate) fn keeps(&self, flag: &str) -> bool {
        self.permanent_flags.as_ref().is_none_or(|kept| {
            let is_keyword = !flag.starts_with('\\');
            kept.iter().any(|kept| kept.eq_ignore_ascii_case(flag) || (is_keyword && kept == r"\*"))
        })
    }
}

pub(crate) struct Connection {
    channel: Channel<Tls>,
    selection: Option<Selection>,
    introduced: bool,
    /// False while a flight is out, and for good once one has failed or been dropped.
    in_step: bool,
    /// The time of its quickest flight so far.
    pub(super) round_trip: Option<Duration>,
}

impl Connection {
    pub(super) fn new(channel: Channel<Tls>) -> Self {
        let introduced = !channel.capabilities.has("ID");
        Self { channel, selection: None, introduced, in_step: true, round_trip: None }
    }

    pub(crate) fn capabilities(&self) -> &Capabilities {
        &self.channel.capabilities
    }

    pub(crate) fn selected(&self) -> Option<&str> {
        self.selection.as_ref().map(|selection| selection.folder.as_str())
    }

    pub(super) fn is_reusable(&self) -> bool {
        self.in_step
    }

    /// Whether the connection can be relied on. It asks the server only when in doubt, and when
    /// `before_write` is false, silence alone is left for the next flight to test.
    pub(super) async fn is_alive(&mut self, before_write: bool) -> bool {
        if self.channel.wire.is_quiet() && !(before_write && self.is_doubted()) {
            return true;
        }
        self.channel.wire.set_stall(SIGN_OF_LIFE);
        self.run(vec![Command::new("NOOP")]).await.is_ok()
    }

    fn is_doubted(&self) -> bool {
        self.channel.wire.idle() > DOUBTED_AFTER
    }

    /// Runs commands in one flight. A SELECT among them must go to [`Self::note_selection`].
    pub(crate) async fn run(&mut self, commands: Vec<Command<'_>>) -> Result<Vec<Reply>> {
        let mut flight = Vec::new();
        if self.is_doubted() {
            self.channel.wire.set_stall(SIGN_OF_LIFE);
            flight.extend(Command::catch_up());
        }
        // 163.com refuses SELECT as an "Unsafe Login" until it has had an ID (RFC 2971, 3.1).
        if !std::mem::replace(&mut self.introduced, true) {
            let (name, version) = (product::PROGRAM, product::VERSION);
            flight
                .push(Command::new(format_args!(r#"ID ("name" "{name}" "version" "{version}")"#)));
        }
        let preamble = flight.len();
        flight.extend(commands);
        self.in_step = false;
        let began = Instant::now();
        let mut replies = self.channel.run(&flight).await?;
        self.round_trip = self.round_trip.into_iter().chain([began.elapsed()]).min();
        tracing::debug!(commands = flight.len(), "IMAP flight answered");
        if replies.iter().any(is_not_connected) {
            return Err(not_connected());
        }
        self.in_step = true;
        Ok(replies.split_off(preamble))
    }

    pub(crate) async fn one(&mut self, command: Command<'_>) -> Result<Reply> {
        Ok(self.run(vec![command]).await?.pop().unwrap_or_default())
    }

    /// Selects `folder` and waits for the answer, as a write must. The inner error is a refusal.
    pub(crate) async fn select(&mut self, folder: &str) -> Result<Result<Selection>> {
        if let Some(selection) = self.selection_of(folder) {
            return Ok(Ok(selection));
        }
        let reply = self.one(Command::select(folder)).await?;
        Ok(self.note_selection(folder, reply))
    }

    /// Rings when the selected folder grows, until the connection fails.
    pub(crate) async fn idle(mut self, ring: corr_core::monitor::Ring<'_>) -> Result<()> {
        self.channel.idle(ring).await
    }

    fn selection_of(&self, folder: &str) -> Option<Selection> {
        self.selection.clone().filter(|selection| selection.folder == folder)
    }

    pub(super) fn note_selection(&mut self, folder: &str, reply: Reply) -> Result<Selection> {
        let selection = Selection::read(folder, reply);
        self.selection = selection.clone().ok();
        selection
    }

    /// The selection of `folder`, if a read can go by it. Dovecot may go on showing a selected
    /// folder after it has been deleted and made anew, which the inbox cannot be. Gmail's folders
    /// are slow to select.
    pub(super) fn lasting_selection_of(&self, folder: &str) -> Option<Selection> {
        self.selection_of(folder).filter(|_| folder == INBOX || self.capabilities().is_gmail())
    }

    /// The command that searches the selected folder. With `saves`, `$` then names the hits.
    pub(super) fn search(&self, criteria: &Command<'static>, saves: bool) -> Command<'static> {
        let options = match (saves, self.capabilities().has("ESEARCH")) {
            (true, _) => "RETURN (SAVE ALL) ",
            (false, true) => "RETURN (ALL) ",
            (false, false) => "",
        };
        // Exchange answers any CHARSET but US-ASCII with BADCHARSET (RFC 3501, section 6.4.4).
        let charset = if criteria.is_ascii() { "" } else { "CHARSET UTF-8 " };
        let command = Command::new(format_args!("UID SEARCH {options}{charset}"));
        command.then(criteria.clone()).about(Topic::Search)
    }
}

/// Microsoft 365 accepts a sign-in that opens no mailbox, and refuses every command after it.
fn is_not_connected(reply: &Reply) -> bool {
    !reply.is_ok() && reply.status.text.to_lowercase().contains("authenticated but not connected")
}

fn not_connected() -> Error {
    Error::new(Code::SignInNeeded, "the server accepted the sign-in but opened no mailbox").hint(
        "Check that the credential is for this mailbox, that the user name is its main address, \
         and that IMAP is turned on for it.",
    )
}
