//! Enabling, following, policy, keys and removal.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use corr_test_support::{Keyring, Proxy, Rig, eventually};
use serde_json::json;

use super::{index, paths, segments, sites};
use crate::fixture::{Corr, Output, column};

fn letter(word: &str) -> String {
    format!(
        "From: Ingrid <ingrid@fjord.example>\r\nSubject: About {word}\r\n\r\nWe saw a {word}.\r\n"
    )
}

/// Account `work`, a Maildir with one message in the inbox and one in the archive.
fn add_maildir(corr: &Corr, flags: &[&str]) {
    corr.file("Mail/cur/1.a:2,", letter("quokka"));
    corr.file("Mail/.Archive/cur/2.b:2,", letter("wombat"));
    let root = corr.user_home().join("Mail");
    for folder in ["new", "tmp", ".Archive/new", ".Archive/tmp"] {
        fs::create_dir(root.join(folder)).unwrap();
    }
    let add = ["account", "add", "work", "--address", "me@example.test", "--approve", "--maildir"];
    corr.run(&[&add[..], &[root.to_str().unwrap()], flags].concat()).expect(0);
}

fn with_secret_command() -> Corr {
    let corr = Corr::new();
    add_maildir(&corr, &["--secret-command", &format!("cat {}", corr.file("secret", "one"))]);
    corr
}

fn found(corr: &Corr, query: &str) -> Vec<String> {
    column(&corr.json(&["mail", "search", query])["items"], "subject")
}

#[track_caller]
fn assert_unusable(corr: &Corr, why: &str) {
    let report = index(corr, "status", "work");
    assert!(report["state"] == "unusable" && report["note"].to_string().contains(why), "{report}");
    assert_eq!(found(corr, "quokka"), ["About quokka"]);
}

#[test]
fn it_leaves_the_server_few_candidates_follows_new_mail_and_holds_no_text() {
    let (rig, corr) = (Rig::builder().messages(1000).start(), Corr::new());
    let proxy = Proxy::imap(&rig).start();
    let route = ["--imap", &proxy.url(), "--ca-file", proxy.ca.to_str().unwrap()];
    corr.add_account("work", &rig, &rig.user, &route);
    found(&corr, "subject:zeppelin");
    assert_eq!((&index(&corr, "status", "work")["state"], sites(&corr)), (&json!("off"), vec![]));

    let report = index(&corr, "enable", "work");
    let told = ["state", "messages", "unjudged", "key"].map(|field| &report[field]);
    assert_eq!(json!(told), json!(["on", 1000, 0, "secret command"]));
    rig.imap(&rig.user).append("INBOX", letter("pangolin").as_bytes(), "", None);
    assert_eq!(found(&corr, "pangolin"), ["About pangolin"]);
    eventually(|| {
        let report = index(&corr, "status", "work");
        (report["messages"] == 1001 && report["state"] == "on").then_some(())
    });

    proxy.reset();
    assert_eq!(found(&corr, "in:inbox body:quokka").len(), rig.needles["body"].uids.len());
    let asked = proxy.commands().into_iter().filter(|line| line.contains("BODY \"quokka\""));
    let [asked] = &asked.map(|line| line.text().into_owned()).collect::<Vec<_>>()[..] else {
        panic!("{:?}", proxy.commands())
    };
    assert!(asked.contains(",1002:* ") && asked.matches([',', ':']).count() < 40, "{asked}");

    // An empty header may be one that the server failed to read.
    rig.imap(&rig.user).append("INBOX", b"X-Other: field\r\n\r\nText\r\n", "", None);
    assert_eq!(index(&corr, "enable", "work")["unjudged"], 1);

    let site = &sites(&corr)[0];
    for path in paths(site).iter().chain([site]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).to_lowercase();
        for word in ["quokka", "ingrid", "example", "inbox", "folder", &rig.password] {
            assert!(!text.contains(word), "{word} in {path:?}");
        }
    }
    corr.run(&["account", "remove", "work", "--approve"]).expect(0);
    assert_eq!(sites(&corr).len(), 0);
}

#[test]
fn its_key_is_in_the_keyring_and_goes_with_it() {
    let mut corr = Corr::new();
    let bus = corr.user_home().join("bus");
    corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), Keyring::address(&bus)));
    add_maildir(&corr, &[]);
    let refusal = corr.run(&["index", "enable"]).expect(1).stderr;
    assert!(refusal.contains("no keyring") && refusal.contains("--secret-command"), "{refusal}");
    assert_eq!(sites(&corr).len(), 0);

    let _keyring = Keyring::start(&corr.user_home(), &bus);
    let tool = |words: &[&str]| {
        let output = corr.program("secret-tool").args(words).args(["service", "corr"]).output();
        Output::of(&output.unwrap()).stdout
    };
    let report = index(&corr, "enable", "work");
    assert_eq!(json!([report["key"], report["note"]]), json!(["keyring", null]));
    tool(&["clear"]);
    assert_unusable(&corr, "no longer has the index's key");
    assert_eq!(index(&corr, "enable", "work")["messages"], 2);
    assert!(tool(&["search", "--all"]).contains("index-"));

    corr.run(&["index", "purge"]).expect(3);
    assert_eq!(sites(&corr).len(), 1);
    corr.run(&["index", "purge", "--approve"]).expect(0);
    assert_eq!((sites(&corr).len(), tool(&["search", "--all"])), (0, String::new()));
    assert_eq!(index(&corr, "status", "work")["state"], "off");
}

#[test]
fn one_that_cannot_be_used_says_why_and_is_built_anew_unless_it_is_newer() {
    let corr = with_secret_command();
    index(&corr, "enable", "work");
    let (site, manifest) = (&sites(&corr)[0], sites(&corr)[0].join("index.json"));
    fs::write(&segments(site)[0], "cut").unwrap();
    let report = index(&corr, "status", "work");
    assert!(report["messages"] == 1 && report["note"].to_string().contains("damaged"), "{report}");
    assert!(!index(&corr, "enable", "work")["note"].to_string().contains("damaged"));

    corr.file("secret", "two");
    corr.run(&["daemon", "stop"]).expect(0);
    assert_unusable(&corr, "the secret command no longer gives");
    fs::write(&manifest, "{").unwrap();
    assert_unusable(&corr, "is damaged");
    assert_eq!(index(&corr, "enable", "work")["messages"], 2);

    fs::write(&manifest, r#"{"version": 2}"#).unwrap();
    let before = paths(site);
    assert_unusable(&corr, "newer corr");
    assert!(corr.run(&["index", "enable"]).expect(1).stderr.contains("newer corr"));
    assert_eq!(paths(site), before);
    corr.run(&["index", "purge", "--approve"]).expect(0);
    assert!(!site.exists());
}

#[test]
fn a_derived_key_comes_with_a_warning_and_follows_a_changed_password() {
    let mut corr = with_secret_command();
    corr.env.push(("COLUMNS".into(), "80".into()));
    let told = corr.run(&["index", "enable"]).expect(0).stdout;
    assert!(told.contains("guess at the password offline"), "{told}");
    let site = &sites(&corr)[0];
    let before = segments(site);

    // The daemon that still holds the old password goes on using the index.
    corr.file("secret", "two");
    assert_eq!(index(&corr, "status", "work")["messages"], 2);
    index(&corr, "enable", "work");
    assert!(before.iter().all(|path| !path.exists()));
    corr.run(&["daemon", "stop"]).expect(0);
    let report = index(&corr, "status", "work");
    assert_eq!(json!([report["state"], report["messages"]]), json!(["on", 2]));
}

#[test]
fn it_holds_only_what_the_policy_lets_be_read() {
    let corr = with_secret_command();
    for operation in ["mail.read", "mail.search", "index.enable"] {
        corr.set_policy(&format!("[operations]\n\"{operation}\" = \"deny\""));
        assert_eq!(corr.json_exiting(1, &["index", "enable"])["error"]["code"], "denied");
    }
    corr.set_policy("");
    assert_eq!(index(&corr, "enable", "work")["messages"], 2);
    corr.set_policy("[accounts.work]\nfolders = [\"inbox\"]");
    assert_eq!(found(&corr, "wombat OR quokka"), ["About quokka"]);
    eventually(|| (index(&corr, "status", "work")["messages"] == 1).then_some(()));
    assert_eq!(index(&corr, "enable", "work")["messages"], 1);
}

#[test]
fn a_file_that_is_changed_in_place_is_searched_as_it_is_now() {
    let corr = with_secret_command();
    index(&corr, "enable", "work");
    assert_eq!(found(&corr, "pangolin").len(), 0);
    corr.file("Mail/cur/1.a:2,", letter("pangolin"));
    assert_eq!(found(&corr, "pangolin"), ["About pangolin"]);
}
