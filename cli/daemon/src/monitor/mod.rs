//! Keeps the monitors at work as the settings say. With none on, it holds no task and no file.
//!
//! `looking` decides when each source is read, `queue` keeps what is found, and `sinks` tells of it.

mod consent;
mod dispatches;
mod looking;
mod narrowing;
mod queue;
mod sinks;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use corr_core::guard::{Approved, Guard};
use corr_core::monitor::{Event, Health, Monitoring, Runner, Scope, Watch};
use corr_core::{Error, Result};
use corr_local::Home;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use self::queue::{Audience, Queue};
use self::sinks::Sink;
use crate::crash::{self, Boundary, within};
use crate::runner;

/// How long a change of consent waits for the first looks, after which nothing new is missed.
const FIRST_LOOKS: Duration = Duration::from_secs(20);
const LONGEST_WAIT: Duration = Duration::from_mins(10);

/// Each monitor that is on, with its tasks.
type Running = Vec<(Watch, JoinSet<()>)>;

pub(crate) struct Monitors {
    shared: Arc<Shared>,
    guard: OnceLock<Weak<Guard>>,
    /// `None` until the queue has been made to fit the settings.
    running: tokio::sync::Mutex<Option<Running>>,
    is_on: AtomicBool,
    is_leaving: AtomicBool,
}

/// What the tasks of all monitors use.
struct Shared {
    home: Home,
    queue: Queue,
    generation: watch::Sender<u64>,
    /// By the account's id and the part that fails.
    problems: Mutex<BTreeMap<(String, String), String>>,
}

impl Shared {
    fn announce(&self) {
        self.generation.send_modify(|generation| *generation += 1);
    }

    /// Notes what now fails in one part of a monitor, if anything does.
    fn report(&self, watch: &Watch, part: &str, error: Option<&Error>) {
        let key = (watch.account.id.clone(), part.to_owned());
        match error {
            Some(Error { message, hint, code }) => {
                tracing::debug!(part, ?code, "a monitor fails");
                let text = format!("{part}: {message}. {}", hint.as_deref().unwrap_or_default());
                self.problems.lock().insert(key, text.trim_end().to_owned())
            }
            None => self.problems.lock().remove(&key),
        };
    }
}

impl Monitors {
    pub(crate) fn new(home: &Home) -> Arc<Self> {
        let (generation, problems, guard, running, is_on, is_leaving) = Default::default();
        let queue = Queue::at(home.state.join("monitor.db"));
        let shared = Arc::new(Shared { home: home.clone(), queue, generation, problems });
        Arc::new(Self { shared, guard, running, is_on, is_leaving })
    }

    /// Resumes the monitors that were on when the last daemon left.
    pub(crate) fn start(self: &Arc<Self>, guard: &Arc<Guard>) {
        self.guard.get_or_init(|| Arc::downgrade(guard));
        self.is_on
            .store(crate::settings::monitors_file(&self.shared.home).exists(), Ordering::Relaxed);
        self.tend();
    }

    /// Whether the daemon must stay. The sample's monitor does not keep it.
    pub(crate) fn is_needed(&self) -> bool {
        self.is_on.load(Ordering::Relaxed) && !self.shared.home.is_demo()
    }

    /// Catches up with settings that were edited by hand, and with a new sign-in.
    pub(crate) fn tend(self: &Arc<Self>) {
        if self.is_on.load(Ordering::Relaxed) {
            let this = self.clone();
            tokio::spawn(within(Boundary::Monitor, async move {
                crash::provoke(&this.shared.home, Boundary::Monitor);
                this.reconcile().await.ok()
            }));
        }
    }

    /// Ends all looks and runs, and lets those who wait for events go.
    pub(crate) async fn stop(&self) {
        self.is_leaving.store(true, Ordering::Relaxed);
        self.shared.announce();
        for (_, mut tasks) in self.running.lock().await.take().unwrap_or_default() {
            tasks.shutdown().await;
        }
    }

    /// The channel that it gives closes once each source that it started has had its first look.
    async fn reconcile(&self) -> Result<mpsc::Receiver<()>> {
        let (mut state, (first_look, first_looks)) = (self.running.lock().await, mpsc::channel(1));
        let guard = self.guard.get().and_then(Weak::upgrade);
        let Some(guard) = guard.filter(|_| !self.is_leaving.load(Ordering::Relaxed)) else {
            return Ok(first_looks);
        };
        // Nothing runs on settings that cannot be read, but nothing is forgotten either.
        let wanted = Watch::all(&guard);
        let watches = wanted.as_deref().unwrap_or_default();
        let is_wanted = |watch: &Watch| watches.iter().any(|it| it.is_same(watch));
        let is_as_wanted = |running: &Running| {
            running.len() == watches.len() && running.iter().all(|(watch, _)| is_wanted(watch))
        };
        if wanted.is_ok() && state.as_ref().is_some_and(is_as_wanted) {
            return Ok(first_looks);
        }
        let mut running = state.take().unwrap_or_default();
        // They must have ended before the queue is scrubbed, or they could add to it afterwards.
        for (watch, mut tasks) in
            running.extract_if(.., |(it, _)| !is_wanted(it)).collect::<Vec<_>>()
        {
            tasks.shutdown().await;
            self.shared.problems.lock().retain(|(account, _), _| *account != watch.account.id);
        }
        let watches = wanted?;
        self.is_on.store(true, Ordering::Relaxed);
        if !watches.is_empty() || self.shared.queue.exists() {
            self.shared.queue.conform(&watches)?;
        }
        runner::forget(&self.shared.home, |account| {
            let mut kept =
                watches.iter().filter(|it| it.monitor.content && it.monitor.runner.is_some());
            let is_its = |watch: &Watch| watch.account.id == account;
            !kept.any(is_its) && !running.iter().any(|(watch, _)| is_its(watch))
        });
        for watch in watches {
            if !running.iter().any(|(other, _)| other.is_same(&watch)) {
                running.push((watch.clone(), self.spawn(&watch, &first_look)));
            }
        }
        if running.is_empty() {
            self.is_on.store(false, Ordering::Relaxed);
            self.shared.queue.close();
        }
        *state = Some(running);
        self.shared.announce();
        Ok(first_looks)
    }

    fn spawn(&self, watch: &Watch, first_look: &mpsc::Sender<()>) -> JoinSet<()> {
        let (shared, mut tasks) = (&self.shared, JoinSet::new());
        for source in &watch.sources {
            let looks = looking::follow(shared.clone(), watch.clone(), *source, first_look.clone());
            tasks.spawn(within(Boundary::Monitor, looks));
        }
        for sink in Sink::ALL.into_iter().filter(|sink| sink.identity(&watch.monitor).is_some()) {
            let delivery = sinks::serve(shared.clone(), watch.clone(), sink);
            tasks.spawn(within(Boundary::Monitor, delivery));
        }
        tasks
    }
}

#[async_trait]
impl Monitoring for Monitors {
    async fn follow_settings(&self) -> Result<()> {
        timeout(FIRST_LOOKS, self.reconcile().await?.recv()).await.ok();
        Ok(())
    }

    fn check_runner(&self, runner: &Runner) -> Result<()> {
        runner::check(&self.shared.home, runner)
    }

    fn events(&self, scopes: &[Scope], after: i64, limit: usize) -> Result<Vec<Event>> {
        let mut events = self.shared.queue.events(scopes, after, limit, Audience::Callers)?;
        if let Some(guard) = self.guard.get().and_then(Weak::upgrade) {
            self.shared.queue.withhold(&guard, &mut events)?;
        }
        Ok(events)
    }

    fn generation(&self) -> u64 {
        *self.shared.generation.borrow()
    }

    async fn outlast(&self, generation: u64) {
        let mut now = self.shared.generation.subscribe();
        let is_over = |now: &u64| *now > generation || self.is_leaving.load(Ordering::Relaxed);
        timeout(LONGEST_WAIT, now.wait_for(is_over)).await.ok();
    }

    fn acknowledge(&self, scopes: &[Scope], numbers: &[i64], withholds: bool) -> Result<Vec<bool>> {
        self.shared.queue.acknowledge(scopes, numbers, withholds)
    }

    fn purge(&self, account: &str, _: &Approved) -> Result<()> {
        runner::forget(&self.shared.home, |other| other == account);
        self.shared.queue.purge(account)
    }

    fn resume(&self, account: &str, _: &Approved) -> Result<()> {
        self.shared.queue.close_breakers(account)?;
        self.shared.announce();
        Ok(())
    }

    fn health(&self, account: &str) -> Result<Health> {
        if !self.is_on.load(Ordering::Relaxed) {
            return Ok(Health::default());
        }
        let mut health =
            Health { waiting: self.shared.queue.waiting(account)?, ..Health::default() };
        let problems = self.shared.problems.lock().clone().into_iter();
        health.problems.extend(problems.filter(|((of, _), _)| of == account).map(|(_, text)| text));
        for sink in Sink::ALL {
            let standing = self.shared.queue.standing(account, sink)?;
            health.problems.extend(standing.and_then(|standing| sink.problem(&standing)));
        }
        Ok(health)
    }
}
