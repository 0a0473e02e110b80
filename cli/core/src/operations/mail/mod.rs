//! The operations on mail.

pub(super) mod draft;
pub(super) mod folder;

automod::dir!(pub(super) "src/operations/mail");
