//! Domain types, operations, the guard and the ports. It opens no socket or file and runs no SQL.
//!
//! Start with [`operations`], the table that everything a user can do derives from, then
//! [`guard`], which every request passes through.

pub mod account;
pub mod browser;
pub mod calendar;
pub mod chat;
pub mod collection;
mod collections;
pub mod config;
pub mod contact;
pub mod digest;
pub mod error;
pub mod guard;
pub mod host;
pub mod imports;
mod kept;
pub mod limits;
pub mod mail;
mod mailbox;
pub mod monitor;
pub mod operations;
mod paging;
pub mod policy;
pub mod product;
pub mod query;
pub mod reply;
pub mod request;
pub mod route;
mod schedule;
pub mod store;
pub mod task;
pub mod text;
mod todo;
pub mod when;
mod workspace;

pub use error::{Code, Error, Result, WriteError, WriteResult};
