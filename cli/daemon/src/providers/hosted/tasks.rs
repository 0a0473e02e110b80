//! Tasks at a vendor.

use std::sync::Arc;

use corr_core::Result;
use corr_core::account::Ports;
use corr_core::config::{Service, Vendor};
use corr_hosted_tasks::Tasks;

use super::Access;

pub(super) fn add(access: &Access, ports: &mut Ports) -> Result<()> {
    let login = || access.login(Service::Tasks);
    let tasks = Arc::new(match access.hosted.provider {
        Vendor::Google => Tasks::google(login()?),
        Vendor::Microsoft => Tasks::microsoft(access.graph(Service::Tasks)?),
        Vendor::Todoist => Tasks::todoist(login()?),
        Vendor::Ticktick => Tasks::ticktick(login()?),
        Vendor::TodoistMcp => Tasks::todoist_mcp(login()?),
        _ => return Ok(()),
    });
    ports.tasks = Some((tasks.clone(), tasks));
    Ok(())
}
