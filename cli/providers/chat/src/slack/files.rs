//! The one origin that holds a workspace's private files.

use corr_core::route::Login;
use corr_core::{Code, Error, Result};
use corr_transport::https::{Client, Request, is_plain};
use url::Url;

use crate::provider::FILE_BYTES;

pub(super) struct Files {
    origin: Url,
    /// Only it can give the token to this origin, and it can give it to no other.
    downloads: Client,
    /// It has no token.
    uploads: Client,
}

impl Files {
    pub(super) fn new(origin: Url, login: Login) -> Self {
        let downloads = super::client(&origin, Some(login));
        Self { downloads, uploads: super::client(&origin, None), origin }
    }

    pub(super) async fn download(&self, link: &str, media_type: &str) -> Result<Vec<u8>> {
        let url = self.below("/files-pri/", link).filter(|url| url.query().is_none());
        let request = Request::get(url.ok_or_else(elsewhere)?).most_bytes(FILE_BYTES);
        let response = self.downloads.read(request).await?.success()?;
        // Without the right to read it, the answer is a page to sign in on, and a 200.
        let is_page = |media_type: &str| media_type.to_ascii_lowercase().starts_with("text/html");
        if response.header("content-type").is_some_and(is_page) && !is_page(media_type) {
            return Err(Error::new(Code::SignInNeeded, "Slack does not give the token this file")
                .hint("Give the app the user scope files:read, and reinstall it."));
        }
        Ok(response.body)
    }

    pub(super) async fn upload(&self, link: &str, bytes: &[u8]) -> Result<()> {
        let url = self.below("/upload/", link).ok_or_else(elsewhere)?;
        let request = Request::new("POST", url).body("application/octet-stream", bytes);
        // Nobody sees the file before it is shared, so it does no harm to send it twice.
        self.uploads.read(request).await?.success().map(drop)
    }

    fn below(&self, folder: &str, link: &str) -> Option<Url> {
        let url = Url::parse(link).ok()?;
        // A server may decode these before it resolves the path.
        let path = url.path().to_ascii_lowercase().replace("%2e", ".");
        let may_climb =
            ["%2f", "%5c"].iter().any(|slash| path.contains(slash)) && path.contains("..");
        let is_there = url.origin() == self.origin.origin() && url.path().starts_with(folder);
        (is_plain(&url) && is_there && !may_climb).then_some(url)
    }
}

fn elsewhere() -> Error {
    Error::new(Code::Denied, "the file's link does not lead to Slack's own private files")
        .hint("Nothing was sent there. Open the message in Slack.")
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use corr_test_support::Secret;
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_link_elsewhere_fails_before_the_token_is_resolved() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let token = Secret::new("token");
        let files =
            Files::new(format!("https://localhost:{port}").parse().unwrap(), token.login(""));
        let links = "https://127.0.0.1:P/files-pri/a http://localhost:P/files-pri/a /files-pri/a \
                     https://a@localhost:P/files-pri/a https://localhost:P/files-pri/a?t=1 \
                     https://localhost:P/api/a https://localhost:P/files-pri/%2e%2e/api/a \
                     https://localhost:P/files-pri/%2e%2e%5capi https://localhost:P/upload-not/a";
        for link in links.split(' ').map(|link| link.replace('P', &port.to_string())) {
            // Without a runtime, nothing could be dialled either.
            assert_eq!(files.download(&link, "").now_or_never(), Some(Err(elsewhere())), "{link}");
            assert_eq!(files.upload(&link, b"").now_or_never(), Some(Err(elsewhere())), "{link}");
        }
        assert_eq!(token.reveals(), 0);
    }
}
