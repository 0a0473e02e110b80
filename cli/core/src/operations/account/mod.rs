//! The operations on accounts. None of them is ever a tool.

automod::dir!(pub(super) "src/operations/account");
