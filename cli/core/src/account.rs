//! A configured account, joined to its providers.

use std::sync::Arc;

use crate::calendar::ports::{CalendarReader, CalendarWriter};
use crate::chat::ports::{ChatReader, ChatWriter};
use crate::collection::{CollectionReader, CollectionWriter, Kind};
use crate::config::{AccountConfig, Source};
use crate::contact::ports::ContactReader;
use crate::guard::Approved;
use crate::imports::Imports;
use crate::mail::Address;
use crate::mail::index::SearchIndex;
use crate::mail::ports::{MailReader, MailSender, MailWriter};
use crate::mailbox::Correspondents;
use crate::operations::Need;
use crate::task::ports::{TaskReader, TaskWriter};
use crate::{Code, Error, Result, digest};

pub struct MailPorts {
    pub reader: Arc<dyn MailReader>,
    pub writer: Arc<dyn MailWriter>,
    pub sender: Option<Arc<dyn MailSender>>,
}

/// The providers of an account. It has those that its configuration gives it.
#[derive(Default)]
pub struct Ports {
    pub mail: Option<MailPorts>,
    pub calendar: Option<(Arc<dyn CalendarReader>, Arc<dyn CalendarWriter>)>,
    pub tasks: Option<(Arc<dyn TaskReader>, Arc<dyn TaskWriter>)>,
    pub contacts: Option<Arc<dyn ContactReader>>,
    pub chat: Option<(Arc<dyn ChatReader>, Arc<dyn ChatWriter>)>,
    pub index: Option<Arc<dyn SearchIndex>>,
}

pub struct Account {
    pub id: String,
    pub name: String,
    pub config: AccountConfig,
    /// The account's own address, then its aliases.
    pub(crate) identities: Vec<Address>,
    /// Names the mailbox behind the account. Message ids belong to it, so that pointing the account
    /// at another server cannot make them mean other messages.
    pub(crate) mailbox: String,
    pub(crate) correspondents: Correspondents,
    pub(crate) imports: Imports,
    // Private, so that a write can be reached only with an `Approved`.
    ports: Ports,
}

impl Account {
    pub fn new(name: &str, config: AccountConfig, ports: Ports) -> Result<Self> {
        let (id, identities) = (config.id(name), config.identities()?);
        let mailbox = place(&id, &config, &identities, Need::Mailbox);
        let correspondents = Correspondents::default();
        let (name, imports) = (name.to_owned(), Imports::None);
        Ok(Self { id, name, config, identities, mailbox, correspondents, imports, ports })
    }

    /// What [`Self::mailbox`] is to messages, for the items of a kind.
    pub(crate) fn place(&self, kind: Kind) -> String {
        place(&self.id, &self.config, &self.identities, Need::Collections(kind))
    }

    /// What [`Self::mailbox`] is to mail, for chat.
    pub(crate) fn chat_place(&self) -> String {
        place(&self.id, &self.config, &self.identities, Need::Chat) + "-chat"
    }

    fn port<'a, T>(&self, port: Option<&'a T>, need: Need) -> Result<&'a T> {
        port.ok_or_else(|| self.lacks(need))
    }

    /// The error for an operation that needs what the account does not have.
    pub(crate) fn lacks(&self, need: Need) -> Error {
        let (what, flags) = need.service();
        let is_apart = need.is_mail() || need == Need::Chat;
        let command = if is_apart { "add NAME".into() } else { format!("connect {}", self.name) };
        Error::new(Code::Unsupported, format!("account `{}` has no {what}", self.name)).hint(
            format!("In a terminal, run `corr setup`, or `corr account {command}` with {flags}."),
        )
    }

    pub(crate) fn reader(&self) -> Result<&dyn MailReader> {
        if let Imports::Twin(staged) = &self.imports {
            return Ok(&**staged);
        }
        Ok(&*self.port(self.ports.mail.as_ref(), Need::Mailbox)?.reader)
    }

    pub(crate) fn writer(&self, _: &Approved) -> Result<&dyn MailWriter> {
        Ok(&*self.port(self.ports.mail.as_ref(), Need::Mailbox)?.writer)
    }

    pub(crate) fn index(&self) -> Result<&dyn SearchIndex> {
        Ok(&**self.port(self.ports.index.as_ref(), Need::Mailbox)?)
    }

    pub(crate) fn calendar(&self) -> Result<&dyn CalendarReader> {
        Ok(&*self.port(self.ports.calendar.as_ref(), Need::Collections(Kind::Event))?.0)
    }

    pub(crate) fn calendar_writer(&self, _: &Approved) -> Result<&dyn CalendarWriter> {
        Ok(&*self.port(self.ports.calendar.as_ref(), Need::Collections(Kind::Event))?.1)
    }

    pub(crate) fn tasks(&self) -> Result<&dyn TaskReader> {
        Ok(&*self.port(self.ports.tasks.as_ref(), Need::Collections(Kind::Task))?.0)
    }

    pub(crate) fn task_writer(&self, _: &Approved) -> Result<&dyn TaskWriter> {
        Ok(&*self.port(self.ports.tasks.as_ref(), Need::Collections(Kind::Task))?.1)
    }

    pub(crate) fn contacts(&self) -> Result<&dyn ContactReader> {
        Ok(&**self.port(self.ports.contacts.as_ref(), Need::Collections(Kind::Contact))?)
    }

    pub(crate) fn chat(&self) -> Result<&dyn ChatReader> {
        Ok(&*self.port(self.ports.chat.as_ref(), Need::Chat)?.0)
    }

    pub(crate) fn chat_writer(&self, _: &Approved) -> Result<&dyn ChatWriter> {
        Ok(&*self.port(self.ports.chat.as_ref(), Need::Chat)?.1)
    }

    pub(crate) fn collections(&self, kind: Kind) -> Result<&dyn CollectionReader> {
        Ok(match kind {
            Kind::Event => self.calendar()?,
            Kind::Task => self.tasks()?,
            Kind::Contact => self.contacts()?,
        })
    }

    pub(crate) fn collection_writer(
        &self,
        kind: Kind,
        approved: &Approved,
    ) -> Result<&dyn CollectionWriter> {
        Ok(match kind {
            Kind::Event => self.calendar_writer(approved)?,
            Kind::Task => self.task_writer(approved)?,
            Kind::Contact => return Err(Error::new(Code::Unsupported, "contacts are only read")),
        })
    }

    fn mail_sender(&self) -> Option<&dyn MailSender> {
        self.ports.mail.as_ref()?.sender.as_deref()
    }

    pub(crate) fn sender(&self, _: &Approved) -> Result<&dyn MailSender> {
        self.mail_sender().ok_or_else(|| self.cannot_send())
    }

    /// Signs in to the server that the account sends through, if it has one.
    pub(crate) async fn check_sender(&self) -> Result<()> {
        match self.mail_sender() {
            Some(sender) => sender.check().await,
            None => Ok(()),
        }
    }

    pub(crate) fn cannot_send(&self) -> Error {
        let name = &self.name;
        Error::new(Code::Unsupported, format!("account `{name}` has no server to send through"))
            .hint(format!(
                "Add it again with --smtp URL, or set `smtp` under [accounts.{name}.mail]."
            ))
    }

    /// The own address or alias that `address` is.
    pub(crate) fn identity(&self, address: &Address) -> Option<&Address> {
        self.identities.iter().find(|own| own.key() == address.key())
    }
}

fn place(id: &str, config: &AccountConfig, identities: &[Address], need: Need) -> String {
    let own = config.dav_user.as_ref().filter(|_| !need.is_mail());
    let user = own.or(config.user.as_ref()).unwrap_or(&identities[0].address);
    let place = match config.source(need) {
        Some((_, Source::Server(url))) => format!("{user} {url}"),
        Some((_, Source::Folder(path))) => path.display().to_string(),
        Some((route, Source::Hosted(hosted))) => {
            format!("{} {route} {}", identities[0].key(), hosted.url.as_deref().unwrap_or_default())
        }
        None => String::new(),
    };
    digest::short_hash(10, [id, &place])
}
