//! Each fault at each request of each write: nothing happens twice, and nothing is lost.

use corr_test_support::samples::Letter;
use corr_test_support::vendors::{Fault, Step};
use serde_json::json;

use super::Mailbox;
use super::mailbox::raw;
use crate::fixture::column;

on_each!([gmail, graph, outlook_web]
    a_send,
    #[ignore = "slow: it runs hundreds of commands"]
    a_draft_and_its_edit,
    #[ignore = "slow: it runs hundreds of commands"]
    a_draft_that_is_sent,
    #[ignore = "slow: it runs hundreds of commands"]
    a_mark,
    #[ignore = "slow: it runs hundreds of commands"]
    a_label,
    #[ignore = "slow: it runs hundreds of commands"]
    a_move,
    #[ignore = "slow: it runs hundreds of commands"]
    a_delete,
    #[ignore = "slow: it runs hundreds of commands"]
    folders,
);

impl Mailbox {
    /// Runs a write under the step's fault, and gives its exit code.
    fn disturbed(&self, step: &mut Step, line: &str) -> i32 {
        let output = step.during(|| self.attempt(line));
        assert!(matches!(output.code, 0 | 1 | 5 | 6), "{line}: {}", output.stdout);
        output.code
    }

    /// Gmail's quota is counted by the daemon, and would run out.
    fn renew(&self, round: usize) {
        if self.is_gmail() && round % 8 == 7 {
            self.corr.run(&["daemon", "stop"]).expect(0);
            self.run("list --limit 1");
        }
    }

    fn rounds(&self, mut attempt: impl FnMut(&mut Step, usize)) {
        let mut round = 0;
        self.vendors.at_each_step(|step| {
            round += 1;
            self.renew(round);
            attempt(step, round);
        });
    }

    /// Two new messages, which are all that the inbox holds.
    fn pair(&self) -> String {
        self.empty("INBOX");
        self.fill(2);
        self.ids("list").join(" ")
    }

    fn sent_count(&self) -> usize {
        serde_json::from_value(self.order("sent_count", json!({}))).unwrap()
    }

    /// Sends, and repeats that with the same key.
    fn sends_once(&self, step: &mut Step, line: &str) {
        let before = self.sent_count();
        let code = self.disturbed(step, line);
        let (count, what) = (self.sent_count() - before, (step.fault, step.skip));
        assert_eq!(count, usize::from(code == 0), "{what:?}");
        self.attempt(line);
        assert_eq!(self.sent_count() - before, usize::from(code != 5), "{what:?}");
        assert_eq!(self.kept("Sent").len(), usize::from(code != 5), "{what:?}");
        self.empty("Sent");
    }
}

fn a_send(mail: &Mailbox) {
    mail.run("send --to bob@example.test --body Known --approve");
    mail.empty("Sent");
    mail.rounds(|step, round| {
        let line = format!("send --to bob@example.test --body Hi{round} --key k{round} --approve");
        mail.sends_once(step, &line);
        assert_eq!(mail.kept("Drafts").len(), 0);
    });
}

#[test]
#[ignore = "slow: it uploads 3 MB some thirty times"]
fn a_large_send_on_graph() {
    use Fault::{Cut, Expired, FailedLate, LostReply, Throttled};
    let mail = Mailbox::graph();
    mail.corr.file("large.bin", vec![7; 3_200_000]);
    mail.corr.file("small.bin", "small");
    let steps = ["/me/messages$", "createUploadSession", "^PUT", "/attachments$", "/send$"];
    for (number, step) in steps.into_iter().enumerate() {
        for fault in [Throttled, FailedLate, Expired, Cut, LostReply] {
            let files = "--attach large.bin --attach small.bin";
            let key = format!("{fault:?}{number}");
            let line = format!("send --to bob@example.test --body {key} {files} --key {key}");
            let send = || mail.attempt(&format!("{line} --approve")).code;
            let before = mail.sent_count();
            // Of the two pieces, the second completes the file.
            mail.vendors.disturb(fault, step, usize::from(step == "^PUT"), 1);
            let code = send();
            assert_eq!(mail.vendors.calm(), 1, "{key}");
            assert!(matches!(code, 0 | 1) || (code, step) == (5, "/send$"), "{key}: {code}");
            if step == "/send$" && code != 1 {
                assert_eq!(send(), code, "{key}");
            }
            let left = (mail.sent_count() - before, mail.kept("Drafts").len());
            assert_eq!(left, (usize::from(code == 0), 0), "{key}");
        }
    }
}

fn a_draft_and_its_edit(mail: &Mailbox) {
    mail.run("list");
    mail.rounds(|step, round| {
        let code = mail.disturbed(step, &format!("draft create --subject First{round}"));
        assert_eq!(mail.kept("Drafts").len(), usize::from(code == 0), "{:?}", step.fault);
        mail.empty("Drafts");
    });
    mail.rounds(|step, _| {
        let id = mail.run("draft create --subject First")["results"][0]["id"].take();
        let code = mail.disturbed(step, &format!("draft edit {id} --subject Second"));
        let all = [mail.kept("Drafts"), mail.kept("Trash")].concat();
        let count = |subject| all.iter().filter(|one| raw(one).contains(subject)).count();
        assert_eq!(
            [count("Subject: First"), count("Subject: Second")],
            [1, usize::from(code == 0)]
        );
        assert_eq!(
            mail.run(&format!("read {id}"))["subject"],
            if code == 0 { "Second" } else { "First" }
        );
        mail.empty("Drafts");
        mail.empty("Trash");
    });
}

fn a_draft_that_is_sent(mail: &Mailbox) {
    mail.run("send --to bob@example.test --body Known --approve");
    mail.empty("Sent");
    mail.rounds(|step, round| {
        let id =
            mail.run(&format!("draft create --to bob@example.test --body Hi{round}"))["results"][0]
                ["id"]
                .take();
        let before = mail.sent_count();
        mail.sends_once(step, &format!("draft send {id} --approve"));
        assert_eq!(mail.kept("Drafts").len(), usize::from(mail.sent_count() == before));
        mail.empty("Drafts");
    });
}

fn marking(mail: &Mailbox, command: &str, flag: &str) {
    let flags = || mail.kept("INBOX").iter().map(|one| one["flags"].clone()).collect::<Vec<_>>();
    mail.rounds(|step, round| {
        let (command, flag) =
            (command.replace('N', &round.to_string()), flag.replace('N', &round.to_string()));
        let line = format!("{command} {}", mail.pair());
        if mail.disturbed(step, &line) == 0 {
            assert_eq!(flags(), [json!([flag]), json!([flag])]);
            mail.corr.json(&["undo"]);
            assert_eq!(flags(), [json!([]), json!([])], "{:?} {}", step.fault, step.skip);
        }
        mail.run(&line);
        assert_eq!(flags(), [json!([flag]), json!([flag])]);
    });
}

fn a_mark(mail: &Mailbox) {
    marking(mail, "mark --read", r"\Seen");
}

fn a_label(mail: &Mailbox) {
    marking(mail, "label --add newN", "newN");
}

fn a_move(mail: &Mailbox) {
    mail.rounds(|step, _| {
        let ids = mail.pair();
        let code = mail.disturbed(step, &format!("archive {ids}"));
        let (stayed, moved) = (mail.kept("INBOX").len(), mail.kept("Archive").len());
        assert_eq!((stayed + moved, moved == 2), (2, code == 0), "{:?} {}", step.fault, step.skip);
        mail.run(&format!("archive {ids}"));
        assert_eq!(mail.ids("list --folder archive").join(" "), ids);
        mail.empty("Archive");
    });
}

fn a_delete(mail: &Mailbox) {
    mail.rounds(|step, _| {
        let ids = mail.pair();
        mail.plant("INBOX", &Letter::new("bystander"));
        let code = mail.disturbed(step, &format!("delete {ids} --approve"));
        let left = mail.kept("INBOX");
        assert!(raw(left.last().unwrap()).contains("bystander"));
        assert_eq!(left.len() == 1, code == 0, "{:?} {}", step.fault, step.skip);
    });
}

fn folders(mail: &Mailbox) {
    let named = |start: &str| {
        let mut names = column(&mail.run("folders")["items"], "name");
        names.retain(|name| name.starts_with(start));
        names
    };
    mail.rounds(|step, round| {
        let (old, line) = (format!("a{round}-"), format!("folder create a{round}-/in"));
        if mail.disturbed(step, &line) != 0 {
            mail.run(&line);
        }
        assert_eq!(named(&old), [old.clone(), format!("{old}/in")]);
    });
    mail.run("folder create b0-/in");
    mail.plant("b0-/in", &Letter::new("filed"));
    mail.rounds(|step, round| {
        let (new, line) =
            (format!("b{round}-"), format!("folder rename b{}- b{round}-", round - 1));
        if mail.disturbed(step, &line) != 0 {
            mail.run(&line);
        }
        assert_eq!(named("b"), [new.clone(), format!("{new}/in")]);
        assert_eq!(mail.kept(&format!("{new}/in")).len(), 1);
    });
}
