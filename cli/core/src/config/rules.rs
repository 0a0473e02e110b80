//! The rules that a configuration keeps. Those of a vendor's services are in `hosted_rules`.

use std::path::PathBuf;

use super::{AccountConfig, Config, Fault, MailProvider, SecretHandle, one_address};
use crate::operations::Need;
use crate::route::Server;
use crate::{Code, Error, Result, limits};

const MOST_ACCOUNTS: usize = 100;
const LONGEST_NAME: usize = 40;

impl Config {
    pub fn check(&self) -> Result<(), Fault> {
        limits::check("accounts", self.accounts.len(), MOST_ACCOUNTS)
            .map_err(|error| error.hint("Make room with `corr account remove`."))
            .map_err(|error| Fault::at(["accounts"], error))?;
        for (index, (name, account)) in self.accounts.iter().enumerate() {
            let checked = check_name(name).map_err(|error| Fault::at([], error));
            let mut earlier = self.accounts.iter().take(index);
            checked
                .and_then(|()| account.check())
                .and_then(|()| earlier.try_for_each(|other| check_apart((name, account), other)))
                .map_err(|fault| fault.under(["accounts", name]))?;
        }
        Ok(())
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let fits = |c: char| c.is_alphanumeric() || "-_.@".contains(c);
    if name.starts_with(char::is_alphanumeric)
        && name.chars().all(fits)
        && name.chars().count() <= LONGEST_NAME
    {
        return Ok(());
    }
    Err(Error::usage(format!("`{name}` cannot name an account"))
        .hint(format!("Use up to {LONGEST_NAME} letters, digits, dots, dashes or underscores.")))
}

type Named<'a> = (&'a String, &'a AccountConfig);

fn check_apart((name, account): Named, (other_name, other): Named) -> Result<(), Fault> {
    let shared = account.handles().find(|(_, own)| other.handles().any(|(_, their)| their == *own));
    let (key, what, hint) = if name.to_lowercase() == other_name.to_lowercase() {
        (None, "name", "Choose another name.")
    } else if account.id(name) == other.id(other_name) {
        (Some("id"), "id", "Remove the `id` line from the copied account.")
    } else if let Some((key, _)) = shared {
        let hint = "Give each account its own keyring entry or secret command, so that one \
                    server never receives another's password.";
        (Some(key), key.trim_start_matches("hosted."), hint)
    } else {
        return Ok(());
    };
    let message = format!("accounts `{other_name}` and `{name}` would have the same {what}");
    Err(Fault::at(key, Error::new(Code::Conflict, message).hint(hint)))
}

fn refuse(keys: &[&str], message: &str, hint: &str) -> Result<(), Fault> {
    Err(Fault::at(keys.iter().copied(), Error::usage(message).hint(hint)))
}

impl AccountConfig {
    fn check_sources(&self) -> Result<(), Fault> {
        let flags = MailProvider::FLAGS;
        if self.mail.places().count() != usize::from(!self.mail.is_empty()) {
            let hint = format!("Give it one of {flags}, or in the file one of those keys.");
            return refuse(&["mail"], "an account reads its mail from exactly one place", &hint);
        }
        if !self.serves(Need::Account) {
            let hint = format!("Give it {flags}, --caldav, --carddav, --vdir or --provider.");
            return refuse(&[], "the account has no mail, calendar or address book", &hint);
        }
        if self.vdir.is_some() && (self.caldav.is_some() || self.carddav.is_some()) {
            let message = "a vdir and a CalDAV or CardDAV server exclude each other";
            return refuse(&["vdir"], message, "Add the vdir as an account of its own.");
        }
        self.servers().try_for_each(|(keys, url)| {
            Server::configured(keys, url)
                .map(drop)
                .map_err(|error| Fault::at(keys.iter().copied(), error))
        })
    }

    fn check(&self) -> Result<(), Fault> {
        let mail = &self.mail;
        one_address(&self.address).map_err(|error| Fault::at(["address"], error))?;
        self.identities().map_err(|error| Fault::at(["aliases"], error))?;
        self.hosted.iter().try_for_each(|hosted| hosted.check(self))?;
        self.check_sources()?;
        if let Some((key, _)) =
            self.handles().skip(1).find(|(_, h)| self.secret.as_ref() == Some(h))
        {
            let hint = "Give each its own keyring entry or command.";
            return refuse(
                &[key],
                "the vendor would get the password of the account's servers",
                hint,
            );
        }
        for (keys, user) in [
            (&["user"][..], &self.user),
            (&["mail", "smtp_user"], &mail.smtp_user),
            (&["dav_user"], &self.dav_user),
        ] {
            if user.as_ref().is_some_and(|user| user.is_empty() || user.contains(char::is_control))
            {
                let message = "the user name is empty or holds a control character";
                return refuse(keys, message, "Leave it out to sign in with the address.");
            }
        }
        let (reader, folder) = mail.folder().unzip();
        for (keys, path) in [
            (reader.map_or(&[][..], |provider| &provider.keys), folder),
            (&["vdir"], self.vdir.as_deref()),
            (&["ca_file"], self.ca_file.as_deref()),
            (&["pin_cert"], self.pin_cert.as_deref()),
        ] {
            // The daemon has no working directory that the person could mean.
            if path.is_some_and(|path| !path.is_absolute() && !path.starts_with("~")) {
                let hint = "Write the whole path, or one that starts with ~/.";
                return refuse(keys, "the path is empty or relative", hint);
            }
        }
        if self.ca_file.is_some() && self.pin_cert.is_some() {
            let message = "a CA file and a pinned certificate exclude each other";
            return refuse(&["pin_cert"], message, "Keep one of them.");
        }
        match &self.secret {
            None if self.servers().next().is_some() => {
                refuse(&[], "the account has a server but no `secret`", SecretHandle::FORMS)
            }
            Some(SecretHandle::Command(command))
                if !command.first().is_some_and(|program| PathBuf::from(program).is_absolute()) =>
            {
                let message = "the secret command does not start with an absolute path";
                refuse(&["secret"], message, SecretHandle::FORMS)
            }
            _ => Ok(()),
        }
    }
}
