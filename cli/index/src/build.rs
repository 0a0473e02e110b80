//! Brings the segments in step with the mail, holding no more than one of them at a time.

use std::sync::Arc;

use corr_core::guard::Progress;
use corr_core::mail::Folder;
use corr_core::mail::ports::Freshness;
use corr_core::query::Filter;
use corr_core::{Code, Error, Result};
use tokio::sync::OwnedMutexGuard;

use crate::segment::{self, COLUMNS, Segment};
use crate::site::Stock;
use crate::{Contents, Index, Sketch, Source, blocking};

/// How many messages a source is asked for at once.
const BATCH: usize = 250;
/// New mail joins a segment that has fewer columns than this.
const SMALL: usize = COLUMNS / 4;

pub(crate) struct Pass<'a> {
    pub(crate) index: &'a Index,
    pub(crate) source: &'a dyn Source,
    pub(crate) stock: Arc<Stock>,
    /// A write that is under way keeps it, even if the pass is dropped.
    pub(crate) turn: Arc<OwnedMutexGuard<()>>,
    /// Whether one message that has gone is reason enough to write its segment again.
    pub(crate) is_thorough: bool,
}

/// What is to be done for one folder.
struct Job {
    folder: Folder,
    epoch: String,
    unseen: Vec<u64>,
    /// Segments to replace, and which of their entries stay.
    rewritten: Vec<(Arc<Segment>, Vec<bool>)>,
}

impl Pass<'_> {
    /// Returns why some folders could not be read.
    pub(crate) async fn run(&self, scope: &Filter, progress: &Progress) -> Result<Vec<Error>> {
        self.source.check().await?;
        let mut folders = self.source.folders(Freshness::Current).await?;
        let all = folders.clone();
        folders.retain(|folder| scope.within(folder, &all) != Filter::NONE);
        let ids: Vec<_> = folders.iter().map(|folder| self.index.folder_id(&folder.key)).collect();
        let unwanted = self.stock.segments().filter(|segment| !ids.contains(&segment.folder));
        for file in unwanted.map(|segment| &segment.path).chain(&self.stock.strays) {
            self.stock.site.discard(file);
        }

        let (mut jobs, mut problems) = (Vec::new(), Vec::new());
        for folder in folders {
            match self.source.contents(&folder.key).await {
                Ok(contents) => jobs.push(self.plan(folder, contents)),
                Err(error) if error.code == Code::Network => return Err(error),
                Err(error) => problems.push(Error {
                    message: format!("{} was not indexed: {error}", folder.name),
                    ..error
                }),
            }
        }
        let (mut done, total) = (0, jobs.iter().map(|job| job.unseen.len()).sum());
        for job in jobs {
            let advance = |count| {
                done += count;
                progress(done, Some(total));
            };
            self.carry_out(&job, advance).await?;
        }
        Ok(problems)
    }

    fn plan(&self, folder: Folder, Contents { epoch, mut messages }: Contents) -> Job {
        messages.sort_unstable();
        messages.dedup();
        let (mut is_seen, mut kept) = (vec![false; messages.len()], Vec::new());
        let segments = self.stock.folders.get(&self.index.folder_id(&folder.key));
        for segment in segments.into_iter().flatten() {
            if segment.epoch != epoch {
                self.stock.site.discard(&segment.path);
                continue;
            }
            let stays = segment.entries.iter().map(|entry| {
                let place = messages.binary_search(&entry.message);
                place.is_ok_and(|at| !std::mem::replace(&mut is_seen[at], true))
            });
            kept.push((segment.clone(), stays.collect::<Vec<_>>()));
        }
        let mut is_seen = is_seen.into_iter();
        messages.retain(|_| is_seen.next() == Some(false));
        kept.retain(|(segment, stays)| {
            let gone = stays.iter().filter(|stays| !**stays).count();
            let borne = if self.is_thorough { 0 } else { stays.len() / 8 };
            gone > borne || (segment.columns < SMALL && !messages.is_empty())
        });
        Job { folder, epoch, unseen: messages, rewritten: kept }
    }

    async fn carry_out(&self, job: &Job, mut advance: impl FnMut(usize)) -> Result<()> {
        let mut draft = Vec::new();
        for (segment, stays) in &job.rewritten {
            let (segment, key) = (segment.clone(), self.stock.key.clone());
            // What a damaged one held is unseen in the next pass.
            let old = blocking(move || Ok(segment.sketches(&key).unwrap_or_default())).await?;
            let staying = old.into_iter().zip(stays).filter(|(_, stays)| **stays);
            self.extend(job, &mut draft, staying.map(|(sketch, _)| sketch).collect()).await?;
        }
        for batch in job.unseen.chunks(BATCH) {
            let new = self.source.sketch(&job.folder.key, &job.epoch, batch).await?;
            self.extend(job, &mut draft, new).await?;
            advance(batch.len());
        }
        self.store(job, draft).await?;
        job.rewritten.iter().for_each(|(segment, _)| self.stock.site.discard(&segment.path));
        Ok(())
    }

    async fn extend(
        &self,
        job: &Job,
        draft: &mut Vec<(u64, Sketch)>,
        more: Vec<(u64, Sketch)>,
    ) -> Result<()> {
        let mut columns: usize = draft.iter().map(|(_, sketch)| sketch.width()).sum();
        for (message, sketch) in more {
            if columns + sketch.width() > COLUMNS {
                self.store(job, std::mem::take(draft)).await?;
                columns = 0;
            }
            columns += sketch.width();
            draft.push((message, sketch));
        }
        Ok(())
    }

    async fn store(&self, job: &Job, sketches: Vec<(u64, Sketch)>) -> Result<()> {
        if sketches.is_empty() {
            return Ok(());
        }
        let (folder, epoch) = (self.index.folder_id(&job.folder.key), job.epoch.clone());
        let (stock, turn) = (self.stock.clone(), self.turn.clone());
        blocking(move || {
            let _turn = turn;
            stock.site.add(&stock.key, segment::encode(&folder, &epoch, sketches))
        })
        .await
    }
}
