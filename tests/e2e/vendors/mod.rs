//! The routes on vendors' own APIs: what their conformance suites do not cover. Start with
//! `account`.

pub(crate) mod account;
mod browser;
mod calendars;
mod chat;
mod contacts;
mod doctor;
mod mail;
mod outlook_web;
mod sign_in;
mod tasks;
