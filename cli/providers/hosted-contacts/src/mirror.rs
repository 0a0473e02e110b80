//! One feed of contacts in memory, brought up to date by the vendor's cursor.

use std::collections::BTreeMap;

use corr_core::collection::Listed;
use corr_core::contact::Contact;
use corr_core::{Code, Error, Result};
use corr_rest::{Answer, Api, Call};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Twice what Google lets an account have.
const MOST_CONTACTS: usize = 50_000;

/// One item of a vendor's feed.
pub(crate) trait Feed: DeserializeOwned {
    /// Where a page has its items.
    const KEY: &str;

    fn change(self) -> Change;
    /// The call for what changes after this last page.
    fn cursor(api: &Api, everything: &Call, last: &Value) -> Option<Call>;
}

pub(crate) struct Change {
    pub(crate) id: String,
    /// `None` if it is gone.
    pub(crate) entry: Option<Entry>,
}

pub(crate) struct Entry {
    /// `None` if it cannot be read.
    pub(crate) contact: Option<Contact>,
    /// The keys of the books that it says it is in.
    pub(crate) books: Vec<String>,
}

pub(crate) struct Mirror {
    everything: Call,
    cursor: Option<Call>,
    entries: BTreeMap<String, Entry>,
    is_cut: bool,
}

impl Mirror {
    pub(crate) fn of(everything: Call) -> Self {
        Self { everything, cursor: None, entries: BTreeMap::new(), is_cut: false }
    }

    pub(crate) fn next_call(&self) -> &Call {
        self.cursor.as_ref().unwrap_or(&self.everything)
    }

    /// Takes the answer to [`Self::next_call`]. Nothing changes until the last page has come, so
    /// this may fail or be dropped at any point.
    pub(crate) async fn update<F: Feed>(&mut self, api: &Api, mut answer: Answer) -> Result<()> {
        // An expired cursor is a 400 at Google, and a 410 or one of the others at Microsoft.
        if matches!(answer.status, 400 | 404 | 410) && self.cursor.take().is_some() {
            answer = api.read(&self.everything).await?;
        }
        let paged = api.pages_from::<F>(self.next_call(), answer, F::KEY, MOST_CONTACTS).await?;
        if self.cursor.is_none() {
            self.entries.clear();
        }
        for Change { id, entry } in paged.items.into_iter().map(F::change) {
            match entry {
                Some(entry) => self.entries.insert(id, entry),
                None => self.entries.remove(&id),
            };
        }
        self.is_cut = paged.is_cut;
        self.cursor = F::cursor(api, &self.everything, &paged.last);
        Ok(())
    }

    /// Adds each contact to `found`, in the book that `name` picks among its own.
    pub(crate) fn copy_to(&self, found: &mut Listed<Contact>, name: &dyn Fn(&[String]) -> String) {
        let before = found.items.len();
        found.items.extend(self.entries.values().filter_map(|Entry { contact, books }| {
            Some(Contact { book: name(books), ..contact.clone()? })
        }));
        let unreadable = self.entries.len() - (found.items.len() - before);
        if unreadable > 0 {
            let message = format!("{unreadable} of the contacts in {} cannot be read", name(&[]));
            found.gaps.push(Error::new(Code::Provider, message));
        }
        if self.is_cut {
            let message = format!("only {MOST_CONTACTS} contacts in {} were searched", name(&[]));
            let hint = "Look the others up on the vendor's own site.";
            found.gaps.push(Error::new(Code::Limit, message).hint(hint));
        }
    }
}
