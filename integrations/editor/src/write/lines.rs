//! Adding and removing whole lines, each the exact inverse of the other.

use std::ops::Range;

use super::{Splice, Writer, spliced};

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(super) fn strip_newline(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n'))
}

impl Writer<'_> {
    pub(super) fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub(super) fn next_line(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |newline| offset + newline + 1)
    }

    pub(super) fn indent_at(&self, offset: usize) -> &str {
        indentation(&self.text[self.line_start(offset)..])
    }

    pub(super) fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        self.line_start(span.start)..self.next_line(span.end)
    }

    /// `offset` starts a line or ends the text. A text without a final newline stays without one.
    pub(super) fn lines_at(&self, offset: usize, lines: &[String]) -> Splice {
        let (body, newline) = (lines.join(self.newline), self.newline);
        let is_mid_line = self.line_start(offset) < offset;
        // A CR that ends the text would pair with a bare LF, and later be taken away with it.
        let gap = if self.text[..offset].ends_with('\r') { "\r\n" } else { newline };
        (offset..offset, if is_mid_line { format!("{gap}{body}") } else { body + newline })
    }

    pub(super) fn without_lines(&self, lines: Vec<Range<usize>>) -> String {
        let takes_open_line =
            !self.text.ends_with('\n') && lines.iter().any(|line| line.end == self.text.len());
        let text =
            spliced(self.text, lines.into_iter().map(|line| (line, String::new())).collect());
        strip_newline(&text).filter(|_| takes_open_line).unwrap_or(&text).to_owned()
    }
}
