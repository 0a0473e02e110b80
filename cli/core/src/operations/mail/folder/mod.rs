//! The operations on folders.

automod::dir!(pub(in crate::operations) "src/operations/mail/folder");
