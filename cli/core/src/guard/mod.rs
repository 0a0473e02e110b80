//! The guard, which every request passes: policy, bounds, approval, journal and audit.
//!
//! [`Guard::handle`] is the way in. For a write, `judge` decides, `approval` holds it, `commit`
//! takes a person's answer, and `execute` journals and runs it. `docs/approval.md` has the design.

mod approval;
mod audit;
mod commit;
mod context;
mod destination;
mod execute;
mod judge;
mod plan;
mod repeat;
mod unattended;
mod waiting;

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::RwLock;

pub(crate) use context::Context;
pub use context::Progress;
pub use plan::Approved;
pub(crate) use plan::{Action, Naming, Outcome, Plan, Venue};

use crate::host::Host;
use crate::operations::{self, Need, Write};
use crate::paging::kept::Listings;
use crate::policy::Reason;
use crate::reply::Reply;
use crate::request::{Assent, Request};
use crate::store::JournalEntry;
use crate::{Code, Error, Result};

pub struct Guard {
    host: Host,
    waiting: waiting::Waiting,
    /// Each running write holds a share, so that taking it whole waits for them all.
    running: Arc<RwLock<()>>,
    /// Makes checking the journal and adding to it one step.
    journalling: Mutex<()>,
    /// Writes that have ended, and that the journal had no room to say so of.
    unrecorded: Mutex<Vec<JournalEntry>>,
    pub(crate) listings: Listings,
}

impl Guard {
    pub fn new(host: Host) -> Arc<Self> {
        let (waiting, running, journalling, unrecorded, listings) = Default::default();
        Arc::new(Self { host, waiting, running, journalling, unrecorded, listings })
    }

    /// Serves one request. Dropping the future cancels a read; a write that has begun runs on.
    pub async fn handle(self: &Arc<Self>, request: Request, progress: Progress) -> Result<Reply> {
        let Request { caller, operation, input, account, assent, zone } = request;
        let row = operations::find(&operation)?;
        self.catch_up();
        let zone = self.host.machine.time_zone(zone.as_deref());
        let cx = Context {
            guard: self.clone(),
            setup: self.host.settings.current()?,
            row,
            caller,
            assent,
            named: account,
            searches: row.need.is_mail() && input["query"].is_string(),
            now: Timestamp::now().to_zoned_datetime(zone),
            progress,
            trail: Arc::default(),
        };
        let cx = cx.following(&input["query"]);
        let result = match cx.check_caller() {
            Ok(()) => (row.run)(&cx, input).await,
            Err(error) => Err(error),
        };
        if !cx.trail().recorded {
            let effect = cx.trail().effect.unwrap_or(row.effect);
            cx.audit(effect, audit::class(result.as_ref()))?;
        }
        result
    }

    /// How many writes wait for approval.
    pub fn waiting(&self) -> usize {
        self.waiting.previews(|_| true).len()
    }

    pub fn is_writing(&self) -> bool {
        self.running.try_write().is_err()
    }

    /// Waits until no write runs, and lets none start while the result is held.
    pub async fn drain(&self) -> impl Send {
        self.running.clone().write_owned().await
    }
}

impl Context {
    fn check_caller(&self) -> Result<()> {
        let from_cli = matches!(self.assent, Assent::Flag | Assent::Terminal(_));
        if self.caller.is_mcp() && (self.row.tool.is_none() || from_cli) {
            return Err(self.cli_only(&format!("`{}`", self.row.id)));
        }
        if self.row.need == Need::Nothing { Ok(()) } else { self.check_sections() }
    }

    pub(crate) fn check_sections(&self) -> Result<()> {
        self.setup.settings.check_sections(&self.host().settings.paths().policy)
    }

    pub(crate) fn cli_only(&self, what: &str) -> Error {
        self.trail().reason = Some(Reason::CliOnly);
        Error::new(Code::Denied, format!("{what} is not available over MCP"))
            .hint("The user can do it with `corr` in a terminal.")
    }

    /// Keeps this request out of the audit.
    pub(crate) fn leave_unrecorded(&self) {
        self.trail().recorded = true;
    }

    /// Awaits the reading half of a request for as long as the caller would.
    pub(crate) async fn bounded<T>(&self, read: impl Future<Output = Result<T>>) -> Result<T> {
        self.in_time(context::MCP_PATIENCE, read).await
    }

    /// Plans a write, then runs it or holds it for approval.
    pub(crate) async fn write(&self, operation: impl Write) -> Result<Reply> {
        let plan = self.bounded(operation.plan(self)).await?;
        self.submit(plan).await
    }
}
