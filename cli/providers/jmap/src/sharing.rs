//! Who else can read a mailbox, on a server that says so (draft-ietf-jmap-mail-sharing).

use corr_core::Result;
use corr_core::mail::{Folder, Role};
use serde_json::{Value, json};

use crate::{Jmap, api};

pub(crate) const SHARE_WITH: &str = "shareWith";

pub(crate) async fn widens_readers(jmap: &Jmap, from: &[Folder], to: &Folder) -> Result<bool> {
    let session = jmap.api.session().await?;
    if !session.tells_sharing {
        return Ok(false);
    }
    let known = jmap.known_mailboxes().await?;
    // A new folder may inherit from the nearest one above it.
    let is_above = |folder: &&Folder| to.name.starts_with(&format!("{}/", folder.name));
    let nearest = || known.folders.iter().filter(is_above).max_by_key(|folder| folder.name.len());
    let Some(to) = known.get(&to.key).or_else(nearest) else { return Ok(false) };
    let inbox = Folder::with_role(&known.folders, Role::Inbox).filter(|_| from.is_empty());
    let ids: Vec<_> = from.iter().chain(inbox).chain([to]).map(|folder| &folder.key.0).collect();
    let mut mailboxes = Vec::new();
    for some in ids.chunks(session.objects_in_get) {
        let call = ("Mailbox/get", json!({"ids": some, "properties": ["id", SHARE_WITH]}));
        mailboxes.extend(api::list(jmap.api.read_one(call).await?)?);
    }
    let readers = |id: &String| {
        let mailbox = mailboxes.iter().find(|mailbox| mailbox["id"] == **id);
        let granted = mailbox.and_then(|mailbox| mailbox[SHARE_WITH].as_object());
        let reads = |(_, rights): &(&String, &Value)| rights["mayReadItems"] != false;
        granted.into_iter().flatten().filter(reads).map(|(who, _)| who).collect::<Vec<_>>()
    };
    let after = readers(&to.key.0);
    Ok(ids.into_iter().map(readers).any(|before| after.iter().any(|who| !before.contains(who))))
}
