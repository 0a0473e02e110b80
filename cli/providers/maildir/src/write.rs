//! Marks, moves, deletes and adds messages. Each change to a message is one atomic step.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::SystemTime;

use corr_core::mail::ports::{MarkChange, Moved};
use corr_core::mail::{FolderKey, Locator, Mark, Marks};
use corr_core::{Error, Result, WriteError, WriteResult, limits};
use parking_lot::Mutex;

use crate::entry::{Handle, seal, subdirectory};
use crate::keywords::{self, Keywords};
use crate::name::{self, Flags, Name};
use crate::store::{Failure, Mailbox, Store, Stored};
use crate::{disk, folders};

impl Store {
    pub(crate) fn mark(
        &self,
        messages: &[Locator],
        change: &MarkChange,
    ) -> Result<Vec<Result<Marks>>> {
        self.by_folder(messages, |mailbox, ids| {
            mailbox.prepare_for(&change.add)?;
            Ok(mailbox.each("mark", ids, |stored| stored.mark(change)))
        })
    }

    pub(crate) fn move_to(
        &self,
        messages: &[Locator],
        folder: &FolderKey,
    ) -> Result<Vec<Result<Moved>>> {
        let target = self.mailbox(&self.tree()?, folder)?;
        let keywords = Mutex::new(target.prepare_for(&Marks::new())?);
        self.by_folder(messages, |mailbox, ids| {
            let results = mailbox.each("move", ids, |stored| stored.move_to(&target, &keywords));
            target.flush();
            mailbox.flush();
            Ok(results)
        })
    }

    pub(crate) fn delete(&self, messages: &[Locator]) -> Result<Vec<Result<Option<String>>>> {
        self.by_folder(messages, |mailbox, ids| {
            let results = mailbox.each("delete", ids, |stored| {
                fs::remove_file(stored.entry.confirmed_path(&mailbox.path)?)?;
                Ok(None)
            });
            mailbox.flush();
            Ok(results)
        })
    }

    pub(crate) fn add(
        &self,
        folder: &FolderKey,
        raw: &[u8],
        marks: &Marks,
    ) -> WriteResult<Locator> {
        let failed = |cause| Error::local("store the message", cause);
        let deliver = || {
            limits::check("bytes in the message", raw.len(), limits::MESSAGE_BYTES)?;
            let mailbox = self.mailbox(&self.tree()?, folder)?;
            let flags = mailbox.prepare_for(marks)?.flags(marks);
            let unique = format!("{},S={}", name::unique(), raw.len());
            let (part, name) = place(unique, &flags, true);
            deliver(&mailbox.path, part, &name, raw, SystemTime::now()).map_err(failed)?;
            let handle = Handle::new(&name, raw.len() as u64, seal(raw));
            Ok((mailbox.locator(handle), mailbox.path.join(part)))
        };
        let (locator, directory) = deliver().map_err(WriteError::Rejected)?;
        disk::sync_directory(&directory).map_err(|cause| WriteError::Unknown(failed(cause)))?;
        Ok(locator)
    }
}

impl Mailbox {
    /// Readies the folder to hold a message with these marks.
    fn prepare_for(&self, marks: &Marks) -> Result<Keywords> {
        folders::ensure_parts(&self.path)
            .map_err(|cause| Error::local(format!("write to {}", self.path.display()), cause))?;
        let keywords = Keywords::read(&self.path)?;
        let missing = keywords.missing(marks);
        missing.iter().try_for_each(|label| keywords::check_label(label))?;
        if missing.is_empty() { Ok(keywords) } else { self.define_labels(marks) }
    }

    fn define_labels(&self, marks: &Marks) -> Result<Keywords> {
        let listing = self.listing()?;
        let in_use = listing.entries.iter().flat_map(|entry| entry.flags().chars()).collect();
        Keywords::define(&self.path, marks, &in_use)
    }

    /// If this fails, a power cut can only take back whole renames, so the changes still stand.
    fn flush(&self) {
        for part in ["new", "cur"] {
            _ = disk::sync_directory(&self.path.join(part));
        }
    }
}

impl Stored<'_> {
    /// Returns the marks from before.
    fn mark(self, change: &MarkChange) -> Result<Marks, Failure> {
        let Self { mailbox, keywords, entry, .. } = self;
        let (path, name) = (entry.confirmed_path(&mailbox.path)?, Name::parse(&entry.name));
        let before: Flags = name.flags.chars().collect();
        let has = |mark: &Mark| keywords.letters(mark).any(|letter| before.contains(&letter));
        let added = change.add.iter().filter(|mark| !has(mark)).cloned().collect();
        let removed = change.remove.iter().flat_map(|mark| keywords.letters(mark)).collect();
        let after = &(&before | &keywords.flags(&added)) - &removed;
        if after != before {
            disk::rename(&path, &mailbox.path.join("cur").join(name.with_flags(&after)))?;
        }
        Ok(keywords.marks(name.flags))
    }

    fn move_to(self, target: &Mailbox, keywords: &Mutex<Keywords>) -> Result<Moved, Failure> {
        let (source, entry) = (&self.mailbox.path, self.entry);
        let (flags, note) = self.flags_in(target, &mut keywords.lock())?;
        let (part, name) = place(Name::parse(&entry.name).renewed(), &flags, entry.is_new);
        let (from, to) = (entry.confirmed_path(source)?, target.path.join(part).join(&name));
        let handle = Handle::new(&name, entry.size, entry.seal(source)?);
        match disk::rename(&from, &to) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let file = entry.open(source)?;
                deliver(&target.path, part, &name, &file, file.metadata()?.modified()?)?;
                // The original goes only once the copy is safe, and the copy if the original stays.
                disk::sync_directory(&target.path.join(part))
                    .and_then(|()| fs::remove_file(&from))
                    .inspect_err(|_| _ = fs::remove_file(&to))?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(Moved { to: Some(target.locator(handle)), note, way_back: None })
    }

    /// The same marks in the letters of another folder, and a note if a letter had to be dropped.
    fn flags_in(self, target: &Mailbox, there: &mut Keywords) -> Result<(Flags, Option<String>)> {
        let marks = self.keywords.stored_marks(self.entry.flags());
        if !there.missing(&marks).is_empty() {
            *there = target.define_labels(&marks)?;
        }
        let unknown = self.entry.flags().chars().filter(|letter| !self.keywords.defines(*letter));
        let (dropped, mut flags): (Flags, Flags) = unknown.partition(|l| there.defines(*l));
        flags.extend(there.flags(&marks));
        let note = (!dropped.is_empty()).then(|| {
            let (letters, folder) = (String::from_iter(dropped), &target.folder.name);
            format!("dropped the unnamed flags \"{letters}\", which are other labels in {folder}")
        });
        Ok((flags, note))
    }
}

/// The subdirectory and name for a file. One with flags belongs in `cur`.
fn place(unique: String, flags: &Flags, is_new: bool) -> (&'static str, String) {
    let is_new = is_new && flags.is_empty();
    (subdirectory(is_new), if is_new { unique } else { Name::parse(&unique).with_flags(flags) })
}

/// Writes to `tmp` first, so that no reader sees a part of the message.
fn deliver(
    folder: &Path,
    part: &str,
    name: &str,
    content: impl Read,
    modified: SystemTime,
) -> io::Result<()> {
    let publish = |staged: &Path| disk::rename(staged, &folder.join(part).join(name));
    let staging = folder.join("tmp").join(name::unique());
    disk::write_through(&staging, content, modified, publish)
}
