//! Signed-in connections, and reading through them in as few round trips as possible.

mod connection;
mod lanes;
mod pool;
mod sign_in;
mod tour;
mod visit;

pub(crate) use connection::{Connection, INBOX, Selection};
pub(crate) use pool::{Lease, Pool};
pub(crate) use visit::{Along, Query, Visit, Visited, messages_in};
