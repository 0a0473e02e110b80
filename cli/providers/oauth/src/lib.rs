//! OAuth sign-in and grants.
//!
//! Start with [`Grant`], which gives a provider its access token and renews it. An [`Attempt`] gets
//! a grant from the person. Each vendor's endpoints and dialect are in core's `vendors.rs`.

mod attempt;
mod authority;
mod explain;
mod grant;
mod identity;
mod redirect;
mod tokens;

pub use attempt::Attempt;
pub use grant::{Grant, settled, store_of};
