//! `corr query`: searches that are kept under a name.

automod::dir!(pub(super) "src/operations/query");
