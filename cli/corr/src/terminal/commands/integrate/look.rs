//! `corr integrate list` and `doctor`, which change nothing and run nothing.

use std::io;

use corr_core::Error;
use corr_core::reply::{Page, Reply};
use corr_hosts::{Host, Lifecycle, Presence, State, Survey};
use serde::Serialize;
use serde_json::{Value, json};

use super::World;
use crate::terminal::{Exit, Terminal};

/// A name from the JSON, as words.
pub(super) fn words(name: impl Serialize) -> String {
    json!(name).as_str().unwrap_or_default().replace('_', " ")
}

fn page(items: Vec<Value>) -> Reply {
    Reply::Rows(Page { items, next: None, failures: Vec::new() })
}

pub(super) fn warn_of(terminal: &Terminal, survey: &Survey) -> io::Result<()> {
    survey.problems.iter().try_for_each(|problem| {
        terminal.printer.hint(&format!("A host may have been missed: {problem}."))
    })
}

pub(super) fn list(terminal: &Terminal, world: &World, named: &[&Host]) -> Exit {
    let survey = corr_hosts::survey(&world.catalogue, &world.machine);
    let lifecycle = world.lifecycle(false)?;
    // Detection needs no ledger, and `doctor` tells what is wrong with one.
    let recorded = lifecycle.recorded().unwrap_or_default();
    let mut hosts: Vec<_> = world.catalogue.hosts.iter().zip(&survey.hosts).collect();
    hosts.retain(|(host, _)| named.is_empty() || named.iter().any(|named| named.id == host.id));
    hosts.sort_by_key(|(host, found)| (found.presence != Presence::Detected, &host.id));
    let items = hosts.into_iter().map(|(host, found)| {
        // Only the settings that corr was asked to change are ever read here.
        let diagnosis = recorded.contains(&host.id).then(|| lifecycle.diagnose(host).ok());
        let state = diagnosis.flatten().map(|diagnosis| diagnosis.state);
        if terminal.printer.json {
            json!({
                "id": host.id,
                "name": host.name,
                "detection": found.presence,
                "evidence": found.evidence,
                "connection": state.map_or(json!("unchecked"), |state| json!(state)),
                "maturity": host.maturity,
                "packages": host.package_kinds(),
            })
        } else {
            let detected = match found.presence {
                Presence::Detected => "yes",
                Presence::NotDetected => "no",
                Presence::Unknown => "unknown",
            };
            json!({
                "id": host.id,
                "detected": detected,
                "connection": state.map_or("-".into(), words),
                "maturity": host.maturity,
                "packages": host.package_kinds(),
            })
        }
    });
    let (reply, context) = (page(items.collect()), world.machine.context);
    if terminal.printer.json {
        let mut json = reply.to_json();
        (json["context"], json["problems"]) = (json!(context), json!(survey.problems));
        terminal.printer.outcome("", &json)?;
        return Ok(0);
    }
    terminal.printer.reply(&reply)?;
    warn_of(terminal, &survey)?;
    if context != "local" {
        let context = context.to_uppercase();
        terminal
            .printer
            .hint(&format!("Under {context}, only the hosts on this side are seen."))?;
    }
    terminal.printer.hint(
        "`corr integrate install` connects hosts, and `corr integrate doctor` checks them.",
    )?;
    Ok(0)
}

pub(super) fn doctor(terminal: &Terminal, lifecycle: &Lifecycle, hosts: &[&Host]) -> Exit {
    let diagnoses = hosts.iter().map(|host| lifecycle.diagnose(host));
    let diagnoses = diagnoses.collect::<Result<Vec<_>, _>>()?;
    let items = diagnoses.iter().map(|diagnosis| {
        if terminal.printer.json {
            return json!(diagnosis);
        }
        json!({ "id": diagnosis.id, "state": words(diagnosis.state), "settings": diagnosis.config })
    });
    terminal.printer.reply(&page(items.collect()))?;
    for diagnosis in diagnoses.iter().filter(|_| !terminal.printer.json) {
        if let Some(problem) = &diagnosis.problem {
            fail_for(terminal, &diagnosis.id, problem);
        }
    }
    if diagnoses.iter().all(|diagnosis| diagnosis.state == State::Absent) {
        terminal.printer.hint("`corr integrate install` connects a host.")?;
    }
    Ok(diagnoses.iter().any(|diagnosis| diagnosis.problem.is_some()).into())
}

pub(super) fn fail_for(terminal: &Terminal, host: &str, error: &Error) {
    terminal.printer.fail(&Error { message: format!("{host}: {error}"), ..error.clone() });
}
