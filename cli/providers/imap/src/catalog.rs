//! An account's folders, and the translation between the server's names and people's.

use std::collections::HashMap;

use corr_core::mail::{Folder, FolderKey, Role};
use corr_core::text::clean;
use corr_core::{Code, Error, Result};
use corr_formats::utf7;

use crate::protocol::{Capabilities, Listed, Namespaces};
use crate::session::INBOX;

/// RFC 6154. Gmail names these folders in the account's language, so only the attribute tells.
const SPECIAL_USES: [(&str, Role); 6] = [
    (r"\drafts", Role::Drafts),
    (r"\sent", Role::Sent),
    (r"\archive", Role::Archive),
    (r"\all", Role::All),
    (r"\junk", Role::Junk),
    (r"\trash", Role::Trash),
];

/// A folder, with its name as the server spells it.
#[derive(Clone)]
pub(crate) struct Mailbox {
    pub(crate) name: String,
    pub(crate) folder: Folder,
}

pub(crate) struct Catalog {
    pub(crate) capabilities: Capabilities,
    pub(crate) namespaces: Namespaces,
    /// Those with a role first, then by name.
    pub(crate) folders: Vec<Folder>,
    /// Every line of LIST, also those that can hold no messages.
    pub(crate) listed: Vec<Listed>,
    names: HashMap<FolderKey, String>,
}

impl Catalog {
    pub(crate) fn new(
        capabilities: Capabilities,
        namespaces: Namespaces,
        listed: Vec<Listed>,
    ) -> Self {
        let mut catalog =
            Self { capabilities, namespaces, folders: Vec::new(), listed, names: HashMap::new() };
        catalog.listed.sort_by(|one, other| one.name.cmp(&other.name));
        catalog.listed.dedup_by(|one, other| one.name == other.name);
        for listed in &catalog.listed {
            let has = |wanted: &str| listed.attributes.iter().any(|attribute| attribute == wanted);
            if has(r"\noselect") || has(r"\nonexistent") {
                continue;
            }
            let mut folder = catalog.describe(&listed.name, listed.separator);
            let uses = SPECIAL_USES.iter().filter(|(name, _)| has(name)).map(|(_, role)| *role);
            let mut roles = (listed.name == INBOX).then_some(Role::Inbox).into_iter().chain(uses);
            folder.role = roles.find(|role| !folder.shared && !catalog.has_role(*role));
            catalog.names.insert(folder.key.clone(), listed.name.clone());
            catalog.folders.push(folder);
        }
        Folder::guess_roles(&mut catalog.folders);
        let order =
            |folder: &Folder| (folder.role.is_none(), folder.role, folder.name.to_lowercase());
        catalog.folders.sort_by_cached_key(order);
        catalog
    }

    pub(crate) fn mailbox(&self, key: &FolderKey) -> Option<Mailbox> {
        let folder = self.folders.iter().find(|folder| folder.key == *key)?;
        Some(Mailbox { name: self.name_of(key)?.to_owned(), folder: folder.clone() })
    }

    pub(crate) fn name_of(&self, key: &FolderKey) -> Option<&str> {
        self.names.get(key).map(String::as_str)
    }

    fn has_role(&self, role: Role) -> bool {
        Folder::with_role(&self.folders, role).is_some()
    }

    /// Whether folders are only labels on one store, as on Gmail and Proton.
    pub(crate) fn has_labels(&self) -> bool {
        self.capabilities.is_gmail() || self.has_role(Role::All)
    }

    /// What stands between the levels of a name.
    pub(crate) fn separator(&self) -> Option<char> {
        let inbox = self.listed.iter().filter(|listed| listed.name == INBOX);
        inbox.chain(&self.listed).find_map(|listed| listed.separator)
    }

    /// What follows `parent` in `name`, if `name` is that folder or lies below it.
    pub(crate) fn below<'a>(&self, parent: &str, name: &'a str) -> Option<&'a str> {
        name.strip_prefix(parent)
            .filter(|rest| rest.is_empty() || rest.chars().next() == self.separator())
    }

    /// The folder of this server's name, without a role.
    pub(crate) fn describe(&self, name: &str, separator: Option<char>) -> Folder {
        let shared = self.is_shared(name);
        let own = name.strip_prefix(self.prefix()).filter(|rest| !shared && !rest.is_empty());
        let decoded = utf7::decode(own.unwrap_or(name));
        let shown =
            clean(&decoded).replace(separator.unwrap_or('/'), "/").replace(['\n', '\t'], " ");
        Folder { key: FolderKey::of_name(name), name: shown, role: None, shared, counts: None }
    }

    /// The server's spelling of a name that a person gave.
    pub(crate) fn spell(&self, name: &str) -> Result<String> {
        let refuse = |cause: &str| {
            Err(Error::usage(format!("a folder's name {cause}")).hint("Choose another name."))
        };
        if name.split('/').any(|level| matches!(level.trim(), "" | "." | "..")) {
            return refuse("needs text between its slashes");
        }
        if name.contains(char::is_control) || name.contains(['*', '%']) {
            return refuse("cannot hold *, % or a control character");
        }
        let spelled = match self.separator() {
            Some('/') | None => utf7::encode(name),
            Some(separator) if name.contains(separator) => {
                return refuse(&format!("cannot hold \"{separator}\" on this server"));
            }
            Some(separator) => utf7::encode(&name.replace('/', &separator.to_string())),
        };
        if spelled.eq_ignore_ascii_case(INBOX) {
            return Err(name_taken());
        }
        // Courier refuses any name outside `INBOX.` as a "nonexistent namespace" (RFC 2342, 5).
        let mut shared = self.namespaces.shared.iter().filter(|prefix| !prefix.is_empty());
        let prefix =
            if shared.any(|prefix| spelled.starts_with(prefix)) { "" } else { self.prefix() };
        Ok(format!("{prefix}{spelled}"))
    }

    fn prefix(&self) -> &str {
        self.namespaces.personal.first().map_or("", String::as_str)
    }

    /// The longest prefix that fits decides, since either kind may be empty.
    pub(crate) fn is_shared(&self, name: &str) -> bool {
        let longest = |prefixes: &[String]| {
            let fits = |prefix: &&String| {
                name.starts_with(*prefix)
                    || prefix.strip_prefix(name).is_some_and(|end| end.chars().eq(self.separator()))
            };
            prefixes.iter().filter(fits).map(String::len).max()
        };
        name != INBOX && longest(&self.namespaces.shared) > longest(&self.namespaces.personal)
    }
}

pub(crate) fn name_taken() -> Error {
    Error::new(Code::Conflict, "a folder of that name exists already").hint("Choose another name.")
}

pub(crate) fn no_such_folder() -> Error {
    Error::new(Code::NotFound, "the folder is gone: it was deleted or renamed")
        .hint("List the folders to see which exist.")
}
