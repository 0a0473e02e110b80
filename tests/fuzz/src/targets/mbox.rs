//! Any text that is put into an mbox comes out again, and how a file is split does not depend on
//! where its reads end.

use std::io::{self, Read};

use crate::mbox::{Mbox, Piece};

const SEPARATOR: &[u8] = b"From a@example.org Mon Jan  4 09:30:00 2027\n";
/// Without a separator before it, the first piece ends after so many bytes.
const FIRST_PIECE: usize = 4096;

pub(super) fn seeds() -> Vec<Vec<u8>> {
    super::with_choices(2, &[SAMPLE, "From \r\nX-Mozilla-Status: 0001\r\n\r\n>>From x\r\n"])
}

pub(super) const SAMPLE: &str = "From a@example.org Mon Jan  4 09:30:00 +0000 2027\n\
    From: Ana <a@example.org>\nDate: Mon, 4 Jan 2027 09:30:00 +0100\nContent-Length: 35\n\
    X-Gmail-Labels: Inbox,\"A, b\",Starred\nStatus: RO\n\n\
    From - Mon Jan  4 09:30 2027\nTo: c\n\n\
    From MAILER-DAEMON\nSubject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nX-Mozilla-Status: 0005\n\
    Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n\
    <p style='display:none'>x</p><a href=y>z</a>\n>From here\nFrom me on\n--b\n\
    Content-Disposition: attachment; filename*=utf-8''a%20b\n\
    Content-Transfer-Encoding: base64\n\nSGk=\n--b--\n\n";

pub(super) fn check(input: &[u8]) {
    let Some((shift, text)) = input.split_first() else { return };
    let body = [b"To: b\n\n", text, b"\n"].concat();
    let file = [SEPARATOR, &quoted(&body)].concat().repeat(2);
    let second = Some(1_799_055_000);
    let expected = [0, file.len() as u64 / 2].map(|offset| (offset, second, body.clone()));
    assert_eq!(split(&file, usize::MAX)[1..], expected);

    let filler = |length| [&vec![b'x'; length][..], b"\n"].concat();
    let file = [&filler(FIRST_PIECE - 1 - usize::from(*shift)), text, &filler(2100)].concat();
    assert_eq!(split(&file, 512), split(&file, usize::MAX));
}

/// As mboxrd has it.
fn quoted(body: &[u8]) -> Vec<u8> {
    let line = |line: &[u8]| {
        let quotes = line.iter().take_while(|byte| **byte == b'>').count();
        [if line[quotes..].starts_with(b"From ") { &b">"[..] } else { b"" }, line].concat()
    };
    body.split_inclusive(|byte| *byte == b'\n').flat_map(line).collect()
}

struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

/// What comes before the first separator, then each message's offset, time and bytes.
fn split(file: &[u8], read_bytes: usize) -> Vec<(u64, Option<i64>, Vec<u8>)> {
    let (mut reader, mut buffer) = (Trickle(file, read_bytes), vec![0; 64 << 10]);
    let (mut mbox, mut all) = (Mbox::new(&mut reader, &mut buffer, 0), vec![(0, None, Vec::new())]);
    loop {
        match mbox.next().unwrap() {
            Piece::Separator { offset, second } => all.push((offset, second, Vec::new())),
            Piece::Bytes(bytes) => all.last_mut().unwrap().2.extend_from_slice(bytes),
            Piece::End => return all,
        }
    }
}
