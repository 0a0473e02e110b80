//! The shelf under the calendar, task and contact ports.

use std::sync::Arc;

use async_trait::async_trait;
use corr_core::collection::{Collection, CollectionKey, Freshness, Kind, Listed, Revision};
use corr_core::imports::{FOLDER, purged, read_only};
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use corr_objects::{Changes, Object, Shelf, Shelved, Wanted};

use crate::Staged;
use crate::staging::{Index, Item, Packs};

/// There is just one, so an item's id does not depend on which of its imports is left.
fn collection() -> Collection {
    let (key, name) = (CollectionKey(FOLDER.into()), FOLDER.into());
    Collection { key, name, writable: false, shared: false, is_default: false }
}

/// A staged item never changes, so its name will do for a revision.
fn object(index: &Index, packs: &mut Packs, item: &Item) -> Result<Arc<Object>> {
    let name = index.name(item);
    Ok(Arc::new(Object::new(name.clone(), Revision(name), packs.read(item, item.size)?)))
}

fn list(index: &Index, mut packs: Packs, kind: Kind) -> Result<Listed<Shelved>> {
    index.freeze()?;
    let (mut objects, mut gaps) = (Vec::new(), Vec::new());
    let (mut below, mut count, mut bytes) = ((i64::MAX, 0), 0, 0);
    'all: while let items @ [.., last] = &index.before(Some(kind), below)?[..] {
        for item in items {
            (count, bytes) = (count + 1, bytes + item.size);
            if count > Object::COUNT || bytes > Object::LISTED_BYTES as u64 {
                let message = format!(
                    "a search covers {} staged {}s or {} MiB, and there are more",
                    Object::COUNT,
                    kind.item(),
                    Object::LISTED_BYTES >> 20
                );
                gaps.push(Error::new(Code::Limit, message).hint("Purge some of the imports."));
                break 'all;
            }
            objects.push(object(index, &mut packs, item)?);
        }
        below = (last.second, last.id);
    }
    Ok(Listed { items: vec![Shelved { collection: collection(), objects }], gaps })
}

fn refused<T>() -> WriteResult<T> {
    Err(WriteError::NotSent(read_only()))
}

#[async_trait]
impl Shelf for Staged {
    async fn collections(&self, _: Kind, _: Freshness) -> Result<Vec<Collection>> {
        Ok(vec![collection()])
    }

    async fn list(&self, kind: Kind, _: &Wanted) -> Result<Listed<Shelved>> {
        self.run(move |root, _| match Index::open(root)? {
            Some(index) => list(&index, Packs::new(root), kind),
            None => Ok(Listed::default()),
        })
        .await
    }

    async fn get(&self, kind: Kind, _: &CollectionKey, item: &str) -> Result<Arc<Object>> {
        let name = item.to_owned();
        self.run(move |root, _| {
            let index = Index::open(root)?.ok_or_else(|| purged(kind.item()))?;
            let item = index.find(&name)?.ok_or_else(|| purged(kind.item()))?;
            object(&index, &mut Packs::new(root), &item)
        })
        .await
    }

    async fn changes(&self, _: Kind, _: &CollectionKey, _: Option<&str>) -> Result<Changes> {
        Err(Error::new(Code::Unsupported, "imported items do not change"))
    }

    async fn schedules(&self) -> Result<bool> {
        Ok(false)
    }

    async fn ask_busy(&self, _: &str) -> Result<Vec<(String, Result<Vec<u8>>)>> {
        Err(Error::new(Code::Unsupported, "an import knows nothing of other people's time"))
    }

    async fn add(
        &self,
        _: Kind,
        _: &CollectionKey,
        _: &str,
        _: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        refused()
    }

    async fn replace(
        &self,
        _: Kind,
        _: &CollectionKey,
        _: &Object,
        _: Vec<u8>,
    ) -> WriteResult<Arc<Object>> {
        refused()
    }

    async fn remove(&self, _: Kind, _: &CollectionKey, _: &Object) -> WriteResult<()> {
        refused()
    }

    async fn relocate(
        &self,
        _: Kind,
        _: &CollectionKey,
        _: &Object,
        _: &CollectionKey,
    ) -> WriteResult<Arc<Object>> {
        refused()
    }

    async fn create_collection(&self, _: Kind, _: &str) -> WriteResult<Collection> {
        refused()
    }
}
