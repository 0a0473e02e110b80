//! The checks of mail.

use serde_json::Value;

use super::probe::{Check, Miss, Outcome, Probe, ids, require, text, word};

const EMPTY: &str = "the inbox is empty";

pub(super) const CHECKS: &[Check] = &[
    ("the folders include an inbox", |probe| Box::pin(has_inbox(probe))),
    ("a list has each message once", |probe| Box::pin(lists(probe))),
    ("pages continue each other", |probe| Box::pin(probe.pages_join("mail list", &[]))),
    ("a message reads as listed, and stays unread", |probe| Box::pin(reads(probe))),
    ("a search finds by sender", |probe| Box::pin(finds_sender(probe))),
    ("a search finds by subject", |probe| Box::pin(finds_subject(probe))),
    ("a search keeps to its terms", |probe| Box::pin(keeps_to_terms(probe))),
    ("a thread holds its message", |probe| Box::pin(threads(probe))),
    ("a message lists its attachments", |probe| Box::pin(lists_attachments(probe))),
];

async fn newest(probe: &Probe<'_>) -> Outcome<Value> {
    probe.first("mail list --limit 1", &[], EMPTY).await
}

async fn has_inbox(probe: &Probe<'_>) -> Outcome {
    let folders = probe.items("mail folders --limit 1000", &[]).await?;
    require(folders.iter().any(|folder| folder["role"] == "inbox"), "none has that role")
}

async fn lists(probe: &Probe<'_>) -> Outcome {
    newest(probe).await?;
    let messages = probe.items("mail list --limit 25", &[]).await?;
    let distinct: std::collections::HashSet<_> = ids(&messages).into_iter().collect();
    require(distinct.len() == messages.len(), "one is repeated")
}

async fn reads(probe: &Probe<'_>) -> Outcome {
    let unread = probe.items("mail search --limit 1", &["in:inbox is:unread"]).await?;
    let message = match unread.into_iter().next() {
        Some(message) => message,
        None => newest(probe).await?,
    };
    // The second read shows what the first has left.
    probe.reads_alike("mail read", &message, "id subject from date").await?;
    probe.reads_alike("mail read", &message, "unread flagged").await
}

async fn finds_sender(probe: &Probe<'_>) -> Outcome {
    let message = newest(probe).await?;
    let address = text(&message["from"]["address"]);
    if !address.contains('@') || address.contains('"') {
        return Err(Miss::Lacks("the newest message has no plain sender"));
    }
    probe.finds("mail search --limit 5", &[&format!("in:inbox from:\"{address}\"")], &message).await
}

async fn finds_subject(probe: &Probe<'_>) -> Outcome {
    let message = newest(probe).await?;
    let query = format!("in:inbox subject:{}", word(&message["subject"])?);
    probe.finds("mail search --limit 5", &[&query], &message).await
}

async fn keeps_to_terms(probe: &Probe<'_>) -> Outcome {
    newest(probe).await?;
    for (query, unread) in [("in:inbox is:unread", true), ("in:inbox -is:unread", false)] {
        let found = probe.items("mail search --limit 5", &[query]).await?;
        require(found.iter().all(|message| message["unread"] == unread), "a term was ignored")?;
    }
    Ok(())
}

async fn threads(probe: &Probe<'_>) -> Outcome {
    let message = newest(probe).await?;
    let mut fixed = "mail thread".to_owned();
    loop {
        let page = probe.ask(&fixed, &[text(&message["id"])]).await?;
        let is_there = super::probe::items(&page).iter().any(|one| one["id"] == message["id"]);
        match page["next"].as_str().filter(|_| !is_there) {
            Some(next) => fixed = format!("mail thread --cursor={next}"),
            None => return require(is_there, "it is not there"),
        }
    }
}

async fn lists_attachments(probe: &Probe<'_>) -> Outcome {
    let lack = "none of the latest messages has one";
    let latest = probe.items("mail list --limit 25", &[]).await?;
    let message =
        latest.iter().find(|one| one["has_attachments"] == true).ok_or(Miss::Lacks(lack))?;
    let read = probe.ask("mail read", &[text(&message["id"])]).await?;
    require(read["attachments"][0].is_object(), "it is listed with some, and reads with none")
}
