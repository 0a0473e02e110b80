//! Copies the items of a surveyed source into the staging.
//!
//! What cannot be read is counted and named beside the rest. A source that is refused leaves nothing
//! behind. Any other failure leaves the import as it was at its last commit, to be resumed.

mod filing;
mod header;
mod mbox;
mod message;
mod objects;

use std::io::{self, Read};

use corr_core::imports::{self, Import, Tally};
use corr_core::mail::Marks;
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result};
use corr_maildir::Keywords;
use corr_objects::Object;
use encoding_rs::{Encoding, UTF_8};

use self::mbox::{Mbox, Piece};
use self::message::{Circumstances, Message};
use crate::source::{Entry, Expected, Opener, Plan};
use crate::staging::{self, Arrival, Claim, Intake, State};
use crate::{Cancelled, limits};

const BUFFER_BYTES: usize = 256 << 10;
/// How much of a file tells what it is.
const START_BYTES: u64 = 4096;
const MEGABYTE: u64 = 1_000_000;

type Report<'a> = &'a dyn Fn(usize, Option<usize>);

struct Scan<'a> {
    intake: Intake,
    report: Report<'a>,
    cancelled: &'a Cancelled,
    /// The bytes of the entries before the one in hand, and of all.
    done: u64,
    total: u64,
    /// Those of the last Maildir folder that had some.
    keywords: (String, Keywords),
}

/// Why a file was not read to its end.
enum Stop {
    /// The scan goes on with the next.
    Unreadable(Error),
    Fatal(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

fn unreadable(entry: &Entry, cause: impl std::fmt::Display) -> Stop {
    Stop::Unreadable(Error::local(format_args!("read {}", entry.path().display()), cause))
}

pub(crate) fn run(
    claim: &Claim,
    plan: &Plan,
    report: Report,
    cancelled: &Cancelled,
) -> Result<(Import, Vec<Error>)> {
    let intake = Intake::begin(claim, &clean_line(&plan.source.display().to_string()))?;
    let (id, keywords) = (intake.id.clone(), Default::default());
    let scan = Scan { intake, report, cancelled, done: 0, total: plan.bytes(), keywords };
    match scan.all(plan) {
        Err(error) if error.code != Code::Local => staging::purge(claim, Some(&id)).and(Err(error)),
        result => result,
    }
}

impl Scan<'_> {
    fn all(mut self, plan: &Plan) -> Result<(Import, Vec<Error>)> {
        let digest = plan.digest();
        if self.intake.state.plan != digest {
            // The source has changed, so it is read anew, and what is staged counts as duplicates.
            let before = std::mem::take(&mut self.intake.state.tally);
            let tally =
                Tally { duplicates: 0, deleted: 0, unreadable: 0, ignored: plan.ignored, ..before };
            self.intake.state = State { tally, plan: digest, ..State::default() };
            plan.problems.iter().for_each(|error| self.problem(error.clone()));
        }
        let (mut opener, mut buffer) = (Opener::default(), vec![0; BUFFER_BYTES]);
        for (index, entry) in plan.entries.iter().enumerate() {
            let is_due = index == self.intake.state.entry;
            if is_due || entry.expected == Expected::MaildirKeywords {
                let file = opener.open(entry).map_err(Stop::Unreadable);
                let read = file.and_then(|mut file| self.file(entry, &mut file, &mut buffer));
                entry.confirm()?;
                match read {
                    Err(Stop::Unreadable(error)) if error.code != Code::Conflict => {
                        self.intake.cut(0)?;
                        self.problem(error);
                    }
                    Err(Stop::Unreadable(error) | Stop::Fatal(error)) => return Err(error),
                    Ok(()) => {}
                }
            }
            self.done += entry.origin.size;
            if is_due {
                self.intake.state.entry += 1;
                self.reached(entry, 0)?;
            }
        }
        let State { tally, problems, .. } = &self.intake.state;
        let mut problems = problems.clone();
        let found = tally.messages + tally.events + tally.tasks + tally.contacts;
        if found + tally.duplicates + tally.deleted == 0 {
            return Err(nothing_in(plan, problems.into_iter().next()));
        }
        if let more @ 1.. = tally.unreadable - problems.len() as u64 {
            problems.push(Error::new(Code::Local, format!("{more} more cannot be read")));
        }
        self.intake.state.is_complete = true;
        self.intake.commit()?;
        Ok((self.intake.import()?, problems))
    }

    fn problem(&mut self, error: Error) {
        let State { tally, problems, .. } = &mut self.intake.state;
        tally.unreadable += 1;
        if problems.len() < limits::PROBLEMS {
            problems.push(error);
        }
    }

    /// Notes a place between two items, from which a later scan could go on.
    fn reached(&mut self, entry: &Entry, offset: u64) -> Result<()> {
        self.intake.state.offset = offset;
        let megabytes =
            |bytes: u64| usize::try_from(bytes.div_ceil(MEGABYTE)).unwrap_or(usize::MAX);
        (self.report)(megabytes(self.done + offset), Some(megabytes(self.total)));
        if self.intake.is_due() {
            entry.confirm()?;
            self.intake.commit()?;
        }
        self.cancelled.check()
    }

    fn file(
        &mut self,
        entry: &Entry,
        file: &mut dyn Read,
        buffer: &mut Vec<u8>,
    ) -> Result<(), Stop> {
        let failed = |cause| unreadable(entry, cause);
        let mut start = Vec::new();
        file.take(START_BYTES).read_to_end(&mut start).map_err(failed)?;
        let text = UTF_8.decode(&start).0.trim_ascii_start().to_ascii_uppercase();
        let bare = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start();
        let separator = mbox::separator(bare).map(|(length, _)| length);
        match entry.expected {
            Expected::MaildirKeywords => {
                self.keywords = (entry.place.folder.clone(), Keywords::parse(&start))
            }
            Expected::Message | Expected::MaildirMessage => {
                self.message(entry, &mut bare[separator.unwrap_or(0)..].chain(file), buffer)?;
            }
            _ if separator.is_some() => {
                let skipped = (start.len() - bare.len()) as u64;
                let (mut file, offset) =
                    (start.as_slice().chain(file), self.intake.state.offset.max(skipped));
                io::copy(&mut file.by_ref().take(offset), &mut io::sink()).map_err(failed)?;
                self.mbox(entry, Mbox::new(&mut file, buffer, offset))?;
            }
            _ if text.starts_with("BEGIN:VCALENDAR") || text.starts_with("BEGIN:VCARD") => {
                if entry.origin.size > limits::COLLECTION_BYTES {
                    let most = limits::COLLECTION_BYTES >> 20;
                    return Err(unreadable(entry, format_args!("it is larger than {most} MiB")));
                }
                start.reserve_exact(usize::try_from(entry.origin.size).unwrap_or_default());
                file.read_to_end(&mut start).map_err(failed)?;
                self.objects(entry, &start)?;
            }
            Expected::Items if header::starts_with_field(bare) => {
                self.message(entry, &mut bare.chain(file), buffer)?;
            }
            Expected::Items if !bare.is_empty() => {
                return Err(unreadable(entry, "it is no mbox, message, calendar or address book"));
            }
            Expected::Items | Expected::Maybe => self.intake.state.tally.ignored += 1,
        }
        Ok(())
    }

    fn message(
        &mut self,
        entry: &Entry,
        file: &mut dyn Read,
        buffer: &mut [u8],
    ) -> Result<(), Stop> {
        let mut message = Message::default();
        while let count @ 1.. = file.read(buffer).map_err(|cause| unreadable(entry, cause))? {
            message.add(&buffer[..count], &mut self.intake)?;
            self.cancelled.check()?;
        }
        let (folder, none) = (&entry.place.folder, Keywords::default());
        let keywords = if self.keywords.0 == *folder { &self.keywords.1 } else { &none };
        let marks = (entry.expected == Expected::MaildirMessage)
            .then(|| keywords.marks_of_file(&entry.name.to_string_lossy()));
        let found =
            Circumstances { folder, marks, arrived: entry.origin.modified, is_padded: false };
        message
            .finish(found, &mut self.intake)?
            .map_or(Ok(()), |cause| Err(unreadable(entry, cause)))
    }

    fn mbox(&mut self, entry: &Entry, mut mbox: Mbox) -> Result<(), Stop> {
        let (folder, mut message, mut begun) = (entry.own_folder(), Message::default(), None);
        loop {
            let next = match mbox.next().map_err(|cause| unreadable(entry, cause))? {
                Piece::Bytes(bytes) => {
                    message.add(bytes, &mut self.intake)?;
                    self.cancelled.check()?;
                    continue;
                }
                Piece::Separator { offset, second } => Some((offset, second)),
                Piece::End => None,
            };
            if let Some((offset, second)) = std::mem::replace(&mut begun, next) {
                let arrived = second.unwrap_or(entry.origin.modified);
                let found =
                    Circumstances { folder: &folder, marks: None, arrived, is_padded: true };
                if let Some(cause) = std::mem::take(&mut message).finish(found, &mut self.intake)? {
                    let what =
                        format!("read the message at byte {offset} of {}", entry.path().display());
                    self.problem(Error::local(what, cause));
                }
            }
            let Some((offset, _)) = next else { return Ok(()) };
            self.reached(entry, offset)?;
        }
    }

    /// Nothing is committed within the file, so it is never resumed halfway.
    fn objects(&mut self, entry: &Entry, bytes: &[u8]) -> Result<()> {
        let wide = Encoding::for_bom(bytes).filter(|(encoding, _)| *encoding != UTF_8);
        let decoded = wide.map(|(encoding, _)| encoding.decode(bytes).0);
        let (folders, marks, mut staged) = ([imports::FOLDER.into()], Marks::new(), 0);
        objects::split(decoded.as_deref().map_or(bytes, str::as_bytes), &mut |part| {
            match part {
                Ok(part) => {
                    // Each item gets its own copy of a time zone, however large that is.
                    staged += part.bytes.len();
                    corr_core::limits::check(
                        "bytes of items in one file",
                        staged,
                        Object::LISTED_BYTES,
                    )?;
                    self.intake.write(&part.bytes)?;
                    self.intake.keep(&Arrival {
                        kind: Some(part.kind),
                        second: 0,
                        head: &part.identity,
                        header_size: part.bytes.len(),
                        folders: &folders,
                        marks: &marks,
                    })?;
                }
                Err(cause) => {
                    let what = format!("read an item of {}", entry.path().display());
                    self.problem(Error::local(what, cause));
                }
            }
            self.cancelled.check()
        })
    }
}

fn nothing_in(plan: &Plan, problem: Option<Error>) -> Error {
    let message = format!("there is nothing to import in {}", plan.source.display());
    let error = problem.unwrap_or_else(|| Error::usage(message));
    let hint = "corr imports Maildir, mbox, .eml, .ics and .vcf files, Thunderbird profiles, and \
                zip archives of these.";
    Error { code: Code::Unsupported, hint: error.hint.or_else(|| Some(hint.into())), ..error }
}
