//! An index's life: made, kept up, reported on and removed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use corr_core::config::MailProvider;
use corr_core::guard::{Approved, Progress};
use corr_core::mail::index::{Report, SearchIndex, State};
use corr_core::query::{Field, Filter};
use corr_core::{Code, Error, Result};
use corr_local::secrets::Store;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::build::Pass;
use crate::key::{Manifest, Origin};
use crate::site::Stock;
use crate::sketch::Fields;
use crate::{Index, Source, blocking};

/// After a pass in the background comes a rest this many times as long, within [`RESTS`].
const REST_FACTOR: u32 = 20;
const RESTS: (Duration, Duration) = (Duration::from_secs(10), Duration::from_mins(15));
const GUESSABLE: &str = "a copy of it lets someone guess at the password offline. Keep it out of \
                         backups, or use a long password.";

/// An index, joined to the mail that it is made from.
#[derive(Clone)]
pub struct Indexer {
    index: Arc<Index>,
    source: Option<Arc<dyn Source>>,
    latest: Arc<Mutex<Latest>>,
}

/// What the last pass in the background has left.
#[derive(Default)]
struct Latest {
    rests_until: Option<Instant>,
    failure: Option<Error>,
}

impl Indexer {
    /// An account whose provider is no source can still have an earlier index to remove.
    pub fn new(index: Arc<Index>, source: Option<Arc<dyn Source>>) -> Self {
        Self { index, source, latest: Arc::default() }
    }

    fn source(&self) -> Result<&dyn Source> {
        self.source.as_deref().ok_or_else(|| {
            let flags = MailProvider::indexed_flags().join(" or ");
            Error::new(Code::Unsupported, format!("only an {flags} account can have an index"))
                .hint("Searches work without one.")
        })
    }

    fn origin(&self) -> Option<Origin> {
        Manifest::read(&self.index.site).ok().flatten().map(|manifest| manifest.key)
    }

    /// Runs `work`, unless the index is purged meanwhile.
    async fn unless_purged<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.index.site.stop.notified() => {
                Err(Error::new(Code::Conflict, "the index was purged while it was being built"))
            }
            outcome = work => outcome,
        }
    }

    async fn build(&self, folders: &Filter, progress: &Progress) -> Result<Vec<Error>> {
        let (index, source) = (&*self.index, self.source()?);
        source.check().await?;
        let turn = Arc::new(index.site.turn.clone().lock_owned().await);
        // The daemon may still hold a password that has been changed since.
        if let Some(secret) =
            index.secret.as_ref().filter(|_| self.origin() != Some(Origin::Keyring))
        {
            secret.refused();
        }
        index.forget().await;
        match index.stock().await {
            Ok(Some(stock)) => {
                blocking(move || {
                    stock.damaged().into_iter().for_each(|file| stock.site.discard(file));
                    Ok(())
                })
                .await?;
            }
            Err(error) if error.code != Code::Conflict => return Err(error),
            _ => {
                index.site.remove()?;
                Manifest::create(&index.site, index.secret.as_deref()).await?;
            }
        }
        let outcome = self.pass(turn.clone(), true, folders, progress).await;
        if outcome.as_ref().is_err_and(|error| error.code == Code::Unsupported) {
            self.erase().await?;
        }
        *self.latest.lock() = Latest::default();
        outcome
    }

    async fn pass(
        &self,
        turn: Arc<OwnedMutexGuard<()>>,
        is_thorough: bool,
        folders: &Filter,
        progress: &Progress,
    ) -> Result<Vec<Error>> {
        let (index, source) = (&*self.index, self.source()?);
        let Some(stock) = index.stock().await? else { return Ok(Vec::new()) };
        let pass = Pass { index, source, stock, turn, is_thorough };
        let outcome = pass.run(folders, progress).await;
        if outcome.as_ref().is_err_and(|error| error.code == Code::Unsupported)
            && let Some(stock) = index.stock().await?
        {
            stock.segments().for_each(|segment| index.site.discard(&segment.path));
        }
        outcome
    }

    /// The caller has the turn.
    async fn erase(&self) -> Result<Option<String>> {
        let site = &self.index.site;
        let origin = Manifest::read(site).map(|manifest| manifest.map(|it| it.key));
        let deleted = match origin {
            Ok(Some(Origin::Keyring)) => Store::Keyring.delete(&site.entry()).await.err(),
            Ok(Some(Origin::SecretCommand)) => None,
            Ok(None) if !site.folder.exists() => None,
            // Nothing says that there is an entry, so a keyring that is absent is no failure.
            _ => Store::Keyring.delete(&site.entry()).await.ok().and(None),
        };
        site.remove()?;
        self.index.forget().await;
        let entry = site.entry();
        Ok(deleted.map(|cause| format!("The index's key may remain as entry {entry}: {cause}.")))
    }
}

/// What the stock holds, having read every page of it.
fn survey(stock: &Stock, is_building: bool) -> Report {
    let damaged = if is_building { Vec::new() } else { stock.damaged() };
    let whole = || stock.segments().filter(|segment| !damaged.contains(&&*segment.path));
    let entries = || whole().flat_map(|segment| &segment.entries);
    let is_damaged = !is_building && damaged.len() + stock.strays.len() > 0;
    let has_no_text = entries().all(|entry| entry.unjudged.has(Field::Subject));
    let note = match entries().next() {
        _ if is_damaged => Some("part of it is damaged. `corr index enable` mends it."),
        Some(_) if has_no_text => Some("on this server it speeds up only searches by address."),
        _ => None,
    };
    Report {
        state: if is_building { State::Building } else { State::On },
        messages: entries().count(),
        unjudged: entries().filter(|entry| entry.unjudged != Fields::default()).count(),
        note: note.map(Into::into),
        ..Report::default()
    }
}

fn note(error: &Error) -> String {
    format!("{error}. {}", error.hint.as_deref().unwrap_or_default()).trim_end().to_owned()
}

#[async_trait]
impl SearchIndex for Indexer {
    async fn enable(&self, folders: Filter, progress: Progress) -> Result<Vec<Error>> {
        self.unless_purged(self.build(&folders, &progress)).await
    }

    async fn report(&self) -> Report {
        let (index, failure) = (&self.index, self.latest.lock().failure.clone());
        index.look_again().await;
        let is_building = index.site.turn.try_lock().is_err();
        let surveyed = match index.stock().await {
            Ok(None) => return Report::default(),
            Ok(Some(stock)) => blocking(move || Ok(survey(&stock, is_building))).await,
            Err(error) => Err(error),
        };
        let unusable = |error: &Error| Report {
            state: State::Unusable,
            note: Some(note(error)),
            ..Report::default()
        };
        let report = match (self.source().and(surveyed), failure) {
            (Err(error), _) => unusable(&error),
            (_, Some(error)) if error.code == Code::Unsupported => unusable(&error),
            (Ok(report), failure) => {
                Report { note: report.note.or(failure.as_ref().map(note)), ..report }
            }
        };
        let origin = self.origin();
        let warning = (origin == Some(Origin::SecretCommand)).then(|| GUESSABLE.to_owned());
        let note = report
            .note
            .into_iter()
            .chain(warning)
            .reduce(|one, more| format!("{one} Also, {more}"));
        let key = origin.map(|origin| origin.words().to_owned());
        Report { bytes: index.site.bytes(), key, note, ..report }
    }

    fn follow(&self, folders: Filter) {
        let site = &self.index.site;
        if self.latest.lock().rests_until.is_some_and(|until| Instant::now() < until)
            || !site.manifest().exists()
        {
            return;
        }
        let Ok(turn) = site.turn.clone().try_lock_owned() else { return };
        let (this, turn) = (self.clone(), Arc::new(turn));
        tokio::spawn(async move {
            let (began, progress): (_, Progress) = (Instant::now(), Arc::new(|_, _| {}));
            let pass = this.pass(turn.clone(), false, &folders, &progress);
            let failure = this.unless_purged(pass).await.err();
            tracing::debug!(failed = failure.is_some(), "index caught up");
            let rest = match &failure {
                Some(error) if error.code == Code::Unsupported => RESTS.1,
                _ => (began.elapsed() * REST_FACTOR).clamp(RESTS.0, RESTS.1),
            };
            *this.latest.lock() = Latest { rests_until: Some(Instant::now() + rest), failure };
        });
    }

    async fn purge(&self, _: &Approved) -> Result<Option<String>> {
        let site = &self.index.site;
        site.stop.notify_waiters();
        let _turn = site.turn.lock().await;
        self.erase().await
    }
}
