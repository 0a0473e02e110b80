//! Runs ordinary commands for a check, so that the policy and the audit apply.

use std::pin::Pin;

use corr_core::Code;
use serde_json::Value;

use crate::session::Call;
use crate::terminal::{Terminal, command, input, leaf};

pub(super) type Outcome<T = ()> = Result<T, Miss>;

/// What must hold, and how to find out.
pub(super) type Check =
    (&'static str, for<'a> fn(&'a Probe) -> Pin<Box<dyn Future<Output = Outcome> + 'a>>);

/// It can hold nothing that came from the account.
pub(super) enum Miss {
    /// The account has nothing to try it on.
    Lacks(&'static str),
    Wrong(&'static str),
    Refused(Code),
}

pub(super) struct Probe<'a> {
    pub(super) terminal: &'a Terminal,
    pub(super) account: &'a str,
}

impl Probe<'_> {
    /// The JSON of a read. `fixed` is split as a shell would, and `words` are never options.
    pub(super) async fn ask(&self, fixed: &str, words: &[&str]) -> Outcome<Value> {
        let all =
            shlex::Shlex::new(fixed).chain(["--"].iter().chain(words).map(|word| (*word).into()));
        let all = ["corr".to_owned()].into_iter().chain(all);
        let parsed = command::parse(&all.map(Into::into).collect::<Vec<_>>());
        let parsed = parsed.map_err(|_| Miss::Refused(Code::Internal))?;
        let (path, matches) = leaf(&parsed);
        let row = command::row_for(&path)
            .filter(|row| !row.plans)
            .ok_or(Miss::Refused(Code::Internal))?;
        let call = async {
            let call = Call::new(row.id, input::read(row, matches)?);
            self.terminal.call(Call { account: Some(self.account.into()), ..call }).await
        };
        let reply = call.await.map_err(|error| Miss::Refused(error.code))?;
        // An answer that says where a stated limit has cut it is a right one.
        match reply.paging().1.iter().find(|failure| failure.error.code != Code::Limit) {
            Some(failure) => Err(Miss::Refused(failure.error.code)),
            None => Ok(reply.to_json()),
        }
    }

    pub(super) async fn items(&self, fixed: &str, words: &[&str]) -> Outcome<Vec<Value>> {
        Ok(items(&self.ask(fixed, words).await?).to_vec())
    }

    pub(super) async fn first(
        &self,
        fixed: &str,
        words: &[&str],
        lack: &'static str,
    ) -> Outcome<Value> {
        self.items(fixed, words).await?.into_iter().next().ok_or(Miss::Lacks(lack))
    }

    /// Two small pages hold what one large page does, in its order.
    pub(super) async fn pages_join(&self, fixed: &str, words: &[&str]) -> Outcome {
        let first = self.ask(&format!("{fixed} --limit 3"), words).await?;
        let next = first["next"].as_str().ok_or(Miss::Lacks("there is only one page"))?;
        let second = self.items(&format!("{fixed} --limit 3 --cursor={next}"), words).await?;
        let joined = [ids(items(&first)), ids(&second)].concat();
        let whole = self.items(&format!("{fixed} --limit 6"), words).await?;
        require(ids(&whole).starts_with(&joined), "an item is missing, repeated or out of place")
    }

    /// Reading by the item's id gives these fields as the list did.
    pub(super) async fn reads_alike(&self, fixed: &str, item: &Value, fields: &str) -> Outcome {
        let read = self.ask(fixed, &[text(&item["id"])]).await?;
        require(fields.split(' ').all(|field| read[field] == item[field]), "the two differ")
    }

    pub(super) async fn finds(&self, fixed: &str, words: &[&str], item: &Value) -> Outcome {
        let found = self.ask(fixed, words).await?;
        let is_there = ids(items(&found)).contains(&text(&item["id"]));
        if !is_there && found["failures"][0].is_object() {
            return Err(Miss::Lacks("there is too much to look through"));
        }
        require(is_there, "it is not among the results")
    }

    /// A cursor for changes can be followed.
    pub(super) async fn continues(&self, fixed: &str, words: &[&str]) -> Outcome {
        let mut answer = self.ask(fixed, words).await?;
        while let Some(next) = answer["next"].as_str() {
            answer = self.ask(&format!("{fixed} --cursor={next}"), words).await?;
        }
        let again =
            self.ask(&format!("{fixed} --cursor={}", text(&answer["cursor"])), words).await?;
        require(again["reset"] != true, "a fresh cursor was reset")
    }
}

pub(super) fn require(holds: bool, otherwise: &'static str) -> Outcome {
    if holds { Ok(()) } else { Err(Miss::Wrong(otherwise)) }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(list: &Value) -> &[Value] {
    list["items"].as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn ids(items: &[Value]) -> Vec<&str> {
    items.iter().map(|item| text(&item["id"])).collect()
}

/// The longest plain word of a text, which every provider's search can find.
pub(super) fn word(value: &Value) -> Outcome<&str> {
    let is_plain =
        |word: &&str| word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let longest = text(value).split_whitespace().filter(is_plain).max_by_key(|word| word.len());
    longest.ok_or(Miss::Lacks("the item has no plain word to search for"))
}
