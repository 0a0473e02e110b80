//! The reading port: lists, tasks and their families.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use corr_core::collection::{
    Collection, CollectionReader, Freshness, ItemKey, Kind, Listed, Viewer,
};
use corr_core::reply::count;
use corr_core::task::ports::{Sought, TaskChanges, TaskReader};
use corr_core::task::{Deed, Rehearsal, Task, TaskWrite};
use corr_core::{Code, Error, Result};
use futures_util::future::join;
use jiff::ZonedDateTime;

use crate::Tasks;
use crate::intent::{Act, Intent};
use crate::vendor::{Item, Listing, Scope};

/// How many generations of parents that a listing left out are asked for.
const GENERATIONS: usize = 8;

/// A task as it was read, with what a write must know of its family.
pub(crate) struct Held {
    pub(crate) item: Item,
    pub(crate) open_subtasks: usize,
    pub(crate) has_done_parent: bool,
}

impl Tasks {
    async fn lists(&self, for_writing: bool) -> Result<Vec<Collection>> {
        let lists = self.vendor.lists(for_writing).await?;
        *self.known.lock() = Some(lists.clone());
        Ok(lists)
    }

    pub(crate) fn forget_lists(&self) {
        *self.known.lock() = None;
    }

    pub(crate) async fn listing(&self, list: &str, scope: Scope) -> Result<Listing> {
        let listing = self.vendor.listings(&[list], scope).await.pop();
        listing.unwrap_or_else(|| Err(self.vendor.traits().unusable()))
    }

    /// Those of these tasks that are there. None of them is in a listing of the open ones.
    async fn unlisted(&self, keys: &[(&str, &str)], now: &ZonedDateTime) -> Result<Vec<Item>> {
        let mut items = self.fetch(keys).await?;
        if self.vendor.traits().shows_deleted {
            items.retain(|item| !self.is_open(item, now));
        }
        Ok(items)
    }

    fn is_open(&self, item: &Item, now: &ZonedDateTime) -> bool {
        self.vendor.fields(&item.raw, now).is_ok_and(|fields| fields.status.is_open())
    }

    pub(crate) async fn fetch(&self, keys: &[(&str, &str)]) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        if !keys.is_empty() {
            for ((list, _), found) in keys.iter().zip(self.vendor.fetch(keys).await) {
                items.extend(found?.and_then(|raw| Item::of(list, raw)));
            }
        }
        Ok(items)
    }

    /// One task as it now is, if it is in that list.
    pub(crate) async fn look(
        &self,
        list: &str,
        id: &str,
        now: &ZonedDateTime,
    ) -> Result<Option<Item>> {
        let key = [(list, id)];
        if !self.vendor.traits().shows_deleted {
            return Ok(self.fetch(&key).await?.pop());
        }
        let (open, other) = join(self.listing(list, Scope::Open), self.unlisted(&key, now)).await;
        match open?.tasks.into_iter().find(|task| task["id"] == id) {
            Some(task) => Ok(Item::of(list, task)),
            None => Ok(other?.pop()),
        }
    }

    /// Adds those of these tasks that were not listed, and then their parents.
    pub(crate) async fn complete(
        &self,
        items: &mut Vec<Item>,
        mut wanted: Vec<(String, String)>,
        now: &ZonedDateTime,
    ) -> Result<()> {
        let mut asked: HashSet<_> = items.iter().map(|i| (i.list.clone(), i.id.clone())).collect();
        let mut from = 0;
        for _ in 0..GENERATIONS {
            wanted.extend(items[from..].iter().filter_map(|item| {
                Some((item.list.clone(), self.vendor.fields(&item.raw, now).ok()?.parent?))
            }));
            wanted.retain(|key| asked.insert(key.clone()));
            from = items.len();
            let keys: Vec<_> = wanted.iter().map(|(list, id)| (&**list, &**id)).collect();
            items.extend(self.unlisted(&keys, now).await?);
        }
        Ok(())
    }

    /// The tasks of a listing, each once: a task that changes between pages may be on two.
    pub(crate) fn unpack(list: &Collection, listing: Listing, gaps: &mut Vec<Error>) -> Vec<Item> {
        gaps.extend(listing.cut.map(|bound| {
            Error::new(Code::Limit, format!("`{}` may have more than the {bound} read", list.name))
                .hint("Look for the others in the provider's own app.")
        }));
        let mut seen = HashSet::new();
        let items = listing.tasks.into_iter().filter_map(|raw| Item::of(&list.key.0, raw));
        items.filter(|item| seen.insert(item.id.clone())).collect()
    }

    /// One that cannot be read is counted in the gaps.
    pub(crate) fn present(
        &self,
        lists: &[Collection],
        Listed { items, mut gaps }: Listed<Item>,
        now: &ZonedDateTime,
    ) -> Listed<Task> {
        let (mut read, mut faults) = (Vec::new(), Vec::new());
        for item in items {
            match self.vendor.fields(&item.raw, now) {
                Ok(fields) => read.push((item, fields)),
                Err(error) => faults.push(error),
            }
        }
        gaps.extend(faults.first().map(|first| {
            let what = count(faults.len(), "task");
            Error::new(Code::Provider, format!("{what} cannot be read: {first}"))
                .hint("Look at it in the provider's own app.")
        }));
        let (mut open_subtasks, mut done) = (HashMap::<_, usize>::new(), HashSet::new());
        for (item, fields) in &read {
            if !fields.status.is_open() {
                done.insert(item.id.clone());
            } else if let Some(parent) = &fields.parent {
                *open_subtasks.entry(parent.clone()).or_default() += 1;
            }
        }
        let lists: HashMap<_, _> = lists.iter().map(|list| (&list.key.0, list)).collect();
        let tasks = read.into_iter().filter_map(|(item, fields)| {
            let (list, id) = (lists.get(&item.list)?, item.id.clone());
            let held = Held {
                open_subtasks: open_subtasks.get(&id).copied().unwrap_or_default(),
                has_done_parent: fields.parent.as_ref().is_some_and(|id| done.contains(id)),
                item,
            };
            Some(fields.task(list, &id, Arc::new(held), now.time_zone()))
        });
        Listed { items: tasks.collect(), gaps }
    }

    pub(crate) fn task(&self, list: &Collection, item: Item, now: &ZonedDateTime) -> Result<Task> {
        let one = Listed { items: vec![item], gaps: Vec::new() };
        let Listed { mut items, mut gaps } = self.present(std::slice::from_ref(list), one, now);
        items.pop().ok_or_else(|| gaps.pop().unwrap_or_else(|| Kind::Task.gone()))
    }

    /// The current lists, and listings of those in `likely` or, if `is_whole`, of all. The likely
    /// ones are asked for at once, which saves a round trip.
    async fn survey(
        &self,
        likely: &[&str],
        scope: Scope,
        is_whole: bool,
    ) -> Result<(Vec<Collection>, HashMap<String, Result<Listing>>)> {
        let listings = |ids: Vec<String>| async move {
            let asked: Vec<_> = ids.iter().map(String::as_str).collect();
            let found =
                if ids.is_empty() { Vec::new() } else { self.vendor.listings(&asked, scope).await };
            ids.into_iter().zip(found).collect::<HashMap<_, _>>()
        };
        let likely = likely.iter().map(|id| (*id).to_owned()).collect();
        let (lists, mut found) = join(self.lists(!is_whole), listings(likely)).await;
        let lists = lists?;
        let ids = lists.iter().map(|list| list.key.0.clone());
        found
            .extend(listings(ids.filter(|id| is_whole && !found.contains_key(id)).collect()).await);
        Ok((lists, found))
    }

    async fn everything(&self, scope: Scope, now: &ZonedDateTime) -> Result<Listed<Task>> {
        let known = self.known.lock().clone().unwrap_or_default();
        let likely: Vec<_> = known.iter().map(|list| list.key.0.as_str()).collect();
        let (lists, mut listings) = self.survey(&likely, scope, true).await?;
        let mut all = Listed::default();
        for list in &lists {
            match listings.remove(&list.key.0) {
                Some(Ok(listing)) => all.items.extend(Self::unpack(list, listing, &mut all.gaps)),
                Some(Err(error)) if error.code == Code::SignInNeeded => return Err(error),
                Some(Err(error)) => {
                    let message = format!("`{}` cannot be read: {error}", list.name);
                    all.gaps.push(Error { message, ..error });
                }
                None => {}
            }
        }
        all.gaps.extend(self.complete(&mut all.items, Vec::new(), now).await.err());
        Ok(self.present(&lists, all, now))
    }

    /// A list that cannot be read fails it all, since a write would reach the unseen subtasks.
    async fn families(&self, keys: &[ItemKey], now: &ZonedDateTime) -> Result<Listed<Task>> {
        let mut keys: Vec<_> = keys.iter().map(|key| (&*key.collection.0, &*key.item)).collect();
        if !self.vendor.traits().nests {
            let (lists, items) = join(self.lists(true), self.fetch(&keys)).await;
            return Ok(self.present(&lists?, Listed { items: items?, gaps: Vec::new() }, now));
        }
        let homes: HashSet<_> = keys.iter().map(|(list, _)| *list).collect();
        let (lists, mut listings) = self.survey(&Vec::from_iter(homes), Scope::All, false).await?;
        let mut all = Listed::default();
        for list in &lists {
            if let Some(listing) = listings.remove(&list.key.0) {
                all.items.extend(Self::unpack(list, listing?, &mut all.gaps));
            }
        }
        // What is left over are the lists that are gone.
        keys.retain(|(list, _)| !listings.contains_key(*list));
        let wanted = keys.into_iter().map(|(list, id)| (list.into(), id.into())).collect();
        self.complete(&mut all.items, wanted, now).await?;
        Ok(self.present(&lists, all, now))
    }
}

#[async_trait]
impl CollectionReader for Tasks {
    async fn collections(&self, freshness: Freshness) -> Result<Vec<Collection>> {
        let known = self.known.lock().clone().filter(|_| freshness == Freshness::Known);
        match known {
            Some(lists) => Ok(lists),
            None => self.lists(true).await,
        }
    }

    async fn find_uid(&self, uid: &str) -> Result<Option<ItemKey>> {
        self.find_born(uid).await
    }
}

#[async_trait]
impl TaskReader for Tasks {
    async fn tasks(&self, sought: &Sought, viewer: &Viewer) -> Result<Listed<Task>> {
        match sought {
            Sought::All => self.everything(Scope::All, &viewer.now).await,
            Sought::Open => self.everything(Scope::Open, &viewer.now).await,
            Sought::These(keys) => self.families(keys, &viewer.now).await,
        }
    }

    async fn read(&self, key: &ItemKey, viewer: &Viewer) -> Result<Task> {
        let lists = self.collections(Freshness::Known).await?;
        let list = lists.iter().find(|list| list.key == key.collection);
        let list = list.ok_or_else(|| Kind::Task.gone())?;
        let item = self.look(&list.key.0, &key.item, &viewer.now).await?;
        self.task(list, item.ok_or_else(|| Kind::Task.gone())?, &viewer.now)
    }

    fn fingerprint(&self, task: &Task) -> Result<String> {
        Ok(self.vendor.traits().fingerprint(&Held::of(task)?.item.raw))
    }

    fn change_mode(&self) -> &'static str {
        self.vendor.traits().change_mode
    }

    async fn changes(
        &self,
        list: &Collection,
        token: Option<&str>,
        viewer: &Viewer,
    ) -> Result<TaskChanges> {
        self.changes_in(list, token, &viewer.now).await
    }

    async fn rehearse(&self, write: &TaskWrite, viewer: &Viewer) -> Result<Rehearsal> {
        let Intent { act, new, is_foreseen, before, notes, .. } =
            Intent::of(write, &*self.vendor, &viewer.now)?;
        let task = (is_foreseen && act != Act::Delete)
            .then(|| new.task(home(write), "", Arc::new(()), viewer.now.time_zone()));
        Ok(Rehearsal { task, before, notified: Vec::new(), notes })
    }
}

impl Held {
    pub(crate) fn of(task: &Task) -> Result<&Self> {
        let foreign = || Error::new(Code::Internal, "the task was read from another provider");
        task.original.downcast_ref().ok_or_else(foreign)
    }
}

/// The list that holds the task after the write, or held it last.
pub(crate) fn home(write: &TaskWrite) -> &Collection {
    match write {
        TaskWrite::Create { list, .. } | TaskWrite::Change { deed: Deed::Move(list), .. } => list,
        TaskWrite::Change { task, .. } => &task.list,
    }
}
