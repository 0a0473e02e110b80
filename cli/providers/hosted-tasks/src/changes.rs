//! Changes since a token: by the vendor's own account, or else by comparing two listings.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use corr_core::collection::{Collection, Listed};
use corr_core::task::ports::TaskChanges;
use corr_core::{Result, digest};
use jiff::ZonedDateTime;
use parking_lot::{Mutex, MutexGuard};

use crate::Tasks;
use crate::vendor::{Delta, Item, Scope};

/// How many tasks the snapshots of one account hold together.
const REMEMBERED_TASKS: usize = 50_000;
const REMEMBERED_SNAPSHOTS: usize = 256;

/// A hash for each task of a list, by its id.
type Snapshot = BTreeMap<String, String>;

/// The latest come first. A snapshot's token is its hash, so a token that is no longer among these
/// still tells that nothing has changed.
#[derive(Default)]
pub(crate) struct Snapshots(Mutex<VecDeque<(String, Arc<Snapshot>)>>);

impl Snapshots {
    fn all(&self) -> MutexGuard<'_, VecDeque<(String, Arc<Snapshot>)>> {
        self.0.lock()
    }

    fn get(&self, token: &str) -> Option<Arc<Snapshot>> {
        self.all().iter().find(|(own, _)| own == token).map(|(_, snapshot)| snapshot.clone())
    }

    fn keep(&self, snapshot: Arc<Snapshot>) -> String {
        let token = digest::short_hash(26, snapshot.iter().flat_map(<[_; 2]>::from));
        let (mut all, mut tasks) = (self.all(), 0);
        all.retain(|(own, _)| *own != token);
        all.push_front((token.clone(), snapshot));
        all.truncate(REMEMBERED_SNAPSHOTS);
        all.retain(|(_, snapshot)| {
            tasks += snapshot.len();
            tasks <= REMEMBERED_TASKS
        });
        token
    }
}

impl Tasks {
    pub(crate) async fn changes_in(
        &self,
        list: &Collection,
        since: Option<&str>,
        now: &ZonedDateTime,
    ) -> Result<TaskChanges> {
        let (id, mut gaps) = (list.key.0.as_str(), Vec::new());
        let (items, removed, token) = match self.vendor.delta(id, since).await? {
            Some(Delta { touched: Some(mut touched), mut left, token }) => {
                touched.sort_unstable();
                touched.dedup();
                let keys: Vec<_> = touched.iter().map(|task| (id, task.as_str())).collect();
                let items = self.fetch(&keys).await?;
                let there: HashSet<_> = items.iter().map(|item| &item.id).collect();
                left.extend(touched);
                left.retain(|task| !there.contains(task));
                left.sort_unstable();
                left.dedup();
                (items, Some(left), token)
            }
            delta => {
                let mut items = Self::unpack(list, self.listing(id, Scope::All).await?, &mut gaps);
                let (removed, token) = match delta {
                    Some(delta) => (None, delta.token),
                    None => self.compare(id, &mut items, since, now).await?,
                };
                (items, removed, token)
            }
        };
        Ok(TaskChanges {
            changed: self.present(std::slice::from_ref(list), Listed { items, gaps }, now),
            is_whole: removed.is_none(),
            removed: removed.unwrap_or_default(),
            token,
        })
    }

    /// Leaves only the changed items and gives the removed ones, if `since` is known.
    async fn compare(
        &self,
        list: &str,
        items: &mut Vec<Item>,
        since: Option<&str>,
        now: &ZonedDateTime,
    ) -> Result<(Option<Vec<String>>, String)> {
        let hash =
            |item: &Item| digest::short_hash(16, [self.vendor.traits().fingerprint(&item.raw)]);
        let current: Snapshot = items.iter().map(|item| (item.id.clone(), hash(item))).collect();
        let earlier = since.and_then(|token| self.snapshots.get(token));
        let current = Arc::new(current);
        let token = self.snapshots.keep(current.clone());
        let Some(earlier) = earlier.or((since == Some(&token)).then(|| current.clone())) else {
            return Ok((None, token));
        };
        // A task that is no longer listed may only have been done for too long.
        let wanted = earlier.keys().map(|id| (list.to_owned(), id.clone())).collect();
        self.complete(items, wanted, now).await?;
        let there: HashSet<_> = items.iter().map(|item| &item.id).collect();
        let removed = earlier.keys().filter(|id| !there.contains(id)).cloned().collect();
        items.retain(|item| match earlier.get(&item.id) {
            Some(was) => *was != hash(item),
            None => current.contains_key(&item.id),
        });
        Ok((Some(removed), token))
    }
}
