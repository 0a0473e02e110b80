//! `corr import`

automod::dir!(pub(super) "src/operations/import");

use super::prelude::*;
use crate::imports::Import;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    #[serde(flatten)]
    import: Import,
    account: String,
}
