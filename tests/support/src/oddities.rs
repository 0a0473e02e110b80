//! Seeded mail that spells its words in every way that mail can, broken ways included, and terms
//! to search it for.

use data_encoding::{BASE64, BASE64_MIME};

/// Text, a character set other than UTF-8, and the text in that.
const LEGACY: &[(&str, &str, &[u8])] = &[
    ("Überweisung", "iso-8859-1", b"\xdcberweisung"),
    ("cœurs Škoda", "ISO-8859-1", b"c\x9curs \x8akoda"),
    ("manœuvre", "iso-8859-15", b"man\xbduvre"),
    ("Отчёт", "koi8-r", b"\xef\xd4\xde\xa3\xd4"),
    ("Привет", "windows-1251", b"\xcf\xf0\xe8\xe2\xe5\xf2"),
    ("İstanbul", "iso-8859-9", b"\xddstanbul"),
    ("会議", "iso-2022-jp", b"\x1b$B2q5D\x1b(B"),
    ("会議", "shift_jis", b"\x89\xef\x8b\x63"),
    ("walrus", "utf-7", b"+AHcAYQBs-rus"),
    ("walrus", "utf-16be", b"\0w\0a\0l\0r\0u\0s"),
    ("walrus", "ibm037", b"\xa6\x81\x93\x99\xa4\xa2"),
    ("Grüße", "iso-8859-1", "Grüße".as_bytes()),
    ("Grüße", "x-unknown", "Grüße".as_bytes()),
    ("Zürich", "us-ascii", b"Z\xfcrich"),
];
/// Words as they are written, and as someone may search for them.
const SPELLINGS: &[(&str, &str)] = &[
    ("Straße", "STRASSE"),
    ("o\u{fb03}ce", "office"),
    ("cafe\u{301}teria", "cafétéria"),
    ("résumé", "re\u{301}sume"),
    ("ＷＩＤＥＳＴ", "widest"),
    ("ΟΔΟΣ", "οδος"),
    ("ıspanak", "ISPANAK"),
    ("한국어", "\u{1112}\u{1161}\u{11ab}"),
    ("会議の議事録", "議事"),
    ("zero\u{200b}width", "zerowidth"),
    ("soft&shy;hyphen", "softhyphen"),
    ("bo<b>ld</b>face", "boldface"),
    ("<i hidden>unseen</i>", "hidden"),
    ("&eacute;clair", "éclair"),
    ("nul\0byte", "byte"),
    ("x²y™", "x2ytm"),
    ("broken", "missing_domain"),
];
const SYLLABLES: [&str; 12] =
    ["ka", "lo", "mir", "ne", "pu", "ras", "ti", "vo", "x7", "zu", "Ba", "DE"];

pub struct Oddities {
    seed: u64,
    /// What the messages so far hold.
    words: Vec<String>,
}

impl Oddities {
    pub fn new(seed: u64) -> Self {
        Self { seed, words: Vec::new() }
    }

    pub fn roll(&mut self, sides: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        usize::try_from(self.seed >> 33).unwrap() % sides
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.roll(choices.len())]
    }

    /// A piece of something that was written, in some letter case.
    pub fn term(&mut self) -> String {
        let at = self.roll(self.words.len());
        let letters: Vec<_> = self.words[at].chars().filter(|it| *it != '\0').collect();
        let (start, cut) =
            (self.roll(3).min(letters.len() / 3), self.roll(3).min(letters.len() / 3));
        let term: String = letters[start..letters.len() - cut].iter().collect();
        if self.roll(3) == 0 { term.to_uppercase() } else { term }
    }

    pub fn message(&mut self) -> Vec<u8> {
        let date =
            format!("Date: {} Nov 2026 09:{:02}:00 +0000\r\n", 1 + self.roll(28), self.roll(60));
        let mut raw = date.into_bytes();
        for name in ["From", "To", "Cc", "Subject", "List-Id", "Subject"] {
            if name == "From" || self.roll(3) > 0 {
                let value = if name == "Subject" { self.phrase() } else { self.address() };
                raw.extend([name.as_bytes(), b": ", &value, b"\r\n"].concat());
            }
        }
        raw.extend(self.part(0));
        raw
    }

    fn plain_word(&mut self) -> String {
        let word: String = (0..4).map(|_| self.pick(&SYLLABLES)).collect();
        self.words.push(word.clone());
        word
    }

    /// A character set, and some words in it.
    fn text(&mut self) -> (&'static str, Vec<u8>) {
        let (before, after) = (self.plain_word(), self.plain_word());
        let (words, charset, bytes) = match self.roll(4) {
            0 => {
                let (word, charset, bytes) = self.pick(LEGACY);
                ([word, word], charset, bytes)
            }
            1 => {
                let (written, searched) = self.pick(SPELLINGS);
                ([written, searched], "UTF-8", written.as_bytes())
            }
            _ => (["plain"; 2], "utf-8", &b"plain"[..]),
        };
        self.words.extend(words.map(String::from));
        self.words.push(format!("{before} {}", words[0]));
        (charset, [before.as_bytes(), b" ", bytes, b" ", after.as_bytes()].concat())
    }

    fn phrase(&mut self) -> Vec<u8> {
        let (charset, bytes) = self.text();
        let (one, other) = bytes.split_at(self.roll(bytes.len()));
        let b = |bytes| format!("=?{charset}?B?{}?=", BASE64.encode(bytes));
        let q = |bytes| format!("=?{charset}?q?{}?=", quoted(bytes));
        match self.roll(9) {
            0 => b(&bytes),
            1 => q(&bytes),
            2 => format!("{}\r\n {}", b(one), q(other)),
            3 => format!("{} (aside) {}", q(one), b(other)),
            4 => q(&bytes).replace("=20", " "),
            5 => b(&bytes).replace("=?=", "?=").replace("?B?", "*en?b?"),
            _ => return bytes.into_iter().filter(|byte| *byte != 0).collect(),
        }
        .into()
    }

    fn address(&mut self) -> Vec<u8> {
        let (name, local, host) = (self.phrase(), self.plain_word(), self.plain_word());
        self.words.push(format!("{local}@{host}"));
        let (before, after) = match self.roll(8) {
            0 => (format!("{local}@{host}.test ("), ")".into()),
            1 => ("\"".into(), format!("\"\r\n <{local}@{host}.test>")),
            2 => (String::new(), format!(" <{local}>")),
            3 => (String::new(), format!(": {local} (x) @ {host}.test;")),
            _ => (String::new(), format!(" <{local}@{host}.test>")),
        };
        [before.as_bytes(), &name, after.as_bytes()].concat()
    }

    fn part(&mut self, depth: usize) -> Vec<u8> {
        match self.roll(if depth < 2 { 14 } else { 10 }) {
            10 => [&b"Content-Type: message/rfc822\r\n\r\n"[..], &self.part(depth + 1)].concat(),
            11.. => self.multipart(depth),
            _ => self.leaf(),
        }
    }

    fn multipart(&mut self, depth: usize) -> Vec<u8> {
        let kind = self.pick(&["mixed", "mixed", "alternative", "related", "digest"]);
        let repeated = if self.roll(12) == 0 { "Content-Type: text/plain\r\n" } else { "" };
        let header = format!("Content-Type: multipart/{kind}; boundary=b{depth}\r\n{repeated}");
        let mut raw = format!("{header}\r\n{}", self.plain_word()).into_bytes();
        for _ in 0..self.roll(4) {
            let junk = self.pick(&["", "", "", "", " ", "junk"]);
            raw.extend(format!("\r\n--b{depth}{junk}\r\n").bytes().chain(self.part(depth + 1)));
        }
        if self.roll(5) > 0 {
            raw.extend(format!("\r\n--b{depth}--\r\n{}\r\n", self.plain_word()).bytes());
        }
        raw
    }

    fn leaf(&mut self) -> Vec<u8> {
        let (charset, bytes) = self.text();
        let (one, other) = bytes.split_at(self.roll(bytes.len()));
        let kind = match self.roll(24) {
            0 => "application/octet-stream".into(),
            1 => format!("image/png\r\nContent-Type: text/plain; charset={charset}"),
            2 => format!("text/plain; charset*=''{charset}"),
            3 => format!("(aside) text/plain; charset=(aside){charset}"),
            4 => format!("text; charset={charset}"),
            5 => format!("text/csv; name=a.csv; charset=\"{charset}\""),
            6 => format!("text/plain; format=flowed; delsp=yes; charset={charset}"),
            7..=12 => format!("TEXT/html;\r\n charset={charset}"),
            _ => format!("text/plain; charset={charset}"),
        };
        let (qp, base64) = ("quoted-printable", |bytes| BASE64_MIME.encode(bytes));
        let (encoding, body) = match self.roll(24) {
            0..=3 => ("base64", base64(&bytes).into()),
            4 => ("base64", (base64(one) + &base64(other)).into()),
            5 => ("BASE64", format!("{}-- {}", base64(&bytes), self.plain_word()).into()),
            6 => (self.pick(&["base64;", "base64 (aside)", "x-other"]), base64(&bytes).into()),
            7 => ("7bit\r\nContent-Transfer-Encoding: base64", base64(&bytes).into()),
            8..=11 => (qp, format!("{}=\r\n{}", quoted(one), quoted(other)).into()),
            12 => (qp, format!("{}= \t\r\n{}", quoted(one), quoted(other).to_lowercase()).into()),
            13 => (qp, format!("{}=zz{}=", quoted(one), quoted(other)).into()),
            14 => ("8bit", [one, b" \r\n", other].concat()),
            _ => ("8bit", bytes.clone()),
        };
        let header =
            format!("Content-Type: {kind}\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n");
        [header.into_bytes(), body].concat()
    }
}

fn quoted(bytes: &[u8]) -> String {
    let spell = |byte: &u8| match byte {
        byte if byte.is_ascii_alphanumeric() => char::from(*byte).to_string(),
        byte => format!("={byte:02X}"),
    };
    bytes.iter().map(spell).collect()
}
