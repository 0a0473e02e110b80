//! Accounts at the fake vendors.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use corr_test_support::{HttpRequest, Pty, Vendors};
use serde_json::json;

use crate::fixture::{Corr, Output};

pub(crate) const CLIENT_SECRET: &str = "planted-client-secret";
pub(crate) const GOOGLE_CLIENT: &str = "1-a.apps.googleusercontent.com";
pub(crate) const ENTRA_CLIENT: &str = "11111111-2222-3333-4444-555555555555";

/// Keeps each secret in a file of the folder that is its first argument.
const HELPER: &str = r#"echo "$@" >>"$1/../helper.log"
case $2 in
get) [ ! -e "$1/$3" ] || cat "$1/$3" ;;
set) cat >"$1/new-$3" && mv "$1/new-$3" "$1/$3" ;;
delete) rm -f "$1/$3" ;;
esac"#;

/// The host and the rest of a URL.
pub(crate) fn split(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").unwrap().1;
    rest.split_at(rest.find('/').unwrap())
}

/// Follows a redirect to the loopback listener, and returns the answer.
pub(crate) fn come_back(url: &str) -> String {
    let (host, target) = split(url);
    let port: u16 = host.rsplit_once(':').unwrap().1.parse().unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.write_all(format!("GET {target} HTTP/1.1\r\nhost: {host}\r\n\r\n").as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).ok();
    answer
}

/// Where the fake's consent page sends the browser.
pub(crate) fn consent(vendors: &Vendors, url: &str) -> String {
    let (host, target) = split(url);
    let page = vendors.https().ask(&HttpRequest::new("GET", target).with("host", host));
    page.header("location").expect("the consent page refused").to_owned()
}

impl Corr {
    /// From now on the vendors' hosts lead to these fakes, and no other host can be dialled.
    pub(crate) fn stand_in(&self, vendors: &Vendors) {
        vendors.stand_in(&corr_transport::stand_in::folder(&self.home()));
    }

    /// The value of `--grant-helper`. Its secrets are in `vault` in the person's home.
    pub(crate) fn grant_helper(&self) -> String {
        let vault = self.user_home().join("vault");
        std::fs::create_dir_all(&vault).unwrap();
        format!("sh {} {}", self.file("grant-helper", HELPER), vault.display())
    }

    /// A Google Desktop client's JSON file.
    pub(crate) fn client_file(&self) -> String {
        let client = json!({ "client_id": GOOGLE_CLIENT, "client_secret": CLIENT_SECRET });
        self.file("vault/client.json", json!({ "installed": client }).to_string())
    }

    /// Adds an account at `provider` and signs it in. `flags` go to `corr account add`.
    ///
    /// The scopes follow the policy in force. After widening it, call [`Self::sign_in`].
    #[track_caller]
    pub(crate) fn add_hosted(
        &self,
        name: &str,
        vendors: &Vendors,
        address: &str,
        provider: &str,
        flags: &[&str],
    ) {
        self.add_signed_out(name, vendors, address, provider, flags);
        self.sign_in(name, vendors, address);
    }

    /// Adds the account, with a token if it takes one but without any grant.
    #[track_caller]
    pub(crate) fn add_signed_out(
        &self,
        name: &str,
        vendors: &Vendors,
        address: &str,
        provider: &str,
        flags: &[&str],
    ) {
        self.stand_in(vendors);
        let printing =
            |secret: &str| format!("cat {}", self.file(&format!("vault/{name}"), secret));
        let helper = ("--grant-helper", self.grant_helper());
        let mut usual = match provider {
            "google" => vec![helper, ("--client-file", self.client_file())],
            "microsoft" => vec![helper, ("--client-id", ENTRA_CLIENT.into())],
            "outlook-web" => vec![],
            _ if provider == "ticktick" || flags.contains(&"--client-id") => vec![
                helper,
                ("--client-id", "client".into()),
                ("--client-secret-command", printing(CLIENT_SECRET)),
                ("--port", "8765".into()),
            ],
            _ => vec![("--token-command", printing(&vendors.token(bare(address))))],
        };
        usual.extend(
            (provider == "mattermost").then(|| ("--url", "https://chat.example.org".into())),
        );
        let mut add = vec!["account", "add", name, "--address", address, "--provider", provider];
        let missing = usual.iter().filter(|(flag, _)| !flags.contains(flag));
        add.extend(missing.flat_map(|(flag, value)| [*flag, value]));
        self.run(&[&add[..], flags, &["--approve"]].concat()).expect(0);
    }

    /// Gives each of the account's consents as `address`. No service is asked for anything.
    #[track_caller]
    pub(crate) fn sign_in(&self, name: &str, vendors: &Vendors, address: &str) {
        let settings = corr_daemon::settings::read(&corr_local::Home::at(&self.home())).unwrap();
        let hosted = settings.config.accounts[name].hosted.as_ref().unwrap();
        if let Some(service) = hosted.outlook_origin().and(hosted.services.first()) {
            // With single sign-on, the browser passes through the pages without a key pressed.
            vendors.order(bare(address), "owa_sign_in.pages", json!({}));
            let login = self.command(&["login", name, "--terminal", "--service", &service.word()]);
            let (code, shown) = Pty::start(&login, 100).finish();
            assert_eq!(code, Some(0), "{shown}");
            return;
        }
        vendors.order(bare(address), "oauth.browser", json!({}));
        for one in hosted.consents() {
            let service = hosted.services_under(one).next().unwrap().word();
            let browser = |url: &str| drop(come_back(&consent(vendors, url)));
            self.log_in(&[name, "--service", &service], browser).expect(0);
        }
    }

    /// Runs `corr login --no-browser`, and hands each URL that it prints to `browser`.
    pub(crate) fn log_in(&self, args: &[&str], mut browser: impl FnMut(&str)) -> Output {
        let mut login = self.command(&[&["login", "--no-browser", "--port", "0"], args].concat());
        let mut child = login.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = String::new();
        for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
            if line.starts_with("https://") {
                browser(&line);
            }
            stderr.extend([&line, "\n"]);
        }
        Output { stderr, ..Output::of(&child.wait_with_output().unwrap()) }
    }
}

/// The address in "Name <address>".
fn bare(address: &str) -> &str {
    address.rsplit('<').next().unwrap().trim_end_matches('>')
}
