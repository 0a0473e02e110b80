//! JSON, with comments and trailing commas. All of it is checked, but one level at a time is kept.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::{DEPTH, Fault, Parsed};
use crate::tree::{Kind, Layout, Member, Members, Node};

/// No host reads JSON5, so to it such a file is broken, and an entry in it would not load.
const JSONC: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

struct Reader<'a> {
    /// Where `text` starts in the file.
    start: usize,
    text: &'a str,
    scanner: Scanner<'a>,
    /// Where the scanner's text starts in the file.
    scanned_from: usize,
    /// The token that is next, and its place in the file.
    token: Option<Token<'a>>,
    span: Range<usize>,
    /// Where the token before it ends.
    end: usize,
    has_comments: bool,
}

pub(super) fn parse(text: &str) -> Result<Parsed<'_>, Fault> {
    let mut reader = Reader::new(0, text)?;
    let root = reader.token.is_some().then(|| reader.node(0)).transpose()?;
    match reader.token {
        Some(_) => Err(Fault::At(reader.span.start)),
        None => Ok(Parsed { root, has_comments: reader.has_comments }),
    }
}

/// Of a container that has been checked.
pub(crate) fn members(start: usize, source: &str) -> Vec<Member<'_>> {
    Reader::new(start, source).and_then(|mut reader| reader.members(0)).unwrap_or_default()
}

impl<'a> Reader<'a> {
    fn new(start: usize, text: &'a str) -> Result<Self, Fault> {
        let mut reader = Self {
            start,
            text,
            scanner: Scanner::new(text, &JSONC),
            scanned_from: start,
            token: None,
            span: start..start,
            end: start,
            has_comments: false,
        };
        reader.take().map(|_| reader)
    }

    fn take(&mut self) -> Result<Option<Token<'a>>, Fault> {
        self.end = self.span.end;
        loop {
            let scanned = self.scanner.scan();
            let start = self.scanned_from + self.scanner.token_start();
            self.span = start..self.scanned_from + self.scanner.token_end();
            let next = match scanned {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {
                    self.has_comments = true;
                    continue;
                }
                Ok(token) => token,
                Err(_) => Some(self.ill_formed_string().ok_or(start)?),
            };
            return Ok(std::mem::replace(&mut self.token, next));
        }
    }

    /// JavaScript writes half a surrogate pair where it has cut a text short. RFC 8259, 8.2 allows
    /// that, and the scanner does not.
    fn ill_formed_string(&mut self) -> Option<Token<'a>> {
        let rest = self.text.get(self.span.start - self.start..).filter(|r| r.starts_with('"'))?;
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (string, rest) = rest.split_at(values.byte_offset());
        self.span.end = self.span.start + string.len();
        (self.scanner, self.scanned_from) = (Scanner::new(rest, &JSONC), self.span.end);
        Some(Token::String(string.into()))
    }

    fn node(&mut self, depth: usize) -> Result<Node<'a>, Fault> {
        let span = self.span.clone();
        let kind = match self.token {
            Some(Token::OpenBrace) => Kind::Map(Layout::Bracketed),
            Some(Token::OpenBracket) => Kind::List(Layout::Bracketed),
            _ => {
                let value = match self.take()? {
                    Some(Token::String(_) | Token::Number(_)) if depth > 1 => Value::Null,
                    Some(Token::String(text)) => text.into(),
                    Some(Token::Number(number)) => number.parse().unwrap_or_else(|_| number.into()),
                    Some(Token::Boolean(flag)) => flag.into(),
                    Some(Token::Null) => Value::Null,
                    _ => return Err(Fault::At(span.start)),
                };
                return Ok(Node::scalar(span, value));
            }
        };
        let members = self.members(depth)?;
        let source = &self.text[span.start - self.start..self.end - self.start];
        let members = if depth == 0 { members.into() } else { Members::unread(span.start, source) };
        Ok(Node { span: span.start..self.end, kind, members })
    }

    /// From the opening bracket past the closing one. Below the top, they are only checked.
    fn members(&mut self, depth: usize) -> Result<Vec<Member<'a>>, Fault> {
        if depth >= DEPTH {
            return Err(Fault::TooDeep);
        }
        let is_map = self.take()? == Some(Token::OpenBrace);
        let closing = Some(if is_map { Token::CloseBrace } else { Token::CloseBracket });
        let mut members = Vec::new();
        while self.token != closing {
            let (start, mut key) = (self.span.start, "".into());
            if is_map {
                let (Some(Token::String(name)), Some(Token::Colon)) = (self.take()?, self.take()?)
                else {
                    return Err(Fault::At(start));
                };
                key = name;
            }
            let node = self.node(depth + 1)?;
            let end = self.end;
            if depth == 0 {
                members.push(Member { key: key.into_owned(), start, node });
            }
            if self.token != closing && self.take()? != Some(Token::Comma) {
                return Err(Fault::At(end));
            }
        }
        self.take().map(|_| members)
    }
}
