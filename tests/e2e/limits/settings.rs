//! Accounts, the files of settings, and the hosts' files.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use corr_test_support::Rig;

use super::{Bench, Outcome, as_stated_if, each, kept, padded, q, run_of_q};
use crate::fixture::{BINARY, Output};

fn add(it: &Bench, name: &str, flags: &str) -> Outcome {
    it.made("", &format!("account add {name} --address a@x.example {flags}")).map(drop)
}

/// Adds an account `real` on the rig, and lists its inbox.
fn sign_in(it: &Bench, rig: &Rig, password: &str, authority: &str) -> Outcome {
    let (password, ca) = (it.corr.file("password", password), it.corr.file("ca.pem", authority));
    let route = format!("--imap {} --ca-file {ca}", rig.imap_url());
    add(it, "real", &format!("--user {} {route} --secret-command 'cat {password}'", rig.user))?;
    it.lists("-a real mail list", 0)
}

/// Installs into a host whose settings are this, and keeps what they held.
fn install(it: &Bench, settings: &str) -> Outcome {
    let path = it.corr.file(".cursor/mcp.json", settings);
    let output = it.corr.run(&["integrate", "install", "cursor", "--approve", "--json"]);
    let after = fs::read_to_string(path).unwrap();
    Bench::judge(&output).inspect_err(|_| assert!(after == settings))?;
    assert!(after.contains("serve") && after.len() > settings.len());
    Ok(())
}

/// Puts a `codex` into `~/bin` that adds corr's entry, and then runs `rest`.
pub(super) fn codex(it: &Bench, rest: &str) {
    let entry = format!(
        "[mcp_servers.corr]\ncommand = '{BINARY}'\nargs = ['mcp', 'serve']\nenv.CORR_HOME = '{}'",
        it.corr.home().display()
    );
    let entry = it.corr.file("entry", entry);
    it.corr.file(".codex/config.toml", "");
    let script = format!("#!/bin/sh\n/bin/cp {entry} ~/.codex/config.toml; {rest}");
    // A file that this process has open while another test forks cannot be run.
    let mut copy = it.corr.program("/usr/bin/install");
    copy.args(["-D", &it.corr.file("script", script), "bin/codex"]);
    assert!(copy.status().unwrap().success());
}

limits! { quick:
    /// Limit: Accounts | 100
    accounts: |it, n| {
        it.configure(&each(
            n - 2,
            "[accounts.a#]\nid = 'a#'\naddress = 'a@x.example'\nvdir = '/a#'\n",
        ));
        add(it, "last", "--vdir vdir")?;
        it.lists("account list --all", n)
    },
    /// Limit: An account's name | 40 characters
    name: |it, n| {
        add(it, &q(n), "--vdir vdir")?;
        kept(run_of_q(&it.ask("account list")?), n)
    },
    /// Limit: A configuration, policy or monitor file | 1 MiB
    config_bytes: |it, n| {
        it.configure(&padded("#", "q", "\n", n - it.configure("").len()));
        it.lists("account list", 1)
    },
    /// Limit: `approval_seconds` in the policy | 3,600
    approval_seconds: |it, n| {
        it.corr.set_policy(&format!("approval_seconds = {n}"));
        assert!(it.ask("mail send --to a@x.example --subject A --body B")?["token"].is_string());
        Ok(())
    },
    /// Limit: A Google client file | 16 KiB
    client_file: |it, n| {
        let client = it.corr.file("client.json", padded(CLIENT, " ", "", n));
        let helper = it.corr.grant_helper();
        add(
            it,
            "g",
            &format!("--provider google --client-file {client} --grant-helper '{helper}'"),
        )?;
        it.lists("account list", 2)
    },
    /// Limit: Folders of `PATH` that are searched | 256
    path_folders: |it, n| {
        let program = it.corr.file("last/gemini", "");
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        let path = each(n - 1, &format!("{}:", it.path("#").display()))
            + &it.path("last").display().to_string();
        let list =
            it.corr.command(&["integrate", "list", "gemini", "--json"]).env("PATH", path).output();
        as_stated_if(
            Bench::judge(&Output::of(&list.unwrap()))?["items"][0]["detection"] == "not_detected",
        )
    },
    /// Limit: Output of a host's own command | 1 MiB
    host_output: |it, n| {
        codex(it, &format!("/usr/bin/head -c {n} /dev/zero"));
        let mut install =
            it.corr.command(&["integrate", "install", "codex", "--approve", "--json"]);
        let output = Output::of(&install.env("PATH", it.path("bin")).output().unwrap());
        Bench::judge(&output).map(drop)
    },
    /// Limit: Nesting in a host's JSON or YAML | 128 levels
    host_levels: |it, n| {
        install(it, &format!("{}1{}", r#"{"a":"#.repeat(n), "}".repeat(n)))
    },
}

const CLIENT: &str =
    r#"{"installed": {"client_id": "1-a.apps.googleusercontent.com", "client_secret": "a"}}"#;

limits! { slow:
    /// Limit: A CA file or pinned certificate | 4 MiB
    authority: |it, n| {
        let rig = Rig::start();
        sign_in(
            it,
            &rig,
            &rig.password,
            &padded("", "# filler\n", &format!("\n{}", fs::read_to_string(&rig.ca).unwrap()), n),
        )
    },
    /// Limit: A secret command's output | 64 KiB
    secret: |it, n| {
        let rig = Rig::start();
        let output = padded(&format!("{}\n", rig.password), "q", "", n);
        sign_in(it, &rig, &output, &fs::read_to_string(&rig.ca).unwrap())
    },
    /// Limit: A host's settings file | 32 MiB
    host_bytes: |it, n| install(it, &padded(r#"{"a":""#, "q", r#""}"#, n)),
}
