//! Keys from the terminal as they are pressed, none of them echoed.

use std::io::{self, Read};

use tokio::sync::mpsc;

use crate::os;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Backspace,
    Enter,
    Tab,
    /// Ctrl-C, Ctrl-D, or the end of input.
    Stop,
}

/// The terminal is as before once this is dropped, without what was typed and not yet read.
pub struct Keyboard {
    keys: mpsc::Receiver<Key>,
    _mode: os::KeyMode,
}

impl Keyboard {
    pub fn open() -> io::Result<Self> {
        let (mode, (sender, keys)) = (os::KeyMode::enter()?, mpsc::channel(256));
        std::thread::Builder::new().spawn(move || {
            let (mut decoder, mut bytes) = (Decoder::default(), [0; 8192]);
            // It never waits in a read, which would take a line from whoever asks next.
            while !sender.is_closed() {
                if !os::KeyMode::is_pressed_soon() {
                    decoder.escape = Escape::None;
                } else if !sender.is_closed() {
                    let Ok(count @ 1..) = os::KeyMode::input().read(&mut bytes) else { return };
                    for key in bytes[..count].iter().filter_map(|byte| decoder.key(*byte)) {
                        sender.blocking_send(key).ok();
                    }
                }
            }
        })?;
        Ok(Self { keys, _mode: mode })
    }

    pub async fn next(&mut self) -> Key {
        self.keys.recv().await.unwrap_or(Key::Stop)
    }
}

/// How far into the sequence of an arrow or function key the input is.
#[derive(Default, Clone, Copy)]
enum Escape {
    #[default]
    None,
    Begun,
    Within,
}

#[derive(Default)]
struct Decoder {
    escape: Escape,
    /// The bytes of a character so far.
    partial: Vec<u8>,
}

impl Decoder {
    fn key(&mut self, byte: u8) -> Option<Key> {
        match (std::mem::take(&mut self.escape), byte) {
            (_, 3 | 4) => return Some(Key::Stop),
            (_, 0x1b) => self.escape = Escape::Begun,
            (Escape::Begun, b'[' | b'O') | (Escape::Within, 0x20..0x40) => {
                self.escape = Escape::Within
            }
            (Escape::Begun | Escape::Within, _) => {}
            (_, b'\r' | b'\n') => return Some(Key::Enter),
            (_, b'\t') => return Some(Key::Tab),
            (_, 8 | 0x7f) => return Some(Key::Backspace),
            _ => return self.character(byte).filter(|c| !c.is_control()).map(Key::Character),
        }
        None
    }

    fn character(&mut self, byte: u8) -> Option<char> {
        if !matches!(byte, 0x80..0xc0) {
            self.partial.clear();
        }
        self.partial.push(byte);
        let character = match std::str::from_utf8(&self.partial) {
            Err(cut) if cut.error_len().is_none() => return None,
            text => text.ok().and_then(|text| text.chars().next()),
        };
        self.partial.clear();
        character
    }
}

#[cfg(test)]
mod tests {
    use super::Key::{Backspace, Character, Enter, Stop};
    use super::*;

    #[test]
    fn only_characters_and_a_few_keys_come_through() {
        let mut decoder = Decoder::default();
        let typed = b"a\x1b[1;5D\x1bOP\xc3\xa9\x01\xff\xc3b\x7f\r\x1b\x03";
        let keys: Vec<_> = typed.iter().filter_map(|byte| decoder.key(*byte)).collect();
        assert_eq!(keys, [Character('a'), Character('é'), Character('b'), Backspace, Enter, Stop]);
    }
}
