//! Mail at a vendor.

use corr_core::Result;
use corr_core::account::{MailPorts, Ports};
use corr_core::config::{Service, Vendor};
use corr_core::mail::ports::{MailReader, MailSender, MailWriter};
use corr_graph_mail::GraphMail;
use corr_outlook_web::OutlookMail;

use super::Access;
use crate::providers::mail::Made;

pub(super) fn add(access: &Access, ports: &mut Ports) -> Result<()> {
    ports.mail = match access.hosted.provider {
        Vendor::Microsoft => Some(all_ports(GraphMail::new(access.graph(Service::Mail)?))),
        Vendor::OutlookWeb => {
            let origin = access.hosted.outlook_origin().expect("the settings have been checked");
            Some(all_ports(OutlookMail::new(&origin, access.login(Service::Mail)?)))
        }
        _ => registered(access)?,
    };
    Ok(())
}

fn all_ports(provider: impl MailReader + MailWriter + MailSender + 'static) -> MailPorts {
    Made::new(provider).sends().ports().0
}

macro_rules! constructors {
    ($($(#[$help:meta])* $name:ident $(, mail: $mail:path)? => $facts:expr;)*) => {
        /// The ports of a vendor that needs only a login, and whose entry names their constructor.
        fn registered(access: &Access) -> Result<Option<MailPorts>> {
            Ok(match access.hosted.provider {
                $($(Vendor::$name => Some(all_ports($mail(access.login(Service::Mail)?))),)?)*
                _ => None,
            })
        }
    };
}

corr_core::vendors!(constructors);
