//! What is remembered between calls: the seat, the conversations and a bounded set of names.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use corr_core::chat::{Conversation, Person, PersonKey, Seat};
use corr_core::collection::Listed;
use corr_core::text::clean_line;
use corr_core::{Error, Result};
use parking_lot::Mutex;

use crate::provider::Directory;

/// Two generations of this size are kept.
const GENERATION: usize = 2500;
const NAME_LIFE: Duration = Duration::from_hours(1);
/// A longer key is nobody's, and a longer name is cut.
const LONGEST: usize = 256;

#[derive(Default)]
pub(crate) struct Memory {
    pub(crate) seat: Known<Seat>,
    pub(crate) conversations: Known<Listed<Conversation>>,
    /// Everyone, and since when, for a vendor that cannot search for people.
    pub(crate) people: Known<(Instant, Listed<Person>)>,
    names: Mutex<Names>,
}

pub(crate) struct Known<T> {
    value: Mutex<Option<T>>,
    /// Callers that come together share one request.
    asking: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
pub(crate) enum Named {
    Person(Person),
    /// Of something else that a message can mention.
    Label(String),
    /// The vendor has been asked, and knows no such thing.
    Nobody,
}

#[derive(Default)]
struct Names {
    young: HashMap<String, (Instant, Named)>,
    old: HashMap<String, (Instant, Named)>,
}

/// Gives names from memory, and notes those that it lacks.
pub(crate) struct Lookup<'a> {
    pub(crate) me: &'a Person,
    /// Set by whoever comes across a mention of the actor.
    pub(crate) mentions_me: bool,
    memory: &'a Memory,
    missing: BTreeSet<String>,
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self { value: Mutex::default(), asking: tokio::sync::Mutex::default() }
    }
}

impl<T: Clone> Known<T> {
    pub(crate) async fn or(&self, ask: impl Future<Output = Result<T>>) -> Result<T> {
        let _alone = self.asking.lock().await;
        match self.peek() {
            Some(known) => Ok(known),
            None => self.renew(ask).await,
        }
    }

    pub(crate) fn peek(&self) -> Option<T> {
        self.value.lock().clone()
    }

    pub(crate) async fn renew(&self, ask: impl Future<Output = Result<T>>) -> Result<T> {
        let value = ask.await?;
        *self.value.lock() = Some(value.clone());
        Ok(value)
    }

    pub(crate) fn forget(&self) {
        *self.value.lock() = None;
    }
}

impl Memory {
    pub(crate) fn forget(&self) {
        self.seat.forget();
        self.conversations.forget();
        self.people.forget();
        self.forget_names();
    }

    pub(crate) fn forget_names(&self) {
        *self.names.lock() = Names::default();
    }

    pub(crate) fn put(&self, key: &str, mut named: Named) {
        if let Named::Person(Person { name, .. }) | Named::Label(name) = &mut named {
            name.truncate(name.floor_char_boundary(LONGEST));
        }
        if key.len() <= LONGEST {
            self.names.lock().put(key.to_owned(), (Instant::now(), named));
        }
    }

    pub(crate) fn put_person(&self, person: &Person) {
        self.put(&person.key.0, Named::Person(person.clone()));
    }

    pub(crate) fn get(&self, key: &str) -> Option<Named> {
        let mut names = self.names.lock();
        if let Some((key, entry)) = names.old.remove_entry(key) {
            names.put(key, entry);
        }
        let (since, found) = names.young.get(key)?;
        (since.elapsed() < NAME_LIFE).then(|| found.clone())
    }
}

impl Names {
    fn put(&mut self, key: String, entry: (Instant, Named)) {
        self.old.remove(&key);
        if self.young.len() >= GENERATION {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, entry);
    }
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(memory: &'a Memory, me: &'a Person) -> Self {
        Self { me, mentions_me: false, memory, missing: BTreeSet::new() }
    }

    pub(crate) fn get(&mut self, key: &str) -> Named {
        self.memory.get(key).unwrap_or_else(|| {
            if (1..=LONGEST).contains(&key.len()) && self.missing.len() < GENERATION {
                self.missing.insert(key.to_owned());
            }
            Named::Nobody
        })
    }

    /// One who cannot be looked up is named by their key.
    pub(crate) fn person(&mut self, key: &str) -> Person {
        if key == self.me.key.0 {
            return self.me.clone();
        }
        match self.get(key) {
            Named::Person(person) => person,
            _ => stranger(key, key),
        }
    }
}

/// Someone of whom no more is known.
pub(crate) fn stranger(key: &str, name: &str) -> Person {
    let (key, name) = (PersonKey(key.to_owned()), clean_line(name));
    Person { key, name, handle: None, address: None, is_bot: false, is_outsider: false }
}

/// The name of a direct or group conversation.
pub(crate) fn names_of(people: &[Person]) -> String {
    people.iter().map(|person| &*person.name).collect::<Vec<_>>().join(", ")
}

pub(crate) async fn known_seat(directory: &dyn Directory) -> Result<Seat> {
    directory.memory().seat.or(directory.seat()).await
}

/// Runs `describe`, and again after learning the names that it missed. Where that fails, the error
/// comes with a result that shows keys instead.
pub(crate) async fn with_names<T: Send>(
    directory: &dyn Directory,
    me: &Person,
    describe: &(dyn Fn(&mut Lookup) -> T + Sync),
) -> (T, Option<Error>) {
    let mut lookup = Lookup::new(directory.memory(), me);
    let first = describe(&mut lookup);
    if lookup.missing.is_empty() {
        return (first, None);
    }
    let failure = directory.learn(std::mem::take(&mut lookup.missing).into_iter().collect()).await;
    let gap = |cause: Error| Error { message: format!("some names are missing: {cause}"), ..cause };
    (describe(&mut lookup), failure.err().map(gap))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_bounded_and_those_in_use_stay() {
        let memory = Memory::default();
        memory.put("often", Named::Label("x".repeat(1000)));
        for number in 0..10 * GENERATION {
            memory.put(&number.to_string(), Named::Nobody);
            assert!(matches!(memory.get("often"), Some(Named::Label(x)) if x.len() == LONGEST));
        }
        assert!(memory.get("0").is_none());
        let names = memory.names.lock();
        assert!(names.young.len() + names.old.len() <= 2 * GENERATION);
    }
}
