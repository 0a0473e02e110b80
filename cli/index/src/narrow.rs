//! Finds the messages of a segment that a filter may match.

use std::io;

use corr_core::query::{Field, Filter, Term};

use crate::grams;
use crate::key::Key;
use crate::sealed::{PAGE, Sealed};
use crate::segment::Segment;
use crate::sketch::Bit;

const ANYWHERE: [Field; 5] = [Field::Subject, Field::From, Field::To, Field::Cc, Field::Body];
/// More of a term's grams would rule out next to nothing more.
const MOST_GRAMS: usize = 24;

/// Only the absence of text can be proved, so a negated term rules nothing out.
pub(crate) fn can_judge(filter: &Filter) -> bool {
    filter.terms().iter().any(|(term, negated)| matches!(term, Term::Text(..)) && !negated)
}

impl Segment {
    /// Their places among the entries, in ascending order.
    pub(crate) fn candidates(&self, key: &Key, filter: &Filter) -> io::Result<Vec<usize>> {
        let mut reader = Reader { segment: self, file: Sealed::open(key, &self.path)? };
        reader.sift(filter, false, (0..self.entries.len()).collect())
    }
}

struct Reader<'a> {
    segment: &'a Segment,
    file: Sealed,
}

impl Reader<'_> {
    fn sift(
        &mut self,
        filter: &Filter,
        negated: bool,
        among: Vec<usize>,
    ) -> io::Result<Vec<usize>> {
        match (filter, negated) {
            (Filter::Term(Term::Text(Field::Anywhere, term)), false) => {
                union(ANYWHERE.iter().map(|field| self.holding(*field, term, among.clone())))
            }
            (Filter::Term(Term::Text(field, term)), false) => self.holding(*field, term, among),
            (Filter::Term(_), _) => Ok(among),
            (Filter::Not(inner), _) => self.sift(inner, !negated, among),
            (Filter::And(parts), false) | (Filter::Or(parts), true) => {
                parts.iter().try_fold(among, |among, part| self.sift(part, negated, among))
            }
            (Filter::Or(parts), false) | (Filter::And(parts), true) => {
                union(parts.iter().map(|part| self.sift(part, negated, among.clone())))
            }
        }
    }

    fn holding(
        &mut self,
        field: Field,
        term: &str,
        mut among: Vec<usize>,
    ) -> io::Result<Vec<usize>> {
        let entries = &self.segment.entries;
        let unjudged = among.extract_if(.., |at| entries[*at].unjudged.has(field)).collect();
        for bit in grams::of_term(field, term).into_iter().take(MOST_GRAMS).flat_map(Bit::of) {
            let (row, mut kept) = (self.segment.row(bit.row), 0);
            for next in 0..among.len() {
                let entry = &entries[among[next]];
                let column = entry.start as usize + bit.column(entry.width.into());
                let at = row + column / 8;
                among[kept] = among[next];
                kept += usize::from(self.file.page(at / PAGE)?[at % PAGE] >> (column % 8) & 1);
            }
            among.truncate(kept);
        }
        union([Ok(among), Ok(unjudged)].into_iter())
    }
}

fn union(parts: impl Iterator<Item = io::Result<Vec<usize>>>) -> io::Result<Vec<usize>> {
    let mut all = parts.collect::<io::Result<Vec<_>>>()?.concat();
    all.sort_unstable();
    all.dedup();
    Ok(all)
}
