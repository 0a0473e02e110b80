//! A new user's machine, on which the manual's example hosts lead to the rig and the fakes.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use corr_core::collection::Kind;
use corr_test_support::dav::Homes;
use corr_test_support::releases::ReleaseServer;
use corr_test_support::{Dns, Keyring, Rig, Vendors};

use crate::fixture::in_repository;
use crate::fixture::{BINARY, Corr, Output};
use crate::update::world::World as Install;

const SAMPLE_OWNER: &str = "robin@example.com";
static OWNERS: AtomicUsize = AtomicUsize::new(0);

/// The fields drop in this order, so that the daemon stops before its servers do.
pub(super) struct World<'a> {
    pub(super) corr: Corr,
    pub(super) vendors: Vendors,
    pub(super) rig: &'a Rig,
    pub(super) dns: Dns,
    /// An address that no other world on the rig has.
    pub(super) owner: String,
    _keyring: Keyring,
    _releases: Option<ReleaseServer>,
}

impl<'a> World<'a> {
    /// With `is_released`, corr came from the installer, and a newer release is out.
    pub(super) fn new(rig: &'a Rig, is_released: bool) -> Self {
        let (mut corr, releases) = if is_released {
            let install = Install::new();
            install.publish("90.0.0");
            (install.corr, Some(install.server))
        } else {
            (Corr::new(), None)
        };
        let (home, vendors) = (corr.user_home(), Vendors::start());
        let owner = format!("robin{}@example.org", OWNERS.fetch_add(1, Ordering::Relaxed));
        corr.file("client_secret.json", fs::read(corr.client_file()).unwrap());
        corr.file("password", &rig.password);
        let mut furnish = corr.program("/bin/sh");
        furnish.arg(in_repository("tests/e2e/manual/home.sh")).arg(BINARY);
        Output::of(&furnish.output().unwrap()).expect(0);

        let keyring = Keyring::start(&home, &home.join("bus"));
        corr.env.extend([
            ("DBUS_SESSION_BUS_ADDRESS".into(), Keyring::address(&home.join("bus"))),
            // No agent host or service manager of this machine is on it.
            ("PATH".into(), format!("{0}/.local/bin:{0}/bin", home.display())),
            ("OWNER".into(), owner.clone()),
        ]);
        let dns = Dns::start(&[
            ["example.org", "MX", "10 mail.example.org."],
            ["_imaps._tcp.example.org", "SRV", "0 1 993 mail.example.org."],
            ["_submissions._tcp.example.org", "SRV", "0 1 465 mail.example.org."],
        ]);
        let world = Self { corr, vendors, rig, dns, owner, _keyring: keyring, _releases: releases };
        world.lead_hosts_here();
        world
    }

    /// After this no other host can be dialled.
    fn lead_hosts_here(&self) {
        self.corr.stand_in(&self.vendors);
        let (folder, ports) = (corr_transport::stand_in::folder(&self.corr.home()), self.rig.ports);
        for (host, port) in [
            ("mail.example.org_993", ports.imaps),
            ("mail.example.org_465", ports.smtps),
            ("example.net_993", ports.imaps),
            ("dav.example.org_443", ports.radicale),
            ("jmap.example.org_443", ports.cyrus),
        ] {
            fs::write(folder.join(host), port.to_string()).unwrap();
        }
        let both = [&self.rig.ca, &self.vendors.ca].map(|ca| fs::read_to_string(ca).unwrap());
        fs::write(folder.join("ca.pem"), both.concat()).unwrap();
    }

    /// The release server is on loopback under a name of its own, which the example hosts shut out.
    pub(super) fn lead_to_releases(&self) {
        fs::remove_dir_all(corr_transport::stand_in::folder(&self.corr.home())).unwrap();
    }

    /// Gives the owner the demo's mail, events, tasks and contacts, on Dovecot and Radicale.
    pub(super) fn copy_sample(&self) {
        self.corr.run(&["--demo", "status"]).expect(0);
        let sample = self.corr.home().join("state/demo/state/sample");
        let files = |folder: PathBuf| {
            let mut paths: Vec<_> =
                folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
            paths.sort();
            paths.into_iter().map(|path| {
                let text = fs::read_to_string(&path).unwrap().replace(SAMPLE_OWNER, &self.owner);
                (path.file_name().unwrap().display().to_string(), text)
            })
        };
        let mut imap = self.rig.imap(&self.owner);
        for (folder, name) in [("cur", "INBOX"), (".Archive/cur", "Archive")] {
            for (file, text) in files(sample.join(folder)) {
                let flags = if file.ends_with('S') { r"\Seen" } else { "" };
                imap.append(name, text.as_bytes(), flags, None);
            }
        }
        let homes = Homes::radicale(self.rig, &self.owner);
        for (kind, name) in
            [(Kind::Event, "Calendar"), (Kind::Task, "Tasks"), (Kind::Contact, "Contacts")]
        {
            let place = homes.create(kind, name);
            for (file, text) in files(sample.with_extension("vdir").join(name)) {
                homes.put(&place, &file, text.as_bytes()).unwrap();
            }
        }
    }
}
