//! What a server says it can do.

/// The most messages that one command names, which also keeps its answer short.
const MESSAGES_PER_COMMAND: usize = 1000;
/// The longest literal that LITERAL- lets a client send unasked (RFC 7888, section 4).
const SMALL_LITERAL_BYTES: usize = 4096;

#[derive(Debug, Clone, Default)]
pub(crate) struct Capabilities(Vec<String>);

impl Capabilities {
    pub(crate) fn parse(names: &str) -> Self {
        Self(names.split_whitespace().map(str::to_ascii_uppercase).collect())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|offered| offered == name)
    }

    pub(crate) fn is_gmail(&self) -> bool {
        self.has("X-GM-EXT-1")
    }

    pub(crate) fn is_dovecot(&self) -> bool {
        self.has("I18NLEVEL=1") && self.has("THREAD=REFS")
    }

    /// Whether a search can save a few of its hits for a FETCH in the same flight. Before RFC 9394
    /// a server could save them all instead; Dovecot before 2.3.11 saves none.
    pub(crate) fn saves_first_hits(&self) -> bool {
        self.is_dovecot() && self.has("SEARCHRES") && self.has("CONTEXT=SEARCH")
    }

    /// The most messages that the server will look at in one command (RFC 9738).
    pub(crate) fn message_limit(&self) -> Option<usize> {
        self.0.iter().find_map(|name| name.strip_prefix("MESSAGELIMIT=")?.parse().ok())
    }

    pub(crate) fn messages_per_command(&self) -> usize {
        self.message_limit().unwrap_or(usize::MAX).clamp(1, MESSAGES_PER_COMMAND)
    }

    /// Whether a literal of this length may be sent without waiting for the server's go-ahead.
    pub(super) fn takes_unasked(&self, length: usize) -> bool {
        self.has("LITERAL+") || (self.has("LITERAL-") && length <= SMALL_LITERAL_BYTES)
    }
}
