//! The last failure, generalised to a command's name and the kind of error.

use corr_core::operations::TABLE;
use corr_core::reply::Reply;
use corr_core::{Code, Result};
use corr_daemon::crash::Role;
use corr_daemon::records::{self, Record, Release};
use corr_local::Home;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LastError {
    pub(crate) role: Role,
    pub(crate) command: Command,
    pub(crate) code: Code,
}

impl Record for LastError {
    const FILE: &str = "last-error.json";
}

/// The dotted name of one of this program's commands, and never other text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Command(pub(crate) &'static str);

impl Command {
    fn named(name: &str) -> Option<Self> {
        let row = TABLE.iter().map(|row| row.id).find(|id| *id == name);
        row.or_else(|| crate::terminal::command::known(name)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::named(&String::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("no such command"))
    }
}

/// Gives what it recorded. It makes no directory, and a failure to record must not hide the error.
pub(crate) fn note(home: &Home, role: Role, command: &str, code: Code) -> Option<LastError> {
    let error = LastError { role, command: Command::named(command)?, code };
    // An agent may meet one failure at every call, which should not cost a write each time.
    let is_noted = records::read::<LastError>(home).is_some_and(|last| {
        (last.day, last.release, last.record) == (records::today(), Release::this(), error)
    });
    (is_noted || records::write(home, error).is_ok()).then_some(error)
}

/// The kind of the first failure in an answer, of which the rest may have gone well.
pub(crate) fn within(result: &Result<Reply>) -> Option<Code> {
    match result {
        Err(error) => Some(error.code),
        Ok(Reply::Written(written)) => {
            written.results.iter().find_map(|item| Some(item.error.as_ref()?.code))
        }
        Ok(reply) => reply.paging().1.first().map(|failure| failure.error.code),
    }
}
