//! Attached documents, as the sandboxed reader takes them.

use std::fs;
use std::process::Child;

use corr_test_support::eventually;
use corr_test_support::samples::{Letter, documents};

use super::clock::{begin, ended};
use super::{Bench, Outcome, as_stated_if, kept, padded, q, run_of_q, settle, text};
use crate::watched::signal;

const WORDS: &str =
    "<w:document><w:body><w:p><w:r><w:t>End</w:t></w:r></w:p></w:body></w:document>";

const LEAF: &str = "BT /F 12 Tf 50 700 Td (Leaf) Tj ET";

/// The id of an attachment with these bytes.
fn plant(it: &Bench, name: &str, bytes: &[u8]) -> serde_json::Value {
    it.corr.file("mail/cur/0:2,", Letter::new("File").file(name, bytes).bytes());
    it.corr.json(&["mail", "read", "--query", "in:inbox"])["items"][0]["attachments"][0]["id"]
        .take()
}

fn read(it: &Bench, name: &str, bytes: &[u8]) -> Outcome<String> {
    let id = plant(it, name, bytes);
    let read = it.ask(&format!("mail attachment {id} --full"))?;
    Ok(text(&read["text"]).to_owned())
}

fn read_to_its_end(it: &Bench, name: &str, bytes: &[u8]) -> Outcome {
    let text = read(it, name, bytes)?;
    assert!(text.trim_end().ends_with("End"), "{text}");
    Ok(())
}

/// Starts so many reads of a long PDF, and stops each parser that appears, until `count` have.
fn stopped_parsers(it: &Bench, reads: usize, count: usize) -> (Vec<Child>, Vec<u64>) {
    let id = plant(it, "a.pdf", &documents::pdf_of_pages(1000, LEAF));
    let (_, daemon) = (it.clock(), it.pid());
    let commands = (0..reads).map(|_| begin(&it.corr, &format!("mail attachment {id}"))).collect();
    let stop = || {
        let tasks = fs::read_dir(format!("/proc/{daemon}/task")).unwrap().flatten();
        let lists: String =
            tasks.flat_map(|task| fs::read_to_string(task.path().join("children"))).collect();
        let parsers: Vec<u64> = lists.split_whitespace().flat_map(str::parse).collect();
        for parser in &parsers {
            signal(&it.corr, "STOP", *parser);
        }
        parsers
    };
    eventually(|| (stop().len() >= count).then_some(()));
    settle();
    (commands, stop())
}

limits! { clock:
    /// Limit: Whole time of a document's parser | 30 s
    parser_time: |it, n| {
        let (mut commands, parsers) = stopped_parsers(it, 1, 1);
        it.clock().pass(&it.corr, n);
        if n < it.limit {
            signal(&it.corr, "CONT", parsers[0]);
        }
        ended(commands.remove(0))
    },
}

limits! { quick:
    /// Limit: Files inside one another | 4 levels
    nesting: |it, n| {
        let inmost = documents::zip(&[("word/document.xml", WORDS)]);
        let text =
            read(it, "winmail.dat", &(0..n).fold(inmost, |file, _| documents::winmail(&file)))?;
        assert!(text.ends_with("End") || text.contains("more than 4 deep"), "{text}");
        as_stated_if(!text.ends_with("End"))
    },
}

limits! { slow:
    /// Limit: Text of a message or document | 8 MiB
    text_bytes: |it, n| kept(run_of_q(&read(it, "a.txt", q(n).as_bytes())?), n),
    /// Limit: An attached HTML file | 8 MiB
    html_bytes: |it, n| {
        read_to_its_end(it, "a.html", padded("<html><!--", "q", "-->End", n).as_bytes())
    },
    /// Limit: Pages of a PDF | 5,000
    pdf_pages: |it, n| {
        // Only its CPU time then bounds the parser.
        it.clock();
        let pdf = documents::pdf_of_pages(n, LEAF);
        kept(read(it, "a.pdf", &pdf)?.matches("Leaf").count(), n)
    },
    /// Limit: Entries of a docx or xlsx file | 10,000
    entries: |it, n| {
        let names: Vec<_> = (1..n).map(|number| number.to_string()).collect();
        let entries = names.iter().map(|name| (&**name, "")).chain([("word/document.xml", WORDS)]);
        read_to_its_end(it, "a.docx", &documents::zip(&entries.collect::<Vec<_>>()))
    },
    /// Limit: A docx or xlsx file, unpacked | 256 MiB
    unpacked: |it, n| {
        let entries = [("word/document.xml", WORDS), ("word/media/a", &q(n - WORDS.len()))];
        read_to_its_end(it, "a.docx", &documents::zip(&entries))
    },
    /// Limit: Documents parsed at once | 4
    parsers: |it, n| {
        let (commands, parsers) = stopped_parsers(it, n, it.limit);
        for parser in &parsers {
            signal(&it.corr, "CONT", *parser);
        }
        commands.into_iter().try_for_each(ended)?;
        kept(parsers.len(), n)
    },
}
