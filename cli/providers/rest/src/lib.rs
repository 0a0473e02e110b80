//! What the vendors' JSON APIs have in common: calls, refusals, paging, batches and quotas.
//!
//! Start with [`Api`]. A [`Dialect`] says how one vendor does each of these; [`google`],
//! [`graph`] and [`outlook`] are those that several providers share.

mod answer;
mod api;
mod batch;
mod call;
pub mod google;
pub mod graph;
pub mod mail;
pub mod outlook;
mod quota;

pub use answer::{Answer, Complaint, Trouble, base64, list, text, unusable};
pub use api::{Api, Dialect, Paged};
pub use batch::Batching;
pub use call::Call;
pub use quota::Quota;
