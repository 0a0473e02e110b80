//! Finds a mark in bytes, in any letter case and in the encodings that programs use.

use data_encoding::{BASE32_NOPAD, BASE32HEX_NOPAD, BASE64_NOPAD, BASE64URL_NOPAD, HEXLOWER};

/// Text is folded, wrapped and widened, so white space, line ends and zero bytes do not count.
fn plain(bytes: &[u8]) -> String {
    let kept = bytes.iter().filter(|byte| byte.is_ascii_graphic() || **byte > 0x7f);
    // Percent-encoding and quoted-printable then read as hexadecimal.
    let kept = kept.filter(|byte| !b"=%".contains(byte)).map(u8::to_ascii_lowercase);
    String::from_utf8_lossy(&kept.collect::<Vec<_>>()).into_owned()
}

fn spellings(mark: &str) -> Vec<String> {
    let bytes = mark.as_bytes();
    let numbers = format!("{bytes:?}").replace(['[', ']'], "");
    let mut all = vec![mark.to_owned(), HEXLOWER.encode(bytes), numbers];
    // These encode blocks, and the mark may start anywhere in one.
    for (encoding, block, bits) in [
        (BASE64_NOPAD, 3, 6),
        (BASE64URL_NOPAD, 3, 6),
        (BASE32_NOPAD, 5, 5),
        (BASE32HEX_NOPAD, 5, 5),
    ] {
        for before in 0..block {
            let text = encoding.encode(&[&vec![0; before], bytes].concat());
            all.push(text[(before * 8).div_ceil(bits)..(before + bytes.len()) * 8 / bits].into());
        }
    }
    all.iter().map(|spelling| plain(spelling.as_bytes())).collect()
}

/// Those of the marks that are in the bytes.
pub(super) fn marks_in<'a>(bytes: &[u8], marks: &[&'a str]) -> Vec<&'a str> {
    let text = plain(bytes);
    let is_there = |mark: &&str| spellings(mark).iter().any(|spelling| text.contains(spelling));
    marks.iter().copied().filter(is_there).collect()
}

#[test]
fn a_mark_is_found_in_each_encoding_and_at_each_offset() {
    let mark = super::CONTENT;
    for before in ["", "a", "ab", "abc", "abcd"] {
        let text = format!("{before}{mark}z");
        let (bytes, (head, tail)) = (text.as_bytes(), text.split_at(7));
        let wrapped = BASE64_NOPAD.encode(bytes);
        let encoded: [Vec<u8>; 11] = [
            text.to_uppercase().into(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            format!("{head}=\r\n{tail}").into(),
            format!("{head}\r\n {tail}").into(),
            format!("{}\r\n{}", &wrapped[..8], &wrapped[8..]).into(),
            BASE64URL_NOPAD.encode(bytes).into(),
            BASE32HEX_NOPAD.encode(bytes).to_lowercase().into(),
            HEXLOWER.encode(bytes).into(),
            bytes.iter().flat_map(|byte| format!("%{byte:02X}").into_bytes()).collect(),
            serde_json::to_vec(bytes).unwrap(),
        ];
        for bytes in encoded {
            let found = marks_in(&[b"\xff\0", &bytes[..]].concat(), &[mark, super::IMPORTED]);
            assert_eq!(found, [mark], "{}", String::from_utf8_lossy(&bytes));
        }
    }
}
