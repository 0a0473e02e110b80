//! Which visits share a connection.

use std::time::Duration;

use super::pool::CONNECTIONS;
use super::{INBOX, Visit};

/// So few quick visits are not worth another connection.
const VISITS_PER_LANE: usize = 3;
/// So little work may take every connection. More leaves one to the quick visits and other calls.
const BRIEF: Duration = Duration::from_secs(1);

/// Visits that share a connection, each with its place among all the visits.
pub(super) type Lane<'a> = Vec<(usize, &'a Visit)>;

/// Slow visits get a connection each as far as those go, and so does the inbox, which thus stays
/// selected.
pub(super) fn lanes(visits: &[Visit]) -> Vec<Lane<'_>> {
    let (inbox, others): (Lane<'_>, Lane<'_>) =
        visits.iter().enumerate().partition(|(_, visit)| visit.folder == INBOX);
    let (slow, quick): (Lane<'_>, Lane<'_>) =
        others.into_iter().partition(|(_, visit)| !visit.effort.is_zero());
    let is_crowded = inbox.len() + slow.len() >= CONNECTIONS;
    let is_mixed = !inbox.is_empty() && !slow.is_empty();
    if is_crowded && is_mixed && effort(&inbox) + effort(&slow) <= BRIEF {
        return apart(&inbox, &[slow, quick].concat());
    }
    let mut lanes = dealt(&[inbox, slow].concat(), CONNECTIONS - 1);
    let count = quick.len().div_ceil(VISITS_PER_LANE).min(CONNECTIONS - lanes.len());
    lanes.extend(dealt(&quick, count));
    lanes
}

/// The division of the connections that ends first. None leaves the inbox, since Dovecot loads a
/// folder's file names again on coming back, which in a large one takes longer than a brief search.
fn apart<'a>(inbox: &Lane<'a>, others: &Lane<'a>) -> Vec<Lane<'a>> {
    let division = |own: usize| {
        let mut lanes = dealt(inbox, own);
        lanes.extend(dealt(others, CONNECTIONS - lanes.len()));
        lanes
    };
    let divisions = (1..CONNECTIONS).map(division);
    divisions.min_by_key(|lanes| lanes.iter().map(effort).max()).unwrap_or_default()
}

fn effort(lane: &Lane<'_>) -> Duration {
    lane.iter().map(|(_, visit)| visit.effort).sum()
}

fn dealt<'a>(visits: &Lane<'a>, most: usize) -> Vec<Lane<'a>> {
    let lanes = visits.len().min(most);
    (0..lanes).map(|at| visits.iter().copied().skip(at).step_by(lanes).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The folders' initials on each connection, for so many visits of so many milliseconds each.
    fn deal(folders: &[(&str, usize, u64)]) -> Vec<String> {
        let visits = folders.iter().flat_map(|&(folder, count, ms)| {
            (0..count)
                .map(move |_| Visit { effort: Duration::from_millis(ms), ..Visit::to(folder) })
        });
        let visits: Vec<_> = visits.collect();
        let initials = |lane: &Lane<'_>| lane.iter().map(|(_, visit)| &visit.folder[..1]).collect();
        lanes(&visits).iter().map(initials).collect()
    }

    #[test]
    fn a_brief_search_takes_no_connection_out_of_the_inbox() {
        let (inbox, sent) = ((INBOX, 3, 50), ("Sent", 1, 0));
        assert_eq!(deal(&[inbox, sent]), ["I", "I", "I", "S"]);
        assert_eq!(deal(&[sent, ("Archive", 2, 20), inbox]), ["I", "I", "I", "AAS"]);
        assert_eq!(deal(&[inbox, ("Archive", 3, 50), sent]), ["II", "I", "AA", "AS"]);
        assert_eq!(deal(&[inbox, ("Archive", 9, 50)]), ["III", "AAA", "AAA", "AAA"]);
        assert_eq!(deal(&[(INBOX, 1, 0), ("Archive", 3, 50), sent]), ["I", "AS", "A", "A"]);
        assert_eq!(deal(&[("Archive", 2, 20), ("Sent", 2, 20)]), ["AS", "A", "S"]);
    }

    #[test]
    fn a_long_search_leaves_a_connection_for_other_calls() {
        assert_eq!(deal(&[(INBOX, 3, 900), ("Archive", 3, 900)]), ["IA", "IA", "IA"]);
        assert_eq!(deal(&[("Archive", 4, 900), ("Sent", 2, 0)]), ["AA", "A", "A", "SS"]);
    }
}
