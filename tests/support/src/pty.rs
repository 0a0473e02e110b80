//! A program on a pseudo-terminal, with a test as the person in front of it.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

pub struct Pty {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    shown: Vec<u8>,
    /// How much of `shown` earlier waits have used up.
    seen: usize,
}

impl Pty {
    /// Runs `command` with only the variables that were set on it.
    pub fn start(command: &Command, columns: u16) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&keyboard).unwrap();
        let size = Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&keyboard, size).unwrap();
        let terminal = || File::from(pty::ioctl_tiocgptpeer(&keyboard, flags).unwrap());
        // Its own session, so that no prompt can go to the terminal that runs the tests.
        // Tests started in the background inherit an ignored Ctrl-C, which `env` undoes.
        let child = Command::new("/usr/bin/env")
            .args(["--default-signal=INT", "/usr/bin/setsid", "--ctty", "--wait"])
            .arg(command.get_program())
            .args(command.get_args())
            .env_clear()
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(command.get_current_dir().unwrap_or("/".as_ref()))
            .stdin(terminal())
            .stdout(terminal())
            .stderr(terminal())
            .spawn()
            .unwrap();
        let (mut output, (show, screen)) = (keyboard.try_clone().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            // Linux can report that the program has gone while its last words are on their way.
            // The next read then has them.
            while let Ok(count @ 1..) = output.read(&mut bytes).or_else(|_| output.read(&mut bytes))
                && show.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Self { child, keyboard, screen, shown: Vec::new(), seen: 0 }
    }

    fn read_more(&mut self) -> bool {
        let more = self.screen.recv_timeout(Duration::from_mins(1));
        more.map(|bytes| self.shown.extend(bytes)).is_ok()
    }

    /// All that has been read so far.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.shown).replace("\r\n", "\n")
    }

    /// Waits until `text` shows after whatever was last waited for.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        assert!(self.wait_for_any(&[text]).is_some(), "{text:?} never showed in:\n{}", self.text());
        self
    }

    /// The index of the text that shows first, or none if the program ends or falls silent.
    pub fn wait_for_any(&mut self, texts: &[&str]) -> Option<usize> {
        loop {
            let ends = texts.iter().enumerate().filter_map(|(index, text)| {
                let mut places = self.shown[self.seen..].windows(text.len());
                Some((places.position(|bytes| bytes == text.as_bytes())? + text.len(), index))
            });
            if let Some((end, index)) = ends.min() {
                self.seen += end;
                return Some(index);
            }
            if !self.read_more() {
                return None;
            }
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// The exit code, which a signal leaves none of, and all that was shown.
    pub fn finish(mut self) -> (Option<i32>, String) {
        while self.read_more() {}
        // One that hangs must fail its test, not hold it up.
        let closed = self.screen.try_recv() == Err(std::sync::mpsc::TryRecvError::Disconnected);
        assert!(closed, "it did not end:\n{}", self.text());
        (self.child.wait().unwrap().code(), self.text())
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
