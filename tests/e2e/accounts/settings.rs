//! The configuration as people write it.

use corr_test_support::Rig;

use super::{URL, add, config};
use crate::fixture::Corr;

const WRITTEN: &str = r#"# My mail.
version = 1

# The first one.
[accounts.zeta]
address = "me@example.test" # Not the old address.
mail.maildir = "/nowhere"

# The second one.
[accounts.alpha]
address = "too@example.test"
[accounts.alpha.mail]
maildir = "/nowhere" # On the big disk.

# The end.
"#;

fn with_config(text: &str) -> Corr {
    let corr = Corr::new();
    std::fs::create_dir(corr.home()).unwrap();
    std::fs::write(corr.home().join("config.toml"), text).unwrap();
    corr
}

#[test]
fn changes_keep_comments_and_order_however_the_file_was_saved() {
    for text in [WRITTEN.to_owned(), format!("\u{feff}{}", WRITTEN.replace('\n', "\r\n"))] {
        let corr = with_config(&text);
        let id = corr.json(&["account", "show", "zeta"])["id"].take();
        corr.json(&add("work", &["--imap", URL, "--approve"]));
        corr.json(&["account", "rename", "zeta", "omega", "--approve"]);
        corr.json(&["account", "remove", "work", "--approve"]);
        let expected = WRITTEN.replace("zeta", "omega");
        let id_line = format!("id = {id}\n");
        assert_eq!(config(&corr).replace("\r\n", "\n").replace(&id_line, ""), expected);
        assert_eq!(corr.json(&["account", "show", "omega"])["id"], id);
    }
}

#[test]
fn comments_beside_a_key_outlast_its_change() {
    let account =
        |name: &str| format!("{name} = {{ id = 'i', address = 'a@b.test', vdir = '/v' }}");
    let text = |name| format!("version = 2\n[accounts]\n# Mine\n{} # too\n", account(name));
    let other = "b = { address = 'b@b.test', vdir = '/w' }\n";
    let corr = with_config(&(text("a") + other));
    corr.json(&["account", "rename", "a", "z", "--approve"]);
    assert_eq!(config(&corr), text("z") + other);
}

#[test]
fn a_mistake_is_reported_by_line_and_cause_and_no_password_is_quoted() {
    let corr = with_config("");
    for (line, cause) in [
        (r#"password = "hunter2""#, "unknown field `password`"),
        (r#"secret = "hunter2""#, "where the password is kept"),
        (r#"secret = { password = "hunter2" }"#, "where the password is kept"),
        ("secret = hunter2", "string"),
        (r#"secret = "hunter2"#, "string"),
        (r#"mail = "imaps://me:hunter2@localhost""#, "expected a table, found string"),
        (r#"mail.imap = "imaps://me:hunter2@localhost""#, "password"),
        ("user =\u{a0}\"me\"", "no-break space"),
        ("user = “me”", "curly quotes"),
        ("```toml", "Markdown code block"),
        (r#"ca_file = "C:\Users\me\ca.pem""#, "in single quotes"),
        (r#"ca_file = "D:\mail\ca.pem""#, "in single quotes"),
        (r#"mail.maildir = """#, "empty or relative"),
        (r#"ca_file = "ca.pem""#, "empty or relative"),
        (r#"aliases = "hunter2""#, "found string"),
    ] {
        let mail = if line.starts_with("mail") { "" } else { "mail.maildir = \"/nowhere\"" };
        let text = format!("version = 1\n[accounts.a]\naddress = \"a@b.test\"\n{line}\n{mail}");
        std::fs::write(corr.home().join("config.toml"), text).unwrap();
        let said = corr.run(&["mail", "list"]).expect(1).stderr;
        assert!(said.contains("config.toml, line 4: ") && said.contains(cause), "{said}");
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn a_newer_version_is_refused_and_left_alone() {
    let text = "version = 99\nnovelty = true\n";
    let corr = with_config(text);
    let said = corr.run(&add("work", &["--imap", URL, "--approve"])).expect(1).stderr;
    assert!(said.contains("version 99 is newer"), "{said}");
    assert_eq!(config(&corr), text);
}

#[test]
fn the_version_rises_only_with_a_route_that_needs_it() {
    let corr = with_config(WRITTEN);
    let connect = |flags: &[&str]| corr.run(&[&["account", "connect", "Zeta"], flags].concat());
    connect(&["--caldav", "https://localhost/dav/me@example.test/"]).expect(3);
    for url in ["http://localhost", "https://me:hunter2@localhost", "https://localhost/?p=hunter2"]
    {
        assert!(!connect(&["--caldav", url, "--approve"]).expect(2).stderr.contains("hunter2"));
    }
    assert_eq!(config(&corr), WRITTEN);

    let vdir = corr.user_home().display().to_string();
    connect(&["--vdir", &vdir, "--approve"]).expect(0);
    let added = format!("vdir = {vdir:?}\n");
    assert_eq!(config(&corr).replace(&added, ""), WRITTEN.replace("version = 1", "version = 2"));
    let accounts = corr.json(&["account", "list"])["items"].take();
    assert_eq!(
        accounts[1]["capabilities"],
        serde_json::json!(["mail", "calendar", "tasks", "contacts"])
    );
}

#[test]
fn an_account_without_mail_leaves_the_mail_commands_as_they_were() {
    let corr = Corr::new();
    let folder = corr.user_home().display().to_string();
    let add = |name, flag| {
        corr.json(&[
            "account",
            "add",
            name,
            "--address",
            "me@example.test",
            flag,
            &folder,
            "--approve",
        ])
    };
    add("dates", "--vdir");
    assert!(corr.run(&["mail", "list"]).expect(1).stderr.contains("`dates` has no mail"));
    add("letters", "--maildir");
    corr.json(&["mail", "draft", "--subject", "No account is named"]);
    assert_eq!(corr.json(&["mail", "list"])["failures"], serde_json::json!([]));
    let said = corr.run(&["calendar", "list", "--account", "letters"]).expect(1).stderr;
    assert!(said.contains("corr account connect letters"), "{said}");
}

#[test]
fn calendars_are_signed_in_to_by_their_own_user_name() {
    let (corr, rig) = (Corr::new(), Rig::builder().radicale().without_dovecot().start());
    let url = format!("https://localhost:{}", rig.ports.radicale);
    corr.add_account("owner", &rig, &rig.user, &["--caldav", &url]);
    corr.add_account(
        "other",
        &rig,
        "bob@example.test",
        &["--caldav", &url, "--dav-user", &rig.user],
    );
    corr.json(&["calendar", "create", "Trips", "--account", "owner"]);
    let seen = corr.json(&["calendar", "list", "--account", "other"]);
    assert_eq!(seen["items"][0]["name"], "Trips");
}

#[test]
fn connecting_a_vendor_names_the_sign_in_that_is_left() {
    let corr = Corr::new();
    let said = |line: &str| {
        let line = format!("account {line} --approve");
        corr.run(&line.split(' ').collect::<Vec<_>>()).expect(0).stderr
    };
    said("add work --address me@example.org --imap imaps://localhost:1");
    assert!(!said("connect work --carddav https://localhost:1").contains("corr login"));
    assert!(said("connect work --provider slack").contains("`corr login work`"));
}
