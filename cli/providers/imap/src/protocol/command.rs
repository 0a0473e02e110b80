//! Builds commands. Foreign text enters only through [`Command::string`] and
//! [`Command::literal`], so it can never become syntax.

use std::borrow::Cow;
use std::fmt::Display;

use imap_proto::core::is_atom_char;
use secrecy::zeroize::Zeroizing;

/// Longer text goes as a literal, since servers limit the length of a line.
const QUOTED_BYTES: usize = 1000;

/// The untagged responses that a command asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Topic {
    Select,
    Search,
    Fetch,
    Folders,
    #[default]
    Other,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Syntax(Zeroizing<String>),
    Literal(Cow<'a, [u8]>),
    /// A SASL response, sent on a line of its own once the server asks for it.
    Answer(Zeroizing<String>),
}

/// A command without its tag, or some of its arguments. It may hold a password.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Command<'a> {
    pub(super) topic: Topic,
    pub(super) pieces: Vec<Piece<'a>>,
}

impl<'a> Command<'a> {
    pub(crate) fn new(syntax: impl Display) -> Self {
        Self::default().syntax(syntax)
    }

    pub(crate) fn select(folder: &str) -> Self {
        Self::new("SELECT ").string(folder).about(Topic::Select)
    }

    pub(crate) fn fetch(uids: impl Display, items: &str) -> Self {
        Self::new(format_args!("UID FETCH {uids} (UID {items})")).about(Topic::Fetch)
    }

    /// Fetches the last `count` messages of a folder that holds `size`, whatever their UIDs.
    pub(crate) fn fetch_last(count: usize, size: usize, items: &str) -> Self {
        let first = size.saturating_sub(count) + 1;
        Self::new(format_args!("FETCH {first}:* (UID {items})")).about(Topic::Fetch)
    }

    /// Commands after which the server has finished what came before and has caught up with other
    /// clients. One NOOP should do (RFC 3501, section 6.1.2), but Dovecot puts off that work until
    /// its input runs dry or four commands wait for it, and answers from a stale view until then.
    pub(crate) fn catch_up() -> [Self; 4] {
        std::array::from_fn(|_| Self::new("NOOP"))
    }

    pub(crate) fn about(mut self, topic: Topic) -> Self {
        self.topic = topic;
        self
    }

    pub(crate) fn syntax(mut self, syntax: impl Display) -> Self {
        self.pieces.push(Piece::Syntax(syntax.to_string().into()));
        self
    }

    pub(crate) fn string(mut self, text: &str) -> Self {
        if text.len() > QUOTED_BYTES || !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            self.pieces.push(Piece::Literal(text.as_bytes().to_vec().into()));
            return self;
        }
        self.syntax(format_args!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")))
    }

    pub(crate) fn literal(mut self, bytes: &'a [u8]) -> Self {
        self.pieces.push(Piece::Literal(bytes.into()));
        self
    }

    pub(crate) fn answer(mut self, base64: &str) -> Self {
        self.pieces.push(Piece::Answer(base64.to_owned().into()));
        self
    }

    pub(crate) fn then(mut self, rest: Self) -> Self {
        self.pieces.extend(rest.pieces);
        self
    }

    pub(crate) fn is_ascii(&self) -> bool {
        !self.pieces.iter().any(|piece| matches!(piece, Piece::Literal(bytes) if !bytes.is_ascii()))
    }
}

/// Whether `text` may stand unquoted, as a keyword must.
pub(crate) fn is_atom(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic() && is_atom_char(byte))
}
