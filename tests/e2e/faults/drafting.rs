//! Whoever is killed while a draft is saved, repeating the command leaves one draft.

use corr_test_support::{Rig, eventually};

use super::{Fault, IMAP, KILLS, Step, holding};
use crate::fixture::column;
use crate::watched::Watched;

#[test]
fn a_draft_that_nobody_heard_of_is_not_saved_twice() {
    let rig = Rig::start();
    let stage = Watched::on(&rig);
    let (corr, storing) = (&stage.corr, Step { proxy: IMAP, verb: "APPEND".into(), nth: 0 });
    let drafts = |subject: &str| holding(&rig, &rig.user, "Drafts", subject).len();
    for &fault in KILLS {
        // The server, or the daemon, finishes what it has been given.
        let interrupt = |args: &[&str], subject: &str| {
            stage.run_into(fault, &storing, args);
            let stored = usize::from(fault != Fault::DaemonKilledBefore);
            eventually(|| (drafts(subject) == stored).then_some(()));
            eventually(|| (stage.last_status() != "running").then_some(()));
        };
        let (old, new) = (format!("Old {fault:?}."), format!("New {fault:?}."));
        let create = ["mail", "draft", "create", "--subject", &old];
        interrupt(&create, &old);
        let id = column(&corr.json(&create)["results"], "id").remove(0);
        assert_eq!(drafts(&old), 1, "{fault:?}");

        let edit = ["mail", "draft", "edit", &id, "--subject", &new];
        interrupt(&edit, &new);
        corr.json(&edit);
        assert_eq!([drafts(&old), drafts(&new)], [0, 1], "{fault:?}");
        assert_eq!(corr.json(&["mail", "read", &id])["subject"], new);

        // Once it is heard of, the same command is meant anew.
        corr.json(&create);
        corr.json(&create);
        assert_eq!(drafts(&old), 2, "{fault:?}");
    }
}
