//! Calendars at a vendor.

use std::sync::Arc;

use corr_core::Result;
use corr_core::account::Ports;
use corr_core::config::{Service, Vendor};
use corr_hosted_calendars::Calendars;

use super::Access;

pub(super) fn add(access: &Access, ports: &mut Ports) -> Result<()> {
    let calendars = Arc::new(match access.hosted.provider {
        Vendor::Google => Calendars::google(access.login(Service::Calendar)?),
        Vendor::Microsoft => Calendars::graph(access.graph(Service::Calendar)?),
        Vendor::OutlookWeb => {
            let origin = access.hosted.outlook_origin().expect("the settings have been checked");
            Calendars::outlook_web(&origin, access.login(Service::Calendar)?)
        }
        _ => return Ok(()),
    });
    ports.calendar = Some((calendars.clone(), calendars));
    Ok(())
}
