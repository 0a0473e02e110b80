//! The operations on chat.

automod::dir!(pub(super) "src/operations/chat");
