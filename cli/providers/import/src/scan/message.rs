//! One message on its way into the staging. Only its header is held in memory.

use corr_core::limits::{HEADER_BYTES, MESSAGE_BYTES};
use corr_core::mail::{Marks, Position};
use corr_core::{Result, imports};
use corr_formats::mime;
use jiff::Timestamp;

use super::filing::{Filing, folder_name};
use super::header::body_start;
use crate::staging::{Arrival, Intake};

/// The fields that tell messages apart. Servers and mail programs add and rewrite others.
const IDENTITY: [&str; 7] = ["message-id", "date", "from", "to", "cc", "bcc", "subject"];
const STEP: usize = 4096;

#[derive(Default)]
pub(super) struct Message {
    header: Vec<u8>,
    has_header: bool,
    size: u64,
    /// Its last bytes.
    tail: [u8; 3],
}

/// What the file says of a message, beside the message.
pub(super) struct Circumstances<'a> {
    pub(super) folder: &'a str,
    pub(super) marks: Option<Marks>,
    pub(super) arrived: i64,
    /// Whether an empty line at its end is the mbox's.
    pub(super) is_padded: bool,
}

impl Message {
    pub(super) fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub(super) fn add(&mut self, mut bytes: &[u8], intake: &mut Intake) -> Result<()> {
        if self.is_empty() {
            bytes = bytes.trim_ascii_start();
        }
        for step in bytes.chunks(STEP) {
            if self.has_header || self.header.len() > HEADER_BYTES {
                break;
            }
            let from = self.header.len().saturating_sub(2);
            self.header.extend_from_slice(step);
            let body = body_start(&self.header[from..]).map(|at| from + at);
            self.has_header = body.is_some();
            self.header.truncate(body.unwrap_or(usize::MAX));
        }
        for byte in &bytes[bytes.len().saturating_sub(3)..] {
            self.tail = [self.tail[1], self.tail[2], *byte];
        }
        self.size += bytes.len() as u64;
        if self.size > MESSAGE_BYTES as u64 { Ok(()) } else { intake.write(bytes) }
    }

    /// Stages it, or gives the reason why it cannot be read.
    pub(super) fn finish(
        self,
        found: Circumstances,
        intake: &mut Intake,
    ) -> Result<Option<String>> {
        let (mut identity, mut filing) = ([None; IDENTITY.len()], Filing::default());
        for (name, value) in mime::fields(&self.header) {
            match IDENTITY.iter().position(|known| name.eq_ignore_ascii_case(known.as_bytes())) {
                Some(at) => identity[at] = identity[at].or(Some(value)),
                None => filing.note(name, value),
            }
        }
        let problem = if filing.is_deleted() {
            intake.state.tally.deleted += 1;
            return intake.cut(0).map(|()| None);
        } else if self.size > MESSAGE_BYTES as u64 {
            Some(format!("it is larger than {} MiB", MESSAGE_BYTES >> 20))
        } else if identity.iter().all(Option::is_none) {
            Some("it has no mail header".to_owned())
        } else if !self.header.contains(&b'\n') && self.header.trim_ascii().contains(&b'\r') {
            Some("its lines end in CR alone, where mail has CRLF or LF".to_owned())
        } else {
            let is_long = self.header.len() > HEADER_BYTES;
            is_long.then(|| format!("its header is larger than {} MiB", HEADER_BYTES >> 20))
        };
        if problem.is_some() {
            return intake.cut(0).map(|()| problem);
        }
        let padding = match self.tail {
            [_, b'\n', b'\n'] if found.is_padded => 1,
            [b'\n', b'\r', b'\n'] if found.is_padded => 2,
            _ => 0,
        };
        intake.cut((self.size - padding).max(self.header.len() as u64))?;

        let mut head = Vec::with_capacity(256);
        for value in identity.map(Option::unwrap_or_default) {
            head.extend(value.iter().filter(|byte| !byte.is_ascii_whitespace()));
            head.push(b'\n');
        }
        let latest = Timestamp::now() + Position::CLOCK_SLACK;
        let date = mime::header_date(&self.header).filter(|date| *date <= latest);
        let (mut folders, marks) = filing.settle(found.marks);
        if folders.is_empty() {
            folders.push(folder_name(found.folder).unwrap_or_else(|| imports::FOLDER.into()));
        }
        let arrival = Arrival {
            kind: None,
            second: date.map_or(found.arrived.min(latest.as_second()), Timestamp::as_second),
            head: &head,
            header_size: self.header.len(),
            folders: &folders,
            marks: &marks,
        };
        intake.keep(&arrival).map(|()| None)
    }
}
