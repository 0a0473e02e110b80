//! The limits that several crates share. `docs/limits.md` lists them for users.

use crate::{Code, Error, Result};

const MIB: usize = 1 << 20;

/// The largest message or attachment that is downloaded or sent, as encoded on the wire.
pub const MESSAGE_BYTES: usize = 150 * MIB;
/// The most that all files of one outgoing message may weigh.
pub const ATTACHED_BYTES: usize = 100 * MIB;
pub const ATTACHED_FILES: usize = 100;
/// The most text that is read from one body or document, or sent as one body.
pub const TEXT_BYTES: usize = 8 * MIB;
/// A file of certificates.
pub const PEM_BYTES: usize = 4 * MIB;
pub const MIME_DEPTH: usize = 50;
pub const MIME_PARTS: usize = 2000;
pub const HEADER_BYTES: usize = MIB;
pub const RECIPIENTS: usize = 500;
pub const QUERY_BYTES: usize = 8192;
pub const QUERY_TERMS: usize = 200;
pub const QUERY_DEPTH: usize = 20;
/// The most items on one page of a list.
pub const PAGE_ITEMS: usize = 1000;
/// The size of one page of long text, which leaves room for its header under hosts' 20 KB.
pub const PAGE_BYTES: usize = 16_000;
/// The most messages that one write may change.
pub const BATCH_ITEMS: usize = 100_000;

/// Refuses `count` of `what` (a plural noun) when it is above `most`.
pub fn check(what: &str, count: usize, most: usize) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    let hint = match what.split(' ').next() {
        Some("bytes" | "characters") => "Make it shorter, or split it.",
        _ => "Use fewer, or split the work into smaller parts.",
    };
    Err(Error::new(Code::Limit, format!("too many {what}: {count}, and the limit is {most}"))
        .hint(hint))
}
