//! One message as a Bloom filter of its grams.
//!
//! A filter is some columns of one height, more for a longer text. A gram has the same rows in every
//! filter, so a segment that is stored row by row answers for all its messages from a few rows.

use corr_core::query::Field;

use crate::grams;

pub(crate) const ROWS: usize = 2048;
pub(crate) const COLUMN_BYTES: usize = ROWS / 8;
/// With two bits set for each, a gram that is absent passes about one time in twelve.
const BITS_PER_GRAM: usize = 6;
/// A longer text only makes its filter denser.
const MOST_COLUMNS: usize = 128;
const RECENT: usize = 4096;

/// A set of fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fields(pub(crate) u8);

impl Fields {
    pub(crate) fn has(self, field: Field) -> bool {
        self.0 & 1 << grams::number(field) != 0
    }
}

/// One of the two bits of a gram.
#[derive(Clone, Copy)]
pub(crate) struct Bit {
    pub(crate) row: usize,
    across: usize,
}

impl Bit {
    pub(crate) fn of(gram: u64) -> [Self; 2] {
        let part = |shift: u32| usize::from((gram >> shift & 0xffff) as u16);
        [0, 32].map(|shift| Self { row: part(shift) % ROWS, across: part(shift + 16) })
    }

    pub(crate) fn column(self, width: usize) -> usize {
        (self.across * width) >> 16
    }

    fn place(self, width: usize) -> (usize, u8) {
        (self.column(width) * COLUMN_BYTES + self.row / 8, 1 << (self.row % 8))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sketch {
    /// The fields that may hold anything.
    pub(crate) unjudged: Fields,
    /// One column after the other.
    pub(crate) bits: Vec<u8>,
}

impl Sketch {
    pub(crate) fn width(&self) -> usize {
        self.bits.len() / COLUMN_BYTES
    }

    /// False only if the term is not in the field.
    pub fn may_hold(&self, field: Field, term: &str) -> bool {
        let bits = grams::of_term(field, term).into_iter().flat_map(Bit::of);
        self.unjudged.has(field)
            || bits.map(|bit| bit.place(self.width())).all(|(at, mask)| self.bits[at] & mask != 0)
    }
}

/// Makes a [`Sketch`]. A field that it is told nothing of is taken to be empty.
pub struct Sketcher {
    unjudged: Fields,
    grams: Vec<u64>,
    /// Spares the sort most repeats.
    recent: Vec<u64>,
}

impl Default for Sketcher {
    fn default() -> Self {
        Self { unjudged: Fields::default(), grams: Vec::new(), recent: vec![0; RECENT] }
    }
}

impl Sketcher {
    /// Adds to a field's text. `None` stands for text that is not known for sure.
    pub fn add(&mut self, field: Field, text: Option<&str>) {
        let Some(text) = text else {
            self.unjudged.0 |= 1 << grams::number(field);
            return;
        };
        grams::of_text(field, text, |gram| {
            let slot = &mut self.recent[usize::from((gram & 0xffff) as u16) % RECENT];
            if std::mem::replace(slot, gram) != gram {
                self.grams.push(gram);
            }
        });
    }

    pub fn finish(mut self) -> Sketch {
        self.grams.sort_unstable();
        self.grams.dedup();
        let width = (self.grams.len() * BITS_PER_GRAM).div_ceil(ROWS).clamp(1, MOST_COLUMNS);
        let mut bits = vec![0; width * COLUMN_BYTES];
        for gram in self.grams {
            for bit in Bit::of(gram) {
                let (at, mask) = bit.place(width);
                bits[at] |= mask;
            }
        }
        Sketch { unjudged: self.unjudged, bits }
    }
}
