//! From the ids that a caller gives to the tasks they mean, and what is to be done to each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BATCH_TASKS, Survey};
use crate::account::Account;
use crate::collection::{Collection, Kind};
use crate::guard::Context;
use crate::reply::{ItemResult, count};
use crate::task::ports::Sought;
use crate::task::{Deed, Task};
use crate::{Code, Error, Result, collections, limits};

/// The most of a title that a summary quotes.
const QUOTED_CHARS: usize = 60;

#[derive(Debug, clap::Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Ids {
    /// Task ids, or - to read them from standard input
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Ids {
    pub(crate) fn one(id: &str) -> Self {
        Self { ids: vec![id.to_owned()] }
    }

    /// Each id once, in the order given.
    pub(crate) fn each(&self) -> Result<Vec<String>> {
        let mut seen = HashSet::new();
        let ids = self.ids.iter().flat_map(|list| list.split(','));
        let ids = ids.map(|id| id.trim().to_lowercase().chars().take(40).collect::<String>());
        let ids: Vec<_> = ids.filter(|id| !id.is_empty() && seen.insert(id.clone())).collect();
        limits::check("tasks", ids.len(), BATCH_TASKS)?;
        if ids.is_empty() {
            return Err(Error::usage("no task id was given").hint("`corr task` gives ids."));
        }
        Ok(ids)
    }
}

/// The tasks that these ids mean. One that means none is refused where it is used.
pub(super) fn sought<'a>(cx: &Context, ids: impl Iterator<Item = &'a str>) -> Sought {
    let key = |id| Some(collections::locate(cx, Kind::Task, id).ok()?.1);
    Sought::These(ids.filter_map(key).collect())
}

pub(super) struct Chosen {
    pub(super) id: String,
    /// Its place in the survey.
    pub(super) at: usize,
    /// `None` where the task already is as the caller wants it.
    pub(super) deed: Option<Deed>,
}

/// Tasks of one account, on their way to a plan.
pub(crate) struct Batch {
    pub(super) survey: Survey,
    pub(super) chosen: Vec<Chosen>,
    pub(super) refused: Vec<ItemResult>,
    pub(super) warnings: Vec<String>,
}

impl Batch {
    pub(super) async fn empty(
        cx: &Context,
        account: Arc<Account>,
        sought: &Sought,
    ) -> Result<Self> {
        // Every preview shows the tasks.
        cx.acting_as("task.list")?.admit(&account)?;
        let survey = Survey::of(cx, account, sought).await?;
        Ok(Self { survey, chosen: Vec::new(), refused: Vec::new(), warnings: Vec::new() })
    }

    /// One bad id does not fail the others.
    pub(crate) async fn of(cx: &Context, ids: &Ids) -> Result<Self> {
        Self::beside(cx, ids, None).await
    }

    /// With the list that they are to move to, which is looked up side by side.
    pub(crate) async fn bound_for(cx: &Context, ids: &Ids, to: &str) -> Result<(Self, Collection)> {
        let owner = ids.each()?.iter().find_map(|id| collections::locate(cx, Kind::Task, id).ok());
        let list = async {
            let (account, _) = owner.ok_or_else(|| Kind::Task.gone())?;
            collections::destination(&account, Kind::Task, Some(to), "--to").await
        };
        // What is wrong with the ids is told first.
        let (batch, list) = try_join(Self::of(cx, ids), list.map(Ok)).await?;
        Ok((batch, list?))
    }

    /// For tasks that are to get the parent with the id `other`.
    pub(crate) async fn beside(cx: &Context, ids: &Ids, other: Option<&str>) -> Result<Self> {
        let ids = ids.each()?;
        let located: Vec<_> =
            ids.iter().map(|id| collections::locate(cx, Kind::Task, id)).collect();
        let mut owners = located.iter().flatten().map(|(account, _)| account);
        let account = match owners.next() {
            Some(account) => account.clone(),
            None => located[0].clone()?.0,
        };
        if owners.any(|other| other.id != account.id) {
            return Err(Error::usage("a write has exactly one account, and these tasks have more")
                .hint("Give the ids of one account at a time."));
        }
        let sought = sought(cx, ids.iter().map(String::as_str).chain(other));
        let mut batch = Self::empty(cx, account, &sought).await?;
        let mut taken = HashSet::new();
        for (id, located) in ids.into_iter().zip(located) {
            match async { batch.survey.find(cx, &located?.1).await }.await {
                Ok(at) if taken.insert(at) => batch.chosen.push(Chosen { id, at, deed: None }),
                Ok(_) => {}
                Err(error) => batch.refused.push(ItemResult::of(id, Err(error))),
            }
        }
        batch.require_any()?;
        Ok(batch)
    }

    /// With nothing left to do, the first refusal is the answer.
    pub(super) fn require_any(&self) -> Result<()> {
        let first = self.refused.iter().find_map(|item| item.error.clone());
        first.filter(|_| self.chosen.is_empty()).map_or(Ok(()), Err)
    }

    pub(crate) fn account(&self) -> &Arc<Account> {
        &self.survey.account
    }

    pub(crate) fn tasks(&self) -> impl ExactSizeIterator<Item = &Task> {
        self.chosen.iter().map(|chosen| &self.survey.tasks[chosen.at])
    }

    /// How a summary names the tasks. A model reads summaries as this program's own words, so it
    /// is given no title there.
    pub(super) fn named(&self, cx: &Context) -> String {
        match self.tasks().next().filter(|_| self.chosen.len() == 1 && !cx.caller.is_mcp()) {
            Some(only) => quoted(&only.title),
            None => count(self.chosen.len(), "task"),
        }
    }

    /// Sets what is done to each task. One for which `deed` fails is refused.
    pub(crate) fn decide(&mut self, deed: impl Fn(&Task) -> Result<Option<Deed>>) {
        for mut chosen in std::mem::take(&mut self.chosen) {
            match deed(&self.survey.tasks[chosen.at]) {
                Ok(deed) => {
                    chosen.deed = deed;
                    self.chosen.push(chosen);
                }
                Err(error) => self.refused.push(ItemResult::of(chosen.id, Err(error))),
            }
        }
    }

    fn places(&self) -> Vec<usize> {
        self.chosen.iter().map(|chosen| chosen.at).collect()
    }

    /// Adds the subtasks of the tasks, at any depth.
    pub(crate) fn add_subtasks(&mut self, cx: &Context) -> Result<()> {
        let below = self.survey.below(&self.places());
        limits::check("tasks with their subtasks", self.chosen.len() + below.len(), BATCH_TASKS)?;
        self.add(cx, below)
    }

    fn add(&mut self, cx: &Context, tasks: Vec<usize>) -> Result<()> {
        let ids = self.survey.ids(cx, &tasks)?.into_iter();
        self.chosen.extend(ids.zip(tasks).map(|(id, at)| Chosen { id, at, deed: None }));
        Ok(())
    }

    /// Edits the tasks that claim these as their subtasks too, unless that is their new `parent`.
    pub(crate) fn release(&mut self, cx: &Context, parent: Option<&String>) -> Result<()> {
        let freed: HashSet<_> = self.tasks().map(|task| task.uid.clone()).collect();
        let released = |task: &Task| -> Vec<_> {
            let claims = task.claims.iter().filter(|_| Some(&task.uid) != parent);
            claims.filter(|uid| freed.contains(*uid)).cloned().collect()
        };
        let own: HashSet<_> = self.places().into_iter().collect();
        let others = (0..self.survey.tasks.len()).filter(|at| !own.contains(at));
        self.add(cx, others.filter(|at| !released(&self.survey.tasks[*at]).is_empty()).collect())?;
        for Chosen { at, deed, .. } in &mut self.chosen {
            if let Deed::Edit(change) = deed.get_or_insert(Deed::Edit(Box::default())) {
                change.release = released(&self.survey.tasks[*at]);
            }
        }
        Ok(())
    }

    pub(crate) fn warn_of_open_subtasks(&mut self) {
        let below = self.survey.below(&self.places());
        let open = below.iter().filter(|at| self.survey.tasks[**at].status.is_open()).count();
        if open > 0 {
            self.warnings.push(format!("Still open: {}.", count(open, "subtask")));
        }
    }

    /// The UID of the task that these are to become part of.
    pub(crate) async fn parent(&self, cx: &Context, id: &str) -> Result<String> {
        let (account, key) = collections::locate(cx, Kind::Task, id)?;
        if account.id != self.account().id || self.tasks().any(|t| t.list.key != key.collection) {
            return Err(Error::usage("a subtask must be in the same list as its parent")
                .hint("Move it there first."));
        }
        let parent = self.survey.find(cx, &key).await?;
        let own: HashSet<_> = self.tasks().map(|task| &task.uid).collect();
        if self.survey.lineage(parent).any(|at| own.contains(&self.survey.tasks[at].uid)) {
            return Err(Error::usage("a task cannot be part of itself or of its own subtask")
                .hint("Choose another parent."));
        }
        Ok(self.survey.tasks[parent].uid.clone())
    }

    /// Refuses each move and deletion that would part a subtask from its parent, and then those
    /// that would for that reason.
    pub(super) fn keep_families_together(&mut self) {
        let mut deeds: HashMap<_, _> =
            self.chosen.iter().filter_map(|one| Some((one.at, one.deed.as_ref()?))).collect();
        let (mut doubtful, mut errors) = (self.places(), HashMap::new());
        while let Some(at) = doubtful.pop() {
            if let Some(error) = self.parting(at, &deeds) {
                deeds.remove(&at);
                errors.insert(at, error);
                doubtful.extend(self.survey.parents[at].iter().chain(&self.survey.children[at]));
            }
        }
        for one in self.chosen.extract_if(.., |one| errors.contains_key(&one.at)) {
            self.refused.push(ItemResult::of(one.id, Err(errors[&one.at].clone())));
        }
    }

    fn parting(&self, at: usize, deeds: &HashMap<usize, &Deed>) -> Option<Error> {
        let Survey { tasks, parents, children, .. } = &self.survey;
        let deed = *deeds.get(&at)?;
        let to: Option<&Collection> = match deed {
            Deed::Move(to) => Some(to),
            Deed::Delete => None,
            _ => return None,
        };
        let stays = |other: &usize| {
            deeds.get(other) != Some(&deed) && to.is_none_or(|to| to.key != tasks[*other].list.key)
        };
        let left = children[at].iter().filter(|child| stays(child)).count();
        if left > 0 {
            let message = format!("it would leave {} without a parent", count(left, "subtask"));
            return Some(Error::new(Code::Conflict, message).hint(match to {
                Some(_) => "`corr task read` lists them; they can only move together with it.",
                None => "To delete them too, use `corr task delete` with --subtasks.",
            }));
        }
        let parent = parents[at].filter(|parent| tasks[*parent].list.key == tasks[at].list.key);
        (to.is_some() && parent.is_some_and(|parent| stays(&parent))).then(|| {
            Error::new(Code::Conflict, "a subtask cannot leave its parent's list")
                .hint("Move its parent, or first edit it with --parent none.")
        })
    }
}

pub(super) fn quoted(title: &str) -> String {
    let start: String = title.chars().take(QUOTED_CHARS).collect();
    format!("\"{start}{}\"", if start.len() < title.len() { "…" } else { "" })
}
