//! Spreads visits over the pool's connections, so that any number of them cost one round trip.

use corr_core::{Code, Result};
use futures_util::future::join_all;

use super::lanes::{Lane, lanes};
use super::{Pool, Visit, Visited};
use crate::protocol::{Command, Reply};

impl Pool {
    /// The outcome of each visit. The inner error is a folder's refusal to open.
    pub(crate) async fn visit(&self, visits: &[Visit]) -> Result<Vec<Result<Visited>>> {
        Ok(self.tour(&[], visits).await?.1)
    }

    /// Like [`Self::visit`], with reads that need no folder riding along.
    pub(crate) async fn tour(
        &self,
        extras: &[Command<'static>],
        visits: &[Visit],
    ) -> Result<(Vec<Reply>, Vec<Result<Visited>>)> {
        let mut lanes = lanes(visits);
        if lanes.is_empty() && !extras.is_empty() {
            lanes.push(Lane::new());
        }
        let last = lanes.len().saturating_sub(1);
        let runs = (lanes.into_iter().enumerate())
            .map(|(index, lane)| self.drive(if index == last { extras } else { &[] }, lane));
        let (mut replies, mut outcomes) = (Vec::new(), Vec::new());
        for run in join_all(runs).await {
            let (extra, visited) = run?;
            replies.extend(extra);
            outcomes.extend(visited);
        }
        outcomes.sort_by_key(|(place, _)| *place);
        Ok((replies, outcomes.into_iter().map(|(_, outcome)| outcome).collect()))
    }

    /// Runs one lane, and once more on a new connection if the first breaks.
    async fn drive(
        &self,
        extras: &[Command<'static>],
        mut lane: Lane<'_>,
    ) -> Result<(Vec<Reply>, Vec<(usize, Result<Visited>)>)> {
        let folders: Vec<_> = lane.iter().map(|(_, visit)| visit.folder.as_str()).collect();
        let mut may_retry = true;
        loop {
            let mut connection = self.lease(&folders, false).await?;
            lane.sort_by_key(|(_, visit)| connection.selected() != Some(&visit.folder));
            let (places, visits): (Vec<_>, Vec<_>) = lane.iter().copied().unzip();
            match connection.visit(extras, &visits).await {
                Err(error) if error.code == Code::Network && std::mem::take(&mut may_retry) => {
                    tracing::debug!("IMAP connection lost; repeating the read");
                    self.close_idle();
                }
                outcome => {
                    return outcome
                        .map(|(extras, all)| (extras, places.into_iter().zip(all).collect()));
                }
            }
        }
    }
}
