//! Each fault at each request of each write.

use corr_test_support::vendors::Fault;
use serde_json::{Value, json};

use crate::agents::agent::yes;
use crate::chat::fixture::{Door, Service, Workspace, assert_refused};

/// The one request that makes a write visible, on any of the services.
const DECISIVE: &str = r"api/(chat\.|reactions\.|files\.complete)|^(PUT|PATCH|DELETE) |^POST .*/(posts\?|reactions|messages)";

/// Previews a write, commits it under a fault, and checks its status against how often the last
/// argument says that it has happened.
type Write<'a> = &'a mut dyn FnMut(&str, Value, &dyn Fn() -> usize);
type Attempt = fn(&Workspace, Write);

const OTHERS: [Attempt; 5] = [replying, attaching, editing, deleting, reacting];

#[test]
fn no_fault_at_any_step_posts_twice() {
    for service in Service::ALL {
        at_each_step(&start(service), posting);
    }
}

#[test]
#[ignore = "it makes some 600 writes"]
fn no_fault_at_any_step_repeats_any_other_write() {
    for service in Service::ALL {
        for attempt in OTHERS {
            at_each_step(&start(service), attempt);
        }
    }
}

#[test]
fn any_write_whose_reply_is_lost_is_settled_by_looking() {
    for chat in Service::ALL.map(start) {
        for fault in [Fault::LostReply, Fault::Cut] {
            for attempt in OTHERS {
                renew_tiers(&chat);
                attempt(&chat, &mut |command, arguments, effects| {
                    check(&chat, fault, (command, arguments), effects, &mut |commit| {
                        chat.vendors.disturb(fault, DECISIVE, 0, 1);
                        let outcome = commit();
                        assert_eq!(chat.vendors.calm(), 1, "{outcome:#}");
                        outcome
                    });
                });
            }
        }
    }
}

fn start(service: Service) -> Workspace {
    let chat = Workspace::on(service).through(Door::Mcp);
    chat.set_policy("files.attach_from = ['~/out']", "");
    chat.channel("general");
    chat
}

/// A new daemon has the whole of each of Slack's rate tiers.
fn renew_tiers(chat: &Workspace) {
    if chat.service == Service::Slack {
        chat.restart();
    }
}

fn at_each_step(chat: &Workspace, attempt: Attempt) {
    chat.vendors.at_each_step(|step| {
        if step.skip == 0 {
            renew_tiers(chat);
        }
        attempt(chat, &mut |command, arguments, effects| {
            let fault = step.fault;
            check(chat, fault, (command, arguments), effects, &mut |commit| step.during(commit));
        });
    });
}

type Commit<'a> = &'a dyn Fn() -> Value;

fn check(
    chat: &Workspace,
    fault: Fault,
    (command, arguments): (&str, Value),
    effects: &dyn Fn() -> usize,
    disturbed: &mut dyn FnMut(Commit) -> Value,
) {
    let held = chat.ask(command, arguments);
    let token = held["token"].as_str().unwrap_or_else(|| panic!("{held:#}"));
    let (agent, before) = (chat.agent.as_ref().unwrap(), effects());
    let outcome = disturbed(&|| agent.commit_with(token, yes()).json);
    let status = outcome["results"][0]["status"].as_str().unwrap_or("failed");
    let context = format!("{fault:?} on {:?}: {outcome:#}", chat.service);
    // Only a call that was never carried out leaves nothing to find.
    assert!(status != "unknown" || matches!(fault, Fault::Cut | Fault::Unavailable), "{context}");
    agent.call("commit", json!({ "token": token }));
    assert_eq!(effects() - before, usize::from(status == "done"), "{context}");
}

fn held(chat: &Workspace) -> Vec<Value> {
    chat.held(&json!("general"))
}

/// The conversation already ends with the very same words, from the same person.
fn posting(chat: &Workspace, write: Write) {
    let body = format!("The same as number {}", held(chat).len());
    chat.say(&json!("general"), "robin", &body);
    write("post", json!({"conversation": "general", "body": body}), &|| held(chat).len());
}

fn replying(chat: &Workspace, write: Write) {
    let root = chat.say(&json!("general"), "ana", "Well?");
    chat.order("post", json!({"conversation": "general", "text": "Yes", "thread": root}));
    let reply = json!({"id": chat.latest("general")["id"], "body": "Yes"});
    write("reply", reply, &|| held(chat).iter().filter(|it| it["thread"] == root).count());
}

fn attaching(chat: &Workspace, write: Write) {
    let (direct, notes) = (chat.direct("ana"), chat.corr.file("out/notes.txt", "Notes"));
    chat.say(&direct, "robin", "Here");
    let id = &chat.latest("@ana@example.org")["id"];
    write("reply", json!({"id": id, "body": "Here", "attach": [notes]}), &|| {
        chat.held(&direct).len()
    });
}

/// Makes a message of one's own, writes to it, and counts whether it is then as `is_changed` says.
fn changing(
    chat: &Workspace,
    write: Write,
    (command, mut arguments): (&str, Value),
    is_changed: fn(&Value) -> bool,
) {
    let message = chat.say(&json!("general"), "robin", "Before");
    arguments["id"] = chat.latest("general")["id"].take();
    write(command, arguments, &|| {
        let now = held(chat).into_iter().find(|it| it["id"] == message);
        is_changed(&now.unwrap_or_default()).into()
    });
}

fn editing(chat: &Workspace, write: Write) {
    changing(chat, write, ("edit", json!({"body": "After"})), |it| it["raw"] == "After");
}

fn deleting(chat: &Workspace, write: Write) {
    changing(chat, write, ("delete", json!({})), Value::is_null);
}

fn reacting(chat: &Workspace, write: Write) {
    changing(chat, write, ("react", json!({"emoji": "🎉"})), |it| it["reactions"] != json!([]));
}

#[test]
fn a_token_that_has_become_someone_elses_writes_nothing() {
    for service in [Service::Slack, Service::Mattermost] {
        let chat = start(service);
        let preview = chat.ask("post", json!({"conversation": "general", "body": "Mine"}));
        chat.order("sign_out", json!({}));
        chat.corr.file("vault/work", chat.vendors.token("ana@example.org"));
        // The refusal makes the daemon ask for the token again.
        chat.ask("list", json!({}));
        let token = preview["token"].as_str().unwrap();
        let outcome = chat.agent.as_ref().unwrap().commit_with(token, yes()).json;
        assert_refused(&outcome, "conflict", "");
        assert!(held(&chat).is_empty());
    }
}
