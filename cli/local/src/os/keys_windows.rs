//! The console's mode on Windows in which keys come one by one.
#![expect(unsafe_code, reason = "Win32 has only a C interface")]

use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::{
    ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT, ENABLE_VIRTUAL_TERMINAL_INPUT,
    FlushConsoleInputBuffer, GetConsoleMode, INPUT_RECORD, KEY_EVENT, PeekConsoleInputW,
    ReadConsoleInputW, SetConsoleMode,
};
use windows_sys::Win32::System::Threading::WaitForSingleObject;

/// `VK_MENU`. Its release brings a character that was pasted, or typed by its number.
const ALT: u16 = 0x12;

/// Holds the mode to go back to.
pub(crate) struct KeyMode(u32);

impl KeyMode {
    pub(crate) fn enter() -> io::Result<Self> {
        let (console, mut before) = (io::stdin().as_raw_handle(), 0);
        let cooked = ENABLE_ECHO_INPUT
            | ENABLE_LINE_INPUT
            | ENABLE_PROCESSED_INPUT
            | ENABLE_VIRTUAL_TERMINAL_INPUT;
        // SAFETY: `before` is valid to write, and a wrong handle only fails the calls.
        let is_set = unsafe {
            GetConsoleMode(console, &raw mut before) != 0
                && SetConsoleMode(console, before & !cooked) != 0
        };
        if is_set { Ok(Self(before)) } else { Err(io::Error::last_os_error()) }
    }

    /// Drops an event that gives no character, such as a key's release, since a read would wait.
    pub(crate) fn is_pressed_soon() -> bool {
        let (console, mut count) = (io::stdin().as_raw_handle(), 0);
        let mut record = INPUT_RECORD::default();
        // SAFETY: There is room for one record, and every member of its union is plain numbers.
        unsafe {
            if WaitForSingleObject(console, 100) != 0
                || PeekConsoleInputW(console, &raw mut record, 1, &raw mut count) == 0
                || count == 0
            {
                return false;
            }
            let key = record.Event.KeyEvent;
            let is_key = u32::from(record.EventType) == KEY_EVENT;
            // A read passes over a line feed and Escape.
            let is_pressed = is_key
                && (key.bKeyDown != 0 || key.wVirtualKeyCode == ALT)
                && !matches!(key.uChar.UnicodeChar, 0 | 0x0a | 0x1b);
            if !is_pressed {
                ReadConsoleInputW(console, &raw mut record, 1, &raw mut count);
            }
            is_pressed
        }
    }

    pub(crate) fn input() -> impl Read {
        io::stdin()
    }
}

impl Drop for KeyMode {
    fn drop(&mut self) {
        let console = io::stdin().as_raw_handle();
        // SAFETY: These touch no memory of ours.
        unsafe {
            FlushConsoleInputBuffer(console);
            SetConsoleMode(console, self.0);
        }
    }
}
