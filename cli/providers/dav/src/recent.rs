//! The last objects that were read or written one by one, so that a write's next step and the
//! listing after it need not fetch them again. Each is served only for its own ETag.

use std::collections::VecDeque;
use std::sync::Arc;

use corr_core::collection::{CollectionKey, Revision};
use corr_objects::Object;
use parking_lot::Mutex;

const COUNT: usize = 16;
const LARGEST: usize = 64 << 10;

type Seen = VecDeque<(CollectionKey, Arc<Object>)>;

#[derive(Default)]
pub(crate) struct Recent(Mutex<Seen>);

impl Recent {
    /// Takes an object as the server gave it. Only a strong ETag vouches for its bytes.
    pub(crate) fn note(&self, place: &CollectionKey, object: Arc<Object>) -> Arc<Object> {
        let mut all = self.0.lock();
        all.retain(|(key, seen)| key != place || seen.item != object.item);
        if object.revision.0.starts_with('"') && object.bytes.len() <= LARGEST {
            all.push_front((place.clone(), object.clone()));
            all.truncate(COUNT);
        }
        object
    }

    pub(crate) fn get(
        &self,
        place: &CollectionKey,
        item: &str,
        revision: &Revision,
    ) -> Option<Arc<Object>> {
        let all = self.0.lock();
        let (_, object) = all.iter().find(|(key, seen)| key == place && seen.item == item)?;
        (object.revision == *revision).then(|| object.clone())
    }
}
