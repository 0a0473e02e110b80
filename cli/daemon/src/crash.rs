//! What a panic does: it is recorded, and ends the whole process before anything unwinds.
//!
//! Nothing catches one, so no state that a panic left half-changed is ever served from. The next
//! command starts a sound daemon, which settles the writes that were under way from the journal.

use std::sync::atomic::{AtomicBool, Ordering};

use corr_core::{Code, Error};
use corr_local::Home;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::records::{self, Record};

/// `EX_SOFTWARE`.
const EXIT_CODE: i32 = 70;

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
static RECORDING: Mutex<()> = Mutex::new(());

tokio::task_local! {
    static BOUNDARY: Boundary;
}

/// Which part the process plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Cli,
    Mcp,
    Daemon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Boundary {
    /// The main thread, outside any of the others.
    Process,
    Request,
    Server,
    Monitor,
    /// Any other task or thread.
    Background,
}

/// With the release, a line and a column lead a maintainer to the place, and name no file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Crash {
    pub role: Role,
    pub boundary: Boundary,
    line: u32,
    column: u32,
}

impl Record for Crash {
    const FILE: &str = "last-crash.json";
}

/// Takes over every panic of this process. `tell` gets our words: the panic's own could quote mail.
pub fn watch(home: Option<Home>, role: Role, tell: impl Fn(&Error) + Send + Sync + 'static) {
    std::panic::set_hook(Box::new(move |panic| {
        HAS_PANICKED.store(true, Ordering::SeqCst);
        // A second panic waits here, and cannot end the process before the first is recorded.
        let _alone = RECORDING.lock();
        let is_main = std::thread::current().name() == Some("main");
        let unmarked = if is_main { Boundary::Process } else { Boundary::Background };
        let boundary = BOUNDARY.try_with(|boundary| *boundary).unwrap_or(unmarked);
        let (line, column) = panic.location().map_or((0, 0), |at| (at.line(), at.column()));
        if let Some(home) = home.as_ref().filter(|home| home.create().is_ok()) {
            records::write(home, Crash { role, boundary, line, column }).ok();
        }
        let who = if role == Role::Daemon { "the daemon" } else { "corr" };
        let error = Error::new(Code::Internal, format!("{who} stopped on an internal fault"));
        tell(&error.hint(
            "`corr journal` shows what became of any write, and `corr feedback` makes a report.",
        ));
        #[expect(clippy::exit, reason = "no other task may go on")]
        std::process::exit(if role == Role::Daemon { EXIT_CODE } else { 1 });
    }));
}

/// Other threads run on while a panic is being recorded, and must begin nothing.
pub(crate) fn has_panicked() -> bool {
    HAS_PANICKED.load(Ordering::SeqCst)
}

/// Runs `work`, to which a panic is then put down.
pub(crate) fn within<F: Future>(boundary: Boundary, work: F) -> impl Future<Output = F::Output> {
    BOUNDARY.scope(boundary, work)
}

/// Does nothing, except in a build for tests.
#[cfg(not(feature = "stand-ins"))]
pub fn provoke(_: &Home, _: Boundary) {}

/// Panics once, with the text of a file that a test has left for this boundary.
#[cfg(feature = "stand-ins")]
pub fn provoke(home: &Home, boundary: Boundary) {
    // The optimiser must leave the marker in one piece, for a release's verifier to find.
    let marker = std::hint::black_box(corr_core::product::STAND_IN_MARKER);
    let file = home.config.join(format!("{marker}-panic-{boundary:?}"));
    let Ok(text) = std::fs::read_to_string(&file) else { return };
    let panic = move || assert!(std::fs::remove_file(file).is_err(), "{text}");
    if boundary == Boundary::Background { drop(tokio::spawn(async { panic() })) } else { panic() }
}
