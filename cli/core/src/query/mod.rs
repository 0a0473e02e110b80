//! The query language: one syntax for every provider. [`parse`] reads it into a [`Filter`].

mod evaluate;
mod filter;
mod grammar;
mod operator;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

pub use evaluate::{fold, folded_header};
pub use filter::{Field, Filter, Place, Term};
pub use grammar::parse;
pub(crate) use grammar::parse_with_me;
