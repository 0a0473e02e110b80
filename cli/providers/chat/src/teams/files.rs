//! Files, which a message only links to. They are in OneDrive for a chat, in SharePoint for a channel.

use corr_core::chat::{ConversationKey, Person};
use corr_core::mail::File;
use corr_core::route::Trust;
use corr_core::text::safe_file_name;
use corr_core::{Code, Error, Result, WriteError, limits};
use corr_rest::{Api, Call, unusable};
use corr_transport::https::{Client, Origins, Request};
use data_encoding::BASE64URL_NOPAD;
use serde_json::{Value, json};
use url::Url;

use super::{VENDOR, channel_of};
use crate::json::Json;
use crate::provider::{ANSWER_BYTES, FILE_BYTES, Item};

/// Where Teams itself puts the files of one's chats.
const CHAT_FOLDER: &str = "Microsoft Teams Chat Files";

pub(super) struct Files {
    /// Graph, under the consent for files.
    api: Api,
    /// It has no token, since a download's URL is its own permission.
    downloads: Client,
}

impl Files {
    pub(super) fn new(api: Api) -> Self {
        let origins = Origins::default().and_within("sharepoint.com");
        Self { api, downloads: Client::new(origins, Ok(Trust::System), None) }
    }

    /// The link is its author's text, so it is only ever shown to Graph, and never fetched.
    pub(super) async fn download(&self, message: &Item, key: &str) -> Result<Vec<u8>> {
        let attachment = message.json.list("attachments").iter().find(|one| one["id"] == key);
        let link = attachment.and_then(|one| one.some("contentUrl")).ok_or_else(no_file)?;
        let share = format!("u!{}", BASE64URL_NOPAD.encode(link.as_bytes()));
        let file = self.find(&["shares", &share, "driveItem"]).await?;
        if !self.belongs_to(message, &file).await? {
            return Err(Error::new(
                Code::Denied,
                "the message links to a file that is neither its author's nor the channel's",
            )
            .hint("Open it in Teams."));
        }
        let size = file["size"].as_u64().and_then(|size| size.try_into().ok());
        limits::check("bytes in the file", size.unwrap_or_default(), FILE_BYTES)?;
        let url = file.text("@microsoft.graph.downloadUrl").parse().map_err(|_| {
            Error::new(Code::Unsupported, "the link leads to a folder, or forbids downloading")
                .hint("Open it in Teams.")
        })?;
        Ok(self.downloads.read(Request::get(url).most_bytes(FILE_BYTES)).await?.success()?.body)
    }

    /// Anyone can link to a file that only the reader may open, and so hand it to the reader's agent.
    async fn belongs_to(&self, message: &Item, file: &Value) -> Result<bool> {
        let author = message.json["from"]["user"].some("id");
        let is_author = |role: &str| author.is_some() && file[role]["user"].some("id") == author;
        if is_author("createdBy") || is_author("lastModifiedBy") {
            return Ok(true);
        }
        let Some(channel) = channel_of(&message.conversation) else { return Ok(false) };
        Ok(drive_of(&self.folder_of(channel).await?)? == drive_of(file)?)
    }

    /// Stores the files where Teams would, and gives the attachments that link to them. `readers`
    /// are the other members of a chat.
    pub(super) async fn share(
        &self,
        conversation: &ConversationKey,
        readers: &[Person],
        files: &[File],
    ) -> Result<Vec<Value>> {
        let folder = match channel_of(conversation) {
            Some(channel) => Some(self.folder_of(channel).await?),
            None => None,
        };
        let mut attachments = Vec::new();
        for file in files {
            let stored = self.store(folder.as_ref(), file).await?;
            self.invite(&stored, readers).await?;
            attachments.push(self.attachment(&stored).await?);
        }
        Ok(attachments)
    }

    async fn store(&self, folder: Option<&Value>, file: &File) -> Result<Value> {
        let name = format!("{}:", safe_file_name(&file.name));
        let call = match folder {
            Some(folder) => {
                let parent = format!("{}:", folder.text("id"));
                self.call("PUT", &["drives", drive_of(folder)?, "items", &parent, &name, "content"])
            }
            None => self.call("PUT", &["me", "drive", "root:", CHAT_FOLDER, &name, "content"]),
        };
        // By default, a file of the same name would be replaced.
        let call = call.query("@microsoft.graph.conflictBehavior", "rename");
        self.change(&call.bytes("application/octet-stream", &file.bytes[..])).await
    }

    /// Lets these people, and no others, read the file. They get no mail about it.
    async fn invite(&self, file: &Value, readers: &[Person]) -> Result<()> {
        if readers.is_empty() {
            return Ok(());
        }
        let recipient = |person: &Person| match &person.address {
            Some(address) => json!({ "email": address }),
            None => json!({"objectId": person.key.0}),
        };
        let call =
            self.call("POST", &["drives", drive_of(file)?, "items", file.text("id"), "invite"]);
        let invitation = json!({
            "recipients": readers.iter().map(recipient).collect::<Vec<_>>(),
            "roles": ["read"],
            "requireSignIn": true,
            "sendInvitation": false,
        });
        let granted = self.change(&call.json(&invitation)).await?;
        // A 207 has an error in the place of each person who was left out.
        if granted.list("value").iter().any(|one| one["error"].is_object()) {
            return Err(Error::new(Code::Provider, "OneDrive does not share with all of the chat")
                .hint("Your organisation may forbid sharing with guests. Post without the file."));
        }
        Ok(())
    }

    /// Teams knows a file by the GUID in its ETag, and by its name below its folder's URL.
    async fn attachment(&self, file: &Value) -> Result<Value> {
        let parent = file["parentReference"].text("id");
        let folder = self.find(&["drives", drive_of(file)?, "items", parent]).await?;
        let described = || {
            let (name, mut url) = (file.some("name")?, Url::parse(folder.text("webUrl")).ok()?);
            url.path_segments_mut().ok()?.pop_if_empty().push(name);
            let guid = file.text("eTag").split(',').next()?.trim_matches(['"', '{', '}']);
            let id = Some(guid.to_ascii_lowercase()).filter(|id| !id.is_empty())?;
            Some(
                json!({"id": id, "contentType": "reference", "contentUrl": url.as_str(), "name": name}),
            )
        };
        described().ok_or_else(|| unusable(VENDOR))
    }

    async fn folder_of(&self, (team, channel): (&str, &str)) -> Result<Value> {
        self.find(&["teams", team, "channels", channel, "filesFolder"]).await
    }

    fn call(&self, method: &'static str, path: &[&str]) -> Call {
        self.api.call(method, path).most_bytes(ANSWER_BYTES)
    }

    async fn find(&self, path: &[&str]) -> Result<Value> {
        self.api.read(&self.call("GET", path)).await?.found(no_file)?.json()
    }

    /// Whatever became of this step, the post itself is not sent.
    async fn change(&self, call: &Call) -> Result<Value> {
        self.api.change(call).await.map_err(WriteError::cause)?.json()
    }
}

/// What the preview says of a post with files.
pub(super) fn note(conversation: &ConversationKey) -> String {
    let place = match channel_of(conversation) {
        Some(_) => "in the channel's folder in SharePoint",
        None => "in your OneDrive, for the chat's members to read",
    };
    format!("Files are first stored {place}. They stay there if the post fails or is deleted.")
}

fn drive_of(item: &Value) -> Result<&str> {
    item["parentReference"].some("driveId").ok_or_else(|| unusable(VENDOR))
}

fn no_file() -> Error {
    Error::new(Code::NotFound, "the file or its folder is not in OneDrive or SharePoint").hint(
        "It may have been moved. A new channel has a folder once its files are opened in Teams.",
    )
}
