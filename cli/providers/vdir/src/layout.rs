//! Which folders are collections, and what their metadata files say.
//!
//! No link is followed below the root, and names that start with a dot are passed over.

use std::fs;
use std::path::{Component, Path, PathBuf};

use corr_core::collection::{Collection, CollectionKey, Kind, Listed};
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, limits};
use corr_local::files::read_regular;
use corr_objects::Object;

pub(crate) const NAME_FILE: &str = "displayname";
/// Our own metadata file. It names the components that a collection was made for.
pub(crate) const KINDS_FILE: &str = "components";
/// The key of a root that is itself a collection.
pub(crate) const ROOT: &str = ".";
const METADATA_BYTES: usize = 4096;
const FOLDERS: usize = 1000;
/// vdirsyncer's users often keep a folder for each kind, and in it one for each server.
const DEPTH: usize = 3;

pub(crate) fn is_card(name: &str) -> bool {
    has_extension(name, "vcf")
}

pub(crate) fn is_item(name: &str) -> bool {
    !name.starts_with('.') && (is_card(name) || has_extension(name, "ics"))
}

fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The collections' keys, in order. A folder that only holds folders is not one, nor is an empty
/// folder inside a collection. A stray item does not hide the collections beside it.
pub(crate) fn keys(root: &Path) -> Result<Listed<CollectionKey>> {
    let mut found = Listed::default();
    let mut pending = vec![(ROOT.to_owned(), 0, false)];
    let mut seen = 0;
    while let Some((key, depth, may_be_empty)) = pending.pop() {
        seen += 1;
        limits::check("folders in a vdir", seen + pending.len(), FOLDERS)
            .map_err(|error| error.hint("Name a folder that holds only your collections."))?;
        match look_into(&root.join(&key), &mut found.gaps) {
            Ok((has_items, names)) => {
                let is_collection = has_items || (may_be_empty && names.is_empty());
                let below = |name| if depth == 0 { name } else { format!("{key}/{name}") };
                let may_be_empty = depth == 0 || (may_be_empty && !has_items);
                let names = names.into_iter().filter(|_| depth < DEPTH);
                pending.extend(names.map(|name| (below(name), depth + 1, may_be_empty)));
                found.items.extend(is_collection.then_some(CollectionKey(key)));
            }
            Err(cause) if depth == 0 => {
                return Err(Error::local(format_args!("read the vdir {}", root.display()), cause)
                    .hint(
                        "Check the account's `vdir` path: a folder of calendars, or one of them.",
                    ));
            }
            Err(cause) => found.gaps.push(unreadable(&root.join(&key), cause)),
        }
    }
    found.items.sort();
    Ok(found)
}

/// Whether a folder has files of a collection, and the folders in it.
fn look_into(path: &Path, gaps: &mut Vec<Error>) -> std::io::Result<(bool, Vec<String>)> {
    let (mut has_items, mut folders) = (false, Vec::new());
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let (name, file_type) = (entry.file_name(), entry.file_type()?);
        let text = name.to_string_lossy();
        if text.starts_with('.') {
        } else if file_type.is_dir() && name.to_str().is_some() {
            folders.push(text.into_owned());
        } else if is_item(&text) || text == NAME_FILE || text == KINDS_FILE {
            has_items = true;
        } else if entry.path().is_dir() {
            gaps.push(unreadable(&entry.path(), "it is a link, or its name is not UTF-8"));
        }
    }
    Ok((has_items, folders))
}

pub(crate) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::local(format_args!("read {}", path.display()), cause)
        .hint("Repair it, or move it out of the vdir.")
}

/// Keys and items come back in ids, so they are checked before they become a path.
fn is_plain(name: &str) -> bool {
    let is_special = |c: char| c == '\0' || (cfg!(windows) && c == ':');
    Path::new(name).components().eq([Component::Normal(name.as_ref())])
        && !name.starts_with('.')
        && !name.contains(is_special)
}

pub(crate) fn folder(root: &Path, kind: Kind, key: &CollectionKey) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for name in key.0.split('/').filter(|_| key.0 != ROOT) {
        path.push(name);
        if !is_plain(name) || !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return Err(Error::new(Code::NotFound, format!("the {} is gone", kind.collection()))
                .hint("List them again."));
        }
    }
    Ok(path)
}

pub(crate) fn item(root: &Path, kind: Kind, key: &CollectionKey, item: &str) -> Result<PathBuf> {
    let folder = folder(root, kind, key)?;
    if is_plain(item) && is_item(item) { Ok(folder.join(item)) } else { Err(kind.gone()) }
}

fn metadata(folder: &Path, name: &str) -> String {
    let path = Some(folder.join(name)).filter(|path| !path.is_symlink());
    let read = path.and_then(|path| read_regular(&path, METADATA_BYTES).ok());
    clean_line(&String::from_utf8_lossy(&read.unwrap_or_default().1)).trim().to_owned()
}

pub(crate) fn made_for(folder: &Path) -> Vec<Kind> {
    let names = metadata(folder, KINDS_FILE).to_ascii_uppercase();
    Kind::ALL.into_iter().filter(|kind| names.contains(Object::component(*kind))).collect()
}

pub(crate) fn describe(folder: &Path, key: CollectionKey) -> Collection {
    let mut name = metadata(folder, NAME_FILE);
    if name.is_empty() {
        name = clean_line(&folder.file_name().unwrap_or(key.0.as_ref()).to_string_lossy());
    }
    let writable = folder.metadata().is_ok_and(|metadata| !metadata.permissions().readonly());
    Collection { key, name, writable, shared: false, is_default: false }
}
