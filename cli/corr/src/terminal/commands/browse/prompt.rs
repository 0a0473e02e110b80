//! What each key means in the relay, and what is shown for it. It holds nothing that was typed
//! into a field, and echoes only digits and the characters of a field that is no password.

use corr_core::browser::{Control, Event, Frame, Kind};
use corr_local::keyboard::Key;

const ERASE: &str = "\u{8} \u{8}";
const MOST_DIGITS: usize = 6;
/// What a line of the page's text starts with, and each further row of any line.
const MARGIN: &str = "  | ";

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
    /// The terminal's, if it is known.
    pub(super) width: Option<u16>,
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

    fn origin_of(&self, control: &Control) -> &str {
        let frame = self.frames.iter().find(|frame| frame.controls.contains(control));
        frame.map_or("", |frame| &frame.origin)
    }

    /// A field that is being typed in is not interrupted, unless it has gone.
    pub(super) fn show(&mut self, frames: Vec<Frame>) {
        (self.frames, self.has_news) = (frames, true);
        match &self.mode {
            Mode::Controls => self.ask(),
            Mode::Options(control) | Mode::Field { control, .. } => {
                let differs =
                    |now: &Control| now.kind != control.kind || now.options != control.options;
                if self.control(control.number).is_none_or(differs) {
                    self.lose_control();
                }
            }
            Mode::Discarding => {}
        }
    }

    pub(super) fn lose_control(&mut self) {
        self.digits.clear();
        // An option's number must not press the control that has the same.
        if matches!(self.mode, Mode::Field { .. } | Mode::Options(_)) {
            self.mode = Mode::Discarding;
            self.say("\nThe field has gone or changed. Press Enter to go on.");
        } else {
            self.say("\nThat control has gone.");
            self.ask();
        }
    }

    fn ask(&mut self) {
        if std::mem::take(&mut self.has_news) {
            let lines = self.frames.iter().flat_map(|frame| lines(frame, self.width));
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
                let row = |(option, at)| folded(&format!("  ({at}) {option}"), self.width);
                let options: String = options.map(row).collect();
                self.say(&format!("\n{options}Option: "));
                self.mode = Mode::Options(control);
                return None;
            }
            Kind::Text | Kind::Password => {
                let remark = if control.kind == Kind::Text { "" } else { " (not shown)" };
                // A long page pushes its origin off the screen.
                let origin = self.origin_of(&control);
                self.say(&format!("\nType in [{}] for {origin}{remark}: ", control.number));
                self.mode = Mode::Field { control, echoed: 0 };
            }
            _ => self.ask(),
        }
        Some(activate)
    }
}

/// Only the origin starts at the margin, so that a page cannot pass for another.
fn lines(frame: &Frame, width: Option<u16>) -> Vec<String> {
    let text = frame.lines.iter().map(|line| folded(&format!("{MARGIN}{line}"), width));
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
        folded(&format!("  [{number}] {kind}: {label}"), width)
    });
    [format!("\n{}\n", frame.origin)].into_iter().chain(text).chain(controls).collect()
}

/// Breaks a line before the terminal would, whose next row starts at the margin.
fn folded(line: &str, width: Option<u16>) -> String {
    // Terminals disagree on which other characters are wide.
    let cells = |text: &str| text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>();
    let (width, mut rows, mut used) = (width.map_or(usize::MAX, usize::from), String::new(), 0);
    for word in line.split_inclusive(' ') {
        let is_long = MARGIN.len() + cells(word) > width;
        for piece in word.split_inclusive(|_| is_long) {
            if used + cells(piece) > width {
                rows.extend(["\n", MARGIN]);
                used = MARGIN.len();
            }
            rows.push_str(piece);
            used += cells(piece);
        }
    }
    rows + "\n"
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
    fn a_page_gets_no_text_to_the_margin_and_a_field_names_its_origin() {
        let forged = format!("{}https://id.example.com and more", "\u{2800}".repeat(36));
        let (mut prompt, mut frames) = (Prompt::default(), page(1, Kind::Password));
        let options = vec![forged.clone()];
        frames[0].controls.push(Control {
            number: 2,
            kind: Kind::List,
            label: forged.clone(),
            options,
        });
        (frames[0].lines, prompt.width) = (vec![forged], Some(40));
        prompt.show(frames);
        let shown = typed(&mut prompt, "\n2\n\n").1;
        assert_eq!(shown.matches(" more\n").count(), 3, "{shown}");
        let is_kept_in = |row: &str| row.chars().count() <= 40 && !row.starts_with("https://id");
        assert!(shown.lines().all(is_kept_in), "{shown}");
        assert!(typed(&mut prompt, "1\n").1.ends_with("for https://example.org (not shown): "));
    }

    #[test]
    fn nothing_is_chosen_from_a_list_that_has_changed() {
        let list = |options: [&str; 2]| {
            let mut frames = page(1, Kind::List);
            frames[0].controls[0].options = options.map(String::from).into();
            frames
        };
        let mut prompt = Prompt::default();
        prompt.show(list(["No", "Yes"]));
        assert_eq!(typed(&mut prompt, "1\n1\n1\n").0, 1);
        prompt.show(list(["Yes", "No"]));
        assert_eq!(typed(&mut prompt, "1\n").0, 0);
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
