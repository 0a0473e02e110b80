//! Each row of `docs/limits.md`, tried at its limit and one past it, under caps on memory and CPU
//! time. `ledger` ties the rows to the cases.
//!
//! A case is given a fresh [`Bench`] and a size. It ends well only if that size was taken whole.

/// Makes a test of each case. Its comment is its row, and the source of its sizes.
macro_rules! limits {
    (quick: $($cases:tt)+) => { limits!(@each cfg(test), QUICK, $($cases)+); };
    (slow: $($cases:tt)+) => { limits!(@each ignore = "slow", SLOW, $($cases)+); };
    (clock: $($cases:tt)+) => { limits!(@each ignore = "slow", CLOCK, $($cases)+); };
    (browser: $($cases:tt)+) => { limits!(@each ignore = "slow", BROWSER, $($cases)+); };
    (@each $flag:meta, $terms:ident, $(#[doc = $row:literal] $name:ident: $case:expr,)+) => {$(
        #[test]
        #[$flag]
        fn $name() {
            $crate::limits::both_sides($row, &$crate::limits::$terms, $case);
        }
    )+};
}
pub(crate) use limits;

mod bench;
mod calendar;
mod chat;
mod clock;
mod composing;
mod documents;
mod front_end;
mod hosted;
mod import;
mod kept;
mod ledger;
mod mail;
mod monitor;
mod network;
mod seeded;
mod settings;
mod tasks;
mod time;
mod valve;

pub(crate) use bench::Bench;
pub(crate) use clock::{Clock, begin};
use serde_json::Value;

/// What became of a size that was not taken whole.
#[derive(Debug)]
pub(crate) enum Past {
    /// An error, alone or beside a partial result.
    Told(Value),
    /// Only so much was kept.
    Kept(usize),
    /// What the row's last cell says.
    AsStated,
}

pub(crate) type Outcome<T = ()> = Result<T, Past>;

pub(crate) struct Terms {
    /// For each process.
    memory_mib: usize,
    cpu_seconds: usize,
    /// The size is in seconds, and the side below is a second short of the limit.
    is_time: bool,
}

pub(crate) const QUICK: Terms = Terms { memory_mib: 192, cpu_seconds: 20, is_time: false };
pub(crate) const SLOW: Terms = Terms { memory_mib: 1536, cpu_seconds: 300, is_time: false };
pub(crate) const CLOCK: Terms = Terms { is_time: true, ..QUICK };
pub(crate) const BROWSER: Terms = Terms { memory_mib: 4096, is_time: true, ..SLOW };

pub(crate) fn both_sides(comment: &str, terms: &Terms, case: fn(&Bench, usize) -> Outcome) {
    let row = ledger::Row::named_in(comment);
    let limit = row.size(terms.is_time);
    let below = Bench::run(terms, limit, limit - usize::from(terms.is_time), case);
    assert!(below.is_ok(), "at the limit: {below:#?}");
    match Bench::run(terms, limit, limit + 1, case).expect_err("one past the limit was taken") {
        Past::Told(error) => {
            let words = error.to_string().replace(',', "");
            let mut numbers = words.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse);
            let names_it = numbers.any(|number: usize| number == limit || number == row.figure());
            assert!(names_it && error["hint"].is_string(), "no limit or no next step in {error:#}");
        }
        _ if row.past_it.is_empty() => panic!("one past the limit was not refused"),
        Past::Kept(count) => assert_eq!(count, limit),
        Past::AsStated => {}
    }
}

/// For a limit that cuts: `count` of `size` came out.
fn kept(count: usize, size: usize) -> Outcome {
    if count == size { Ok(()) } else { Err(Past::Kept(count)) }
}

pub(crate) fn as_stated_if(is_past: bool) -> Outcome {
    if is_past { Err(Past::AsStated) } else { Ok(()) }
}

/// For an error that is no refusal of the size, and has these words.
fn as_stated_by<T>(words: &str, outcome: Outcome<T>) -> Outcome {
    outcome.map(drop).map_err(|past| {
        assert!(format!("{past:?}").contains(words), "{past:?}");
        Past::AsStated
    })
}

/// Time for what must not happen to happen all the same.
pub(crate) fn settle() {
    std::thread::sleep(std::time::Duration::from_secs(4));
}

/// Filler in a letter that corr's own words and file formats hardly use, so that it can be counted.
fn q(count: usize) -> String {
    "q".repeat(count)
}

/// The longest run of filler in a text.
fn run_of_q(text: &(impl ToString + ?Sized)) -> usize {
    text.to_string().split(|c| c != 'q').map(str::len).max().unwrap_or(0)
}

/// `pattern` so many times, with each `#` as its number.
fn each(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}

#[track_caller]
fn len(list: &Value) -> usize {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).len()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

/// `start`, then `filler` up to that many bytes with `end`.
pub(crate) fn padded(start: &str, filler: &str, end: &str, bytes: usize) -> String {
    let room = bytes - start.len() - end.len();
    [start, &filler.repeat(room / filler.len() + 1)[..room], end].concat()
}
