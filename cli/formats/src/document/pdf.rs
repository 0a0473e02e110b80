//! The text of a PDF, page by page.

use corr_core::{Result, limits};
use pdf_extract::{Document, Object, ObjectId, PlainTextOutput};
use unicode_normalization::char::decompose_compatible;

use super::{damaged, guarded, is_full, unsupported};

const PAGES: usize = 5000;

pub(super) fn text(bytes: &[u8]) -> Result<String> {
    let start = memchr::memmem::find(bytes, b"%PDF-").unwrap_or(0);
    let (mut document, pages) = guarded("PDF", || {
        let mut document =
            Document::load_mem(&bytes[start..]).map_err(|cause| damaged("PDF", cause))?;
        // A file that only restricts printing or copying opens with the empty password.
        if document.is_encrypted() && document.decrypt("").is_err() {
            return Err(unsupported("the PDF is protected by a password"));
        }
        let pages = document.get_pages();
        Ok((document, pages))
    })?;
    limits::check("pages in the PDF", pages.len(), PAGES).map_err(|e| e.hint(super::SAVE_HINT))?;

    let (mut text, mut has_text, mut failure) = (String::new(), false, None);
    for (number, id) in &pages {
        let page = make_only_page(&mut document, *id).and_then(|()| only_page(&document));
        has_text |= page.as_ref().is_ok_and(|page| !page.is_empty());
        if pages.len() > 1 {
            text.extend(["[Page ", &number.to_string(), "]\n"]);
        }
        text.extend([page.as_deref().unwrap_or("[This page cannot be read]"), "\n\n"]);
        failure = failure.or(page.err());
        if is_full(&text) {
            return Ok(text);
        }
    }
    if !has_text {
        return Err(
            failure.unwrap_or_else(|| unsupported("the PDF holds no text; it may be a scan"))
        );
    }
    Ok(text.trim_end().to_owned())
}

/// pdf-extract lists all pages to find one, so a long file would take quadratic time. The page
/// keeps its parents, and with them what it inherits.
fn make_only_page(document: &mut Document, page: ObjectId) -> Result<()> {
    let root = document.catalog().and_then(|catalog| catalog.get(b"Pages")?.as_reference());
    let root = root.and_then(|id| document.get_dictionary_mut(id));
    root.map_err(|cause| damaged("PDF", cause))?.set("Kids", vec![Object::Reference(page)]);
    Ok(())
}

fn only_page(document: &Document) -> Result<String> {
    guarded("PDF", || {
        let mut text = String::new();
        pdf_extract::output_doc_page(document, &mut PlainTextOutput::new(&mut text), 1)
            .map_err(|cause| damaged("PDF", cause))?;
        Ok(without_ligatures(text.trim()))
    })
}

/// Typesetters join "fi" and its like into one character, which no search for the word finds.
fn without_ligatures(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{fb00}'..='\u{fb06}' => decompose_compatible(character, |part| plain.push(part)),
            _ => plain.push(character),
        }
    }
    plain
}
