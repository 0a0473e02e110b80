//! Runs `tests/vendors/serve.py`: fakes of the vendors' APIs, held to their contracts.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Counts, Https};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../vendors");

/// The folder with the contracts and the programs that came with them.
pub static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new(Path::new(HERE).join("install")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
});

/// One program serves every test, and ends when the test program does.
static STAGE: LazyLock<Mutex<(ChildStdin, BufReader<ChildStdout>)>> = LazyLock::new(|| {
    #[expect(clippy::zombie_processes, reason = "it outlives every test")]
    let child = Command::new(INSTALLED.join("venv/bin/python"))
        .env_clear()
        .env("CONTRACTS", &*INSTALLED)
        .arg("-B")
        .arg(Path::new(HERE).join("serve.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    Mutex::new((child.stdin.unwrap(), BufReader::new(child.stdout.unwrap())))
});

/// All vendors, with people and data of this value's own. Dropping it fails the test if a request
/// or a response has broken a contract.
#[derive(Deserialize)]
pub struct Vendors {
    /// Every host is served here, with a certificate for `localhost`.
    pub port: u16,
    pub ca: PathBuf,
    pub hosts: Vec<String>,
}

/// A request, or one call of a batch.
#[derive(Debug, Deserialize)]
pub struct Seen {
    /// Such as `GET gmail.googleapis.com/gmail/v1/users/me/messages?q=a`.
    pub line: String,
    pub headers: Value,
    pub body: String,
    /// Zero if the connection was cut.
    pub status: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// A 429, and nothing is done.
    Throttled,
    /// A 503, and nothing is done.
    Unavailable,
    /// It is carried out, and the answer is a 500.
    FailedLate,
    /// Every access token expires just before it.
    Expired,
    /// The connection ends, and nothing is done.
    Cut,
    /// It is carried out, and the connection ends.
    LostReply,
}

impl Fault {
    pub const ALL: [Self; 6] = {
        use Fault::{Cut, Expired, FailedLate, LostReply, Throttled, Unavailable};
        [Throttled, Unavailable, FailedLate, Expired, Cut, LostReply]
    };
}

#[track_caller]
fn ask(port: u16, name: &str, arguments: &Value) -> Value {
    let mut line = String::new();
    let mut stage = STAGE.lock().unwrap_or_else(PoisonError::into_inner);
    stage.0.write_all(format!("{}\n", json!([port, name, arguments])).as_bytes()).unwrap();
    stage.1.read_line(&mut line).unwrap();
    drop(stage);
    match serde_json::from_str::<Result<Value, String>>(&line).expect("the fakes have ended") {
        Ok(answer) => answer,
        Err(trace) => panic!("{name} failed: {trace}"),
    }
}

impl Vendors {
    pub fn start() -> Self {
        Self::with_rtt_ms(0)
    }

    /// Behind the delay proxy. See [`Self::take_counts`].
    pub fn with_rtt_ms(rtt_ms: u32) -> Self {
        serde_json::from_value(ask(0, "open", &json!({ "rtt_ms": rtt_ms }))).unwrap()
    }

    /// Fills the folder from which a build for tests learns where the vendors are.
    pub fn stand_in(&self, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        fs::copy(&self.ca, folder.join("ca.pem")).unwrap();
        fs::copy(self.ca.with_file_name("server.spki"), folder.join("server.spki")).unwrap();
        for host in &self.hosts {
            fs::write(folder.join(format!("{host}_443")), self.port.to_string()).unwrap();
        }
    }

    /// Seeds or inspects a fake behind the product's back: `gmail.deliver` calls
    /// `order_deliver(user, **arguments)` in `fakes/gmail.py`.
    #[track_caller]
    pub fn order(&self, address: &str, name: &str, mut arguments: Value) -> Value {
        arguments["address"] = address.into();
        ask(self.port, name, &arguments)
    }

    /// A new personal token, which may do everything.
    pub fn token(&self, address: &str) -> String {
        self.order(address, "token", json!({})).as_str().unwrap().into()
    }

    /// A client of the test's own. A request's `host` field picks the vendor.
    pub fn https(&self) -> Https {
        Https::trusting(&self.ca, self.port)
    }

    /// What was asked since the last call.
    pub fn take_requests(&self) -> Vec<Seen> {
        serde_json::from_value(ask(self.port, "requests", &json!({}))).unwrap()
    }

    pub fn take_counts(&self) -> Counts {
        serde_json::from_value(ask(self.port, "counts", &json!({}))).unwrap()
    }

    /// Lets `skip` requests whose [`Seen::line`] fits the pattern pass, then strikes `times`.
    pub fn disturb(&self, kind: Fault, pattern: &str, skip: usize, times: usize) {
        let fault = json!({ "kind": kind, "pattern": pattern, "skip": skip, "times": times });
        ask(self.port, "disturb", &fault);
    }

    /// Ends the disturbance, and says how often it struck.
    pub fn calm(&self) -> u64 {
        ask(self.port, "calm", &json!({})).as_u64().unwrap()
    }

    /// Calls `attempt` for each fault at each request of a write. It prepares the write, runs it
    /// inside [`Step::during`], and checks what came of it.
    pub fn at_each_step(&self, attempt: impl FnMut(&mut Step)) {
        self.at_each_step_of(&Fault::ALL, attempt);
    }

    pub fn at_each_step_of(&self, faults: &[Fault], mut attempt: impl FnMut(&mut Step)) {
        for &fault in faults {
            for skip in 0.. {
                let mut step = Step { vendors: self, fault, skip, has_struck: false };
                attempt(&mut step);
                if !step.has_struck {
                    assert!(skip > 0, "the write made no request");
                    break;
                }
            }
        }
    }
}

pub struct Step<'a> {
    vendors: &'a Vendors,
    pub fault: Fault,
    /// How many requests pass before it strikes.
    pub skip: usize,
    has_struck: bool,
}

impl Step<'_> {
    pub fn during<T>(&mut self, write: impl FnOnce() -> T) -> T {
        self.vendors.disturb(self.fault, "", self.skip, 1);
        let outcome = write();
        self.has_struck = self.vendors.calm() > 0;
        outcome
    }
}

impl Drop for Vendors {
    fn drop(&mut self) {
        let violations = ask(self.port, "close", &json!({}));
        let all = violations.as_array().into_iter().flatten().filter_map(Value::as_str);
        let all = all.collect::<Vec<_>>().join("\n");
        if std::thread::panicking() {
            // They may be the cause, and a second panic would abort.
            std::io::stderr().write_all(all.as_bytes()).ok();
        } else {
            assert!(all.is_empty(), "a contract was broken:\n{all}");
        }
    }
}
