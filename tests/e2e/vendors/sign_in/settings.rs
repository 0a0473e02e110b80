//! What an account at a vendor may say, and what follows from changing it.

use serde_json::json;

use super::{ME, assert_says, kept, log_in, signed_out};
use crate::fixture::Corr;
use crate::vendors::account::{CLIENT_SECRET, ENTRA_CLIENT, GOOGLE_CLIENT};

const CHECK: [&str; 3] = ["account", "check", "work"];

fn add(corr: &Corr, name: &str, flags: &str) -> crate::fixture::Output {
    let flags = flags.replace("ENTRA", ENTRA_CLIENT).replace("GOOGLE", GOOGLE_CLIENT);
    let start = ["account", "add", name, "--address", ME, "--approve", "--provider"];
    corr.run(&start.into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

fn connect(corr: &Corr, flags: &[&str]) {
    corr.json(&[&["account", "connect", "work", "--approve"], flags].concat());
}

#[test]
fn what_does_not_fit_the_vendor_is_refused() {
    let corr = Corr::new();
    for (flags, words) in [
        ("google", "--client-file"),
        ("google --client-id GOOGLE", "--client-file"),
        ("google --client-id planted --client-secret-command true", "not the id"),
        ("google --client-id GOOGLE --client-secret-command true --url https://a.example", "`url`"),
        ("google --client-id GOOGLE --client-secret-command true --token-command id", "`token`"),
        ("microsoft --client-id planted", "not the id"),
        ("microsoft --client-id ENTRA --client-secret-command true", "`client_secret`"),
        ("microsoft --client-id ENTRA --token-command true", "`token`"),
        ("microsoft --client-id ENTRA --url https://example.org", "`url`"),
        ("microsoft --client-id ENTRA --tenant example.org/../x", "tenant"),
        ("microsoft --client-id ENTRA --tenant organisations", "tenant"),
        ("microsoft --client-id ENTRA --services mail,imap", "exclude"),
        ("microsoft --client-id ENTRA --services channels", "need chat"),
        ("microsoft --client-id ENTRA --imap imaps://localhost:1", "two places"),
        ("todoist --services mail", "are tasks"),
        ("todoist --secret-command true", "never applies"),
        ("todoist --ca-file ca.pem", "never applies"),
        ("todoist --grant-helper true", "`grant_helper`"),
        (
            "todoist --token-command true --imap imaps://localhost:1 --secret-command true",
            "password",
        ),
        ("ticktick --client-id client", "--port"),
        ("slack --url https://slack.com.example.org/api", "no API"),
        ("mattermost", "origin"),
        ("mattermost --url http://chat.example.org", "origin"),
        ("mattermost --url https://me:planted@chat.example.org", "origin"),
        ("mattermost --url https://chat.localhost", "origin"),
        ("mattermost --url https://192.0.2.1", "origin"),
        ("mattermost --url https://chat.example.org/team", "origin"),
    ] {
        assert_says(&add(&corr, "work", flags).expect(2), &[words]);
    }
    add(&corr, "one", "todoist --token-command true").expect(0);
    assert_says(&add(&corr, "two", "slack --token-command true").expect(1), &["same token"]);
}

#[test]
fn a_client_file_is_read_however_it_was_saved_and_never_quoted() {
    let corr = Corr::new();
    let helper = corr.grant_helper();
    let import = |name: &str, bytes: &[u8]| {
        let file = corr.file("vault/download.json", bytes);
        let add = ["account", "add", name, "--address", ME, "--provider", "google", "--approve"];
        corr.run(&[&add[..], &["--client-file", &file, "--grant-helper", &helper]].concat())
    };
    let client = json!({
        "client_id": GOOGLE_CLIENT,
        "client_secret": CLIENT_SECRET,
        "token_uri": "https://example.org/token",
    });
    let good = format!("{:#}\n", json!({ "installed": client }));
    for (text, words) in [
        (json!({ "web": client }).to_string(), "web application"),
        (json!({ "installed": CLIENT_SECRET }).to_string(), "not the JSON"),
        (json!({ "installed": { "client_id": GOOGLE_CLIENT } }).to_string(), "no usable"),
        (good.replace(GOOGLE_CLIENT, CLIENT_SECRET), "no Google client id"),
        (good[..good.len() - 4].to_owned(), "not the JSON"),
        (good.clone() + &" ".repeat(16 << 10), "16384 bytes"),
    ] {
        assert_says(&import("bad", text.as_bytes()), &[words]);
    }
    assert_eq!(kept(&corr, "client-"), [""; 0]);

    let marked = format!("\u{feff}{}", good.replace('\n', "\r\n"));
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("a", good.as_bytes()), ("b", marked.as_bytes()), ("c", &wide)] {
        import(name, bytes).expect(0);
        let handle = corr.json(&["account", "show", name])["client_secret"].take();
        let key = handle.as_str().unwrap().rsplit(' ').next().unwrap();
        let stored = std::fs::read_to_string(corr.user_home().join("vault").join(key));
        assert_eq!(stored.unwrap().trim_end(), CLIENT_SECRET);
    }
}

#[test]
fn a_grant_follows_a_new_name_but_no_other_client_or_tenant() {
    let (vendors, corr) = signed_out("microsoft", &["--services", "contacts"]);
    log_in(&corr, &vendors, &[]).expect(0);
    let shown = corr.json(&["account", "show", "work"])["grants"].to_string();
    assert!(shown.contains(&kept(&corr, "grant-")[0]), "{shown}");
    corr.json(&["account", "rename", "work", "office", "--approve"]);
    corr.run(&["daemon", "stop"]).expect(0);
    corr.json(&["account", "check", "office"]);
    corr.json(&["account", "rename", "office", "work", "--approve"]);

    connect(&corr, &["--services", "contacts,tasks"]);
    assert_says(&corr.run(&CHECK).expect(4), &["Tasks.ReadWrite", "corr login work"]);
    for change in [["--tenant", "example.org"], ["--client-id", &ENTRA_CLIENT.replace('1', "a")]] {
        log_in(&corr, &vendors, &["--service", "contacts"]).expect(0);
        connect(&corr, &change);
        assert_eq!(kept(&corr, "grant-"), [""; 0]);
        assert_says(&corr.run(&CHECK).expect(4), &["not signed in"]);
    }
}

#[test]
fn another_helper_leaves_the_imported_secret_where_it_is() {
    let (vendors, corr) = signed_out("google", &["--services", "contacts"]);
    connect(&corr, &["--grant-helper", &format!("env {}", corr.grant_helper())]);
    log_in(&corr, &vendors, &[]).expect(0);
}

#[test]
fn a_token_does_not_follow_to_another_server() {
    let (_vendors, corr) = signed_out("mattermost", &[]);
    let token = || corr.json(&["account", "show", "work"])["token"].take();
    let mut seen = vec![token()];
    for url in ["https://one.example.org", "https://two.example.org"] {
        connect(&corr, &["--url", url]);
        assert!(!seen.contains(&token()));
        seen.push(token());
    }
}
