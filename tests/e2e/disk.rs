//! What a folder holds, for tests that compare or search it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Each ordinary file below `folder`, by its path from there.
pub(crate) fn files_below(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    // A running daemon may remove a file or a folder at any time.
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name().display().to_string(), entry.path());
        if path.is_file() {
            found.extend(fs::read(path).map(|bytes| (name, bytes)));
        } else if !path.is_symlink() {
            let below = files_below(&path).into_iter();
            found.extend(below.map(|(rest, bytes)| (format!("{name}/{rest}"), bytes)));
        }
    }
    found
}
