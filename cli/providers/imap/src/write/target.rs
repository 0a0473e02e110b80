//! The messages of one folder that a write is about, on a connection that has it selected.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use corr_core::mail::{Locator, Marks, Role};
use corr_core::{Code, Error, WriteError, WriteResult};

use crate::Imap;
use crate::catalog::{Catalog, Mailbox};
use crate::message::{self, Batch};
use crate::protocol::{Command, Reply, Uids};
use crate::session::{Lease, Selection, messages_in};

/// Each message's outcome, by UID.
pub(super) type Outcomes<T> = HashMap<u32, WriteResult<T>>;

pub(super) fn gone() -> WriteError {
    WriteError::Rejected(Error::gone())
}

/// Puts each batch's outcomes in the order of the request.
pub(super) struct Results<T>(pub(super) Vec<WriteResult<T>>);

impl<T: Clone> Results<T> {
    pub(super) fn new(messages: &[Locator]) -> Self {
        Self(vec![Err(gone()); messages.len()])
    }

    pub(super) fn enter(&mut self, batch: &Batch<'_>, outcomes: &WriteResult<Outcomes<T>>) {
        for (uid, place) in &batch.places {
            match outcomes.as_ref().map(|outcomes| outcomes.get(uid)) {
                Ok(Some(outcome)) => self.0[*place].clone_from(outcome),
                Ok(None) => {}
                Err(error) => self.0[*place] = Err(error.clone()),
            }
        }
    }
}

/// What one flight found and did.
pub(super) struct Effect {
    /// The marks of the messages that were there just before, or why they are not known.
    pub(super) before: BTreeMap<u32, Result<Marks, Error>>,
    pub(super) parts: Vec<Part>,
    /// The replies to the commands that only look. Untagged news may have landed among them.
    pub(super) others: Vec<Reply>,
}

/// Some of the messages, and the replies to the commands that named them.
pub(super) struct Part {
    pub(super) uids: Uids,
    pub(super) replies: Vec<Reply>,
}

pub(super) struct Target<'a> {
    pub(super) imap: &'a Imap,
    pub(super) connection: Lease<'a>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) mailbox: Mailbox,
    pub(super) selection: Selection,
}

impl<'a> Target<'a> {
    pub(super) async fn open(imap: &'a Imap, batch: &Batch<'_>) -> WriteResult<Self> {
        let catalog = imap.catalog_with(&[batch.folder]).await.map_err(WriteError::NotSent)?;
        let mailbox = catalog.mailbox(batch.folder).ok_or_else(gone)?;
        let mut may_retry = true;
        let (connection, selected) = loop {
            let mut connection =
                imap.pool.for_write(Some(&mailbox.name)).await.map_err(WriteError::NotSent)?;
            match connection.select(&mailbox.name).await {
                Ok(selected) => break (connection, selected),
                Err(error) if error.code == Code::Network && std::mem::take(&mut may_retry) => {}
                Err(error) => return Err(WriteError::NotSent(error)),
            }
        };
        match selected {
            Ok(selection) if selection.validity != batch.validity => Err(gone()),
            Ok(selection) if selection.read_only => Err(WriteError::Rejected(
                Error::new(
                    Code::Denied,
                    format!("the folder {} is read-only", mailbox.folder.name),
                )
                .hint("Ask its owner for the right to change it."),
            )),
            Ok(selection) => Ok(Self { imap, connection, catalog, mailbox, selection }),
            Err(refusal) => {
                drop(connection);
                Err(WriteError::Rejected(imap.gone_or(batch.folder, refusal).await))
            }
        }
    }

    /// The marks of those of `uids` that are still there.
    pub(super) async fn look(
        &mut self,
        uids: &Uids,
    ) -> corr_core::Result<BTreeMap<u32, Result<Marks, Error>>> {
        Ok(self.fly(uids, true, |_| Vec::new()).await?.before)
    }

    /// Looks at the messages and, in the same flight, runs the commands on each part of them.
    pub(super) async fn change(
        &mut self,
        uids: &Uids,
        commands: impl Fn(&Uids) -> Vec<Command<'static>>,
    ) -> WriteResult<Effect> {
        self.fly(uids, true, commands).await.map_err(WriteError::Unknown)
    }

    /// Runs the commands on each part of the messages, without looking.
    pub(super) async fn apply(
        &mut self,
        uids: &Uids,
        commands: impl Fn(&Uids) -> Vec<Command<'static>>,
    ) -> WriteResult<Effect> {
        self.fly(uids, false, commands).await.map_err(WriteError::Unknown)
    }

    async fn fly(
        &mut self,
        uids: &Uids,
        look: bool,
        commands: impl Fn(&Uids) -> Vec<Command<'static>>,
    ) -> corr_core::Result<Effect> {
        let parts = uids.parts(self.connection.capabilities().messages_per_command());
        let mut flight = Vec::new();
        if look {
            flight.extend(Command::catch_up());
            flight.extend(parts.iter().map(|part| Command::fetch(part, "FLAGS")));
            // A server may start the change while it is still sending the flags.
            flight.extend(Command::catch_up());
        }
        let looks = flight.len();
        flight.extend(parts.iter().flat_map(commands));
        let each = (flight.len() - looks) / parts.len().max(1);
        let mut others = self.connection.run(flight).await?;
        let mut replies = others.split_off(looks).into_iter();
        let before = if look { marks_in(&parts, &mut others) } else { BTreeMap::new() };
        let parts = parts
            .into_iter()
            .map(|uids| Part { uids, replies: replies.by_ref().take(each).collect() });
        Ok(Effect { before, parts: parts.collect(), others })
    }

    /// Tells the folder's index that these messages have left.
    pub(super) fn forget(&self, uids: &Uids) {
        // Where folders are labels, a moved message stays in All Mail and may stay in others.
        if self.catalog.has_labels() && self.mailbox.folder.role != Some(Role::Inbox) {
            return;
        }
        let mut indexes = self.imap.indexes.lock();
        if let Some(index) = indexes.get_mut(&self.mailbox.folder.key)
            && index.is_for(self.selection.validity)
        {
            index.forget(uids);
        }
    }
}

/// `replies` are to a catch-up, a fetch for each part, and more.
fn marks_in(parts: &[Uids], replies: &mut [Reply]) -> BTreeMap<u32, Result<Marks, Error>> {
    let messages = messages_in(replies);
    let mut marks = BTreeMap::new();
    for (part, reply) in parts.iter().zip(&replies[Command::catch_up().len()..]) {
        let is_complete = reply.is_ok() || reply.has_code("EXPUNGEISSUED");
        for uid in part.iter() {
            let known = match messages.get(&uid) {
                Some(message) if message.is_deleted() => continue,
                Some(message) => message
                    .flags
                    .as_deref()
                    .map(message::marks)
                    .ok_or_else(|| message::left_out("the marks")),
                None if is_complete => continue,
                None => Err(reply.refusal("give out a message")),
            };
            marks.insert(uid, known);
        }
    }
    marks
}

pub(super) fn store(uids: &Uids, sign: char, flags: &[&str]) -> Command<'static> {
    Command::new(format_args!("UID STORE {uids} {sign}FLAGS.SILENT ({})", flags.join(" ")))
}
