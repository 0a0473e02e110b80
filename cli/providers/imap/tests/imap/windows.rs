//! How much of a large folder a search makes the server read, and over which connections.

use std::collections::{BTreeSet, HashMap};

use corr_core::mail::ports::{MailReader, Search};
use corr_core::query::{Field, Filter};
use corr_imap::Imap;
use corr_test_support::{Action, Proxy, Rig};
use corr_transport::Endpoint;

use crate::account::{subjects, text, within};

const MESSAGES: usize = 10_000;

struct Searcher {
    proxy: Proxy,
    imap: Imap,
}

/// The references in a page's subjects, the oldest first, and what was asked for it.
struct Outcome {
    refs: Vec<String>,
    read: usize,
    connections: usize,
}

impl Searcher {
    fn on(rig: &Rig) -> Self {
        let proxy = Proxy::imap(rig).start();
        let imap = Imap::new(Endpoint::new(proxy.server(), &proxy.trust()).unwrap(), rig.login());
        Self { proxy, imap }
    }

    async fn find(&self, filter: Filter) -> Outcome {
        self.proxy.reset();
        let filter = Filter::all_of([within("INBOX"), filter]);
        let found = self.imap.search(&Search { filter, below: None, limit: 25 }).await.unwrap();
        let refs = subjects(&found.messages).into_iter().rev().map(|s| s[s.len() - 8..].into());
        let (mut read, mut connections) = (0, BTreeSet::new());
        for line in self.proxy.commands().iter().filter(|line| line.contains(" UNDELETED ")) {
            let text = line.text();
            let set = text.split_once(") UID ").map_or("1:*", |it| it.1.split(' ').next().unwrap());
            for range in set.split(',').map(|range| range.split_once(':').unwrap_or((range, range)))
            {
                let number = |uid: &str| uid.parse().unwrap_or(MESSAGES);
                read += number(range.1) + 1 - number(range.0);
            }
            connections.insert(line.connection);
        }
        Outcome { refs: refs.collect(), read, connections: connections.len() }
    }
}

#[tokio::test]
async fn a_large_folder_is_read_only_as_far_as_the_page_needs() {
    let rig = Rig::builder().messages(MESSAGES).start();
    let (searcher, needles) = (Searcher::on(&rig), &rig.needles);
    // At first the dates of 500 messages come too.
    for most_rows in [530, 30] {
        assert_eq!(searcher.find(Filter::ANY).await.refs, needles["newest"].refs);
        let lines = searcher.proxy.transcript();
        assert!(lines.iter().filter(|line| line.contains(" FETCH (UID")).count() <= most_rows);
    }
    assert_eq!(searcher.proxy.round_trips(), 1);

    let common = Filter::any_of([text(Field::Body, "regards"), text(Field::Body, "<table>")]);
    for searcher in [&searcher, &Searcher::on(&rig)] {
        let Outcome { refs, read, .. } = searcher.find(common.clone()).await;
        assert_eq!(refs, needles["newest"].refs);
        assert!((25..=3000).contains(&read), "{read}");
    }
    // Once dates have been asked for, they are not asked of the whole folder again.
    let searcher = Searcher::on(&rig);
    searcher.find(common).await;
    assert_eq!(searcher.find(text(Field::Body, "<table>")).await.refs.len(), 25);
    assert!(searcher.proxy.commands().iter().all(|line| !line.contains(") SINCE ")));

    let rare = searcher.find(text(Field::Body, &needles["body"].term)).await;
    assert_eq!((rare.refs, rare.read), (needles["body"].refs.clone(), MESSAGES));
    assert!(rare.connections >= 3);

    let alone = Searcher::on(&rig);
    alone.proxy.on_command(|line| match line.connection {
        0 => Action::Pass,
        _ => line.answer("NO [ALERT] Too many simultaneous connections."),
    });
    let rare = alone.find(text(Field::From, &needles["sender"].term)).await;
    assert_eq!(rare.refs, needles["sender"].refs);
    assert_eq!((rare.read, rare.connections), (MESSAGES, 1));
}

#[tokio::test]
async fn shares_of_the_inbox_on_one_connection_do_not_select_it_again() {
    let rig = Rig::builder().messages(4000).start();
    let mut other = rig.imap(&rig.login().user);
    other.command("SELECT INBOX");
    other.command("COPY 1:* Archive");
    let Searcher { proxy, imap } = Searcher::on(&rig);
    let filter = text(Field::Body, &rig.needles["body"].term);
    let found = imap.search(&Search { filter, below: None, limit: 25 }).await.unwrap();
    assert_eq!(found.messages.len(), 2 * rig.needles["body"].refs.len());
    let mut on_inbox = HashMap::new();
    for line in proxy.commands().iter().filter(|line| line.contains(" SELECT ")) {
        let is_inbox = line.contains("INBOX");
        assert!(!(on_inbox.insert(line.connection, is_inbox) == Some(true) && is_inbox));
    }
    assert_eq!(on_inbox.len(), 4);
}
