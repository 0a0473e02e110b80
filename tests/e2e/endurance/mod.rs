//! Seeded faults over every kind of write, and a crowd of clients.
//!
//! A seed chooses a route, a write, a fault and its moment. `run` plays it, and `case` judges it by
//! what the server holds. `CORR_SEEDS=17` or `CORR_SEEDS=0-999` chooses the seeds of the quick tests.

mod case;
mod chat;
mod crowd;
mod disk;
mod items;
mod mail;
mod run;
mod settings;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::case::Route;
use self::disk::Disk;
use self::run::{Dice, Player};

const QUICK: RangeInclusive<u64> = 0..=23;
const ALL: RangeInclusive<u64> = 0..=999;

/// Each group plays every sixth seed, on a disk of its own.
macro_rules! groups {
    ($($name:ident: $routes:expr),+) => {
        const GROUPS: &[(&str, &[Route])] = &[$((stringify!($name), $routes)),+];
        $(mod $name {
            #[test]
            fn a_few_faults_lose_and_double_nothing() {
                super::play(stringify!($name), super::chosen().unwrap_or(super::QUICK));
            }

            #[test]
            #[ignore = "slow"]
            fn a_thousand_faults_lose_and_double_nothing() {
                super::play(stringify!($name), super::ALL);
            }
        })+
    };
}

groups!(
    standard_mail: mail::STANDARD,
    hosted_mail: mail::HOSTED,
    events: items::EVENTS,
    tasks: items::TASKS,
    messages: chat::ROUTES,
    accounts: settings::ROUTES
);

fn chosen() -> Option<RangeInclusive<u64>> {
    let seeds = std::env::var("CORR_SEEDS").ok()?;
    let (first, last) = seeds.split_once('-').unwrap_or((&seeds, &seeds));
    Some(first.parse().unwrap()..=last.parse().unwrap())
}

fn play(group: &str, seeds: RangeInclusive<u64>) {
    let place = GROUPS.iter().position(|(name, _)| *name == group).unwrap();
    let (routes, groups) = (GROUPS[place].1, GROUPS.len() as u64);
    let Some(disk) = Disk::for_this_test() else { return };
    let (mut tally, mut failed) = (BTreeMap::<String, usize>::new(), Vec::new());
    for (number, route) in (0..).zip(routes) {
        let is_its = |seed: &u64| {
            seed % groups == place as u64 && seed / groups % routes.len() as u64 == number
        };
        let mut player = None;
        for seed in seeds.clone().filter(is_its) {
            // Waiting out corr's own patience takes minutes.
            let dice = Dice { seed, may_wait_long: !QUICK.contains(&seed) };
            let playing = player.get_or_insert_with(|| Player::on(route, &disk));
            if let Ok(words) = catch_unwind(AssertUnwindSafe(|| playing.play(dice))) {
                for word in words {
                    *tally.entry(word).or_default() += 1;
                }
            } else {
                failed.push(seed);
                player = None;
            }
        }
        player.inspect(Player::check_records);
    }
    // Past the test runner, which would swallow it.
    std::io::stderr().write_all(format!("{group}: {tally:?}\n").as_bytes()).unwrap();
    assert!(failed.is_empty(), "replay these with CORR_SEEDS: {failed:?}");
}
