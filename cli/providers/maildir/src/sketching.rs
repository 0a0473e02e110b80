//! Feeds the search index with the very texts that [`crate::sieve`] compares.

use async_trait::async_trait;
use corr_core::mail::{FolderKey, Headers};
use corr_core::query::Field;
use corr_core::{Result, product};
use corr_index::{Contents, Sketch, Sketcher, Source};

use crate::Maildir;
use crate::entry::Id;
use crate::message::Message;
use crate::store::{Failure, Stored};

/// Another version may make another text of the same HTML.
pub(crate) const EPOCH: &str = product::VERSION;

/// What the index knows one state of a file by.
pub(crate) fn number(id: Id) -> u64 {
    id.digest ^ id.modified.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[async_trait]
impl Source for Maildir {
    async fn check(&self) -> Result<()> {
        self.run(|store| store.tree().map(drop)).await?
    }

    async fn contents(&self, folder: &FolderKey) -> Result<Contents> {
        let folder = folder.clone();
        let listing = self.run(move |store| store.mailbox(&store.tree()?, &folder)?.listing());
        let messages = listing.await??.entries.iter().map(|entry| number(entry.id)).collect();
        Ok(Contents { epoch: EPOCH.into(), messages })
    }

    async fn sketch(
        &self,
        folder: &FolderKey,
        _: &str,
        messages: &[u64],
    ) -> Result<Vec<(u64, Sketch)>> {
        let (folder, wanted) = (folder.clone(), messages.to_vec());
        self.run(move |store| {
            let mailbox = store.mailbox(&store.tree()?, &folder)?;
            let mut ids: Vec<_> = mailbox.listing()?.entries.iter().map(|entry| entry.id).collect();
            ids.retain(|id| wanted.binary_search(&number(*id)).is_ok());
            Ok(mailbox.each("read", &ids, sketch).into_iter().flatten().collect())
        })
        .await?
    }
}

fn sketch(stored: Stored) -> Result<(u64, Sketch), Failure> {
    let (mut message, mut sketcher) = (Message::open(stored)?, Sketcher::default());
    let Headers { from, to, cc, bcc, subject, list_id, .. } = message.header_summary().headers;
    for (field, people) in
        [(Field::From, vec![from]), (Field::To, to), (Field::Cc, cc), (Field::Bcc, bcc)]
    {
        for person in people {
            sketcher.add(field, Some(&format!("{} {}", person.name, person.address)));
        }
    }
    sketcher.add(Field::Subject, Some(&subject));
    sketcher.add(Field::List, Some(&list_id.unwrap_or_default()));
    let text = match message.layout() {
        Ok(layout) => Some(layout.root().text(|section| layout.body(section))),
        Err(Failure::Other(_)) => None,
        Err(failure) => return Err(failure),
    };
    sketcher.add(Field::Body, text.as_deref());
    Ok((number(stored.entry.id), sketcher.finish()))
}
