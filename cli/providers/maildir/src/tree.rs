//! Finds the folders under a root, in either of the layouts in use.
//!
//! In Maildir++ the root is the inbox and `.A.B` beside `cur` is the folder `A/B`. mbsync and
//! OfflineIMAP give every folder a directory of its own name, `INBOX` included, and nest them.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::Path;

use corr_core::mail::{Folder, FolderKey, Role};
use corr_core::{Code, Error, Result, limits, text};
use corr_formats::utf7;

use crate::disk;

pub(crate) const PARTS: [&str; 3] = ["tmp", "new", "cur"];
pub(crate) const DEPTH: usize = 20;
const DIRECTORIES: usize = 10_000;

#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) folders: Vec<Folder>,
    /// Each folder's directory below the root, with `/` between levels.
    pub(crate) directories: Vec<String>,
    /// Directories that may hold folders and cannot be read.
    pub(crate) gaps: Vec<Error>,
}

impl Tree {
    pub(crate) fn read(root: &Path) -> Result<Self> {
        let top = children(root).map_err(|cause| unusable(root, &cause))?;
        let is_bare = top.iter().all(|child| {
            let name = child.file_name().to_string_lossy().into_owned();
            name.starts_with('.') || name == "tmp" || name == "lost+found" || is_bookkeeping(&name)
        });
        let mut tree = Self::default();
        tree.walk("", &top, &mut 0)?;
        if is_bare || is_folder(root) {
            tree.directories.push(String::new());
        } else if tree.directories.is_empty() {
            return Err(Error::new(Code::Config, format!("{} is not a Maildir", root.display()))
                .hint("Name the directory that holds cur and new, or the one that holds INBOX."));
        }
        tree.directories.sort();
        tree.folders = tree.directories.iter().map(|directory| folder(directory)).collect();
        guess_roles(&mut tree.folders);
        Ok(tree)
    }

    fn walk(&mut self, prefix: &str, found: &[DirEntry], visited: &mut usize) -> Result<()> {
        for child in found.iter().filter(|child| child.file_type().is_ok_and(|t| t.is_dir())) {
            let path = child.path();
            let failed = |cause| Error::local(format!("read {}", path.display()), cause);
            let Ok(name) = child.file_name().into_string() else {
                self.gaps.push(failed(io::Error::other("its name is not UTF-8")));
                continue;
            };
            let is_closed = || {
                let error = path.join("cur").symlink_metadata().err();
                error.is_some_and(|error| error.kind() == ErrorKind::PermissionDenied)
            };
            if PARTS.contains(&name.as_str()) || name == "lost+found" {
                continue;
            }
            *visited += 1;
            limits::check("directories in the Maildir", *visited, DIRECTORIES)
                .map_err(|error| error.hint("Name a directory that holds only your mail."))?;
            let directory = format!("{prefix}{name}");
            if is_folder(&path) {
                self.directories.push(directory.clone());
            } else if name.starts_with('.') && !is_closed() {
                // Such as `.notmuch` or `.git`.
                continue;
            }
            match disk::if_present(children(&path)) {
                Ok(None) => {}
                Ok(_) if prefix.matches('/').count() >= DEPTH => {
                    let gap = failed(io::Error::other(format!("it is over {DEPTH} levels deep")));
                    self.gaps.push(gap.hint("Move it further up."));
                }
                Ok(Some(inner)) => self.walk(&format!("{directory}/"), &inner, visited)?,
                Err(cause) => self.gaps.push(failed(cause)),
            }
        }
        Ok(())
    }

    /// The folder and its directory.
    pub(crate) fn find(&self, key: &FolderKey) -> Option<(&Folder, &str)> {
        self.iter().find(|(folder, _)| folder.key == *key)
    }

    pub(crate) fn get(&self, key: &FolderKey) -> Result<(&Folder, &str)> {
        self.find(key).ok_or_else(|| {
            Error::new(Code::NotFound, "the folder no longer exists")
                .hint("Run `corr mail folders` to see the ones that do.")
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Folder, &str)> {
        self.folders.iter().zip(self.directories.iter().map(String::as_str))
    }
}

pub(crate) fn children(path: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(path)?.collect()
}

/// Whether a file beside `cur` is a mail program's record of the folder, and holds no mail.
pub fn is_bookkeeping(name: &str) -> bool {
    ["dovecot", "courierimap", "maildirfolder", "maildirsize", "subscriptions"]
        .iter()
        .chain(&[".uidvalidity", ".mbsyncstate", ".isyncuidmap", ".DS_Store"])
        .any(|start| name.starts_with(start))
}

/// Whether the directory is named in the manner of Maildir++.
pub(crate) fn is_dotted(directory: &str) -> bool {
    directory.starts_with('.') && !directory.contains('/')
}

/// Git and zip drop empty directories, so one of the two is enough.
fn is_folder(path: &Path) -> bool {
    ["cur", "new"].iter().any(|part| disk::is_directory(&path.join(part)))
}

/// The name of the folder in a directory below the root.
pub fn folder_name(directory: &str) -> String {
    let levels = directory.split('/').flat_map(|level| match level.strip_prefix('.') {
        Some(dotted) => dotted.split('.').collect(),
        None => vec![level],
    });
    match directory {
        "" => Role::Inbox.title().to_owned(),
        _ => text::clean_line(&levels.map(utf7::decode).collect::<Vec<_>>().join("/")),
    }
}

fn folder(directory: &str) -> Folder {
    let name = folder_name(directory);
    Folder { key: FolderKey::of_name(directory), name, role: None, shared: false, counts: None }
}

/// A mirror of a server keeps its prefixes, as in `INBOX.Sent` and `[Gmail]/Trash`.
fn guess_roles(folders: &mut [Folder]) {
    Folder::guess_roles(folders);
    let mut unprefixed = folders.to_vec();
    for folder in &mut unprefixed {
        if let Some(("INBOX" | "[Gmail]" | "[Google Mail]", rest)) =
            folder.name.split_once(['/', '.'])
        {
            folder.name = rest.to_owned();
        }
    }
    Folder::guess_roles(&mut unprefixed);
    for (folder, guessed) in folders.iter_mut().zip(unprefixed) {
        folder.role = guessed.role;
    }
}

fn unusable(root: &Path, cause: &io::Error) -> Error {
    let root = root.display();
    match cause.kind() {
        ErrorKind::NotFound => {
            Error::new(Code::Config, format!("the Maildir {root} does not exist"))
        }
        _ => Error::local(format!("read the Maildir {root}"), cause),
    }
    .hint("Check the account's path with `corr account show`, and that its disk is mounted.")
}
