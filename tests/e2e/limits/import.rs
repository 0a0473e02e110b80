//! Imports.

use std::fs::{self, File};
use std::io::{Cursor, Write};

use corr_test_support::samples::documents::zip;
use corr_update::layout::Sha256;
use zip::write::SimpleFileOptions;

use super::bench::HEAD;
use super::{Bench, Outcome, kept, padded, q};

const MAIL: &str = "From: ana@example.org\nSubject: A\n\nHello";

/// The scan of `source`, which must stage one item of that kind.
fn scan(it: &Bench, source: &str, kind: &str) -> Outcome {
    assert_eq!(it.first(&format!("import scan {source} --approve-read"))?[kind], 1);
    Ok(())
}

fn scan_folder(it: &Bench) -> Outcome {
    it.corr.file("source/a.eml", MAIL);
    scan(it, "source", "messages")
}

fn scan_file(it: &Bench, name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
    it.corr.file(name, bytes);
    scan(it, name, if name.contains(".ics") { "events" } else { "messages" })
}

/// An archive of one message, and of empty files with names of that length.
fn crowded(entries: usize, name_bytes: usize) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..entries {
        let kind = if number + 1 == entries { "eml" } else { "bin" };
        archive.start_file(format!("{number:0name_bytes$}.{kind}"), options).unwrap();
    }
    archive.write_all(MAIL.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn event(bytes: usize) -> String {
    padded("BEGIN:VEVENT\nUID:a\nDTSTART:20300101T100000Z\nX-LONG:", "q", "\nEND:VEVENT\n", bytes)
}

limits! { quick:
    /// Limit: Nested folders in a source | 32 levels
    levels: |it, n| {
        it.corr.file(&format!("source/{}a.eml", "a/".repeat(n)), MAIL);
        scan(it, "source", "messages")
    },
    /// Limit: Nested folders in a source | 32 levels
    archive_levels: |it, n| scan_file(it, "a.zip", zip(&[(&("a/".repeat(n) + "a.eml"), MAIL)])),
    /// Limit: A path in an archive | 1,024 bytes
    archive_path: |it, n| scan_file(it, "a.zip", zip(&[(&padded("", "q", ".eml", n), MAIL)])),
    /// Limit: A source, unpacked | 64 GiB
    source_bytes: |it, n| {
        // It has no blocks on the disk, and a calendar of this size is counted but not read.
        let other = File::create(it.corr.file("source/vast.ics", "")).unwrap();
        other.set_len((n - MAIL.len()) as u64).unwrap();
        scan_folder(it).or_else(|past| it.lists("mail search in:imported", 1).map_err(|_| past))
    },
    /// Limit: Unreadable items that a scan names | 20
    problems: |it, n| {
        it.corr.file("source/a.eml", MAIL);
        (0..n).for_each(|at| {
            drop(it.corr.file(&format!("source/bad{at}.ics"), "BEGIN:VCALENDAR\nBEGIN:VEVENT\n"))
        });
        let scanned = it.corr.json_exiting(6, &["import", "scan", "source", "--approve-read"]);
        assert_eq!(scanned["items"][0]["unreadable"], n);
        kept(scanned["failures"].to_string().matches("bad").count(), n)
    },
}

limits! { slow:
    /// Limit: Folders in a source, with its own | 10,000
    folders: |it, n| {
        (1..n).for_each(|number| fs::create_dir_all(it.path(&format!("source/{number}"))).unwrap());
        scan_folder(it)
    },
    /// Limit: Files and folders in a source | 250,000
    entries: |it, n| {
        (1..n).for_each(|number| drop(it.corr.file(&format!("source/{number}.bin"), "")));
        scan_folder(it)
    },
    /// Limit: Entries in an archive | 100,000
    archive_entries: |it, n| scan_file(it, "a.zip", crowded(n, 6)),
    /// Limit: An archive's listing | 24 MiB
    archive_listing: |it, n| scan_file(it, "a.zip", crowded(it.roughly(n) / 1000, 950)),
    /// Limit: An archive or entry that may be compressed at any ratio | 16 MiB
    any_ratio: |it, n| scan_file(it, "a.zip", zip(&[("a.eml", &padded(MAIL, "q", "", n))])),
    /// Limit: Compression of a larger one | 200 to 1
    ratio: |it, n| {
        let (bytes, mut noise) = (17 << 20, String::new());
        loop {
            let packed = zip(&[("a.eml", &padded(&format!("{MAIL}{noise}"), "q", "", bytes))]);
            let Some(lack) = (bytes / it.roughly(n)).checked_sub(packed.len() + 1000) else {
                return scan_file(it, "a.zip", packed);
            };
            let digests = (0..=(lack + 1000) / 48)
                .map(|at| Sha256::of(format!("{} {at}", noise.len()).as_bytes()));
            noise += &digests.map(|digest| digest.to_string()).collect::<String>();
        }
    },
    /// Limit: A message, as encoded | 150 MiB
    message_bytes: |it, n| scan_file(it, "a.eml", padded(MAIL, &(q(76) + "\n"), "", n)),
    /// Limit: Header of a message or part | 1 MiB
    header_bytes: |it, n| {
        scan_file(it, "a.eml", padded(&format!("{HEAD}X-Long: "), "q", "\n\n", n) + "Hello")
    },
    /// Limit: An imported `.ics` or `.vcf` file | 64 MiB
    collection_bytes: |it, n| {
        let start = format!("BEGIN:VCALENDAR\n{}", event(100));
        let other = padded("BEGIN:VJOURNAL\nX-LONG:", "q", "\nEND:VJOURNAL\n", 1 << 20).repeat(63);
        scan_file(it, "a.ics", padded(&(start + &other), "\n", "END:VCALENDAR\n", n))
    },
    /// Limit: Imports of an account | 1,000
    imports: |it, n| {
        (0..n).try_for_each(|at| scan_file(it, &format!("{at}.eml"), format!("{MAIL} {at}")))?;
        it.lists("import list", n)
    },
}
