//! Real Chromium signs in to the stand-in for Outlook Web and an organisation's sign-in pages.

mod lifetime;
mod limits;
mod relay;
mod renewal;
mod window;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use corr_test_support::{Pty, Vendors, eventually};
use serde_json::{Value, json};

use crate::fixture::{Corr, Running, column};
use crate::watched::daemon_pid;

const ME: &str = "ana@example.com";
const OUTLOOK: &str = "outlook.cloud.microsoft";
const CODE: &str = "424242";
const SUBJECT: &str = "Behind the browser";

/// The account `work`, signed out, with one message.
struct Office {
    corr: Corr,
    vendors: Vendors,
}

impl Office {
    fn new() -> Self {
        let (mut corr, vendors) = (Corr::new(), Vendors::start());
        // A browser that is killed leaves its socket behind.
        corr.env.push(("TMPDIR".into(), corr.user_home().display().to_string()));
        corr.add_signed_out("work", &vendors, ME, "outlook-web", &[]);
        let date = "Mon, 07 Dec 2020 09:00:00 +0000";
        let raw =
            format!("From: b@example.org\r\nSubject: {SUBJECT}\r\nDate: {date}\r\n\r\nHello.");
        let raw = data_encoding::BASE64.encode(raw.as_bytes());
        vendors.order(ME, "graph_mail.deliver", json!({ "folder": "INBOX", "raw": raw }));
        Self { corr, vendors }
    }

    fn signed_in() -> Self {
        let office = Self::new();
        office.corr.sign_in("work", &office.vendors, ME);
        office
    }

    fn order(&self, name: &str, arguments: Value) -> Value {
        self.vendors.order(ME, &format!("owa_sign_in.{name}"), arguments)
    }

    fn relay(&self) -> Pty {
        Pty::start(&self.corr.command(&["login", "work", "--terminal"]), 100)
    }

    /// Restarts the daemon with its fullest log, which goes to a file in the person's home.
    fn log(&self) -> Running {
        self.corr.run(&["daemon", "stop"]).expect(0);
        let log = fs::File::create(self.corr.file("daemon.log", "")).unwrap();
        let mut daemon = self.corr.command(&["daemon", "run"]);
        daemon.env("CORR_LOG", "trace").stdout(Stdio::null()).stderr(log);
        let daemon = Running(daemon.spawn().unwrap());
        eventually(|| daemon_pid(&self.corr));
        daemon
    }

    #[track_caller]
    fn reads_mail(&self) -> String {
        let listed = self.corr.json(&["mail", "list"]);
        assert_eq!(column(&listed["items"], "subject"), [SUBJECT]);
        listed.to_string()
    }

    /// The error of a read that needs a sign-in.
    #[track_caller]
    fn needs_login(&self) -> String {
        let refusal = self.corr.run(&["mail", "list"]).expect(4).stderr;
        assert!(refusal.contains("Run `corr login work`."), "{refusal}");
        refusal
    }

    fn browsers(&self) -> PathBuf {
        self.corr.home().join("state/browsers")
    }

    fn profiles(&self) -> usize {
        fs::read_dir(self.browsers()).unwrap().count()
    }

    /// The id and the arguments of each live process that names this home's profiles.
    fn processes(&self) -> Vec<(u32, String)> {
        let folder = self.browsers().display().to_string();
        let all = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
            let arguments = fs::read(entry.path().join("cmdline")).ok()?;
            let arguments = String::from_utf8_lossy(&arguments).replace('\0', " ");
            Some((entry.file_name().to_str()?.parse().ok()?, arguments))
        });
        all.filter(|(_, arguments)| arguments.contains(&folder)).collect()
    }

    fn browser_ends(&self) {
        eventually(|| self.processes().is_empty().then_some(()));
    }

    /// Every cookie, code, canary and token of the stand-in starts with `planted-`.
    #[track_caller]
    fn assert_nothing_leaked(&self, password: &str, shown: &str) {
        assert!(self.order("planted", json!({})).as_array().unwrap().len() >= 6);
        assert!(!shown.contains("planted-") && !shown.contains(password), "{shown}");
        let wide: Vec<u8> = password.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let all = [files(&self.corr.home()), files(&self.corr.user_home())].concat();
        assert!(all.iter().any(|path| path.ends_with("state.db")));
        for path in all {
            let bytes = fs::read(&path).unwrap_or_default();
            let has = |secret: &[u8]| bytes.windows(secret.len()).any(|part| part == secret);
            // The profile is where the browser keeps its session. The password is not even there.
            let has_session = !path.starts_with(self.browsers()) && has(b"planted-");
            assert!(!has_session && !has(password.as_bytes()) && !has(&wide), "{}", path.display());
        }
        let log = fs::read_to_string(self.corr.user_home().join("daemon.log")).unwrap();
        // A line for each key would give the password's length away.
        assert!(log.contains("mail.list") && log.matches("account.browse").count() < 3, "{log}");

        let bearers: Vec<String> =
            serde_json::from_value(self.order("bearers", json!({}))).unwrap();
        let requests = self.vendors.take_requests();
        for host in ["third.example.com/owa", "factor.example.net", "id.example.org", "/owa/serv"] {
            assert!(requests.iter().any(|seen| seen.line.contains(host)), "{host} was not asked");
        }
        for seen in requests {
            let whole = format!("{seen:?}");
            let is_at = |host: &str| seen.headers["host"] == host;
            let has_bearer = bearers.iter().any(|bearer| whole.contains(bearer));
            assert!(is_at(OUTLOOK) || !has_bearer, "{whole}");
            assert!(is_at(OUTLOOK) || is_at("id.example.org") || !whole.contains("planted-"));
            if is_at(OUTLOOK) && seen.line.contains("service.svc") {
                let headers = &seen.headers;
                assert_eq!(headers["x-anchormailbox"], format!("SMTP:{ME}"));
                assert!(
                    has_bearer && headers["cookie"].is_null() && headers["x-unlisted"].is_null()
                );
            }
        }
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().flatten().map(|entry| (entry.file_type(), entry));
    let found = entries.flat_map(|(kind, entry)| match kind {
        Ok(kind) if kind.is_dir() => files(&entry.path()),
        Ok(kind) if kind.is_file() => vec![entry.path()],
        _ => Vec::new(),
    });
    found.collect()
}
