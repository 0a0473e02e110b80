//! A Mattermost server, with a personal access token.

mod copyable;
mod directory;
mod events;
mod messages;
pub(crate) mod text;
mod writes;

use corr_core::route::Login;
use corr_core::{Code, Error, Result};
use corr_rest::{Api, Call, Complaint, Dialect, unusable};
use corr_transport::https::Client;
use serde_json::Value;
use url::{Position, Url};

use self::events::Watch;
use crate::json::Json;
use crate::memory::{Known, Memory};
use crate::provider::ANSWER_BYTES;

const VENDOR: &str = "Mattermost";
/// The server gives no more, whatever is asked for.
const PAGE: usize = 200;

static DIALECT: Dialect = Dialect {
    vendor: VENDOR,
    complaint: |body| Complaint {
        reason: body.text("id").into(),
        words: body.text("message").into(),
        trouble: None,
    },
    headers: &[],
    next_page: |_, _| None,
    at_once: 6,
};

pub(crate) struct Mattermost {
    api: Api,
    /// Its host and port. A server's own id would be its to choose.
    workspace: String,
    settings: Known<Value>,
    watch: Watch,
    memory: Memory,
}

impl Mattermost {
    pub(crate) fn new(url: &str, login: Login) -> Result<Self> {
        let mut base = Url::parse(url.trim()).map_err(|cause| {
            Error::new(Code::Config, format!("the server's URL cannot be read: {cause}"))
                .hint("Give one such as https://chat.example.org.")
        })?;
        let remedy = login.remedy.clone();
        let client = Client::self_hosted(&base, login)?;
        base.set_path("/api/v4");
        Ok(Self {
            workspace: base[Position::BeforeHost..Position::AfterPort].into(),
            api: Api::on(client, &DIALECT, base, remedy),
            settings: Known::default(),
            watch: Watch::default(),
            memory: Memory::default(),
        })
    }

    fn call(&self, method: &'static str, path: &[&str]) -> Call {
        self.api.call(method, path).most_bytes(ANSWER_BYTES)
    }

    fn get(&self, path: &[&str]) -> Call {
        self.call("GET", path)
    }

    async fn ask(&self, call: Call) -> Result<Value> {
        self.api.read(&call).await?.json()
    }

    async fn find(&self, call: Call, gone: fn() -> Error) -> Result<Value> {
        self.api.read(&call).await?.found(gone)?.json()
    }

    async fn list(&self, call: Call) -> Result<Vec<Value>> {
        match self.ask(call).await? {
            Value::Array(items) => Ok(items),
            Value::Null => Ok(Vec::new()),
            _ => Err(unusable(VENDOR)),
        }
    }
}
