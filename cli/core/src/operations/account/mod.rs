//! The operations on accounts. None of them is ever a tool.

mod add;
mod browse;
mod check;
mod connect;
mod hosting;
mod list;
mod login;
mod logout;
mod remove;
mod rename;
mod show;

pub(super) use add::Add;
pub(super) use browse::Browse;
pub(super) use check::Check;
pub(super) use connect::Connect;
pub(super) use list::List;
pub(super) use login::Login;
pub(super) use logout::Logout;
pub(super) use remove::Remove;
pub(super) use rename::Rename;
pub(super) use show::Show;
