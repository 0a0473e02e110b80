//! Each provider's mailbox as another program reaches it, without any code of the product.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::PathBuf;

use corr_test_support::{Imap, Rig};
use tempfile::TempDir;

use crate::fixture::Corr;

/// A way in which a service truly differs. `docs/providers.md` tells users of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trait {
    /// It needs no SMTP server.
    SendsByItself,
    /// Its search does not find the start of a word.
    WholeWords,
    /// It cannot search References, and an answer under another subject starts a new thread.
    ThreadsBySubject,
    /// Sent, Junk and Trash go by Outlook's names.
    OwnFolderNames,
    /// Sent mail cannot leave Sent, except for Trash and Junk.
    PinsSent,
    /// It does not record that a message was answered or forwarded.
    NoAnsweredMark,
    /// The archive is the absence of labels, so nothing counts it.
    UncountedArchive,
    /// It decodes the header itself, so a mislabelled character set there is beyond repair.
    DecodesHeaders,
    /// It allows 300 messages a minute.
    FewReads,
    /// It refuses a bad recipient without saying which.
    NamesNoRefusedRecipient,
}

pub(crate) struct Kept {
    /// The provider's own name for the message.
    pub(crate) handle: String,
    /// As IMAP spells them, sorted.
    pub(crate) flags: Vec<String>,
    pub(crate) raw: Vec<u8>,
}

/// Folders are named as on IMAP's wire, such as `Entw&APw-rfe/Alt`, and flags like `\Seen \Flagged`.
pub(crate) trait Provider {
    /// An empty mailbox with INBOX, Archive, Drafts, Junk, Sent and Trash.
    fn open(rig: &Rig, address: &str) -> Self
    where
        Self: Sized;
    /// What `corr account add` needs in order to read it.
    fn route(&self) -> [&str; 2];
    fn create_folder(&self, folder: &str);
    fn deliver(&self, folder: &str, raw: &[u8], flags: &str);
    fn messages(&self, folder: &str) -> Vec<Kept>;
    fn set_flags(&self, folder: &str, handle: &str, flags: &str);
    fn expunge(&self, folder: &str, handle: &str);

    fn rig() -> Rig
    where
        Self: Sized,
    {
        Rig::start()
    }

    /// Another mailbox, where that must be in the same world as this one.
    fn beside(&self, _address: &str) -> Option<Box<dyn Provider>> {
        None
    }

    /// Adds it as an account that is ready for use.
    fn connect(&self, corr: &Corr, rig: &Rig, name: &str, address: &str, flags: &[&str]) {
        corr.add_account(name, rig, address, &[&self.route(), flags].concat());
    }

    fn has(&self, wanted: Trait) -> bool {
        wanted == Trait::SendsByItself && self.is_jmap()
    }

    /// Waits for a server that indexes new mail in the background.
    fn catch_up(&self, _: &Rig) {}

    /// JMAP sends by itself, keeps labels in lower case, and may name a message by its bytes.
    fn is_jmap(&self) -> bool {
        false
    }
}

pub(crate) struct Dovecot {
    url: String,
    imap: RefCell<Imap>,
}

impl Provider for Dovecot {
    fn open(rig: &Rig, address: &str) -> Self {
        Self { url: rig.imap_url(), imap: rig.imap(address).into() }
    }

    fn route(&self) -> [&str; 2] {
        ["--imap", &self.url]
    }

    fn create_folder(&self, folder: &str) {
        self.imap.borrow_mut().command(&format!("CREATE \"{folder}\""));
    }

    fn deliver(&self, folder: &str, raw: &[u8], flags: &str) {
        self.imap.borrow_mut().append(folder, raw, flags, None);
    }

    fn messages(&self, folder: &str) -> Vec<Kept> {
        let stored = self.imap.borrow_mut().messages(folder).into_iter();
        stored
            .map(|one| Kept { handle: one.uid.to_string(), flags: one.flags, raw: one.raw })
            .collect()
    }

    fn set_flags(&self, folder: &str, handle: &str, flags: &str) {
        let mut imap = self.imap.borrow_mut();
        imap.command(&format!("SELECT \"{folder}\""));
        imap.command(&format!("UID STORE {handle} FLAGS ({flags})"));
    }

    fn expunge(&self, folder: &str, handle: &str) {
        self.set_flags(folder, handle, r"\Deleted");
        self.imap.borrow_mut().command(&format!("UID EXPUNGE {handle}"));
    }
}

/// The product speaks JMAP to it, and the other program IMAP.
pub(crate) struct Cyrus(Dovecot);

impl Provider for Cyrus {
    fn open(rig: &Rig, address: &str) -> Self {
        Self(Dovecot { url: rig.cyrus_url(), imap: rig.cyrus_imap(address).into() })
    }

    fn route(&self) -> [&str; 2] {
        ["--jmap", &self.0.url]
    }

    fn create_folder(&self, folder: &str) {
        self.0.create_folder(folder);
    }

    /// Cyrus refuses a message that starts with neither a field nor an empty line.
    fn deliver(&self, folder: &str, raw: &[u8], flags: &str) {
        let start = if raw.contains(&b':') { "" } else { "\r\n" };
        self.0.deliver(folder, &[start.as_bytes(), raw].concat(), flags);
    }

    /// Without the keyword that Cyrus adds by itself, and with IMAP's spelling of `$forwarded`.
    fn messages(&self, folder: &str) -> Vec<Kept> {
        let mut messages = self.0.messages(folder);
        for Kept { flags, .. } in &mut messages {
            let own = flags.iter().filter(|flag| *flag != "$hasattachment");
            *flags = own.map(|flag| flag.replace("$forwarded", "$Forwarded")).collect();
        }
        messages
    }

    fn set_flags(&self, folder: &str, handle: &str, flags: &str) {
        self.0.set_flags(folder, handle, flags);
    }

    fn expunge(&self, folder: &str, handle: &str) {
        self.0.expunge(folder, handle);
    }

    fn rig() -> Rig {
        Rig::builder().cyrus().start()
    }

    fn catch_up(&self, rig: &Rig) {
        rig.index_cyrus();
    }

    fn is_jmap(&self) -> bool {
        true
    }
}

/// In the Maildir++ layout, with Dovecot's file of keywords.
pub(crate) struct Maildir {
    root: TempDir,
    delivered: Cell<u32>,
}

const LETTERS: [(char, &str); 5] = [
    ('D', r"\Draft"),
    ('F', r"\Flagged"),
    ('P', "$Forwarded"),
    ('R', r"\Answered"),
    ('S', r"\Seen"),
];

impl Maildir {
    fn path(&self, folder: &str) -> PathBuf {
        match folder {
            "INBOX" => self.root.path().into(),
            _ => self.root.path().join(format!(".{}", folder.replace('/', "."))),
        }
    }

    fn flagged_path(&self, folder: &str, unique: &str, flags: &str) -> PathBuf {
        let letters = LETTERS.iter().filter(|(_, flag)| flags.contains(flag));
        let letters: String = letters.map(|(letter, _)| letter).collect();
        self.path(folder).join(format!("cur/{unique}:2,{letters}"))
    }

    fn flag(&self, folder: &str, letter: char) -> String {
        if let Some((_, flag)) = LETTERS.iter().find(|(known, _)| *known == letter) {
            return (*flag).into();
        }
        let keywords = fs::read_to_string(self.path(folder).join("dovecot-keywords")).unwrap();
        let index = format!("{} ", u32::from(letter) - u32::from('a'));
        keywords.lines().find_map(|line| line.strip_prefix(&index)).unwrap().into()
    }
}

impl Provider for Maildir {
    fn open(_: &Rig, _: &str) -> Self {
        let maildir = Self { root: tempfile::tempdir().unwrap(), delivered: Cell::new(0) };
        for folder in ["INBOX", "Archive", "Drafts", "Junk", "Sent", "Trash"] {
            maildir.create_folder(folder);
        }
        maildir
    }

    fn route(&self) -> [&str; 2] {
        ["--maildir", self.root.path().to_str().unwrap()]
    }

    fn create_folder(&self, folder: &str) {
        for part in ["tmp", "new", "cur"] {
            fs::create_dir_all(self.path(folder).join(part)).unwrap();
        }
    }

    fn deliver(&self, folder: &str, raw: &[u8], flags: &str) {
        let unique =
            format!("1600000000.M{:06}.test", self.delivered.replace(self.delivered.get() + 1));
        let staged = self.path(folder).join("tmp").join(&unique);
        fs::write(&staged, raw).unwrap();
        let place = match flags {
            "" => self.path(folder).join("new").join(&unique),
            _ => self.flagged_path(folder, &unique, flags),
        };
        fs::rename(staged, place).unwrap();
    }

    fn messages(&self, folder: &str) -> Vec<Kept> {
        let files = ["new", "cur"].map(|part| fs::read_dir(self.path(folder).join(part)).unwrap());
        let kept = files.into_iter().flatten().map(|file| {
            let handle = file.unwrap().path().display().to_string();
            let letters = handle.split_once(":2,").unwrap_or_default().1;
            let mut flags: Vec<_> =
                letters.chars().map(|letter| self.flag(folder, letter)).collect();
            flags.sort();
            Kept { raw: fs::read(&handle).unwrap(), handle, flags }
        });
        kept.collect()
    }

    fn set_flags(&self, folder: &str, handle: &str, flags: &str) {
        let unique = handle.rsplit('/').next().and_then(|name| name.split(':').next()).unwrap();
        fs::rename(handle, self.flagged_path(folder, unique, flags)).unwrap();
    }

    fn expunge(&self, _: &str, handle: &str) {
        fs::remove_file(handle).unwrap();
    }
}
