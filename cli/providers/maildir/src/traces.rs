//! What a header has left in memory, by which a later search rules its message out unread: a Bloom
//! filter of the runs of three bytes in its sender and subject.

use corr_core::mail::Headers;
use corr_core::query::{Field, Filter, Term, fold, folded_header};

const FIELDS: [Field; 2] = [Field::From, Field::Subject];

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Traces([u64; 4]);

impl Traces {
    pub(crate) fn of(headers: &Headers) -> Self {
        let add = |traces: Self, field| traces.with(field, &folded_header(headers, field));
        FIELDS.into_iter().fold(Self::default(), add)
    }

    fn with(mut self, field: Field, folded: &str) -> Self {
        for run in folded.as_bytes().windows(3) {
            let gram = u32::from_le_bytes([run[0], run[1], run[2], field as u8]);
            let bit = (gram.wrapping_mul(0x9e37_79b1) >> 24) as usize;
            self.0[bit / 64] |= 1 << (bit % 64);
        }
        self
    }
}

/// The traces that every match of a filter has.
pub(crate) enum Needed {
    These(Traces),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Needed {
    /// `None` where a match need have none.
    pub(crate) fn by(filter: &Filter) -> Option<Self> {
        match filter {
            Filter::Term(Term::Text(field, text)) if FIELDS.contains(field) => {
                Some(Self::These(Traces::default().with(*field, &fold(text))))
            }
            Filter::And(parts) => {
                let needed: Vec<_> = parts.iter().filter_map(Self::by).collect();
                (!needed.is_empty()).then_some(Self::All(needed))
            }
            Filter::Or(parts) => parts.iter().map(Self::by).collect::<Option<_>>().map(Self::Any),
            Filter::Term(_) | Filter::Not(_) => None,
        }
    }

    pub(crate) fn is_in(&self, traces: &Traces) -> bool {
        match self {
            Self::These(needed) => {
                needed.0.iter().zip(traces.0).all(|(bits, has)| bits & !has == 0)
            }
            Self::All(parts) => parts.iter().all(|part| part.is_in(traces)),
            Self::Any(parts) => parts.iter().any(|part| part.is_in(traces)),
        }
    }
}

#[cfg(test)]
mod tests {
    use corr_core::mail::Address;
    use proptest::prelude::*;

    use super::*;

    fn may_match(name: &str, needle: &str) -> bool {
        let headers = Headers { from: Address::new(name, "a@b.example"), ..Headers::default() };
        let needed = Needed::by(&Term::Text(Field::From, needle.into()).into());
        needed.unwrap().is_in(&Traces::of(&headers))
    }

    #[test]
    fn another_sender_is_ruled_out() {
        assert!(!may_match("Ana Ng", "quentin"));
    }

    proptest! {
        #[test]
        fn any_part_of_a_name_passes(parts in prop::array::uniform3("[a-zA-Zßüİς日 .]{0,9}")) {
            prop_assert!(may_match(&parts.concat(), &parts[1]));
        }
    }
}
