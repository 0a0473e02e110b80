//! A front end's standing with the daemon: who calls, and from which time zone.

use corr_core::Result;
use corr_core::reply::Reply;
use corr_core::request::{Assent, Caller, Request};
use corr_daemon::Client;
use corr_daemon::crash::Role;
use corr_local::Home;
use serde_json::Value;

use crate::last_error;

pub(crate) struct Session {
    pub(crate) client: Client,
    pub(crate) caller: Caller,
}

pub(crate) struct Call<'a> {
    pub(crate) operation: &'a str,
    pub(crate) input: Value,
    pub(crate) account: Option<String>,
    pub(crate) assent: Assent,
}

impl<'a> Call<'a> {
    pub(crate) fn new(operation: &'a str, input: Value) -> Self {
        Self { operation, input, account: None, assent: Assent::None }
    }

    pub(crate) fn commit(token: &str, assent: Assent) -> Self {
        Self { assent, ..Self::new("commit", serde_json::json!({ "token": token })) }
    }
}

impl Session {
    pub(crate) fn new(home: Home, caller: Caller) -> Self {
        Self { client: Client::new(home), caller }
    }

    pub(crate) async fn call(
        &self,
        call: Call<'_>,
        progress: &(dyn Fn(usize, Option<usize>) + Sync),
    ) -> Result<Reply> {
        let Call { operation, input, account, assent } = call;
        let zone = corr_local::env::time_zone();
        let request = Request {
            caller: self.caller.clone(),
            operation: operation.into(),
            input,
            account,
            assent,
            zone,
        };
        let result = self.client.call(&request, progress).await;
        // The terminal notes the failure of a whole command instead.
        if let (Caller::Mcp { .. }, Some(code)) = (&self.caller, last_error::within(&result)) {
            last_error::note(self.client.home(), Role::Mcp, operation, code);
        }
        result
    }
}
