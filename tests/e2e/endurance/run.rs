//! Plays one seed: a write runs into a fault, and the person then does what people do, and repeats it.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use corr_core::digest;
use corr_test_support::{Tripwire, kill};

use super::case::{Case, Route, Stage};
use super::disk::Disk;
use crate::fixture::{Corr, Output};
use crate::watched::daemon_pid;

const POLL: Duration = Duration::from_micros(300);
/// How long a stalled server lets the repeat run beside the first try. Any length would do.
const OVERLAP: Duration = Duration::from_millis(300);
/// The write itself is among the last turns, so half of the faults strike there.
const LAST_TURNS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    DaemonKilled,
    FrontEndKilled,
    /// The connections end, and new ones are served.
    Cut,
    /// The server stays away until the command has ended.
    Outage,
    FullDisk,
    /// The person gives up and repeats the command. Then the server goes on.
    Stall,
    /// The server goes on only after corr has given up.
    LongStall,
}

#[derive(Clone, Copy)]
pub(super) struct Dice {
    pub(super) seed: u64,
    pub(super) may_wait_long: bool,
}

impl Dice {
    fn below(self, sides: usize, question: &str) -> usize {
        let hash = digest::short_hash(6, [&self.seed.to_string(), question]);
        usize::from_str_radix(&hash, 32).unwrap() % sides.max(1)
    }

    fn pick<T: Copy>(self, choices: &[T], question: &str) -> T {
        choices[self.below(choices.len(), question)]
    }

    fn fault(self, has_traffic: bool, disk: &Disk) -> Fault {
        use Fault::{Cut, DaemonKilled, FrontEndKilled, FullDisk, LongStall, Outage, Stall};
        let remote =
            [DaemonKilled, DaemonKilled, FrontEndKilled, Cut, Outage, FullDisk, Stall, Stall];
        match self.pick(if has_traffic { &remote } else { &[DaemonKilled, FullDisk] }, "fault") {
            FullDisk if !disk.can_fill() => DaemonKilled,
            Stall if self.may_wait_long && self.below(20, "patience") == 0 => LongStall,
            fault => fault,
        }
    }
}

/// What a write takes when nothing disturbs it.
#[derive(Clone, Copy)]
struct Length {
    turns: usize,
    time: Duration,
}

pub(super) struct Player<'a> {
    route: &'a Route,
    stage: Box<dyn Stage>,
    wire: Tripwire,
    disk: &'a Disk,
    lengths: HashMap<&'static str, Length>,
}

impl<'a> Player<'a> {
    pub(super) fn on(route: &'a Route, disk: &'a Disk) -> Self {
        let (stage, mut wire) = ((route.open)(), Tripwire::default());
        reroute(stage.corr(), &mut wire);
        Self { route, stage, wire, disk, lengths: HashMap::new() }
    }

    pub(super) fn check_records(&self) {
        let corr = self.stage.corr();
        corr.json(&["audit", "verify"]);
        let journal = corr.json(&["journal", "--all"]);
        assert!(!journal.to_string().contains("\"running\""), "{journal:#}");
    }

    /// Gives words for the tally. A try that ends before its fault strikes is judged too, and
    /// measures the write for the next.
    pub(super) fn play(&mut self, dice: Dice) -> [String; 3] {
        let write = dice.pick(&self.stage.writes(), "write");
        for attempt in 0.. {
            let plan = self.lengths.get(write).map(|length| {
                let Length { turns, time } = *length;
                let span = dice.pick(&[turns, turns.min(LAST_TURNS)], "span");
                let share = u32::try_from(dice.below(100, "time")).unwrap();
                let moment = Length {
                    turns: turns.saturating_sub(dice.below(span, "turn") + attempt.max(1)),
                    time: time * share / 100 / u32::try_from(attempt.max(1)).unwrap(),
                };
                (dice.fault(turns > 0, self.disk), moment)
            });
            match self.attempt(dice, write, &format!("s{}x{attempt}z", dice.seed), plan) {
                // Without traffic to hold, a kill may come too late to matter.
                Ok([fault, first, _])
                    if plan.is_some_and(|_| self.lengths[write].turns == 0)
                        && (&*fault, &*first) == ("DaemonKilled", "first exit 0")
                        && attempt < 8 => {}
                Ok(words) => return words,
                Err(length) => drop(self.lengths.insert(write, length)),
            }
            assert!(attempt < 50, "no fault ever struck {write}");
        }
        unreachable!()
    }

    fn attempt(
        &self,
        dice: Dice,
        write: &str,
        mark: &str,
        plan: Option<(Fault, Length)>,
    ) -> Result<[String; 3], Length> {
        let (corr, fault) = (self.stage.corr(), plan.map(|(fault, _)| fault));
        if fault == Some(Fault::FullDisk) {
            // An old log has room inside it.
            corr.run(&["daemon", "stop"]).expect(0);
        }
        let mut case = self.stage.prepare(write, mark);
        let has_key = case.takes_key && dice.below(2, "key") == 0;
        if has_key {
            write!(case.line, " --key {mark}").unwrap();
        }
        let daemon = daemon_pid(corr).unwrap_or_else(|| {
            corr.json(&["account", "list"]);
            daemon_pid(corr).unwrap()
        });
        let moment = plan.map(|(_, moment)| moment);
        let is_remote = self.lengths.get(write).is_some_and(|length| length.turns > 0);
        let is_full_at_once = fault == Some(Fault::FullDisk) && !is_remote;
        if is_full_at_once {
            self.disk.fill(dice.below(16, "room") as u64);
        }
        self.wire.arm(moment.filter(|_| is_remote).map(|moment| moment.turns));
        let (logged, mut child) = (log_stamp(corr), start(corr, &case));
        // Without traffic, moments count from when the write is journalled.
        let mut began = None;
        while !is_full_at_once && child.try_wait().unwrap().is_none() {
            began = began.or_else(|| (log_stamp(corr) != logged).then(Instant::now));
            let is_due = |(at, began): (Length, Instant)| began.elapsed() >= at.time;
            if self.wire.is_tripped() || (!is_remote && moment.zip(began).is_some_and(is_due)) {
                break;
            }
            sleep(POLL);
        }
        let turn = moment.map(|moment| moment.turns);
        let mut story = format!("seed {} on {}: {}\n", dice.seed, self.route.name, case.line);
        let Some(fault) = fault.filter(|_| is_full_at_once || child.try_wait().unwrap().is_none())
        else {
            let time = began.map(|began| began.elapsed()).unwrap_or_default();
            let length = Length { turns: self.wire.turns(), time };
            self.wire.release();
            let said = end(child);
            assert_eq!(said.code, 0, "{story}{said:?}");
            case.judge(Some(&said), &story);
            return Err(length);
        };
        if fault == Fault::FullDisk && is_remote {
            self.disk.fill(dice.below(4, "room") as u64);
        }
        let said = self.strike(fault, child, daemon, &case);
        writeln!(story, "{fault:?} at turn {turn:?}: {said:?}").unwrap();
        let first = said.as_ref().map_or("no answer".into(), |said| format!("exit {}", said.code));
        // What follows a stall is the repeat's answer. A server may also obey after corr has looked.
        let is_answer = !matches!(fault, Fault::Stall | Fault::LongStall);
        case.judge(said.as_ref().filter(|said| is_answer || said.code == 0), &story);

        let last = if said.is_some_and(|said| matches!(said.code, 0 | 6)) && !has_key {
            "done"
        } else {
            let again = end(start(corr, &case));
            case.judge_repeat(&again, &format!("{story}then {again:?}"))
        };
        Ok([format!("{fault:?}"), format!("first {first}"), format!("last {last}")])
    }

    /// Lets the fault happen and pass, and gives what the person was told, if anything.
    fn strike(&self, fault: Fault, mut child: Child, daemon: u64, case: &Case) -> Option<Output> {
        let (corr, wire) = (self.stage.corr(), &self.wire);
        let said = match fault {
            Fault::DaemonKilled => {
                kill(daemon);
                wire.cut(false);
                Some(end(child))
            }
            Fault::Cut | Fault::Outage => {
                wire.cut(fault == Fault::Outage);
                Some(end(child))
            }
            Fault::FullDisk => {
                wire.release();
                Some(end(child))
            }
            Fault::LongStall => Some(end(child)),
            Fault::FrontEndKilled | Fault::Stall => {
                // If the turn was not the command's own, it has time to say so.
                sleep(OVERLAP);
                child.kill().unwrap();
                let said = Some(end(child)).filter(|said| said.code >= 0);
                let repeat = (fault == Fault::Stall && said.is_none()).then(|| start(corr, case));
                sleep(if repeat.is_some() { OVERLAP } else { Duration::ZERO });
                wire.release();
                repeat.map(end).or(said)
            }
        };
        wire.release();
        self.disk.free();
        if matches!(fault, Fault::FrontEndKilled | Fault::Stall | Fault::LongStall) {
            // A write outlives its caller, and the daemon its writes.
            corr.run(&["daemon", "stop"]).expect(0);
            wire.drain();
        }
        said
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        self.wire.release();
        self.disk.free();
    }
}

fn start(corr: &Corr, case: &Case) -> Child {
    let words: Vec<_> = case.line.split(' ').chain(["--json"]).collect();
    corr.command(&words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn log_stamp(corr: &Corr) -> Option<(u64, SystemTime)> {
    let log = corr.home().join("state/state.db-wal").metadata().ok()?;
    Some((log.len(), log.modified().ok()?))
}

fn end(child: Child) -> Output {
    Output::of(&child.wait_with_output().unwrap())
}

/// Leads every connection of the account through the wire.
fn reroute(corr: &Corr, wire: &mut Tripwire) {
    let mut relays = HashMap::new();
    let mut relayed = |port: &str| {
        let port = port.parse().ok()?;
        Some(relays.entry(port).or_insert_with(|| wire.relay(port)).to_string())
    };
    let config = corr.home().join("config.toml");
    let mut text = String::new();
    for part in fs::read_to_string(&config).unwrap().split_inclusive("localhost:") {
        let (port, rest) = part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap());
        text.extend([&relayed(port).unwrap_or_default(), rest]);
    }
    fs::write(config, text).unwrap();
    let stand_ins = fs::read_dir(corr_transport::stand_in::folder(&corr.home()));
    for path in stand_ins.into_iter().flatten().map(|file| file.unwrap().path()) {
        if let Some(port) = relayed(&fs::read_to_string(&path).unwrap()) {
            fs::write(path, port).unwrap();
        }
    }
    corr.run(&["daemon", "stop"]).expect(0);
}
