//! Where a list of messages goes on: a position in each account, bound to the query.

use std::collections::BTreeMap;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::mail::Position;
use crate::{Error, Result, digest};

const LONGEST: usize = 64 << 10;
const SEAL_CHARS: usize = 5;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Cursor {
    /// A short hash of the query.
    pub(super) query: String,
    /// When the first page was asked for, which fixes the meaning of `newer_than:`.
    pub(super) began: Timestamp,
    /// The accounts that have more, by their ids, each with the last position shown.
    pub(super) accounts: BTreeMap<String, Option<Position>>,
}

impl Cursor {
    /// Fields between dots and no more, because a model pays for every character of a cursor.
    pub(super) fn encode(self) -> String {
        let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let mut fields = vec![format!("{:x}", self.began.as_second())];
        for (account, below) in &self.accounts {
            let below = below.as_ref().map(|at| [format!("{:x}", at.second), escaped(&at.tie)]);
            fields.push(escaped(account));
            fields.extend(below.unwrap_or_else(|| ["x", "x"].map(String::from)));
        }
        let packed = fields.join(".");
        seal(&self.query, &packed) + &packed
    }

    pub(super) fn decode(text: &str, query: &str) -> Result<Self> {
        let second = |hex| u64::from_str_radix(hex, 16).ok().map(u64::cast_signed);
        let plain = |escaped| percent_decode_str(escaped).decode_utf8_lossy().into_owned();
        let unpack = || {
            let (sealed, packed) = text.trim().split_at_checked(SEAL_CHARS)?;
            (packed.len() < LONGEST && sealed == seal(query, packed)).then_some(())?;
            let fields: Vec<_> = packed.split('.').collect();
            let (began, places) = fields.split_first()?;
            let accounts = places.as_chunks().0.iter().map(|[account, at, tie]| {
                (plain(account), second(at).map(|second| Position { second, tie: plain(tie) }))
            });
            let began = Timestamp::from_second(second(began)?).ok()?;
            Some(Self { query: query.to_owned(), began, accounts: accounts.collect() })
        };
        unpack().ok_or_else(|| {
            Error::usage("the cursor does not belong to this list")
                .hint("Pass `next` on unchanged, with the same query and folder.")
        })
    }
}

fn seal(query: &str, packed: &str) -> String {
    digest::short_hash(SEAL_CHARS, [query, packed])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comes_back_whole_or_not_at_all() {
        let at = |second, tie: &str| Some(Position { second, tie: tie.into() });
        let places = [("a.b", at(-5, "x.y%2E é")), ("c", None), ("d", at(i64::MAX, "0006inbox"))];
        let accounts = places.map(|(account, below)| (account.to_owned(), below)).into();
        let cursor = Cursor { query: "q".into(), began: Timestamp::UNIX_EPOCH, accounts };
        let text = cursor.clone().encode();
        assert_eq!(Cursor::decode(&text, "q").unwrap(), cursor);
        assert!(Cursor::decode(&text, "other").is_err());
        assert!((0..text.len()).all(|end| Cursor::decode(&text[..end], "q").is_err()));
    }
}
