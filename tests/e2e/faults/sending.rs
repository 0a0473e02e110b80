//! Whatever interrupts a send, repeating it never delivers twice or files two copies.

use corr_test_support::{Action, Rig, Stored, eventually};

use super::{CUTS, Fault, IMAP, KILLS, SMTP, Step, holding};
use crate::watched::{Watched, send};

const BOB: &str = "bob@example.test";

fn header(message: &Stored, name: &str) -> String {
    message.text().lines().find(|line| line.starts_with(name)).unwrap().to_owned()
}

fn every_step(chunking: bool, faults: &[Fault], keyed: bool) {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    if !chunking {
        stage.withhold("250-CHUNKING\r\n");
    }
    let mut steps = stage.steps_of(&send(BOB, "Clean"));
    let verdict = steps.iter().rfind(|step| step.proxy == SMTP).unwrap().clone();
    assert_eq!(verdict.verb, if chunking { "BDAT" } else { "MESSAGE" });
    assert!(steps.iter().any(|step| step.verb == "APPEND"), "{steps:?}");
    // The copy is filed the same way either way.
    steps.retain(|step| chunking || step.proxy == SMTP);

    for (step, &fault) in steps.iter().flat_map(|step| faults.iter().map(move |f| (step, f))) {
        let case = format!("{fault:?} {} {} {}.", step.proxy, step.verb, step.nth);
        let mut args = send(BOB, &case);
        args.extend(["--key", &case].into_iter().filter(|_| keyed));
        let delivered = || holding(&rig, BOB, "INBOX", &case);

        let first = stage.run_into(fault, step, &args);
        let code = first.as_ref().map(|output| output.code);
        match code {
            Some(0) => assert_eq!(delivered().len(), 1, "{case}"),
            Some(1) => assert_eq!(delivered().len(), 0, "{case} {first:?}"),
            _ => assert!(matches!(code, None | Some(5)), "{case} {first:?}"),
        }
        // Nobody repeats a send that succeeded, unless a key makes that safe.
        let last = first.filter(|_| code == Some(0) && !keyed);
        let last = last.unwrap_or_else(|| stage.corr.run(&args));

        let (delivered, copies) = (delivered(), holding(&rig, &rig.user, "Sent", &case));
        let cannot_be_known = match fault {
            Fault::CutBefore | Fault::CutAfter => *step == verdict,
            Fault::DaemonKilledBefore | Fault::DaemonKilledAfter => step.proxy == SMTP,
            Fault::FrontEndKilled => false,
        };
        // The mailbox is reached while the message is handed over, so either may be further on.
        let strikes_both = matches!(fault, Fault::DaemonKilledBefore | Fault::DaemonKilledAfter)
            && step.proxy == IMAP
            && *step != at_the_copy();
        if strikes_both && last.code == 5 {
            assert_eq!((&stage.last_status()[..], copies.len()), ("unknown", 0), "{case}");
            assert!(delivered.len() <= 1, "{case}");
        } else if cannot_be_known {
            assert_eq!((last.code, &stage.last_status()[..]), (5, "unknown"), "{case} {last:?}");
            let arrives = matches!(fault, Fault::CutAfter | Fault::DaemonKilledAfter);
            let expected = usize::from(arrives && *step == verdict);
            assert_eq!((delivered.len(), copies.len()), (expected, 0), "{case}");
        } else {
            assert_eq!((last.code, &stage.last_status()[..]), (0, "done"), "{case} {last:?}");
            assert_eq!((delivered.len(), copies.len()), (1, 1), "{case} {last:?}");
            for name in ["Message-ID:", "Date:", "To:", "Hello"] {
                assert_eq!(header(&copies[0], name), header(&delivered[0], name), "{case}");
            }
        }
    }
    stage.corr.json(&["audit", "verify"]);
}

macro_rules! cases {
    ($($name:ident: $chunking:expr, $faults:expr, $keyed:expr;)*) => {
        $(#[test] fn $name() { every_step($chunking, $faults, $keyed); })*
    };
}

cases! {
    cut_with_chunking_and_a_key: true, CUTS, true;
    cut_with_chunking: true, CUTS, false;
    cut_with_data_and_a_key: false, CUTS, true;
    cut_with_data: false, CUTS, false;
    killed_with_chunking_and_a_key: true, KILLS, true;
    killed_with_chunking: true, KILLS, false;
    killed_with_data_and_a_key: false, KILLS, true;
    killed_with_data: false, KILLS, false;
}

fn at_the_copy() -> Step {
    Step { proxy: IMAP, verb: "APPEND".into(), nth: 0 }
}

#[test]
fn the_mailbox_is_reached_beside_the_send_and_gets_no_copy_before_it() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let has_asked = |verb| stage.imap.commands().iter().any(|line| line.verb == verb);
    let start = Step { proxy: SMTP, verb: "MAIL".into(), nth: 0 };
    stage.imap.reset();
    let meanwhile = || eventually(|| has_asked("LIST").then_some(()));
    let code = stage.run_into_after(Fault::CutBefore, &start, &send(BOB, "Held"), meanwhile);
    assert_eq!(code.unwrap().code, 1);
    assert!(!has_asked("APPEND"));
}

#[test]
fn once_the_outcome_is_heard_the_same_message_can_be_sent_on_purpose() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let file = stage.corr.file("notes.txt", "Minutes");
    let args = [send(BOB, "Again"), vec!["--attach", &file]].concat();
    stage.run_into(Fault::DaemonKilledBefore, &at_the_copy(), &args).unwrap().expect(5);
    assert_eq!(stage.last_status(), "done");

    // It needs no second approval, since nothing is sent.
    let unapproved: Vec<_> = args.iter().copied().filter(|arg| *arg != "--approve").collect();
    assert!(stage.corr.run(&unapproved).expect(0).stderr.contains("earlier outcome"));
    assert_eq!(holding(&rig, &rig.user, "Sent", "notes.txt").len(), 1);
    for total in [2, 3] {
        assert_eq!(stage.corr.run(&args).expect(0).stderr, "");
        assert_eq!(holding(&rig, BOB, "INBOX", "Again").len(), total);
    }
}

#[test]
fn repeats_at_once_file_one_copy_of_those_that_the_server_refused() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let args = [send(BOB, "Full"), vec!["--key", "k"]].concat();
    stage.imap.on_command(|line| match &line.verb[..] {
        "APPEND" => line.answer("NO [OVERQUOTA] Full"),
        _ => Action::Pass,
    });
    assert!(stage.corr.run(&args).expect(0).stderr.contains("no copy in Sent"));
    stage.imap.on_command(|_| Action::Pass);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| stage.corr.run(&args).expect(0));
        }
    });
    assert_eq!(holding(&rig, BOB, "INBOX", "Full").len(), 1);
    assert_eq!(holding(&rig, &rig.user, "Sent", "Full").len(), 1);
}

#[test]
fn an_interrupted_draft_is_sent_once_and_then_removed() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let draft = ["mail", "draft", "--to", BOB, "--subject", "Drafted", "--body", "Hello."];
    let draft = stage.corr.json(&draft);
    let args = ["mail", "draft", "send", draft["results"][0]["id"].as_str().unwrap(), "--approve"];
    stage.run_into(Fault::DaemonKilledBefore, &at_the_copy(), &args).unwrap().expect(5);
    stage.corr.run(&args).expect(0);
    let places = [(BOB, "INBOX"), (&rig.user, "Sent"), (&rig.user, "Drafts")];
    assert_eq!(places.map(|(who, folder)| holding(&rig, who, folder, "Drafted").len()), [1, 1, 0]);
}

#[test]
fn a_draft_in_doubt_is_not_sent_again_when_its_key_is_left_out() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let draft = stage.corr.json(&["mail", "draft", "--to", BOB, "--subject", "Keyed"]);
    let args = ["mail", "draft", "send", draft["results"][0]["id"].as_str().unwrap(), "--approve"];
    let keyed = [&args[..], &["--key", "k"]].concat();
    stage.run_into(Fault::DaemonKilledBefore, &at_the_copy(), &keyed).unwrap().expect(5);
    stage.corr.run(&args).expect(0);
    assert_eq!(holding(&rig, BOB, "INBOX", "Keyed").len(), 1);
}
