//! A host that cannot ask: the terminal and the desktop ask instead.

use std::fs;

use corr_test_support::write_script;
use serde_json::json;

use super::agent::{Agent, LIFECYCLES};
use super::world::{ANA, World, to_ana};

#[test]
fn the_write_waits_for_the_person_at_a_terminal() {
    for lifecycle in LIFECYCLES {
        let world = World::new();
        let agent = Agent::unable_to_ask(&world.corr, lifecycle);
        let held = agent.call("mail_send", to_ana("Lunch"));
        let (token, id) = (held.token(), held.field("/preview/id"));
        let waiting = agent.commit(&token).status("waiting").ok();
        let command = format!("`corr approvals approve {id}`");
        assert!(waiting.text.contains(&command) && waiting.field("/next_step").contains(&command));
        assert_eq!(world.waiting(), std::slice::from_ref(&id));
        assert_eq!(agent.call("status", json!({})).json["waiting"], json!([id]));

        world.corr.pipe("y\n", &["approvals", "approve", &id]).expect(1);
        assert_eq!(world.delivered(ANA).len(), 0);
        assert!(world.answer_at_terminal(&id, "y").expect(0).stdout.contains("Friday at noon?"));
        agent.commit(&token).status("done");
        world.audit_ends("mail.send mcp work external done person_terminal");

        let held = agent.call("mail_send", to_ana("Dinner"));
        world.cli(0, &format!("approvals decline {}", held.field("/preview/id")));
        agent.commit(&held.token()).status("declined");
        world.audit_ends("mail.send mcp work external declined person_terminal");
        assert_eq!(world.delivered(ANA).len(), 1);
    }
}

/// Puts a zenity in place that keeps the text it is shown, and ends as told.
fn install_zenity(world: &World, ending: &str) {
    let script = format!("#!/bin/sh\ncat >> \"$HOME/shown\"\n{ending}\n");
    write_script(world.corr.user_home().join("bin/zenity"), &script);
}

#[test]
fn a_desktop_asks_in_a_dialog() {
    for lifecycle in LIFECYCLES {
        let mut world = World::new();
        world.cli(0, "daemon stop");
        let path = format!("{}/bin:/usr/bin:/bin", world.corr.user_home().display());
        world.corr.env.extend([("PATH".into(), path), ("DISPLAY".into(), ":stand-in".into())]);
        let agent = Agent::unable_to_ask(&world.corr, lifecycle);
        for (ending, status, reason, delivered) in [
            ("exit $ZENITY_CANCEL", "declined", "person_dialog", 0),
            ("exit 1", "waiting", "default", 0),
            ("exit 0", "done", "person_dialog", 1),
        ] {
            install_zenity(&world, ending);
            agent.commit(&agent.call("mail_send", to_ana(status)).token()).status(status);
            assert_eq!(world.delivered(ANA).len(), delivered);
            world.audit_ends(&format!("mail.send mcp work external {status} {reason}"));
        }
        let shown = || fs::read_to_string(world.corr.user_home().join("shown")).unwrap();
        assert!(shown().contains(ANA) && shown().matches("Friday at noon?").count() == 3);

        // A host that accepts forms by itself is followed by the dialog, which the person refuses.
        install_zenity(&world, "exit $ZENITY_CANCEL");
        let agent = Agent::on(&world.corr, lifecycle);
        let token = agent.call("mail_send", to_ana("Dinner")).token();
        agent.commit_with(&token, json!({"action": "accept", "content": {}})).status("declined");
        assert!(shown().contains("Dinner"));
    }
}

#[test]
fn approving_by_flag_ends_the_wait_of_the_same_write() {
    let world = World::new();
    let send = format!("mail send --to {ANA} --subject Lunch");
    let id = world.cli(3, &send)["preview"]["id"].as_str().unwrap().to_owned();
    world.cli(0, &format!("{send} --approve"));
    assert_eq!(world.waiting(), [""; 0]);
    // The next daemon must not say that it never ran.
    for _ in 0..2 {
        let again = world.answer_at_terminal(&id, "y").expect(1);
        assert!(again.stdout.contains("no longer waits: done"), "{again:?}");
        world.cli(0, "daemon stop");
    }
    assert_eq!(world.delivered(ANA).len(), 1);
}

#[test]
fn a_waiting_removal_does_not_reach_a_later_account_of_that_name() {
    let world = World::new();
    let held = world.cli(3, "account remove work");
    world.cli(0, "account rename work old --approve");
    world.corr.add_account("other", &world.rig, ANA, &["--imap", &world.rig.imap_url()]);
    world.cli(0, "account rename other work --approve");
    let late = world.answer_at_terminal(held["preview"]["id"].as_str().unwrap(), "y").expect(1);
    assert!(late.stdout.contains("changed since the preview"), "{late:?}");
    assert_eq!(world.cli(0, "account show work")["address"], ANA);
}
