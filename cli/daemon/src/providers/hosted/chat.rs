//! Chat at a vendor.

use std::sync::Arc;

use corr_chat::Chat;
use corr_core::Result;
use corr_core::account::Ports;
use corr_core::config::{Service, Vendor};

use super::Access;

pub(super) fn add(access: &Access, ports: &mut Ports) -> Result<()> {
    let (hosted, login) = (access.hosted, access.login(Service::Chat)?);
    let chat = Arc::new(match hosted.provider {
        Vendor::Slack => Chat::slack(hosted.url.as_deref(), login)?,
        Vendor::Mattermost => Chat::mattermost(hosted.url.as_deref().unwrap_or_default(), login)?,
        Vendor::Microsoft => {
            let files = hosted.has(Service::Files).then(|| access.login(Service::Files));
            Chat::teams(login, hosted.has(Service::Channels), files.transpose()?)
        }
        _ => return Ok(()),
    });
    ports.chat = Some((chat.clone(), chat));
    Ok(())
}
