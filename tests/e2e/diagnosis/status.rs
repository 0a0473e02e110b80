//! `corr status` shows what is really in force.

use std::fs;

use serde_json::{Value, json};

use super::{chmod, local, state};
use crate::agents::agent::Agent;

fn has(list: &Value, id: &str) -> bool {
    list.as_array().is_some_and(|list| list.contains(&id.into()))
}

#[test]
fn the_base_and_what_comes_of_it_follow_the_files_at_once() {
    let corr = local();
    let status = corr.json(&["status"]);
    assert_eq!(status["paths"]["policy"], json!(corr.home().join("policy.toml")));
    assert_eq!(status["base_policy"]["preset"], "standard");
    assert!(has(&status["accounts"][0]["policy"]["runs"], "mail.trash"));

    corr.set_policy("preset = 'read-only'\n[accounts.home.operations]\nmail.archive = 'ask'");
    let status = corr.json(&["status"]);
    let (base, effective) = (&status["base_policy"], &status["accounts"][0]["policy"]);
    assert_eq!(base["preset"], "read-only");
    assert_eq!(base["accounts"]["home"]["operations"], json!({"mail.archive": "ask"}));
    assert!(has(&effective["denied"], "mail.trash") && has(&effective["asks"], "mail.archive"));

    let told = Agent::with_flags(&corr, &[]).call("status", json!({})).ok().json;
    assert!(told["base_policy"].is_null() && told["paths"].is_null(), "{told}");
}

#[test]
fn an_always_that_the_base_denies_is_not_shown_as_in_force() {
    let corr = local();
    let config: toml_edit::DocumentMut =
        fs::read_to_string(corr.home().join("config.toml")).unwrap().parse().unwrap();
    let id = config["accounts"]["home"]["id"].as_str().unwrap();
    let always = state(&corr, "always.toml");
    let standing = "operation = 'mail.archive'\neffect = 'reversible'\nrecipients = []";
    fs::write(&always, format!("version = 1\n[[always]]\naccount = '{id}'\n{standing}")).unwrap();
    chmod(&always, 0o600);
    for (rule, list) in [("ask", "always"), ("deny", "overruled")] {
        corr.set_policy(&format!("operations.mail.archive = '{rule}'"));
        let status = corr.json(&["status"]);
        let effective = &status["accounts"][0]["policy"];
        let lists = ["always", "overruled"].into_iter();
        assert!(lists.filter(|it| has(&effective[it], "mail.archive")).eq([list]), "{effective}");
        assert_eq!(status["paths"]["always"], json!(always));
    }
}

#[test]
fn a_policy_that_stops_everything_is_shown_so() {
    let corr = local();
    corr.set_policy("[accounts.hoem]\npreset = 'read-only'");
    corr.run(&["mail", "list"]).expect(1);
    let status = corr.json(&["status"]);
    assert_eq!(status["accounts"][0]["policy"]["runs"], json!([]));
    assert!(status["next_step"].as_str().unwrap().contains("`hoem`"), "{status}");
}
