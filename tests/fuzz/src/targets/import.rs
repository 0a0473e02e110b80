//! A scan of any file stages what it counts, all of that mail can be read, and a scan of a copy
//! adds nothing. The first byte chooses the file's extension.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;

use corr_core::Code;
use corr_core::imports::{Staging, Tally};
use corr_core::mail::ports::{MailReader, Search};
use corr_core::query::Filter;
use corr_import::Staged;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{RUNTIME, mbox, objects};

const EXTENSIONS: [&str; 5] = ["mbox", "eml", "ics", "vcf", "zip"];

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let letter = mbox::SAMPLE.split_once("From MAILER-DAEMON\n").unwrap().1;
    let texts = [mbox::SAMPLE, letter, objects::SAMPLES[0], objects::SAMPLES[1]];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, text) in ["a.mbox", "Mail/cur/1:2,S", "b.ics", "c.vcf"].into_iter().zip(texts) {
        archive.start_file(name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    let files = texts.map(str::as_bytes).into_iter().chain([&archive[..]]);
    files.zip(0..).map(|(bytes, extension)| [&[extension], bytes].concat()).collect()
}

pub(super) fn check(input: &[u8]) {
    let Some((choice, bytes)) = input.split_first() else { return };
    let extension = EXTENSIONS[usize::from(*choice) % EXTENSIONS.len()];
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().canonicalize().unwrap();
    let staged = Staged::new(&top.join("state"), "account");
    let scan = |name: &str| {
        let path = top.join(name).with_extension(extension);
        fs::write(&path, bytes).unwrap();
        RUNTIME.block_on(staged.scan(&path, Arc::new(|_, _| {}))).map(|(import, _)| import.tally)
    };
    let first = match scan("first") {
        Ok(tally) => tally,
        Err(error) => return assert_ne!(error.code, Code::Internal, "{error}"),
    };
    let items = |tally: &Tally| tally.messages + tally.events + tally.tasks + tally.contacts;
    let second = scan("second").unwrap();
    assert_eq!((items(&second), second.duplicates), (0, items(&first) + first.duplicates));

    let search = Search { filter: Filter::ANY, below: None, limit: 1000 };
    let found = RUNTIME.block_on(staged.search(&search)).unwrap().messages;
    assert_eq!(found.len() as u64, first.messages);
    let locators: Vec<_> = found.into_iter().map(|summary| summary.locator).collect();
    for read in RUNTIME.block_on(staged.read(&locators)).unwrap() {
        assert!(read.as_ref().err().is_none_or(|error| error.code == Code::Limit), "{read:?}");
    }
}
