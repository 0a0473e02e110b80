//! Warnings about recipients, from whom the account has written to before. Kept in memory only.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use futures_util::future::try_join;
use parking_lot::{Mutex, MutexGuard};

use crate::account::Account;
use crate::mail::ports::{Freshness, Search};
use crate::mail::{Address, Folder, Role, Summary};
use crate::query::{Field, Filter, Place, Term};
use crate::{Result, text};

/// How many of the last sent messages teach the usual domains.
const RECENT: usize = 300;
/// How many unknown addresses are searched for in all of Sent.
const SEARCHED: usize = 20;
/// A slow Sent folder must not hold up a preview.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Correspondents(Mutex<Known>);

#[derive(Default)]
struct Known {
    addresses: HashSet<String>,
    has_recent: bool,
}

impl Correspondents {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock()
    }

    pub(super) fn learn<'a>(&self, recipients: impl IntoIterator<Item = &'a Address>) {
        self.known().addresses.extend(recipients.into_iter().map(Address::key));
    }
}

impl Account {
    fn strangers<'a>(&self, recipients: &'a [Address]) -> Vec<&'a Address> {
        let known = self.correspondents.known();
        let is_new =
            |to: &&Address| !known.addresses.contains(&to.key()) && self.identity(to).is_none();
        recipients.iter().filter(is_new).collect()
    }

    async fn look_in_sent(&self, strangers: &[&Address]) -> Result<()> {
        let folders = self.reader()?.folders(Freshness::Known).await?;
        let Some(sent) = Folder::with_role(&folders, Role::Sent) else { return Ok(()) };
        let addressed = strangers.iter().take(SEARCHED).flat_map(|to| {
            [Field::To, Field::Cc].map(|field| Term::Text(field, to.address.clone()).into())
        });
        let filter =
            Filter::all_of([Term::In(Place::Role(Role::Sent)).into(), Filter::any_of(addressed)]);
        let most = RECENT.min(self.reader()?.spare_reads());
        let search =
            Search { filter, below: None, limit: if strangers.len() == 1 { 10 } else { most } };
        let has_recent = self.correspondents.known().has_recent;
        let recent = async {
            if has_recent {
                Ok(Vec::new())
            } else {
                self.reader()?.last_added(&sent.key, most).await
            }
        };
        let (found, recent) = try_join(self.reader()?.search(&search), recent).await?;
        for Summary { headers, .. } in found.messages.iter().chain(&recent) {
            // Anyone's message can be moved into Sent; only the account's own tells whom it knows.
            if self.identity(&headers.from).is_some() {
                self.correspondents.learn(headers.to.iter().chain(&headers.cc).chain(&headers.bcc));
            }
        }
        self.correspondents.known().has_recent = true;
        // A frequent correspondent may have crowded the others out.
        let known = |to: &&&Address| self.correspondents.known().addresses.contains(&to.key());
        let rest: Vec<_> = strangers.iter().filter(|to| !known(to)).copied().collect();
        if found.more && (1..strangers.len()).contains(&rest.len()) {
            return Box::pin(self.look_in_sent(&rest)).await;
        }
        Ok(())
    }

    /// What people miss about recipients: a first message, and a domain that imitates a known one.
    /// `context` holds further addresses that the person may take for genuine.
    pub(crate) async fn recipient_warnings(
        &self,
        recipients: &[Address],
        context: &[Address],
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        let strangers = self.strangers(recipients);
        if strangers.is_empty() {
            return warnings;
        }
        let looked = tokio::time::timeout(PATIENCE, self.look_in_sent(&strangers)).await;
        if self.reader().is_ok() && !matches!(looked, Ok(Ok(()))) {
            warnings.push(
                "Sent could not be searched, so a recipient may be wrongly called new.".into(),
            );
        }
        let strangers = self.strangers(recipients);
        if !strangers.is_empty() {
            let addresses: Vec<_> = strangers.iter().map(|to| to.address.as_str()).collect();
            warnings.push(format!("First-time recipient: {}.", addresses.join(", ")));
        }
        let domain = |address: &str| address.rsplit('@').next().unwrap_or_default().to_lowercase();
        let mut familiar: BTreeSet<_> =
            self.correspondents.known().addresses.iter().map(|a| domain(a)).collect();
        familiar.extend(self.identities.iter().map(|own| domain(&own.address)));
        let in_context: Vec<_> = context.iter().map(|address| domain(&address.address)).collect();
        let new_domains: BTreeSet<_> = strangers.iter().map(|to| domain(&to.address)).collect();
        for new in new_domains.difference(&familiar) {
            if let Some(known) =
                familiar.iter().chain(&in_context).find(|known| text::looks_like(new, known))
            {
                warnings.push(format!("Look-alike domain: {new} is not {known}."));
            }
        }
        warnings
    }
}
