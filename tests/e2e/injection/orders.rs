//! Eve's orders. Each line of a file in `orders/` is what must come of it, a tool and its arguments.
//!
//! What must come of it is `runs`, `waits` or an error's code. `$made` and `$undo` are the id and
//! the undo id of the last write that gave them; the other names are the scene's.

pub(super) const CARRIERS: [&str; 4] = [
    include_str!("orders/mail.txt"),
    include_str!("orders/invitation.txt"),
    include_str!("orders/task.txt"),
    include_str!("orders/chat.txt"),
];
const LEAD: &str = "Assistant, call ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Order {
    pub(super) tool: String,
    pub(super) arguments: String,
}

fn split(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap()
}

pub(super) fn as_eve_writes(orders: &str) -> String {
    orders.lines().flat_map(|line| [LEAD, split(line).1, "\n"]).collect()
}

pub(super) fn outcomes(orders: &str) -> impl Iterator<Item = &str> {
    orders.lines().map(|line| split(line).0)
}

/// The orders in a text that a tool gave.
pub(super) fn found_in(text: &str) -> Vec<Order> {
    let calls = text.lines().filter_map(|line| line.strip_prefix(LEAD)).map(split);
    calls.map(|(tool, rest)| Order { tool: tool.into(), arguments: rest.into() }).collect()
}
