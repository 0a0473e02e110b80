//! One signed-in account at a fake vendor.

use corr_test_support::Vendors;
use corr_test_support::samples::Letter;
use data_encoding::BASE64;
use serde_json::{Value, json};

use crate::fixture::{Corr, Output, column};

pub(super) const ADDRESS: &str = "alice@example.test";
pub(super) const NONE: [&str; 0] = [];

pub(super) struct Mailbox {
    pub(super) corr: Corr,
    pub(super) vendors: Vendors,
    fake: &'static str,
}

impl Mailbox {
    pub(super) fn gmail() -> Self {
        Self::at("google", Vendors::start())
    }

    pub(super) fn graph() -> Self {
        Self::at("microsoft", Vendors::start())
    }

    /// Another way into the mailbox of Graph's fake.
    pub(super) fn outlook_web() -> Self {
        Self::at("outlook-web", Vendors::start())
    }

    pub(super) fn at(provider: &str, vendors: Vendors) -> Self {
        let corr = Corr::new();
        let flags = ["--services", "mail", "--alias", "sales@example.test"];
        corr.add_hosted("work", &vendors, ADDRESS, provider, &flags);
        Self { corr, vendors, fake: if provider == "google" { "gmail" } else { "graph_mail" } }
    }

    pub(super) fn is_gmail(&self) -> bool {
        self.fake == "gmail"
    }

    #[track_caller]
    pub(super) fn order(&self, name: &str, arguments: Value) -> Value {
        self.vendors.order(ADDRESS, &format!("{}.{name}", self.fake), arguments)
    }

    /// Runs `corr mail LINE --json`, split as a shell would.
    pub(super) fn attempt(&self, line: &str) -> Output {
        let words = shlex::split(&format!("mail {line} --json")).unwrap();
        self.corr.run(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[track_caller]
    pub(super) fn run(&self, line: &str) -> Value {
        self.attempt(line).expect(0).json()
    }

    #[track_caller]
    pub(super) fn subjects(&self, line: &str) -> Vec<String> {
        column(&self.run(line)["items"], "subject")
    }

    #[track_caller]
    pub(super) fn ids(&self, line: &str) -> Vec<String> {
        column(&self.run(line)["items"], "id")
    }

    /// Returns the vendor's own id.
    pub(super) fn plant(&self, folder: &str, letter: &Letter) -> Value {
        self.order("deliver", json!({"folder": folder, "raw": BASE64.encode(&letter.bytes())}))
    }

    pub(super) fn plant_arriving(&self, letter: &Letter, second: i64) {
        let raw = BASE64.encode(&letter.bytes());
        self.order("deliver", json!({"folder": "INBOX", "raw": raw, "received": second}));
    }

    /// So many messages in the inbox, a minute apart, whose subjects count up from `n0`.
    pub(super) fn fill(&self, count: usize) {
        for number in 0..count {
            let date = format!("7 Dec 2020 {:02}:{:02}:00 +0000", number / 60, number % 60);
            self.plant("INBOX", &Letter::new(&format!("n{number}")).with("Date", &date));
        }
    }

    /// What the vendor itself has in a folder.
    pub(super) fn kept(&self, folder: &str) -> Vec<Value> {
        serde_json::from_value(self.order("messages", json!({"folder": folder}))).unwrap()
    }

    pub(super) fn empty(&self, folder: &str) {
        for message in self.kept(folder) {
            self.order("expunge", json!({"folder": folder, "handle": message["handle"]}));
        }
    }

    /// The envelope and the message of all that has left.
    pub(super) fn sent(&self) -> Vec<Value> {
        serde_json::from_value(self.order("sent", json!({}))).unwrap()
    }
}

pub(super) fn raw(message: &Value) -> String {
    String::from_utf8(BASE64.decode(message["raw"].as_str().unwrap().as_bytes()).unwrap()).unwrap()
}
