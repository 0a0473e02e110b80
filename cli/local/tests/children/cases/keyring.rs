//! Needs `dbus-daemon`, `gnome-keyring-daemon` and `secret-tool`.

use corr_core::Code;
use corr_core::route::SecretSource;
use corr_local::secrets::{Handle, Kind, Secret, enrol, forget};
use corr_test_support::{Keyring, Pty};
use secrecy::ExposeSecret;

use super::{block_on, part, printed};

const KEY: &str = "work-imap";
const PASSWORD: &str = " pä ss ";

pub(super) fn finds_what_the_platform_tool_stored() {
    // The bus is found by its variable, or at its usual name when a host has stripped that.
    for is_named in [true, false] {
        let dir = tempfile::tempdir().unwrap();
        let bus = dir.path().join(if is_named { "elsewhere" } else { "bus" });
        let address = Keyring::address(&bus);
        let mut session = part(&["keyring", "session", bus.to_str().unwrap()], dir.path());
        session.env("PATH", "/usr/bin:/bin").env("XDG_RUNTIME_DIR", dir.path());
        printed(session.envs(is_named.then_some(("DBUS_SESSION_BUS_ADDRESS", &address))));
    }
}

pub(super) fn play(arguments: &[&str]) {
    let ["session", bus] = arguments else { return enrol(Kind::Password, KEY).unwrap() };
    let secret = Secret::new("work", Handle::Keyring(KEY.into()));
    let reveal = || block_on(secret.reveal());
    assert!(reveal().unwrap_err().message.contains("no keyring"));

    // The same process must find a keyring that starts later.
    let _keyring = Keyring::start(&corr_local::user_home().unwrap(), bus.as_ref());
    let missing = reveal().unwrap_err();
    assert!(missing.message.contains("no entry"), "{missing}");
    assert_eq!(missing.code, Code::SignInNeeded);
    assert!(missing.hint.unwrap().contains("`corr login work`"));

    let unasked = enrol(Kind::Token, KEY).unwrap_err();
    assert!(unasked.message.starts_with("cannot store the token: there is no terminal"));
    assert!(unasked.hint.unwrap().ends_with("--token-command."));
    assert_eq!(enrol(Kind::Password, "--help").unwrap_err().code, Code::Usage);
    for password in ["mistyped", PASSWORD] {
        enrol_at_a_terminal(password);
        secret.refused();
        assert_eq!(reveal().unwrap().expose_secret(), password);
    }
    assert_eq!((forget(KEY), forget(KEY)), (Ok(()), Ok(())));
    secret.refused();
    assert!(reveal().unwrap_err().message.contains("no entry"));
}

fn enrol_at_a_terminal(password: &str) {
    let mut command = part(&["keyring"], &corr_local::user_home().unwrap());
    let mut terminal = Pty::start(command.envs(std::env::vars_os()), 80);
    terminal.wait_for("Password:").press(&format!("{password}\n"));
    assert_eq!(terminal.finish().0, Some(0));
}
