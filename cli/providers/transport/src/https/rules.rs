//! What some clients refuse, beyond what all of them do.

use corr_core::{Code, Error, Result};
use url::Url;

use super::request::host;
use super::{Response, is_plain};

#[derive(Clone, Copy, Default)]
pub(super) struct Rules {
    pub(super) refuses_redirects: bool,
    /// Its addresses are public and pinned, and its answers are not compressed.
    pub(super) is_self_hosted: bool,
    pub(super) pauses_by_path: bool,
}

impl Rules {
    /// The part of the server that a `Retry-After` from `url` speaks for.
    pub(super) fn part(self, url: &Url) -> &str {
        if self.pauses_by_path { url.path() } else { "" }
    }

    pub(super) fn check_redirect(self, response: &Response) -> Result<()> {
        if !(self.refuses_redirects && response.redirect().is_some()) {
            return Ok(());
        }
        Err(Error::new(Code::Denied, format!("{} answers with a redirect", host(&response.url)))
            .hint("It was not followed. Check the account's URL and its token."))
    }

    pub(super) fn check_coding(self, response: &Response) -> Result<()> {
        let is_only =
            |name, plain| response.headers.get_all(name).iter().all(|coding| is(coding, plain));
        if !self.is_self_hosted
            || is_only("content-encoding", "identity") && is_only("transfer-encoding", "chunked")
        {
            return Ok(());
        }
        Err(Error::new(Code::Denied, format!("{} sent a compressed answer", host(&response.url)))
            .hint("It was not read. The server must honour `Accept-Encoding: identity`."))
    }
}

fn is(field: &hyper::header::HeaderValue, word: &str) -> bool {
    field.as_bytes().eq_ignore_ascii_case(word.as_bytes())
}

pub(super) fn check_self_hosted(url: &Url) -> Result<()> {
    let name = url.domain().map(|name| name.trim_end_matches('.'));
    let fault = if !is_plain(url) || url.query().is_some() || url.fragment().is_some() {
        "must be HTTPS, without a user name, a password or a query"
    } else if name.is_none() {
        "must name its host, not give an IP address"
    } else if name.is_some_and(|name| !name.contains('.') || name.ends_with(".localhost")) {
        "must name a host on the open internet"
    } else {
        return Ok(());
    };
    Err(Error::new(Code::Config, format!("the server's URL {fault}"))
        .hint("Give one such as https://chat.example.org."))
}

#[cfg(test)]
mod tests {
    use corr_test_support::Secret;
    use futures_util::FutureExt;

    use super::super::{Client, Request};
    use super::*;

    /// There is no runtime here, so nothing could be resolved or dialled.
    #[test]
    fn a_self_hosted_client_has_one_named_authority() {
        let token = Secret::new("token");
        let client = |url: &str| Client::self_hosted(&url.parse().unwrap(), token.login(""));
        let unfit = "https://11.0.0.1 https://[2a00::1] https://0xb.0.0.1 https://localhost. \
                     https://a.localhost https://intranet http://a.example https://me@a.example \
                     https://a.example?token";
        for url in unfit.split(' ') {
            assert_eq!(client(url).err().map(|error| error.code), Some(Code::Config), "{url}");
        }
        let client = client("https://a.example").unwrap();
        let others = "https://b.example https://b.a.example https://a.example:8443 \
                      http://a.example https://me@a.example";
        for url in others.split(' ').map(|url| url.parse::<Url>().unwrap()) {
            let socket = client.websocket(&url, 1).now_or_never().unwrap().err();
            let read = client.read(Request::get(url)).now_or_never().unwrap().err();
            assert_eq!([socket, read].map(|error| error.unwrap().code), [Code::Denied; 2]);
        }
        assert_eq!(token.reveals(), 0);
    }
}
