//! Gets from a locator to its file, while other programs rename files at will.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use corr_core::mail::{Folder, FolderKey, Locator};
use corr_core::{Code, Error, Result};
use corr_local::parallel;
use parking_lot::Mutex;

use crate::entry::{Directories, Entry, Handle, Id};
use crate::keywords::Keywords;
use crate::listing::Listing;
use crate::tree::Tree;

/// How often a file is looked for again after it was not where it was listed.
const ROUNDS: usize = 20;

type LastListing = Arc<Mutex<Option<Arc<Listing>>>>;

pub(crate) struct Store {
    pub(crate) root: PathBuf,
    listings: Mutex<HashMap<FolderKey, LastListing>>,
}

/// One folder, for the length of one call.
pub(crate) struct Mailbox {
    pub(crate) folder: Folder,
    pub(crate) path: PathBuf,
    last: LastListing,
}

/// A message file, with what is needed to make sense of it.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) mailbox: &'a Mailbox,
    pub(crate) keywords: &'a Keywords,
    pub(crate) directories: &'a Directories<'a>,
    pub(crate) entry: &'a Entry,
}

/// A way to name one of a folder's files.
pub(crate) trait Wanted: Sync {
    /// Its entry. Where a file that may be the one cannot be read, that entry and the reason.
    fn find<'a>(&self, listing: &'a Listing, folder: &Path) -> Option<(&'a Entry, io::Result<()>)>;
}

impl Wanted for Id {
    fn find<'a>(&self, listing: &'a Listing, _: &Path) -> Option<(&'a Entry, io::Result<()>)> {
        Some((listing.find(*self)?, Ok(())))
    }
}

impl Wanted for Handle {
    fn find<'a>(&self, listing: &'a Listing, folder: &Path) -> Option<(&'a Entry, io::Result<()>)> {
        listing.with_digest(self.digest).find_map(|entry| match entry.seal(folder) {
            Ok(seal) if seal != self.seal => None,
            read => Some((entry, read.map(drop))),
        })
    }
}

pub(crate) enum Failure {
    /// With "not found", the file is looked for under its new name and the work is done again.
    File(io::Error),
    Other(Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::File(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Store {
    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root, listings: Mutex::default() }
    }

    pub(crate) fn tree(&self) -> Result<Tree> {
        let tree = Tree::read(&self.root)?;
        self.listings.lock().retain(|key, _| tree.find(key).is_some());
        Ok(tree)
    }

    pub(crate) fn mailbox(&self, tree: &Tree, key: &FolderKey) -> Result<Mailbox> {
        let (folder, directory) = tree.get(key)?;
        let last = self.listings.lock().entry(key.clone()).or_default().clone();
        Ok(Mailbox { folder: folder.clone(), path: self.root.join(directory), last })
    }

    /// Has `work` answer for each folder's messages, and gives the answers in the order asked.
    pub(crate) fn by_folder<T>(
        &self,
        messages: &[Locator],
        work: impl Fn(&Mailbox, &[Handle]) -> Result<Vec<Result<T>>>,
    ) -> Result<Vec<Result<T>>> {
        let tree = self.tree()?;
        let mut groups: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for (place, locator) in messages.iter().enumerate() {
            if let Some(id) = Handle::parse(&locator.item) {
                groups.entry(&locator.folder).or_default().extend([(place, id)]);
            }
        }
        let mut results = all_gone(messages.len());
        for (key, (places, ids)) in groups {
            let Ok(mailbox) = self.mailbox(&tree, key) else { continue };
            let answers = work(&mailbox, &ids).unwrap_or_else(|error| all(&error, ids.len()));
            for (place, answer) in places.into_iter().zip(answers) {
                results[place] = answer;
            }
        }
        Ok(results)
    }
}

pub(crate) fn all<T>(error: &Error, count: usize) -> Vec<Result<T>> {
    (0..count).map(|_| Err(error.clone())).collect()
}

fn all_gone<T>(count: usize) -> Vec<Result<T>> {
    all(&Error::gone(), count)
}

impl Mailbox {
    /// The files as they are now.
    pub(crate) fn listing(&self) -> Result<Arc<Listing>> {
        let mut last = self.last.lock();
        match &*last {
            Some(listing) if listing.is_current(&self.path) => Ok(listing.clone()),
            earlier => {
                let listing = Arc::new(Listing::read(&self.path, earlier.as_deref())?);
                Ok(last.insert(listing).clone())
            }
        }
    }

    pub(crate) fn locator(&self, handle: Handle) -> Locator {
        Locator { folder: self.folder.key.clone(), item: handle.to_string() }
    }

    /// Does `work`, which `action` names in errors, on each message's file.
    ///
    /// The last listing is tried first however old it is, because `work` confirms the file. Then
    /// the folder is read again once for all the files that were missed, so a batch stays linear.
    pub(crate) fn each<T: Send>(
        &self,
        action: &str,
        ids: &[impl Wanted],
        work: impl Fn(Stored) -> Result<T, Failure> + Sync,
    ) -> Vec<Result<T>> {
        let mut results: Vec<Option<Result<T>>> = ids.iter().map(|_| None).collect();
        let mut pending: Vec<usize> = (0..ids.len()).collect();
        let mut remembered = self.last.lock().clone();
        let mut otherwise =
            Error::new(Code::Conflict, "another program keeps renaming the message")
                .hint("Try again in a moment.");
        for _ in 0..ROUNDS {
            if pending.is_empty() {
                break;
            }
            let is_current = remembered.is_none();
            let listing = remembered.take().map_or_else(|| self.listing(), Ok);
            let (listing, keywords) =
                match listing.and_then(|l| Ok((l, Keywords::read(&self.path)?))) {
                    Ok(both) => both,
                    Err(error) => {
                        otherwise = error;
                        break;
                    }
                };
            let directories = &Directories::of(&self.path);
            let answers = parallel::map(&pending, |place| {
                let Some((entry, readable)) = ids[*place].find(&listing, &self.path) else {
                    return is_current.then(|| Err(Error::gone()));
                };
                let stored = Stored { mailbox: self, keywords: &keywords, directories, entry };
                match readable.map_err(Failure::File).and_then(|()| work(stored)) {
                    Ok(value) => Some(Ok(value)),
                    Err(Failure::Other(error)) => Some(Err(error)),
                    Err(Failure::File(cause)) if cause.kind() == ErrorKind::NotFound => {
                        listing.distrust(&entry.path(&self.path));
                        None
                    }
                    Err(Failure::File(cause)) => {
                        let path = entry.path(&self.path);
                        Some(Err(Error::local(format!("{action} {}", path.display()), cause)))
                    }
                }
            });
            for (place, answer) in pending.iter().zip(answers) {
                results[*place] = answer;
            }
            pending.retain(|place| results[*place].is_none());
        }
        results.into_iter().map(|result| result.unwrap_or_else(|| Err(otherwise.clone()))).collect()
    }
}
