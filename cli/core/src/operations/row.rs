//! What an operation is, and the row of the table that is derived from it.

use clap::{ArgMatches, Command};
use futures_util::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::collection::Kind;
use crate::guard::{Context, Plan};
use crate::reply::{Held, Output, Reply, Written};
use crate::{Error, Result};

/// What an operation does to the world, from the least to the most.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Reversible,
    /// Others see it, and it cannot be taken back.
    External,
    Destructive,
    /// It changes what this program may do. No policy spares it the question.
    Settings,
}

impl Effect {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Reversible => "reversible",
            Self::External => "external",
            Self::Destructive => "destructive",
            Self::Settings => "settings",
        }
    }
}

/// What must be configured for an operation to be of use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It works on no account, so no policy governs it.
    Nothing,
    Mailbox,
    Sender,
    /// A mailbox and, over MCP, a folder that the policy lets files be saved to.
    SaveFolder,
    /// Calendars, task lists or address books.
    Collections(Kind),
    Chat,
    /// Any account, whatever it has.
    Account,
}

impl Need {
    pub fn is_mail(self) -> bool {
        matches!(self, Self::Mailbox | Self::Sender | Self::SaveFolder)
    }

    /// What is missing without it, and the flags that supply it.
    pub(crate) fn service(self) -> (&'static str, String) {
        let (what, flags) = match self {
            Self::Collections(Kind::Event) => ("calendars", "--caldav, --vdir"),
            Self::Collections(Kind::Task) => ("tasks", "--caldav, --vdir"),
            Self::Collections(Kind::Contact) => ("address books", "--carddav, --vdir"),
            Self::Chat => return ("chat", "--provider".into()),
            _ => ("mail", crate::config::MailProvider::FLAGS),
        };
        (what, format!("{flags} or --provider"))
    }
}

/// An operation's input. Its fields are the command's flags and the tool's arguments, and its doc
/// comment is the help text.
pub(crate) trait Operation:
    clap::Args + Serialize + DeserializeOwned + JsonSchema + Send
{
    /// Stable, and with spaces for dots the command.
    const ID: &str;
    /// The least effect that it has; a plan may have more.
    const EFFECT: Effect;
    const NEED: Need = Need::Mailbox;
    /// A broader operation whose restrictions hold for this one too.
    const KIND_OF: Option<&str> = None;
    const EXAMPLES: &[&str];
}

/// An operation that answers at once. It has no way to change an account.
pub(crate) trait Read: Operation {
    type Output: Output;
    fn run(self, cx: &Context) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// An operation that only plans. The guard decides whether the plan is carried out.
pub(crate) trait Write: Operation {
    fn plan(self, cx: &Context) -> impl Future<Output = Result<Plan>> + Send;
}

pub struct Row {
    pub id: &'static str,
    pub effect: Effect,
    pub need: Need,
    pub kind_of: Option<&'static str>,
    pub examples: &'static [&'static str],
    /// Whether it goes through plan and approval.
    pub plans: bool,
    pub has_command: bool,
    /// Whether its group's bare name runs it, as `corr account` runs `corr account list`.
    pub is_default: bool,
    /// Its MCP tool and, for when the tool serves several operations, its `action`.
    pub tool: Option<(&'static str, &'static str)>,
    /// Of an operation that draws on several services, those of which an account must have one.
    pub draws_on: &'static [Need],
    /// Whether its tool is offered only once an account has a monitor.
    pub needs_monitor: bool,
    pub add_flags: fn(Command) -> Command,
    pub read_flags: fn(&ArgMatches) -> Result<Value>,
    pub input_schema: fn(&mut SchemaGenerator) -> Schema,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) run: for<'a> fn(&'a Context, Value) -> BoxFuture<'a, Result<Reply>>,
}

/// What any write answers.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum WriteOutput {
    Held(Held),
    Written(Written),
}

fn input<O: Operation>(value: Value) -> Result<O> {
    serde_json::from_value(value).map_err(|error| Error::usage(format!("wrong arguments: {error}")))
}

fn read_flags<O: Operation>(matches: &ArgMatches) -> Result<Value> {
    let input = O::from_arg_matches(matches).map_err(|error| Error::usage(error.to_string()))?;
    serde_json::to_value(input).map_err(|error| Error::usage(error.to_string()))
}

impl Row {
    const fn of<O: Operation>(
        run: for<'a> fn(&'a Context, Value) -> BoxFuture<'a, Result<Reply>>,
    ) -> Self {
        Self {
            id: O::ID,
            effect: O::EFFECT,
            need: O::NEED,
            kind_of: O::KIND_OF,
            examples: O::EXAMPLES,
            plans: true,
            has_command: true,
            is_default: false,
            tool: None,
            draws_on: &[],
            needs_monitor: false,
            add_flags: O::augment_args,
            read_flags: read_flags::<O>,
            input_schema: O::json_schema,
            output_schema: WriteOutput::json_schema,
            run,
        }
    }

    pub(super) const fn read<O: Read>() -> Self {
        let row = Self::of::<O>(|cx, value| {
            Box::pin(async { cx.bounded(input::<O>(value)?.run(cx)).await.map(Output::reply) })
        });
        Self { plans: false, output_schema: O::Output::json_schema, ..row }
    }

    pub(super) const fn write<O: Write>() -> Self {
        Self::of::<O>(|cx, value| Box::pin(async { cx.write(input::<O>(value)?).await }))
    }

    /// The row that redeems a token. It keeps its own time, and the CLI reaches it by asking.
    pub(super) const fn commit() -> Self {
        use super::oversight::commit::Commit;
        let row = Self::of::<Commit>(|cx, value| {
            Box::pin(async { cx.commit(input::<Commit>(value)?.token.trim()).await })
        });
        Self { plans: false, has_command: false, output_schema: Written::json_schema, ..row }
    }

    /// Whether it is among the writes that the `drafts-only` preset leaves open.
    pub(crate) fn is_drafting(&self) -> bool {
        (self.id.starts_with("mail.draft.") || self.id == "undo") && self.need != Need::Sender
    }

    pub(super) const fn tool(self, name: &'static str) -> Self {
        self.action(name, "")
    }

    pub(super) const fn action(self, tool: &'static str, action: &'static str) -> Self {
        Self { tool: Some((tool, action)), ..self }
    }

    pub(super) const fn drawing_on(self, services: &'static [Need]) -> Self {
        Self { draws_on: services, ..self }
    }

    pub(super) const fn once_monitored(self) -> Self {
        Self { needs_monitor: true, ..self }
    }

    pub(super) const fn by_default(self) -> Self {
        Self { is_default: true, ..self }
    }
}
