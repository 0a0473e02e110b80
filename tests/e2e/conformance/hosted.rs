//! The fakes of Gmail, Microsoft Graph and Outlook Web as providers. What they send is delivered by
//! the rig. The last two are ways into the same mailbox.

use std::rc::Rc;

use corr_test_support::{Rig, Vendors};
use data_encoding::BASE64;
use serde_json::{Value, json};

use super::mail::text;
use super::providers::{Kept, Provider, Trait};
use crate::fixture::Corr;

pub(crate) type Gmail = Hosted<0>;
pub(crate) type Graph = Hosted<1>;
pub(crate) type OutlookWeb = Hosted<2>;

const PROVIDERS: [&str; 3] = ["google", "microsoft", "outlook-web"];

pub(crate) struct Hosted<const PROVIDER: usize> {
    vendors: Rc<Vendors>,
    address: String,
}

impl<const PROVIDER: usize> Hosted<PROVIDER> {
    const IS_GMAIL: bool = PROVIDER == 0;

    fn order(&self, name: &str, arguments: Value) -> Value {
        let fake = if Self::IS_GMAIL { "gmail" } else { "graph_mail" };
        self.vendors.order(&self.address, &format!("{fake}.{name}"), arguments)
    }
}

impl<const PROVIDER: usize> Provider for Hosted<PROVIDER> {
    fn open(rig: &Rig, address: &str) -> Self {
        let hosted = Self { vendors: Vendors::start().into(), address: address.into() };
        hosted.order("relay", json!({"lmtp": rig.dir.join("run/lmtp")}));
        hosted.order("alias", json!({"alias": "sales@example.test"}));
        hosted
    }

    fn beside(&self, address: &str) -> Option<Box<dyn Provider>> {
        Some(Box::new(Self { vendors: self.vendors.clone(), address: address.into() }))
    }

    fn route(&self) -> [&str; 2] {
        ["--provider", PROVIDERS[PROVIDER]]
    }

    fn connect(&self, corr: &Corr, rig: &Rig, name: &str, address: &str, flags: &[&str]) {
        let flags = [&["--services", "mail"], flags].concat();
        corr.add_hosted(name, &self.vendors, address, self.route()[1], &flags);
        // One check adds the rig under this name, and expects its certificate to be refused.
        let (folder, port) = (corr_transport::stand_in::folder(&corr.home()), rig.ports.imaps);
        std::fs::write(folder.join(format!("127.0.0.1_{port}")), port.to_string()).unwrap();
    }

    fn create_folder(&self, folder: &str) {
        self.order("create_folder", json!({"folder": folder}));
    }

    fn deliver(&self, folder: &str, raw: &[u8], flags: &str) {
        self.order("deliver", json!({"folder": folder, "raw": BASE64.encode(raw), "flags": flags}));
    }

    fn messages(&self, folder: &str) -> Vec<Kept> {
        let kept = |one: &Value| Kept {
            handle: text(&one["handle"]).into(),
            flags: serde_json::from_value(one["flags"].clone()).unwrap(),
            raw: BASE64.decode(text(&one["raw"]).as_bytes()).unwrap(),
        };
        self.order("messages", json!({"folder": folder}))
            .as_array()
            .unwrap()
            .iter()
            .map(kept)
            .collect()
    }

    fn set_flags(&self, folder: &str, handle: &str, flags: &str) {
        self.order("set_flags", json!({"folder": folder, "handle": handle, "flags": flags}));
    }

    fn expunge(&self, folder: &str, handle: &str) {
        self.order("expunge", json!({"folder": folder, "handle": handle}));
    }

    fn has(&self, wanted: Trait) -> bool {
        match wanted {
            Trait::SendsByItself => true,
            Trait::OwnFolderNames => !Self::IS_GMAIL,
            Trait::WholeWords
            | Trait::ThreadsBySubject
            | Trait::PinsSent
            | Trait::NoAnsweredMark
            | Trait::UncountedArchive
            | Trait::DecodesHeaders
            | Trait::FewReads
            | Trait::NamesNoRefusedRecipient => Self::IS_GMAIL,
        }
    }
}
