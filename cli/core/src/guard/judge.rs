//! Decides what a planned write needs before it may run.

use jiff::{SignedDuration, Timestamp};

use super::{Context, Plan, Venue};
use crate::Result;
use crate::account::Account;
use crate::mail::ports::Freshness;
use crate::mail::{Address, Folder};
use crate::operations::{self, Effect};
use crate::policy::{Reason, Rule, Standing, Verdict};

/// How many messages agents may put into Trash or Junk in 24 hours before a person is asked.
const DISCARDS_A_DAY: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Needs {
    Nothing,
    /// A preview and a commit, but no question.
    Commit,
    Person,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Judgement {
    /// The plan's effect, raised by what it touches.
    pub(super) effect: Effect,
    pub(super) needs: Needs,
    pub(super) reason: Reason,
}

impl Context {
    /// Refuses a plan that reaches outside the policy's allow-lists.
    pub(super) async fn check_lists(&self, plan: &Plan) -> Result<()> {
        let (Some(account), policy) = (&plan.account, self.policy()) else { return Ok(()) };
        if let Some(to) =
            plan.recipients.iter().find(|to| !policy.admits_recipient(&account.name, to))
        {
            return Err(self.not_listed(&to.address, "recipients"));
        }
        if let Some(Venue { id, audience, .. }) = plan.venue.as_deref() {
            let conversation = &audience.conversation;
            if !policy.admits_conversation(&account.name, id, Some(conversation)) {
                return Err(self.not_listed(&format!("conversation {id}"), "conversations"));
            }
            if !policy.admits_audience(&account.name, audience) {
                let error = self.not_listed(&format!("who reads conversation {id}"), "recipients");
                return Err(error.hint(
                    "Only the account's owner can allow it, by listing it under `conversations`.",
                ));
            }
        }
        if !plan.folders.is_empty() && policy.folders(&account.name).is_some() {
            let all = account.reader()?.folders(Freshness::Known).await?;
            // Renaming a folder renames those below it too.
            let is_below = |folder: &&Folder| {
                plan.renames()
                    && plan.folders.iter().any(|f| folder.name.starts_with(&format!("{}/", f.name)))
            };
            let mut changed = plan.folders.iter().chain(all.iter().filter(is_below));
            if let Some(folder) = changed.find(|f| !policy.admits_folder(&account.name, f, &all)) {
                return Err(self.not_listed(&format!("folder `{}`", folder.name), "folders"));
            }
        }
        Ok(())
    }

    pub(super) fn judge(&self, plan: &Plan) -> Result<Judgement> {
        let Some(account) = &plan.account else {
            return Ok(Judgement {
                effect: plan.effect,
                needs: Needs::Person,
                reason: Reason::Default,
            });
        };
        self.admit(account)?;
        let (effect, verdict) = (self.effect_of(plan)?, self.verdict_on(plan, account)?);
        let (needs, reason) = match verdict.rule {
            _ if plan.always_asks => (Needs::Person, Reason::Default),
            None | Some(Rule::Allow) if effect == Effect::Reversible => {
                (Needs::Nothing, verdict.reason)
            }
            // `allow` is also how an operation is taken out of a preset, so it does not reach a
            // write that does more than the operation usually does.
            Some(Rule::Allow) if self.is_usual(plan, effect) => (Needs::Commit, verdict.reason),
            _ if self.stands_approved(plan, effect) => (Needs::Commit, Reason::Overlay),
            _ => (Needs::Person, verdict.reason),
        };
        Ok(Judgement { effect, needs, reason })
    }

    /// Overwriting ranks above telling others, but does not include it.
    fn is_usual(&self, plan: &Plan, effect: Effect) -> bool {
        let reaches_others = !plan.recipients.is_empty() || plan.shared_place().is_some();
        effect <= self.row.effect && (self.row.effect == Effect::External || !reaches_others)
    }

    fn discards_too_many(&self, plan: &Plan) -> Result<bool> {
        if !self.caller.is_mcp() || plan.discards == 0 {
            return Ok(false);
        }
        let yesterday = Timestamp::now() - SignedDuration::from_hours(24);
        let earlier = self.store().discards_since(self.caller.kind(), yesterday)?;
        Ok(earlier + plan.discards > DISCARDS_A_DAY)
    }

    /// Tells the person why a write that would usually just run is put to them.
    pub(super) fn cautions(&self, plan: &Plan) -> Result<Vec<String>> {
        let many = self.discards_too_many(plan)?.then(|| {
            format!("With this, agents trash or junk over {DISCARDS_A_DAY} messages in a day.")
        });
        let shared =
            plan.shared_place().map(|name| format!("{name} is shared: others will see this."));
        Ok(many.into_iter().chain(shared).collect())
    }

    fn effect_of(&self, plan: &Plan) -> Result<Effect> {
        if self.discards_too_many(plan)? {
            return Ok(Effect::Destructive);
        }
        let shared = plan.shared_place().is_some();
        Ok(if shared { plan.effect.max(Effect::External) } else { plan.effect })
    }

    /// The operation's own verdict, unless what the plan amounts to is restricted further.
    fn verdict_on(&self, plan: &Plan, account: &Account) -> Result<Verdict> {
        let of = |row| self.policy().verdict(&account.name, row, &self.caller);
        // Any move into Trash or Junk is trashing, but for taking back a draft or another write.
        let trashes = plan.moves() && plan.discards > 0 && !self.row.is_drafting();
        let trash = trashes.then(|| operations::find("mail.trash")).transpose()?;
        let mut verdict = of(self.row);
        for row in plan.amounts_to.into_iter().chain(trash) {
            match of(row) {
                other if other.denies() => {
                    self.trail().reason = Some(other.reason);
                    return Err(other.refusal(row, &account.name));
                }
                other if other.rule == Some(Rule::Ask) => verdict = other,
                _ => {}
            }
        }
        Ok(verdict)
    }

    /// What "always allow this" would mean for the plan, where it can be said at all.
    pub(super) fn standing(&self, plan: &Plan, effect: Effect) -> Option<Standing> {
        // Its effect would not tell it from the same write in a place that is private.
        let hides_sharing = effect == Effect::Destructive && plan.shared_place().is_some();
        let account = plan.account.as_ref().filter(|_| !plan.always_asks && !hides_sharing)?;
        // Whoever sees a shared calendar or list is told too, so a yes covers only that one.
        let shared = plan.collections.iter().filter(|place| place.shared);
        let readers = shared.map(|place| format!("all who see {}", place.name));
        let readers = readers.chain(plan.venue.iter().flat_map(|venue| venue.readers()));
        Some(Standing {
            account: account.id.clone(),
            operation: self.row.id.into(),
            effect,
            recipients: plan.recipients.iter().map(Address::key).chain(readers).collect(),
        })
    }

    fn stands_approved(&self, plan: &Plan, effect: Effect) -> bool {
        let Some(wanted) = self.standing(plan, effect) else { return false };
        self.setup.settings.overlay.always.iter().any(|given| {
            (&given.account, &given.operation, given.effect)
                == (&wanted.account, &wanted.operation, effect)
                && wanted.recipients.iter().all(|to| given.recipients.contains(to))
        })
    }
}
