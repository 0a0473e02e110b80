//! Where a vendor with an API of its own is registered.

/// Hands the list of vendors to the macro `$then`. This crate makes [`Vendor`](super::Vendor) from
/// it, and the daemon, which alone depends on providers, calls the constructors.
///
/// An entry is `NAME, mail: CONSTRUCTOR => FACTS;`
///
/// - `NAME`, in kebab case, is the value of `--provider` and of `hosted.provider`.
/// - `CONSTRUCTOR` is a `fn(Login)`. It connects to nothing, and what it makes is a `MailReader`, a
///   `MailWriter` and a `MailSender`. Mail that needs more than a login has an arm in the daemon
///   instead, as the other services do.
/// - `vendor.rs` explains the `FACTS`.
#[macro_export]
macro_rules! vendors {
    ($then:ident) => {
        $then! {
            Google, mail: corr_gmail::Gmail::new => Facts {
                services: &[Mail, Calendar, Contacts, Tasks],
                own_origins: &[
                    (Mail, "https://gmail.googleapis.com"),
                    (Contacts, "https://people.googleapis.com"),
                    (Tasks, "https://tasks.googleapis.com"),
                ],
                oauth: Some(OAuth {
                    client_secret: ClientSecret::Needed,
                    revoke: Some("https://oauth2.googleapis.com/revoke"),
                    own_scopes: &["openid", "email"],
                    // Without these, Google gives a refresh token only on the very first consent.
                    parameters: &[("access_type", "offline"), ("prompt", "consent")],
                    takes_login_hint: true,
                    scopes: &[
                        scope(Mail, "https://www.googleapis.com/auth/gmail.readonly", "!write",
                            "read mail"),
                        scope(Mail, "https://www.googleapis.com/auth/gmail.modify", "write !mail.delete",
                            "read, organise, draft and send mail"),
                        scope(Mail, "https://mail.google.com/", "mail.delete",
                            "read, organise, draft and send mail, and delete it for good"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.events.readonly", "!write",
                            "read events"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.events", "write",
                            "read and change events"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.calendarlist.readonly", "always",
                            "list calendars"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.freebusy", "always",
                            "see when guests are free"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.calendars", "calendar.create",
                            "create calendars"),
                        scope(Calendar, "https://www.googleapis.com/auth/calendar.acls.readonly", "always",
                            "tell whether others see a calendar, so that a write into it asks first"),
                        scope(Contacts, "https://www.googleapis.com/auth/contacts.readonly", "always",
                            "look up saved contacts"),
                        scope(Tasks, "https://www.googleapis.com/auth/tasks.readonly", "!write",
                            "read tasks"),
                        scope(Tasks, "https://www.googleapis.com/auth/tasks", "write",
                            "read and change tasks"),
                    ],
                    ..OAuth::at(
                        "https://accounts.google.com/o/oauth2/v2/auth",
                        "https://oauth2.googleapis.com/token",
                        "https://myaccount.google.com/connections",
                    )
                }),
                ..Facts::since(3, "google", "Google", "https://www.googleapis.com")
            };
            Microsoft => Facts {
                services: &[Mail, Calendar, Contacts, Tasks],
                further_services: &[Imap, Chat, Channels, Files],
                oauth: Some(OAuth {
                    // Entra's portal registers only `http://localhost`, and then takes any port.
                    redirect: Redirect::ByName,
                    own_scopes: &["offline_access", "openid", "profile", "email"],
                    parameters: &[("response_mode", "query")],
                    takes_login_hint: true,
                    refreshes_by_scope: true,
                    scopes: &[
                        scope(Mail, "Mail.Read", "!write", "read mail"),
                        scope(Mail, "Mail.ReadWrite", "write", "read, organise, draft and delete mail"),
                        scope(Mail, "Mail.Send", "send", "send mail"),
                        scope(Imap, "https://outlook.office.com/IMAP.AccessAsUser.All", "always",
                            "use IMAP, which has no read-only scope"),
                        scope(Imap, "https://outlook.office.com/SMTP.Send", "send",
                            "send mail over SMTP"),
                        scope(Calendar, "Calendars.Read", "!write", "read events and schedules"),
                        scope(Calendar, "Calendars.ReadWrite", "write", "read and change events"),
                        scope(Contacts, "Contacts.Read", "always", "look up saved contacts"),
                        scope(Tasks, "Tasks.Read", "!write", "read tasks"),
                        scope(Tasks, "Tasks.ReadWrite", "write", "read and change tasks"),
                        scope(Chat, "User.Read", "always", "tell your own messages from others'"),
                        scope(Chat, "User.ReadBasic.All", "always", "find people by name"),
                        scope(Chat, "Chat.Read", "!write", "read chats"),
                        scope(Chat, "Chat.ReadWrite", "write",
                            "read chats, and post, edit, delete and react in them"),
                        scope(Channels, "Team.ReadBasic.All", "always", "list your teams"),
                        scope(Channels, "Channel.ReadBasic.All", "always", "list their channels"),
                        scope(Channels, "ChannelMessage.Read.All", "always", "read channels"),
                        scope(Channels, "ChannelMessage.Send", "write", "post and react in channels"),
                        scope(Channels, "ChannelMessage.ReadWrite", "chat.edit, chat.delete",
                            "edit and delete your posts in channels"),
                        scope(Files, "Files.Read.All", "!chat.post !chat.reply",
                            "read the files that messages link to"),
                        scope(Files, "Files.ReadWrite.All", "chat.post, chat.reply",
                            "read those files, and store and share the ones that you attach"),
                    ],
                    ..OAuth::at(
                        "https://login.microsoftonline.com/TENANT/oauth2/v2.0/authorize",
                        "https://login.microsoftonline.com/TENANT/oauth2/v2.0/token",
                        "https://myapps.microsoft.com or https://account.live.com/consent/Manage",
                    )
                }),
                ..Facts::since(3, "microsoft-graph", "Microsoft", "https://graph.microsoft.com")
            };
            /// Outlook through a browser, without an OAuth client
            OutlookWeb => Facts {
                services: &[Mail, Calendar],
                ..Facts::since(4, "outlook-web", "Outlook Web", OUTLOOK_ORIGINS[0])
            };
            Todoist => Facts {
                services: &[Tasks],
                takes_token: true,
                oauth: Some(OAuth {
                    client_secret: ClientSecret::Optional,
                    redirect: Redirect::FixedPort,
                    scope_separator: ",",
                    profile: Some("https://api.todoist.com/api/v1/user"),
                    scopes: &[
                        scope(Tasks, "data:read", "!write", "read tasks"),
                        scope(Tasks, "data:read_write", "write", "read and change tasks"),
                        scope(Tasks, "data:delete", "task.delete, task.create",
                            "delete tasks, also to undo creating one"),
                    ],
                    ..OAuth::at(
                        "https://app.todoist.com/oauth/authorize",
                        "https://api.todoist.com/oauth/access_token",
                        "Todoist's settings, under Integrations",
                    )
                }),
                ..Facts::since(3, "todoist", "Todoist", "https://api.todoist.com")
            };
            Ticktick => Facts {
                services: &[Tasks],
                oauth: Some(OAuth {
                    client_secret: ClientSecret::Basic,
                    redirect: Redirect::FixedPort,
                    scopes: &[
                        scope(Tasks, "tasks:read", "always", "read tasks"),
                        scope(Tasks, "tasks:write", "write", "change tasks"),
                    ],
                    ..OAuth::at(
                        "https://ticktick.com/oauth/authorize",
                        "https://ticktick.com/oauth/token",
                        "TickTick's settings",
                    )
                }),
                ..Facts::since(3, "ticktick", "TickTick", "https://api.ticktick.com")
            };
            /// Todoist through its own MCP server
            TodoistMcp => Facts {
                services: &[Tasks],
                takes_token: true,
                ..Facts::since(3, "todoist-mcp", "Todoist's MCP server", "https://ai.todoist.net")
            };
            Slack => Facts {
                services: &[Chat],
                takes_token: true,
                ..Facts::since(3, "slack", "Slack", "https://slack.com")
            };
            // It has no usual server, and the configuration must name one.
            Mattermost => Facts {
                services: &[Chat],
                takes_token: true,
                ..Facts::since(3, "mattermost", "Mattermost", "")
            };
        }
    };
}
