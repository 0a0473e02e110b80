//! From arguments to an operation's input. What only this process knows is settled here: standard
//! input, the working directory and `PATH`.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;

use clap::error::{ContextKind, ContextValue};
use clap::{ArgMatches, Command, ValueHint};
use corr_core::operations::Row;
use corr_core::{Error, Result, limits};
use corr_local::{expand_home, process};
use serde_json::Value;

/// Whether a switch is on, for commands that may not have it.
pub(super) fn flag(matches: &ArgMatches, name: &str) -> bool {
    matches.try_get_one::<bool>(name).is_ok_and(|value| value == Some(&true))
}

/// Keeps `corr mail search -from:ana` from being read as short options.
pub(super) fn protect_negations(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_search = |index: usize| {
        let follows = |word: &str| arguments[..index].iter().any(|a| a == word);
        (arguments[index] == "search" && (follows("mail") || follows("chat")))
            || (arguments[index] == "save" && index > 0 && arguments[index - 1] == "query")
    };
    let start = (0..arguments.len()).find(|index| is_search(*index)).unwrap_or(arguments.len());
    for argument in &mut arguments[start..] {
        let Some(term) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
            continue;
        };
        let is_limit = term.strip_prefix('n').is_some_and(|number| number.parse::<usize>().is_ok());
        if term.len() > 1 && !term.starts_with('-') && !is_limit {
            *argument = format!(" -{term}").into();
        }
    }
    arguments
}

/// Clap quotes an argument that it did not expect, and a misplaced URL may hold a password.
pub(super) fn without_urls(mut usage: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(argument)) = usage.get(ContextKind::InvalidArg)
        && argument.contains(':')
        && argument.contains(['@', '='])
    {
        usage.insert(ContextKind::InvalidArg, ContextValue::String("<URL>".into()));
    }
    usage
}

pub(super) fn read(row: &Row, matches: &ArgMatches) -> Result<Value> {
    let mut input = (row.read_flags)(matches)?;
    for argument in (row.add_flags)(Command::new("")).get_arguments() {
        let settle = match argument.get_value_hint() {
            ValueHint::FilePath | ValueHint::DirPath => absolute,
            ValueHint::CommandString => command_line,
            _ => continue,
        };
        let values = match input.get_mut(argument.get_id().as_str()) {
            Some(Value::Array(values)) => values.as_mut_slice(),
            Some(value) => std::slice::from_mut(value),
            None => continue,
        };
        for value in values {
            if let Value::String(text) = value {
                *text = settle(text)?;
            }
        }
    }
    let piped = ["body", "notes", "value"].into_iter().find(|name| input[name] == "-");
    if let Some((name, body)) = piped.and_then(|name| Some((name, input.get_mut(name)?))) {
        let text = standard_input()?;
        // Most likely the program before the pipe has failed.
        if text.trim().is_empty() {
            return Err(Error::usage("standard input holds no text").hint(match name {
                "body" => "For a message without any, give --body ''.",
                "value" => "To have none, use `corr preference remove`.",
                _ => "To have none, give --notes ''.",
            }));
        }
        *body = text.into();
    }
    if let Some(Value::Array(ids)) = input.get_mut("ids")
        && let Some(index) = ids.iter().position(|id| id == "-")
    {
        ids.splice(index..=index, piped_ids()?);
    }
    if let Some(id) = input.get_mut("id").filter(|id| *id == "-") {
        let [only] = piped_ids()?
            .try_into()
            .map_err(|_| Error::usage("this command takes exactly one id"))?;
        *id = only;
    }
    Ok(input)
}

pub(super) fn absolute(path: &str) -> Result<String> {
    let whole = std::path::absolute(expand_home(Path::new(path)));
    let whole = whole.map_err(|error| Error::usage(format!("`{path}` is not a path: {error}")))?;
    whole
        .into_os_string()
        .into_string()
        .map_err(|_| Error::usage(format!("the path of `{path}` is not UTF-8")))
}

pub(super) fn command_line(line: &str) -> Result<String> {
    let words = process::resolve_command(line)?;
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|error| Error::usage(error.to_string()))
}

fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::local("read standard input", error))?;
    if bytes.len() > limits::TEXT_BYTES {
        let message = format!("standard input has more than {} bytes", limits::TEXT_BYTES);
        return Err(Error::new(corr_core::Code::Limit, message)
            .hint("Give it in smaller parts, or send a long text as an attachment."));
    }
    // Decoding goes by a byte order mark where there is one, as Windows programs write.
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::usage("standard input is not UTF-8 text").hint("Save it as UTF-8.")),
    }
}

/// Ids separated by white space or commas, with or without the quotes that `jq` leaves on.
fn piped_ids() -> Result<Vec<Value>> {
    let text = standard_input()?;
    let ids =
        text.split(|c: char| c.is_whitespace() || ",;\"[]".contains(c)).filter(|id| !id.is_empty());
    let ids: Vec<_> = ids.map(Value::from).collect();
    if ids.is_empty() {
        return Err(Error::usage("standard input holds no id"));
    }
    Ok(ids)
}
