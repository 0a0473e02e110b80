//! The text of RTF, and the compression in which Outlook keeps it.

use std::collections::HashMap;

use corr_core::{Result, limits};
use encoding_rs::{Encoding, WINDOWS_1252};

use super::{damaged, is_full};
use crate::html;

/// What the window holds before the first byte (MS-OXRTFCP 2.1.2.1).
const PRESET: &[u8] = b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \
    \\fswiss \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier\
    {\\colortbl\\red0\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";
const WINDOW: usize = 4096;
const GROUP_DEPTH: usize = 1000;

/// The output is at most eight times the input.
pub(super) fn decompress(packed: &[u8]) -> Result<Vec<u8>> {
    let mut rest = match (packed.get(8..12), packed.get(16..)) {
        (Some(b"MELA"), Some(plain)) => return Ok(plain.to_vec()),
        (Some(b"LZFu"), Some(rest)) => rest,
        _ => return Err(damaged("text", "its compression is not known")),
    };
    // Starting one whole window in lets every reference be a distance back.
    let mut output = [&[0; WINDOW], PRESET].concat();
    'runs: while let Some(flags) = rest.split_off_first() {
        for bit in 0..8 {
            if flags >> bit & 1 == 0 {
                output.extend(rest.split_off_first());
                continue;
            }
            let Some(&[high, low]) = rest.split_off(..2) else { break 'runs };
            let reference = usize::from(u16::from_be_bytes([high, low]));
            let distance = (output.len() - (reference >> 4)) % WINDOW;
            if distance == 0 {
                break 'runs;
            }
            for _ in 0..(reference & 0xf) + 2 {
                output.push(output[output.len() - distance]);
            }
        }
        limits::check("bytes of RTF", output.len(), limits::MESSAGE_BYTES)?;
    }
    Ok(output.split_off(WINDOW + PRESET.len()))
}

/// What a group inherits from the one around it.
#[derive(Clone, Copy, Default)]
struct Group {
    /// A table, picture or other destination that is no part of the text.
    is_skipped: bool,
    is_hidden: bool,
    /// Marks what only stands in for the HTML that the document wraps (MS-OXRTFEX 2.1.3.1.3).
    is_stand_in: bool,
    /// How many characters follow each `\u` for older readers.
    fallback: i32,
    font: i32,
}

#[derive(Default)]
struct Reader {
    text: String,
    /// Bytes in the current code page, or UTF-16 units, that are not in `text` yet.
    bytes: Vec<u8>,
    units: Vec<u16>,
    group: Group,
    to_skip: i32,
    encoding: Option<&'static Encoding>,
    font_encodings: HashMap<i32, &'static Encoding>,
    wraps_html: bool,
}

pub(super) fn text(mut rest: &[u8]) -> String {
    let mut reader =
        Reader { group: Group { fallback: 1, ..Group::default() }, ..Reader::default() };
    let mut outer = Vec::new();
    while let Some(&byte) = rest.split_off_first().filter(|_| !is_full(&reader.text)) {
        match byte {
            b'{' if outer.len() == GROUP_DEPTH => {
                reader.flush();
                let cause = format!("the RTF is nested more than {GROUP_DEPTH} levels deep");
                return format!("{}\n\n[The rest is not shown: {cause}]", reader.text);
            }
            b'{' => outer.push(reader.group),
            b'}' => {
                reader.flush();
                (reader.group, reader.to_skip) = (outer.pop().unwrap_or(reader.group), 0);
            }
            b'\\' => reader.control(&mut rest),
            b'\r' | b'\n' => {}
            _ => reader.byte(byte),
        }
    }
    reader.flush();
    match (reader.wraps_html, is_full(&reader.text)) {
        (true, false) => html::to_text(&reader.text),
        (true, true) => html::to_text(&reader.text) + "\n\n" + &crate::cut_note(),
        (false, _) => reader.text,
    }
}

impl Reader {
    fn shows(&self) -> bool {
        !(self.group.is_skipped || self.group.is_hidden || self.group.is_stand_in)
    }

    fn byte(&mut self, byte: u8) {
        if self.to_skip > 0 {
            self.to_skip -= 1;
        } else if self.shows() {
            self.bytes.push(byte);
        }
    }

    fn flush(&mut self) {
        let encoding = self.font_encodings.get(&self.group.font).copied().or(self.encoding);
        self.text.push_str(&String::from_utf16_lossy(&self.units));
        self.text
            .push_str(&encoding.unwrap_or(WINDOWS_1252).decode_without_bom_handling(&self.bytes).0);
        self.units.clear();
        self.bytes.clear();
    }

    /// Reads what follows a backslash.
    fn control(&mut self, rest: &mut &[u8]) {
        let word = take_while(rest, u8::is_ascii_alphabetic);
        if word.is_empty() {
            match rest.split_off_first() {
                Some(b'\'') => {
                    let hex = rest.split_off(..2).and_then(|hex| str::from_utf8(hex).ok());
                    self.byte(hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()).unwrap_or(b'?'));
                }
                Some(b'*') => self.group.is_skipped |= !rest.starts_with(b"\\htmltag"),
                Some(byte @ (b'\\' | b'{' | b'}' | b'\n' | b'\r')) => self.byte(*byte),
                Some(b'~') => self.byte(b' '),
                Some(b'_') => self.byte(b'-'),
                _ => {}
            }
            return;
        }
        let is_negative =
            matches!(rest, [b'-', b'0'..=b'9', ..]) && rest.split_off_first().is_some();
        let number = take_while(rest, u8::is_ascii_digit).parse::<i32>().ok();
        let number = number.map(|number| if is_negative { -number } else { number });
        *rest = rest.strip_prefix(b" ").unwrap_or(rest);
        if word == "bin" {
            let length = usize::try_from(number.unwrap_or(0)).unwrap_or(0);
            *rest = rest.get(length..).unwrap_or_default();
        }
        self.word(word, number.unwrap_or(1));
    }

    fn word(&mut self, word: &str, number: i32) {
        // The two halves of a surrogate pair come as two words, and must be decoded together.
        if word != "u" || !self.bytes.is_empty() {
            self.flush();
        }
        let shown = match word {
            "par" | "line" | "row" | "page" | "sect" => "\n",
            "tab" => "\t",
            "cell" | "nestcell" => " | ",
            "emdash" => "—",
            "endash" => "–",
            "bullet" => "•",
            "lquote" => "‘",
            "rquote" => "’",
            "ldblquote" => "“",
            "rdblquote" => "”",
            _ => return self.setting(word, number),
        };
        if self.shows() {
            self.text.push_str(shown);
        }
    }

    fn setting(&mut self, word: &str, number: i32) {
        match word {
            "u" => {
                let unit = u16::try_from(number & 0xffff).ok().filter(|_| self.shows());
                self.units.extend(unit);
                self.to_skip = self.group.fallback;
            }
            "uc" => self.group.fallback = number,
            "f" => self.group.font = number,
            "fcharset" => {
                self.font_encodings.extend(font_encoding(number).map(|e| (self.group.font, e)));
            }
            "ansicpg" => self.encoding = u16::try_from(number).ok().and_then(codepage::to_encoding),
            "v" | "deleted" => self.group.is_hidden = number != 0,
            "plain" => self.group.is_hidden = false,
            "fromhtml" => self.wraps_html = true,
            "htmlrtf" => self.group.is_stand_in = number != 0,
            "htmltag" => self.group.is_stand_in = false,
            "fonttbl" | "colortbl" | "stylesheet" | "info" | "pict" | "object" => {
                self.group.is_skipped = true;
            }
            _ => {}
        }
    }
}

/// The code page of a font's character set, where it may differ from the document's.
fn font_encoding(character_set: i32) -> Option<&'static Encoding> {
    let sets = [128, 129, 134, 136, 161, 162, 163, 177, 178, 186, 204, 222, 238];
    let pages = [932, 949, 936, 950, 1253, 1254, 1258, 1255, 1256, 1257, 1251, 874, 1250];
    codepage::to_encoding(pages[sets.iter().position(|set| *set == character_set)?])
}

fn take_while<'a>(rest: &mut &'a [u8], is_wanted: fn(&u8) -> bool) -> &'a str {
    let length = rest.iter().take_while(|byte| is_wanted(byte)).count();
    rest.split_off(..length).and_then(|taken| str::from_utf8(taken).ok()).unwrap_or("")
}
