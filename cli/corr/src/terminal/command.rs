//! The tree of commands, built from the operation table.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, ArgMatches, Command};
use corr_core::operations::{GROUPS, Row, TABLE};
use corr_core::product;

use super::commands;

const EXAMPLES: &[&str] =
    &["corr setup", "corr demo", "corr mail search 'is:unread newer_than:7d'"];

/// Leaves room for the indent and the backslash in 80 columns.
const EXAMPLE_WIDTH: usize = 74;

/// Likely guesses that are spelled like no command, or like the wrong one, and what they mean.
const GUESSES: [(&[&str], &str); 10] = [
    (&["inbox"], "mail list"),
    (&["mail", "show"], "mail read"),
    (&["draft", "list"], "mail list --folder drafts"),
    (&["event", "show"], "event read"),
    (&["event", "add"], "event create"),
    (&["event", "list"], "agenda"),
    (&["event", "delete"], "event cancel"),
    (&["event", "remove"], "event cancel"),
    (&["task", "remove"], "task delete"),
    (&["account", "delete"], "account remove"),
];
const SUGGESTIONS: usize = 5;

const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 awaiting approval,\n\
    4 sign-in needed, 5 outcome unknown, 6 partly failed.";

pub(crate) fn root() -> Command {
    tree(|_| true)
}

/// Building every command takes longer than a warm read does, so only those whose words are among
/// the arguments are tried first. Help and errors come from the whole tree.
pub(super) fn parse(arguments: &[OsString]) -> Result<ArgMatches, clap::Error> {
    let is_named = |path: &str| path.split('.').all(|word| arguments.iter().any(|a| a == word));
    let narrow = tree(is_named).try_get_matches_from(arguments);
    narrow
        .or_else(|_| root().try_get_matches_from(arguments))
        .map_err(|usage| with_whole_commands(usage, arguments))
}

/// Clap suggests only words of the same level, so it has nothing for `corr search`.
fn with_whole_commands(mut usage: clap::Error, arguments: &[OsString]) -> clap::Error {
    let Some(ContextValue::String(word)) = usage.get(ContextKind::InvalidSubcommand) else {
        return usage;
    };
    let words = arguments.iter().skip(1).filter_map(|argument| argument.to_str());
    let before = words.filter(|it| !it.starts_with('-')).take_while(|it| it != word);
    let typed: Vec<_> = before.chain([word.as_str()]).collect();
    let guessed = GUESSES.iter().filter(|(guess, _)| typed.ends_with(guess)).map(|it| it.1);
    let paths = TABLE.iter().filter(|row| row.has_command).map(|row| row.id);
    let elsewhere = paths.filter(|&path| typed == [last_word(path)]);
    let meant = guessed.chain(elsewhere).take(SUGGESTIONS).map(|path| path.replace('.', " "));
    let meant: Vec<_> = meant.collect();
    if !meant.is_empty() {
        usage.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(meant));
    }
    usage
}

/// The commands whose paths are `wanted`, and those that a wanted group stands for.
fn tree(wanted: impl Fn(&str) -> bool) -> Command {
    let global = |arg: Arg| arg.global(true).help_heading("Global options");
    let closing = format!("{}\n\n{EXIT_CODES}", examples(EXAMPLES));
    let mut root = ending_with(Command::new(product::PROGRAM), &closing)
        .version(product::VERSION)
        .about(
            "Mail, calendars, tasks and chat for you and your AI agents. Nothing is sent or \
             destroyed without your approval.",
        )
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(global(
            Arg::new("account")
                .long("account")
                .short('a')
                .value_name("NAME")
                .help("Use only this account"),
        ))
        .arg(global(switch("json", "Print JSON")))
        .arg(global(switch("demo", "Use the built-in sample account")));
    for row in TABLE.iter().filter(|row| row.has_command && wanted(shortest_path(row))) {
        let command =
            ending_with(flags(row, Command::new(last_word(row.id))), &examples(row.examples));
        root = insert(root, row.id, command);
        if let Some((group, _)) = row.id.rsplit_once('.').filter(|_| row.is_default) {
            root = at(root, group, &|command| {
                let about = command.get_about().cloned().unwrap_or_default();
                // They are documented with the command that the group stands for.
                let hidden = flags(row, command).mut_args(|arg| arg.hide(true));
                hidden
                    .about(about)
                    .long_about(None)
                    .subcommand_required(false)
                    .arg_required_else_help(false)
            });
        }
    }
    let others = commands::all().into_iter().filter(|(path, _)| wanted(path));
    others.fold(root, |root, (path, command)| insert(root, path, command))
}

/// The row that a command runs.
pub(super) fn row_for(path: &str) -> Option<&'static Row> {
    TABLE.iter().find(|row| row.id == path || shortest_path(row) == path)
}

/// This program's own spelling of a command's path, if there is such a command.
pub(crate) fn known(path: &str) -> Option<&'static str> {
    let other = || commands::all().into_iter().map(|(known, _)| known).find(|known| *known == path);
    row_for(path).map(|row| row.id).or_else(other)
}

/// The fewest words that run a row: its group's, if the group stands for it.
fn shortest_path(row: &Row) -> &'static str {
    row.id.rsplit_once('.').filter(|_| row.is_default).map_or(row.id, |(group, _)| group)
}

/// An operation's own flags, and those that its kind brings.
pub(super) fn flags(row: &Row, command: Command) -> Command {
    let mut command = (row.add_flags)(command);
    let has = |command: &Command, id: &str| command.get_arguments().any(|arg| arg.get_id() == id);
    if row.plans {
        command = command.arg(switch("approve", "Approve it now, without being asked"));
    }
    if has(&command, "cursor") && has(&command, "limit") {
        command = command.arg(switch("all", "Go through every page"));
    }
    if has(&command, "cursor") {
        command = command.arg(switch("jsonl", "Print each item as a line of JSON, as it arrives"));
    }
    command
}

pub(super) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// Ends a command's help with `text`. Clap would wrap it, even inside an example, but it leaves a
/// template alone. The manual pages and the reference take it from `after_help`.
pub(super) fn ending_with(command: Command, text: &str) -> Command {
    let start = "{about-with-newline}\n{usage-heading} {usage}\n\n{all-args}";
    command.after_help(text.to_owned()).help_template(format!("{start}\n\n{text}"))
}

pub(super) fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".into(), |text, line| text + "\n  " + &continued(line))
}

/// A long example, broken before a flag in a way that a shell joins up again.
fn continued(example: &str) -> String {
    let mut parts = example.split(" --");
    let mut lines = vec![parts.next().unwrap_or_default().to_owned()];
    for flag in parts {
        match lines.last_mut() {
            Some(line) if line.len() + flag.len() < EXAMPLE_WIDTH => line.extend([" --", flag]),
            _ => lines.push(format!("    --{flag}")),
        }
    }
    lines.join(" \\\n")
}

pub(super) fn last_word(path: &'static str) -> &'static str {
    path.rsplit('.').next().unwrap_or(path)
}

fn insert(root: Command, path: &'static str, command: Command) -> Command {
    match path.rsplit_once('.') {
        None => root.subcommand(command),
        Some((group, _)) => {
            let exists = group
                .split('.')
                .try_fold(&root, |parent, word| parent.find_subcommand(word))
                .is_some();
            let root = if exists { root } else { insert(root, group, new_group(group)) };
            let command = std::cell::Cell::new(Some(command));
            at(root, group, &|parent| parent.subcommands(command.take()))
        }
    }
}

fn new_group(path: &'static str) -> Command {
    let about = GROUPS.iter().chain(commands::GROUPS).find(|(group, _)| *group == path);
    let command =
        Command::new(last_word(path)).subcommand_required(true).arg_required_else_help(true);
    command.about(about.expect("every group has a help line").1)
}

fn at(parent: Command, path: &str, change: &dyn Fn(Command) -> Command) -> Command {
    match path.split_once('.') {
        Some((first, rest)) => parent.mut_subcommand(first, |inner| at(inner, rest, change)),
        None => parent.mut_subcommand(path, change),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_guess_is_a_command_and_each_means_one() {
        let is_command = |words: &[&str]| {
            let help = root().try_get_matches_from([&["corr"], words, &["--help"]].concat());
            help.unwrap_err().kind() == clap::error::ErrorKind::DisplayHelp
        };
        for (guess, meant) in GUESSES {
            assert!(!is_command(guess), "{guess:?}");
            assert!(is_command(&meant.split(' ').collect::<Vec<_>>()), "{meant}");
        }
    }

    #[test]
    fn the_tree_is_sound_and_every_example_parses() {
        root().debug_assert();
        let rows = TABLE.iter().filter(|row| row.has_command);
        assert!(rows.clone().all(|row| !row.examples.is_empty()));
        for example in rows.flat_map(|row| row.examples).chain(EXAMPLES) {
            let joined = continued(example).replace("\\\n", "");
            assert_eq!(shlex::split(&joined), shlex::split(example));
            assert!(!example.contains('{'), "a help template would lose part of {example}");
            let words = shlex::split(example)
                .unwrap()
                .into_iter()
                .take_while(|word| word != "<" && word != ">");
            assert!(root().try_get_matches_from(words).is_ok(), "{example}");
        }
    }
}
