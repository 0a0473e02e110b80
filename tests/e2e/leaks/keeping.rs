//! The operations that keep text because the person asks them to, and those that erase it again.

use corr_test_support::{HttpProxy, HttpResponse, eventually};

use super::services::letter;
use super::session::Session;
use super::{CONTENT, IMPORTED, QUERY, QUEUED, WISH};
use crate::calendar::run;
use crate::disk::files_below;
use crate::monitor::{Monitor, Stream};

impl Session {
    /// Without the consent to content, then with it.
    pub(super) fn use_monitor(&self) {
        let deliver = |mark: &str| {
            let letter = letter(mark).with("Message-ID", &format!("<new-{mark}@example.test>"));
            self.rig.imap(&self.rig.user).append("INBOX", &letter.bytes(), "", None);
        };
        for line in ["enable --debounce 0", "allow queue"] {
            self.done(&format!("monitor {line} -a work --approve"));
        }
        deliver(CONTENT);
        let first = Monitor(&self.corr).await_events(1).remove(0);
        self.done(&format!("monitor ack {}", first["id"].as_str().unwrap()));
        self.done("monitor allow content -a work --approve");
        let destination = HttpProxy::start(&self.rig, self.rig.ports.imaps);
        destination.intercept(|_, _| HttpResponse::new(204).into());
        let (url, authority) = (destination.url(), self.rig.ca.display());
        self.done(&format!(
            "monitor allow egress --url {url} --ca-file {authority} -a work --approve"
        ));
        let runner = "monitor allow runner -a work --approve /bin/sh -- -c 'echo $0 $@; env'";
        let runner = run(&self.corr, runner);
        assert!(runner.code == 0 || runner.stderr.contains("only in a sandbox"), "{runner:#?}");
        deliver(QUEUED);
        eventually(|| {
            destination.take_requests().into_iter().find(|post| post.text().contains(QUEUED))
        });
        assert_eq!(Stream::of(&self.corr, &[]).next()["title"], format!("{QUEUED} subject"));
        if runner.code == 0 {
            let runs = || files_below(&self.corr.home().join("state/runs")).into_iter();
            let (_, told) = eventually(|| runs().find(|(name, _)| name.ends_with("/output.txt")));
            self.corr.file("seen/child-runner", told);
        }
        self.done("monitor status");
    }

    pub(super) fn keep_text(&self) {
        let old = self.corr.file("old.eml", letter(IMPORTED).bytes());
        let proposal = |name: &str| {
            let said = self.done(&format!("preference propose {name} {WISH}"))["summary"].take();
            let command = said.as_str().unwrap().split('`').nth(1).unwrap();
            command.strip_prefix("corr preference confirm ").unwrap().to_owned()
        };
        for line in [
            format!("import scan {old} --approve-read -a work"),
            "import list".into(),
            format!("mail search in:imported {IMPORTED} -a work"),
            format!("query save one {QUERY} -a work"),
            format!("query save two {QUERY} -a work"),
            "query run one -a work".into(),
            "query list".into(),
            "index enable -a work".into(),
            "index status".into(),
            format!("mail search {CONTENT} -a work"),
            format!("preference confirm {} --approve", proposal("tone")),
            format!("preference reject {} --approve", proposal("style")),
            format!("preference set tone {WISH}2 --approve"),
            "preference revert tone --approve".into(),
            "preference history tone".into(),
            "preference list".into(),
        ] {
            self.done(&line);
        }
    }

    pub(super) fn erase_text(&self) {
        for line in [
            "import purge -a work",
            "index purge -a work",
            "query delete one -a work",
            "query purge -a work",
            "preference remove tone --forget",
            "monitor resume -a work",
            "monitor purge -a work",
            "monitor disable -a work",
        ] {
            self.done(&format!("{line} --approve"));
        }
    }
}
