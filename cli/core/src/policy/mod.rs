//! Decides whether an operation runs, asks or is refused. `docs/policy.md` is its manual.

mod chat;
mod file;

pub use file::{FileFolders, Narrowing, Overlay, Policy, Preset, Rule, Section, Standing};

use crate::config::AccountConfig;
use crate::host::Settings;
use crate::operations::{Effect, Need, Row};
use crate::request::Caller;
use crate::{Code, Error};

/// Why the guard decided as it did. The audit records it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    Default,
    Rule,
    Preset,
    ServerFlag,
    Overlay,
    NotEnabled,
    CliOnly,
    AllowList,
    /// A refusal that no policy can lift, such as that of a private key.
    SafetyRule,
    SettingsChanged,
    ApproveFlag,
    Terminal,
    Host,
    Dialog,
}

impl Reason {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Rule => "rule",
            Self::Preset => "preset",
            Self::ServerFlag => "server_flag",
            Self::Overlay => "overlay",
            Self::NotEnabled => "not_enabled",
            Self::CliOnly => "cli_only",
            Self::AllowList => "allow_list",
            Self::SafetyRule => "safety_rule",
            Self::SettingsChanged => "settings_changed",
            Self::ApproveFlag => "approve_flag",
            Self::Terminal => "person_terminal",
            Self::Host => "person_host",
            Self::Dialog => "person_dialog",
        }
    }
}

/// What the policy says of an operation. Without a rule, the write's effect decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub(crate) rule: Option<Rule>,
    pub(crate) reason: Reason,
}

impl Verdict {
    const DEFAULT: Self = Self { rule: None, reason: Reason::Default };

    fn deny(reason: Reason) -> Self {
        Self { rule: Some(Rule::Deny), reason }
    }

    pub(crate) fn denies(self) -> bool {
        self.rule == Some(Rule::Deny)
    }

    pub(crate) fn refusal(self, row: &Row, account: &str) -> Error {
        if self.reason == Reason::NotEnabled {
            return Error::new(
                Code::Denied,
                format!("chat is not enabled for account `{account}`"),
            )
            .hint(format!("Its owner can run `corr chat enable {account}` in a terminal."));
        }
        let (id, cause) = (
            row.id,
            match self.reason {
                Reason::ServerFlag => "a flag of `corr mcp serve`",
                Reason::Preset => "the policy's `preset`",
                _ => "a rule under the policy's [operations]",
            },
        );
        Error::new(Code::Denied, format!("{cause} denies `{id}` for account `{account}`"))
            .hint("Only the account's owner can change that; `corr policy` shows where.")
    }
}

impl Preset {
    fn denies(self, row: &Row, caller: &Caller) -> bool {
        // Saving an attachment changes no account, so a person may still do it.
        let harmless = row.effect == Effect::Read || (row.id == "mail.save" && !caller.is_mcp());
        match self {
            Self::Standard => false,
            Self::ReadOnly => !harmless,
            Self::DraftsOnly => !(harmless || row.is_drafting()),
        }
    }
}

impl Policy {
    /// The most specific rule wins: the account's rule, its preset, the general rule, the general
    /// preset. A server's flags, and a service that is not enabled, deny before all of them.
    pub(crate) fn verdict(&self, account: &str, row: &Row, caller: &Caller) -> Verdict {
        if let Caller::Mcp { narrowing, .. } = caller
            && (narrowing.preset.is_some_and(|preset| preset.denies(row, caller))
                || narrowing.deny.iter().any(|id| id == row.id || Some(id.as_str()) == row.kind_of))
        {
            return Verdict::deny(Reason::ServerFlag);
        }
        if !self.enables(account, row.need) {
            return Verdict::deny(Reason::NotEnabled);
        }
        let section = self.accounts.get(account);
        let general_preset = self.preset.filter(|_| section.is_none_or(|s| s.preset.is_none()));
        let levels = section.map(|section| (&section.operations, section.preset));
        // Restricting `mail.send` restricts every way to send, but no rule for it opens another.
        let mut broader = None;
        let by_rule = |rule| Verdict { rule: Some(rule), reason: Reason::Rule };
        for (rules, preset) in levels.into_iter().chain([(&self.operations, general_preset)]) {
            match rules.get(row.id) {
                Some(Rule::Allow) if broader == Some(Rule::Ask) => break,
                Some(rule) => return by_rule(*rule),
                None if preset.is_some_and(|preset| preset.denies(row, caller)) => {
                    return Verdict::deny(Reason::Preset);
                }
                None => broader = broader.or(row.kind_of.and_then(|id| rules.get(id).copied())),
            }
            if broader == Some(Rule::Deny) {
                break;
            }
        }
        broader.filter(|rule| *rule != Rule::Allow).map_or(Verdict::DEFAULT, by_rule)
    }
}

impl Caller {
    /// The account that a server's flag limits it to.
    pub(crate) fn only_account(&self) -> Option<&str> {
        match self {
            Self::Mcp { narrowing, .. } => narrowing.account.as_deref(),
            Self::Cli => None,
        }
    }

    pub(crate) fn sees(&self, account: &str) -> bool {
        self.only_account().is_none_or(|only| only.to_lowercase() == account.to_lowercase())
    }
}

impl Settings {
    /// A misspelt name would leave an account without the rules meant for it, so while the policy
    /// in `file` has one, no account can be used.
    pub fn check_sections(&self, file: &std::path::Path) -> crate::Result<()> {
        let mut sections = self.policy.accounts.keys();
        sections.find(|name| !self.config.accounts.contains_key(*name)).map_or(Ok(()), |name| {
            Err(Error::new(Code::Config, format!("the policy names an unknown account, `{name}`"))
                .hint(format!("Correct or remove [accounts.{name}] in {}.", file.display())))
        })
    }

    /// Whether the caller could use this operation on some account.
    pub fn offers(&self, row: &Row, caller: &Caller) -> bool {
        if self.offers_on_imports(row, caller) {
            return true;
        }
        let mut accounts = self.config.accounts.iter();
        // A model pays for every tool in every conversation, and with mail alone a tool that draws
        // on several services adds little.
        let has_more = |(name, account): (&String, &AccountConfig)| {
            let has_chat =
                row.draws_on.contains(&Need::Chat) && self.has(name, account, Need::Chat);
            caller.sees(name) && (account.has_collections() || has_chat)
        };
        let is_monitored = |(name, account): (&String, &AccountConfig)| {
            self.monitors.accounts.contains_key(&account.id(name))
                && self.offers_on(name, account, row, caller)
        };
        if row.needs_monitor {
            return accounts.any(is_monitored);
        }
        if !row.draws_on.is_empty() && !accounts.clone().any(has_more) {
            return false;
        }
        row.need == Need::Nothing
            || accounts.any(|(name, account)| self.offers_on(name, account, row, caller))
    }

    /// Whether the account has the service, ready for use.
    pub(crate) fn has(&self, name: &str, account: &AccountConfig, need: Need) -> bool {
        account.serves(need)
            && (need != Need::Sender || account.can_send())
            && self.policy.enables(name, need)
    }

    pub(crate) fn offers_on(
        &self,
        name: &str,
        account: &AccountConfig,
        row: &Row,
        caller: &Caller,
    ) -> bool {
        let has = |need: &Need| self.has(name, account, *need);
        let lacks_folder =
            row.need == Need::SaveFolder && caller.is_mcp() && self.policy.files.save_to.is_empty();
        let equipped = has(&row.need)
            && !lacks_folder
            && (row.draws_on.is_empty() || row.draws_on.iter().any(has));
        equipped && caller.sees(name) && !self.policy.verdict(name, row, caller).denies()
    }
}

#[cfg(test)]
mod tests;
