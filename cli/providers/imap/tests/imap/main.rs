//! The provider against real Dovecot, directly and behind a proxy that watches and disturbs it.

mod account;
mod connections;
mod folders;
mod order;
mod quirks;
mod reading;
mod searching;
mod sketches;
mod trips;
mod windows;
mod writing;
