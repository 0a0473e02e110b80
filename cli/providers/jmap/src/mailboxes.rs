//! An account's mailboxes as folders. A folder's key is the mailbox's id, which outlives a rename.

use std::collections::HashMap;
use std::sync::Arc;

use corr_core::mail::{Counts, Folder, FolderKey, Role};
use corr_core::text::clean;
use corr_core::{Result, limits};
use serde_json::{Value, json};

use crate::Jmap;
use crate::api::{self, Answer, Call};

const PROPERTIES: &str = "id name parentId role";
const COUNTED: &str = "id name parentId role totalEmails unreadEmails";
/// Also ends the climb where a server's parents form a ring.
const DEPTH: usize = 100;

pub(crate) struct Mailboxes {
    /// Those with a role first, then by name.
    pub(crate) folders: Vec<Folder>,
}

impl Mailboxes {
    /// Asks for the list, as one call of a larger request.
    pub(crate) fn call() -> Call {
        get(&Value::Null, PROPERTIES)
    }

    pub(crate) fn get(&self, key: &FolderKey) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.key == *key)
    }
}

impl Jmap {
    pub(crate) async fn known_mailboxes(&self) -> Result<Arc<Mailboxes>> {
        let known = self.mailboxes.lock().clone();
        match known {
            Some(known) => Ok(known),
            None => self.current_mailboxes().await,
        }
    }

    pub(crate) async fn current_mailboxes(&self) -> Result<Arc<Mailboxes>> {
        let [answer] = self.api.read([Mailboxes::call()]).await?;
        self.note_mailboxes(answer).await
    }

    /// Takes the answer to [`Mailboxes::call`].
    pub(crate) async fn note_mailboxes(&self, answer: Answer) -> Result<Arc<Mailboxes>> {
        Ok(self.remember(self.folders_in(answer, PROPERTIES).await?))
    }

    pub(crate) async fn counted_folders(&self) -> Result<Vec<Folder>> {
        let [answer] = self.api.read([get(&Value::Null, COUNTED)]).await?;
        let folders = self.folders_in(answer, COUNTED).await?;
        self.remember(folders.clone());
        Ok(folders)
    }

    fn remember(&self, folders: Vec<Folder>) -> Arc<Mailboxes> {
        let folders = folders.into_iter().map(|folder| Folder { counts: None, ..folder }).collect();
        self.mailboxes.lock().insert(Arc::new(Mailboxes { folders })).clone()
    }

    async fn folders_in(&self, answer: Answer, properties: &str) -> Result<Vec<Folder>> {
        let session = self.api.session().await?;
        let mailboxes = match answer {
            Err(refusal) if refusal.kind() == "requestTooLarge" => {
                self.in_portions(properties, session.objects_in_get).await?
            }
            answer => api::list(answer?)?,
        };
        Ok(folders(&mailboxes, session.is_shared))
    }

    /// For an account with more mailboxes than `maxObjectsInGet` (RFC 8620, section 5.1).
    async fn in_portions(&self, properties: &str, limit: usize) -> Result<Vec<Value>> {
        let (mut mailboxes, mut position) = (Vec::new(), 0);
        loop {
            let query = ("Mailbox/query", json!({"position": position, "limit": limit}));
            let (ids, goes_on) = api::window(&self.api.read_one(query).await?, position, limit)?;
            position += ids.len();
            limits::check("folders", position, limits::BATCH_ITEMS)?;
            mailboxes.extend(api::list(self.api.read_one(get(&ids.into(), properties)).await?)?);
            if !goes_on {
                return Ok(mailboxes);
            }
        }
    }
}

fn get(ids: &Value, properties: &str) -> Call {
    ("Mailbox/get", json!({"ids": ids, "properties": properties.split(' ').collect::<Value>()}))
}

fn folders(mailboxes: &[Value], shared: bool) -> Vec<Folder> {
    let by_id: HashMap<_, _> =
        mailboxes.iter().filter_map(|m| Some((m["id"].as_str()?, m))).collect();
    let mut folders = Vec::<Folder>::new();
    for mailbox in mailboxes {
        let Some(id) = mailbox["id"].as_str() else { continue };
        let parent = |child: &&Value| by_id.get(child["parentId"].as_str()?).copied();
        let mut levels: Vec<_> =
            std::iter::successors(Some(mailbox), parent).take(DEPTH).map(own_name).collect();
        levels.reverse();
        let role = serde_json::from_value::<Role>(mailbox["role"].clone()).ok();
        let counts = mailbox["totalEmails"].as_u64().zip(mailbox["unreadEmails"].as_u64());
        folders.push(Folder {
            key: FolderKey(id.to_owned()),
            name: clean(&levels.join("/")).replace(['\n', '\t'], " "),
            role: role.filter(|role| Folder::with_role(&folders, *role).is_none()),
            shared,
            counts: counts.map(|(total, unread)| Counts { total, unread }),
        });
    }
    Folder::guess_roles(&mut folders);
    Folder::sort(&mut folders);
    folders
}

/// The inbox is spelled as on the other providers, so that scripts and policies carry over.
fn own_name(mailbox: &Value) -> &str {
    let (name, inbox) = (mailbox["name"].as_str().unwrap_or_default(), Role::Inbox.title());
    if mailbox["role"] == "inbox" && name.eq_ignore_ascii_case(inbox) { inbox } else { name }
}
