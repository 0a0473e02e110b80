//! `corr update settings`

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches};
use corr_core::reply::Reply;
use corr_update::layout::Channel;
use corr_update::{Settings, Updater};
use serde_json::json;

use crate::terminal::{Exit, Terminal};

pub(crate) fn toggle(name: &'static str, help: &'static str) -> Arg {
    // The settings are shown as yes and no, and stored as true and false.
    let on = PossibleValue::new("on").aliases(["yes", "true"]);
    let off = PossibleValue::new("off").aliases(["no", "false"]);
    let parser = PossibleValuesParser::new([on.clone(), off]);
    let parser = parser.map(move |word| on.matches(&word, false));
    Arg::new(name).long(name).value_name("SWITCH").value_parser(parser).help(help)
}

pub(crate) fn arguments() -> Vec<Arg> {
    vec![
        super::channel("Follow this channel"),
        toggle("check", "Look for a release once a day, in a terminal; on at first"),
        toggle("automatic", "Install what that finds, in a direct install; off at first"),
    ]
}

pub(crate) fn run(terminal: &Terminal, matches: &ArgMatches) -> Exit {
    let home = super::own_home(terminal)?;
    let change = Settings {
        channel: matches.get_one("channel").copied(),
        check: matches.get_one("check").copied(),
        automatic: matches.get_one("automatic").copied(),
    };
    corr_update::background::check(home)?;
    if change.automatic == Some(true) {
        Updater::new(home, None)?.require_direct()?;
    }
    if change != Settings::default() {
        change.write(home)?;
    }
    let settings = Settings::read(home)?;
    let followed = Updater::new(home, None).ok().map(|updater| updater.channel());
    terminal.printer.reply(&Reply::Record(json!({
        "channel": followed.or(settings.channel).unwrap_or(Channel::Stable),
        "check": settings.checks(),
        "automatic": settings.installs(),
        "file": Settings::path(home).display().to_string(),
    })))?;
    if settings.installs() && !settings.checks() {
        terminal.printer.hint("Nothing is installed automatically while the check is off.")?;
    }
    Ok(0)
}
