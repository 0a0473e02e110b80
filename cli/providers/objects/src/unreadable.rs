//! Objects that cannot be read, which are reported and never fail a list.

use corr_core::collection::Collection;
use corr_core::{Code, Error, Result};

use crate::Object;

/// How many are named. A folder of thousands must not crowd out the answer.
const NAMED: usize = 10;

pub(crate) struct Unreadable {
    gaps: Vec<Error>,
    count: usize,
}

impl Unreadable {
    /// Starts from the gaps that the shelf has told of.
    pub(crate) fn after(gaps: Vec<Error>) -> Self {
        Self { gaps, count: 0 }
    }

    /// What was read of the object, unless that failed.
    pub(crate) fn sift<T>(
        &mut self,
        collection: &Collection,
        object: &Object,
        read: Result<T>,
    ) -> Option<T> {
        let error = match read {
            Ok(read) => return Some(read),
            Err(error) => error,
        };
        self.count += 1;
        if self.count <= NAMED {
            let message =
                format!("`{:.100}` in {} cannot be read: {error}", object.item, collection.name);
            // The advice of a limit is for someone who writes the item.
            let hint = match error.code {
                Code::Limit => Some("Simplify or split it in the program that made it.".into()),
                _ => error.hint,
            };
            self.gaps.push(Error { hint, ..Error::new(Code::Provider, message) });
        }
        None
    }

    pub(crate) fn gaps(mut self) -> Vec<Error> {
        let more = self.count.checked_sub(NAMED).filter(|more| *more > 0);
        self.gaps
            .extend(more.map(|n| Error::new(Code::Provider, format!("{n} more cannot be read"))));
        self.gaps
    }
}
