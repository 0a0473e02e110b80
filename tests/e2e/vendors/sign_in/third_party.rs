//! The whole sign-in against programs that others wrote: oidc-provider issues the tokens, Dovecot
//! has it validate them, and gnome-keyring or a helper keeps the grant.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use corr_core::config::Vendor;
use corr_test_support::vendors::INSTALLED;
use corr_test_support::{Action, Proxy, Rig, Vendors, eventually};
use serde_json::{Value, json};

use super::{ME, all_text, assert_says, in_keyring, kept, start_keyring};
use crate::fixture::{Corr, Output};
use crate::vendors::account::{CLIENT_SECRET, ENTRA_CLIENT, GOOGLE_CLIENT, come_back};

/// A corr whose daemon logs all it can, and the OAuth server that it signs in at.
struct Scene {
    corr: Corr,
    vendors: Vendors,
    server: Child,
    plain_port: u64,
    daemon: Option<Child>,
    output: String,
}

impl Scene {
    fn new(corr: Corr, hosts: &[&str], client: &Value, routes: &Value) -> Self {
        let vendors = Vendors::start();
        corr.stand_in(&vendors);
        let scopes: Vec<_> =
            Vendor::ALL.iter().flat_map(|it| it.scopes()).map(|scope| scope.name).collect();
        let mut node = corr.program(INSTALLED.join("bin/node"));
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/vendors/oidc.mjs"));
        node.arg(&*INSTALLED).arg(vendors.ca.parent().unwrap());
        node.arg(json!({ "client": client, "routes": routes, "scopes": scopes }).to_string());
        node.stderr(File::create(corr.file("vault/node.log", "")).unwrap());
        let server = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut scene =
            Self { corr, vendors, server, plain_port: 0, daemon: None, output: String::new() };
        let ports = scene.answer();
        scene.plain_port = ports[1].as_u64().unwrap();
        for host in hosts {
            scene.lead(&format!("{host}_443"), &ports[0]);
        }
        scene.restart();
        scene
    }

    fn lead(&self, server: &str, port: &dyn ToString) {
        let folder = corr_transport::stand_in::folder(&self.corr.home());
        fs::write(folder.join(server), port.to_string()).unwrap();
    }

    fn answer(&mut self) -> Value {
        let mut line = String::new();
        BufReader::new(self.server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let log = || fs::read_to_string(self.corr.user_home().join("vault/node.log")).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line}{}", log()))
    }

    fn order(&mut self, order: &str) -> Value {
        writeln!(self.server.stdin.as_mut().unwrap(), "{order}").unwrap();
        self.answer()
    }

    /// A new daemon has no connection and no access token.
    fn restart(&mut self) {
        if let Some(mut daemon) = self.daemon.take() {
            self.corr.run(&["daemon", "stop"]).expect(0);
            daemon.wait().unwrap();
        }
        let path = self.corr.user_home().join("daemon.log");
        let log = File::options().create(true).append(true).open(&path).unwrap();
        let starts = || fs::read_to_string(&path).unwrap().matches("listening").count();
        let (before, mut run) = (starts(), self.corr.command(&["daemon", "run"]));
        run.env("CORR_LOG", "trace").stdout(log.try_clone().unwrap()).stderr(log);
        self.daemon = Some(run.spawn().unwrap());
        eventually(|| (starts() > before).then_some(()));
    }

    #[track_caller]
    fn note(&mut self, output: Output, code: i32) -> Output {
        self.output.extend([&*output.stdout, &output.stderr]);
        output.expect(code)
    }

    #[track_caller]
    fn run(&mut self, code: i32, args: &[&str]) -> Output {
        self.note(self.corr.run(args), code)
    }

    #[track_caller]
    fn log_in(&mut self, args: &[&str]) {
        let Self { corr, server, .. } = self;
        let output = corr.log_in(args, |url| {
            writeln!(server.stdin.as_mut().unwrap(), "browse {url}").unwrap();
            let mut line = String::new();
            BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
            come_back(line.trim().trim_matches('"'));
        });
        self.note(output, 0);
    }

    fn secrets(&mut self) -> Vec<String> {
        serde_json::from_value(self.order("seen")["secrets"].take()).unwrap()
    }

    /// Files include the daemon's log and the arguments that the helper was given.
    fn assert_no_leak(&mut self) {
        let lines: String = self.vendors.take_requests().into_iter().map(|s| s.line).collect();
        let urls = self.order("seen")["urls"].to_string() + &lines;
        let files = all_text(self.corr.home().parent().unwrap());
        for secret in self.secrets().iter().map(String::as_str).chain([CLIENT_SECRET]) {
            for (place, text) in [("file", &files), ("URL", &urls), ("line", &self.output)] {
                assert!(!text.contains(secret), "a {place} holds {secret}");
            }
        }
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        for child in self.daemon.iter_mut().chain([&mut self.server]) {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

/// Dovecot at Microsoft's hosts. It asks the OAuth server about each token (RFC 7662).
fn exchange(scene: &Scene) -> (Rig, Proxy) {
    let mut settings = tempfile::NamedTempFile::new().unwrap();
    let url = format!("http://dovecot:dovecot@127.0.0.1:{}/token/introspection", scene.plain_port);
    let asks = "introspection_mode = post\nusername_attribute = sub\nforce_introspection = yes";
    let active = "active_attribute = active\nactive_value = true";
    writeln!(settings, "introspection_url = {url}\n{asks}\n{active}").unwrap();
    settings.as_file().set_permissions(Permissions::from_mode(0o644)).unwrap();
    let path = settings.path().display();
    let passdb = format!("passdb {{\ndriver = oauth2\nmechanisms = xoauth2\nargs = {path}\n}}");
    let rig = Rig::builder().config(&format!("auth_mechanisms = plain xoauth2\n{passdb}")).start();
    // This makes Dovecot read the file, before it is gone.
    rig.imap(ME).append("INBOX", b"Subject: Hello\r\n\r\nText\r\n", "", None);
    let proxy = Proxy::imap(&rig).start();
    scene.lead("outlook.office365.com_993", &proxy.server().port);
    scene.lead("smtp.office365.com_587", &rig.ports.smtp);
    let all = [&rig.ca, &proxy.ca, &scene.vendors.ca].map(|ca| fs::read_to_string(ca).unwrap());
    scene.lead("ca.pem", &all.concat());
    (rig, proxy)
}

fn microsoft_over_imap(corr: Corr, store: &[&str], stored: fn(&Corr) -> usize) {
    let client = json!({
        "client_id": ENTRA_CLIENT,
        "token_endpoint_auth_method": "none",
        "redirect_uris": ["http://localhost"],
    });
    let routes = json!({
        "authorization": "/common/oauth2/v2.0/authorize",
        "token": "/common/oauth2/v2.0/token",
    });
    let mut scene = Scene::new(corr, &["login.microsoftonline.com"], &client, &routes);
    let (rig, proxy) = exchange(&scene);
    let add = ["account", "add", "work", "--address", ME, "--provider", "microsoft", "--approve"];
    scene.run(0, &[&add[..], &["--services", "imap", "--client-id", ENTRA_CLIENT], store].concat());
    assert_says(&scene.run(4, &["mail", "list"]), &["corr login work"]);
    scene.log_in(&["work"]);
    assert_says(&scene.run(0, &["mail", "list"]), &["Hello"]);

    // Exchange, unlike Dovecot, ends a session along with its token.
    scene.order("expire");
    let known = proxy.connections();
    proxy.on_command(move |line| {
        let is_old = line.connection < known;
        if is_old {
            line.answer("NO Session invalidated - AccessTokenExpired")
        } else {
            Action::Pass
        }
    });
    assert_says(&scene.run(0, &["mail", "list"]), &["Hello"]);

    // Dovecot refuses the token at hand, first for SMTP and then for IMAP.
    scene.order("expire");
    let send = ["mail", "send", "--to", "al@example.org", "--subject", "S", "--body", "B"];
    scene.run(0, &[&send[..], &["--approve"]].concat());
    assert_eq!(rig.imap("al@example.org").messages("INBOX").len(), 1);
    scene.order("expire");
    scene.run(0, &["account", "check", "work"]);
    scene.restart();
    assert_says(&scene.run(0, &["mail", "list"]), &["Hello"]);
    // One code, and two tokens from it and from each of four refreshes.
    assert_eq!(scene.secrets().len(), 11);

    scene.order("revoke");
    scene.restart();
    assert_says(&scene.run(4, &["mail", "list"]), &["revoked", "Run `corr login work`."]);
    scene.log_in(&["work"]);
    assert_eq!(stored(&scene.corr), 1);
    scene.run(0, &["logout", "work"]);
    assert_eq!(stored(&scene.corr), 0);
    scene.run(4, &["mail", "list"]);
    scene.assert_no_leak();
}

fn google(corr: Corr, store: &[&str], stored: fn(&Corr) -> usize) {
    let client = json!({
        "client_id": GOOGLE_CLIENT,
        "client_secret": CLIENT_SECRET,
        "token_endpoint_auth_method": "client_secret_post",
        "redirect_uris": ["http://127.0.0.1/"],
    });
    let routes = json!({ "authorization": "/o/oauth2/v2/auth" });
    let mut scene =
        Scene::new(corr, &["accounts.google.com", "oauth2.googleapis.com"], &client, &routes);
    let file = scene.corr.client_file();
    let add = ["account", "add", "work", "--address", ME, "--provider", "google", "--approve"];
    scene.run(0, &[&add[..], &["--services", "contacts", "--client-file", &file], store].concat());
    fs::remove_file(file).unwrap();
    scene.log_in(&["work", "--service", "contacts"]);
    scene.restart();

    // The fake of the API knows none of these tokens, so it refuses the first and its successor.
    assert_says(&scene.run(4, &["account", "check", "work"]), &["corr login work"]);
    let (requests, issued) = (scene.vendors.take_requests(), scene.secrets());
    let bearers = requests.iter().map(|seen| &seen.headers["authorization"].as_str().unwrap()[7..]);
    let places: Vec<_> = bearers.map(|token| issued.iter().position(|s| s == token)).collect();
    assert!(matches!(places[..], [Some(3 | 4), Some(5 | 6)]), "{places:?}");
    assert_eq!(stored(&scene.corr), 2);
    scene.run(0, &["account", "remove", "work", "--approve"]);
    assert_eq!(stored(&scene.corr), 0);
    scene.assert_no_leak();
}

type Story = fn(Corr, &[&str], fn(&Corr) -> usize);

fn with_keyring(story: Story) {
    let mut corr = Corr::new();
    let _keyring = start_keyring(&mut corr);
    story(corr, &[], |corr| in_keyring(corr).matches("secret = ").count());
}

fn with_helper(story: Story) {
    let corr = Corr::new();
    let helper = corr.grant_helper();
    story(corr, &["--grant-helper", &helper], |corr| {
        kept(corr, "grant-").len() + kept(corr, "client-").len()
    });
}

#[test]
fn microsoft_with_a_keyring() {
    with_keyring(microsoft_over_imap);
}

#[test]
fn microsoft_with_a_helper_and_no_bus() {
    with_helper(microsoft_over_imap);
}

#[test]
fn google_with_a_keyring() {
    with_keyring(google);
}

#[test]
fn google_with_a_helper_and_no_bus() {
    with_helper(google);
}
