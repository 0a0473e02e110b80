//! `corr preference`: standing wishes that agents can read. Only `propose` has a tool.

automod::dir!(pub(super) "src/operations/preference");
