//! The Authorization field, and what a 401 means.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use corr_core::route::{Login, Server};
use corr_core::{Code, Error, Result};
use data_encoding::BASE64;
use hyper::body::Bytes;
use hyper::header::{HeaderMap, HeaderValue};
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::{Mutex, MutexGuard};

use super::{Request, Response};

pub(super) struct SignIn {
    login: Login,
    is_bearer: AtomicBool,
    /// Whether the secret has worked. Until then there is one attempt at a time, since servers
    /// lock an account after a few refusals.
    proven: AtomicBool,
    refusals: AtomicUsize,
    alone: Mutex<()>,
}

/// One request's use of the login.
pub(super) struct Attempt<'a> {
    sign_in: &'a SignIn,
    is_bearer: bool,
    /// What the request was sent with.
    secret: OnceLock<SecretString>,
    has_renewed: bool,
    _alone: Option<MutexGuard<'a, ()>>,
}

impl SignIn {
    pub(super) fn new(login: Login) -> Self {
        let (is_bearer, proven) = (false.into(), false.into());
        Self { login, is_bearer, proven, refusals: 0.into(), alone: Mutex::new(()) }
    }

    fn is_browsers(&self) -> bool {
        self.login.secret.origin().is_some()
    }

    /// Requests that waited behind a refused one share its refusal.
    pub(super) async fn begin(&self, server: &Server) -> Result<Attempt<'_>> {
        let attempt = |is_bearer, alone| Attempt {
            sign_in: self,
            is_bearer,
            secret: OnceLock::new(),
            has_renewed: false,
            _alone: alone,
        };
        // A wrong token locks nobody out, so its requests need not wait for each other.
        if self.login.secret.is_token() {
            return Ok(attempt(true, None));
        }
        let refusals = self.refusals.load(SeqCst);
        let alone = Some(self.alone.lock().await).filter(|_| !self.proven.load(SeqCst));
        if self.refusals.load(SeqCst) != refusals {
            return Err(self.refusal(server));
        }
        // The scheme is remembered only for as long as it works.
        let is_bearer = alone.is_none() && self.is_bearer.load(SeqCst);
        Ok(attempt(is_bearer, alone))
    }

    fn refusal(&self, server: &Server) -> Error {
        // The server's words are left out, since they may echo the request and its password.
        let remedy = &self.login.remedy;
        if self.login.secret.is_token() {
            let message = format!("{server} refused the account's token");
            return Error::new(Code::SignInNeeded, message).hint(remedy);
        }
        let message = format!("{server} refused the user name or the password");
        Error::new(Code::SignInNeeded, message)
            .hint(format!("{remedy} Many providers want an app password or an API token."))
    }
}

impl Request {
    /// A form that holds secrets, and is overwritten once the request is over.
    pub fn secret_form(mut self, fields: &[(&str, &str)]) -> Self {
        // Room for every byte escaped, so that growing leaves no copy behind.
        let room = fields.iter().map(|(name, value)| 3 * (name.len() + value.len()) + 2).sum();
        let mut form = url::form_urlencoded::Serializer::new(String::with_capacity(room));
        self.body = Bytes::from_owner(Zeroizing::new(form.extend_pairs(fields).finish()));
        self.header("content-type", "application/x-www-form-urlencoded")
    }
}

impl Attempt<'_> {
    /// Call it only with a verified connection in hand.
    pub(super) async fn field(&self) -> Result<HeaderValue> {
        let Login { user, secret, .. } = &self.sign_in.login;
        let secret = secret.reveal().await?;
        self.secret.set(secret.clone()).ok();
        let text = Zeroizing::new(if self.sign_in.is_browsers() {
            secret.expose_secret().to_owned()
        } else if self.is_bearer {
            ["Bearer ", secret.expose_secret()].concat()
        } else {
            let pair = Zeroizing::new([user, ":", secret.expose_secret()].concat());
            ["Basic ", &Zeroizing::new(BASE64.encode(pair.as_bytes()))].concat()
        });
        self.sensitive(&text)
    }

    /// Adds the fields that go with the secret which [`Self::field`] gave.
    pub(super) fn accompany(&self, fields: &mut HeaderMap) -> Result<()> {
        let source = &self.sign_in.login.secret;
        for (name, value) in self.secret.get().into_iter().flat_map(|sent| source.companions(sent))
        {
            fields.insert(name, self.sensitive(value.expose_secret())?);
        }
        Ok(())
    }

    fn sensitive(&self, text: &str) -> Result<HeaderValue> {
        let mut field = HeaderValue::from_str(text).map_err(|_| {
            Error::new(Code::SignInNeeded, "the token holds a control character")
                .hint(&self.sign_in.login.remedy)
        })?;
        field.set_sensitive(true);
        Ok(field)
    }

    /// Says whether to ask again, now with a bearer token or with a new one (RFC 6750, section 3).
    pub(super) fn should_repeat(&mut self, server: &Server, response: &Response) -> Result<bool> {
        let sign_in = self.sign_in;
        // Outlook Web ends a session with 403, or with its own 440, as well. A 403 to a token that
        // its page has just used is about the request, and another sign-in would not help.
        let has_ended = sign_in.is_browsers()
            && (response.status == 440 || response.status == 403 && !self.has_renewed);
        if response.status != 401 && !has_ended {
            if response.is_success() {
                sign_in.is_bearer.store(self.is_bearer, SeqCst);
                sign_in.proven.store(true, SeqCst);
            }
            return Ok(false);
        }
        let sent = self.secret.take().filter(|_| !self.has_renewed);
        if sent.is_some_and(|token| sign_in.login.secret.renew(&token)) {
            self.has_renewed = true;
            return Ok(true);
        }
        let challenges = response.headers("www-authenticate").flat_map(|field| field.split(','));
        let mut schemes = challenges.filter_map(|challenge| challenge.split_whitespace().next());
        if !self.is_bearer && schemes.any(|scheme| scheme.eq_ignore_ascii_case("bearer")) {
            self.is_bearer = true;
            return Ok(true);
        }
        sign_in.proven.store(false, SeqCst);
        sign_in.refusals.fetch_add(1, SeqCst);
        sign_in.login.secret.refused();
        Err(sign_in.refusal(server))
    }
}
