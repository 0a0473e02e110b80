//! Changes the settings files while keeping the person's comments and order.

use corr_core::config::AccountConfig;
use corr_core::host::SettingsChange;
use corr_core::monitor::Monitors;
use corr_core::{Code, Error, Result};
use corr_local::Home;
use toml_edit::{DocumentMut, Item, Key, Table, TableLike};

use super::Texts;

impl Texts {
    /// The files as they would be after the change, which are sure to be valid.
    pub(crate) fn changed(&self, home: &Home, change: &SettingsChange) -> Result<Self> {
        let mut settings = self.parse(home)?;
        let accounts = &mut settings.config.accounts;
        let [mut config, mut policy, mut overlay, mut monitors] = self.0.clone();
        let taken = |name: &str| {
            Error::new(Code::Conflict, format!("there already is an account named `{name}`"))
                .hint("Choose another name, or remove that account first.")
        };
        let missing =
            |name: &str| Error::new(Code::NotFound, format!("no account is named `{name}`"));
        match change {
            SettingsChange::Overlay(new) => {
                overlay = toml_edit::ser::to_string_pretty(new).map_err(failed)?
            }
            SettingsChange::Monitor { account, before, after } => {
                // An approval that comes late must not bring back a consent that was withdrawn.
                if settings.monitors.accounts.remove(account).as_ref() != before.as_deref()
                    || !accounts.iter().any(|(name, known)| known.id(name) == *account)
                {
                    let message = "the monitor has changed since the preview";
                    return Err(Error::new(Code::Conflict, message).hint("Run the command again."));
                }
                let after = after.as_deref().map(|monitor| (account.clone(), monitor.clone()));
                settings.monitors.accounts.extend(after);
                monitors = monitors_text(&mut settings.monitors)?;
            }
            _ if home.is_demo() => {
                return Err(Error::new(Code::Unsupported, "the demo has only its sample account")
                    .hint("Leave out --demo to work on your own."));
            }
            SettingsChange::AddAccount { name, account } => {
                accounts
                    .insert(name.clone(), (**account).clone())
                    .map_or(Ok(()), |_| Err(taken(name)))?;
                let mut table = toml_edit::ser::to_document(account).map_err(failed)?.into_table();
                for key in ["mail", "hosted"] {
                    if let Some(route) = table.remove(key).and_then(|route| route.into_table().ok())
                    {
                        table.insert(key, route.into());
                    }
                }
                config = at_least(account.version(), &config)?;
                config = edited(&config, true, |all| drop(all.insert(name, table.into())))?;
            }
            SettingsChange::Connect { name, account } => {
                accounts.insert(name.clone(), (**account).clone()).ok_or_else(|| missing(name))?;
                config = connected(&config, name, account)?;
            }
            SettingsChange::RenameAccount { from, to } => {
                let account = accounts.remove(from).ok_or_else(|| missing(from))?;
                // The id may so far have followed from the name.
                let id = account.id(from);
                accounts.insert(to.clone(), account).map_or(Ok(()), |_| Err(taken(to)))?;
                config = edited(&config, false, |all| {
                    rename(all, from, to);
                    if let Some(table) = all.get_mut(to).and_then(Item::as_table_like_mut) {
                        table.entry("id").or_insert(toml_edit::value(id));
                    }
                })?;
                if from != to && settings.policy.accounts.contains_key(to) {
                    return Err(Error::new(
                        Code::Conflict,
                        format!("the policy already has rules for `{to}`"),
                    )
                    .hint("Remove them, or choose another name."));
                }
                policy = edited(&policy, false, |all| rename(all, from, to))?;
            }
            SettingsChange::Chat { name, is_enabled } => {
                accounts.get(name).ok_or_else(|| missing(name))?;
                policy = with_chat(&policy, name, *is_enabled)?;
            }
            SettingsChange::RemoveAccount { name } => {
                let id = accounts.remove(name).ok_or_else(|| missing(name))?.id(name);
                config = edited(&config, false, |all| drop(all.remove(name)))?;
                policy = edited(&policy, false, |all| drop(all.remove(name)))?;
                if settings.monitors.accounts.remove(&id).is_some() {
                    monitors = monitors_text(&mut settings.monitors)?;
                }
                if settings.overlay.always.iter().any(|standing| standing.account == id) {
                    settings.overlay.always.retain(|standing| standing.account != id);
                    overlay =
                        toml_edit::ser::to_string_pretty(&settings.overlay).map_err(failed)?;
                }
            }
        }
        // Checked on the model first, because a line number would point into a file that does not exist.
        settings.config.check().map_err(|fault| fault.error)?;
        let changed = Self([config, policy, overlay, monitors]);
        changed.parse(home)?;
        Ok(changed)
    }
}

fn monitors_text(monitors: &mut Monitors) -> Result<String> {
    monitors.version = Monitors::VERSION;
    toml_edit::ser::to_string_pretty(monitors).map_err(failed)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::local("change the settings", cause)
}

/// The text with the account's keys for calendars, address books and its vendor as they are in `account`.
fn connected(text: &str, name: &str, account: &AccountConfig) -> Result<String> {
    let new = toml_edit::ser::to_document(account).map_err(failed)?;
    edited(&at_least(account.version(), text)?, false, |all| {
        let Some(table) = all.get_mut(name).and_then(Item::as_table_like_mut) else { return };
        for key in ["caldav", "carddav", "dav_user", "vdir"] {
            match new.get(key) {
                Some(value) if table.get(key).and_then(Item::as_str) == value.as_str() => {}
                Some(value) => set(table, key, value.clone()),
                None => drop(table.remove(key)),
            }
        }
        if let Some(hosted) = new.get("hosted").and_then(Item::as_table_like) {
            let old = table.entry("hosted").or_insert(toml_edit::table());
            if let Some(old) = old.as_table_like_mut() {
                replace_values(old, hosted);
            }
        }
        if let Some(secret) = new.get("secret") {
            table.entry("secret").or_insert(secret.clone());
        }
    })
}

/// The policy's text with chat enabled for the account, or no longer.
fn with_chat(text: &str, name: &str, is_enabled: bool) -> Result<String> {
    edited(&at_least(1, text)?, is_enabled, |all| {
        if is_enabled && !all.contains_key(name) {
            all.insert(name, Table::new().into());
        }
        match all.get_mut(name).and_then(Item::as_table_like_mut) {
            Some(section) if is_enabled => set(section, "chat", toml_edit::value(true)),
            Some(section) => drop(section.remove("chat")),
            None => {}
        }
    })
}

/// Gives `old` exactly the values of `new`.
fn replace_values(old: &mut dyn TableLike, new: &dyn TableLike) {
    let gone = old.iter().map(|(key, _)| key.to_owned()).filter(|key| !new.contains_key(key));
    for key in gone.collect::<Vec<_>>() {
        old.remove(&key);
    }
    for (key, value) in new.iter() {
        set(old, key, value.clone());
    }
}

/// A key that exists keeps its place and its comments.
fn set(table: &mut dyn TableLike, key: &str, mut value: Item) {
    let Some(slot) = table.get_mut(key) else { return drop(table.insert(key, value)) };
    if let (Some(was), Some(value)) = (slot.as_value(), value.as_value_mut()) {
        *value.decor_mut() = was.decor().clone();
    }
    *slot = value;
}

/// The text with a version no lower than this. It rises only when needed, so that an older corr can
/// still read the file, and says why where it cannot.
fn at_least(version: u32, text: &str) -> Result<String> {
    let mut document = document(text)?;
    let Some(stated) = document.get_mut("version").and_then(Item::as_value_mut) else {
        return Ok(format!("version = {version}\n{text}"));
    };
    if stated.as_integer() >= Some(version.into()) {
        return Ok(text.to_owned());
    }
    let decor = stated.decor().clone();
    *stated = i64::from(version).into();
    *stated.decor_mut() = decor;
    Ok(document.to_string())
}

fn document(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| failed(error.message()))
}

/// The text after `edit` has worked on its `accounts` table, which is made only with `create`.
fn edited(text: &str, create: bool, edit: impl FnOnce(&mut dyn TableLike)) -> Result<String> {
    let mut document = document(text)?;
    if create && !document.contains_key("accounts") {
        let mut accounts = Table::new();
        accounts.set_implicit(true);
        document.insert("accounts", accounts.into());
    }
    let before = document.to_string();
    document.get_mut("accounts").and_then(Item::as_table_like_mut).map(edit);
    let after = document.to_string();
    Ok(if after == before { text.to_owned() } else { after })
}

/// The entry keeps its place and its comments.
fn rename(table: &mut dyn TableLike, from: &str, to: &str) {
    let entries = table.iter().filter_map(|(name, _)| table.get_key_value(name));
    let entries: Vec<_> = entries.map(|(key, item)| (key.clone(), item.clone())).collect();
    table.clear();
    for (mut key, item) in entries {
        if key.get() == from {
            key = Key::new(to).with_leaf_decor(key.leaf_decor().clone());
        }
        table.entry_format(&key).or_insert(item);
    }
}
