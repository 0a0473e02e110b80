//! What each key means in the relay, and what is shown for it. It holds nothing that was typed
//! into a field, and echoes only digits and the characters of a field that is no password.

use corr_core::browser::{Control, Event, Frame, Kind};
use corr_local::keyboard::Key;

const ERASE: &str = "\u{8} \u{8}";
const MOST_DIGITS: usize = 6;

#[derive(Default)]
enum Mode {
    #[default]
    Controls,
    Options(Control),
    Field {
        control: Control,
        echoed: usize,
    },
    /// Up to the end of the line, which may be a password that has lost its field.
    Discarding,
}

#[derive(Default)]
pub(super) struct Prompt {
    frames: Vec<Frame>,
    has_news: bool,
    mode: Mode,
    digits: String,
    output: String,
}

impl Prompt {
    pub(super) fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output)
    }

    fn say(&mut self, text: &str) {
        self.output.push_str(text);
    }

    fn control(&self, number: u32) -> Option<&Control> {
        self.frames.iter().flat_map(|frame| &frame.controls).find(|it| it.number == number)
    }

    /// A field that is being typed in is not interrupted, unless it has gone.
    pub(super) fn show(&mut self, frames: Vec<Frame>) {
        (self.frames, self.has_news) = (frames, true);
        match &self.mode {
            Mode::Controls => self.ask(),
            Mode::Options(control) | Mode::Field { control, .. } => {
                if self.control(control.number).is_none_or(|now| now.kind != control.kind) {
                    self.lose_control();
                }
            }
            Mode::Discarding => {}
        }
    }

    pub(super) fn lose_control(&mut self) {
        if matches!(self.mode, Mode::Field { .. }) {
            self.mode = Mode::Discarding;
            self.say("\nThe field has gone. Press Enter to go on.");
        } else {
            self.say("\nThat control has gone.");
            self.digits.clear();
            self.ask();
        }
    }

    fn ask(&mut self) {
        if std::mem::take(&mut self.has_news) {
            let lines = self.frames.iter().flat_map(lines);
            self.output.extend(["\n".to_owned()].into_iter().chain(lines));
        }
        self.mode = Mode::Controls;
        self.say(&format!("\nNumber: {}", self.digits));
    }

    /// The event to send, if the key makes one.
    pub(super) fn press(&mut self, key: Key) -> Option<(u32, Event)> {
        match (&mut self.mode, key) {
            (Mode::Field { control, echoed }, Key::Character(character)) => {
                if control.kind == Kind::Text {
                    *echoed += 1;
                    self.output.push(character);
                }
                return Some((control.number, Event::Character(character)));
            }
            (Mode::Field { control, echoed }, Key::Backspace) => {
                self.output.push_str(if *echoed > 0 { ERASE } else { "" });
                *echoed = echoed.saturating_sub(1);
                return Some((control.number, Event::Backspace));
            }
            (Mode::Field { control, .. }, _) => {
                let submit = (key == Key::Enter).then_some((control.number, Event::Enter));
                self.ask();
                return submit;
            }
            (Mode::Discarding, Key::Enter) => self.ask(),
            (Mode::Discarding, _) | (_, Key::Tab | Key::Stop) => {}
            (_, Key::Enter) => return self.choose(),
            (_, Key::Backspace) => self.output.extend(self.digits.pop().map(|_| ERASE)),
            (_, Key::Character(digit @ '0'..='9')) if self.digits.len() < MOST_DIGITS => {
                self.digits.push(digit);
                self.output.push(digit);
            }
            (_, Key::Character(_)) => {
                let typed = std::mem::take(&mut self.digits).len();
                self.say(&ERASE.repeat(typed));
                self.say("\nChoose a field by its number first. Press Enter to go on.");
                self.mode = Mode::Discarding;
            }
        }
        None
    }

    fn choose(&mut self) -> Option<(u32, Event)> {
        let number = std::mem::take(&mut self.digits).parse::<u32>().ok();
        if let Mode::Options(list) = &self.mode {
            let index = number.and_then(|number| (number as usize).checked_sub(1));
            let index = index.filter(|index| *index < list.options.len());
            let chosen = index.map(|index| (list.number, Event::Choose(index)));
            self.say(if chosen.is_some() { "" } else { "\nNothing was chosen." });
            self.ask();
            return chosen;
        }
        let Some(control) = number.and_then(|number| self.control(number)).cloned() else {
            // Enter alone shows the page again.
            self.has_news |= number.is_none();
            self.say(if number.is_some() { "\nThe page has no such control." } else { "" });
            self.ask();
            return None;
        };
        let activate = (control.number, Event::Activate);
        match control.kind {
            Kind::List => {
                let options = control.options.iter().zip(1..);
                self.output.extend(options.map(|(option, at)| format!("\n  ({at}) {option}")));
                self.say("\nOption: ");
                self.mode = Mode::Options(control);
                return None;
            }
            Kind::Text | Kind::Password => {
                let remark = if control.kind == Kind::Text { "" } else { " (not shown)" };
                self.say(&format!("\nType in [{}]{remark}: ", control.number));
                self.mode = Mode::Field { control, echoed: 0 };
            }
            _ => self.ask(),
        }
        Some(activate)
    }
}

/// Only the origin starts at the margin, so that a page cannot pass for another.
fn lines(frame: &Frame) -> Vec<String> {
    let text = frame.lines.iter().map(|line| format!("  | {line}\n"));
    let controls = frame.controls.iter().map(|Control { number, kind, label, .. }| {
        let kind = match kind {
            Kind::Button => "button",
            Kind::Link => "link",
            Kind::Text => "field",
            Kind::Password => "password",
            Kind::Checked => "on",
            Kind::Unchecked => "off",
            Kind::List => "list",
        };
        format!("  [{number}] {kind}: {label}\n")
    });
    [format!("\n{}\n", frame.origin)].into_iter().chain(text).chain(controls).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(number: u32, kind: Kind) -> Vec<Frame> {
        let controls = vec![Control { number, kind, label: "Label".into(), options: vec![] }];
        vec![Frame { origin: "https://example.org".into(), lines: vec![], controls }]
    }

    /// How many events the keys make, and what they show.
    fn typed(prompt: &mut Prompt, keys: &str) -> (usize, String) {
        prompt.take_output();
        let keys =
            keys.chars().map(|key| if key == '\n' { Key::Enter } else { Key::Character(key) });
        (keys.filter_map(|key| prompt.press(key)).count(), prompt.take_output())
    }

    #[test]
    fn a_password_without_a_field_is_neither_shown_nor_sent() {
        let mut prompt = Prompt::default();
        prompt.show(page(2, Kind::Password));
        let (events, shown) = typed(&mut prompt, "ZQ2\n");
        assert!(events == 0 && !shown.contains(['Z', 'Q', '2']), "{shown}");

        typed(&mut prompt, "2\n");
        assert_eq!(typed(&mut prompt, "ZQ"), (2, String::new()));
        prompt.show(page(3, Kind::Text));
        assert_eq!(typed(&mut prompt, "3ZQ"), (0, String::new()));
        assert_eq!(typed(&mut prompt, "\n").0, 0);
        assert!(typed(&mut prompt, "3\nZQ").1.ends_with("ZQ"));
    }

    #[test]
    fn a_field_that_turns_into_a_password_echoes_no_more() {
        let mut prompt = Prompt::default();
        prompt.show(page(1, Kind::Text));
        typed(&mut prompt, "1\n");
        prompt.show(page(1, Kind::Password));
        assert_eq!(typed(&mut prompt, "ZQ"), (0, String::new()));
    }
}
