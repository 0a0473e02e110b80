//! The sketches of some messages of one folder, side by side in a sealed file that never changes.
//!
//! The file holds the length of a [`Head`], the head as JSON, an [`Entry`] for each message, and
//! then the sketches' bits, row by row.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::sealed::{PAGE, Sealed};
use crate::sketch::{COLUMN_BYTES, Fields, ROWS, Sketch};

/// A segment is full at this many columns, which are 4 MiB.
pub(crate) const COLUMNS: usize = 16_384;
const ENTRY_BYTES: usize = 10;

#[derive(Serialize, Deserialize)]
struct Head {
    folder: String,
    epoch: String,
    messages: usize,
}

pub(crate) struct Entry {
    pub(crate) message: u64,
    /// Its first column.
    pub(crate) start: u32,
    pub(crate) width: u8,
    pub(crate) unjudged: Fields,
}

pub(crate) struct Segment {
    pub(crate) path: PathBuf,
    pub(crate) folder: String,
    pub(crate) epoch: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) columns: usize,
    rows_start: usize,
}

/// The places of the bits that are set.
fn ones(bytes: &[u8], mut each: impl FnMut(usize)) {
    for (at, &byte) in bytes.iter().enumerate() {
        let mut rest = byte;
        while rest != 0 {
            each(at * 8 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

pub(crate) fn encode(folder: &str, epoch: &str, mut sketches: Vec<(u64, Sketch)>) -> Vec<u8> {
    sketches.sort_by_key(|(message, _)| *message);
    let head = Head { folder: folder.into(), epoch: epoch.into(), messages: sketches.len() };
    let head = serde_json::to_vec(&head).expect("a head is plain data");
    let mut bytes = [&(head.len() as u64).to_le_bytes()[..], &head].concat();
    for (message, sketch) in &sketches {
        bytes.extend(message.to_le_bytes());
        bytes.extend([u8::try_from(sketch.width()).expect("it is narrow"), sketch.unjudged.0]);
    }
    let row_bytes = sketches.iter().map(|(_, sketch)| sketch.width()).sum::<usize>().div_ceil(8);
    let (rows_start, length) = (bytes.len(), bytes.len() + ROWS * row_bytes);
    // With room for sealing it in place.
    bytes.reserve_exact(length + length / 100 + 2 * PAGE);
    bytes.resize(length, 0);
    let columns = sketches.iter().flat_map(|(_, sketch)| sketch.bits.chunks(COLUMN_BYTES));
    for (column, bits) in columns.enumerate() {
        ones(bits, |row| bytes[rows_start + row * row_bytes + column / 8] |= 1 << (column % 8));
    }
    bytes
}

impl Segment {
    pub(crate) fn open(key: &Key, path: PathBuf) -> io::Result<Self> {
        let number = |bytes: &[u8]| u64::from_le_bytes(std::array::from_fn(|at| bytes[at]));
        let mut file = Sealed::open(key, &path)?;
        let length = usize::try_from(number(&file.read(0, 8)?)).map_err(io::Error::other)?;
        let Head { folder, epoch, messages } = serde_json::from_slice(&file.read(8, length)?)?;
        let listed = file.read(8 + length, messages * ENTRY_BYTES)?;
        let mut next = 0;
        let entry = |bytes: &[u8]| {
            let (start, width) = (next, bytes[8]);
            next += u32::from(width);
            Entry { message: number(bytes), start, width, unjudged: Fields(bytes[9]) }
        };
        let entries = listed.chunks_exact(ENTRY_BYTES).map(entry).collect();
        let rows_start = 8 + length + listed.len();
        Ok(Self { path, folder, epoch, entries, columns: next as usize, rows_start })
    }

    /// Where a row starts in the file.
    pub(crate) fn row(&self, row: usize) -> usize {
        self.rows_start + row * self.columns.div_ceil(8)
    }

    pub(crate) fn is_whole(&self, key: &Key) -> bool {
        Sealed::open(key, &self.path).is_ok_and(|mut file| {
            (0..self.row(ROWS).div_ceil(PAGE)).all(|number| file.page(number).is_ok())
        })
    }

    /// What was encoded, in the order of [`Self::entries`].
    pub(crate) fn sketches(&self, key: &Key) -> io::Result<Vec<(u64, Sketch)>> {
        let (mut file, mut bits) =
            (Sealed::open(key, &self.path)?, vec![0; self.columns * COLUMN_BYTES]);
        for row in 0..ROWS {
            ones(&file.read(self.row(row), self.columns.div_ceil(8))?, |column| {
                bits[column * COLUMN_BYTES + row / 8] |= 1 << (row % 8);
            });
        }
        let sketch = |entry: &Entry| {
            let own = &bits[entry.start as usize * COLUMN_BYTES..];
            let bits = own[..usize::from(entry.width) * COLUMN_BYTES].to_vec();
            (entry.message, Sketch { unjudged: entry.unjudged, bits })
        };
        Ok(self.entries.iter().map(sketch).collect())
    }
}

#[cfg(test)]
mod tests {
    use corr_core::query::{Field, Filter, Term};

    use super::*;
    use crate::{Sketcher, sealed};

    /// Message n has n words, of which the first is `word<n>z`. The seventh's body is unknown.
    fn sketches() -> Vec<(u64, Sketch)> {
        let sketch = |n: u64| {
            let words: Vec<_> = (0..n).map(|k| format!("word{}z", n + k * 7919)).collect();
            let mut sketcher = Sketcher::default();
            sketcher.add(Field::Body, Some(&*words.join(" ")).filter(|_| n != 7));
            sketcher
                .add(Field::From, Some(if n.is_multiple_of(2) { "Annabel" } else { "Bertram" }));
            (n, sketcher.finish())
        };
        (1..300).map(sketch).collect()
    }

    fn stored(folder: &tempfile::TempDir) -> (Key, Segment) {
        let (key, path) = (Key::of(b"secret"), folder.path().join("one"));
        sealed::write(&key, &path, encode("folder", "epoch", sketches())).unwrap();
        let segment = Segment::open(&key, path).unwrap();
        (key, segment)
    }

    #[test]
    fn it_gives_back_its_sketches_and_judges_as_they_do() {
        let folder = tempfile::tempdir().unwrap();
        let ((key, segment), all) = (stored(&folder), sketches());
        assert_eq!(segment.sketches(&key).unwrap(), all);
        let kept = |filter: &Filter| -> Vec<u64> {
            let kept = segment.candidates(&key, filter).unwrap();
            kept.into_iter().map(|at| segment.entries[at].message).collect()
        };
        let text = |field, term: &str| Filter::from(Term::Text(field, term.into()));
        for term in ["word1z", "word250z", "ord29", "absent"] {
            let may = all.iter().filter(|(_, sketch)| sketch.may_hold(Field::Body, term));
            assert_eq!(kept(&text(Field::Body, term)), may.map(|(n, _)| *n).collect::<Vec<_>>());
        }
        let (absent, anna) = (text(Field::Body, "nowhere"), text(Field::Anywhere, "annabel"));
        assert_eq!(kept(&absent), [7]);
        assert_eq!(kept(&anna).len(), 149 + 1);
        assert_eq!(kept(&absent.clone().negated()).len(), 299);
        let neither = Filter::all_of([absent.negated(), anna.clone().negated()]);
        assert_eq!(kept(&neither.negated()), kept(&anna));
    }

    #[test]
    fn it_opens_with_no_other_key_or_name_and_no_change_goes_unnoticed() {
        let folder = tempfile::tempdir().unwrap();
        let (key, segment) = stored(&folder);
        let (bytes, other) = (std::fs::read(&segment.path).unwrap(), folder.path().join("two"));
        std::fs::write(&other, &bytes).unwrap();
        assert!(Segment::open(&key, other).is_err());
        assert!(Segment::open(&Key::of(b"guess"), segment.path.clone()).is_err());
        assert!(segment.is_whole(&key) && !bytes.windows(5).any(|run| run == b"epoch"));
        for at in (0..bytes.len()).step_by(9001).chain([bytes.len() - 1]) {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            for damaged in [&changed[..], &bytes[..at]] {
                std::fs::write(&segment.path, damaged).unwrap();
                assert!(!segment.is_whole(&key), "{at}");
            }
        }
    }
}
