//! Mail on Gmail, Microsoft Graph and Outlook Web: what the conformance suite cannot show.

/// Makes a test of each check for each of the vendors in brackets.
macro_rules! on_each {
    (@test $vendor:ident [$(#[$attribute:meta])*] $check:ident) => {
        #[test]
        $(#[$attribute])*
        fn $vendor() {
            super::$check(&super::Mailbox::$vendor());
        }
    };
    (@tests [$($vendor:ident),+] $attributes:tt $check:ident) => {
        $(on_each!(@test $vendor $attributes $check);)+
    };
    ($vendors:tt $($(#[$attribute:meta])* $check:ident),+ $(,)?) => {$(
        mod $check {
            on_each!(@tests $vendors [$(#[$attribute])*] $check);
        }
    )+};
}

mod both;
mod faults;
mod gmail;
mod graph;
mod mailbox;
mod outlook_web;
mod trips;

use mailbox::Mailbox;
