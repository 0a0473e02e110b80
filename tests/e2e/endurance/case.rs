//! One write, and what the server may hold before, during and after it.

use crate::fixture::{Corr, Output};

pub(super) struct Route {
    pub(super) name: &'static str,
    pub(super) open: fn() -> Box<dyn Stage>,
}

/// An account, and its server as another program reaches it.
pub(super) trait Stage {
    fn corr(&self) -> &Corr;
    fn writes(&self) -> Vec<&'static str>;
    /// Clears away the last case, and plants what this write needs under a word that nothing else has.
    fn prepare(&self, write: &str, mark: &str) -> Case<'_>;
}

/// How often the marked thing is in each of its places.
pub(super) type Counts = Vec<usize>;

pub(super) struct Case<'a> {
    pub(super) line: String,
    pub(super) takes_key: bool,
    /// Whether a fault may leave what follows from it for the person to mend.
    pub(super) may_stop_halfway: bool,
    /// The write's own effect comes first, such as the mail at its recipient. What follows from it,
    /// such as the copy in Sent, comes after.
    look: Box<dyn Fn() -> Counts + 'a>,
    before: Counts,
    after: Counts,
}

impl<'a> Case<'a> {
    pub(super) fn new(line: String, after: &[usize], look: impl Fn() -> Counts + 'a) -> Self {
        let (before, after) = (look(), after.to_vec());
        assert_ne!(before[0], after[0], "{line} would change nothing");
        Self {
            line,
            takes_key: false,
            may_stop_halfway: false,
            look: Box::new(look),
            before,
            after,
        }
    }

    pub(super) fn keyed(self) -> Self {
        Self { takes_key: true, ..self }
    }

    /// Nothing is there more often than it should ever be, and what exists on both sides of the
    /// write is somewhere.
    fn sound(&self, story: &str) -> Counts {
        let (now, total) = ((self.look)(), |counts: &Counts| counts.iter().sum::<usize>());
        let Self { before, after, .. } = self;
        let context = format!("{before:?} became {now:?}, and should become {after:?}\n{story}");
        for ((now, before), after) in now.iter().zip(before).zip(after) {
            assert!(now <= before.max(after), "doubled: {context}");
            assert!(now >= before.min(after), "lost: {context}");
        }
        assert!(total(&now) >= total(before).min(total(after)), "lost: {context}");
        now
    }

    /// Holds what a command has said to what the server has.
    pub(super) fn judge(&self, said: Option<&Output>, story: &str) {
        let now = self.sound(story);
        let Some(said) = said else { return };
        let has_happened = now[0] == self.after[0];
        let is_true = match said.code {
            0 => now == self.after || (has_happened && has_warning(said)),
            1 => !has_happened,
            5 => true,
            6 => has_happened,
            _ => false,
        };
        assert!(is_true, "untrue: {:?} became {now:?}\n{story}", self.before);
    }

    /// After a repeat without any fault, the write has happened or is said to be in doubt.
    pub(super) fn judge_repeat(&self, said: &Output, story: &str) -> &'static str {
        let now = self.sound(story);
        let has_happened = now[0] == self.after[0];
        match said.code {
            5 => "in doubt",
            // Such as a second deletion, which finds nothing.
            0..=2 if now == self.after => "done",
            0 | 6 if has_happened && (said.code == 6 || has_warning(said)) => {
                "done, with a warning"
            }
            1 if has_happened && self.may_stop_halfway => "halfway",
            _ => panic!("unfinished: {:?} became {now:?}\n{story}", self.before),
        }
    }
}

fn has_warning(said: &Output) -> bool {
    said.json()["warnings"].as_array().is_some_and(|all| !all.is_empty())
}
