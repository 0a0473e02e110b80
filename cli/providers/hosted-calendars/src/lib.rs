//! Calendars at Google and Microsoft, there through Graph or Outlook Web.
//!
//! Start with `service.rs`, which says what a vendor supplies. Its items are read and changed as
//! iCalendar by the rules of every other store; `plan.rs` turns the outcome into steps, and
//! `writing.rs` carries them out.

mod checks;
mod global_id;
mod google;
mod graph;
mod kept;
mod outlook;
mod plan;
mod reading;
mod service;
mod writing;

use std::sync::Arc;

use corr_core::route::Login;
use corr_rest::Api;
use parking_lot::Mutex;
use url::Url;

use crate::service::{Calendar, Service};

/// The calendar ports of one account.
pub struct Calendars {
    service: Box<dyn Service>,
    /// The list as it was last seen.
    known: Mutex<Option<Vec<Calendar>>>,
}

impl Calendars {
    pub fn google(login: Login) -> Self {
        Self { service: Box::new(google::Google::new(login)), known: Mutex::default() }
    }

    pub fn graph(api: Arc<Api>) -> Self {
        Self { service: Box::new(graph::Graph { api }), known: Mutex::default() }
    }

    pub fn outlook_web(origin: &Url, login: Login) -> Self {
        Self { service: Box::new(outlook::OutlookWeb::new(origin, login)), known: Mutex::default() }
    }
}
