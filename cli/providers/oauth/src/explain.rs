//! What a vendor's refusal means. Its own words are never shown, as they may quote a secret.

use corr_core::config::Vendor;
use corr_core::{Code, Error};

const ADMINISTRATOR: &str = "Ask your administrator to approve the application for the scopes in \
                             docs/reference/scopes.md, or leave services out with --services.";

/// `error` and `description` are those of RFC 6749, sections 4.1.2.1 and 5.2.
pub(crate) fn refusal(vendor: Vendor, account: &str, error: &str, description: &str) -> Error {
    let number = description
        .split_once("AADSTS")
        .map(|(_, rest)| rest.chars().take_while(char::is_ascii_digit).take(8).collect::<String>());
    let is_word = error.len() < 40 && error.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let label = match &number {
        Some(number) => format!("AADSTS{number}"),
        None if is_word && !error.is_empty() => error.to_owned(),
        None => "no reason given".to_owned(),
    };
    let known = number.and_then(|number| meaning(&number)).or_else(|| meaning(error));
    let (code, cause, advice) = known.unwrap_or((
        Code::SignInNeeded,
        "refused the sign-in",
        "Check the client's settings.",
    ));
    let next = match code {
        Code::Provider => String::new(),
        _ if advice.is_empty() => format!("Run `corr login {account}`."),
        _ => format!(" Then run `corr login {account}`."),
    };
    Error::new(code, format!("{} {cause} ({label})", vendor.name())).hint([advice, &next].concat())
}

fn meaning(reason: &str) -> Option<(Code, &'static str, &'static str)> {
    let (cause, advice) = match reason {
        "temporarily_unavailable" | "server_error" | "90033" => {
            return Some((Code::Provider, "cannot sign anyone in just now", "Try again later."));
        }
        "invalid_grant" | "70000" | "70008" | "700082" | "50173" | "50133" => {
            ("no longer accepts the sign-in: it has expired or was revoked", "")
        }
        "access_denied" | "65004" => (
            "says that consent was not given",
            "Accept the consent page. If it says that the app is in testing, publish your client; \
             if it asks for approval, ask your administrator.",
        ),
        "admin_policy_enforced" | "consent_required" | "65001" | "90094" | "90095" | "90093" => {
            ("needs an administrator's consent to this application", ADMINISTRATOR)
        }
        "50105" => ("has not assigned you to this application", "Ask your administrator to."),
        "interaction_required" | "50076" | "50078" | "50079" | "50158" | "70043" => {
            ("wants you to confirm the sign-in in a browser", "")
        }
        "53000" | "53001" | "53003" | "530035" => (
            "blocks the sign-in by your organisation's Conditional Access policy",
            "Use a device that it allows, or ask your administrator.",
        ),
        "org_internal" => (
            "lets only the client's own organisation use it",
            "Make the client's audience External, or create one in this account's organisation.",
        ),
        "50020" | "50194" | "90002" | "700016" | "9002331" | "9002332" => (
            "does not know this application or account in that tenant",
            "Check the application's supported account types, --client-id and --tenant.",
        ),
        "redirect_uri_mismatch" | "50011" | "500113" => (
            "does not know the client's redirect",
            "Register it as docs/sign-in.md shows, with the port that the account names.",
        ),
        "7000218" | "9002326" | "9002327" => (
            "takes the application for a web application",
            "Register http://localhost under the platform \"Mobile and desktop applications\".",
        ),
        "invalid_client"
        | "unauthorized_client"
        | "deleted_client"
        | "disabled_client"
        | "incorrect_application_credentials" => (
            "does not accept the client's id or secret",
            "Check that the client still exists, and give it again with `corr account connect`.",
        ),
        "invalid_scope" | "70011" | "650053" => (
            "does not offer this account a scope that was asked for",
            "Leave the service out with --services; a personal account has no Teams.",
        ),
        _ => return None,
    };
    Some((Code::SignInNeeded, cause, advice))
}
