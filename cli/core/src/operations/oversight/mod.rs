//! The operations by which a person oversees the rest: approvals, undo, policy and audit.

automod::dir!(pub(super) "src/operations/oversight");
