//! The monitor and its runner.

use std::fs;

use corr_test_support::{HttpProxy, HttpResponse, Rig, eventually};
use serde_json::{Value, json};

use super::bench::without_error;
use super::{Bench, Outcome, as_stated_if, kept, len, run_of_q, text};
use crate::fixture::column;

fn consent(it: &Bench, lines: &[&str]) -> Outcome {
    lines.iter().try_for_each(|line| it.made("", &format!("monitor {line}")).map(drop))
}

/// Delivers so many messages at one moment.
fn deliver(it: &Bench, count: usize, subject: &str) {
    for number in 0..count {
        let raw =
            format!("From: a@x.example\nMessage-ID: <{number}@x>\nSubject: {subject}\n\nHello");
        it.corr.file(&format!("arriving/{number}"), raw);
    }
    fs::rename(it.path("arriving"), it.path("mail/new")).unwrap();
}

/// The events, once there are at least so many.
fn events(it: &Bench, count: usize) -> Value {
    eventually(|| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        Some(it.corr.json(&["monitor", "events", "--all"])["items"].take())
            .filter(|all| len(all) >= count)
    })
}

fn setting(it: &Bench, line: &str, value: usize) -> Outcome {
    consent(it, &["enable", "allow queue", &format!("{line} {value}")])?;
    let settings = fs::read_to_string(it.corr.home().join("state/monitor.toml")).unwrap();
    assert!(settings.contains(&format!("= {value}")), "{settings}");
    Ok(())
}

/// What a script prints as the runner for so many new messages, or why it failed.
fn run(it: &Bench, script: &str, messages: usize) -> Outcome<String> {
    let script = it.corr.file("agent/run", script);
    consent(it, &["enable --debounce 2 --per-hour 1", "allow queue"])?;
    it.ask(&format!(
        "monitor allow runner --read {script} --time-limit 900 --approve /bin/sh -- {script}"
    ))?;
    deliver(it, messages, "A");
    // A run may take its whole time limit.
    let mut looks = (0..6000).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        let account = it.corr.home().join("state/runs").read_dir().ok()?.next()?.ok()?;
        fs::read_to_string(account.path().join("output.txt")).ok()
    });
    Ok(looks.find_map(|output| output).expect("the runner never ended"))
}

limits! { quick:
    /// Limit: `--debounce` | 3,600 s
    debounce: |it, n| setting(it, "enable --debounce", n),
    /// Limit: `--per-hour` | 3,600
    per_hour: |it, n| setting(it, "enable --per-hour", n),
}

limits! { slow:
    /// Limit: A runner's `--time-limit` | 3,600 s
    time_limit: |it, n| setting(it, "allow runner /bin/true --time-limit", n),
    /// Limit: An event's `from` or `title` | 200 characters
    title: |it, n| {
        consent(it, &["enable", "allow content"])?;
        deliver(it, 1, &"é".repeat(n));
        kept(text(&events(it, 1)[0]["title"]).chars().count(), n)
    },
    /// Limit: Events that an agent acknowledges in a call | 50
    acknowledged: |it, n| {
        consent(it, &["enable", "allow queue"])?;
        deliver(it, n, "A");
        without_error(
            it.agent().call("monitor_ack", json!({"ids": column(&events(it, n), "id")})).json,
        )?;
        it.lists("monitor events", 0)
    },
    /// Limit: Events of an account without the queue | 1,000
    in_memory: |it, n| {
        consent(it, &["enable"])?;
        deliver(it, n, "A");
        let has_last = |all: &Value| column(all, "id").contains(&format!("n{n}"));
        kept(len(&eventually(|| Some(events(it, 1)).filter(has_last))), n)
    },
    /// Limit: Queued events of an account | 20,000
    queued: |it, n| {
        consent(it, &["enable", "allow queue"])?;
        deliver(it, n, "A");
        let count = len(&events(it, it.limit));
        if count < n {
            eventually(|| {
                it.corr.run(&["monitor", "status"]).stdout.contains("held back").then_some(())
            });
            let first = it.first("monitor events")?["id"].take();
            it.ask(&format!("monitor ack {first}"))?;
            it.corr.run(&["monitor", "resume", "--approve"]);
            events(it, it.limit);
        }
        kept(count, n)
    },
    /// Limit: Events in a runner's batch | 100
    batch: |it, n| {
        let batch: Value = serde_json::from_str(&run(it, "cat", n)?).unwrap();
        events(it, n);
        kept(len(&batch["events"]), n)
    },
    /// Limit: A runner's output | 1 MiB
    output: |it, n| {
        let printed = run(it, &format!("head -c {n} /dev/zero | tr '\\0' q"), 1)?;
        as_stated_if(run_of_q(&printed) < n)
    },
    /// Limit: A runner's calls to corr | 2,000
    calls: |it, n| {
        let script = format!(
            "for _ in $(seq 2 {n}); do corr monitor events >/dev/null; done; corr monitor events --json"
        );
        without_error(serde_json::from_str(&run(it, &script, 1)?).unwrap()).map(drop)
    },
    /// Limit: Events in a destination's batch | 1,000
    posted: |it, n| {
        let rig = Rig::start();
        let server = HttpProxy::start(&rig, rig.ports.imaps);
        server.intercept(|_, _| HttpResponse::new(204).into());
        let egress =
            format!("allow egress --url {}/in --ca-file {}", server.url(), rig.ca.display());
        consent(it, &["enable --debounce 3600", "allow queue", &egress])?;
        deliver(it, n, "A");
        events(it, n);
        consent(it, &["enable --debounce 0"])?;
        let mut batches = Vec::new();
        eventually(|| {
            batches.extend(server.take_requests().iter().map(|post| len(&post.json()["events"])));
            (batches.iter().sum::<usize>() == n).then_some(())
        });
        kept(batches[0], n)
    },
}
