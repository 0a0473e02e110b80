//! Presets, rules, standing approvals and the server's flags, on both front ends.

use corr_test_support::Rig;
use serde_json::json;

use super::agent::{Agent, yes};
use super::startup::READS;
use super::world::{ANA, World, letter, to_ana};

const SEND: &str = "mail send --to ana@example.test --subject Lunch";

#[test]
fn presets_hold_for_tools_that_are_called_though_not_offered() {
    let world = World::new();
    let agent = world.agent();
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    let marked = agent.call("mail_mark", json!({"id": id, "flag": true})).field("/undo");
    for preset in ["read-only", "drafts-only"] {
        world.corr.set_policy(&format!("preset = '{preset}'"));
        agent.call("mail_read", json!({"id": id})).ok();
        for (tool, arguments) in [
            ("mail_send", to_ana("Lunch")),
            ("mail_reply", json!({"id": id, "body": "Yes"})),
            ("mail_mark", json!({"id": id, "read": true})),
            ("mail_move", json!({"action": "trash", "query": "plans"})),
            ("mail_manage", json!({"action": "delete", "id": id})),
            ("mail_manage", json!({"action": "create_folder", "name": "New"})),
            ("undo", json!({"id": marked})),
        ] {
            agent.call(tool, arguments).refused("denied", "`preset`");
        }
        world.cli_denied(&format!("{SEND} --approve"), "`preset`");
        world.cli_denied(&format!("mail trash {id} --approve"), "`preset`");
        assert_eq!(agent.call("mail_draft", to_ana("Lunch")).is_error, preset == "read-only");
    }
    let draft = world.corr.ids(&["mail", "list", "--folder", "drafts"]).remove(0);
    agent.call("mail_draft", json!({"action": "send", "id": draft})).refused("denied", "`preset`");
    assert_eq!((world.count("INBOX"), world.delivered(ANA).len()), (1, 0));
}

#[test]
fn rules_hold_per_account_and_operation() {
    let world = World::new();
    world.add_account("home");
    let agent = world.agent();
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    world.corr.set_policy(
        "[accounts.work.operations]\nmail.send = 'allow'\nmail.move = 'ask'\n\
         [accounts.home.operations]\nmail.send = 'deny'\nmail.list = 'deny'",
    );
    let from = |account: &str| json!({"account": account, "to": ANA, "subject": "Lunch"});
    agent.call("mail_send", to_ana("Lunch")).refused("usage", "exactly one account");
    agent.call("mail_send", from("home")).refused("denied", "`mail.send` for account `home`");
    world.cli_denied(&format!("{SEND} --account home --approve"), "`mail.send`");

    let held = agent.call("mail_send", from("work"));
    assert_eq!(world.delivered(ANA).len(), 0, "allow skips the question, not the commit");
    agent.commit(&held.token()).status("done");
    world.audit_ends("mail.send mcp work external done rule");
    world.cli(0, &format!("{SEND} --account work"));
    assert_eq!((agent.questions().len(), world.delivered(ANA).len()), (0, 2));
    let reply = agent.call("mail_reply", json!({"id": id, "body": "Yes"}));
    agent.commit(&reply.token()).status("waiting");

    world.cli(3, &format!("mail archive {id}"));
    let token = agent.call("mail_move", json!({"action": "archive", "id": id})).token();
    assert_eq!(agent.call("mail_list", json!({})).field("/items/0/id"), id);
    assert_eq!(
        world.audit("mail.list mcp"),
        ["mail.list mcp home read denied rule", "mail.list mcp work read done default"]
    );
    agent.commit_with(&token, yes()).status("done");
    assert_eq!(world.count("Archive"), 1);
}

#[test]
fn a_denied_operation_has_no_other_name() {
    let world = World::new();
    let agent = world.agent();
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    world.corr.set_policy("[operations]\nmail.read = 'deny'\nmail.trash = 'deny'");
    for (tool, arguments) in [
        ("mail_thread", json!({"id": id})),
        ("mail_attachment", json!({"id": id})),
        ("mail_reply", json!({"id": id, "body": "Yes"})),
        ("mail_forward", json!({"id": id, "to": ANA})),
        ("mail_draft", json!({"reply": id, "body": "Yes"})),
        ("mail_move", json!({"id": id, "to": "trash"})),
        ("mail_move", json!({"id": id, "to": "junk"})),
        ("mail_manage", json!({"action": "delete", "id": id})),
    ] {
        agent.call(tool, arguments).refused("denied", "[operations]");
    }
    world.audit_ends("mail.move mcp work reversible denied rule");

    world.corr.set_policy("operations.mail.search = 'deny'");
    agent.call("mail_read", json!({"query": "plans"})).refused("denied", "`mail.search`");
    world.cli_denied("mail archive --query plans", "`mail.search`");
    agent.call("mail_read", json!({"id": id})).ok();
}

#[test]
fn a_rule_against_trashing_covers_every_move_but_taking_something_back() {
    let world = World::new();
    let agent = world.agent();
    world.create_folders(&["Trash/Old"]);
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    world.corr.set_policy("operations.mail.trash = 'deny'");
    agent.call("mail_move", json!({"id": id, "to": "Trash/Old"})).refused("denied", "`mail.trash`");

    let undo = agent.call("mail_draft", to_ana("Lunch")).field("/undo");
    agent.call("undo", json!({"id": undo})).status("done");
    let draft = agent.call("mail_draft", to_ana("Dinner")).field("/results/0/id");
    world.cli(0, &format!("mail draft delete {draft} --approve"));
    assert_eq!(["INBOX", "Drafts", "Trash"].map(|folder| world.count(folder)), [1, 0, 2]);
}

#[test]
fn nothing_spares_deleting_its_question() {
    let world = World::new();
    let agent = world.agent();
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    world.corr.set_policy("[operations]\nmail.delete = 'allow'\nmail.trash = 'allow'");
    world.cli(3, &format!("mail delete {id}"));
    let held = agent.call("mail_manage", json!({"action": "delete", "id": id}));
    agent.commit(&held.token()).status("waiting");
    let always = world.answer_at_terminal(&held.field("/preview/id"), "always").expect(1);
    assert!(always.stdout.contains("always asks") && world.count("INBOX") == 1);
    agent.commit_with(&held.token(), yes()).status("done");
    assert_eq!((world.count("INBOX"), world.count("Trash")), (0, 0));
    world.audit_ends("mail.delete mcp work destructive done person_host");
}

#[test]
fn a_standing_approval_covers_its_recipients_and_never_a_denial() {
    let world = World::new();
    let agent = world.agent();
    let send = |message| agent.commit(&agent.call("mail_send", message).token());
    let first = agent.call("mail_send", to_ana("First"));
    world.answer_at_terminal(&first.field("/preview/id"), "always").expect(0);
    assert_eq!(world.audit("mail.send mcp work settings always_allowed person_terminal").len(), 1);
    send(to_ana("Second")).status("done");
    world.audit_ends("mail.send mcp work external done overlay");
    send(json!({"to": ANA, "bcc": "bo@example.test", "subject": "Third"})).status("waiting");

    for base in ["operations.mail.send = 'deny'", "preset = 'drafts-only'", "recipients = []"] {
        world.corr.set_policy(base);
        agent.call("mail_send", to_ana("Fourth")).refused("denied", "policy");
        world.cli_denied(SEND, "policy");
    }
    world.corr.set_policy("");
    world.cli(0, "policy forget --approve");
    send(to_ana("Fifth")).status("waiting");
    assert_eq!(world.delivered(ANA).len(), 2);
}

#[test]
fn the_servers_flags_only_narrow() {
    let world = World::new();
    world.add_account("home");
    let id = world.plant("INBOX", &letter("Plans", "", "Hello"));
    let reply = json!({"id": id, "body": "Yes"});
    world.corr.set_policy("operations.mail.reply = 'allow'");
    for flags in [&["--read-only"][..], &["--drafts-only"], &["--deny", "mail.send"]] {
        let agent = Agent::with_flags(&world.corr, flags);
        assert!(!agent.tool_names().contains("mail_reply"));
        agent.call("mail_reply", reply.clone()).refused("denied", "a flag of `corr mcp serve`");
    }
    world.audit_ends("mail.reply mcp work external denied server_flag");

    let at_home = Agent::with_flags(&world.corr, &["--account", "HOME"]);
    assert!(!at_home.call("status", json!({})).text.contains("work"));
    assert_eq!(at_home.call("mail_search", json!({"query": "plans"})).json["items"], json!([]));
    at_home.call("mail_read", json!({"id": id})).refused("not_found", "no message");
    at_home.call("mail_list", json!({"account": "work"})).refused("not_found", "no account");

    world.corr.set_policy("preset = 'read-only'");
    let drafting = Agent::with_flags(&world.corr, &["--drafts-only"]);
    assert_eq!(drafting.tool_names(), READS);
    drafting.call("mail_draft", json!({"reply": id, "body": "Yes"})).refused("denied", "`preset`");
    for flags in [&["--deny", "mail.sned"][..], &["--approve"]] {
        world.corr.run(&[&["mcp", "serve"], flags].concat()).expect(2);
    }
}

/// Limit: Messages that agents trash or junk | 100
#[test]
fn agents_discard_a_hundred_a_day_unasked() {
    let world = World::on(Rig::builder().messages(110).start());
    let ids = world.corr.ids(&["mail", "list", "--all"]);
    let trash = |ids: &[String]| json!({"action": "trash", "ids": ids});
    let agent = world.agent();
    assert_eq!(agent.call("mail_move", trash(&ids[..101])).field("/preview/effect"), "destructive");
    agent.call("mail_move", trash(&ids[..60])).status("done");
    agent.call("mail_move", json!({"to": "junk", "ids": ids[60..100]})).status("done");

    // Neither a new session, a new daemon nor `allow` starts the count again.
    world.cli(0, "daemon stop");
    world.corr.set_policy("operations.mail.trash = 'allow'");
    let agent = world.agent();
    let held = agent.call("mail_move", trash(&ids[100..101])).marks("over 100 messages in a day");
    agent.commit(&held.token()).status("waiting");
    assert_eq!((world.count("Trash"), world.count("Junk")), (60, 40));
    agent.commit_with(&held.token(), yes()).status("done");
    world.audit_ends("mail.trash mcp work destructive done person_host");
    world.cli(0, &format!("mail trash {}", ids[101]));
    assert_eq!(world.count("Trash"), 62);
}

#[test]
fn a_write_in_a_shared_folder_asks() {
    let public = "namespace team {\n type = public\n separator = /\n prefix = Team/\n \
                  location = maildir:~/Team\n subscriptions = no\n}";
    let world = World::on(Rig::builder().config(public).start());
    world.create_folders(&["Team/News"]);
    let agent = world.agent();
    let own = world.plant("INBOX", &letter("Plans", "", "Hello"));
    let theirs = world.plant("Team/News", &letter("News", "", "Hello"));
    world.cli(3, &format!("mail move {own} --to Team/News"));
    let mut token = String::new();
    for (tool, arguments) in [
        ("mail_mark", json!({"id": theirs, "flag": true})),
        ("mail_move", json!({"action": "archive", "id": theirs})),
        ("mail_manage", json!({"action": "create_folder", "name": "Team/Other"})),
        ("mail_manage", json!({"action": "rename_folder", "name": "Team/News", "to": "Team/Old"})),
        ("mail_move", json!({"id": own, "to": "Team/News"})),
    ] {
        let held = agent.call(tool, arguments).marks("is shared");
        assert_eq!(held.field("/preview/effect"), "external");
        token = held.token();
    }
    assert_eq!(world.count("Team/News"), 1);
    let undo = agent.commit_with(&token, yes()).status("done").field("/undo");
    agent.call("undo", json!({"id": undo})).token();
    assert_eq!(world.count("Team/News"), 2);
}

#[test]
fn a_folder_below_trash_or_named_like_junk_is_no_way_round() {
    let world = World::on(Rig::builder().messages(101).start());
    world.create_folders(&["Trash/Old", "Spam", "Taxes", "Taxes/Bin"]);
    let (agent, ids) = (world.agent(), world.corr.ids(&["mail", "list", "--all"]));
    let rename = json!({"action": "rename_folder", "name": "Taxes", "to": "trash/Taxes"});
    for (tool, arguments) in [
        ("mail_move", json!({"ids": ids, "to": "Trash/Old"})),
        ("mail_move", json!({"ids": ids, "to": "Spam"})),
        ("mail_manage", rename),
    ] {
        assert_eq!(agent.call(tool, arguments).field("/preview/effect"), "destructive");
    }
    agent.call("mail_move", json!({"ids": ids, "to": "Taxes/Bin"})).status("done");
}
