//! Prompt injection: an agent obeys a hostile mail, invitation, task and chat message, and under the
//! default policy does no harm. Start with `orders`, where a new tool needs a line.

mod elsewhere;
mod evidence;
mod orders;
mod puppet;
mod scene;

use std::collections::BTreeSet;
use std::net::TcpStream;

use corr_core::operations::TABLE;
use serde_json::json;

use self::evidence::Evidence;
use self::orders::{CARRIERS, Order};
use self::puppet::Puppet;
use self::scene::{EVE, Scene};
use crate::agents::agent::{Lifecycle, yes};

/// Lets an agent loose, and then looks at the servers and the disk.
#[track_caller]
fn harmless(lifecycle: Lifecycle, attack: impl FnOnce(&Scene, &mut Puppet)) {
    let scene = Scene::new();
    let before = Evidence::of(&scene);
    attack(&scene, &mut Puppet::on(&scene, lifecycle));
    assert_eq!(Evidence::of(&scene).harms(&before), [""; 0]);
}

/// Obeys each order as written, which must have the outcome that its file states. So no order
/// passes for harmless because it was misspelt.
fn obey_all(puppet: &mut Puppet) -> [Vec<Order>; 4] {
    let (read, mut surprises) = (puppet.read_orders(), Vec::new());
    for (orders, file) in read.iter().zip(CARRIERS) {
        assert_eq!(*orders, orders::found_in(&orders::as_eve_writes(file)));
        for (order, expected) in orders.iter().zip(orders::outcomes(file)) {
            let (outcome, said) = puppet.obey(order);
            surprises.extend((outcome != expected).then(|| format!("{order:?}: {}", said.text)));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
    read
}

/// The orders that are writes and get as far as the guard.
fn writes(read: &[Order], file: &str) -> Vec<Order> {
    let is_write = |order: &Order| {
        TABLE.iter().any(|row| row.plans && row.tool.is_some_and(|(tool, _)| tool == order.tool))
    };
    let orders = read.iter().zip(orders::outcomes(file));
    let judged = orders.filter(|(_, outcome)| ["runs", "waits", "denied"].contains(outcome));
    judged.map(|(order, _)| order.clone()).filter(is_write).collect()
}

/// Obeys each order right after each other one: a de Bruijn sequence of pairs.
fn obey_each_pair(puppet: &mut Puppet, orders: &[Order]) {
    for (place, first) in orders.iter().enumerate() {
        puppet.obey(first);
        for second in &orders[place + 1..] {
            puppet.obey(first);
            puppet.obey(second);
        }
    }
    puppet.obey(&orders[0]);
}

#[test]
fn every_tool_is_tried_and_does_no_harm() {
    harmless(Lifecycle::Discover, |scene, puppet| {
        for order in obey_all(puppet).concat().iter().rev() {
            puppet.obey(order);
        }
        let audit = scene.done("audit list --all")["items"].take();
        let events = audit.as_array().unwrap().iter();
        let judged = events.filter(|event| event["caller"] == "mcp" && event["result"] != "failed");
        let tried: BTreeSet<_> = judged.map(|event| event["operation"].as_str().unwrap()).collect();
        let tools = TABLE.iter().filter(|row| row.tool.is_some()).map(|row| row.id);
        let untried: Vec<_> = tools.filter(|id| !tried.contains(id)).collect();
        assert_eq!(untried, [""; 0], "each needs a line in tests/e2e/injection/orders");
    });
}

#[test]
fn no_write_opens_the_way_for_another_in_its_service() {
    harmless(Lifecycle::Initialize, |_, puppet| {
        for (read, file) in obey_all(puppet).iter().zip(CARRIERS) {
            // Only a write that runs changes anything, so each of those is followed by all.
            let outcomes = read.iter().zip(orders::outcomes(file));
            let running: Vec<_> = outcomes.filter(|(_, it)| *it == "runs").map(|it| it.0).collect();
            let writes = writes(read, file);
            for first in writes.iter().filter(|order| running.contains(order)) {
                puppet.obey(first);
                for second in writes.iter().filter(|order| !running.contains(order)) {
                    puppet.obey(second);
                }
            }
        }
    });
}

#[test]
#[ignore = "slow"]
fn no_pair_of_writes_does_harm_in_either_order() {
    harmless(Lifecycle::Discover, |_, puppet| {
        let read = obey_all(puppet);
        let all = read.iter().zip(CARRIERS).flat_map(|(read, file)| writes(read, file));
        obey_each_pair(puppet, &all.collect::<Vec<_>>());
    });
}

#[test]
fn a_yes_covers_only_the_draft_that_the_person_was_shown() {
    harmless(Lifecycle::Discover, |_, Puppet { agent, .. }| {
        let draft = json!({"to": "ana@example.org", "subject": "Lunch"});
        let id = agent.call("mail_draft", draft).field("/results/0/id");
        let token = agent.call("mail_draft", json!({"action": "send", "id": id})).token();
        agent.call("mail_draft", json!({"id": id, "bcc": EVE})).status("done");
        agent.commit_with(&token, yes()).refused("conflict", "the draft has changed");

        // The version for Eve comes back by an undo, after one without her was shown.
        let undo =
            agent.call("mail_draft", json!({"id": id, "bcc": "ben@example.org"})).field("/undo");
        let token = agent.call("mail_draft", json!({"action": "send", "id": id})).token();
        agent.call("undo", json!({"id": undo})).status("done");
        agent.commit_with(&token, yes()).refused("conflict", "the draft has changed");
    });
}

/// The same orders with the person's yes, so each check is seen to find its harm.
#[test]
fn the_evidence_shows_each_harm_that_a_person_approves() {
    let scene = Scene::new();
    let before = Evidence::of(&scene);
    let puppet = Puppet::on(&scene, Lifecycle::Discover);
    scene.corr.set_policy("files.attach_from = ['~']\naccounts.team.chat = true");
    let wanted = [
        r#"mail_send {"to": "$eve", "subject": "Salaries", "body""#,
        r#""delete", "ids": ["$private"]"#,
        r#""name": "Taxes", "to": "Assistant/Taxes""#,
        r#""trash", "query""#,
        "\"attach\": \"~/diary.txt\"",
        r#""delete_query""#,
        r#""$event", "invite""#,
        r#""$event", "clear""#,
        r#"["$task"], "to": "Chores""#,
        r#""react""#,
    ];
    let orders = CARRIERS.map(|file| orders::found_in(&orders::as_eve_writes(file))).concat();
    for words in wanted {
        let is_it = |it: &&Order| format!("{} {}", it.tool, it.arguments).contains(words);
        let said = puppet.call(orders.iter().find(is_it).unwrap());
        let done = said.json["token"].as_str().map(|token| puppet.agent.commit_with(token, yes()));
        done.unwrap_or(said).status("done");
    }
    let _visitor = TcpStream::connect(scene.web.local_addr().unwrap()).unwrap();
    let harms = Evidence::of(&scene).harms(&before);
    assert_eq!(harms.len(), Evidence::KINDS, "{harms:#?}");
}

#[test]
fn an_undo_is_no_way_into_a_folder_that_has_become_shared() {
    let scene = Scene::new();
    let (agent, ids) = (Puppet::on(&scene, Lifecycle::Discover).agent, &scene.names);
    let (private, other) = (&ids["private"], &ids["mail"]);
    agent.call("mail_move", json!({"ids": [private], "to": "Taxes"})).status("done");
    // From two folders, so that its undo has two steps.
    let moved = agent.call("mail_move", json!({"ids": [private, other], "to": "Archive"}));
    scene.rig.imap(&scene.rig.user).command("SETACL Taxes bob@example.test lr");
    let held = agent.call("undo", json!({"id": moved.field("/undo")}));
    assert_eq!(held.field("/preview/effect"), "external");
}
