//! A real, unlocked keyring on a bus of its own. Needs `dbus-daemon` and `gnome-keyring-daemon`.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::eventually;

pub struct Keyring(Vec<Child>);

impl Keyring {
    /// Keeps its files under `home`, and returns once it answers at the socket `bus`.
    pub fn start(home: &Path, bus: &Path) -> Self {
        let address = Self::address(bus);
        let command = |program| {
            let mut command = Command::new(program);
            command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home);
            command.env("XDG_RUNTIME_DIR", home).env("DBUS_SESSION_BUS_ADDRESS", &address);
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            command
        };
        let start = |program, arguments: &[&str]| {
            let started = command(program).args(arguments).spawn();
            started.unwrap_or_else(|cause| panic!("cannot start {program}: {cause}"))
        };
        // This bus starts no services by itself, so the only keyring is the one below.
        let config = home.join("bus.conf");
        let policy = r#"<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>"#;
        let policy = format!(r#"<policy context="default">{policy}</policy>"#);
        let settings = format!("<busconfig><listen>{address}</listen>{policy}</busconfig>");
        std::fs::write(&config, settings).unwrap();
        let mut servers =
            Self(vec![start("dbus-daemon", &["--config-file", config.to_str().unwrap()])]);
        eventually(|| bus.exists().then_some(()));
        let arguments = ["--foreground", "--unlock", "--components=secrets"];
        servers.0.insert(0, start("gnome-keyring-daemon", &arguments));
        servers.0[0].stdin.take().unwrap().write_all(b"unlock").unwrap();
        eventually(|| {
            let search = command("secret-tool").args(["search", "any", "thing"]).status();
            search.unwrap().success().then_some(())
        });
        servers
    }

    /// Of the keyring itself, not of its bus.
    pub fn pid(&self) -> u32 {
        self.0[0].id()
    }

    /// The `DBUS_SESSION_BUS_ADDRESS` of a socket.
    pub fn address(bus: &Path) -> String {
        format!("unix:path={}", bus.display())
    }
}

impl Drop for Keyring {
    fn drop(&mut self) {
        for server in &mut self.0 {
            let _ = server.kill().and_then(|()| server.wait());
        }
    }
}
