//! What the calendar operations share: the same rules for every provider, on top of the ports.
//!
//! Reads go through `agenda` and `pages`. A write is aimed by `target`, filled in by `fields`, and
//! planned, previewed and carried out by `writing`.

mod agenda;
mod clashes;
mod fields;
mod free;
mod ids;
mod invitation;
mod notices;
mod pages;
mod position;
mod present;
mod preview;
mod target;
mod timing;
mod undoing;
mod window;
mod writing;

pub(crate) use agenda::{Found, gather, occurrences};
pub(crate) use clashes::calendar_for;
pub(crate) use fields::{Fields, addresses};
pub(crate) use free::{WorkingHours, guests_busy, merged, without};
pub(crate) use invitation::{Mailed, is_mail_id};
pub(crate) use pages::{Pages, first_page};
pub(crate) use present::{details, stretch};
pub(crate) use target::Target;
pub(crate) use undoing::plan_revert;
pub(crate) use window::{Dates, Window};
pub(crate) use writing::{Intent, Remark};
