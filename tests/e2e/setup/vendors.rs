//! `corr setup` on a pseudo-terminal for Google and Microsoft, by each route, against the fakes.

use std::fs;

use corr_test_support::{Dns, Keyring, Pty, Rig, Vendors};
use serde_json::{Value, json};

use crate::fixture::{Corr, column};
use crate::vendors::account::{CLIENT_SECRET, ENTRA_CLIENT, come_back, consent};

const WORK: &str = "alice@example.test";
const MICROSOFT: &str = "0 example-test.mail.protection.outlook.com.";
const GOOGLE: &str = "1 smtp.google.com.";

struct World {
    corr: Corr,
    vendors: Vendors,
    dns: Dns,
    address: &'static str,
}

impl World {
    /// It has no keyring until one is started.
    fn new(address: &'static str, mx: &str) -> Self {
        let (mut corr, vendors) = (Corr::new(), Vendors::start());
        let bus = Keyring::address(&corr.user_home().join("bus"));
        corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), bus));
        corr.stand_in(&vendors);
        vendors.order(address, "oauth.browser", json!({}));
        Self { corr, vendors, dns: Dns::start(&[["example.test", "MX", mx]]), address }
    }

    fn keyring(&self) -> Keyring {
        Keyring::start(&self.corr.user_home(), &self.corr.user_home().join("bus"))
    }

    /// Puts the rig's servers at a vendor's IMAP and SMTP hosts.
    fn lead_to(&self, rig: &Rig, hosts: [(&str, u16); 2]) {
        let folder = corr_transport::stand_in::folder(&self.corr.home());
        for (host, port) in hosts {
            fs::write(folder.join(host), port.to_string()).unwrap();
        }
        let both = [&rig.ca, &self.vendors.ca].map(|ca| fs::read_to_string(ca).unwrap());
        fs::write(folder.join("ca.pem"), both.concat()).unwrap();
    }

    /// Starts setup, and gives each answer after its question.
    fn setup(&self, steps: &[(&str, &str)]) -> Pty {
        let resolver = self.dns.address.to_string();
        let setup = ["setup", self.address, "--no-browser", "--resolver", &resolver];
        let mut terminal = Pty::start(&self.corr.command(&setup), 100);
        for (question, answer) in steps {
            terminal.wait_for(question).press(&format!("{answer}\n"));
        }
        terminal
    }

    /// Goes to the next consent page, and returns its URL.
    fn browse(&self, terminal: &mut Pty) -> String {
        let shown =
            terminal.wait_for("In a browser, go to:").wait_for("https://").wait_for("\n").text();
        let url = shown.lines().rfind(|line| line.starts_with("https://")).unwrap();
        come_back(&consent(&self.vendors, url));
        url.to_owned()
    }

    /// What was shown, and the account.
    #[track_caller]
    fn ends_working(&self, mut terminal: Pty, name: &str) -> (String, Value) {
        terminal.wait_for("Things to try").press("none\n");
        let (code, shown) = terminal.finish();
        assert!(code == Some(0) && shown.contains("Slack and Mattermost"), "{shown}");
        assert!(!shown.contains("planted-"), "{shown}");
        self.corr.json(&["mail", "list", "--account", name]);
        (shown, self.corr.json(&["account", "show", name]))
    }
}

#[test]
fn google_is_set_up_with_ones_own_published_client() {
    let world = World::new("ana@gmail.com", GOOGLE);
    let _keyring = world.keyring();
    // An account for tasks at the same address is not the one that setup is asked for.
    world.corr.add_signed_out("todo", &world.vendors, world.address, "todoist", &[]);
    let web = world.corr.file("web.json", r#"{"web": {}}"#);
    let dragged = world.corr.file("client (1).json", fs::read(world.corr.client_file()).unwrap());
    let mut terminal = world.setup(&[
        ("1 or 2?", ""),
        ("1 or 2?", "1"),
        ("Which do you want?", "mail chat"),
        ("Which do you want?", "Tasks, MAIL"),
        ("published, or Internal?", ""),
        ("sign in every week?", ""),
        ("published, or Internal?", "y"),
        ("nothing to stop:", &web),
        ("for a web application", &dragged.replace(' ', "\\ ")),
        ("Approve?", "y"),
    ]);
    assert!(world.browse(&mut terminal).contains("mail.google.com"));
    assert!(world.browse(&mut terminal).contains("tasks"));
    let (shown, account) = world.ends_working(terminal, "gmail");
    assert_eq!(account["services"], json!(["mail", "tasks"]));
    assert!(shown.contains("Gmail API") && !shown.contains("People API"), "{shown}");
    let mut search = world.corr.program("grep");
    let found = search.args(["-rqF", CLIENT_SECRET]).arg(world.corr.home()).status();
    assert_eq!(found.unwrap().code(), Some(1));
}

#[test]
fn gmail_takes_an_app_password_only_by_choice() {
    let (world, rig) = (World::new(WORK, GOOGLE), Rig::builder().messages(100).start());
    let _keyring = world.keyring();
    let stopped = world.setup(&[
        ("1 or 2?", "1"),
        ("want?", ""),
        ("Internal?", "n"),
        ("week?", "y"),
        ("stop:", ""),
    ]);
    let (code, shown) = stopped.finish();
    assert!(code == Some(1) && !shown.contains("Approve?"), "{shown}");

    let hosts = [("imap.gmail.com_993", rig.ports.imaps), ("smtp.gmail.com_465", rig.ports.smtps)];
    world.lead_to(&rig, hosts);
    let terminal =
        world.setup(&[("1 or 2?", "2"), ("Approve?", "y"), ("Password:", &rig.password)]);
    let (shown, account) = world.ends_working(terminal, "example");
    assert!(shown.contains("apppasswords") && !shown.contains("Google Cloud"), "{shown}");
    assert_eq!(account["imap"], "imaps://imap.gmail.com");
    assert!(world.vendors.take_requests().is_empty());
}

#[test]
fn a_refused_consent_at_microsoft_is_explained_and_a_second_run_finishes() {
    let world = World::new(WORK, MICROSOFT);
    let refusal = json!({ "error": "consent_required", "error_description": "AADSTS65001: No." });
    world.vendors.order(WORK, "oauth.browser", json!({ "refusal": refusal }));
    let mut terminal = world.setup(&[
        ("1 or 2?", "1"),
        ("Which do you want?", "mail,channels"),
        ("1 or 2?", "1"),
        ("The helper, or nothing", &world.corr.grant_helper()),
        ("(client) ID", "My application"),
        ("[example.test]:", ""),
        ("not the id of a client", ENTRA_CLIENT),
        ("[example.test]:", ""),
        ("Approve?", "y"),
    ]);
    let url = world.browse(&mut terminal);
    assert!(url.contains("/example.test/oauth2") && url.contains("%2Flocalhost"), "{url}");
    terminal.wait_for("needs an administrator's consent").wait_for("Sign in again?").press("n\n");
    let (code, shown) = terminal.finish();
    assert!(code == Some(4) && shown.contains("example is kept"), "{shown}");

    world.vendors.order(WORK, "oauth.browser", json!({}));
    let mut terminal = world.setup(&[("Sign in again?", "")]);
    world.browse(&mut terminal);
    assert!(world.browse(&mut terminal).contains("Chat."));
    let (_, account) = world.ends_working(terminal, "example");
    assert_eq!(account["services"], json!(["mail", "chat", "channels"]));
    assert_eq!(column(&world.corr.json(&["account", "list"])["items"], "name"), ["example"]);
}

#[test]
fn a_personal_microsoft_account_can_use_imap_and_is_offered_no_teams() {
    let world = World::new("ana@outlook.com", MICROSOFT);
    // It takes any token, and only by XOAUTH2. The sign-in tests have one that checks them.
    let passdb = "passdb {\ndriver = static\nmechanisms = xoauth2\nargs = nopassword=y\n}";
    let rig = Rig::builder().config(&format!("auth_mechanisms = plain xoauth2\n{passdb}")).start();
    let (imap, smtp) = (rig.ports.imaps, rig.ports.smtp);
    world.lead_to(&rig, [("outlook.office365.com_993", imap), ("smtp.office365.com_587", smtp)]);
    let mut terminal = world.setup(&[
        ("1 or 2?", "1"),
        ("Which do you want?", "chat"),
        ("no such service", "mail"),
        ("1 or 2?", "2"),
        ("The helper, or nothing", &world.corr.grant_helper()),
        ("(client) ID", ENTRA_CLIENT),
        ("Approve?", "y"),
    ]);
    let url = world.browse(&mut terminal);
    assert!(url.contains("/consumers/oauth2") && url.contains("IMAP.AccessAsUser"), "{url}");
    let (shown, account) = world.ends_working(terminal, "outlook");
    assert!(!shown.contains("Teams") && account["services"] == json!(["imap"]), "{shown}");
}

#[test]
fn outlook_web_is_offered_beside_graph_and_needs_no_application() {
    let world = World::new(WORK, MICROSOFT);
    world.vendors.order(WORK, "owa_sign_in.pages", json!({}));
    let terminal = world.setup(&[("1 or 2?", "2"), ("Approve?", "y")]);
    let (shown, account) = world.ends_working(terminal, "example");
    assert!(shown.contains("Microsoft Graph") && shown.contains("undocumented"), "{shown}");
    assert!(!shown.contains("Entra") && !shown.contains("ssh -L"), "{shown}");
    assert_eq!(account["url"], "https://outlook.cloud.microsoft");
    assert_eq!(account["services"], json!(["mail", "calendar"]));
}

#[test]
fn without_a_terminal_each_route_gets_a_command_that_works() {
    let (corr, dns) = (Corr::new(), Dns::start(&[["example.test", "MX", MICROSOFT]]));
    let (file, resolver) = (corr.client_file(), dns.address.to_string());
    let cases: [(_, &[_]); 3] = [
        ("ana@gmail.com", &["googleusercontent", "imap.gmail.com"]),
        ("ana@outlook.com", &["consumers", "https://outlook.live.com"]),
        (WORK, &[ENTRA_CLIENT, "https://outlook.cloud.microsoft"]),
    ];
    for (address, routes) in cases {
        let refusal = corr.json_exiting(2, &["setup", address, "--resolver", &resolver]);
        let quoted = refusal["error"]["hint"].as_str().unwrap().split('`');
        let commands: Vec<_> = quoted.filter(|text| text.starts_with("corr account add")).collect();
        assert_eq!(commands.len(), routes.len(), "{refusal}");
        for (command, sign) in commands.iter().zip(routes) {
            let words = shlex::split(command).unwrap();
            let filled = words[1..].iter().map(|word| match word.as_str() {
                "FILE" => &file,
                "ID" => ENTRA_CLIENT,
                word => word,
            });
            let preview = corr.json_exiting(3, &filled.collect::<Vec<_>>()).to_string();
            assert!(preview.contains(sign), "{preview}");
        }
        let found = corr.run(&["discover", address, "--resolver", &resolver]).expect(0).stdout;
        assert!(found.contains("of your own") && !found.contains("lacks"), "{found}");
    }
}
