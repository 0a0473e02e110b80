//! `corr setup` on a pseudo-terminal, with real Dovecot and a real keyring.

use corr_test_support::{Dns, Keyring, Pty, Rig};

use crate::fixture::{Corr, column};

/// The name in the rig's certificate. It is outside the domain, so setup asks about it.
const HOST: &str = "localhost";
const CAUTION: &str = "Send your password to imaps://localhost";

struct World {
    corr: Corr,
    rig: Rig,
    dns: Dns,
    keyring: Option<Keyring>,
}

fn zone(host: Option<&str>, services: &[(&str, u16)]) -> Dns {
    let record = |(service, port): &(&str, u16)| {
        [
            format!("_{service}._tcp.example.test"),
            format!("0 1 {port} {}.", host.unwrap_or_default()),
        ]
    };
    let srv: Vec<_> = services.iter().map(record).collect();
    let mut records = vec![["example.test", "MX", "10 mx.example.test."]];
    records.extend(srv.iter().map(|[name, target]| [name.as_str(), "SRV", target]));
    Dns::start(&records)
}

impl World {
    /// The domain's SRV records name `host`, if there is one.
    fn new(host: Option<&str>) -> Self {
        let rig = Rig::builder().messages(100).start();
        let services = [("imaps", rig.ports.imaps), ("submission", rig.ports.smtp)];
        Self::publishing(rig, host, &services)
    }

    fn publishing(rig: Rig, host: Option<&str>, services: &[(&str, u16)]) -> Self {
        let mut corr = Corr::new();
        let dns = zone(host, services);
        let bus = corr.user_home().join("bus");
        corr.env.push(("DBUS_SESSION_BUS_ADDRESS".into(), Keyring::address(&bus)));
        let keyring = Some(Keyring::start(&corr.user_home(), &bus));
        Self { corr, rig, dns, keyring }
    }

    fn setup(&self, address: &[&str]) -> Pty {
        let mut setup = self.corr.command(&["setup", "--resolver", &self.dns.address.to_string()]);
        Pty::start(setup.arg("--ca-file").arg(&self.rig.ca).args(address), 100)
    }

    fn confirmed(&self) -> Pty {
        let mut terminal = self.setup(&[&self.rig.user]);
        terminal.wait_for(CAUTION).press("y\n");
        terminal
    }

    /// At the keyring's question for the password of a new account.
    fn approved(&self) -> Pty {
        let mut terminal = self.confirmed();
        terminal.wait_for("Approve?").press("y\n");
        terminal.wait_for("Password:");
        terminal
    }

    fn password(&self) -> String {
        format!("{}\n", self.rig.password)
    }

    fn accounts(&self) -> Vec<String> {
        column(&self.corr.json(&["account", "list"])["items"], "name")
    }

    fn stored(&self) -> Vec<u8> {
        let mut search = self.corr.program("secret-tool");
        search.args(["search", "service", "corr"]).output().unwrap().stdout
    }

    #[track_caller]
    fn ends_working(&self, mut terminal: Pty) -> String {
        // Setup offers any agent host that is in this machine's /usr/bin.
        terminal.wait_for("Things to try").press("none\n");
        let (code, shown) = terminal.finish();
        assert!(code == Some(0) && shown.contains("corr mail list"), "{shown}");
        assert_eq!(self.accounts(), ["example"]);
        assert!(!self.corr.ids(&["mail", "list"]).is_empty());

        let mut search = self.corr.program("grep");
        let found = search.args(["-rqF", &self.rig.password]).arg(self.corr.home()).status();
        assert!(found.unwrap().code() == Some(1) && !shown.contains(&self.rig.password));
        let queries = self.dns.queries();
        let is_told =
            |query: &String| query.contains("alice") || query.contains(&self.rig.password);
        assert!(!queries.is_empty() && !queries.iter().any(is_told));
        shown
    }

    #[track_caller]
    fn ends_with_nothing(&self, terminal: Pty, expected: i32) -> String {
        let (code, shown) = terminal.finish();
        assert!(code == Some(expected) && self.accounts().is_empty(), "{code:?} {shown}");
        assert!(self.stored().is_empty());
        shown
    }
}

#[test]
fn an_address_and_a_password_make_an_account_that_a_second_run_repairs() {
    let world = World::new(Some(HOST));
    let mut terminal = world.setup(&[]);
    terminal.wait_for("address:").press("alice\n");
    terminal.wait_for("address:").press(" Alice <alice@Example.TEST> \n");
    terminal.wait_for(CAUTION).press("y\n");
    terminal.wait_for("Approve?").press("y\n");
    terminal.wait_for("Password:").press(&world.password());
    world.ends_working(terminal);
    assert_eq!(world.corr.json(&["account", "check", "example"])["sends"], true);

    let shown = world.ends_working(world.setup(&["mailto:ALICE@example.test"]));
    assert!(shown.contains("already account example") && !shown.contains("Password"), "{shown}");

    let cleared = world.corr.program("secret-tool").args(["clear", "service", "corr"]).status();
    assert!(cleared.unwrap().success());
    let mut terminal = world.setup(&[&world.rig.user]);
    terminal.wait_for("again?").press("n\n");
    assert_eq!((terminal.finish().0, world.accounts().len()), (Some(4), 1));
    let mut terminal = world.setup(&[&world.rig.user]);
    terminal.wait_for("again?").press("\n");
    terminal.wait_for("Password:").press(&world.password());
    world.ends_working(terminal);
}

#[test]
fn a_server_outside_the_domain_needs_a_yes() {
    let world = World::new(Some(HOST));
    let mut terminal = world.setup(&[&world.rig.user]);
    terminal.wait_for(CAUTION).press("\n");
    terminal.wait_for("other servers").press("\n");
    assert!(!world.ends_with_nothing(terminal, 1).contains("Approve?"));
    let piped = ["setup", &world.rig.user, "--resolver", &world.dns.address.to_string()];
    assert!(world.corr.run(&piped).expect(2).stderr.contains("outside example.test"));

    let mut terminal = world.setup(&[&world.rig.user]);
    terminal.wait_for(CAUTION).press("yes\n");
    terminal.wait_for("Approve?").press("y\n");
    terminal.wait_for("Password:").press(&world.password());
    world.ends_working(terminal);
}

#[test]
fn giving_up_leaves_nothing_and_a_wrong_password_can_be_typed_again() {
    let world = World::new(Some(HOST));
    let mut terminal = world.confirmed();
    terminal.wait_for("Approve?").press("\x03");
    assert!(terminal.finish().0 != Some(0) && world.accounts().is_empty());

    for (typed, keys, code) in [("\n", "n\n", 4), ("a\n", "\x04", 4), ("b\n", "\x03", 130)] {
        let mut terminal = world.approved();
        terminal.press(typed);
        terminal.wait_for("again?").press(keys);
        world.ends_with_nothing(terminal, code);
    }

    let mut terminal = world.approved();
    terminal.press("mistyped\n");
    terminal.wait_for("refused the user name or the password").wait_for("hint: Run `corr login");
    terminal.wait_for("Setup can run `corr login").wait_for("again?").press("\n");
    terminal.wait_for("Password:").press(&world.password());
    assert!(!world.ends_working(terminal).contains("mistyped"));
}

#[test]
fn unknown_servers_are_typed_in_and_a_wrong_one_is_named() {
    let world = World::new(None);
    let by_hand = |host: &str| {
        let mut terminal = world.setup(&[&world.rig.user]);
        terminal.wait_for("Type the servers in?").press("\n");
        terminal.wait_for("IMAP server,").press(&format!("{host}:{}\n", world.rig.ports.imaps));
        terminal.wait_for("SMTP server,").press("\n");
        terminal.wait_for("sign in with").press("\n");
        terminal.wait_for("Approve?").press("y\n");
        terminal.wait_for("Password:").press(&world.password());
        terminal
    };
    let mut terminal = by_hand("127.0.0.1");
    terminal.wait_for("is for another host name").wait_for("Try again?").press("\n");
    world.ends_with_nothing(terminal, 1);
    world.ends_working(by_hand(HOST));
}

#[test]
fn without_a_keyring_a_command_gives_the_password() {
    let mut world = World::new(Some(HOST));
    world.keyring = None;
    let mut terminal = world.confirmed();
    terminal.wait_for("nothing to stop:").press("\n");
    world.ends_with_nothing(terminal, 1);

    let file = world.corr.file("password", &world.rig.password);
    let mut terminal = world.confirmed();
    terminal.wait_for("nothing to stop:").press(&format!("cat {file}\n"));
    terminal.wait_for("Approve?").press("y\n");
    world.ends_working(terminal);
}

#[test]
fn calendars_are_offered_once_mail_works_and_their_failure_costs_no_mail() {
    let rig = Rig::builder().messages(100).radicale().start();
    let (mail, dav) =
        ([("imaps", rig.ports.imaps), ("submission", rig.ports.smtp)], rig.ports.radicale);
    // That port speaks IMAP.
    let wrong = [("caldavs", rig.ports.imaps)];
    let world = World::publishing(rig, Some(HOST), &[&mail[..], &wrong].concat());
    let accept = |terminal: &mut Pty| {
        terminal.wait_for("Send your password to https://localhost").press("y\n");
        terminal.wait_for("Approve?").press("y\n");
    };
    let mut terminal = world.approved();
    terminal.press(&world.password());
    accept(&mut terminal);
    assert!(world.ends_working(terminal).contains("keeps its mail alone"));
    assert!(world.corr.json(&["account", "show", "example"])["caldav"].is_null());

    let right = [("caldavs", dav), ("carddavs", dav)];
    let world = World { dns: zone(Some(HOST), &[mail, right].concat()), ..world };
    let mut terminal = world.setup(&[&world.rig.user]);
    accept(&mut terminal);
    world.ends_working(terminal);
    world.corr.json(&["calendar", "create", "Trips"]);
    assert_eq!(column(&world.corr.json(&["calendar"])["items"], "name"), ["Trips"]);
}

#[test]
fn a_domain_with_jmap_alone_is_set_up_on_it() {
    let rig = Rig::builder().cyrus().start();
    let services = [("jmap", rig.ports.cyrus)];
    let world = World::publishing(rig, Some(HOST), &services);
    let mut terminal = world.setup(&[&world.rig.user]);
    terminal.wait_for("Send your password to https://localhost").press("y\n");
    terminal.wait_for("Approve?").press("y\n");
    terminal.wait_for("Password:").press(&world.password());
    terminal.wait_for("Things to try").press("none\n");
    assert_eq!(terminal.finish().0, Some(0));
    assert_eq!(world.corr.json(&["account", "list"])["items"][0]["provider"], "jmap");
    world.corr.json(&["mail", "folders"]);
}
