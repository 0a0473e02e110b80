//! The smallest documents of each kind.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub const CALENDAR: &str = "BEGIN:VCALENDAR\r\nMETHOD:REQUEST\r\nBEGIN:VEVENT\r\nSUMMARY:Tea\\, ca\r\n ke\r\n\
    DTSTART;TZID=Europe/Oslo:20261207T150000\r\nDTEND:20261207T150000Z\r\n\
    ATTENDEE;CN=\"A: B\";PARTSTAT=ACCEPTED:MAILTO:a@b.test\r\nBEGIN:VALARM\r\nDESCRIPTION:x\r\n\
    END:VALARM\r\nEND:VEVENT\r\nBEGIN:VEVENT\r\nDTSTART;VALUE=DATE:20261224\r\n\
    DTEND;VALUE=DATE:20261227\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// One page, drawn by the operators in `content`, which have a font `/F`.
pub fn pdf(content: &str) -> Vec<u8> {
    pdf_of_pages(1, content)
}

/// So many of that page.
pub fn pdf_of_pages(count: usize, content: &str) -> Vec<u8> {
    pdf_with(count, "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>", content)
}

/// A page whose content draws itself, without end.
pub fn pdf_that_draws_itself() -> Vec<u8> {
    pdf_with(1, "/XObject<</X 3 0 R>>", "/X Do")
}

fn pdf_with(pages: usize, resources: &str, content: &str) -> Vec<u8> {
    let page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R";
    let size = 4 + pages;
    let kids: Vec<_> = (4..size).map(|number| format!("{number} 0 R")).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {pages}>>", kids.join(" ")),
        format!("<</Length {}>>stream\n{content}\nendstream", content.len()),
    ];
    objects.resize(size - 1, format!("<<{page}/Resources<<{resources}>>>>"));
    let (mut pdf, mut table) = ("%PDF-1.4\n".to_owned(), Vec::new());
    for (number, object) in (1..).zip(&objects) {
        table.push(format!("{:010} 00000 n \n", pdf.len()));
        pdf.extend([&number.to_string(), " 0 obj\n", object, "\nendobj\n"]);
    }
    let (table, start) = (table.concat(), pdf.len());
    let trailer = format!("trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n");
    format!("{pdf}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").into()
}

/// A date and a number on sheet One, and a formula in the last row of sheet Two.
pub fn xlsx() -> Vec<u8> {
    let sheet = |rows| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let link = |id, kind, target| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationship Id='{id}' Type='{kind}' Target='{target}'/>")
    };
    let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
    zip(&[
        ("_rels/.rels", &links(&[link("w", "officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            "<workbook><sheets><sheet name='One' r:id='a'/><sheet name='Two' r:id='b'/></sheets></workbook>",
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &links(&[
                link("a", "worksheet", "worksheets/a.xml"),
                link("b", "worksheet", "worksheets/b.xml"),
            ]),
        ),
        (
            "xl/styles.xml",
            "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>",
        ),
        (
            "xl/worksheets/a.xml",
            &sheet(
                "<row><c r='A1' s='1'><v>46363</v></c><c r='C1'><v>0.30000000000000004</v></c></row>",
            ),
        ),
        ("xl/worksheets/b.xml", &sheet("<row r='1048576'><c r='B1048576'><f>1+1</f></c></row>")),
    ])
}

/// The subject "Café", the text "hello world", and `file` as "Übersicht.pdf".
pub fn winmail(file: &[u8]) -> Vec<u8> {
    let sized = |bytes: &[u8]| [&u32::try_from(bytes.len()).unwrap().to_le_bytes(), bytes].concat();
    let attribute =
        |id: u32, data: &[u8]| [&[1], &id.to_le_bytes()[..], &sized(data), &[0, 0]].concat();
    let property = |tag: u32, value: &[u8]| {
        let padding = vec![0; value.len().next_multiple_of(4) - value.len()];
        [[1, tag, 1].map(u32::to_le_bytes).concat(), sized(value), padding].concat()
    };
    // The example in MS-OXRTFCP 3.1.1.
    let rtf = b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\x03\0\x0a\0rcpg125B2\x0a\xf3 hel\x09\0 bw\x05\xb0\
        ld}\x0a\x80\x0f\xa0";
    let name: Vec<u8> = "Übersicht.pdf\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    [
        b"\x78\x9f\x3e\x22\0\0".to_vec(),
        attribute(0x1_8004, b"Caf\xe9\0"),
        attribute(0x6_9003, &property(0x1009_0102, rtf)),
        attribute(0x6_9002, &[0; 14]),
        attribute(0x1_8010, b"UBERSI~1.PDF\0"),
        attribute(0x6_800f, file),
        attribute(0x6_9005, &property(0x3707_001f, &name)),
    ]
    .concat()
}
