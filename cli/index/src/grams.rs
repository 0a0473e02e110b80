//! Cuts text into short runs of letters, such that whatever finds a term in a text finds each of
//! the term's runs among the text's.
//!
//! Searches differ in how they fold case, accents, ligatures and spaces. Each character is reduced
//! on its own here, and further than any of them does, so what they take as equal is equal here.

use corr_core::query::Field;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const BREAK: u8 = b' ';

/// The grams of a message's text. In a header they run across words, because decoders disagree on
/// the space between encoded words.
pub(crate) fn of_text(field: Field, text: &str, each: impl FnMut(u64)) {
    let mut letters = skeleton(text);
    if field != Field::Body {
        letters.retain(|byte| *byte != BREAK);
    }
    of_words(field, &letters, each);
}

/// The grams that a field must have for a term to be found in it. Servers rearrange addresses, so
/// nothing is assumed about the order of its words.
pub(crate) fn of_term(field: Field, term: &str) -> Vec<u64> {
    let mut grams = Vec::new();
    of_words(field, &skeleton(term), |gram| grams.push(gram));
    grams
}

fn of_words(field: Field, letters: &[u8], mut each: impl FnMut(u64)) {
    // A long text has most runs of three letters.
    let (length, mask) = if field == Field::Body { (4, u32::MAX) } else { (3, u32::MAX >> 8) };
    let (mut run, mut window) = (0, 0_u32);
    for &byte in letters {
        run = if byte == BREAK { 0 } else { run + 1 };
        window = window << 8 | u32::from(byte);
        if run >= length {
            each(scatter(u64::from(number(field)) << 32 | u64::from(window & mask)));
        }
    }
}

/// It is stored.
pub(crate) fn number(field: Field) -> u8 {
    match field {
        Field::Anywhere => 0,
        Field::From => 1,
        Field::To => 2,
        Field::Cc => 3,
        Field::Bcc => 4,
        Field::Subject => 5,
        Field::Body => 6,
        Field::List => 7,
    }
}

/// SplitMix64's last step, which gives 0 only for 0. Grams are stored encrypted, so it needs no key.
fn scatter(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// Bare letters and digits in one case, as UTF-8, with a break for anything else.
fn skeleton(text: &str) -> Vec<u8> {
    let mut letters = Vec::with_capacity(text.len());
    for character in text.chars() {
        match character {
            'a'..='z' | '0'..='9' => letters.push(character as u8),
            'A'..='Z' => letters.push(character.to_ascii_lowercase() as u8),
            '\0'..='\x7f' => letters.push(BREAK),
            _ => decompose_compatible(character, |part| push_folded(part, &mut letters)),
        }
    }
    letters
}

fn push_folded(character: char, letters: &mut Vec<u8>) {
    // Going through upper case joins ß with ss, ς with σ, and ı with i.
    let upper = character.to_lowercase().flat_map(char::to_uppercase);
    for folded in upper.flat_map(char::to_lowercase).filter(|it| !is_combining_mark(*it)) {
        if folded.is_alphanumeric() {
            letters.extend(folded.encode_utf8(&mut [0; 4]).bytes());
        } else {
            letters.push(BREAK);
        }
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    #[test]
    fn no_way_of_folding_a_character_changes_its_skeleton() {
        for character in ('\0'..='\u{1ffff}').filter(|character| !character.is_whitespace()) {
            let text = character.to_string();
            let expected = skeleton(&text);
            for folded in [
                text.to_uppercase(),
                text.to_lowercase(),
                text.nfd().collect(),
                text.nfkc().collect(),
                corr_core::query::fold(&text),
            ] {
                assert_eq!(skeleton(&folded), expected, "{character:?} as {folded:?}");
            }
        }
    }

    #[test]
    fn a_term_needs_the_grams_of_its_words_in_its_field() {
        let holds = |field, text, term| {
            let mut grams = Vec::new();
            of_text(field, text, |gram| grams.push(gram));
            of_term(field, term).iter().all(|gram| grams.contains(gram))
        };
        assert!(holds(Field::Body, "Die Straße in Zürich", "TRASSE zuri"));
        assert!(holds(Field::Subject, "Über weisung", "uberweisung"));
        assert!(!holds(Field::Body, "quota okka", "quokka"));
        assert!(of_term(Field::Body, "a cat, 100%").is_empty());
        assert_eq!(of_term(Field::Body, "会議").len(), 3);
        assert_ne!(of_term(Field::From, "ana"), of_term(Field::To, "ana"));
    }
}
