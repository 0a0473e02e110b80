//! The one table of operations. A row is CLI-only unless it names a tool.

use super::Need::{Chat, Collections, Mailbox, Sender};
use super::{
    Row, account, agenda, chat, collection, contact, event, import, index, mail, monitor,
    oversight, preference, query, task, today,
};
use crate::collection::Kind::{Contact, Event, Task};

#[rustfmt::skip]
pub static TABLE: &[Row] = &[
    Row::read::<today::Today>().tool("today").drawing_on(&[Collections(Event), Collections(Task), Mailbox, Chat]),
    Row::read::<mail::list::List>().tool("mail_list"),
    Row::read::<mail::search::Search>().tool("mail_search"),
    Row::read::<mail::read::ReadMail>().tool("mail_read"),
    Row::read::<mail::thread::Thread>().tool("mail_thread"),
    Row::read::<mail::attachment::Attachment>().tool("mail_attachment"),
    Row::read::<mail::folders::Folders>().tool("mail_folders"),
    Row::write::<mail::send::SendMail>().tool("mail_send"),
    Row::write::<mail::reply::ReplyMail>().tool("mail_reply"),
    Row::write::<mail::forward::Forward>().tool("mail_forward"),
    Row::write::<mail::draft::create::Create>().action("mail_draft", "create").by_default(),
    Row::write::<mail::draft::edit::Edit>().action("mail_draft", "edit"),
    Row::write::<mail::draft::send::SendDraft>().action("mail_draft", "send"),
    Row::write::<mail::draft::delete::Delete>().action("mail_draft", "delete"),
    Row::write::<mail::move_to::Move>().action("mail_move", "move"),
    Row::write::<mail::archive::Archive>().action("mail_move", "archive"),
    Row::write::<mail::trash::Trash>().action("mail_move", "trash"),
    Row::write::<mail::mark::MarkMail>().action("mail_mark", "mark"),
    Row::write::<mail::label::Label>().action("mail_mark", "label"),
    Row::write::<mail::delete::Delete>().action("mail_manage", "delete"),
    Row::write::<mail::unsubscribe::Unsubscribe>().action("mail_manage", "unsubscribe"),
    Row::write::<mail::save::Save>().action("mail_manage", "save"),
    Row::write::<mail::folder::create::Create>().action("mail_manage", "create_folder"),
    Row::write::<mail::folder::rename::Rename>().action("mail_manage", "rename_folder"),
    Row::read::<agenda::Agenda>().tool("agenda"),
    Row::read::<event::search::Search>().tool("event_search"),
    Row::read::<event::read::ReadEvent>().tool("event_read"),
    Row::read::<event::free::Free>().tool("event_free"),
    Row::write::<event::create::Create>().tool("event_create"),
    Row::write::<event::edit::Edit>().action("event_edit", "edit"),
    Row::write::<event::move_to::Move>().action("event_edit", "move"),
    Row::write::<event::cancel::Cancel>().tool("event_cancel"),
    Row::write::<event::respond::Respond>().tool("event_respond").drawing_on(&[Collections(Event), Sender]),
    Row::read::<task::list::List>().action("task_list", "list").by_default(),
    Row::read::<task::search::Search>().action("task_list", "search"),
    Row::read::<task::read::ReadTasks>().action("task_list", "read"),
    Row::read::<task::changes::Changes>().action("task_list", "changes"),
    Row::write::<task::create::Create>().action("task_write", "create"),
    Row::write::<task::edit::Edit>().action("task_write", "edit"),
    Row::write::<task::complete::Complete>().action("task_write", "complete"),
    Row::write::<task::reopen::Reopen>().action("task_write", "reopen"),
    Row::write::<task::move_to::Move>().action("task_write", "move"),
    Row::write::<task::delete::Delete>().action("task_write", "delete"),
    Row::read::<contact::search::Search>().tool("contact_search").drawing_on(&[Collections(Contact), Mailbox]),
    Row::read::<chat::list::List>().action("chat_list", "conversations").by_default(),
    Row::read::<chat::mentions::Mentions>().action("chat_list", "mentions"),
    Row::read::<chat::people::People>().action("chat_list", "people"),
    Row::read::<chat::read::ReadChat>().action("chat_read", "read"),
    Row::read::<chat::thread::Thread>().action("chat_read", "thread"),
    Row::read::<chat::file::File>().action("chat_read", "file"),
    Row::read::<chat::changes::Changes>().action("chat_read", "changes"),
    Row::read::<chat::search::Search>().tool("chat_search"),
    Row::write::<chat::post::Post>().action("chat_post", "post"),
    Row::write::<chat::reply::ReplyChat>().action("chat_post", "reply"),
    Row::write::<chat::react::React>().action("chat_post", "react"),
    Row::write::<chat::edit::Edit>().action("chat_edit", "edit"),
    Row::write::<chat::delete::Delete>().action("chat_edit", "delete"),
    Row::write::<chat::enable::Enable>(),
    Row::write::<chat::disable::Disable>(),
    Row::read::<collection::Calendars>().action("collections", "calendars").by_default(),
    Row::write::<collection::CreateCalendar>(),
    Row::read::<collection::TaskLists>().action("collections", "task_lists").by_default(),
    Row::write::<collection::CreateTaskList>(),
    Row::read::<query::list::List>().by_default(),
    Row::read::<query::run::Run>(),
    Row::write::<query::save::Save>().action("mail_manage", "save_query"),
    Row::write::<query::delete::Delete>().action("mail_manage", "delete_query"),
    Row::write::<query::delete::Purge>(),
    Row::read::<preference::list::List>().by_default(),
    Row::write::<preference::change::Set>(),
    Row::write::<preference::proposal::Propose>().action("mail_manage", "propose_preference"),
    Row::write::<preference::proposal::Confirm>(),
    Row::write::<preference::proposal::Reject>(),
    Row::read::<preference::list::History>(),
    Row::write::<preference::change::Revert>(),
    Row::write::<preference::change::Remove>(),
    Row::read::<monitor::status::Status>().by_default(),
    Row::write::<monitor::enable::Enable>(),
    Row::write::<monitor::allow::AllowQueue>(),
    Row::write::<monitor::allow::AllowRunner>(),
    Row::write::<monitor::allow::AllowContent>(),
    Row::write::<monitor::allow::AllowEgress>(),
    Row::write::<monitor::disable::Disable>(),
    Row { has_command: false, ..Row::read::<monitor::events::Follow>() },
    Row::read::<monitor::events::Events>().tool("monitor_events").once_monitored(),
    Row::read::<monitor::events::Ack>().tool("monitor_ack").once_monitored(),
    Row::write::<monitor::queue::Purge>(),
    Row::write::<monitor::queue::Resume>(),
    Row::read::<import::scan::Scan>(),
    Row::read::<import::list::List>().by_default(),
    Row::write::<import::purge::Purge>(),
    Row::read::<index::enable::Enable>(),
    Row::read::<index::status::Status>().by_default(),
    Row::write::<index::purge::Purge>(),
    Row::write::<account::add::Add>(),
    Row::write::<account::connect::Connect>(),
    Row::read::<account::list::List>().by_default(),
    Row::read::<account::show::Show>(),
    Row::read::<account::check::Check>(),
    Row::write::<account::rename::Rename>(),
    Row::write::<account::remove::Remove>(),
    Row { has_command: false, ..Row::read::<account::login::Login>() },
    Row { has_command: false, ..Row::read::<account::browse::Browse>() },
    Row::read::<account::logout::Logout>(),
    Row::read::<oversight::approvals::Approvals>().by_default(),
    Row::read::<oversight::decline::Decline>(),
    Row::commit().tool("commit"),
    Row::write::<oversight::undo::Undo>().tool("undo"),
    Row::read::<oversight::journal::Journal>(),
    Row::read::<oversight::status::Status>().tool("status"),
    Row::read::<oversight::policy::ShowPolicy>().by_default(),
    Row::write::<oversight::forget::Forget>(),
    Row::read::<oversight::audit_list::AuditList>().by_default(),
    Row::read::<oversight::audit_verify::AuditVerify>(),
];

/// The help line of each group of commands.
pub const GROUPS: &[(&str, &str)] = &[
    ("mail", "List, search, read, organise and send mail"),
    ("mail.draft", "Write, change, send and discard drafts"),
    ("mail.folder", "Create and rename folders"),
    ("event", "Search, read, create, change and answer events, and find a time"),
    ("task", "List, add, complete and organise tasks"),
    ("contact", "Look up people"),
    ("chat", "Read, search and write in Slack, Mattermost and Teams"),
    ("calendar", "List and create calendars"),
    ("tasklist", "List and create task lists"),
    ("query", "Keep searches under a name, and run them"),
    ("preference", "Tell your agents your standing wishes"),
    ("monitor", "Watch your accounts while you are away"),
    ("monitor.allow", "Give a monitor one more consent"),
    ("import", "Bring in mail, calendars and contacts from files, to search and read"),
    ("index", "Keep an encrypted local index that makes searches faster"),
    ("account", "Add, connect, show, check, rename and remove accounts"),
    ("approvals", "See and answer the writes that wait for you"),
    ("policy", "See what may run, what asks and what is denied"),
    ("audit", "See and verify the record of what was done"),
];

pub struct Tool {
    pub name: &'static str,
    /// A model pays for every word of it in every conversation.
    pub description: &'static str,
    /// Whether a call must say which action it means; otherwise the first is meant.
    pub needs_action: bool,
}

const fn tool(name: &'static str, description: &'static str) -> Tool {
    Tool { name, description, needs_action: false }
}

pub static TOOLS: &[Tool] = &[
    tool(
        "status",
        "Accounts, what each may do, local time, the user's preferences, saved queries.",
    ),
    tool("today", "The day's events, due tasks and unread mail of all accounts, in one call."),
    tool("mail_list", "Newest messages in the inbox or a folder."),
    tool(
        "mail_search",
        "Search all folders but Trash and Junk, newest first. Gmail syntax: words \"phrase\" from: \
         to: cc: subject: body: in: label: list: is:unread is:flagged has:attachment \
         after:2026-12-01 before: newer_than:7d older_than: larger:5M -not OR",
    ),
    tool("mail_read", "Read messages as text. Leaves them unread."),
    tool("mail_thread", "Read a whole conversation, by a message's id or a query."),
    tool("mail_attachment", "Read an attachment as text (PDF, docx, xlsx, csv, ics, eml)."),
    tool("mail_folders", "Folders and unread counts."),
    tool("mail_send", "Prepare a new message. Returns a preview and a token for commit."),
    tool("mail_reply", "Prepare a reply (all: to everyone), for commit."),
    tool("mail_forward", "Prepare a forward with its files, for commit."),
    tool("mail_draft", "Save a draft (reply: id it answers), or edit, send or delete one by id."),
    tool("mail_move", "Move to folder `to`, archive or trash. Undoable."),
    tool("mail_mark", "Mark read or flagged, or add and remove labels. Undoable."),
    Tool {
        needs_action: true,
        ..tool(
            "mail_manage",
            "delete ids for good; unsubscribe from id's list; save attachment ids to a directory; \
             create_folder name; rename_folder name to; save_query name query; delete_query name; \
             propose_preference name value, for the user to confirm.",
        )
    },
    tool(
        "agenda",
        "Events of all calendars; by default the next 7 days. Dates: ISO, tomorrow, mon.",
    ),
    tool("event_search", "Find events of any date by words."),
    tool("event_read", "An event's guests, answers, link, reminders and notes."),
    tool("event_free", "Free and busy times across accounts; default hours 9-17, days mon-fri."),
    tool(
        "event_create",
        "Create an event. start: ISO or 'tomorrow 3pm'; a date alone is all day. Undoable; with \
         invite, for commit.",
    ),
    tool(
        "event_edit",
        "Change or reschedule an event, for commit; or move it `to` a calendar. An occurrence's \
         id means only that one, unless scope.",
    ),
    tool("event_cancel", "Prepare removing an event and telling its guests, for commit."),
    tool("event_respond", "Prepare an answer to an invitation (id: event or message), for commit."),
    tool(
        "task_list",
        "Open tasks, most urgent first; search query; read ids in full; changes in a list since \
         cursor.",
    ),
    Tool {
        needs_action: true,
        ..tool(
            "task_write",
            "create title; complete, reopen or move ids to a list (undoable); edit (\"none\" \
             clears a field) or delete ids, for commit.",
        )
    },
    tool(
        "contact_search",
        "Find a person's address in address books and recent mail; never guess one. A source of \
         received can be forged: confirm it with the user.",
    ),
    tool(
        "chat_list",
        "Chat conversations; unread mentions and direct messages; people that fit a text.",
    ),
    tool(
        "chat_read",
        "read a conversation (id, #name or @person), newest first, or a page of one message; a \
         message id's thread; a file id as text; changes since cursor. Leaves it unread.",
    ),
    tool(
        "chat_search",
        "Search chat, newest first: words \"phrase\" from:me in:#name has:attachment after: before: \
         newer_than:7d -not OR",
    ),
    tool(
        "chat_post",
        "Prepare a post to a conversation, or a reply or reaction to message id, for commit. body \
         is literal: only mention and everyone notify.",
    ),
    Tool {
        needs_action: true,
        ..tool("chat_edit", "Prepare to edit or delete the user's own chat message, for commit.")
    },
    tool("collections", "Names of the calendars or task lists."),
    tool("monitor_events", "What the user's monitor saw arrive or change."),
    tool("monitor_ack", "Mark those events as handled."),
    tool("undo", "Revert a write by its undo id."),
    tool("commit", "Ask the user to approve a prepared write, then do it. Safe to repeat."),
];
