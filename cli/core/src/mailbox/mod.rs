//! What the mail operations share: the same rules for every provider, on top of the ports.

mod compose;
mod conversation;
mod correspondents;
mod cursor;
mod drafts;
mod files;
mod folders;
mod marking;
mod moving;
mod people;
mod present;
mod reading;
mod search;
mod sending;
mod settle;
mod targets;

pub(crate) use compose::{Fields, Original};
pub(crate) use conversation::Conversation;
pub(crate) use correspondents::Correspondents;
pub(crate) use drafts::{Draft, NewDraft, ReplaceDraft};
pub(crate) use files::{permitted_folder, read as read_files};
pub(crate) use folders::{
    Destination, FolderChange, admitted_folders, check_folder_name, find_folder, folders,
    named_folder,
};
pub(crate) use marking::plan_marks;
pub(crate) use moving::{STEP, plan_move, plan_move_back};
pub(crate) use people::recent_people;
pub(crate) use present::{identify, message, reading};
pub(crate) use reading::{READ_AT_ONCE, Ready, contents, page_size, read, readings};
pub(crate) use search::{find, indexed_folders, list};
pub(crate) use sending::{Followup, Once, credential_warnings, plan_send, send_now};
pub(crate) use settle::{in_doubt, settle, settle_all};
pub(crate) use targets::{
    Batch, One, Selection, Target, attachment_id, locate, plan_nothing, split_attachment_id,
};
