//! The policy file and its overlay, as they are written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::Fault;
use crate::mail::{Address, Folder};
use crate::operations::{self, Effect, Need};
use crate::{Error, Result};

const LONGEST_WAIT_SECONDS: u32 = 3600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Deny,
    Ask,
    Allow,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Reads and undoable writes run; the rest asks.
    Standard,
    /// Only reads.
    ReadOnly,
    /// Reads, and writing drafts.
    DraftsOnly,
}

/// Rules for one account.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub preset: Option<Preset>,
    #[serde(default, deserialize_with = "rules")]
    pub operations: BTreeMap<String, Rule>,
    /// The only folders that may be read or changed.
    pub folders: Option<Vec<String>>,
    /// The only addresses, or `@domain`s, that may be written to.
    pub recipients: Option<Vec<String>>,
    /// Until this is set, no rule or preset lets chat be used.
    #[serde(default)]
    pub chat: bool,
    /// Whether agents may search and read what was imported.
    #[serde(default)]
    pub imported: bool,
    /// The only chat conversations that may be read or written in.
    pub conversations: Option<Vec<String>>,
}

/// The only folders that files come from and go to over MCP.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileFolders {
    pub attach_from: Vec<PathBuf>,
    pub save_to: Vec<PathBuf>,
}

impl FileFolders {
    /// Whether every folder that `other` lists is still listed.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.attach_from.iter().all(|folder| self.attach_from.contains(folder))
            && other.save_to.iter().all(|folder| self.save_to.contains(folder))
    }
}

// The top level repeats `Section`'s fields because serde cannot both flatten and refuse unknown keys.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    #[serde(skip_serializing)]
    pub version: u32,
    pub(super) preset: Option<Preset>,
    #[serde(default, deserialize_with = "rules")]
    pub(super) operations: BTreeMap<String, Rule>,
    folders: Option<Vec<String>>,
    recipients: Option<Vec<String>>,
    approval_seconds: Option<u32>,
    #[serde(default)]
    pub files: FileFolders,
    #[serde(default)]
    pub accounts: BTreeMap<String, Section>,
}

impl Policy {
    pub const VERSION: u32 = 1;

    /// The same policy, with the defaults that its file leaves unsaid.
    pub(crate) fn spelt_out(&self) -> Self {
        let preset = self.preset.or(Some(Preset::Standard));
        Self { preset, approval_seconds: Some(self.approval_seconds()), ..self.clone() }
    }

    pub fn check(&self) -> Result<(), Fault> {
        if self.approval_seconds.is_some_and(|wait| !(1..=LONGEST_WAIT_SECONDS).contains(&wait)) {
            let message = format!("`approval_seconds` must be from 1 to {LONGEST_WAIT_SECONDS}");
            return Err(Fault::at(["approval_seconds"], Error::usage(message)));
        }
        for (key, paths) in
            [("attach_from", &self.files.attach_from), ("save_to", &self.files.save_to)]
        {
            if let Some(path) = paths.iter().find(|p| !p.is_absolute() && !p.starts_with("~")) {
                let error = Error::usage(format!("`{}` is a relative path", path.display()));
                return Err(Fault::at(["files", key], error.hint("Start it with / or ~/.")));
            }
        }
        check_rules(&self.operations, self.recipients.as_deref())?;
        self.accounts.iter().try_for_each(|(name, section)| {
            check_rules(&section.operations, section.recipients.as_deref())
                .map_err(|fault| fault.under(["accounts", name]))
        })
    }

    /// How long a write waits for its approval.
    pub(crate) fn approval_seconds(&self) -> u32 {
        self.approval_seconds.unwrap_or(LONGEST_WAIT_SECONDS)
    }

    pub(crate) fn folders(&self, account: &str) -> Option<&[String]> {
        self.accounts.get(account).and_then(|s| s.folders.as_deref()).or(self.folders.as_deref())
    }

    pub(crate) fn recipients(&self, account: &str) -> Option<&[String]> {
        let own = self.accounts.get(account).and_then(|section| section.recipients.as_deref());
        own.or(self.recipients.as_deref())
    }

    pub(crate) fn conversations(&self, account: &str) -> Option<&[String]> {
        self.accounts.get(account)?.conversations.as_deref()
    }

    pub(crate) fn shares_imports(&self, account: &str) -> bool {
        self.accounts.get(account).is_some_and(|section| section.imported)
    }

    /// Whether the service is one that needs no enabling, or has been enabled.
    pub(crate) fn enables(&self, account: &str, need: Need) -> bool {
        need != Need::Chat || self.accounts.get(account).is_some_and(|section| section.chat)
    }

    /// Whether `folder`, which is one of `folders` or about to be, may be used.
    pub(crate) fn admits_folder(&self, account: &str, folder: &Folder, folders: &[Folder]) -> bool {
        let names = |name: &String| match Folder::find(folders, name) {
            Some(found) => found.key == folder.key,
            None => name.to_lowercase() == folder.name.to_lowercase(),
        };
        self.folders(account).is_none_or(|allowed| allowed.iter().any(names))
    }

    pub(crate) fn admits_recipient(&self, account: &str, recipient: &Address) -> bool {
        // Servers may pass `a%b@c`, `b!a@c` and `"a@b"@c` on to domain b (RFC 1123 §5.2.16).
        let local = recipient.address.rsplit_once('@').unwrap_or_default().0;
        let routes_on = local.contains(['%', '!', '@']);
        let covers = |entry: &String| match recipient_pattern(entry) {
            Ok((address, true)) => {
                !routes_on && address.domain().eq_ignore_ascii_case(recipient.domain())
            }
            Ok((address, false)) => address.key() == recipient.key(),
            Err(_) => false,
        };
        self.recipients(account).is_none_or(|allowed| allowed.iter().any(covers))
    }
}

/// Without quotes, `mail.send = "ask"` is a nested table in TOML. It means the same as with them.
fn rules<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Rule>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a rule is \"allow\", \"ask\" or \"deny\"")]
    enum Node {
        Rule(Rule),
        Group(#[serde(deserialize_with = "rules")] BTreeMap<String, Rule>),
    }
    let mut flat = BTreeMap::new();
    for (name, node) in BTreeMap::<String, Node>::deserialize(deserializer)? {
        let rules = match node {
            Node::Rule(rule) => vec![(name, rule)],
            Node::Group(group) => {
                group.into_iter().map(|(id, rule)| (format!("{name}.{id}"), rule)).collect()
            }
        };
        for (id, rule) in rules {
            if flat.insert(id.clone(), rule).is_some() {
                return Err(serde::de::Error::custom(format!("`{id}` has two rules")));
            }
        }
    }
    Ok(flat)
}

/// An entry of `recipients`, and whether it stands for its whole domain.
fn recipient_pattern(entry: &str) -> Result<(Address, bool)> {
    let domain = entry.trim().trim_start_matches('*').strip_prefix('@');
    let address = domain.map_or_else(|| entry.to_owned(), |domain| format!("anyone@{domain}"));
    match Address::parse_list(&address).as_deref() {
        Ok([address]) => Ok((address.clone(), domain.is_some())),
        _ => Err(Error::usage(format!("`{entry}` is neither an address nor a domain"))
            .hint("Write \"ana@example.org\", or \"@example.org\" for a whole domain.")),
    }
}

fn check_rules(rules: &BTreeMap<String, Rule>, recipients: Option<&[String]>) -> Result<(), Fault> {
    for entry in recipients.unwrap_or_default() {
        recipient_pattern(entry).map_err(|error| Fault::at(["recipients"], error))?;
    }
    for (id, rule) in rules {
        let fault = |error| Fault::at(["operations", id.as_str()], error);
        let row = operations::governed(id).map_err(fault)?;
        if row.effect == Effect::Read && *rule == Rule::Ask {
            let error = Error::usage(format!("`{id}` only reads, so there is nothing to approve"));
            return Err(fault(error.hint("Use \"allow\" or \"deny\".")));
        }
    }
    Ok(())
}

/// The "always allow this" answers. They turn `ask` into `allow`, and never `deny`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    pub version: u32,
    #[serde(default)]
    pub always: Vec<Standing>,
}

impl Overlay {
    pub const VERSION: u32 = 1;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Standing {
    /// The account's opaque id.
    pub account: String,
    pub operation: String,
    pub effect: Effect,
    /// It covers writes that go to none but these.
    pub recipients: Vec<String>,
}

/// What the flags of `corr mcp serve` take away from the policy.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Narrowing {
    pub preset: Option<Preset>,
    /// The only account that the caller sees.
    pub account: Option<String>,
    pub deny: Vec<String>,
}
