//! Feeds the search index with what the server's SEARCH would look at.
//!
//! The server's own BODYSTRUCTURE says where the text is, so no attachment is downloaded, and a
//! broken message is taken apart as the search takes it apart.

mod message;

use std::collections::BTreeMap;

use async_trait::async_trait;
use corr_core::mail::FolderKey;
use corr_core::{Code, Error, Result};
use corr_index::{Contents, RuledOut, Sketch, Source, blocking};

use self::message::{FIELDS, Sample, inflected, items, sketch_all, text_bytes};
use crate::Imap;
use crate::protocol::{Capabilities, Command, Fetched, Uids};
use crate::session::{Visit, Visited};

/// About this much text is held at once.
const FLIGHT_BYTES: u64 = 2 << 20;

/// What can be foretold of a server's search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Any server matches these as substrings. Subjects and bodies it may match by word stems, and
    /// it may look inside documents.
    Addresses,
    Everything,
}

impl Reach {
    pub(crate) fn of(server: &Capabilities) -> Result<Self> {
        if server.is_gmail() || server.has("SEARCH=FUZZY") || server.message_limit().is_some() {
            return Err(unpredictable());
        }
        // Dovecot promises substrings (RFC 5255, section 4.2), and reads only the text parts.
        Ok(if server.is_dovecot() { Self::Everything } else { Self::Addresses })
    }

    fn epoch(self, validity: u32) -> String {
        format!("{validity} {}", if self == Self::Everything { "everything" } else { "addresses" })
    }

    /// The UIDs, and the UIDVALIDITY under which they cannot match.
    pub(crate) fn uids(self, ruled_out: &RuledOut) -> Option<(u32, Uids)> {
        let validity = ruled_out.epoch.split_once(' ')?.0.parse().ok()?;
        let ranges = ruled_out.messages.iter().filter_map(|range| {
            Some(u32::try_from(*range.start()).ok()?..=u32::try_from(*range.end()).ok()?)
        });
        (ruled_out.epoch == self.epoch(validity)).then(|| (validity, Uids::of_ranges(ranges)))
    }
}

fn unpredictable() -> Error {
    Error::new(Code::Unsupported, "this server searches with an index or rules of its own")
        .hint("A local index could hide mail that the server would find, so searches go without.")
}

#[async_trait]
impl Source for Imap {
    async fn check(&self) -> Result<()> {
        self.reach().await.map(drop)
    }

    async fn contents(&self, folder: &FolderKey) -> Result<Contents> {
        let (reach, name) = (self.reach().await?, self.mailbox(folder).await?.name);
        let (validity, uids) = crate::watch::search(self, &name, "ALL").await?;
        Ok(Contents {
            epoch: reach.epoch(validity),
            messages: uids.iter().map(u64::from).collect(),
        })
    }

    async fn sketch(
        &self,
        folder: &FolderKey,
        epoch: &str,
        messages: &[u64],
    ) -> Result<Vec<(u64, Sketch)>> {
        let (reach, name) = (self.reach().await?, self.mailbox(folder).await?.name);
        let batch = Batch { imap: self, name: &name, reach, epoch };
        let uids = messages.iter().filter_map(|uid| u32::try_from(*uid).ok()).collect();
        let structure = if reach == Reach::Everything { "BODYSTRUCTURE " } else { "" };
        let names = FIELDS.map(|(name, _)| name).join(" ");
        let items = format!(
            "{structure}BODY.PEEK[HEADER.FIELDS ({names} Content-Type Content-Transfer-Encoding)]"
        );
        let outlines = batch.visit(Visit::to(&name).fetch(uids, items)).await?.messages;

        let (mut sketches, mut group, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
        for (uid, outline) in outlines.into_iter().filter(|(_, it)| it.header.is_some()) {
            bytes += outline.structure.as_deref().and_then(text_bytes).unwrap_or(0);
            group.insert(uid, outline);
            if bytes >= FLIGHT_BYTES {
                sketches.extend(batch.complete(std::mem::take(&mut group)).await?);
                bytes = 0;
            }
        }
        sketches.extend(batch.complete(group).await?);
        Ok(sketches)
    }
}

impl Imap {
    async fn reach(&self) -> Result<Reach> {
        Reach::of(&self.known_catalog().await?.capabilities)
    }
}

struct Batch<'a> {
    imap: &'a Imap,
    name: &'a str,
    reach: Reach,
    epoch: &'a str,
}

impl Batch<'_> {
    async fn visit(&self, visit: Visit) -> Result<Visited> {
        let visited = crate::watch::visit(self.imap, visit).await?;
        if self.reach.epoch(visited.selection.validity) != self.epoch {
            return Err(Error::new(Code::Conflict, "the server renumbered a folder meanwhile")
                .hint("Run `corr index enable` again."));
        }
        Ok(visited)
    }

    /// Fetches the text of messages whose outlines are known, and sketches them.
    async fn complete(&self, mut messages: BTreeMap<u32, Fetched>) -> Result<Vec<(u64, Sketch)>> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (uid, message) in &messages {
            let root = message.structure.as_deref().filter(|root| text_bytes(root).is_some());
            alike.entry(root.map(items).unwrap_or_default()).or_default().push(*uid);
        }
        alike.remove("");
        if !alike.is_empty() {
            let fetches = alike.into_iter().map(|(items, uids)| (Uids::from_iter(uids), items));
            let visit = Visit { fetches: fetches.collect(), ..Visit::to(self.name) };
            for (uid, text) in self.visit(visit).await?.messages {
                messages.entry(uid).and_modify(|message| message.merge(text));
            }
        }
        let reach = self.reach;
        let (sketches, sample) = blocking(move || Ok(sketch_all(&messages, reach))).await?;
        if let Some(sample) = sample {
            self.put_to_test(&sample).await?;
        }
        Ok(sketches)
    }

    /// Some of Dovecot's full-text plugins announce nothing. They give themselves away by missing
    /// the middle of a word, or by finding a form of it that is not there.
    async fn put_to_test(&self, Sample { uid, word }: &Sample) -> Result<()> {
        let holding = |text: &str| Command::new(format_args!("UID {uid} BODY ")).string(text);
        let is_there = Command::new(format_args!("UID {uid}"));
        let searches = [holding(&word[1..word.len() - 1]), holding(&inflected(word)), is_there];
        let visited = self.visit(Visit::to(self.name).search(searches)).await?;
        let found = visited.hits.into_iter().map(|hits| Ok(hits.uids?.contains(*uid)));
        match found.collect::<Result<Vec<_>>>()?[..] {
            [false, _, true] | [_, true, _] => Err(unpredictable()),
            _ => Ok(()),
        }
    }
}
