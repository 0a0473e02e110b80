//! The checks of chat.

use serde_json::Value;

use super::probe::{Check, Miss, Outcome, Probe, require, text};

pub(super) const CHECKS: &[Check] = &[
    ("the conversations can be listed", |probe| {
        Box::pin(async { conversation(probe).await.map(drop) })
    }),
    ("pages continue each other", |probe| Box::pin(pages(probe))),
    ("a thread holds its message", |probe| Box::pin(threads(probe))),
    ("an author can be looked up", |probe| Box::pin(finds_author(probe))),
    ("mentions can be listed", |probe| {
        Box::pin(async { probe.ask("chat mentions", &[]).await.map(drop) })
    }),
    ("a cursor for changes goes on", |probe| Box::pin(changes(probe))),
];

async fn conversation(probe: &Probe<'_>) -> Outcome<String> {
    Ok(text(&probe.first("chat list", &[], "there is no conversation").await?["id"]).to_owned())
}

async fn latest(probe: &Probe<'_>) -> Outcome<Value> {
    probe.first("chat read --limit 5", &[&conversation(probe).await?], "there is no message").await
}

async fn pages(probe: &Probe<'_>) -> Outcome {
    probe.pages_join("chat read", &[&conversation(probe).await?]).await
}

async fn threads(probe: &Probe<'_>) -> Outcome {
    let message = latest(probe).await?;
    probe.finds("chat thread", &[text(&message["id"])], &message).await
}

async fn finds_author(probe: &Probe<'_>) -> Outcome {
    let author = latest(probe).await?["author"].take();
    if author["bot"] == true || author["outsider"] == true {
        return Err(Miss::Lacks("the latest message is not a member's"));
    }
    let found = probe.items("chat people", &[text(&author["name"])]).await?;
    require(found.iter().any(|person| person["name"] == author["name"]), "nobody has that name")
}

async fn changes(probe: &Probe<'_>) -> Outcome {
    probe.continues("chat changes", &[&conversation(probe).await?]).await
}
