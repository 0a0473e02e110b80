//! Tasks at Google, Microsoft, Todoist and TickTick, and through Todoist's MCP server.
//!
//! Start with `vendor.rs`, which says what each vendor's module does. [`Tasks`] implements the task
//! ports once, on top of that.

mod changes;
mod fields;
mod google;
mod intent;
mod microsoft;
mod reading;
mod ticktick;
mod todoist;
mod upstream;
mod vendor;
mod writing;

use std::sync::Arc;

use corr_core::collection::Collection;
use corr_core::route::Login;
use corr_rest::Api;
use parking_lot::Mutex;

pub struct Tasks {
    vendor: Box<dyn vendor::Vendor>,
    /// The lists as last seen.
    known: Mutex<Option<Vec<Collection>>>,
    snapshots: changes::Snapshots,
    /// Held while a task is made, so that a search for one never finds another.
    births: tokio::sync::Mutex<writing::Births>,
}

impl Tasks {
    pub fn google(login: Login) -> Self {
        Self::at(Box::new(google::Google::new(login)))
    }

    pub fn microsoft(graph: Arc<Api>) -> Self {
        Self::at(Box::new(microsoft::Microsoft(graph)))
    }

    pub fn todoist(login: Login) -> Self {
        Self::at(Box::new(todoist::Todoist::new(login)))
    }

    pub fn ticktick(login: Login) -> Self {
        Self::at(Box::new(ticktick::TickTick::new(login)))
    }

    pub fn todoist_mcp(login: Login) -> Self {
        Self::at(Box::new(upstream::Upstream::new(login)))
    }

    fn at(vendor: Box<dyn vendor::Vendor>) -> Self {
        let (known, snapshots, births) = Default::default();
        Self { vendor, known, snapshots, births }
    }
}
