//! What mail must do on every provider, as a script sees it: through `corr … --json`.
//!
//! Each check takes a [`Mail`] and runs once on each provider. To add a provider, implement
//! [`providers::Provider`] and add one line to `on_each_provider`.

/// Makes a test of each check for each provider, named like `check::maildir`.
macro_rules! on_each_provider {
    ($($check:ident),+ $(,)?) => {$(
        mod $check {
            on_each_provider!(@test $check, maildir, providers::Maildir);
            on_each_provider!(@test $check, dovecot, providers::Dovecot);
            on_each_provider!(@test $check, jmap, providers::Cyrus);
            on_each_provider!(@test $check, gmail, hosted::Gmail);
            on_each_provider!(@test $check, graph, hosted::Graph);
            on_each_provider!(@test $check, outlook_web, hosted::OutlookWeb);
        }
    )+};
    (@test $check:ident, $name:ident, $module:ident::$provider:ident) => {
        #[test]
        fn $name() {
            use $crate::conformance::{Mail, $module};
            super::$check(&Mail::on::<$module::$provider>());
        }
    };
}

mod accounts;
mod attachments;
mod drafts;
mod folders;
pub(crate) mod hosted;
mod listing;
mod mail;
mod organising;
pub(crate) mod providers;
mod queries;
mod reading;
mod sending;
mod threads;
mod undo;
mod watching;

use mail::Mail;
