//! Accounts with and without an index, on one mailbox, must give the same answers in any state.

use std::fs;

use corr_test_support::{Imap, Oddities, Proxy, Rig};
use serde_json::Value;

use super::{index, segments, sites};
use crate::fixture::Corr;

/// Each account without an index, and its twin with one.
const TWINS: [(&str, &str); 2] = [("imap", "imap-indexed"), ("disk", "disk-indexed")];

struct Trial {
    corr: Corr,
    /// What `imap-indexed` asks goes through it.
    proxy: Proxy,
    other: Imap,
    oddities: Oddities,
    rig: Rig,
    /// A word that only the mail planted last has. It is asked for first, before the index can
    /// catch up.
    news: String,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (rig, corr) = (Rig::start(), Corr::new());
        let (proxy, other) = (Proxy::imap(&rig).start(), rig.imap(&rig.user));
        let mut trial =
            Self { corr, proxy, other, oddities: Oddities::new(seed), rig, news: String::new() };
        trial.plant("INBOX", 60);
        trial.other.command("CREATE Project");
        trial.plant("Project", 30);
        let Self { corr, proxy, rig, .. } = &trial;
        let maildir = rig.maildir(&rig.user).display().to_string();
        let proxied = ["--imap", &proxy.url(), "--ca-file", proxy.ca.to_str().unwrap()];
        corr.add_account("imap", rig, &rig.user, &["--imap", &rig.imap_url()]);
        corr.add_account("imap-indexed", rig, &rig.user, &proxied);
        for name in ["disk", "disk-indexed"] {
            corr.add_account(name, rig, &rig.user, &["--maildir", &maildir]);
        }
        trial
    }

    fn plant(&mut self, folder: &str, count: usize) {
        self.news = (0..10).map(|_| self.oddities.pick(&['b', 'c', 'f', 'g', 'j', 'q'])).collect();
        self.other.append(
            folder,
            format!("Subject: News\r\n\r\n{}", self.news).as_bytes(),
            "",
            None,
        );
        for _ in 1..count {
            self.other.append(folder, &self.oddities.message(), "", None);
        }
    }

    fn enable(&self, messages: usize) {
        for (_, name) in TWINS {
            let report = index(&self.corr, "enable", name);
            assert_eq!((&report["state"], &report["messages"]), (&"on".into(), &messages.into()));
        }
    }

    /// Changes the files while no daemon runs, so that none mends them first.
    fn while_stopped(&self, change: impl Fn(&std::path::Path)) {
        self.corr.run(&["daemon", "stop"]).expect(0);
        for site in sites(&self.corr) {
            change(&site);
        }
    }

    fn query(&mut self) -> String {
        let [one, other] = [(); 2].map(|()| {
            let field = self.oddities.pick(&["", "", "", "body:", "body:", "from:", "subject:"]);
            format!("{field}\"{}\"", self.oddities.term().replace('"', ""))
        });
        match self.oddities.roll(8) {
            0 | 1 => format!("{one} OR {other}"),
            2 => format!("{one} -{other}"),
            3 => format!("is:unread -(-{one} -{other})"),
            _ => one,
        }
    }

    /// Returns whether the server was spared part of a folder.
    fn compare(&mut self, state: &str, queries: usize) -> bool {
        self.proxy.reset();
        for turn in 0..=queries {
            let query = if turn == 0 { self.news.clone() } else { self.query() };
            let answer = self.corr.json(&["mail", "search", &query, "--limit", "1000"]);
            let of = |account: &str| -> Vec<Value> {
                let own = answer["items"].as_array().unwrap().iter();
                let own = own.filter(|item| item["account"] == account);
                let told = ["date", "folders", "from", "to", "subject", "unread"];
                own.map(|item| told.map(|field| item[field].clone()).to_vec().into()).collect()
            };
            for (plain, indexed) in TWINS {
                assert_eq!(of(indexed), of(plain), "{indexed}, {state}: {query}");
                assert!(turn > 0 || of(plain).len() == 1, "{plain}, {state}");
            }
        }
        let asked = self.proxy.commands();
        asked.iter().any(|line| line.contains(") UID ") && line.contains(" UNDELETED "))
    }

    fn run(mut self, queries: usize) {
        self.enable(90);
        assert!(self.compare("fresh", 3 * queries));

        self.plant("INBOX", 30);
        for command in
            ["SELECT INBOX", "UID MOVE 1:9 Project", r"UID STORE 10:14 +FLAGS (\Deleted)"]
        {
            self.other.command(command);
        }
        self.other.command("CLOSE");
        assert!(self.compare("stale", queries));

        self.enable(115);
        self.other.command("DELETE Project");
        self.other.command("CREATE Project");
        self.plant("Project", 45);
        self.compare("renumbered", 2 * queries);

        self.enable(121);
        self.while_stopped(|site| fs::remove_file(&segments(site)[0]).unwrap());
        assert!(self.compare("half-built", queries));

        self.enable(121);
        self.while_stopped(|site| {
            for path in segments(site) {
                // Zeros would rule out everything, if they were believed.
                let mut bytes = fs::read(&path).unwrap();
                bytes[4128..].fill(0);
                fs::write(path, bytes).unwrap();
            }
        });
        self.compare("damaged", queries);

        self.enable(121);
        self.while_stopped(|site| {
            let text = fs::read_to_string(site.join("index.json")).unwrap();
            fs::write(site.join("index.json"), text.replace("secret-command", "keyring")).unwrap();
        });
        assert!(!self.compare("without its key", queries));
    }
}

#[test]
fn answers_are_the_same_in_every_state_of_the_index() {
    Trial::new(1).run(8);
}

#[test]
#[ignore = "slow"]
fn answers_are_the_same_on_other_seeds() {
    (2..5).for_each(|seed| Trial::new(seed).run(40));
}
