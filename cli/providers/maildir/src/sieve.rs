//! Checks a message against a filter, cheapest evidence first: the listing, the header, the parts,
//! and only then the text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use corr_core::mail::{Headers, Summary};
use corr_core::query::{Field, Filter, Term};
use corr_formats::mime::Layout;
use corr_index::RuledOut;

use crate::message::{self, Message};
use crate::sketching;
use crate::spelling::Spelling;
use crate::store::{Failure, Stored};
use crate::traces::{Needed, Traces};

pub(crate) struct Sieve<'a> {
    filter: &'a Filter,
    ruled_out: Option<&'a RuledOut>,
    /// What every match fulfils, judging by the listing alone.
    by_listing: Filter,
    /// The same, judging by the header too, if the filter asks about attachments.
    by_header: Option<Filter>,
    skimmer: Skimmer,
    /// The [`bloom`] of each of some message ids, if every match names one of those.
    related: Option<Vec<u64>>,
    needed: Option<Needed>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(filter: &'a Filter, ruled_out: Option<&'a RuledOut>) -> Self {
        let is_listed = |term: &Term| matches!(term, Term::Marked(_) | Term::Larger(_));
        let by_header = widened(filter, |term| *term != Term::HasAttachment);
        let by_header = (by_header != *filter).then_some(by_header);
        let skimmer = Skimmer::new(filter);
        Self {
            filter,
            ruled_out,
            by_listing: widened(filter, is_listed),
            by_header,
            skimmer,
            related: related(filter),
            needed: Needed::by(filter),
        }
    }

    /// The summary, if the message matches.
    pub(crate) fn sift(&self, stored: Stored) -> Result<Option<Box<Summary>>, Failure> {
        let rules_out = |filter: &Filter, so_far: &_| filter.matches(so_far, None) == Some(false);
        if self.by_listing != Filter::ANY
            && rules_out(&self.by_listing, &message::outline(stored, Headers::default()))
        {
            return Ok(None);
        }
        let traces = &stored.entry.learnt.traces;
        if self.needed.as_ref().zip(traces.get()).is_some_and(|(needed, has)| !needed.is_in(has))
            || self.ruled_out.is_some_and(|all| all.contains(sketching::number(stored.entry.id)))
        {
            // A file that was changed in place is another message, of which nothing is known.
            stored.entry.confirm_in(stored.directories)?;
            return Ok(None);
        }
        let lineage = &stored.entry.learnt.lineage;
        if let (Some(wanted), Some(named)) = (&self.related, lineage.get())
            && wanted.iter().all(|id| id & named != *id)
        {
            return Ok(None);
        }
        let mut message = Message::open(stored)?;
        let mut summary = message.header_summary();
        lineage.get_or_init(|| summary.headers.lineage().fold(0, |all, id| all | bloom(id)));
        if self.needed.is_some() {
            traces.get_or_init(|| Traces::of(&summary.headers));
        }
        if let Some(by_header) = &self.by_header {
            if rules_out(by_header, &summary) {
                return Ok(None);
            }
            summary.has_attachments = message.has_attachments()?;
        }
        let answer = match self.filter.matches(&summary, None) {
            None => self.filter.matches(&summary, Some(&self.skimmer.text(&message.layout()?))),
            answer => answer,
        };
        if answer != Some(true) {
            return Ok(None);
        }
        Ok(Some(Box::new(message.complete(summary)?)))
    }
}

/// Makes only the texts that a filter's words may be in.
pub struct Skimmer {
    /// One for each term that looks at the body, if each has one.
    spellings: Option<Vec<Spelling>>,
}

impl Skimmer {
    pub fn new(filter: &Filter) -> Self {
        let spellings = filter.terms().into_iter().filter_map(|(term, _)| match term {
            Term::Text(Field::Anywhere | Field::Body, needle) => Some(Spelling::of(needle)),
            _ => None,
        });
        Self { spellings: spellings.collect() }
    }

    /// The message's text, or none where that gives the filter the same answer.
    pub fn text(&self, layout: &Layout) -> String {
        let root = layout.root();
        let may_match = |spellings: &Vec<Spelling>| {
            let sections = root.text_sections().into_iter();
            let mut parts = sections.filter_map(|at| root.find(at).zip(layout.body(at)));
            parts.any(|(part, body)| {
                let source = part.file(body).bytes;
                part.is_utf7() || spellings.iter().any(|word| word.may_be_in(&source))
            })
        };
        if self.spellings.as_ref().is_none_or(may_match) {
            root.text(|section| layout.body(section))
        } else {
            String::new()
        }
    }
}

fn related(filter: &Filter) -> Option<Vec<u64>> {
    let mut ids = Vec::new();
    let without_them = filter.rewrite(&mut |term, negated| match term {
        _ if negated => Filter::NONE,
        Term::Related(id) => {
            ids.push(bloom(id));
            Filter::NONE
        }
        _ => Filter::ANY,
    });
    (without_them == Filter::NONE).then_some(ids)
}

/// Three bits that stand for a message id.
fn bloom(id: &str) -> u64 {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(id);
    [0, 6, 12].into_iter().fold(0, |bits, shift| bits | 1 << ((hash >> shift) & 63))
}

/// Takes each term that is not `known` to turn out in the message's favour.
pub fn widened(filter: &Filter, known: impl Fn(&Term) -> bool) -> Filter {
    filter.rewrite(&mut |term, negated| match (known(term), negated) {
        (true, _) => term.clone().into(),
        (false, true) => Filter::NONE,
        (false, false) => Filter::ANY,
    })
}
