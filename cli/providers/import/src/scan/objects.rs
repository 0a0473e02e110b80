//! Splits a calendar or an address book into objects, as a server would hold them: one for each
//! card, and one for each UID with the time zones that it uses.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use corr_core::collection::Kind;
use corr_core::{Error, Result, digest};
use corr_formats::calendar::EventFile;
use corr_formats::lines::{Component, Document, has_unknown_encoding, malformed};
use corr_formats::vcard;
use corr_objects::Object;

/// The calendar's own lines that bear on its items.
const SETTINGS: [&str; 3] = ["VERSION", "CALSCALE", "X-WR-TIMEZONE"];
const SETTINGS_BYTES: usize = 1024;
const NOT_UTF8: &str = "it is not UTF-8 text, so save the file as UTF-8 and scan it again";

pub(super) struct Part {
    pub(super) kind: Kind,
    pub(super) bytes: Vec<u8>,
    /// The same for two exports of an unchanged item.
    pub(super) identity: Vec<u8>,
}

#[derive(Default)]
struct Calendar<'a> {
    settings: Vec<u8>,
    zones: HashMap<String, &'a [u8]>,
    series: Vec<Series<'a>>,
    by_uid: HashMap<(Kind, String), usize>,
}

struct Series<'a> {
    kind: Kind,
    texts: Vec<&'a [u8]>,
    zones: BTreeSet<String>,
    lacks_uid: bool,
}

/// Is handed each object, or why one cannot be read.
type Take<'a> = &'a mut dyn FnMut(Result<Part>) -> Result<()>;

fn rows(bytes: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\r', b'\n', bytes).chain([bytes.len()]);
    let ranges = ends.map(move |end| std::mem::replace(&mut start, end + 1)..end);
    ranges.filter(|range| !range.is_empty()).map(|range| (range.clone(), &bytes[range]))
}

/// What follows the property's name, if the row is that property.
fn after<'a>(row: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let (start, rest) = row.split_at_checked(name.len())?;
    let is_it = start.eq_ignore_ascii_case(name.as_bytes()) && matches!(rest, [b':' | b';', ..]);
    is_it.then(|| rest[1..].trim_ascii())
}

pub(super) fn split(bytes: &[u8], take: Take) -> Result<()> {
    let mut calendar = Calendar::default();
    let mut open: Option<(&str, usize)> = None;
    let unfinished = |name| Err(malformed(format!("BEGIN:{name} has no END")));
    for (range, row) in rows(bytes) {
        // Files that were joined keep their byte order marks.
        let bare = row.strip_prefix("\u{feff}".as_bytes()).unwrap_or(row);
        let names = |verb, name: &str| {
            after(bare, verb).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
        };
        let begun =
            ["VEVENT", "VTODO", "VTIMEZONE", "VCARD"].into_iter().find(|it| names("BEGIN", it));
        if let Some(name) = begun {
            if let Some((name, _)) = open.replace((name, range.end - bare.len())) {
                take(unfinished(name))?;
            }
        } else if let Some((name, start)) = open.take_if(|(name, _)| names("END", name)) {
            let text = &bytes[start..range.end];
            match name {
                _ if text.len() > Object::BYTES => take(Err(too_large()))?,
                // Staged with its letters lost, it would stay beside the converted file's item.
                _ if has_unknown_encoding(text) => take(Err(malformed(NOT_UTF8)))?,
                "VCARD" => take(card(text))?,
                _ => calendar.add(name, text).or_else(|error| take(Err(error)))?,
            }
        } else if names("END", "VCALENDAR") {
            open.take().map_or(Ok(()), |(name, _)| take(unfinished(name)))?;
            std::mem::take(&mut calendar).finish(take)?;
        } else if open.is_none() {
            calendar.note(bare);
        }
    }
    open.map_or(Ok(()), |(name, _)| take(unfinished(name)))?;
    calendar.finish(take)
}

fn too_large() -> Error {
    malformed(format!("it is larger than {} MiB", Object::BYTES >> 20))
}

fn card(text: &[u8]) -> Result<Part> {
    vcard::contacts(text, "")?;
    let (bytes, identity) = ([text, b"\r\n"].concat(), identity(&[text]));
    Ok(Part { kind: Kind::Contact, bytes, identity })
}

/// The unfolded lines, without those that say when and by what they were exported.
fn identity(texts: &[&[u8]]) -> Vec<u8> {
    let mut identity = Vec::new();
    for (_, row) in texts.iter().flat_map(|text| rows(text)) {
        match row {
            [b' ' | b'\t', rest @ ..] => identity.extend(rest),
            _ if ["DTSTAMP", "PRODID", "REV"].iter().any(|name| after(row, name).is_some()) => {}
            _ => identity.extend(b"\n".iter().chain(row)),
        }
    }
    identity
}

impl<'a> Calendar<'a> {
    fn note(&mut self, row: &[u8]) {
        if SETTINGS.iter().any(|name| after(row, name).is_some())
            && self.settings.len() + row.len() < SETTINGS_BYTES
        {
            self.settings.extend(row.iter().chain(b"\r\n"));
        }
    }

    fn add(&mut self, name: &str, text: &'a [u8]) -> Result<()> {
        let document = Document::parse(text)?;
        let component: &Component = document.root(name)?;
        let kind = match name {
            "VEVENT" => Kind::Event,
            "VTODO" => Kind::Task,
            _ => {
                self.zones.insert(component.text("TZID").to_lowercase(), text);
                return Ok(());
            }
        };
        let (uid, next) = (component.text("UID"), self.series.len());
        let lacks_uid = uid.is_empty();
        let at = if lacks_uid { next } else { *self.by_uid.entry((kind, uid)).or_insert(next) };
        if at == next {
            self.series.push(Series { kind, texts: Vec::new(), zones: BTreeSet::new(), lacks_uid });
        }
        let zones = component.properties().filter_map(|line| line.parameter("TZID"));
        self.series[at].zones.extend(zones.map(|zone| zone.to_lowercase()));
        self.series[at].texts.push(text);
        Ok(())
    }

    fn finish(self, take: Take) -> Result<()> {
        self.series.iter().try_for_each(|series| take(self.part(series)))
    }

    fn part(&self, Series { kind, texts, zones, lacks_uid }: &Series) -> Result<Part> {
        let identity = identity(texts);
        let mut bytes = [b"BEGIN:VCALENDAR\r\n", &self.settings[..]].concat();
        for text in zones.iter().filter_map(|zone| self.zones.get(zone)).chain(texts) {
            bytes.extend_from_slice(text);
            bytes.extend_from_slice(b"\r\n");
            if bytes.len() > Object::BYTES {
                return Err(too_large());
            }
        }
        if *lacks_uid {
            let after_begin =
                bytes.len() - texts[0].len() - 2 + rows(texts[0]).next().map_or(0, |it| it.0.end);
            let line = format!("\r\nUID:{}", digest::short_hash(26, [&identity]));
            bytes.splice(after_begin..after_begin, line.into_bytes());
        }
        bytes.extend_from_slice(b"END:VCALENDAR\r\n");
        if *kind == Kind::Event {
            EventFile::parse(&bytes)?.series().into_iter().try_for_each(|one| one.map(drop))?;
        }
        Ok(Part { kind: *kind, bytes, identity })
    }
}
