//! The reads that one flight makes in one folder.

use std::collections::BTreeMap;
use std::time::Duration;

use corr_core::{Code, Error, Result, limits};

use super::{Connection, Selection};
use crate::protocol::{Command, Data, Fetched, Reply, Topic, Uids};

/// The most messages that one search may find.
const HITS: usize = 10_000_000;
/// A refused FETCH is repeated in this many parts, so two rounds single out one of a thousand.
const RETRY_PARTS: usize = 32;
const RETRY_ROUNDS: usize = 2;
/// With more refusals than this at once, the fault is not in a few messages.
const RETRIED_FETCHES: usize = 32;

/// Some messages, and the FETCH items wanted of them.
type Fetch = (Uids, String);

#[derive(Default)]
pub(crate) struct Visit {
    /// As the server spells it.
    pub(crate) folder: String,
    pub(crate) searches: Vec<Query>,
    pub(crate) fetches: Vec<Fetch>,
    /// Fetches that may save a round trip, and whose refusal means nothing.
    pub(crate) guesses: Vec<Command<'static>>,
    /// How long the server will be busy. It is zero unless other visits should not queue behind it.
    pub(crate) effort: Duration,
}

pub(crate) struct Query {
    pub(crate) criteria: Command<'static>,
    pub(crate) along: Option<Along>,
}

/// What to fetch of a search's hits in the same flight, where the server can.
#[derive(Clone)]
pub(crate) struct Along {
    pub(crate) items: String,
    pub(crate) most: usize,
    /// The latest arrivals rather than the first hits. The server then sorts all of them.
    pub(crate) wants_latest: bool,
}

pub(crate) struct Visited {
    pub(crate) selection: Selection,
    /// One for each search.
    pub(crate) hits: Vec<Hits>,
    pub(crate) messages: BTreeMap<u32, Fetched>,
    /// The fetches that the server refused, and why.
    refused: Vec<(Fetch, Error)>,
}

pub(crate) struct Hits {
    pub(crate) uids: Result<Uids>,
    pub(crate) charset_refused: bool,
    /// Whether the server stopped early (RFC 9738, section 3.1).
    pub(crate) is_partial: bool,
}

impl Visit {
    pub(crate) fn to(folder: &str) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }

    pub(crate) fn search(mut self, all: impl IntoIterator<Item = Command<'static>>) -> Self {
        self.searches.extend(all.into_iter().map(|criteria| Query { criteria, along: None }));
        self
    }

    pub(crate) fn fetch(mut self, uids: Uids, items: impl Into<String>) -> Self {
        if !uids.is_empty() {
            self.fetches.push((uids, items.into()));
        }
        self
    }
}

impl Visited {
    /// Takes out a message that was asked for.
    pub(crate) fn take(&mut self, uid: u32) -> Result<Fetched> {
        match (self.messages.remove(&uid), self.refusal_of(uid)) {
            (Some(message), _) if message.is_deleted() => Err(Error::gone()),
            (Some(message), _) => Ok(message),
            (None, refusal) => Err(refusal.cloned().unwrap_or_else(Error::gone)),
        }
    }

    fn refusal_of(&self, uid: u32) -> Option<&Error> {
        self.refused.iter().find(|((uids, _), _)| uids.contains(uid)).map(|(_, error)| error)
    }

    fn absorb(&mut self, (uids, items): Fetch, mut reply: Reply) {
        merge_into(&mut self.messages, &mut reply);
        // A message that another client has just expunged is simply gone (RFC 5530, section 3).
        if !reply.is_ok() && !reply.has_code("EXPUNGEISSUED") {
            self.refused.push(((uids, items), reply.refusal("give out a message")));
        }
    }
}

/// The messages that these replies describe.
pub(crate) fn messages_in(replies: &mut [Reply]) -> BTreeMap<u32, Fetched> {
    let mut messages = BTreeMap::new();
    for reply in replies {
        merge_into(&mut messages, reply);
    }
    messages
}

fn merge_into(messages: &mut BTreeMap<u32, Fetched>, reply: &mut Reply) {
    for data in reply.data.extract_if(.., |data| matches!(data, Data::Fetched(..))) {
        if let Data::Fetched(uid, items) = data {
            messages.entry(uid).or_default().merge(items);
        }
    }
}

fn hits_in(reply: &Reply) -> Hits {
    let found = reply.data.iter().try_fold(Uids::default(), |all, data| match data {
        Data::Hits(hits) => Some(all.with(hits.as_ref()?)),
        _ => Some(all),
    });
    let uids = match found {
        _ if !reply.is_ok() => Err(reply.refusal("search")),
        Some(found) => limits::check("matches", found.len(), HITS)
            .map(|()| found)
            .map_err(|error| error.hint("Narrow the search, for example by a date.")),
        None => Err(Error::new(Code::Provider, "the server's search result cannot be read")),
    };
    let (charset_refused, is_partial) =
        (reply.has_code("BADCHARSET"), reply.has_code("MESSAGELIMIT"));
    Hits { uids, charset_refused, is_partial }
}

/// What a command of a flight is for.
enum Step<'a> {
    Filler,
    Extra,
    Select(&'a str),
    /// The visit's folder was selected before the flight.
    Stay(Selection),
    /// The visit before this one was to the same folder.
    Remain,
    Search,
    Fetch(Fetch),
    Guess,
}

impl Connection {
    /// Runs `extras`, which need no folder, and makes the visits, all in one flight. A visit's
    /// error is its folder's refusal to open.
    pub(super) async fn visit(
        &mut self,
        extras: &[Command<'static>],
        visits: &[&Visit],
    ) -> Result<(Vec<Reply>, Vec<Result<Visited>>)> {
        let (steps, commands): (Vec<_>, _) = self.plan(extras, visits).into_iter().unzip();
        let (mut extras, mut outcomes) = (Vec::new(), Vec::<Result<Visited>>::new());
        let enter = |selection| Visited {
            selection,
            hits: Vec::new(),
            messages: BTreeMap::new(),
            refused: Vec::new(),
        };
        for (step, mut reply) in steps.into_iter().zip(self.run(commands).await?) {
            match (step, outcomes.last_mut()) {
                (Step::Extra, _) => extras.push(reply),
                (Step::Select(folder), _) => {
                    outcomes.push(self.note_selection(folder, reply).map(enter));
                }
                (Step::Stay(selection), _) => outcomes.push(Ok(enter(selection))),
                (Step::Remain, Some(before)) => {
                    let selection = before.as_ref().map(|visited| visited.selection.clone());
                    let outcome = selection.map(enter).map_err(Error::clone);
                    outcomes.push(outcome);
                }
                (Step::Search, Some(Ok(visited))) => visited.hits.push(hits_in(&reply)),
                (Step::Fetch(fetch), Some(Ok(visited))) => visited.absorb(fetch, reply),
                (Step::Guess, Some(Ok(visited))) => merge_into(&mut visited.messages, &mut reply),
                _ => {}
            }
        }
        for (visit, outcome) in visits.iter().zip(&mut outcomes) {
            if let Ok(visited) = outcome {
                self.fetch_around_refusals(&visit.folder, visited).await?;
            }
        }
        Ok((extras, outcomes))
    }

    fn plan<'a>(
        &self,
        extras: &[Command<'static>],
        visits: &[&'a Visit],
    ) -> Vec<(Step<'a>, Command<'static>)> {
        let catch_up = || Command::catch_up().map(|command| (Step::Filler, command));
        let mut plan = Vec::new();
        let mut stay = visits.first().and_then(|visit| self.lasting_selection_of(&visit.folder));
        // STATUS too answers for the selected folder from the connection's own view.
        if stay.is_some() || (self.selected().is_some() && visits.is_empty()) {
            plan.extend(catch_up());
        }
        plan.extend(extras.iter().map(|command| (Step::Extra, command.clone())));
        let mut previous = None;
        for visit in visits {
            let remains = previous.replace(&visit.folder) == Some(&visit.folder);
            match stay.take() {
                Some(selection) => plan[0].0 = Step::Stay(selection),
                None if remains => {
                    let start = plan.len();
                    plan.extend(catch_up());
                    plan[start].0 = Step::Remain;
                }
                None => plan.push((Step::Select(&visit.folder), Command::select(&visit.folder))),
            }
            for (index, query) in visit.searches.iter().enumerate() {
                // Searches that run at once may answer in any order (RFC 3501, section 5.5).
                if index > 0 {
                    plan.extend(catch_up());
                }
                plan.extend(self.plan_search(query));
            }
            // A guess may name more messages than a capped server takes at once.
            if self.capabilities().message_limit().is_none() {
                plan.extend(visit.guesses.iter().map(|guess| (Step::Guess, guess.clone())));
            }
            for (uids, items) in &visit.fetches {
                for part in uids.parts(self.capabilities().messages_per_command()) {
                    let command = Command::fetch(&part, items);
                    plan.push((Step::Fetch((part, items.clone())), command));
                }
            }
        }
        plan
    }

    fn plan_search<'a>(&self, query: &Query) -> Vec<(Step<'a>, Command<'static>)> {
        let along = query.along.as_ref().filter(|_| self.capabilities().saves_first_hits());
        let mut plan = vec![(Step::Search, self.search(&query.criteria, along.is_some()))];
        if let Some(Along { items, most, wants_latest }) = along {
            let (verb, order) = if *wants_latest && self.capabilities().has("ESORT") {
                ("SORT", " (REVERSE ARRIVAL) US-ASCII")
            } else {
                ("SEARCH", "")
            };
            let first = format!("UID {verb} RETURN (SAVE PARTIAL 1:{most}){order} UID $");
            plan.push((Step::Filler, Command::new(first).about(Topic::Search)));
            plan.push((Step::Guess, Command::fetch('$', items)));
        }
        plan
    }

    /// Yahoo fails every FETCH that names one of a few broken messages with `NO [UNAVAILABLE]`
    /// (RFC 5530, section 3). Asking in ever smaller parts saves the others.
    async fn fetch_around_refusals(&mut self, folder: &str, visited: &mut Visited) -> Result<()> {
        for _ in 0..RETRY_ROUNDS {
            if visited.refused.len() > RETRIED_FETCHES
                || visited.refused.iter().all(|(f, _)| f.0.len() == 1)
            {
                break;
            }
            if !self
                .select(folder)
                .await?
                .is_ok_and(|now| now.validity == visited.selection.validity)
            {
                break;
            }
            let answered = visited.messages.iter().filter(|(_, message)| message.header.is_some());
            let answered: Uids = answered.map(|(uid, _)| *uid).collect();
            let mut fetches = Vec::new();
            for ((uids, items), _) in visited.refused.extract_if(.., |(fetch, _)| fetch.0.len() > 1)
            {
                let missing = uids.without(&answered);
                let parts = missing.parts(missing.len().div_ceil(RETRY_PARTS));
                fetches.extend(parts.into_iter().map(|part| (part, items.clone())));
            }
            let commands =
                fetches.iter().map(|(uids, items)| Command::fetch(uids, items)).collect();
            for (fetch, reply) in fetches.into_iter().zip(self.run(commands).await?) {
                visited.absorb(fetch, reply);
            }
        }
        Ok(())
    }
}
