//! Sends a message (RFC 8621, section 7): it is uploaded, stored as a draft and submitted.
//!
//! The server moves the draft to Sent only once it has gone, so that after a lost reply the copy
//! there proves the send. Whatever the answer, the draft must not stay, where it could be sent again.

use corr_core::mail::{Envelope, Folder, FolderKey, Locator, Mark, Marks, Role};
use corr_core::{Code, Error, Result, WriteError, WriteResult};
use futures_util::future::try_join;
use serde_json::{Value, json};

use super::messages::write_and_look_ahead;
use super::{NEW, create_folder, created, delete, destroyed, import, pointer, updated};
use crate::Jmap;
use crate::api::{self, Answer, Call, IMPLIED};
use crate::mailboxes::Mailboxes;
use crate::refusal::Refusal;

const SENDING: &str = "sending";
/// The errors which say that nothing has left. Any other may have come from the next server.
const REFUSALS: &str = "invalidProperties invalidArguments invalidEmail tooLarge tooManyRecipients \
    noRecipients invalidRecipients forbidden forbiddenMailFrom forbiddenFrom forbiddenToSend \
    overQuota rateLimit accountReadOnly accountNotFound accountNotSupportedByMethod unknownMethod";

struct Prepared {
    import: Call,
    submission: Value,
    drafts: FolderKey,
    /// The patch that turns the draft into the copy in Sent, if one is kept.
    filing: Option<Value>,
}

pub(crate) async fn submit(jmap: &Jmap, envelope: &Envelope, raw: &[u8]) -> WriteResult<()> {
    let Prepared { import, submission, drafts, filing } =
        prepare(jmap, envelope, raw).await.map_err(WriteError::NotSent)?;
    let (draft, submitted) = hand_over(jmap, import, submission).await?;
    let draft = draft.map(|item| Locator { folder: drafts, item });
    let refusal = match submitted {
        Ok(answer) if created(&answer, SENDING).is_ok() => {
            let Ok(draft) = draft else { return Ok(()) };
            return put_away(jmap, &draft, filing, &answer[IMPLIED]).await.map_err(|error| {
                // No other result both tells the person and bars a repeat.
                let message = format!(
                    "the message was sent, but its copy stays in Drafts, so delete that and do not \
                     send it again ({})",
                    error.cause().message
                );
                WriteError::Unknown(Error::new(Code::Provider, message))
            });
        }
        Ok(answer) => Refusal(answer["notCreated"][SENDING].clone()),
        Err(refusal) => refusal,
    };
    let is_unsent = REFUSALS.split(' ').any(|kind| kind == refusal.kind());
    let mut error = Error::from(refusal);
    match draft {
        Err(rejected @ WriteError::Rejected(_)) => return Err(rejected),
        Ok(draft) if discard(jmap, &draft).await.is_err() => {
            error.message += " (a copy stays in Drafts, without any Bcc)";
        }
        _ => {}
    }
    Err(if is_unsent { WriteError::Rejected(error) } else { WriteError::Unknown(error) })
}

/// Stores the draft and submits it. Returns the draft's id and the answer to the submission.
async fn hand_over(
    jmap: &Jmap,
    import: Call,
    mut submission: Value,
) -> WriteResult<(WriteResult<String>, Answer)> {
    let call = |submission| ("EmailSubmission/set", submission);
    let draft_in =
        |imported: Answer| Ok(created(&imported.map_err(Refusal::of_write)?, NEW)?.to_owned());
    if jmap.api.session().await.map_err(WriteError::NotSent)?.calls_in_request > 1 {
        let [imported, submitted] = write_and_look_ahead(jmap, [import, call(submission)]).await?;
        return Ok((draft_in(imported), submitted));
    }
    let stored = jmap.api.write([import]).await.and_then(|[imported]| draft_in(imported));
    let draft = stored.map_err(|error| WriteError::NotSent(error.cause()))?;
    submission["create"][SENDING]["emailId"] = draft.as_str().into();
    let [submitted] = jmap.api.write([call(submission)]).await?;
    Ok((Ok(draft), submitted))
}

/// Files or discards the draft of a sent message, unless the server's `implied` change did.
async fn put_away(
    jmap: &Jmap,
    draft: &Locator,
    filing: Option<Value>,
    implied: &Value,
) -> WriteResult<()> {
    let id = draft.item.as_str();
    match filing {
        Some(patch) if updated(implied, id).is_err() => {
            updated(&jmap.api.write_one(("Email/set", json!({"update": {id: patch}}))).await?, id)
        }
        None if destroyed(implied, id).is_err() => discard(jmap, draft).await,
        _ => Ok(()),
    }
}

/// One that has left Drafts is the copy in Sent, and stays.
async fn discard(jmap: &Jmap, draft: &Locator) -> WriteResult<()> {
    match delete(jmap, std::slice::from_ref(draft)).await.pop() {
        Some(Err(error)) if error.clone().cause().code != Code::NotFound => Err(error),
        _ => Ok(()),
    }
}

async fn prepare(jmap: &Jmap, envelope: &Envelope, raw: &[u8]) -> Result<Prepared> {
    if !jmap.api.session().await?.can_send {
        return Err(cannot_send());
    }
    let look = jmap.api.read([Mailboxes::call(), ("Identity/get", json!({"ids": null}))]);
    let ([mailboxes, identities], blob) = try_join(look, jmap.api.upload(raw)).await?;
    let identities = api::list(identities?)?;
    let identity = identity(&identities, &envelope.from).ok_or_else(cannot_send)?;
    let mailboxes = jmap.note_mailboxes(mailboxes).await?;
    let drafts = folder_for(jmap, &mailboxes, Role::Drafts).await?;
    let recipients: Value = envelope.recipients.iter().map(|to| json!({"email": to})).collect();
    let mut submission = json!({"create": {SENDING: {
        "emailId": format!("#{NEW}"),
        "identityId": identity["id"],
        "envelope": {"mailFrom": {"email": envelope.from}, "rcptTo": recipients},
    }}});
    let sent = format!("#{SENDING}");
    let filing = if jmap.files_own_copy {
        let folder = folder_for(jmap, &mailboxes, Role::Sent).await?;
        let patch = json!({"mailboxIds": {folder.0: true}, pointer("keywords", "$draft"): null});
        submission["onSuccessUpdateEmail"] = json!({sent: patch});
        Some(patch)
    } else {
        submission["onSuccessDestroyEmail"] = json!([sent]);
        None
    };
    let import = import(&blob, &drafts, &Marks::from([Mark::Draft, Mark::Read]))?;
    Ok(Prepared { import, submission, drafts, filing })
}

/// The address's own, else its domain's (RFC 8621, section 6), else any. The server has the say.
fn identity<'a>(identities: &'a [Value], address: &str) -> Option<&'a Value> {
    let of = |wanted: &str| {
        let is_it = |email: &str| email.eq_ignore_ascii_case(wanted);
        identities.iter().find(|identity| identity["email"].as_str().is_some_and(is_it))
    };
    let domain = address.rsplit('@').next().unwrap_or_default();
    of(address).or_else(|| of(&format!("*@{domain}"))).or(identities.first())
}

async fn folder_for(jmap: &Jmap, mailboxes: &Mailboxes, role: Role) -> Result<FolderKey> {
    match Folder::with_role(&mailboxes.folders, role) {
        Some(folder) => Ok(folder.key.clone()),
        None => Ok(create_folder(jmap, role.title()).await.map_err(WriteError::cause)?.key),
    }
}

fn cannot_send() -> Error {
    Error::new(Code::Unsupported, "the server lets this login send no mail over JMAP")
        .hint("Give its API token the right to send, or add the account again with --smtp URL.")
}
