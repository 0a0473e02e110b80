//! What happens between a survey and the end of its scan.

use std::fs;
use std::path::Path;

use corr_core::Code;

use crate::staging::Claim;
use crate::{Cancelled, scan, source};

const MAIL: &str = "From - Mon Jan  4 09:30:00 2021\nSubject: a\n\nHello\n\n";

type Change = fn(&Path);

#[test]
fn a_file_that_changes_mid_scan_is_refused_and_nothing_stays() {
    let changes: &[Change] = &[
        |file| fs::write(file, MAIL.repeat(3)).unwrap(),
        |file| fs::remove_file(file).unwrap(),
        |file| {
            fs::copy(file, file.with_extension("new")).unwrap();
            fs::rename(file.with_extension("new"), file).unwrap();
        },
        #[cfg(unix)]
        |file| {
            fs::rename(file, file.with_extension("old")).unwrap();
            std::os::unix::fs::symlink(file.with_extension("old"), file).unwrap();
        },
    ];
    // The first is being read at that moment, and the second is still to be opened.
    for (change, name) in changes.iter().flat_map(|change| [(change, "a.mbox"), (change, "b.mbox")])
    {
        let top = tempfile::tempdir().unwrap();
        let [source, root] =
            ["source", "staging"].map(|it| top.path().canonicalize().unwrap().join(it));
        fs::create_dir(&source).unwrap();
        for file in ["a.mbox", "b.mbox"] {
            fs::write(source.join(file), MAIL.repeat(2)).unwrap();
        }
        let (cancelled, once) = (Cancelled::default(), std::sync::Once::new());
        let plan = source::survey(&source, &root, &cancelled).unwrap();
        let report = |_, _| once.call_once(|| change(&source.join(name)));
        let error =
            scan::run(&Claim::take(&root).unwrap(), &plan, &report, &cancelled).unwrap_err();
        assert!(error.code == Code::Conflict && error.message.contains(name), "{error}");
        assert!(!root.exists());
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_becomes_a_link_mid_scan_is_not_followed() {
    let top = tempfile::tempdir().unwrap();
    let [source, moved, root] =
        ["a", "b", "c"].map(|it| top.path().canonicalize().unwrap().join(it));
    fs::create_dir(&source).unwrap();
    fs::write(source.join("a.mbox"), MAIL).unwrap();
    let plan = source::survey(&source, &root, &Cancelled::default()).unwrap();
    fs::rename(&source, &moved).unwrap();
    std::os::unix::fs::symlink(&moved, &source).unwrap();
    let scanned = scan::run(&Claim::take(&root).unwrap(), &plan, &|_, _| {}, &Cancelled::default());
    assert_eq!(scanned.unwrap_err().code, Code::Conflict);
}
