//! One error type for every failure: a kind, a cause and the next step.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of a failure. It picks the exit code and is the `code` in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request is malformed: a bad flag, query, address or id.
    Usage,
    /// The configuration or the policy cannot be used.
    Config,
    /// What was named does not exist, or no longer does.
    NotFound,
    /// The item changed since it was read, or the name is taken.
    Conflict,
    /// The policy or a safety rule forbids it.
    Denied,
    /// A stated limit is exceeded.
    Limit,
    /// The provider or the format cannot do this.
    Unsupported,
    /// A credential is missing or was refused.
    SignInNeeded,
    /// The server's certificate is not trusted, or it offers no TLS.
    Tls,
    /// The server cannot be reached, or stopped answering.
    Network,
    /// The provider refused, or answered with something unusable.
    Provider,
    /// A local file, program or the daemon failed.
    Local,
    /// The write may or may not have happened.
    OutcomeUnknown,
    /// A fault in this program.
    Internal,
}

impl Code {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Usage => 2,
            Self::SignInNeeded => 4,
            Self::OutcomeUnknown => 5,
            _ => 1,
        }
    }
}

/// A failure as the user sees it. The message is a lower-case clause without a full stop; the hint
/// is a sentence that names the next step. Neither ever holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        // Messages quote servers and file names, so they are cleaned like any foreign text.
        Self { code, message: crate::text::clean(&message.into()).into_owned(), hint: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message)
    }

    /// A failed local operation, as "cannot {action}: {cause}".
    pub fn local(action: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(Code::Local, format!("cannot {action}: {cause}"))
    }

    /// A message that is no longer where it was last seen.
    pub fn gone() -> Self {
        Self::new(
            Code::NotFound,
            "the message is gone: it was deleted, or moved by another program",
        )
        .hint("Search for it again to get its current id.")
    }

    /// A change whose reply was lost, and whose outcome a look did not show.
    pub fn unsettled(cause: impl Into<String>) -> Self {
        Self::new(Code::OutcomeUnknown, cause).hint(
            "It was not tried again. Check the account, or `corr journal`, before you repeat it.",
        )
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(crate::text::clean(&hint.into()).into_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub type WriteResult<T> = Result<T, WriteError>;

/// How a write failed, which decides what may happen next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WriteError {
    /// It never reached the provider, so nothing changed.
    NotSent(Error),
    /// The provider refused it, so nothing changed.
    Rejected(Error),
    /// It may have taken effect. It is settled by looking, never by trying again.
    Unknown(Error),
}

impl WriteError {
    /// Why it failed, for where it does not matter whether it took effect.
    pub fn cause(self) -> Error {
        let (Self::NotSent(cause) | Self::Rejected(cause) | Self::Unknown(cause)) = self;
        cause
    }
}

impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::NotSent(error) | WriteError::Rejected(error) => error,
            WriteError::Unknown(error) => Self { code: Code::OutcomeUnknown, ..error },
        }
    }
}
