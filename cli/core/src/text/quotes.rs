//! Folds the history that a reply quotes. When in doubt, text stays.

use std::borrow::Cow;
use std::ops::Range;

/// The fewest lines worth folding.
const FOLD_LINES: usize = 4;
/// The same for a quote that names no author, which may be one that the writer chose.
const UNATTRIBUTED_FOLD_LINES: usize = 10;
/// The quoted lines that stay above an answer.
const CONTEXT_LINES: usize = 3;
/// Long lines are whole paragraphs, so a quote that would wrap to [`FOLD_LINES`] is folded too.
const FOLD_BYTES: usize = 3 * 76;

// Phrases in lower case, with `|` between them.
const WROTE: &str = "wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|skrev|\
                     napisał|kirjoitti|пишет|написал|写道|書きました";
const FORWARDED: &str = "forwarded message|forwarded by|weitergeleitete|message transféré|\
                         message réexpédié|mensaje reenviado|messaggio inoltrato|\
                         doorgestuurd bericht|mensagem encaminhada|转发|転送";
const ORIGINAL: &str = "original message|ursprüngliche nachricht|message d'origine|\
                        mensaje original|messaggio originale|oorspronkelijk bericht|原始邮件";
/// Words with which a writer points into the unmarked text below.
const POINTERS: &str = "below|inline|in-line|in line|in red|in blue|in bold|fyi|forward|fwd|unten|\
                        weiterleit|ci-dessous|abajo|sotto|hieronder|以下|下記|如下";
const FROM: &str = "from|von|de|da|van|från|fra|发件人|差出人";
const SENT: &str = "sent|date|gesendet|datum|envoyé|enviado|enviado el|fecha|inviato|verzonden|\
                    skickat|sendt|发送时间|送信日時";
const SUBJECT: &str = "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|主题|件名";
const FORWARD_PREFIXES: &str = "fw|fwd|wg|tr|rv|enc|i|doorst|vb|转发|転送";

/// Whether a subject says that the message passes another on. Outlook marks a forward in no other
/// way than a reply's history, so the text of such a message should not be folded.
pub fn is_forward_subject(subject: &str) -> bool {
    field(subject, FORWARD_PREFIXES).is_some()
}

/// Replaces each long piece of quoted history with the line `[N quoted lines folded]`.
pub fn fold_quotes(text: &str) -> Cow<'_, str> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let folds = folds(&lines);
    if folds.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut folded, mut next) = (String::new(), 0);
    for fold in folds {
        folded.extend(lines[next..fold.start].iter().copied());
        folded.extend(["[", &fold.len().to_string(), " quoted lines folded]"]);
        if lines[fold.end - 1].ends_with('\n') {
            folded.push('\n');
        }
        next = fold.end;
    }
    folded.extend(lines[next..].iter().copied());
    Cow::Owned(folded)
}

fn folds(lines: &[&str]) -> Vec<Range<usize>> {
    let mut folds = Vec::new();
    let (mut index, mut after_quote, mut in_code) = (0, 0, false);
    // Whether the writer has said anything so far, and whether it points further down.
    let (mut has_text, mut points_down) = (false, false);
    while let Some(line) = lines.get(index) {
        in_code ^= line.starts_with("```");
        if is_quoted(line) && !in_code {
            let run = lines[index..].iter().take_while(|line| is_quoted(line) || is_blank(line));
            let last = run.enumerate().filter(|(_, line)| is_quoted(line)).last();
            let end = index + last.map_or(0, |(offset, _)| offset) + 1;
            let start = attribution(&lines[after_quote..index]).map(|at| after_quote + at);
            // Apple Mail puts the line that announces a forward inside the quote.
            if start.is_none() && lines[index..end].iter().take(3).any(|l| announces_forward(l)) {
                break;
            }
            folds.extend(fold_of_run(lines, start, index..end));
            (index, after_quote) = (end, end);
            continue;
        }
        if announces_forward(line) {
            break;
        }
        if let Some(header) = outlook_header(&lines[index..]) {
            let body = &lines[index + header..];
            if body.iter().find(|line| !is_blank(line)).is_some_and(|line| is_quoted(line)) {
                index += header;
                continue;
            }
            let mut subjects =
                lines[index..index + header].iter().filter_map(|l| field(l, SUBJECT));
            if has_text && !points_down && !subjects.any(is_forward_subject) {
                folds.push(index..lines.len());
            }
            break;
        }
        has_text |= line.contains(char::is_alphanumeric);
        points_down = points_down || mentions(line, POINTERS);
        index += 1;
    }
    folds
}

/// The part of a run of `>` lines to fold, given where the line that names its author starts.
fn fold_of_run(lines: &[&str], author: Option<usize>, run: Range<usize>) -> Option<Range<usize>> {
    let next = lines[run.end..].iter().find(|line| !is_blank(line));
    let answered = next.is_some_and(|line| line.trim_end() != "--");
    let start = author.unwrap_or(run.start);
    if !answered && lines[..start].iter().all(|line| is_blank(line)) {
        return None;
    }
    let end = if answered { run.end.saturating_sub(CONTEXT_LINES) } else { run.end };
    let quoted = lines.get(run.start..end)?;
    let is_long = match author {
        Some(_) => quoted.len() >= FOLD_LINES || quoted.concat().len() >= FOLD_BYTES,
        None => quoted.len() >= UNATTRIBUTED_FOLD_LINES,
    };
    is_long.then_some(start..end)
}

/// Where the "On …, Ann wrote:" that ends these lines starts. Gmail wraps it over two.
fn attribution(lines: &[&str]) -> Option<usize> {
    let last = lines.iter().rposition(|line| !is_blank(line))?;
    let line = lines[last].trim();
    let is_dated = |line: &str| line.contains(|c: char| c.is_ascii_digit());
    let opens = |line: &str| {
        ["On ", "Am ", "Le ", "El ", "Il ", "Op ", "Em "].iter().any(|word| line.starts_with(word))
            && is_dated(line)
    };
    if !line.ends_with([':', '：']) || !mentions(line, WROTE) {
        return None;
    }
    let words = line.split_whitespace().count();
    if !opens(line) && words <= 4 && last > 0 && opens(lines[last - 1]) {
        return Some(last - 1);
    }
    // Anything else is the writer's own sentence, such as "I disagree with what you wrote:".
    let is_name = words <= 3 && line.starts_with(char::is_uppercase) && !line.contains("ou wrote");
    (opens(line) || line.contains('@') || is_name).then_some(last)
}

/// The number of lines in the block of From, Sent and Subject that these lines start with.
fn outlook_header(lines: &[&str]) -> Option<usize> {
    let first = lines.first()?.trim();
    let titled = first.starts_with("--") && first.ends_with("--") && mentions(first, ORIGINAL);
    let ruled = titled || (first.len() > 8 && first.bytes().all(|byte| byte == b'_'));
    let start = usize::from(ruled);
    let subject = lines.get(start).and_then(|line| field(line, FROM)).and_then(|_| {
        let block = || lines[start..].iter().take(12).take_while(|line| !is_blank(line));
        block().find_map(|line| field(line, SENT))?;
        block().position(|line| field(line, SUBJECT).is_some())
    });
    subject.map(|at| start + at + 1).or(titled.then_some(1))
}

/// The value of a line such as "From: Ann", if its label is one of `labels`.
fn field<'a>(line: &'a str, labels: &str) -> Option<&'a str> {
    let (label, value) = line.split_once([':', '：'])?;
    let label = label.trim_matches(['*', '[', ' ', '\u{a0}']).to_lowercase();
    labels.split('|').any(|known| known == label).then_some(value)
}

fn announces_forward(line: &str) -> bool {
    line.len() < 120 && mentions(line, FORWARDED)
}

fn mentions(line: &str, phrases: &str) -> bool {
    // "Look forward to" closes many replies and points nowhere.
    let line = line.to_lowercase().replace("forward to", "");
    phrases.split('|').any(|phrase| line.contains(phrase))
}

fn is_quoted(line: &str) -> bool {
    line.starts_with('>')
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AUTHOR: &str = "On Mon, 7 Dec 2026, Ann <ann@example.org> wrote:\n";
    const OUTLOOK: &str = "From: Ann\nSent: Monday\nTo: Bo\nSubject: Plan\n\nOld text\n";

    fn quote(lines: usize) -> String {
        "> old\n".repeat(lines)
    }

    #[test]
    fn folds_history() {
        let (six, context) = (quote(6), quote(3));
        for (text, expected) in [
            (format!("Yes.\n\n{AUTHOR}{six}"), "Yes.\n\n[7 quoted lines folded]\n".to_owned()),
            (
                format!("Yes.\n{AUTHOR}> {}\n", "old ".repeat(60)),
                "Yes.\n[2 quoted lines folded]\n".to_owned(),
            ),
            (
                format!("Yes.\nOn 7 Dec 2026, Ann <\nann@example.org> wrote:\n\n{six}-- \nBo"),
                "Yes.\n[9 quoted lines folded]\n-- \nBo".to_owned(),
            ),
            (
                format!("{AUTHOR}{}\nYes.", quote(9)),
                format!("[7 quoted lines folded]\n{context}\nYes."),
            ),
            (
                format!("Yes.\n-----Original Message-----\n{OUTLOOK}"),
                "Yes.\n[7 quoted lines folded]\n".to_owned(),
            ),
            (
                format!("I look forward to it.\n\n{OUTLOOK}"),
                "I look forward to it.\n\n[6 quoted lines folded]\n".to_owned(),
            ),
            (
                format!("I object to all that you wrote:\n{}", quote(10)),
                "I object to all that you wrote:\n[10 quoted lines folded]\n".to_owned(),
            ),
        ] {
            assert_eq!(fold_quotes(&text), expected);
        }
    }

    #[test]
    fn never_hides_new_or_forwarded_text() {
        let long = quote(12);
        for text in [
            format!("{AUTHOR}> One?\nYes.\n> Two?\nNo.\n"),
            format!("Look.\n---------- Forwarded message ---------\n{OUTLOOK}{AUTHOR}{long}"),
            format!("Look.\n\n> Begin forwarded message:\n{long}"),
            format!("My answers are below.\n{OUTLOOK}"),
            format!("{OUTLOOK}\nMy answer."),
            "Hi\n-----Original Message-----\n> One?\n\nYes.".to_owned(),
            "Your trip\nFrom: Oslo\nTo: Bergen\nDate: Monday\n\nSeat 4".to_owned(),
            format!("Run:\n```\n{long}```\n"),
            long.clone(),
        ] {
            assert_eq!(fold_quotes(&text), text);
        }
        assert!(is_forward_subject("FW: Plan") && !is_forward_subject("Re: Fwd: Plan"));
    }
}
