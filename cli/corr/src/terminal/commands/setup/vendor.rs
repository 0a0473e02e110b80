//! An account at Google or Microsoft, through an OAuth client that the person makes or through
//! Outlook Web. Each route is chosen by the person, and none ever stands in for another.

use std::path::Path;

use corr_core::config::{OUTLOOK_ORIGINS, Service, Vendor};
use corr_core::reply::Held;
use corr_core::{Error, Result};
use corr_discovery::Signal;
use corr_local::secrets;
use corr_lookup::Report;

use super::draft::Draft;
use super::{ask, guide};
use crate::terminal::commands::discover::explain;
use crate::terminal::{Stop, Terminal};

pub(super) struct Host<'a> {
    pub(super) vendor: Vendor,
    /// The domain of a work or school account. A personal account has none.
    pub(super) organisation: Option<&'a str>,
}

impl<'a> Host<'a> {
    pub(super) fn of(report: &'a Report) -> Option<Self> {
        let is_personal = report.verdict.family == "outlook-com"
            || report.verdict.signals.contains(&Signal::ConsumerDomain);
        let organisation = (!is_personal).then_some(report.domain.as_str());
        Some(Self { vendor: explain::vendor(report)?, organisation })
    }

    /// Microsoft's `common` would refuse an application that is for one kind of account.
    fn tenant(&self) -> Option<String> {
        (self.vendor == Vendor::Microsoft).then(|| self.organisation.unwrap_or("consumers").into())
    }

    /// A private authority serves the look-ups, and never a vendor.
    fn start(&self, draft: Draft) -> Draft {
        Draft { provider: Some(self.vendor), tenant: self.tenant(), ca_file: None, ..draft }
    }

    /// What to run without a terminal, with capitals for the client.
    pub(super) fn advice(&self, draft: Draft, report: &Report) -> String {
        let is_google = self.vendor == Vendor::Google;
        let (client_file, client_id) =
            (is_google.then(|| "FILE".into()), (!is_google).then(|| "ID".into()));
        let draft = Draft { client_file, client_id, ..self.start(draft) };
        format!(
            "Run it in a terminal, or make an OAuth client as docs/sign-in.md shows, and run\n  \
             `{}`\nand `corr login {}`. Add --grant-helper PROGRAM where there is no keyring.",
            draft.command(report),
            draft.name
        )
    }

    /// Whether the person wants Gmail over IMAP, which is then set up like any other server.
    pub(super) async fn prefers_password(&self, terminal: &Terminal) -> Result<bool, Stop> {
        if self.vendor != Vendor::Google {
            return Ok(false);
        }
        terminal.printer.note(guide::GOOGLE_ROUTES)?;
        Ok(ask::is_second().await?)
    }

    /// Whether the person wants Outlook Web.
    pub(super) async fn prefers_browser(&self, terminal: &Terminal) -> Result<bool, Stop> {
        if self.vendor != Vendor::Microsoft {
            return Ok(false);
        }
        terminal.printer.note(guide::GRAPH_OR_WEB)?;
        Ok(ask::is_second().await?)
    }

    /// The account on Outlook Web. Discovery knows a personal domain better than its name tells.
    pub(super) fn in_browser(&self, draft: Draft) -> Draft {
        let [work, _, personal] = OUTLOOK_ORIGINS;
        let url = Some(if self.organisation.is_some() { work } else { personal }.into());
        Draft { provider: Some(Vendor::OutlookWeb), url, ca_file: None, ..draft }
    }

    /// From the choice of services to the preview of the account.
    pub(super) async fn propose(
        &self,
        terminal: &Terminal,
        draft: Draft,
    ) -> Result<(String, Held), Stop> {
        let mut draft = Draft { services: self.services(terminal).await?, ..self.start(draft) };
        // It comes first, so that nobody makes a client that this machine cannot use.
        if let Some(cause) = secrets::keyring_obstacle().await {
            let note = format!("\nThe sign-in cannot go into a keyring here: {cause}.");
            terminal.printer.note(&format!("{note}\n{}", guide::HELPER))?;
            let hint = "Type the helper's path, and its arguments if it has any.";
            draft.grant_helper = Some(ask::command("The helper, or nothing to stop:", hint).await?);
        }
        let is_work = self.organisation.is_some();
        if self.vendor == Vendor::Google {
            terminal.printer.note(&guide::google_project(&draft.services, is_work))?;
            while !ask::confirm("Is the app published, or Internal?", false).await? {
                terminal.printer.note(guide::GOOGLE_TESTING)?;
                if ask::confirm("Stay in testing, and sign in every week?", false).await? {
                    break;
                }
            }
            terminal.printer.note(guide::GOOGLE_CLIENT)?;
        } else {
            terminal.printer.note(&guide::entra_application(is_work))?;
        }
        // `account.add` is the one judge of a client, so its refusal leads back to the question.
        loop {
            self.client(&mut draft).await?;
            match super::preview(terminal, &draft).await {
                Err(Stop::Failed(error)) => terminal.printer.fail(&error),
                other => return Ok((draft.name, other?)),
            };
        }
    }

    async fn services(&self, terminal: &Terminal) -> Result<Vec<Service>, Stop> {
        let usual = self.vendor.facts().services;
        let mut offered = usual.to_vec();
        terminal.printer.note(&format!("\ncorr can use these services: {}.", words(usual)))?;
        if self.vendor == Vendor::Microsoft && self.organisation.is_some() {
            offered.extend([Service::Chat, Service::Channels, Service::Files]);
            terminal.printer.note(guide::TEAMS)?;
        }
        let question = format!("Which do you want? [{}]", words(usual));
        let mut services = ask::until(&question, |typed| read(typed, &offered, usual)).await?;
        if self.vendor == Vendor::Microsoft && services[0] == Service::Mail {
            terminal.printer.note(guide::MICROSOFT_ROUTES)?;
            if ask::is_second().await? {
                services[0] = Service::Imap;
            }
        }
        Ok(services)
    }

    async fn client(&self, draft: &mut Draft) -> Result<()> {
        if self.vendor == Vendor::Google {
            // What was typed is never repeated: it may be the secret itself.
            let exists = |typed: &str| {
                ask::path(typed).ok().filter(|path| Path::new(path).is_file()).ok_or_else(|| {
                    Error::usage("there is no such file")
                        .hint("Type the path of the download, or drag it here.")
                })
            };
            let file = ask::or_stop("The JSON file, or nothing to stop:", exists).await?;
            draft.client_file = Some(file);
            return Ok(());
        }
        let question = "Application (client) ID, or nothing to stop:";
        draft.client_id = Some(ask::or_stop(question, |typed| Ok(typed.to_owned())).await?);
        if let Some(domain) = self.organisation {
            let read = |typed: &str| Ok(if typed.is_empty() { domain } else { typed }.to_owned());
            let question = format!("Directory (tenant) ID or domain [{domain}]:");
            draft.tenant = Some(ask::until(&question, read).await?);
        }
        Ok(())
    }
}

fn words(services: &[Service]) -> String {
    services.iter().map(|service| service.word()).collect::<Vec<_>>().join(", ")
}

/// At least one service, in the order of `offered`.
fn read(typed: &str, offered: &[Service], usual: &[Service]) -> Result<Vec<Service>> {
    let mut wanted = Vec::new();
    for word in typed.split([',', ' ', '\t']).filter(|word| !word.is_empty()) {
        let found = offered.iter().find(|service| service.word().eq_ignore_ascii_case(word));
        wanted.push(*found.ok_or_else(|| {
            Error::usage("this account has no such service")
                .hint(format!("Choose from {}.", words(offered)))
        })?);
    }
    if wanted.is_empty() {
        return Ok(usual.to_vec());
    }
    if wanted.iter().any(|service| service.adds_to_chat()) {
        wanted.push(Service::Chat);
    }
    Ok(offered.iter().copied().filter(|service| wanted.contains(service)).collect())
}
