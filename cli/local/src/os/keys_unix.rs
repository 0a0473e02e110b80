//! The terminal's mode on Unix in which keys come one by one.

use std::io::{self, Read};

use rustix::stdio::stdin;
use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use rustix::termios::{tcgetattr, tcsetattr};

/// Holds the mode to go back to.
pub(crate) struct KeyMode(Termios);

/// Standard input without a buffer, which would hide keys from `poll`.
struct Unbuffered;

impl KeyMode {
    pub(crate) fn enter() -> io::Result<Self> {
        let before = tcgetattr(stdin())?;
        let mut mode = before.clone();
        mode.local_modes -=
            LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG | LocalModes::IEXTEN;
        mode.special_codes[SpecialCodeIndex::VMIN] = 1;
        mode.special_codes[SpecialCodeIndex::VTIME] = 0;
        tcsetattr(stdin(), OptionalActions::Flush, &mode)?;
        Ok(Self(before))
    }

    #[expect(unsafe_code, reason = "rustix is built without `poll`")]
    pub(crate) fn is_pressed_soon() -> bool {
        let mut input = libc::pollfd { fd: 0, events: libc::POLLIN, revents: 0 };
        // SAFETY: It is one valid entry.
        unsafe { libc::poll(&raw mut input, 1, 100) > 0 }
    }

    pub(crate) fn input() -> impl Read {
        Unbuffered
    }
}

impl Read for Unbuffered {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::read(stdin(), bytes)?)
    }
}

impl Drop for KeyMode {
    fn drop(&mut self) {
        tcsetattr(stdin(), OptionalActions::Flush, &self.0).ok();
    }
}
