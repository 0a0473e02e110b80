//! `corr index`

automod::dir!(pub(super) "src/operations/index");

use super::prelude::*;
use crate::mail::index::Report;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    account: String,
    #[serde(flatten)]
    report: Report,
}
