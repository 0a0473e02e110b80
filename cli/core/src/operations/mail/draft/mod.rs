//! The operations on drafts.

automod::dir!(pub(in crate::operations) "src/operations/mail/draft");
