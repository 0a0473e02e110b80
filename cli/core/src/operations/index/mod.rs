//! `corr index`

mod enable;
mod purge;
mod status;

pub(super) use enable::Enable;
pub(super) use purge::Purge;
pub(super) use status::Status;

use super::prelude::*;
use crate::mail::index::Report;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    account: String,
    #[serde(flatten)]
    report: Report,
}
