//! Saved queries and preferences.

use super::{Bench, Outcome, kept, len, q, run_of_q};

fn set(it: &Bench, name: &str, value: &str) -> Outcome {
    it.made("", &format!("preference set {name} {value}")).map(drop)
}

limits! { quick:
    /// Limit: A saved query's or a preference's name | 40 characters
    name: |it, n| {
        set(it, &q(n), "A")?;
        kept(run_of_q(&it.ask("preference list")?), n)
    },
    /// Limit: A saved query or a preference | 2,000 bytes
    bytes: |it, n| {
        it.made("", &format!("query save a {}", q(n)))?;
        kept(run_of_q(&it.ask("query list")?), n)
    },
    /// Limit: Saved queries of an account | 50
    queries: |it, n| {
        (0..n).try_for_each(|number| it.made("", &format!("query save n{number} word")).map(drop))?;
        it.lists("query list", n)
    },
    /// Limit: Preferences, with removed ones that have a history | 50
    preferences: |it, n| {
        (0..n).try_for_each(|number| set(it, &format!("n{number}"), "A"))?;
        kept(len(&it.ask("preference list")?["preferences"]), n)
    },
    /// Limit: Preferences, together | 8,000 bytes
    all_bytes: |it, n| {
        (0..7).try_for_each(|number| set(it, &format!("n{number}"), &q(1000)))?;
        set(it, "last", &q(n - 7000))?;
        kept(len(&it.ask("preference list")?["preferences"]), 8)
    },
    /// Limit: Versions of a preference | 20
    versions: |it, n| {
        (0..n).try_for_each(|number| set(it, "a", &format!("Version{number}")))?;
        kept(it.ask("preference history a")?.to_string().matches("Version").count(), n)
    },
    /// Limit: Waiting proposals | 20
    proposals: |it, n| {
        (0..n).try_for_each(|at| it.made("", &format!("preference propose n{at} A")).map(drop))?;
        kept(len(&it.ask("preference list")?["proposals"]), n)
    },
}
