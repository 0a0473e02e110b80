//! A parsed file, and the edits that can be made to it.

use corr_core::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tree::{self, Member, Node};
use crate::write::{self, Writer};
use crate::{Format, Step, read};

pub struct Document<'a> {
    format: Format,
    /// The byte order mark, if there is one.
    mark: &'a str,
    text: &'a str,
    /// `None` when the text has nothing but space and comments.
    root: Option<Node<'a>>,
    has_comments: bool,
}

/// What an insertion built around an entry, so that removing it can take that down again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scaffold {
    /// How many of the containers on the way to the entry existed, counting the root.
    found: usize,
    /// How the last of them was written, if it was null or empty.
    vacancy: Option<String>,
}

impl<'a> Document<'a> {
    /// Errors give a line and never quote the text, which holds other programs' secrets.
    pub fn parse(format: Format, whole: &'a str) -> Result<Self> {
        let text = whole.trim_start_matches('\u{feff}');
        let read::Parsed { root, has_comments } = read::parse(format, text).map_err(|fault| {
            let read::Fault::At(offset) = fault else {
                let cause = format!("it is nested more than {} levels deep", read::DEPTH);
                return Error::new(Code::Config, cause);
            };
            let line = text.as_bytes()[..offset.min(text.len())].split(|b| *b == b'\n').count();
            Error::new(Code::Config, format!("it is not valid {} at line {line}", format.name()))
        })?;
        Ok(Self { format, mark: &whole[..whole.len() - text.len()], text, root, has_comments })
    }

    /// Whether it has what a program loses by rewriting it from its values: comments, a byte order
    /// mark, CRLF, or another indentation than two spaces.
    pub fn is_styled(&self) -> bool {
        self.has_comments || !self.mark.is_empty() || !self.writer().is_usual()
    }

    pub fn is_blank(&self) -> bool {
        self.root.is_none()
    }

    /// Those at the top.
    pub fn keys(&self) -> Vec<String> {
        self.root.iter().flat_map(|root| root.members.iter()).map(|m| m.key.clone()).collect()
    }

    pub fn get(&self, path: &[Step]) -> Result<Option<Value>> {
        Ok(self.trail(path)?.get(path.len()).map(|node| node.value()))
    }

    /// The text with `value` at `path`, where there is nothing yet.
    pub fn insert(&self, path: &[Step], value: &Value) -> Result<(String, Scaffold)> {
        let (trail, writer) = (self.trail(path)?, self.writer());
        let found = trail.len();
        if found > path.len() {
            return Err(Error::new(Code::Conflict, "the entry exists"));
        }
        let vacancy = writer.vacancy(&trail);
        let texts = writer.insertions(&trail, path, value);
        let scaffold = Scaffold { found, vacancy: vacancy.map(|span| self.text[span].to_owned()) };
        Ok((self.first_sound(texts, path, Some(value))?, scaffold))
    }

    /// The text with `value` at `path`, in place of whatever is there.
    pub fn set(&self, path: &[Step], value: &Value) -> Result<String> {
        let Some((parent, index)) = self.member(path)? else {
            return Ok(self.insert(path, value)?.0);
        };
        let Member { start, node, .. } = &parent.members[index];
        self.first_sound(vec![self.writer().replacement(*start, node, value)], path, Some(value))
    }

    /// The text without the entry, and without what of its scaffold nobody has come to use.
    pub fn remove(&self, path: &[Step], scaffold: Option<&Scaffold>) -> Result<String> {
        let mut text = self.cut(path)?;
        let found = scaffold.map_or(path.len(), |scaffold| scaffold.found);
        for depth in (found.saturating_sub(1)..path.len()).rev() {
            let (document, parent) = (Document::parse(self.format, &text)?, &path[..depth]);
            let (trail, writer) = (document.trail(parent)?, document.writer());
            let Some(span) = writer.vacancy(&trail).filter(|_| trail.len() > depth) else {
                continue;
            };
            let texts = match scaffold.and_then(|scaffold| scaffold.vacancy.as_deref()) {
                _ if depth >= found && depth > 0 => {
                    text = document.cut(parent)?;
                    continue;
                }
                _ if depth >= found => writer.without_root(span),
                Some(vacancy) => write::spliced(document.text, vec![(span, vacancy.into())]),
                // A YAML block that lost its last member would read as null.
                None if span.is_empty() => {
                    let empty = if matches!(path[depth], Step::Key(_)) { " {}" } else { " []" };
                    write::spliced(document.text, vec![(span, empty.into())])
                }
                None => continue,
            };
            text = document.first_sound(vec![texts], path, None)?;
        }
        Ok(text)
    }

    fn cut(&self, path: &[Step]) -> Result<String> {
        match self.member(path)? {
            Some((parent, index)) => {
                self.first_sound(self.writer().removals(parent, index), path, None)
            }
            None => Ok([self.mark, self.text].concat()),
        }
    }

    fn writer(&self) -> Writer<'a> {
        Writer::new(self.format, self.text)
    }

    /// The root, and the nodes on `path` as far as they exist.
    fn trail(&self, path: &[Step]) -> Result<Vec<&Node<'a>>> {
        let mut trail: Vec<_> = self.root.iter().collect();
        for step in path {
            let Some(parent) = trail.last().copied() else { break };
            let Some(index) = parent.find(*step)? else { break };
            trail.push(&parent.members[index].node);
        }
        Ok(trail)
    }

    /// The container of what `path` leads to, and the position in it.
    fn member(&self, path: &[Step]) -> Result<Option<(&Node<'a>, usize)>> {
        let Some((last, parents)) = path.split_last() else { return Ok(None) };
        let Some(parent) = self.trail(parents)?.get(parents.len()).copied() else {
            return Ok(None);
        };
        Ok(parent.find(*last)?.map(|index| (parent, index)))
    }

    /// The first of `texts` that has `wanted` at `path` and means the same everywhere else.
    fn first_sound(
        &self,
        texts: Vec<String>,
        path: &[Step],
        wanted: Option<&Value>,
    ) -> Result<String> {
        let is_sound = |text: &String| {
            Document::parse(self.format, text).is_ok_and(|after| {
                after.get(path).is_ok_and(|found| found.as_ref() == wanted)
                    && tree::agree_beside(path, self.root.as_ref(), after.root.as_ref())
            })
        };
        let mut text = texts.into_iter().find(is_sound).ok_or_else(|| {
            Error::new(Code::Unsupported, "its layout cannot be edited without changing the rest")
        })?;
        text.insert_str(0, self.mark);
        Ok(text)
    }
}
