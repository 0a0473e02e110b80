//! The writes of settings, judged by the files and the database themselves.

use std::fs;

use super::case::{Case, Route, Stage};
use crate::calendar::{assert_has, exiting};
use crate::fixture::Corr;

pub(super) const ROUTES: &[Route] = &[Route { name: "this machine", open: Settings::open }];

/// No write is aimed at this account or its rules.
const BYSTANDER: &str = "bystander";

struct Settings(Corr);

impl Settings {
    fn open() -> Box<dyn Stage> {
        let settings = Self(Corr::new());
        settings.plant("first");
        Box::new(settings)
    }

    /// Leaves the bystander and one more account, each with rules.
    fn plant(&self, name: &str) {
        let (mut config, mut policy) = ("version = 2\n".to_owned(), String::new());
        for name in [BYSTANDER, name] {
            let section = format!("[accounts.{name}]\n");
            config.extend([&section, "address = 'a@example.org'\nmail.maildir = '~'\n"]);
            policy.extend([&section, "recipients = ['@example.org']\n"]);
        }
        self.0.set_policy(&policy);
        fs::write(self.0.home().join("config.toml"), config).unwrap();
    }

    fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.0.home().join("state/state.db")).unwrap()
    }

    /// `place` is a settings file, which must be whole, or the database.
    fn count(&self, place: &str, name: &str) -> usize {
        if place == "state" {
            let query = "SELECT count(*) FROM kept WHERE name = ?";
            return self
                .store()
                .query_row(query, [name], |row| row.get::<_, u16>(0))
                .unwrap()
                .into();
        }
        let text = fs::read_to_string(self.0.home().join(place).with_extension("toml")).unwrap();
        let document: toml_edit::DocumentMut = text.parse().unwrap();
        document["accounts"].get(name).is_some().into()
    }
}

impl Stage for Settings {
    fn corr(&self) -> &Corr {
        &self.0
    }

    fn writes(&self) -> Vec<&'static str> {
        vec!["add", "rename", "remove", "query", "preference"]
    }

    fn prepare(&self, write: &str, mark: &str) -> Case<'_> {
        let (old, new) = (format!("old{mark}"), format!("new{mark}"));
        self.plant(&old);
        exiting(&self.0, 0, "account list");
        self.store().execute("DELETE FROM kept", []).unwrap();
        let (line, places): (_, &[(&'static str, &str, usize)]) = match write {
            "add" => (
                format!("account add {new} --address n@example.org --vdir ."),
                &[("config", &new, 1)],
            ),
            "rename" => (
                format!("account rename {old} {new}"),
                &[
                    ("config", &new, 1),
                    ("config", &old, 0),
                    ("policy", &new, 1),
                    ("policy", &old, 0),
                ],
            ),
            "remove" => {
                (format!("account remove {old}"), &[("config", &old, 0), ("policy", &old, 0)])
            }
            "query" => {
                (format!("query save {new} from:ana --account {old}"), &[("state", &new, 1)])
            }
            _ => (format!("preference set {new} brief"), &[("state", &new, 1)]),
        };
        let places = [places, &[("config", BYSTANDER, 1), ("policy", BYSTANDER, 1)]].concat();
        let after: Vec<_> = places.iter().map(|(_, _, count)| *count).collect();
        let places: Vec<_> = places.iter().map(|(at, name, _)| (*at, (*name).to_owned())).collect();
        let look = move || {
            let [has_account, has_rules] = ["config", "policy"].map(|file| self.count(file, &old));
            assert!(has_rules >= has_account, "{old} has lost its rules");
            if has_rules > has_account {
                assert_has(
                    &exiting(&self.0, 1, "mail list"),
                    "the policy names an unknown account",
                );
            }
            places.iter().map(|(place, name)| self.count(place, name)).collect()
        };
        let mut case = Case::new(line + " --approve", &after, look);
        // No system call replaces two files at once.
        case.may_stop_halfway = matches!(write, "rename" | "remove");
        case
    }
}
