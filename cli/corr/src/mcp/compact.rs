//! What the rows of a list have in common is said once, since a model pays for every repetition.

/// Takes the entries that all of several items have out of each, and returns them.
pub(super) fn take_common<T: Clone + PartialEq>(items: &mut [Vec<T>]) -> Vec<T> {
    let [first, _, ..] = &*items else { return Vec::new() };
    let is_common = |entry: &&T| items.iter().all(|item| item.contains(entry));
    let common: Vec<_> = first.iter().filter(is_common).cloned().collect();
    for item in items {
        item.retain(|entry| !common.contains(entry));
    }
    common
}

/// The line that says something of all the items below it.
pub(super) fn of_all(common: &[String]) -> Option<String> {
    (!common.is_empty()).then(|| format!("All: {}", common.join(" ")))
}

/// A row: the words that begin it, and then its cells.
pub(super) fn row(start: String, notes: Vec<String>, cells: Vec<String>) -> String {
    let words = [vec![start], notes].concat().join(" ");
    [vec![words], cells].concat().join(" | ")
}

/// Pairs of a day and a row as lines, with each day once above its rows. A heading may have `said`
/// the first one.
pub(super) fn by_day(
    rows: impl Iterator<Item = (String, String)>,
    said: Option<String>,
) -> impl Iterator<Item = String> {
    let mut last = said;
    rows.flat_map(move |(day, row)| {
        let is_new = last.replace(day.clone()).is_none_or(|last| last != day);
        is_new.then_some(day).into_iter().chain([row])
    })
}
