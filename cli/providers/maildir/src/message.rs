//! Reads a message's file, and no more of it than the question needs.

use std::fs;
use std::io::{self, Read};

use corr_core::mail::{Content, File, Headers, Locator, Position, Summary};
use corr_core::{Code, Error, Result, limits};
use corr_formats::mime::{self, Layout};
use memchr::memmem;

use crate::entry::{Handle, seal};
use crate::order::Rank;
use crate::store::{Failure, Stored};

/// Enough for most headers, and for a seal.
const FIRST_READ: usize = 8192;

pub(crate) struct Message<'a> {
    stored: Stored<'a>,
    file: fs::File,
    /// The start of the file: at least the header.
    bytes: Vec<u8>,
}

impl<'a> Message<'a> {
    pub(crate) fn open(stored: Stored<'a>) -> io::Result<Self> {
        let file = stored.entry.open(&stored.mailbox.path)?;
        let mut message = Self { stored, file, bytes: Vec::new() };
        let has_header = |bytes: &[u8]| {
            memmem::find(bytes, b"\n\n").or_else(|| memmem::find(bytes, b"\n\r\n")).is_some()
        };
        let mut length = FIRST_READ;
        while message.read_to(length)?
            && !has_header(&message.bytes)
            && length < limits::HEADER_BYTES
        {
            length *= 2;
        }
        Ok(message)
    }

    /// Reads on until `length` bytes are held, and tells whether the file has more.
    fn read_to(&mut self, length: usize) -> io::Result<bool> {
        let size = usize::try_from(self.stored.entry.size).unwrap_or(usize::MAX);
        let missing = length.min(size).saturating_sub(self.bytes.len());
        self.bytes.reserve_exact(missing);
        (&self.file).take(missing as u64).read_to_end(&mut self.bytes)?;
        Ok(length < size)
    }

    fn read_whole(&mut self) -> Result<(), Failure> {
        if self.stored.entry.size > limits::MESSAGE_BYTES as u64 {
            let most = limits::MESSAGE_BYTES >> 20;
            let error = Error::new(Code::Limit, format!("the message is larger than {most} MiB"));
            return Err(error.hint("Open it in another mail program.").into());
        }
        self.read_to(limits::MESSAGE_BYTES)?;
        Ok(())
    }

    pub(crate) fn layout(&mut self) -> Result<Layout<'_>, Failure> {
        self.read_whole()?;
        let layout = Layout::of(&self.bytes)?;
        self.stored.entry.learnt.has_attachments.get_or_init(|| layout.root().has_attachments());
        Ok(layout)
    }

    pub(crate) fn has_attachments(&mut self) -> Result<bool, Failure> {
        match self.stored.entry.learnt.has_attachments.get() {
            Some(known) => Ok(*known),
            None => Ok(self.layout()?.root().has_attachments()),
        }
    }

    /// Like [`Self::has_attachments`], but a message past a limit is judged by its start, so that
    /// it can still be listed.
    fn seems_to_have_attachments(&mut self) -> Result<bool, Failure> {
        match self.has_attachments() {
            Err(Failure::Other(_)) => {
                self.read_to(limits::HEADER_BYTES)?;
                Ok(Layout::of_prefix(&self.bytes).is_ok_and(|start| start.root().has_attachments()))
            }
            answer => answer,
        }
    }

    /// The summary, but for what [`Self::complete`] adds.
    pub(crate) fn header_summary(&self) -> Summary {
        outline(self.stored, mime::headers(&self.bytes))
    }

    pub(crate) fn complete(&mut self, summary: Summary) -> Result<Summary, Failure> {
        let Stored { mailbox, entry, .. } = self.stored;
        let seal = *entry.learnt.seal.get_or_init(|| seal(&self.bytes));
        let locator = mailbox.locator(Handle { digest: entry.id.digest, seal });
        Ok(Summary { locator, has_attachments: self.seems_to_have_attachments()?, ..summary })
    }

    fn summary(&mut self) -> Result<Summary, Failure> {
        self.complete(self.header_summary())
    }
}

/// A summary made of `headers` and of what the listing knows, with a blank locator.
pub(crate) fn outline(stored: Stored, headers: Headers) -> Summary {
    let Stored { mailbox, keywords, entry, .. } = stored;
    let second = Position::second_of(headers.date, entry.id.received());
    Summary {
        locator: Locator { folder: mailbox.folder.key.clone(), item: String::new() },
        folders: vec![mailbox.folder.clone()],
        position: Rank { second, id: entry.id, folder: &mailbox.folder.key }.position(),
        headers,
        marks: keywords.marks(entry.flags()),
        size: entry.size,
        has_attachments: false,
    }
}

pub(crate) fn second(stored: Stored) -> Result<i64, Failure> {
    let date = mime::header_date(&Message::open(stored)?.bytes);
    Ok(Position::second_of(date, stored.entry.id.received()))
}

pub(crate) fn summary(stored: Stored) -> Result<Summary, Failure> {
    Message::open(stored)?.summary()
}

pub(crate) fn content(stored: Stored) -> Result<Content, Failure> {
    let mut message = Message::open(stored)?;
    let layout = message.layout()?;
    let body = |section: &str| layout.body(section);
    let (text, attachments) = (layout.root().text(body), layout.root().attachments(body));
    Ok(Content { summary: message.summary()?, text, attachments })
}

pub(crate) fn raw(stored: Stored) -> Result<Vec<u8>, Failure> {
    let mut message = Message::open(stored)?;
    message.read_whole()?;
    Ok(message.bytes)
}

pub(crate) fn attachment(stored: Stored, section: &str) -> Result<File, Failure> {
    let mut message = Message::open(stored)?;
    let layout = message.layout()?;
    let (part, body) = layout.root().find(section).zip(layout.body(section)).ok_or_else(|| {
        Error::new(Code::NotFound, "the message has no such attachment")
            .hint("Read the message to see its attachments.")
    })?;
    Ok(part.file(body))
}
