//! Splits an mbox (RFC 4155) into its messages in one pass, with a buffer of bounded size.

use std::io::{self, Read};

use corr_formats::mime;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use memchr::memmem::Finder;

use super::header::{body_start, starts_with_field};

const FROM: &[u8] = b"From ";
/// How far one must see to judge a separator: its line, and the start of the next.
const SIGHT: usize = 2048;
/// How far into a header `Content-Length` is looked for, and the most that it may say.
const HEADER_SIGHT: usize = 32 << 10;
const COUNTED_BYTES: usize = 8 << 20;
const WEEKDAYS: &str = "mon tue wed thu fri sat sun";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";

pub(super) enum Piece<'a> {
    /// The line before a message, with the time that it gives.
    Separator {
        offset: u64,
        second: Option<i64>,
    },
    /// More of the message, with `>From ` unquoted.
    Bytes(&'a [u8]),
    End,
}

pub(super) struct Mbox<'a> {
    reader: &'a mut dyn Read,
    finder: Finder<'static>,
    buffer: &'a mut Vec<u8>,
    /// The part of the buffer that is still to be handed out.
    start: usize,
    end: usize,
    /// Where in the file the buffer starts.
    offset: u64,
    /// Up to here in the file, no line is a separator.
    counted_end: u64,
    is_at_line_start: bool,
    is_drained: bool,
}

impl<'a> Mbox<'a> {
    /// `reader` is at the start of a line, `offset` bytes into the file.
    pub(super) fn new(reader: &'a mut dyn Read, buffer: &'a mut Vec<u8>, offset: u64) -> Self {
        let (finder, is_at_line_start) = (Finder::new(FROM), true);
        Self {
            reader,
            finder,
            buffer,
            start: 0,
            end: 0,
            offset,
            counted_end: 0,
            is_at_line_start,
            is_drained: false,
        }
    }

    /// Brings so many bytes into sight, if the file has them.
    fn fill(&mut self, wanted: usize) -> io::Result<()> {
        if !self.is_drained && self.start + wanted > self.buffer.len() {
            self.buffer.copy_within(self.start..self.end, 0);
            self.offset += self.start as u64;
            (self.start, self.end) = (0, self.end - self.start);
            // With room to spare, so that no more is ever moved than was handed out.
            self.buffer.resize(self.buffer.len().max(2 * wanted), 0);
        }
        while self.end - self.start < wanted && !self.is_drained {
            let count = self.reader.read(&mut self.buffer[self.end..])?;
            (self.end, self.is_drained) = (self.end + count, count == 0);
        }
        Ok(())
    }

    /// The size of the next message by its `Content-Length`, which mboxcl2 (Dovecot) has in place of
    /// quoting. Other programs leave that field stale, so it counts only where a message does end.
    fn counted_size(&mut self) -> io::Result<Option<usize>> {
        self.fill(HEADER_SIGHT)?;
        let start = &self.buffer[self.start..self.end.min(self.start + HEADER_SIGHT)];
        let field = mime::fields(start).find(|it| it.0.eq_ignore_ascii_case(b"content-length"));
        let length = field.and_then(|(_, value)| str::from_utf8(value).ok()?.parse().ok());
        let length = length.filter(|length: &usize| *length <= COUNTED_BYTES);
        let Some(size) = length.and_then(|length| Some(body_start(start)? + length)) else {
            return Ok(None);
        };
        self.fill(size + SIGHT)?;
        let after = self.buffer[self.start..self.end.min(self.start + size + SIGHT)].get(size..);
        let is_end = |after: &[u8]| after.is_empty() || separator(after).is_some();
        Ok(after.map(<[u8]>::trim_ascii_start).is_some_and(is_end).then_some(size))
    }

    pub(super) fn next(&mut self) -> io::Result<Piece<'_>> {
        self.fill(3 * SIGHT)?;
        let rest = &self.buffer[self.start..self.end];
        if rest.is_empty() {
            return Ok(Piece::End);
        }
        let judged = if self.is_drained { rest.len() } else { rest.len() - SIGHT };
        let unquoted = |end: usize| {
            end - rest[..end].iter().rev().take(SIGHT).take_while(|b| **b == b'>').count()
        };
        // A run of quotes stays in the buffer until it is known what follows it.
        let (mut length, mut dropped) =
            (if self.is_drained { judged } else { unquoted(judged) }, 0);
        for at in self.finder.find_iter(rest).take_while(|at| *at < judged) {
            let line = unquoted(at);
            if !line.checked_sub(1).map_or(self.is_at_line_start, |before| rest[before] == b'\n') {
                continue;
            }
            if line < at {
                (length, dropped) = (line, 1);
                break;
            }
            let offset = self.offset + (self.start + at) as u64;
            if offset < self.counted_end {
                continue;
            }
            let Some((taken, second)) = separator(&rest[at..]) else { continue };
            if at > 0 {
                length = at;
                break;
            }
            self.start += taken;
            self.counted_end = offset + (taken + self.counted_size()?.unwrap_or(0)) as u64;
            return Ok(Piece::Separator { offset, second });
        }
        self.is_at_line_start = dropped == 0 && rest[..length].ends_with(b"\n");
        let piece = self.start..self.start + length;
        self.start += length + dropped;
        Ok(Piece::Bytes(&self.buffer[piece]))
    }
}

/// The length and the time of the separator that `bytes` start with, if they do. Some programs
/// leave "From " unquoted in a body, so a line of prose is none.
pub(super) fn separator(bytes: &[u8]) -> Option<(usize, Option<i64>)> {
    let rest = bytes.strip_prefix(FROM)?;
    let end = memchr::memchr(b'\n', &rest[..rest.len().min(SIGHT / 2)])?;
    let (line, next) = (String::from_utf8_lossy(&rest[..end]), &rest[end + 1..]);
    let words: Vec<_> = line.split_ascii_whitespace().collect();
    let second = arrival(&words);
    // Thunderbird may write "From " and no more.
    let names_sender =
        words.first().is_none_or(|it| it.contains('@') || ["-", "MAILER-DAEMON"].contains(it));
    let has_header = starts_with_field(next);
    let is_number = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit());
    let is_separator = match second {
        // What follows may be damaged. Prose has more words between an address and a day.
        Some(_) => {
            has_header
                || (names_sender && words.get(1).is_some_and(|it| place(WEEKDAYS, it).is_some()))
        }
        // A time in another form still has numbers in it.
        None => names_sender && has_header && (words.len() < 2 || words[1..].iter().any(is_number)),
    };
    is_separator.then_some((FROM.len() + end + 1, second))
}

fn place(list: &str, word: &str) -> Option<usize> {
    list.split(' ').position(|name| name.eq_ignore_ascii_case(word.trim_end_matches(',')))
}

/// The time after the sender, as in "Mon Jan  4 09:30:00 +0000 2027". Its zone is taken for UTC.
fn arrival(words: &[&str]) -> Option<i64> {
    let words = &words[words.iter().rposition(|word| place(WEEKDAYS, word).is_some())? + 1..];
    let month = words.iter().find_map(|word| place(MONTHS, word))?;
    let number = |length: &[usize]| {
        let is_it =
            |word: &&&str| length.contains(&word.len()) && word.bytes().all(|b| b.is_ascii_digit());
        words.iter().find(is_it)?.parse::<i16>().ok()
    };
    let mut clock = words.iter().find(|word| word.contains(':'))?.split(':').map(str::parse);
    let (hour, minute) = (clock.next()?.ok()?, clock.next()?.ok()?);
    let second = clock.next().and_then(Result::ok).unwrap_or(0);
    let (month, day) = (i8::try_from(month + 1).ok()?, i8::try_from(number(&[1, 2])?).ok()?);
    let time = DateTime::new(number(&[4])?, month, day, hour, minute, second, 0).ok()?;
    Some(TimeZone::UTC.to_timestamp(time).ok()?.as_second())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUFFER: usize = 2 * HEADER_SIGHT;

    fn split(file: &str) -> Vec<(u64, String)> {
        let (mut reader, mut buffer, mut all) = (file.as_bytes(), vec![0; BUFFER], Vec::new());
        let mut mbox = Mbox::new(&mut reader, &mut buffer, 0);
        loop {
            match mbox.next().unwrap() {
                Piece::Separator { offset, .. } => all.push((offset, String::new())),
                Piece::Bytes(bytes) => all.last_mut().unwrap().1 += str::from_utf8(bytes).unwrap(),
                Piece::End => return all,
            }
        }
    }

    #[test]
    fn it_does_not_matter_where_the_buffer_ends() {
        let line = "From a@example.org Mon Jan  4 09:30:00 2027\n";
        let quoted = ">From a\n>>From b\n>>> c >From d\nFrom here on\nNote: e\n\n";
        let plain = "From a\n>From b\n>>> c >From d\nFrom here on\nNote: e\n\n";
        for shift in 0..120 {
            let start = format!("To: b\n\n{}\n", "x".repeat(BUFFER - SIGHT - 160 + shift));
            let one = format!("{line}{start}{quoted}");
            let expected = (0..3).map(|n| ((n * one.len()) as u64, format!("{start}{plain}")));
            assert_eq!(split(&one.repeat(3)), expected.collect::<Vec<_>>(), "{shift}");
        }
    }

    #[test]
    fn a_content_length_counts_only_where_a_message_ends() {
        for (newline, filler) in [("\n", 0), ("\r\n", 0), ("\n", 3 * BUFFER)] {
            let line = format!("From a@example.org Mon Jan  4 09:30:00 2027{newline}");
            let body = format!("{}\n\n{line}To: c\n\nA patch\n", "x".repeat(filler));
            let count = |length: usize| {
                let one =
                    format!("{line}Content-Length: {length}{newline}{newline}{body}{newline}");
                split(&one.repeat(2)).len()
            };
            assert_eq!(count(body.len()), 2);
            for stale in [body.len() - 3, body.len() + 9, COUNTED_BYTES, usize::MAX] {
                assert_eq!(count(stale), 4, "{stale}");
            }
        }
    }

    #[test]
    fn separators_are_told_from_prose() {
        let time = Some(Some(1_799_055_000));
        for (text, expected) in [
            ("From 17@xxx Mon Jan 04 09:30:00 +0000 2027\r\nX-GM-THRID: 1", time),
            ("From - Mon Jan  4 09:30 2027\n\0\0", time),
            ("From ana at example.org  Mon, 4 Jan 2027 09:30:00 +0000\nTo: b", time),
            ("From \r\nX-Mozilla-Status: 0001", Some(None)),
            ("From MAILER-DAEMON\nTo: b", Some(None)),
            ("From what I saw on Mon Jan 4 09:30 2027\nit works", None),
            ("From ana@example.org I heard\nnothing", None),
            ("From \nhere", None),
            ("From ana@example.org Mo 4.1.2027 09:30:00\nTo: b", Some(None)),
            ("From ana@example.org I heard\nNote: it works", None),
            ("From ana@example.org on Mon, 4 Jan 2027 09:30 came\nthis", None),
            ("From me on Mon Jan 4 09:30 2027\nhttps://example.org", None),
        ] {
            assert_eq!(separator(text.as_bytes()).map(|(_, second)| second), expected, "{text}");
        }
    }
}
