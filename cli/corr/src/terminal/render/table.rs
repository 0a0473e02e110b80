//! Tables of one line a row, cut to the terminal's width.

use comfy_table::{ColumnConstraint, Row, Table, Width, presets};

use super::{DIM, paint};

const GAP: u16 = 2;

/// The width to fit: the terminal's, or `COLUMNS`. A pipe gets whole lines.
pub(crate) fn width() -> Option<u16> {
    let of_terminal = terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
    of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|width| *width > 0)
}

pub(super) struct Column {
    pub(super) heading: String,
    pub(super) cells: Vec<String>,
    /// How narrow it may be cut. `None` keeps it whole.
    pub(super) least: Option<u16>,
}

/// Like [`lines`], leaving out the columns with these headings one by one until the rest fit. If
/// they never do, it gives only the first column's cells.
pub(super) fn narrowed(mut columns: Vec<Column>, dispensable: &[&str]) -> Vec<String> {
    let mut dispensable = dispensable.iter();
    loop {
        match (lines(&columns), dispensable.next()) {
            (Some(lines), _) => return lines,
            (None, Some(heading)) => columns.retain(|column| column.heading != *heading),
            (None, None) => return columns.into_iter().take(1).flat_map(|c| c.cells).collect(),
        }
    }
}

/// The heading's line, then each row's, or `None` if the columns do not fit side by side.
pub(super) fn lines(columns: &[Column]) -> Option<Vec<String>> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_truncation_indicator("…");
    for line in 0..=columns.first()?.cells.len() {
        let mut row = Row::from(columns.iter().map(|column| match line {
            0 => &column.heading,
            _ => &column.cells[line - 1],
        }));
        row.max_height(1);
        table.add_row(row);
    }
    let mut widths = table.column_max_content_widths();
    if let Some(width) = width() {
        let total =
            |widths: &[u16]| widths.iter().map(|w| usize::from(*w) + usize::from(GAP)).sum();
        for wanted in &mut widths {
            *wanted = width.saturating_add(1).min(*wanted);
        }
        let total: usize = total(&widths);
        for _ in usize::from(width) + usize::from(GAP)..total {
            // Whichever has the most to spare, for its least width, gives way.
            let yielding = widths.iter_mut().zip(columns).filter_map(|(width, column)| {
                let least = column.least.filter(|least| *width > *least)?;
                Some((u32::from(*width) * 100 / u32::from(least), width))
            });
            *yielding.max_by_key(|(spare, _)| *spare)?.1 -= 1;
        }
    }
    for (column, width) in table.column_iter_mut().zip(widths) {
        // A delimiter that never occurs cuts at the column's edge instead of between words.
        column.set_padding((0, GAP)).set_delimiter('\0');
        column.set_constraint(ColumnConstraint::Absolute(Width::Fixed(width.saturating_add(GAP))));
    }
    let mut lines: Vec<_> = table.lines().map(|line| line.trim_end().to_owned()).collect();
    lines[0] = paint(DIM, &lines[0]);
    Some(lines)
}
