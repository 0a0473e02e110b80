//! What an operation may see and use while it serves one request.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::ZonedDateTime;
use parking_lot::{Mutex, MutexGuard};

use super::{Guard, audit};
use crate::account::Account;
use crate::host::{Host, Setup};
use crate::operations::{self, Effect, Need, Row};
use crate::policy::{Policy, Reason};
use crate::reply::Failure;
use crate::request::{Assent, Caller};
use crate::store::Store;
use crate::{Code, Error, Result};

/// Some hosts give up on a tool call after a minute.
pub(super) const MCP_PATIENCE: Duration = Duration::from_secs(50);

/// Told how many items of long work are done, and of how many if that is known.
pub type Progress = Arc<dyn Fn(usize, Option<usize>) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) guard: Arc<Guard>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) row: &'static Row,
    pub(crate) caller: Caller,
    pub(crate) assent: Assent,
    /// The account that the caller named.
    pub(super) named: Option<String>,
    /// Whether it picks messages by a query, which is a search whatever is then done with them.
    pub(super) searches: bool,
    pub(crate) now: ZonedDateTime,
    pub(crate) progress: Progress,
    pub(super) trail: Arc<Mutex<Trail>>,
}

/// What the audit will say of the request.
#[derive(Default)]
pub(super) struct Trail {
    pub(super) accounts: Vec<Arc<Account>>,
    /// Where it is not the operation's.
    pub(super) effect: Option<Effect>,
    pub(super) reason: Option<Reason>,
    /// Where it is not the one that meets the operation's need.
    pub(super) provider: Option<&'static str>,
    /// The result and reason of each account that refused or failed, by its id.
    pub(super) apart: HashMap<String, (&'static str, Reason)>,
    /// The write recorded its own outcome.
    pub(super) recorded: bool,
}

impl Context {
    pub(crate) fn host(&self) -> &Host {
        &self.guard.host
    }

    pub(crate) fn store(&self) -> &dyn Store {
        &*self.guard.host.store
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.setup.settings.policy
    }

    pub(super) fn trail(&self) -> MutexGuard<'_, Trail> {
        self.trail.lock()
    }

    /// The accounts that the caller can see. To a mail operation, those that an id can belong to.
    pub(crate) fn visible(&self) -> Result<Vec<Arc<Account>>> {
        if self.row.need.is_mail() { self.id_owners() } else { self.asked() }
    }

    /// The account that the caller named, or all.
    pub(crate) fn asked(&self) -> Result<Vec<Arc<Account>>> {
        if let Some(only) = self.caller.only_account().filter(|_| self.seen().next().is_none()) {
            let message = format!("`corr mcp serve` was limited to `{only}`, which is no account");
            return Err(Error::new(Code::Config, message).hint(
                "The user must correct it in this host's settings; `corr account list` has the names.",
            ));
        }
        match &self.named {
            Some(name) => Ok(vec![self.account_named(name)?]),
            None => Ok(self.seen().cloned().collect()),
        }
    }

    fn seen(&self) -> impl Iterator<Item = &Arc<Account>> {
        self.setup.accounts.iter().filter(|account| self.caller.sees(&account.name))
    }

    pub(crate) fn account_named(&self, name: &str) -> Result<Arc<Account>> {
        let found = self.seen().find(|account| account.name.to_lowercase() == name.to_lowercase());
        found.cloned().ok_or_else(|| {
            let error = Error::new(Code::NotFound, format!("no account is named `{name}`"));
            match self.names().as_str() {
                "" => error.hint(self.first_step()),
                names => error.hint(format!("The accounts are: {names}.")),
            }
        })
    }

    pub(crate) fn account_with_id(&self, id: &str) -> Option<&Arc<Account>> {
        self.seen().find(|account| account.id == crate::imports::owner(id))
    }

    /// An account's name, or its id if it has been removed.
    pub(crate) fn name_of(&self, id: &str) -> String {
        self.account_with_id(id).map_or(id, |account| &account.name).to_owned()
    }

    fn names(&self) -> String {
        self.seen().map(|account| account.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// What to do while there is no account. An agent can only pass it on.
    pub(crate) fn first_step(&self) -> String {
        let (who, place) = if self.caller.is_mcp() {
            ("The user must run", " in a terminal")
        } else {
            ("Run", "")
        };
        format!("{who} `corr setup`{place}, or try a sample with `corr demo`.")
    }

    /// The visible accounts that have what this operation needs.
    fn equipped(&self) -> Result<Vec<Arc<Account>>> {
        let need = self.row.need;
        let (equipped, others): (Vec<_>, Vec<_>) =
            self.asked()?.into_iter().partition(|account| account.config.serves(need));
        match others.as_slice() {
            [only] if equipped.is_empty() => Err(only.lacks(need)),
            [first, ..] if equipped.is_empty() => {
                let message = format!("no account has {}", need.service().0);
                Err(Error { message, ..first.lacks(need) })
            }
            _ => Ok(equipped),
        }
    }

    /// The same request under another operation's policy, for the part of it that amounts to that.
    pub(crate) fn acting_as(&self, operation: &str) -> Result<Self> {
        Ok(Self { row: operations::find(operation)?, ..self.clone() })
    }

    /// Runs a read that informs a write, on every account that the caller sees. It is governed and
    /// audited as the operation that it is, apart from the write.
    pub(crate) async fn aside<T, F: Future<Output = Result<T>>>(
        &self,
        operation: &str,
        read: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let cx = Self { named: None, trail: Arc::default(), ..self.acting_as(operation)? };
        let result = read(cx.clone()).await;
        if !cx.trail().accounts.is_empty() {
            cx.audit(Effect::Read, result.as_ref().map_or_else(audit::failure, |_| "done"))?;
        }
        result
    }

    /// The same request, as if these were the only accounts.
    pub(crate) fn among(&self, accounts: Vec<Arc<Account>>) -> Self {
        let setup = Arc::new(Setup { settings: self.setup.settings.clone(), accounts });
        Self { setup, ..self.clone() }
    }

    /// Whether the account has what this operation needs, and its policy does not deny it.
    pub(crate) fn is_offered(&self, account: &Account) -> bool {
        self.setup.settings.offers_on(&account.name, &account.config, self.row, &self.caller)
            && !(account.is_imported() && self.import_refusal(account).is_some())
    }

    /// The accounts that a read covers. Unless one is named, those that deny it are left out.
    pub(crate) fn accounts(&self) -> Result<Vec<Arc<Account>>> {
        let (mut admitted, mut refusal) = (Vec::new(), None);
        for account in self.equipped()? {
            match self.admit(&account) {
                Ok(()) => admitted.push(account),
                Err(error) => refusal = Some(error),
            }
        }
        if admitted.is_empty() {
            let none =
                || Error::new(Code::Config, "there is no account yet").hint(self.first_step());
            return Err(refusal.unwrap_or_else(none));
        }
        Ok(admitted)
    }

    /// The one account of a write. It is never guessed among several.
    pub(crate) fn account(&self) -> Result<Arc<Account>> {
        let equipped = self.equipped()?;
        if equipped.len() > 1 {
            let names: Vec<_> = equipped.iter().map(|account| account.name.as_str()).collect();
            return Err(Error::usage("a write needs exactly one account, and there are several")
                .hint(format!("Name one with --account: {}.", names.join(", "))));
        }
        Ok(self.accounts()?.remove(0))
    }

    /// Checks that this operation may use the account, and notes the use for the audit.
    pub(crate) fn admit(&self, account: &Arc<Account>) -> Result<()> {
        let mut trail = self.trail();
        if !trail.accounts.iter().any(|known| known.id == account.id) {
            trail.accounts.push(account.clone());
        }
        let search = self.searches.then(|| operations::find("mail.search")).transpose()?;
        for row in [self.row].into_iter().chain(search) {
            let verdict = self.policy().verdict(&account.name, row, &self.caller);
            if verdict.denies() {
                trail.apart.insert(account.id.clone(), (audit::DENIED, verdict.reason));
                return Err(verdict.refusal(row, &account.name));
            }
        }
        if let Some(error) = account.is_imported().then(|| self.import_refusal(account)).flatten() {
            trail.apart.insert(account.id.clone(), (audit::DENIED, Reason::NotEnabled));
            return Err(error);
        }
        if self.row.need == Need::Sender && !account.config.can_send() {
            return Err(account.cannot_send());
        }
        Ok(())
    }

    /// Checks that the caller may read a message's text, which a reply or a forward reveals.
    pub(crate) fn admit_reading(&self, account: &Arc<Account>) -> Result<()> {
        self.acting_as("mail.read")?.admit(account)
    }

    /// A refusal by one of the policy's allow-lists.
    pub(crate) fn not_listed(&self, what: &str, list: &str) -> Error {
        self.trail().reason = Some(Reason::AllowList);
        Error::new(Code::Denied, format!("{what} is outside the policy's `{list}` list"))
            .hint("Only the account's owner can extend that list; `corr policy` shows where.")
    }

    /// Runs a read on every account at once. Accounts that fail are reported beside the others'
    /// answers; only when all fail does the read.
    pub(crate) async fn across<T, F>(
        &self,
        accounts: &[Arc<Account>],
        read: impl Fn(Arc<Account>) -> F,
    ) -> Result<(Vec<(Arc<Account>, T)>, Vec<Failure>)>
    where
        F: Future<Output = Result<T>>,
    {
        let patience = MCP_PATIENCE.saturating_sub(Duration::from_secs(5));
        let reads = accounts.iter().map(|account| self.in_time(patience, read(account.clone())));
        let (mut answers, mut failures) = (Vec::new(), Vec::new());
        for (account, result) in accounts.iter().zip(join_all(reads).await) {
            match result {
                Ok(answer) => answers.push((account.clone(), answer)),
                Err(error) => {
                    let mut trail = self.trail();
                    let apart = (audit::failure(&error), trail.reason.unwrap_or(Reason::Default));
                    trail.apart.insert(account.id.clone(), apart);
                    failures.push(Failure::new(&account.name, error));
                }
            }
        }
        match failures.as_slice() {
            [only] if answers.is_empty() => Err(only.error.clone()),
            [first, ..] if answers.is_empty() => {
                let causes = failures.iter().map(|f| format!("{}: {}", f.account, f.error));
                let message = causes.collect::<Vec<_>>().join("; ");
                Err(Error { message, ..first.error.clone() })
            }
            _ => Ok((answers, failures)),
        }
    }

    /// Gives up on a read that an MCP host would not wait for. A person can wait, or press Ctrl-C.
    pub(crate) async fn in_time<T>(
        &self,
        patience: Duration,
        read: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if !self.caller.is_mcp() {
            return read.await;
        }
        tokio::time::timeout(patience, read).await.unwrap_or_else(|_| {
            Err(Error::new(Code::Network, format!("no answer in {} s", patience.as_secs()))
                .hint("Ask for less, for example with in: or newer_than:, or try again."))
        })
    }
}
