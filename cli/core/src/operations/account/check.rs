//! `corr account check`

use crate::collection::{Freshness, Kind};
use crate::mail::ports::Search;
use crate::operations::prelude::*;
use crate::reply::Record;

/// Sign in to an account's servers anew, and say what fails
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Check {
    /// The account's name
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Checked {
    account: String,
    reads: bool,
    sends: bool,
    capabilities: Vec<&'static str>,
}

impl Operation for Check {
    const ID: &str = "account.check";
    const EFFECT: Effect = Effect::Read;
    const NEED: Need = Need::Nothing;
    const EXAMPLES: &[&str] = &["corr account check work"];
}

impl Read for Check {
    type Output = Record<Checked>;

    async fn run(self, cx: &Context) -> Result<Self::Output> {
        let account = cx.account_named(&self.name)?;
        cx.concerns(&account);
        // Warm connections would hide a password that has just been changed to a wrong one.
        let account = cx.host().settings.afresh(&account)?;
        if let Some(hosted) = &account.config.hosted {
            for consent in hosted.consents() {
                let scopes = cx.setup.settings.scopes(&account.name, hosted, consent);
                cx.host().settings.grants().check(&account, consent, &scopes).await?;
            }
        }
        if account.config.serves(Need::Mailbox) {
            account.reader()?.search(&Search::probe()).await?;
        }
        // A grant for IMAP has no scope for SMTP where the policy lets nothing be sent.
        let may_send = |row: &crate::operations::Row| {
            row.need == Need::Sender
                && !cx.policy().verdict(&account.name, row, &cx.caller).denies()
        };
        if account.config.provider(Need::Sender) != "imap"
            || account.config.mail.imap.is_some()
            || crate::operations::TABLE.iter().any(may_send)
        {
            account.check_sender().await?;
        }
        if let Ok(chat) = account.chat() {
            chat.seat().await?;
        }
        for collections in Kind::ALL.into_iter().filter_map(|kind| account.collections(kind).ok()) {
            collections.collections(Freshness::Current).await?;
        }
        let (sends, capabilities) = (account.config.can_send(), account.config.capabilities());
        Ok(Record(Checked { account: account.name, reads: true, sends, capabilities }))
    }
}
