//! A person who types each command at a terminal, and answers what it asks.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use corr_test_support::{Pty, Rig, write_script};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::script::{Premise, Script};
use super::sources::{Line, Passage};
use super::world::World;
use crate::fixture::Output;
use crate::vendors::account::{come_back, consent};

const SECRET: &str = "Password:";
const CONSENT: &str = "go to:\r\n\r\nhttps://";
/// Where the one script in the manual is to be saved.
const HELPER: &str = "bin/corr-pass";
const INTERRUPTED: i32 = 130;

/// A failure is what the terminal showed.
type Outcome<T = ()> = Result<T, String>;

pub(super) struct Reader<'a> {
    pub(super) world: World<'a>,
    script: &'a Script,
    /// The numbers of the premises that have been met.
    met: BTreeSet<usize>,
    /// Whom the vendors take the person for: the address of the latest account.
    address: String,
}

impl<'a> Reader<'a> {
    pub(super) fn new(world: World<'a>, script: &'a Script) -> Self {
        Self { address: world.owner.clone(), world, script, met: BTreeSet::new() }
    }

    /// What failed. Unless the passage makes an account, its reader has `work`.
    pub(super) fn follow(rig: &'a Rig, script: &'a Script, passage: &Passage) -> Vec<String> {
        let lines: Vec<_> = passage.lines.iter().filter(|line| script.runs_here(line)).collect();
        if lines.is_empty() {
            return Vec::new();
        }
        let says = |words: &str| lines.iter().any(|line| line.text.contains(words));
        let world = World::new(rig, says("corr update") || says("corr feedback"));
        let mut reader = Self::new(world, script);
        if lines.iter().all(|line| line.text.starts_with("corr update")) {
            reader.world.lead_to_releases();
        } else if !says("corr setup") && !says("corr account add") {
            reader.world.copy_sample();
            if let Err(shown) = reader.prepare(&script.work) {
                return vec![format!("{}: {shown}", passage.name)];
            }
        }
        let failure = |line: &&Line| {
            let outcome = if script.premises(line).iter().any(|(_, premise)| premise.apart) {
                Self::new(World::new(rig, false), script).try_out(line)
            } else {
                reader.try_out(line)
            };
            outcome.err().map(|shown| format!("{}: {shown}", line.place))
        };
        lines.iter().filter_map(failure).collect()
    }

    fn try_out(&mut self, line: &Line) -> Outcome {
        if line.text.starts_with("#!") {
            write_script(self.world.corr.user_home().join(HELPER), &line.text);
            return Ok(());
        }
        let premises = self.script.premises(line);
        for (number, premise) in &premises {
            if self.met.insert(*number) || !premise.once {
                for (order, arguments) in &premise.orders {
                    let address = arguments["address"].as_str().unwrap_or(&self.world.owner);
                    self.world.vendors.order(address, order, arguments.clone());
                }
                self.prepare(&premise.first)?;
            }
        }
        let premises: Vec<_> = premises.into_iter().map(|(_, premise)| premise).collect();
        self.enter(&self.filled_in(&line.text)?, &premises)
    }

    pub(super) fn prepare(&mut self, commands: &[String]) -> Outcome {
        commands.iter().try_for_each(|command| self.enter(command, &[]))
    }

    fn shell(&self, command: &str) -> Command {
        let mut shell = self.world.corr.program("/bin/sh");
        shell.args(["-c", command]).env("RESOLVER", self.world.dns.address.to_string());
        shell
    }

    /// Each place is filled by the first placeholder that fits it.
    fn filled_in(&self, command: &str) -> Outcome<String> {
        let mut values = BTreeMap::new();
        for placeholder in &self.script.placeholders {
            let mut places = (placeholder.when.0.captures_iter(command))
                .filter_map(|found| Some(found.get(1)?.range()));
            let Some(place) = places.find(|it| !values.contains_key(&it.start)) else { continue };
            let from = &placeholder.from;
            let output = Output::of(&self.shell(from).output().unwrap());
            let value = if placeholder.at.is_empty() {
                Some(output.stdout.trim_end().to_owned())
            } else {
                let answer = serde_json::from_str::<Value>(&output.stdout).unwrap_or_default();
                answer.pointer(&placeholder.at).and_then(Value::as_str).map(str::to_owned)
            };
            let value = value.ok_or_else(|| format!("{command}\n{from} gave {output:#?}"))?;
            values.insert(place.start, (place, value));
        }
        let mut filled = command.to_owned();
        values.into_values().rev().for_each(|(place, value)| filled.replace_range(place, &value));
        Ok(filled)
    }

    pub(super) fn enter(&mut self, command: &str, premises: &[&Premise]) -> Outcome {
        let found = |pattern| Some(Regex::new(pattern).unwrap().captures(command)?[1].to_owned());
        if let Some(address) = found(r"--address (\S+@\S+) --provider") {
            self.address = address;
        }
        if command.contains("--provider outlook-web") {
            // With single sign-on, the browser passes through the pages without a key pressed.
            self.world.vendors.order(&self.address, "owa_sign_in.pages", json!({}));
        }
        let mut terminal = Pty::start(&self.shell(command), 100);
        for text in premises.iter().filter_map(|premise| premise.types.as_deref()) {
            terminal.press(text);
        }
        let stop_at = premises.iter().find_map(|premise| premise.stop_at.as_deref());
        let was_stopped = self.converse(&mut terminal, stop_at);
        let (code, shown) = terminal.finish();

        let told = found(r"#.*exits (\d)").map(|code| code.parse().unwrap());
        let wanted = told.or(premises.iter().find_map(|premise| premise.exits)).unwrap_or(0);
        let is_right = match stop_at {
            Some(_) => was_stopped && matches!(code, None | Some(0 | INTERRUPTED)),
            None => code == Some(wanted),
        };
        is_right.then_some(()).ok_or_else(|| format!("{command}\n{shown}[exit {code:?}]"))
    }

    /// Answers until the command ends, and says whether it had to be stopped.
    fn converse(&self, terminal: &mut Pty, stop_at: Option<&str>) -> bool {
        let (answers, vendors) = (&self.script.answers, &self.world.vendors);
        let cues = answers.keys().map(String::as_str).chain([SECRET, CONSENT]).chain(stop_at);
        let cues: Vec<_> = cues.collect();
        while let Some(index) = terminal.wait_for_any(&cues) {
            match cues[index] {
                SECRET if asks_for_token(&terminal.text()) => {
                    terminal.press(&format!("{}\n", vendors.token(&self.address)));
                }
                SECRET => terminal.press(&format!("{}\n", self.world.rig.password)),
                CONSENT => {
                    let shown = terminal.wait_for("\n").text();
                    let url = shown.lines().rfind(|line| line.starts_with("https://")).unwrap();
                    vendors.order(&self.address, "oauth.browser", json!({}));
                    come_back(&consent(vendors, url));
                }
                cue if Some(cue) == stop_at => {
                    terminal.press("\x03");
                    return true;
                }
                question => terminal.press(&format!("{}\n", answers[question])),
            }
        }
        false
    }
}

/// The keyring's tool calls every secret a password, and corr says before it which one is meant.
fn asks_for_token(shown: &str) -> bool {
    shown.rsplit("Type the ").next().is_some_and(|last| last.starts_with("token"))
}
