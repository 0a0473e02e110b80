//! The operations on contacts.

automod::dir!(pub(super) "src/operations/contact");
