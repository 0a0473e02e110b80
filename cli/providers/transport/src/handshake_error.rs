//! Says why a TLS handshake failed, and what to do about it.

use std::io;

use corr_core::route::{Security, Server};
use corr_core::{Code, Error};
use rustls::{CertificateError, InvalidMessage};

const NAME_THE_CERTIFICATE: &str = "For a private authority, add the account with --ca-file PEM. \
    For a self-signed certificate, such as Proton Bridge's, use --pin-cert PEM.";

pub(crate) fn explain(server: &Server, error: &io::Error) -> Error {
    let Some(cause) = error.get_ref().and_then(|inner| inner.downcast_ref()) else {
        return Error::new(Code::Network, format!("{server} broke off the TLS handshake: {error}"))
            .hint("Check the port and the network, then try again.");
    };
    match cause {
        rustls::Error::InvalidCertificate(fault) => {
            let (cause, hint) = certificate_fault(fault);
            Error::new(Code::Tls, format!("the certificate of {server} {cause}")).hint(hint)
        }
        rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType)
            if server.security == Security::Tls =>
        {
            Error::new(Code::Tls, format!("{server} does not speak TLS from the start")).hint(
                "For STARTTLS, write the URL's scheme without the final s, as in imap:// or \
                 smtp://. An https:// URL needs a port with TLS.",
            )
        }
        _ => Error::new(Code::Tls, format!("the TLS handshake with {server} failed: {cause}"))
            .hint("Check the port. The server must offer TLS 1.2 or later."),
    }
}

fn certificate_fault(fault: &CertificateError) -> (String, &'static str) {
    use CertificateError as Fault;
    let (cause, hint) = match fault {
        Fault::UnknownIssuer => ("is not from a trusted authority", NAME_THE_CERTIFICATE),
        Fault::ApplicationVerificationFailure => (
            "is not the pinned one",
            "If you know that it was replaced, add the account again with the new one as \
             --pin-cert PEM.",
        ),
        Fault::Expired
        | Fault::ExpiredContext { .. }
        | Fault::NotValidYet
        | Fault::NotValidYetContext { .. } => (
            "has expired or is not valid yet",
            "Check this machine's clock. If it is right, the server needs a new certificate.",
        ),
        Fault::NotValidForName | Fault::NotValidForNameContext { .. } => (
            "is for another host name",
            "Use the host name that the certificate is for, or trust exactly this certificate \
             with --pin-cert PEM.",
        ),
        Fault::Revoked => ("is revoked", "The server needs a new certificate."),
        _ => return (format!("is not trusted: {fault}"), NAME_THE_CERTIFICATE),
    };
    (cause.to_owned(), hint)
}
