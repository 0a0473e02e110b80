//! Where a message's header begins and ends.

pub(super) fn starts_with_field(bytes: &[u8]) -> bool {
    let name =
        bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    let length = name.take(100).count();
    length > 0 && bytes[length..].starts_with(b":") && !bytes[length..].starts_with(b"://")
}

/// The place after the first empty line.
pub(super) fn body_start(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'\n', bytes).find_map(|at| match bytes[at + 1..] {
        [b'\n', ..] => Some(at + 2),
        [b'\r', b'\n', ..] => Some(at + 3),
        _ => None,
    })
}
