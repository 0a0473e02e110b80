//! One run of the browser, from opening Outlook until its page has signed in. Nothing is ever
//! typed or pressed here but what a person sends through the relay.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use corr_core::browser::{Event, Frame, Kind};
use corr_core::config::OUTLOOK_ORIGINS;
use corr_core::{Code, Error, Result};
use serde_json::json;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{sleep, timeout};
use url::Url;

use crate::authorization::Authorization;
use crate::pipe::{self, Paused, Pipe, Target};
use crate::screen::{Screen, unreachable};

const GLANCE: Duration = Duration::from_millis(250);
/// How long a page stays as it is before it counts as where the sign-in has ended up.
const SETTLED: Duration = Duration::from_secs(4);
/// A page that never holds still is shown all the same after this long.
const RESTLESS: Duration = Duration::from_secs(2);
/// A terminal asks every few seconds, so one that has been silent for this long is gone.
const ABANDONED: Duration = Duration::from_mins(1);
const FOR_A_PERSON: Duration = Duration::from_mins(15);
const FOR_A_RENEWAL: Duration = Duration::from_secs(90);

pub(crate) enum Mode {
    Window(BTreeMap<String, String>),
    Relay(Relay),
    /// Without a person: it succeeds only if the profile's cookies sign in by themselves.
    Renewal,
}

pub(crate) struct Relay {
    pub(crate) orders: mpsc::Receiver<Order>,
    /// The revision, and the frames.
    pub(crate) shown: watch::Sender<(u32, Vec<Frame>)>,
}

pub(crate) enum Order {
    StillHere,
    Send(u32, Event, oneshot::Sender<Result<()>>),
}

pub(crate) struct Visit<'a> {
    pub(crate) pipe: &'a Pipe,
    pub(crate) account: &'a str,
    pub(crate) origin: &'a Url,
}

pub(crate) fn ended() -> Error {
    Error::new(Code::SignInNeeded, "the sign-in to Outlook Web has ended")
}

impl Visit<'_> {
    pub(crate) async fn run(&self, mode: Mode, paused: Paused) -> Result<Authorization> {
        let page = self.prepare().await.map_err(|cause| {
            let cause = if cause == pipe::closed() { "it ended at once" } else { &cause.message };
            Error::local("start the browser", cause).hint(
                "Check that it starts on this desktop, and that no policy forbids its remote \
                 debugging. Without a desktop, add --terminal to `corr login`.",
            )
        })?;
        let patience = if matches!(mode, Mode::Renewal) { FOR_A_RENEWAL } else { FOR_A_PERSON };
        let attend = async {
            match mode {
                Mode::Window(_) => std::future::pending().await,
                Mode::Relay(relay) => self.relay(relay).await,
                Mode::Renewal => self.until_a_person_is_needed().await,
            }
        };
        tokio::select! {
            biased;
            found = self.listen(paused) => found,
            Err(error) = self.open(&page) => Err(error),
            Err(error) = self.until_astray() => Err(error),
            Err(error) = attend => Err(error),
            () = sleep(patience) => {
                let message = format!("Outlook did not open in {} seconds", patience.as_secs());
                Err(Error::new(Code::SignInNeeded, message))
            }
        }
    }

    /// Has the browser report the calls to Outlook's service, and no others. Gives an empty page.
    async fn prepare(&self) -> Result<String> {
        let calls = format!("{}owa/*", self.origin);
        let patterns = json!({ "patterns": [{ "urlPattern": calls, "requestStage": "Response" }] });
        self.pipe.call(None, "Fetch.enable", patterns).await?;
        // A page could otherwise leave files in the person's home, with no window to show it.
        self.pipe.call(None, "Browser.setDownloadBehavior", json!({ "behavior": "deny" })).await?;
        let blank = json!({ "url": "about:blank", "newWindow": true });
        let page = self.pipe.call(None, "Target.createTarget", blank).await?;
        self.pipe.attach(page["targetId"].as_str().unwrap_or_default()).await
    }

    async fn open(&self, page: &str) -> Result<()> {
        let outlook = json!({ "url": format!("{}mail/", self.origin) });
        // A server may ask the person for a password or a certificate before any page comes.
        let opened = self.pipe.wait(Some(page), "Page.navigate", outlook).await?;
        match opened["errorText"].as_str() {
            None | Some("" | "net::ERR_ABORTED") => Ok(()),
            Some(cause) => Err(unreachable(cause)),
        }
    }

    async fn listen(&self, mut paused: Paused) -> Result<Authorization> {
        while let Some(call) = paused.recv().await {
            // It is left paused, so that the page loads no mail into the profile.
            if let Some(authorization) = Authorization::of(&call, self.origin) {
                return Ok(authorization);
            }
            self.pipe.tell(
                None,
                "Fetch.continueRequest",
                json!({ "requestId": call["requestId"] }),
            );
        }
        Err(pipe::closed())
    }

    /// Ends when the window is closed, or Outlook stays at another of its origins.
    async fn until_astray(&self) -> Result<Infallible> {
        let others = OUTLOOK_ORIGINS.into_iter().filter(|other| !self.is_own(other));
        let mut on_course = Instant::now();
        loop {
            sleep(GLANCE).await;
            let mut pages = self.pipe.targets().await?;
            pages.retain(Target::is_page);
            if pages.is_empty() {
                return Err(pipe::closed());
            }
            let is_at = |origin: &&str| {
                pages.iter().all(|page| page.url.starts_with(&format!("{origin}/mail")))
            };
            match others.clone().find(is_at) {
                None => on_course = Instant::now(),
                Some(other) if on_course.elapsed() > 2 * SETTLED => {
                    let (name, message) = (self.account, format!("Outlook has moved to {other}"));
                    return Err(Error::new(Code::SignInNeeded, message).hint(format!(
                        "Run `corr account connect {name} --url {other}`, then `corr login {name}`."
                    )));
                }
                Some(_) => {}
            }
        }
    }

    fn is_own(&self, origin: &str) -> bool {
        self.origin.as_str().trim_end_matches('/') == origin
    }

    /// Ends when a sign-in page waits with a field or a button.
    async fn until_a_person_is_needed(&self) -> Result<Infallible> {
        let (mut screen, mut before, mut since) =
            (Screen::new(self.pipe), Vec::new(), Instant::now());
        loop {
            sleep(2 * GLANCE).await;
            let frames = screen.look().await?;
            let origin = frames.first().map_or("", |page| &page.origin).to_owned();
            let mut controls = frames.iter().flat_map(|frame| &frame.controls);
            let waits = controls.any(|control| control.kind != Kind::Link);
            if !waits || OUTLOOK_ORIGINS.contains(&&*origin) || frames != before {
                (before, since) = (frames, Instant::now());
            } else if since.elapsed() > SETTLED {
                return Err(ended());
            }
        }
    }

    async fn relay(&self, Relay { mut orders, shown }: Relay) -> Result<Infallible> {
        let (mut screen, mut before) = (Screen::new(self.pipe), Vec::new());
        let (mut heard, mut current) = (Instant::now(), Instant::now());
        while heard.elapsed() < ABANDONED {
            match timeout(GLANCE, orders.recv()).await {
                Ok(None) => break,
                Ok(Some(order)) => {
                    heard = Instant::now();
                    if let Order::Send(control, event, done) = order {
                        done.send(screen.send(control, event).await).ok();
                    }
                }
                Err(_) => {
                    let frames = screen.look().await?;
                    if frames == shown.borrow().1 {
                        current = Instant::now();
                    } else if !frames.is_empty()
                        && (frames == before || current.elapsed() > RESTLESS)
                    {
                        shown.send_modify(|page| *page = (page.0 + 1, frames.clone()));
                        current = Instant::now();
                    }
                    before = frames;
                }
            }
        }
        Err(Error::new(Code::SignInNeeded, "the terminal left before the sign-in was done"))
    }
}
