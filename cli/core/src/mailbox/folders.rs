//! Finding folders as the policy allows, and the writes that change them.

use std::sync::Arc;

use async_trait::async_trait;

use crate::account::Account;
use crate::guard::{Action, Approved, Context, Naming, Outcome, Plan};
use crate::mail::ports::Freshness;
use crate::mail::{Folder, FolderKey, Role};
use crate::operations::Effect;
use crate::reply::Details;
use crate::store::Inverse;
use crate::{Code, Error, Result, digest, text};

const LONGEST_NAME: usize = 255;

/// The folders that the policy lets the caller use.
pub(crate) async fn folders(
    cx: &Context,
    account: &Account,
    freshness: Freshness,
) -> Result<Vec<Folder>> {
    let all = account.reader()?.folders(freshness).await?;
    Ok(admitted_folders(cx, account, &all).cloned().collect())
}

pub(crate) fn admitted_folders<'a>(
    cx: &'a Context,
    account: &'a Account,
    all: &'a [Folder],
) -> impl Iterator<Item = &'a Folder> {
    all.iter().filter(|folder| cx.policy().admits_folder(&account.name, folder, all))
}

/// Picks a folder from the list as last seen, and asks the provider only if it is not there.
async fn pick(
    account: &Account,
    choose: impl Fn(&[Folder]) -> Option<&Folder>,
) -> Result<(Option<Folder>, Vec<Folder>)> {
    let mut all = account.reader()?.folders(Freshness::Known).await?;
    if choose(&all).is_none() {
        all = account.reader()?.folders(Freshness::Current).await?;
    }
    Ok((choose(&all).cloned(), all))
}

fn admitted(cx: &Context, account: &Account, folder: Folder, all: &[Folder]) -> Result<Folder> {
    if cx.policy().admits_folder(&account.name, &folder, all) {
        return Ok(folder);
    }
    Err(cx.not_listed(&format!("folder `{}`", folder.name), "folders"))
}

pub(crate) async fn find_folder(
    cx: &Context,
    account: &Account,
    key: &FolderKey,
) -> Result<Folder> {
    let (found, all) = pick(account, |all| all.iter().find(|folder| folder.key == *key)).await?;
    admitted(cx, account, found.ok_or_else(Error::gone)?, &all)
}

pub(crate) async fn named_folder(cx: &Context, account: &Account, name: &str) -> Result<Folder> {
    match pick(account, |all| Folder::find(all, name.trim())).await? {
        (Some(folder), all) => admitted(cx, account, folder, &all),
        (None, _) => Err(no_such_folder(name, &folders(cx, account, Freshness::Known).await?)),
    }
}

pub(super) fn no_such_folder(name: &str, folders: &[Folder]) -> Error {
    let error = Error::new(Code::NotFound, format!("there is no folder named `{name}`"));
    let lower = name.to_lowercase();
    let distance = |folder: &Folder| {
        let known = folder.name.to_lowercase();
        if known.ends_with(&format!("/{lower}")) { 0 } else { strsim::osa_distance(&known, &lower) }
    };
    // Two changes turn any short name into any other.
    let near = lower.chars().count().div_ceil(3).min(2);
    let distances = folders.iter().map(|folder| (distance(folder), folder));
    match distances.filter(|(distance, _)| *distance <= near).min_by_key(|(distance, _)| *distance)
    {
        Some((_, near)) => error.hint(format!("Did you mean `{}`?", near.name)),
        None => {
            error.hint("`corr mail folders` lists them, and `corr mail folder create` adds one.")
        }
    }
}

/// A name for a new folder, without the slashes and spaces that people leave around it.
pub(crate) fn check_folder_name(name: &str) -> Result<String> {
    let name = name.trim().trim_matches('/');
    let bad_level = |level: &str| matches!(level.trim(), "" | "." | "..");
    if name.len() > LONGEST_NAME || name.split('/').any(bad_level) || text::clean_line(name) != name
    {
        return Err(Error::usage("that cannot name a folder").hint(format!(
            "Use up to {LONGEST_NAME} bytes of plain text, with / between levels."
        )));
    }
    Ok(name.to_owned())
}

/// Where messages go. A folder for a role is made when it is first needed.
#[derive(Debug, Clone)]
pub(crate) struct Destination {
    pub(crate) folder: Folder,
    exists: bool,
}

impl Destination {
    pub(crate) fn existing(folder: Folder) -> Self {
        Self { folder, exists: true }
    }

    pub(crate) async fn for_role(account: &Account, role: Role) -> Result<Self> {
        // Where there is an All Mail view, archiving means leaving a message only there.
        let stand_in = if role == Role::Archive { Role::All } else { role };
        let found =
            pick(account, |all| Folder::with_role(all, role).or(Folder::with_role(all, stand_in)));
        Ok(match found.await?.0 {
            Some(folder) => Self::existing(folder),
            None => Self { folder: unmade(role.title(), Some(role)), exists: false },
        })
    }

    pub(crate) async fn ready(&self, account: &Account, approved: &Approved) -> Result<FolderKey> {
        if self.exists {
            return Ok(self.folder.key.clone());
        }
        match account.writer(approved)?.create_folder(&self.folder.name).await {
            Ok(folder) => Ok(folder.key),
            // Another write may have made it since the plan. Either way, no message has moved.
            Err(error) => {
                match pick(account, |all| Folder::find(all, &self.folder.name)).await?.0 {
                    Some(folder) => Ok(folder.key),
                    None => Err(Error { code: Code::Provider, ..error.into() }),
                }
            }
        }
    }
}

/// A folder that does not exist yet, for the policy to judge by its name.
fn unmade(name: &str, role: Option<Role>) -> Folder {
    Folder { key: FolderKey::of_name(name), name: name.into(), role, shared: false, counts: None }
}

pub(crate) enum FolderChange {
    Create(String),
    Rename(Folder, String),
    RemoveEmpty(Folder),
}

struct ChangeFolder {
    account: Arc<Account>,
    change: FolderChange,
}

impl FolderChange {
    pub(crate) async fn plan(self, account: &Arc<Account>) -> Result<Plan> {
        let all = account.reader()?.folders(Freshness::Current).await?;
        let (summary, old, new) = match &self {
            Self::Create(name) => (format!("Create folder {name}"), None, Some(name)),
            Self::Rename(old, name) => {
                (format!("Rename folder {} to {name}", old.name), Some(old), Some(name))
            }
            Self::RemoveEmpty(old) => {
                (format!("Remove empty folder {}", old.name), Some(old), None)
            }
        };
        if let (Some(old @ Folder { role: Some(_), .. }), Some(_)) = (old, new) {
            return Err(Error::new(
                Code::Denied,
                format!("`{}` is one of the account's own folders", old.name),
            )
            .hint("Mail programs rely on its name. Create another folder and move the mail."));
        }
        if let (Some(old), Some(new)) = (old, new)
            && Folder::loosely(new).starts_with(&(Folder::loosely(&old.name) + "/"))
        {
            return Err(Error::usage("a folder cannot be put inside itself"));
        }
        let mut folders: Vec<_> = old.into_iter().cloned().collect();
        if let Some(name) = new {
            let same =
                |f: &&Folder| Folder::loosely(&f.name) == Folder::loosely(name) && Some(*f) != old;
            if let Some(taken) = all.iter().find(same) {
                return Err(Error::new(
                    Code::Conflict,
                    format!("folder `{}` already exists", taken.name),
                ));
            }
            let root = |name: &str| name.split('/').next().map(str::to_lowercase);
            let shared = all.iter().any(|folder| folder.shared && root(&folder.name) == root(name));
            folders.push(Folder { shared, ..unmade(name, None) });
        }
        // Renamed to "Trash" or "Junk", a whole folder of mail may be purged by the server.
        let discarded =
            old.and(new).and_then(|name| Role::of_name(name)).is_some_and(Role::is_discarded);
        let effect = if discarded { Effect::Destructive } else { Effect::Reversible };
        let naming = new.map(|_| if old.is_some() { Naming::Renamed } else { Naming::Created });
        let (digest, action) =
            (digest::hash([&summary]), ChangeFolder { account: account.clone(), change: self });
        Ok(Plan { folders, naming, ..Plan::new(Some(account), effect, summary, digest, action) })
    }
}

#[async_trait]
impl Action for ChangeFolder {
    async fn details(&self, _: &Context) -> Result<Details> {
        Ok(Details::default())
    }

    async fn apply(&self, approved: &Approved, cx: &Context) -> Result<Outcome> {
        let writer = self.account.writer(approved)?;
        let inverse = match &self.change {
            FolderChange::Create(name) => {
                vec![Inverse::RemoveFolder { folder: writer.create_folder(name).await?.key }]
            }
            FolderChange::Rename(old, name) => {
                let renamed = writer.rename_folder(&old.key, name).await?;
                cx.store().rekey_folders(&self.account.mailbox, &renamed.keys)?;
                vec![Inverse::RenameFolder { folder: renamed.folder.key, name: old.name.clone() }]
            }
            FolderChange::RemoveEmpty(old) => {
                writer.remove_empty_folder(&old.key).await?;
                Vec::new()
            }
        };
        Ok(Outcome { inverse, ..Outcome::done(approved.id()) })
    }
}
