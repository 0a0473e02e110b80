//! One check's verdict, and what to do about it.

use corr_core::{Code, Error, text};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Passed,
    /// Things work, but deserve a look.
    Warning,
    Failed,
    /// It does not apply, or depends on a check that failed.
    Skipped,
}

#[derive(Serialize)]
pub(super) struct Finding {
    check: &'static str,
    /// The account or the agent host.
    subject: Option<String>,
    pub(super) verdict: Verdict,
    reason: String,
    pub(super) code: Option<Code>,
    fix: Option<String>,
}

/// A check whose verdict is still open.
#[derive(Clone, Copy)]
pub(super) struct Check<'a>(pub(super) &'static str, pub(super) Option<&'a str>);

impl Check<'_> {
    fn finding(self, verdict: Verdict, reason: &str, fix: Option<&str>) -> Finding {
        let (check, subject) = (self.0, self.1.map(str::to_owned));
        let (reason, fix) = (text::clean_line(reason), fix.map(text::clean_line));
        Finding { check, subject, verdict, reason, code: None, fix }
    }

    pub(super) fn passed(self, reason: &str) -> Finding {
        self.finding(Verdict::Passed, reason, None)
    }

    pub(super) fn skipped(self, reason: &str) -> Finding {
        self.finding(Verdict::Skipped, reason, None)
    }

    pub(super) fn warning(self, reason: &str, fix: &str) -> Finding {
        self.finding(Verdict::Warning, reason, Some(fix))
    }

    /// Only for an error in this program's own words: a server's could hold anything.
    pub(super) fn failed(self, error: &Error) -> Finding {
        let fix = error.hint.as_deref().unwrap_or("Put that right, and run `corr doctor` again.");
        let finding = self.finding(Verdict::Failed, &error.message, Some(fix));
        Finding { code: Some(error.code), ..finding }
    }
}

impl Finding {
    pub(super) fn lines(&self, is_demo: bool) -> String {
        let Self { check, reason, .. } = self;
        let verdict = serde_json::json!(self.verdict);
        let verdict = verdict.as_str().unwrap_or_default();
        let subject = self.subject.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let fix = self.fix.as_ref().map(|fix| format!("\n{:>20}  {fix}", "fix:"));
        let program = if is_demo { "`corr --demo " } else { "`corr " };
        let fix = fix.unwrap_or_default().replace("`corr ", program);
        format!("{verdict:<8} {check:<12} {subject}{reason}{fix}")
    }
}
