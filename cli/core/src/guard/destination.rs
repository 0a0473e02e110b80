//! What a move or a folder's new name amounts to, beyond what its operation says.
//!
//! These checks go by what the plan does, so a new operation cannot miss them.

use super::{Context, Plan};
use crate::mail::ports::Freshness;
use crate::mail::{Folder, Role};
use crate::operations::Effect;
use crate::{Code, Error, Result};

/// Courier can be set to send what is put into its Outbox, and mail programs send from theirs.
const OUTBOXES: [&str; 10] = [
    "outbox",
    "unsent messages",
    "postausgang",
    "boîte d'envoi",
    "bandeja de salida",
    "posta in uscita",
    "postvak uit",
    "caixa de saída",
    "发件箱",
    "送信トレイ",
];

impl Context {
    pub(crate) async fn with_destination_weighed(&self, plan: Plan) -> Result<Plan> {
        self.keep_out_of_outbox(&plan)?;
        let plan = self.with_indirect_discards(self.with_posing_as_sent(plan)).await?;
        self.bounded(self.with_hidden_sharing(plan)).await
    }

    /// It is refused outright, because the preview of a move shows no recipient and no text.
    fn keep_out_of_outbox(&self, plan: &Plan) -> Result<()> {
        let fills = plan.moves() || plan.renames();
        let is_outbox = |to: &&Folder| {
            let name = Folder::loosely(&to.name);
            OUTBOXES.contains(&name.strip_prefix("inbox/").unwrap_or(&name))
        };
        match plan.folders.last().filter(is_outbox) {
            Some(to) if fills && self.caller.is_mcp() => {
                let message = format!("a server or a mail program may send what is in {}", to.name);
                Err(Error::new(Code::Denied, message)
                    .hint("Choose another folder. To send a draft, use mail_draft's action send."))
            }
            _ => Ok(()),
        }
    }

    /// Sent tells whom the person has written to. An agent that could put a draft there could
    /// silence the warning of a first-time recipient.
    fn with_posing_as_sent(&self, mut plan: Plan) -> Plan {
        let to_sent = plan.folders.last().is_some_and(|to| to.role == Some(Role::Sent));
        if plan.moves() && to_sent && self.caller.is_mcp() && self.row.id != "undo" {
            plan.always_asks = true;
            let warning = "Its recipients will then count as people you have written to.";
            plan.warnings.push(warning.into());
        }
        plan
    }

    /// Counts what goes below Trash or Junk, or into a second folder of such a name, as discarded:
    /// servers and mail programs empty those too.
    async fn with_indirect_discards(&self, mut plan: Plan) -> Result<Plan> {
        let moves = plan.moves();
        let (Some(account), Some(to)) = (&plan.account, plan.folders.last()) else {
            return Ok(plan);
        };
        if to.role.is_some() || !(moves || plan.renames()) {
            return Ok(plan);
        }
        let name = Folder::loosely(&to.name);
        let mut discarded =
            name.split('/').next().and_then(Role::of_name).is_some_and(Role::is_discarded);
        if !discarded && name.contains('/') {
            discarded = account.reader()?.folders(Freshness::Known).await?.iter().any(|folder| {
                folder.role.is_some_and(Role::is_discarded)
                    && name.starts_with(&(Folder::loosely(&folder.name) + "/"))
            });
        }
        match (discarded, moves) {
            (true, true) => plan.discards = plan.items.len(),
            (true, false) => plan.effect = Effect::Destructive,
            (false, _) => {}
        }
        Ok(plan)
    }

    /// Marks the destination as shared where only the server can tell: a folder of one's own that
    /// others may read, or a name in a shared namespace that has no folder yet.
    async fn with_hidden_sharing(&self, mut plan: Plan) -> Result<Plan> {
        // It can cost a round trip, and a person who moves mail knows where to.
        let moves = self.caller.is_mcp() && plan.moves();
        if (moves || plan.naming.is_some())
            && let (Some(account), [from @ .., to]) = (&plan.account, plan.folders.as_mut_slice())
            && !to.shared
        {
            to.shared = account.reader()?.widens_readers(from, to).await?;
        }
        // Otherwise an agent could give a shared folder the name of one that it may move mail to.
        if self.caller.is_mcp()
            && plan.renames()
            && let (Some(account), [old, _]) = (&plan.account, plan.folders.as_mut_slice())
        {
            old.shared = old.shared || account.reader()?.widens_readers(&[], old).await?;
        }
        Ok(plan)
    }
}
