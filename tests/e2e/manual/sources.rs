//! The commands in the pages' fenced blocks, and the examples in each `--help`.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::fixture::Corr;
use crate::fixture::in_repository;

/// A block in any other language, or in none, is taken for commands.
const NOT_COMMANDS: [&str; 6] = ["http", "json", "mermaid", "text", "toml", "yaml"];

/// Commands that are read, and run, in this order.
pub(super) struct Passage {
    pub(super) name: String,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    /// Such as `docs/mail.md:10`.
    pub(super) place: String,
    /// One command with its comment, or a whole script that starts with `#!`.
    pub(super) text: String,
}

/// The name and the text of the README and of each page in `docs`.
pub(super) fn documents() -> Vec<(String, String)> {
    let files = fs::read_dir(in_repository("docs")).unwrap().map(|file| file.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let names = pages.map(|path| format!("docs/{}", path.file_name().unwrap().display()));
    let read = |name: String| (name.clone(), fs::read_to_string(in_repository(&name)).unwrap());
    names.chain(["README.md".into()]).map(read).collect()
}

pub(super) fn pages() -> Vec<Passage> {
    documents().iter().map(|(name, text)| page(name, text)).collect()
}

pub(super) fn page(name: &str, markdown: &str) -> Passage {
    let (mut lines, mut block) = (Vec::new(), None);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if !NOT_COMMANDS.contains(&&*language) =>
            {
                block = Some((markdown[..range.start].matches('\n').count() + 2, String::new()));
            }
            Event::Text(text) => block.iter_mut().for_each(|(_, all)| all.push_str(&text)),
            Event::End(TagEnd::CodeBlock) => {
                if let Some((first, text)) = block.take() {
                    lines.extend(commands(name, first, &text));
                }
            }
            _ => {}
        }
    }
    Passage { name: name.into(), lines }
}

/// Lines that a shell would join are one command.
fn commands(name: &str, first: usize, block: &str) -> Vec<Line> {
    let line = |number, text: &str| Line { place: format!("{name}:{number}"), text: text.into() };
    if block.starts_with("#!") {
        return vec![line(first, block)];
    }
    let (mut lines, mut is_continued) = (Vec::<Line>::new(), false);
    for (number, text) in (first..).zip(block.lines().map(str::trim)) {
        let words = text.trim_start_matches("$ ").trim_end_matches('\\');
        match lines.last_mut() {
            Some(last) if is_continued => last.text.extend([" ", words.trim()]),
            _ if words.is_empty() || words.starts_with('#') => {}
            _ => lines.push(line(number, words.trim())),
        }
        is_continued = ["\\", "&&", "|"].iter().any(|ending| text.ends_with(ending));
    }
    lines
}

/// The examples of `corr --help`, and of each command with all those below it.
pub(super) fn helps() -> Vec<Passage> {
    let corr = Corr::new();
    let (lines, commands) = help(&corr, "");
    let family = |command: String| {
        let (mut lines, mut waiting) = (Vec::new(), vec![command.clone()]);
        while let Some(path) = waiting.pop() {
            let (examples, below) = help(&corr, &path);
            lines.extend(examples);
            waiting.extend(below.into_iter().rev());
        }
        Passage { name: format!("corr{command} --help"), lines }
    };
    let root = Passage { name: "corr --help".into(), lines };
    commands.into_iter().map(family).chain([root]).collect()
}

/// A command's examples, and the paths of the commands below it.
fn help(corr: &Corr, path: &str) -> (Vec<Line>, Vec<String>) {
    let words: Vec<_> = path.split_whitespace().chain(["--help"]).collect();
    let text = corr.run(&words).expect(0).stdout;
    let section = |title| text.split("\n\n").find_map(|it| it.strip_prefix(title)).unwrap_or("");
    let names = section("Commands:\n").lines().filter(|line| !line.starts_with("   "));
    let names = names.filter_map(|line| line.split_whitespace().next());
    let below: Vec<_> = names.filter(|it| *it != "help").map(|it| format!("{path} {it}")).collect();
    let examples = commands(&format!("corr{path} --help"), 1, section("Examples:\n"));
    assert!(!examples.is_empty() || !below.is_empty(), "corr{path} has no example");
    (examples, below)
}
