//! Where a mail provider is registered, unless it is one of the `vendors`.

/// Hands the list of those providers to the macro `$then`. This crate makes the keys and the flags
/// from it, and the daemon, which alone depends on providers, makes the ports.
///
/// An entry starts with its flag's help and its key, one lower-case word: `mail.KEY` in the
/// configuration and `--KEY` of `account add`. `mail_provider.rs` explains the fields. `make`
/// connects to nothing: from the `Means` in `daemon/src/providers/mail.rs` it makes a `MailReader`
/// and `MailWriter`.
///
/// After the key may stand:
///
/// - `sends`, for a `MailSender`. Any other provider sends through the account's SMTP server.
/// - `indexed`, for a `corr_index::Source` whose searches consult `it.index()`.
#[macro_export]
macro_rules! mail_providers {
    ($then:ident) => {
        $then! {
            /// imaps://HOST[:PORT] for TLS, or imap://HOST[:PORT] for STARTTLS
            imap, indexed {
                name: "IMAP", since: 1, at: Socket(IMAP),
                make: |it| corr_imap::Imap::new(it.endpoint()?, it.login()?).with_index(it.index()),
            }
            /// Read and send mail over JMAP instead, at https://HOST or its session URL
            jmap, sends {
                name: "JMAP", since: 2, at: Https,
                make: |it| {
                    corr_jmap::Jmap::new(&it.url()?, it.trust(), it.login()?, it.files_own_copy)
                },
            }
            /// Read mail from this local Maildir instead of IMAP
            maildir, indexed {
                name: "Maildir", since: 1, at: Folder,
                make: |it| corr_maildir::Maildir::new(it.folder()).with_index(it.index()),
            }
        }
    };
}
