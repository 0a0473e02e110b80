//! Who else can get at a home's files.

use std::fs::{self, File};

use corr_core::{Code, Error};

use crate::{Home, os};

/// Folders that let another user read the state or swap the settings. What is missing is no fault.
pub fn folders(home: &Home) -> Vec<Error> {
    let config = File::open(&home.config).map(|dir| os::check_settings(&dir, &home.config));
    let state = os::check_private_path(&home.state, os::Kind::Directory);
    let faults = config.into_iter().chain([state]).filter_map(Result::err);
    faults.filter(|error| error.code != Code::NotFound).collect()
}

/// State files that only their folder keeps private.
pub fn files(home: &Home) -> Vec<Error> {
    let entries = fs::read_dir(&home.state).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let faults =
        files.filter_map(|file| os::check_private_path(&file.path(), os::Kind::File).err());
    // The daemon's own files come and go.
    faults.filter(|error| error.code != Code::NotFound).collect()
}
