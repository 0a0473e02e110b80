//! Finds a whole conversation in few searches, since each may go through the whole mailbox.
//!
//! Most messages name their conversation's root, so the first search finds nearly everything. The
//! later ones are for programs that name only the message they answer. Where those would be many,
//! one search for the subject stands in for them. Only message ids ever tie messages together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use futures_util::future::join;
use jiff::Timestamp;

use super::Target;
use super::search::{find_beyond, outside_trash_and_junk};
use crate::guard::Context;
use crate::mail::{Position, Summary};
use crate::query::{Field, Filter, Place, Term};
use crate::{Code, Error, Result};

const MOST_MESSAGES: usize = 2000;
const MOST_ROUNDS: usize = 50;
/// Servers limit the length of a command.
const IDS_A_ROUND: usize = 40;

#[derive(Default)]
pub(crate) struct Conversation {
    /// By fingerprint, so that copies count once.
    messages: BTreeMap<String, Summary>,
    /// The message ids that need no further search.
    closed: HashSet<String>,
    searched_topics: HashSet<String>,
    rounds: usize,
    /// Why some messages may be missing.
    pub(crate) gaps: Vec<Error>,
}

/// A message id that may lead to more messages.
struct OpenEnd {
    id: String,
    /// The date and topic of the message that has this id, once it is found.
    owner: Option<(i64, String)>,
}

impl Conversation {
    /// What one search finds of the messages tied to `seed`, which is nearly always all of them.
    pub(crate) async fn begin(cx: &Context, target: &Target, seed: Summary) -> Result<Self> {
        let mut known = Self::default();
        known.messages.insert(seed.headers.fingerprint(), seed);
        known.search(cx, target).await?;
        Ok(known)
    }

    pub(crate) async fn complete(&mut self, cx: &Context, target: &Target) -> Result<()> {
        while self.search(cx, target).await? {}
        self.gaps.dedup();
        Ok(())
    }

    pub(crate) fn oldest_first(&self) -> Vec<&Summary> {
        let mut messages: Vec<_> = self.messages.values().collect();
        messages.sort_by_key(|it| (it.position.second, it.headers.references.len(), &it.position));
        messages
    }

    /// Follows the open ends for one round, and tells whether it could.
    async fn search(&mut self, cx: &Context, target: &Target) -> Result<bool> {
        let (ends, round) = (self.open_ends(), self.rounds);
        if ends.is_empty() {
            return Ok(false);
        }
        if round == MOST_ROUNDS || self.messages.len() > MOST_MESSAGES {
            let count = self.messages.len();
            let message = format!(
                "the conversation may go on beyond these {count} messages: the limit is \
                 {MOST_MESSAGES}, found in {MOST_ROUNDS} searches"
            );
            let hint = "Search by its subject for the rest.";
            self.gaps.push(Error::new(Code::Limit, message).hint(hint));
            return Ok(false);
        }
        self.rounds += 1;
        let beside_seed = Term::In(Place::Key(target.folder.key.clone())).into();
        let folders = Filter::any_of([outside_trash_and_junk(), beside_seed]);
        let known: &Vec<_> = &self.messages.values().map(|it| it.locator.clone()).collect();
        let search = |what: Filter, when: Filter| {
            let (filter, most) = (Filter::all_of([folders.clone(), when, what]), MOST_MESSAGES + 1);
            async move { find_beyond(cx, &target.account, &filter, None, most, known).await }
        };
        let topic = (round > 1 || ends.len() > IDS_A_ROUND).then(|| self.next_topic()).flatten();
        let on_topic = async {
            let same = Term::Text(Field::Subject, topic.clone()?).into();
            Some(search(same, period(&ends)).await)
        };
        let asked = &ends[..ends.len().min(IDS_A_ROUND)];
        let related = Filter::any_of(asked.iter().map(|end| Term::Related(end.id.clone()).into()));
        // The first search trusts no date, so a sender's wrong clock hides nothing from it.
        let related = search(related, if round == 0 { Filter::ANY } else { period(asked) });
        let (on_topic, found) = join(on_topic, related).await;
        if let Some((topic, same)) = topic.zip(on_topic.transpose()?) {
            self.absorb(same.messages);
            if !same.more && same.gaps.is_empty() {
                self.close_older_ends(&topic);
            }
        }
        let found = found?;
        self.closed.extend(asked.iter().map(|end| end.id.clone()));
        self.absorb(found.messages);
        self.gaps.extend(found.gaps);
        Ok(true)
    }

    /// The ids of missing messages first, from the root down, and then the newest messages' own.
    fn open_ends(&self) -> Vec<OpenEnd> {
        let (mut owners, mut depths) = (HashMap::new(), HashMap::new());
        for message in self.messages.values() {
            owners.extend(message.headers.message_id.iter().map(|id| (id, message)));
            for (depth, id) in message.headers.lineage().enumerate() {
                depths.entry(id).and_modify(|least| *least = depth.min(*least)).or_insert(depth);
            }
        }
        let mut open: Vec<_> =
            depths.into_iter().filter(|(id, _)| !self.closed.contains(*id)).collect();
        let second = |id| owners.get(id).map(|owner| owner.position.second);
        open.sort_by_key(|(id, depth)| (second(*id).map(Reverse), *depth, *id));
        let end = |(id, _): (&String, _)| OpenEnd {
            id: id.clone(),
            owner: owners.get(id).map(|owner| (owner.position.second, topic(owner).to_owned())),
        };
        open.into_iter().map(end).collect()
    }

    /// The topic that most messages share, unless it has been searched for.
    fn next_topic(&mut self) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for topic in self.messages.values().map(topic).filter(|topic| !topic.is_empty()) {
            *counts.entry(topic).or_default() += 1;
        }
        let shared = counts.into_iter().filter(|(_, count)| *count > 1);
        let topic = shared.max_by_key(|(_, count)| *count)?.0.to_owned();
        self.searched_topics.insert(topic.clone()).then_some(topic)
    }

    /// Once all messages on `topic` are known, one more round is spent on them and no more. What
    /// that leaves out has another subject, names no root, and answers an older message.
    fn close_older_ends(&mut self, topic: &str) {
        let older = self.open_ends().into_iter().skip(IDS_A_ROUND);
        let on_topic = older.filter(|end| end.owner.as_ref().is_some_and(|(_, of)| of == topic));
        self.closed.extend(on_topic.map(|end| end.id));
    }

    /// Adds the candidates that ids tie to the conversation, directly or through each other.
    fn absorb(&mut self, candidates: Vec<Summary>) {
        if candidates.is_empty() {
            return;
        }
        let mut naming = HashMap::<_, Vec<_>>::new();
        for (index, candidate) in candidates.iter().enumerate() {
            for id in candidate.headers.lineage() {
                naming.entry(id).or_default().push(index);
            }
        }
        let mut is_tied = vec![false; candidates.len()];
        let mut ids: Vec<_> = self.messages.values().flat_map(|m| m.headers.lineage()).collect();
        while let Some(id) = ids.pop() {
            for index in naming.remove(id).unwrap_or_default() {
                if !std::mem::replace(&mut is_tied[index], true) {
                    ids.extend(candidates[index].headers.lineage());
                }
            }
        }
        for (message, _) in candidates.into_iter().zip(is_tied).filter(|(_, is_tied)| *is_tied) {
            self.messages.entry(message.headers.fingerprint()).or_insert(message);
        }
    }
}

/// When the messages that these ends lead to can have been written: answers follow what they answer.
fn period(ends: &[OpenEnd]) -> Filter {
    let oldest = ends.iter().map(|end| end.owner.as_ref().map(|(second, _)| *second)).min();
    let start = oldest.flatten().map(|second| second - 2 * Position::CLOCK_SLACK.as_secs());
    let start = start.and_then(|second| Timestamp::from_second(second).ok());
    start.map_or(Filter::ANY, |start| Term::Since(start).into())
}

/// The subject without "Re: " and its like, in any language.
fn topic(message: &Summary) -> &str {
    message.headers.subject.rsplit(": ").next().unwrap_or_default()
}
