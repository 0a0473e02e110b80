//! Writes a message. The result is 7-bit, unless the local part of an address is not (RFC 6532).

use corr_core::mail::{Address, Body, File, Headers, Outgoing};
use corr_core::text::{clean_line, pages};
use corr_core::{Code, Error, Result, limits};
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address as Mailbox;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::{HeaderType, message_id::MessageId, raw::Raw, text::Text};
use mail_builder::mime::MimePart;

use super::markdown;
use super::part::{is_media_type, is_token};

/// RFC 5322 2.1.1.
const LINE_BYTES: usize = 998;
/// RFC 5321 4.5.3.1.3.
const ADDRESS_BYTES: usize = 254;
/// An id cannot be folded, so it must fit on a line beside its field's name.
const ID_BYTES: usize = 900;

pub(super) fn compose(message: &Outgoing) -> Result<Vec<u8>> {
    let Outgoing { headers, body, files } = message;
    // The last line's end is corr's own addition.
    limits::check("bytes of text", body.text().trim_end_matches('\n').len(), limits::TEXT_BYTES)?;
    let attached = files.iter().map(|file| file.bytes.len()).sum();
    limits::check("bytes in attached files", attached, limits::ATTACHED_BYTES)?;

    let mut raw = Vec::new();
    header(headers)?.body(content(body, files)).serialize(&mut raw);
    if !raw.ends_with(b"\r\n") {
        raw.extend_from_slice(b"\r\n");
    }
    limits::check("bytes in the message", raw.len(), limits::MESSAGE_BYTES)?;
    if !has_short_lines(&raw) {
        return Err(Error::new(Code::Limit, "a header holds a word too long for a line of mail")
            .hint("Shorten the subject or the name to under 900 characters."));
    }
    Ok(raw)
}

fn header(headers: &Headers) -> Result<MessageBuilder<'_>> {
    // Left to itself, the builder would make up an id and a date that the journal does not know.
    let (Some(id), Some(date)) =
        (headers.message_id.as_deref().filter(|id| is_id(id)), headers.date)
    else {
        return Err(Error::new(Code::Internal, "the message has no valid Message-ID or no date"));
    };
    let mut builder = MessageBuilder::new().date(date.as_second()).from(mailbox(&headers.from)?);
    let lists = [
        ("Reply-To", &headers.reply_to),
        ("To", &headers.to),
        ("Cc", &headers.cc),
        ("Bcc", &headers.bcc),
    ];
    for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        let mailboxes = list.iter().map(mailbox).collect::<Result<_>>()?;
        builder = builder.header(name, Mailbox::new_list(mailboxes));
    }
    builder = builder.header("Subject", subject(&headers.subject)).message_id(id);
    // These ids come from other people's mail, and a malformed one must not prevent a reply.
    for (name, ids) in [("In-Reply-To", &headers.in_reply_to), ("References", &headers.references)]
    {
        let ids: Vec<&str> = ids.iter().map(String::as_str).filter(|id| is_id(id)).collect();
        if !ids.is_empty() {
            builder = builder.header(name, MessageId::from(ids));
        }
    }
    Ok(builder)
}

/// The builder passes on text that looks like an encoded word, so the recipient would read another
/// subject than the one that was approved.
fn subject(subject: &str) -> HeaderType<'static> {
    let subject = clean_line(subject);
    if !subject.contains("=?") {
        return Text::new(subject).into();
    }
    // 39 bytes make a word that fits on the first line.
    let word = |piece| format!("=?utf-8?B?{}?=", encodify::base64::STANDARD.encode(piece));
    Raw::new(pages(&subject, 39).into_iter().map(word).collect::<Vec<_>>().join(" ")).into()
}

/// A name that no reader takes for an encoded word. Most decode those even inside quotes.
fn literal(name: &str) -> String {
    clean_line(name).replace("=?", "= ?")
}

fn mailbox(mailbox: &Address) -> Result<Mailbox<'static>> {
    let is_special = |c: char| c.is_whitespace() || "<>(),;:@\\\"".contains(c);
    let address = mailbox.address.rsplit_once('@').and_then(|(local, domain)| {
        let quoted = local.strip_prefix('"').and_then(|local| local.strip_suffix('"'));
        let is_local = match quoted {
            Some(inner) => !inner.contains(['"', '\\', '<', '>']),
            None => !local.is_empty() && !local.contains(is_special),
        };
        let domain =
            if domain.is_ascii() { domain.into() } else { idna::domain_to_ascii(domain).ok()? };
        (is_local && !domain.is_empty() && !domain.contains(is_special))
            .then(|| format!("{local}@{domain}"))
    });
    match address {
        Some(address) if address.len() <= ADDRESS_BYTES && !address.contains(char::is_control) => {
            let name = Some(literal(&mailbox.name)).filter(|name| !name.is_empty());
            Ok(Mailbox::new_address(name, address))
        }
        _ => {
            Err(Error::usage(format!("\"{}\" is not a mail address", clean_line(&mailbox.address)))
                .hint("Write it as name@example.org."))
        }
    }
}

fn is_id(id: &str) -> bool {
    (1..=ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte))
}

fn content<'a>(body: &Body, files: &'a [File]) -> MimePart<'a> {
    let text = |media_type: &'static str, text: &str| {
        let lines = text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', "\r\n");
        MimePart::new(media_type, lines)
    };
    let html = match body {
        Body::Plain(_) | Body::Calendar { .. } => None,
        Body::Markdown(source) => {
            let html = markdown::to_html(source);
            Some(text(
                "text/html",
                &format!("<!DOCTYPE html>\n<html><body>\n{html}</body></html>\n"),
            ))
        }
        Body::Html { html, .. } => Some(text("text/html", html)),
    };
    let (mut pictures, mut attached) = (Vec::new(), Vec::new());
    for file in files {
        let name = literal(&file.name);
        match file.content_id.as_deref() {
            Some(id) if is_id(id) && matches!(body, Body::Html { .. }) => {
                let disposition = ContentType::new("inline").attribute("filename", name);
                pictures.push(file_part(file).header("Content-Disposition", disposition).cid(id));
            }
            _ => attached.push(file_part(file).attachment(name)),
        }
    }
    let related = ContentType::new("multipart/related").attribute("type", "text/html");
    let html = html.map(|html| group(related, html, pictures));
    let plain = text("text/plain", body.text());
    let others = html.into_iter().chain(calendar_part(body)).collect();
    let versions = group("multipart/alternative".into(), plain, others);
    group("multipart/mixed".into(), versions, attached)
}

/// Calendar programs act on a part only if it names its method (RFC 6047 2.4).
fn calendar_part(body: &Body) -> Option<MimePart<'static>> {
    let Body::Calendar { method, icalendar, .. } = body else { return None };
    let kind = ContentType::new("text/calendar").attribute("charset", "utf-8");
    let encoded = encodify::base64::MIME.encode(icalendar).into_bytes();
    let part = MimePart::new(kind.attribute("method", method.clone()), encoded);
    Some(part.transfer_encoding("base64"))
}

/// A multipart, or only its first part when there are no others.
fn group<'a>(
    kind: ContentType<'a>,
    first: MimePart<'a>,
    mut rest: Vec<MimePart<'a>>,
) -> MimePart<'a> {
    if rest.is_empty() {
        return first;
    }
    rest.insert(0, first);
    MimePart::new(kind, rest)
}

fn file_part(file: &File) -> MimePart<'_> {
    let mut media_type = file.media_type.to_ascii_lowercase();
    if media_type == "message/rfc822"
        && let Some(message) = as_seven_bit(&file.bytes)
    {
        return MimePart::new(media_type, message).transfer_encoding("7bit");
    }
    // These types may not be base64-encoded (RFC 2045 6.4), and nothing else keeps their bytes.
    let is_composite = media_type.starts_with("message/") || media_type.starts_with("multipart/");
    if is_composite || !is_media_type(&media_type) {
        "application/octet-stream".clone_into(&mut media_type);
    }
    let mut kind = ContentType::new(media_type);
    if !kind.is_text() {
        return MimePart::new(kind, file.bytes.as_slice());
    }
    let charset = file.charset.as_deref().filter(|label| is_token(label));
    if let Some(label) = charset.or_else(|| str::from_utf8(&file.bytes).is_ok().then_some("utf-8"))
    {
        kind = kind.attribute("charset", label);
    }
    // The builder would send a text file as lines, whose ends servers are free to change.
    MimePart::new(kind, encodify::base64::MIME.encode(&file.bytes).into_bytes())
        .transfer_encoding("base64")
}

/// The message with CRLF line ends, if it can travel without an encoding.
fn as_seven_bit(message: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(message).ok().filter(|text| text.is_ascii())?.replace("\r\n", "\n");
    let bytes = (!text.contains(['\r', '\0'])).then(|| text.replace('\n', "\r\n").into_bytes());
    bytes.filter(|bytes| has_short_lines(bytes))
}

fn has_short_lines(raw: &[u8]) -> bool {
    let mut start = 0;
    let mut ends = memchr::memchr_iter(b'\n', raw).chain([raw.len() + 1]);
    ends.all(|end| end - std::mem::replace(&mut start, end + 1) <= LINE_BYTES + 1)
}
