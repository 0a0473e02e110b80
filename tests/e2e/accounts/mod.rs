//! Adding, changing and removing accounts, and the files that hold them.

mod keyring;
mod settings;

use corr_test_support::Rig;

use crate::fixture::{Corr, column};
use crate::watched::{plant, send};

/// Nothing connects to it, because adding an account does not.
const URL: &str = "imaps://localhost:1";

fn add<'a>(name: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["account", "add", name, "--address", "me@example.test"], more].concat()
}

fn config(corr: &Corr) -> String {
    std::fs::read_to_string(corr.home().join("config.toml")).unwrap_or_default()
}

#[test]
fn each_change_is_previewed_and_waits_without_a_terminal() {
    let corr = Corr::new();
    for (args, then) in [
        (add("work", &["--imap", URL]), &["work"][..]),
        (vec!["account", "rename", "work", "büro"], &["büro"]),
        // Its password would be in the keyring, and there is none.
        (vec!["account", "remove", "BÜRO"], &[]),
    ] {
        let before = config(&corr);
        assert!(corr.json_exiting(3, &args)["preview"]["summary"].is_string());
        assert_eq!(config(&corr), before);
        corr.json(&[&args[..], &["--approve"]].concat());
        assert_eq!(column(&corr.json(&["account", "list"])["items"], "name"), then);
        for name in then {
            let shown = corr.json(&["account", "show", name]);
            assert_eq!(shown["imap"], URL);
            assert!(shown["secret"].as_str().unwrap().starts_with("keyring entry work-"));
        }
    }
}

#[test]
fn a_url_with_a_password_is_refused_and_never_repeated() {
    let corr = Corr::new();
    for url in [
        "imaps://me:hunter2@localhost",
        "imaps://me@example.test:hunter2@localhost:993",
        "imaps://me:hunter2#/?@localhost",
        "https://me:hunter2@localhost",
        "me:hunter2@localhost",
        "imaps://localhost?password=hunter2",
    ] {
        let smtp = url.replace("imap", "smtp");
        for route in [
            &["--imap", url][..],
            &["--imap", URL, "--smtp", &smtp],
            &["--imap", URL, url],
            &["--jmap", url],
            &["--caldav", url],
        ] {
            let refusal = corr.run(&[&add("work", route)[..], &["--approve"]].concat()).expect(2);
            assert!(!format!("{refusal:?}").contains("hunter2"), "{refusal:?}");
        }
    }
    assert_eq!(config(&corr), "");
}

#[test]
fn mail_is_read_from_exactly_one_place() {
    let corr = Corr::new();
    let places = [["--imap", URL], ["--jmap", "https://localhost:1"], ["--maildir", "/"]];
    for (index, one) in places.iter().enumerate() {
        for other in &places[..index] {
            let said = corr.run(&add("work", &[*one, *other].concat())).expect(2).stderr;
            assert!(said.contains(&format!("'{} <", one[0])), "{said}");
            assert!(said.contains(&format!("'{} <", other[0])), "{said}");
        }
    }
    for route in [&[][..], &["--smtp", "smtps://localhost:1"]] {
        let said = corr.run(&add("work", route)).expect(2).stderr;
        assert!(places.iter().all(|[flag, _]| said.contains(flag)), "{said}");
    }
    assert_eq!(config(&corr), "");
}

#[test]
fn a_url_is_trimmed_and_a_folders_name_is_not() {
    let corr = Corr::new();
    let folder = corr.home().with_file_name("mail ");
    std::fs::create_dir(&folder).unwrap();
    let folder = folder.to_str().unwrap();
    corr.json(&add("disk", &["--maildir", folder, "--approve"]));
    corr.json(&add("work", &["--imap", &format!(" {URL} "), "--approve"]));
    let stored: toml_edit::DocumentMut = config(&corr).parse().unwrap();
    assert_eq!(stored["accounts"]["disk"]["mail"]["maildir"].as_str(), Some(folder));
    assert_eq!(stored["accounts"]["work"]["mail"]["imap"].as_str(), Some(URL));
}

#[test]
fn a_name_or_a_secret_cannot_serve_two_accounts() {
    let corr = Corr::new();
    let route = ["--imap", URL, "--secret-command", "cat /secret", "--approve"];
    corr.json(&add("work", &route));
    let before = config(&corr);
    for (args, cause) in [
        (add("other", &route), "same secret"),
        (add("other", &route[..4]), "same secret"),
        (add("work", &route[..2]), "already is an account"),
        (add("WORK", &route[..2]), "same name"),
    ] {
        assert!(corr.run(&args).expect(1).stderr.contains(cause), "{args:?}");
    }
    assert_eq!(config(&corr), before);
}

#[test]
fn a_renamed_account_keeps_its_ids_its_policy_and_its_undo() {
    let rig = Rig::start();
    let corr = Corr::on(&rig);
    plant(&rig, "ana@example.test", "Kept");
    corr.set_policy("[accounts.work]\n# Never from here.\npreset = \"drafts-only\"");
    let id = &corr.ids(&["mail", "list"])[0];
    corr.json(&["mail", "draft", "--subject", "Later", "--body", "Hello."]);
    corr.json(&["account", "rename", "work", "office", "--approve"]);

    assert_eq!(corr.json(&["mail", "read", id])["account"], "office");
    assert_eq!(corr.json_exiting(1, &send("bob@example.test", "No"))["error"]["code"], "denied");
    corr.json(&["undo"]);
    let policy = std::fs::read_to_string(corr.home().join("policy.toml")).unwrap();
    assert!(policy.contains("[accounts.office]\n# Never from here."), "{policy}");

    corr.json(&["account", "remove", "office", "--approve"]);
    assert_eq!(rig.imap(&rig.user).messages("INBOX").len(), 1);
    corr.json_exiting(1, &["mail", "read", id]);
}
