//! `corr monitor`. Only `events` and `ack` have a tool: every consent is the person's to give.

automod::dir!(pub(super) "src/operations/monitor");
