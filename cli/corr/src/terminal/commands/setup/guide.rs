//! What setup says about Google's and Microsoft's routes, consoles and consent pages.

use corr_core::config::{Hosted, Service, Vendor};

pub(super) const GOOGLE_ROUTES: &str = "
There are two ways in:
  1. Google's APIs: Gmail with its labels, threads and aliases, and Calendar,
     Contacts and Tasks. You make an OAuth client of your own, which is free and
     takes about ten minutes.
  2. IMAP with an app password: quicker, but mail only, with labels as folders.
     The password opens the whole mailbox. It needs 2-Step Verification, and an
     organisation may forbid it.";

pub(super) const GRAPH_OR_WEB: &str = "
There are two ways in:
  1. Microsoft Graph: Microsoft's documented API, with mail, calendar, contacts,
     To Do and, at work, more. You register an application, which an organisation
     may forbid or want to approve. Take this one if you can.
  2. Outlook Web: mail and calendar, with nothing to register. You sign in as
     usual, in a Chromium, Chrome or Edge that corr starts. The interface is
     undocumented and may break, and the sign-in opens the whole mailbox.
     Your organisation's rules for programs still apply.";

pub(super) const MICROSOFT_ROUTES: &str = "
There are two ways to your mail. Both need the same application, and no password:
  1. Microsoft Graph: the usual way. It works where IMAP is off, and can be
     limited to reading.
  2. IMAP and SMTP with OAuth (XOAUTH2): for an organisation that allows only
     these. Both must be switched on for your mailbox.";

pub(super) const TEAMS: &str = "\
For Teams, add chat, and channels if an administrator will consent to those.
Add files to read and attach them; Microsoft then lets corr reach all of your files.";

pub(super) const HELPER: &str = "\
Instead, a grant helper can keep it: a program that corr runs as `HELPER get KEY`,
`HELPER set KEY` and `HELPER delete KEY`. docs/sign-in.md has one for pass.";

pub(super) const GOOGLE_TESTING: &str = "\
While the app is in testing, Google signs you out every seven days. Publishing lists
it nowhere and needs no review. If you cannot publish it, add your address under
Test users on the Audience page.";

pub(super) const GOOGLE_CLIENT: &str = "
  5. At https://console.cloud.google.com/auth/clients choose Create client, with
     the type Desktop app.
  6. Choose Download JSON before you close the dialog: the secret is shown once.";

pub(super) fn google_project(services: &[Service], is_work: bool) -> String {
    let apis = [
        (Service::Mail, "Gmail API", "gmail"),
        (Service::Calendar, "Google Calendar API", "calendar-json"),
        (Service::Contacts, "People API", "people"),
        (Service::Tasks, "Google Tasks API", "tasks"),
    ];
    let apis: Vec<_> = (apis.iter().filter(|(service, ..)| services.contains(service)))
        .map(|(_, name, id)| {
            format!("{name}: https://console.cloud.google.com/apis/library/{id}.googleapis.com")
        })
        .collect();
    let audience = if is_work { "Internal if it is offered, or else External" } else { "External" };
    format!(
        "
Make your client in the Google Cloud console:
  1. Create a project at https://console.cloud.google.com/projectcreate
  2. With that project selected, choose Enable for each of these:
     {}
  3. For the consent screen, choose Get started at
     https://console.cloud.google.com/auth/overview
     Give any name and your address. The audience is {audience}.
  4. For an External app, choose Publish app at
     https://console.cloud.google.com/auth/audience
     The grants of an app in testing expire in seven days. If the button is off,
     Branding wants a home page and a privacy policy first, with their domain under
     Authorized domains. Pages of your own will do, such as on GitHub Pages.",
        apis.join("\n     ")
    )
}

pub(super) fn entra_application(is_work: bool) -> String {
    let (access, accounts) = if is_work {
        (
            "If you may not register applications, ask your administrator to.",
            "this organizational directory only (single tenant)",
        )
    } else {
        (
            "A personal account needs a directory first, as a free Azure account has.",
            "a choice that includes personal Microsoft accounts",
        )
    };
    format!(
        "
Register your application in the Microsoft Entra admin center:
  1. At https://entra.microsoft.com/ open App registrations, then New registration.
     {access}
  2. Give any name. Under Supported account types, take
     {accounts}.
  3. Under Redirect URI, choose Public client/native (mobile & desktop), and enter
     http://localhost
  4. Choose Register. Create no secret: corr asks for its permissions at sign-in.
     The Overview page shows what to enter here."
    )
}

/// Some refusals show only on the vendor's page, while corr goes on waiting.
pub(super) fn consent(hosted: &Hosted) -> &'static str {
    match hosted.provider {
        Vendor::Google => {
            "Google may say that it has not verified the app. It is your own: choose Advanced,\n\
             go on, and tick every box. If it says \"Access blocked\", publish the app, or ask\n\
             your administrator to trust its client id.\n"
        }
        Vendor::Microsoft => {
            "If Microsoft's page shows one of these, mend it and open the link again:\n  \
             \"Need admin approval\", AADSTS65001, AADSTS90094: an administrator must choose\n    \
             Grant admin consent under the application's API permissions.\n  \
             AADSTS50011: the redirect must be http://localhost, for mobile and desktop.\n  \
             AADSTS50020, AADSTS700016: the account types, the id or the tenant do not fit.\n  \
             AADSTS53003: Conditional Access blocks this device. Ask your administrator.\n"
        }
        _ => "",
    }
}

pub(super) const AGAIN: &str =
    "If you stop here, the account stays, and `corr setup` with its address finishes it.";

pub(super) const ELSEWHERE: &str = "\
If your browser is on another computer, connect with `ssh -L 8765:127.0.0.1:8765`
and give setup `--no-browser --port 8765`.";
