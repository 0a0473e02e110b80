//! The operations on tasks.

automod::dir!(pub(super) "src/operations/task");

use super::Need;
use crate::collection::Kind;

const TASKS: Need = Need::Collections(Kind::Task);
