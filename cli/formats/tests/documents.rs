//! Attached files as text. None has a telling name or type.

use corr_core::mail::File;
use corr_core::{Code, Result};
use corr_test_support::samples::documents::{CALENDAR, pdf, winmail, xlsx, zip};

fn read(bytes: &[u8]) -> Result<String> {
    let media_type = "application/octet-stream".into();
    corr_formats::document::text(&File { media_type, bytes: bytes.into(), ..File::default() })
}

#[test]
fn reads_a_pdf() {
    assert_eq!(read(&pdf("BT /F 12 Tf 50 700 Td (Total 42) Tj ET")).unwrap(), "Total 42");
    assert_eq!(read(&pdf(r"BT /F 12 Tf 50 700 Td (con\256rm) Tj ET")).unwrap(), "confirm");
    assert!(read(&pdf("")).unwrap_err().message.contains("no text"));
    assert_eq!(read(&pdf("BT /Missing 12 Tf (x) Tj ET")).unwrap_err().code, Code::Unsupported);
}

#[test]
fn reads_a_docx() {
    let cell = |text| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let body = format!(
        "<w:document><w:p><w:r><w:t>A &amp; </w:t></w:r><w:del><w:r><w:t>old</w:t></w:r></w:del>\
         <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>\
         <w:hyperlink r:id='1'><w:r><w:t>B</w:t></w:r></w:hyperlink></w:p>\
         <w:tbl><w:tr>{}{}</w:tr></w:tbl></w:document>",
        cell("1"),
        cell("2"),
    );
    let docx = zip(&[
        ("word/document.xml", &body),
        ("word/_rels/document.xml.rels", "<Relationship Id='1' Target='https://a.test'/>"),
        ("word/footer1.xml", "<w:p><w:r><w:t>Draft</w:t></w:r></w:p>"),
    ]);
    assert_eq!(read(&docx).unwrap(), "A & B <https://a.test>\n1 | 2\n\n[Footer]\nDraft");
}

#[test]
fn reads_every_sheet_of_an_xlsx() {
    assert_eq!(read(&xlsx()).unwrap(), "[Sheet: One]\n2026-12-07 | | 0.3\n\n[Sheet: Two]\n| =1+1");
}

#[test]
fn summarises_a_calendar() {
    let expected = "Method: REQUEST\n\nEvent: Tea, cake\nStart: Mon 2026-12-07 15:00 (Europe/Oslo)\n\
        End: Mon 2026-12-07 15:00 UTC\nAttendee: A: B <a@b.test> (accepted)\n\nEvent: (no title)\n\
        Start: Thu 2026-12-24, all day\nEnd: Sat 2026-12-26, all day\n";
    assert_eq!(read(CALENDAR.as_bytes()).unwrap(), expected);
}

const MESSAGE: &str = "From: =?utf-8?q?A?= <a@b.test>\nDate: 7 Dec 2026 10:20 PST\nMessage-ID: <1@b>\n\
    Content-Type: multipart/mixed; boundary=\"b\"\n\n--b\nContent-Type: text/html\n\n\
    <style>p>b{color:#123}</style><p style='font:1em a'><b>Hi</b>\n--b\n\
    Content-Type: image/png; name*=utf-8''a.png\n\nabc\n--b--";

#[test]
fn reads_text_and_messages() {
    let wide: Vec<u8> = "\u{feff}a;é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&wide).unwrap(), "a;é\n");
    assert_eq!(read(b"<!DOCTYPE html><p>a<p hidden>b").unwrap(), "a");
    let expected = "From: A <a@b.test>\nDate: 2026-12-07T18:20:00Z\nAttachment: a.png (image/png, 3 bytes)\n\nHi";
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(read(MESSAGE.replace('\n', line_end).as_bytes()).unwrap(), expected);
    }
}

#[test]
fn reads_rtf() {
    let plain = br"{\rtf1\ansicpg1252{\fonttbl{\f1\fcharset204 A;}}\'e9{\f1\'e9}\u-10179?\u-8704?{\v x}\par b}";
    assert_eq!(read(plain).unwrap(), "éй😀\nb");
    let wrapped =
        br"{\rtf1\fromhtml1{\*\htmltag1 <p>}\htmlrtf x\htmlrtf0 a{\*\htmltag1 <p hidden>}b}";
    assert_eq!(read(wrapped).unwrap(), "a");
}

#[test]
fn reads_winmail_dat() {
    let file = pdf("BT /F 12 Tf (Total 42) Tj ET");
    let expected = format!(
        "Subject: Café\nAttachment: Übersicht.pdf ({} bytes)\n\nhello world\n\n\
         [File: Übersicht.pdf]\nTotal 42",
        file.len()
    );
    assert_eq!(read(&winmail(&file)).unwrap(), expected);
    let nested = (0..9).fold(Vec::new(), |inner, _| winmail(&inner));
    assert!(read(&nested).unwrap().ends_with("more than 4 deep inside one another]"));
}

#[test]
fn refuses_other_files_with_a_next_step() {
    for bytes in
        [b"\x89PNG\r\n\x1a\n\0\0".to_vec(), b"\xd0\xcf\x11\xe0".into(), zip(&[("a.txt", "a")])]
    {
        let error = read(&bytes).unwrap_err();
        assert_eq!(error.code, Code::Unsupported);
        assert!(error.hint.unwrap().starts_with("Save"));
    }
}

#[test]
fn damaged_files_give_clean_text_or_an_error() {
    for whole in [winmail(br"{\rtf1 \u233?\'e9\bin1 x}"), CALENDAR.into(), MESSAGE.into()] {
        for at in 0..whole.len() {
            let changed = [0, 0x1b, 0xff, b'\\']
                .map(|byte| [&whole[..at], &[byte], &whole[at + 1..]].concat());
            for bytes in changed.iter().map(Vec::as_slice).chain([&whole[..at]]) {
                let text = read(bytes).unwrap_or_else(|error| error.message);
                assert!(!text.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
            }
        }
    }
}
