//! Where a mail provider with an HTTPS URL is registered.

/// Hands the list of those providers to the macro `$then`. This crate makes the keys and the flags
/// from it, and the daemon, which alone depends on providers, calls the constructors.
///
/// An entry is `KEY since VERSION => CONSTRUCTOR, HELP;`
///
/// - `KEY`, one lower-case word, is `mail.KEY` in the configuration and `--KEY` of `account add`.
/// - `VERSION` is the first version of the configuration with that key. A new key takes the next
///   number, so that an older corr asks to be updated.
/// - `CONSTRUCTOR` is a `fn(&Url, Result<Trust>, Login, files_own_copy: bool)`. It connects to
///   nothing, and what it makes is a `MailReader`, a `MailWriter` and a `MailSender`.
#[macro_export]
macro_rules! url_routes {
    ($then:ident) => {
        $then! {
            jmap since 2 => corr_jmap::Jmap::new,
                "Read and send mail over JMAP instead, at https://HOST or its session URL";
        }
    };
}
