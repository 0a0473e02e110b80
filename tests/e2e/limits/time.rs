//! Limits on time, with the daemon's clock moved by hand.

use std::fs;

use corr_test_support::{Keyring, Pty, Rig};
use serde_json::json;

use super::bench::without_error;
use super::clock::{begin, connections_to};
use super::network::{Route, behind_valve};
use super::valve::Valve;
use super::{Bench, Outcome, as_stated_by, as_stated_if, len, q, settle, text};
use crate::agents::agent::yes;
use crate::vendors::account::{come_back, consent};
use crate::watched::signal;

const LIST: &str = "-a real mail list";
const SENDS: [&str; 2] = [
    "-a real mail send --to bob@example.test --subject One --body B --approve",
    "-a real mail send --to bob@example.test --subject Two --body B --approve",
];

fn run(it: &Bench, line: &str) -> Outcome<serde_json::Value> {
    Bench::judge(&it.clock().finish(&it.corr, begin(&it.corr, line)))
}

/// Runs a command whose server, once it is asked, is silent for so long.
fn kept_waiting(it: &Bench, valve: &Valve, line: &str, seconds: usize) -> Outcome {
    let (clock, command) = (it.clock(), begin(&it.corr, line));
    clock.until(&it.corr, || (valve.held() > 0).then_some(()));
    clock.pass(&it.corr, seconds);
    if seconds < it.limit {
        valve.open();
    }
    Bench::judge(&clock.finish(&it.corr, command)).map(drop)
}

/// The same on a warm connection, after `bytes` of the second of two commands.
fn silent(it: &Bench, route: Route, lines: [&str; 2], bytes: usize, seconds: usize) -> Outcome {
    let (_rig, valve) = behind_valve(it, route);
    run(it, lines[0]).unwrap();
    valve.shut_after(bytes);
    kept_waiting(it, &valve, lines[1], seconds)
}

/// Whether a connection that lay idle, and is then silent, is replaced.
fn replaced(it: &Bench, route: Route, lines: [&str; 2], idle: usize, silence: usize) -> bool {
    let (_rig, valve) = behind_valve(it, route);
    run(it, lines[0]).unwrap();
    let (clock, before) = (it.clock(), valve.connections());
    clock.pass(&it.corr, idle);
    valve.shut_existing();
    let command = begin(&it.corr, lines[1]);
    clock.until(&it.corr, || (valve.held() > 0).then_some(()));
    clock.pass(&it.corr, silence);
    valve.open();
    Bench::judge(&clock.finish(&it.corr, command)).unwrap();
    valve.connections() > before
}

fn trash(it: &Bench, ids: &[String]) -> serde_json::Value {
    it.agent().call("mail_move", json!({"action": "trash", "ids": ids})).json
}

limits! { clock:
    /// Limit: A connection to a server | 15 s
    connection: |it, n| {
        let (_rig, valve) = behind_valve(it, Route::Imap);
        valve.shut_after(0);
        kept_waiting(it, &valve, LIST, n)
    },
    /// Limit: A silent IMAP server | 2 min
    imap: |it, n| as_stated_if(replaced(it, Route::Imap, [LIST; 2], 0, n)),
    /// Limit: A silent HTTPS server | 1 min
    https: |it, n| silent(it, Route::Jmap, [LIST; 2], 1, n),
    /// Limit: A silent SMTP server | 1 min
    smtp: |it, n| as_stated_if(replaced(it, Route::Smtp, SENDS, 0, n)),
    /// Limit: An SMTP server's verdict on a message | 10 min
    verdict: |it, n| {
        it.corr.file("large", q(100_000));
        silent(it, Route::Smtp, [SENDS[0], &format!("{} --attach large", SENDS[1])], 100_000, n)
    },
    /// Limit: An idle IMAP connection, before it is doubted | 45 s
    idle_imap: |it, n| as_stated_if(replaced(it, Route::Imap, [LIST; 2], n, 4)),
    /// Limit: An idle SMTP connection, before it is doubted | 20 s
    idle_smtp: |it, n| as_stated_if(replaced(it, Route::Smtp, SENDS, n, 4)),
    /// Limit: A doubted connection's answer | 3 s
    doubted_imap: |it, n| as_stated_if(replaced(it, Route::Imap, [LIST; 2], 60, n)),
    /// Limit: A doubted connection's answer | 3 s
    doubted_smtp: |it, n| as_stated_if(replaced(it, Route::Smtp, SENDS, 30, n)),
    /// Limit: A secret command | 1 min
    secret_command: |it, n| {
        let rig = Rig::start();
        let script = "touch $0.asked; until [ -e $0.typed ]; do sleep 0.05; done; cat $0.typed";
        let secret = format!("--secret-command 'sh {}'", it.corr.file("ask", script));
        let route = format!("--imap {} --ca-file {}", rig.imap_url(), rig.ca.display());
        it.made("", &format!("account add real --address {} {route} {secret}", rig.user))?;
        let (clock, command) = (it.clock(), begin(&it.corr, LIST));
        clock.until(&it.corr, || it.path("ask.asked").exists().then_some(()));
        clock.pass(&it.corr, n);
        if n < it.limit {
            fs::rename(it.corr.file("password", &rig.password), it.path("ask.typed")).unwrap();
        }
        Bench::judge(&clock.finish(&it.corr, command)).map(drop)
    },
    /// Limit: The keyring | 1 min
    keyring: |it, n| {
        let (rig, bus) = (Rig::start(), it.path("bus"));
        let keyring = Keyring::start(&it.corr.user_home(), &bus);
        let mut add = it.corr.command(&["account", "add", "real", "--address", &rig.user]);
        add.args(["--imap", &rig.imap_url(), "--ca-file"]).arg(&rig.ca);
        let mut terminal = Pty::start(&add, 80);
        terminal.wait_for("Approve?").press("y\n");
        terminal.wait_for("Password:").press(&format!("{}\n", rig.password));
        assert_eq!(terminal.finish().0, Some(0));
        let clock = it.clock();
        signal(&it.corr, "STOP", keyring.pid().into());
        let (before, command) = (connections_to(&bus), begin(&it.corr, LIST));
        clock.until(&it.corr, || (connections_to(&bus) > before).then_some(()));
        clock.pass(&it.corr, n);
        if n < it.limit {
            signal(&it.corr, "CONT", keyring.pid().into());
        }
        Bench::judge(&clock.finish(&it.corr, command)).map(drop)
    },
    /// Limit: One account's part of an MCP read | 45 s
    agents_read: |it, n| {
        let (_rig, valve) = behind_valve(it, Route::Imap);
        run(it, LIST).unwrap();
        valve.shut_after(1);
        let agent = it.agent();
        std::thread::scope(|threads| {
            let call = threads.spawn(|| agent.call("mail_search", json!({})).json);
            it.clock().until(&it.corr, || (valve.held() > 0).then_some(()));
            it.clock().pass(&it.corr, n);
            if n < it.limit {
                valve.open();
            }
            without_error(call.join().unwrap()).map(drop)
        })
    },
    /// Limit: An MCP call | 50 s
    agents_commit: |it, n| {
        let (rig, valve) = behind_valve(it, Route::Smtp);
        run(it, SENDS[0]).unwrap();
        let (agent, to) = (it.agent(), "bob@example.test");
        let send = json!({"account": "real", "to": [to], "subject": "A", "body": "B"});
        let token = agent.call("mail_send", send).token();
        valve.shut_after(1);
        let first = std::thread::scope(|threads| {
            let call = threads.spawn(|| agent.commit_with(&token, yes()).json);
            it.clock().until(&it.corr, || (valve.held() > 0).then_some(()));
            it.clock().pass(&it.corr, n);
            if n < it.limit {
                valve.open();
            }
            call.join().unwrap()
        });
        valve.open();
        agent.commit(&token).status("done");
        assert_eq!(rig.imap(to).messages("INBOX").len(), 2);
        as_stated_if(first["status"] != "done")
    },
    /// Limit: Wait for other calendars when looking for clashes | 5 s
    clashes: |it, n| {
        let (_rig, valve) = behind_valve(it, Route::CalDav);
        run(it, "-a real agenda").unwrap();
        valve.shut_after(1);
        it.corr.set_policy("operations.event.create = 'ask'");
        let command = begin(&it.corr, "-a work event create A --start 2030-01-01T10:00");
        it.clock().until(&it.corr, || (valve.held() > 0).then_some(()));
        it.clock().pass(&it.corr, n);
        valve.open();
        let held = Bench::judge(&it.clock().finish(&it.corr, command))?;
        as_stated_if(held["preview"]["warnings"].to_string().contains("Not every calendar"))
    },
    /// Limit: The browser, to come back from a sign-in | 10 min
    browser: |it, n| {
        it.corr.add_signed_out(
            "g",
            &it.vendors,
            "a@example.test",
            "google",
            &["--services", "tasks"],
        );
        it.vendors.order("a@example.test", "oauth.browser", json!({}));
        let clock = it.clock();
        let output = it.corr.log_in(&["g", "--json"], |url| {
            clock.pass(&it.corr, n);
            if n < it.limit {
                come_back(&consent(&it.vendors, url));
            }
        });
        Bench::judge(&output).map(drop)
    },
    /// Limit: A request, before an idle daemon exits | 30 min
    idle_daemon: |it, n| {
        let (clock, pid) = (it.clock(), it.pid());
        settle();
        clock.skip(&it.corr, n);
        // It looks every two seconds of real time, and any visit would count as a request.
        let has_left = || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap().contains(") Z ");
        if n < it.limit {
            settle();
        } else {
            clock.until(&it.corr, || has_left().then_some(()));
        }
        as_stated_if(has_left())
    },
    /// Limit: How long a write waits | 1 hour
    approval: |it, n| {
        it.letters(1);
        let (clock, agent) = (it.clock(), it.agent());
        let token = agent
            .call("mail_manage", json!({"action": "delete", "ids": [it.read()?["id"]]}))
            .token();
        clock.pass(&it.corr, n);
        let said = agent.commit_with(&token, yes()).json;
        assert_eq!(len(&it.ask("mail list")?["items"]), usize::from(said["status"] != "done"));
        as_stated_if(said["status"] == "expired")
    },
    /// Limit: How long `commit` remembers a write after its expiry | 24 hours
    remembered: |it, n| {
        let (clock, agent) = (it.clock(), it.agent());
        let hold = |subject| {
            agent.call("mail_send", json!({"to": ["a@x.example"], "subject": subject, "body": "B"}))
        };
        let first = hold("A");
        it.ask(&format!("approvals decline {}", first.field("/preview/id")))?;
        // A monitor keeps the daemon from leaving.
        it.made("", "monitor enable --watch tasks")?;
        clock.pass(&it.corr, 3600 + n);
        hold("B");
        as_stated_by("not_found", without_error(agent.commit(&first.token()).json))
    },
    /// Limit: How long an agent's trashing counts | 24 hours
    discards: |it, n| {
        it.letters(101);
        it.folder("mail/.Trash");
        let (clock, ids) = (it.clock(), it.corr.ids(&["mail", "list", "--all"]));
        it.made("", "monitor enable --watch tasks")?;
        assert_eq!(trash(it, &ids[..100])["status"], "done");
        clock.pass(&it.corr, n);
        as_stated_if(trash(it, &ids[100..])["status"] == "done")
    },
    /// Limit: How long a write can be undone | 30 days
    undo: |it, n| {
        it.letters(1);
        let (clock, ids) = (it.clock(), it.corr.ids(&["mail", "list"]));
        let write = it.ask(&format!("mail mark --flag {}", ids[0]))?["undo"].take();
        clock.restart_after(&it.corr, n);
        as_stated_by("no such write", it.ask(&format!("undo {}", text(&write))))?;
        it.lists("mail search is:flagged", 0)
    },
}
