//! The daemon as front ends meet it: its life, its connections, and whom it trusts.

mod connections;
mod later_pages;
mod lifecycle;
mod tls;
