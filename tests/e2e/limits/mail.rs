//! Listing, searching, reading and organising mail.

use std::fs;

use serde_json::json;

use super::bench::{HEAD, sizes, without_error};
use super::{Bench, Outcome, as_stated_if, each, kept, len, padded, q, run_of_q, text};

fn search(it: &Bench, query: &str) -> Outcome {
    it.letters(1);
    it.lists(&format!("mail search '{query}'"), 1)
}

fn label(it: &Bench, labels: &str) -> Outcome<usize> {
    it.letters(1);
    it.made("", &format!("mail label --query in:inbox {labels}"))?;
    Ok(len(&it.read()?["labels"]))
}

/// Whether the HTML, and a word after it, is read to its end.
fn html(it: &Bench, start: &str) -> Outcome {
    it.letter(0, &format!("Content-Type: text/html\n\n{start}end"));
    let read = it.read()?;
    let is_cut = text(&read["text"]).ends_with("the HTML is too complex]");
    assert!(is_cut || text(&read["text"]).ends_with("end"));
    as_stated_if(is_cut)
}

fn save(it: &Bench) -> Outcome<usize> {
    fs::create_dir_all(it.path("saved")).unwrap();
    it.made("", "mail save --query in:inbox --to saved")?;
    Ok(sizes(&it.path("saved")).len())
}

fn attach(it: &Bench, number: usize, name: &str) {
    let file = format!("Content-Disposition: attachment; filename={name}\n\nx");
    it.letter(number, &format!("{MIXED}--b\n\nHello\n--b\n{file}\n--b--\n"));
}

/// So many empty messages, as links, which cost the disk least.
fn flood(it: &Bench, count: usize) {
    let mut original = String::new();
    for number in 0..count {
        let name = format!("mail/cur/{number}:2,");
        if number % 50_000 == 0 {
            original = it.corr.file(&name, format!("{HEAD}\nHello"));
        } else {
            fs::hard_link(&original, it.path(&name)).unwrap();
        }
    }
}

const MIXED: &str = "Content-Type: multipart/mixed; boundary=b\n\n";

limits! { quick:
    /// Limit: Items on a page, unless `--limit` is given | 25
    usual_page: |it, n| {
        it.letters(n);
        it.lists("mail list", n)
    },
    /// Limit: Items on a page over MCP | 50
    agents_page: |it, n| {
        it.letters(n);
        let page = without_error(it.agent().call("mail_search", json!({"limit": n})).json)?;
        assert_eq!(page["next"].is_null(), len(&page["items"]) == n);
        kept(len(&page["items"]), n)
    },
    /// Limit: An MCP result | 19,000 bytes
    agents_result: |it, n| {
        let read = |number, bytes| {
            let to = each(20, &format!("{} <p#@example.org>,", "N".repeat(250)));
            it.letter(number, &format!("Subject: S{number}\nTo: {to}\n\n{}", q(bytes)));
            let id = it.first(&format!("mail search subject:S{number}"))?["id"].take();
            Ok(it.agent().call("mail_read", json!({"ids": [id]})).json.to_string())
        };
        let n = it.roughly(n);
        let bytes = n - (read(1, 1)?.len() - 1);
        let result = read(2, bytes)?;
        assert!(run_of_q(&result) == bytes && result.len() <= it.limit, "{result}");
        as_stated_if(result.len() < n)
    },
    /// Limit: A query | 8,192 bytes
    query_bytes: |it, n| search(it, &padded("Hello OR ", "q", "", n)),
    /// Limit: Terms in a query | 200
    query_terms: |it, n| search(it, &"Hello ".repeat(n)),
    /// Limit: Nesting in a query | 20 levels
    query_levels: |it, n| search(it, &format!("{}Hello{}", "(".repeat(n), ")".repeat(n))),
    /// Limit: Subject of a listed message | 1,000 characters
    listed_subject: |it, n| {
        it.letter(0, &format!("Subject: {}\n\n", "é".repeat(n)));
        kept(text(&it.first("mail list")?["subject"]).chars().count(), n)
    },
    /// Limit: Addresses in a listed message's `to` | 100
    listed_addresses: |it, n| {
        it.letter(0, &format!("To: {}\n\n", each(n, "p#@example.org,")));
        kept(len(&it.first("mail list")?["to"]), n)
    },
    /// Limit: Nested directories in a Maildir | 20 levels
    maildir_levels: |it, n| {
        let folder = format!("mail{}", "/a".repeat(n));
        it.folder(&folder);
        it.corr.file(&format!("{folder}/cur/0:2,"), format!("{HEAD}\nHello"));
        it.lists("mail search Hello", 1)
    },
    /// Limit: MIME parts of a message | 2,000
    mime_parts: |it, n| {
        it.letter(0, &format!("{MIXED}{}--b--\n", each(n, "--b\n\npart\n")));
        kept(text(&it.read()?["text"]).matches("part").count(), n)
    },
    /// Limit: Nested MIME parts | 50 levels
    mime_levels: |it, n| {
        it.letter(0, &(each(n, "Content-Type: multipart/mixed; boundary=b#.\n\n--b#.\n") + "\nq"));
        kept(n * run_of_q(&it.read()?["text"]), n)
    },
    /// Limit: Header of a message or part | 1 MiB
    header_bytes: |it, n| {
        it.corr.file("mail/cur/0:2,", padded(&format!("{HEAD}X-Long: "), "q", "\n\n", n) + "Hello");
        assert_eq!(it.read()?["text"], "Hello");
        Ok(())
    },
    /// Limit: A page of text | 16,000 bytes
    page_of_text: |it, n| {
        it.letter(0, &format!("\n{}", q(n)));
        let page = |number| it.first(&format!("mail read --query in:inbox --page {number}"));
        let first = page(1)?;
        let rest = if first["pages"] == 1 { 0 } else { run_of_q(&page(2)?["text"]) };
        assert_eq!(run_of_q(&first["text"]) + rest, n);
        kept(n - rest, n)
    },
    /// Limit: Nested HTML elements | 512 levels
    html_levels: |it, n| html(it, &"<section>".repeat(it.roughly(n))),
    /// Limit: Attributes of an HTML element | 256
    html_attributes: |it, n| html(it, &format!("<p{}>", each(n, " a#"))),
    /// Limit: A saved file's name | 200 bytes
    saved_name: |it, n| {
        attach(it, 0, &padded("", "q", ".txt", n));
        let id = it.read()?["attachments"][0]["id"].take();
        it.made("", &format!("mail save {id} --to ."))?;
        let mut names = it.path("").read_dir().unwrap().map(|one| one.unwrap().file_name());
        kept(names.find(|name| name.as_encoded_bytes().ends_with(b"q.txt")).unwrap().len(), n)
    },
    /// Limit: A folder's name | 255 bytes
    folder_name: |it, n| {
        // Without a folder whose name starts with a dot, each level is a directory.
        fs::remove_dir_all(it.path("mail/.Drafts")).unwrap();
        it.folder("mail/a");
        it.made("", &format!("mail folder create a/{}", q(n - 2)))?;
        kept(run_of_q(&it.ask("mail folders")?) + 2, n)
    },
    /// Limit: Labels of a Maildir folder | 26
    maildir_labels: |it, n| kept(label(it, &each(n, "--add l# "))?, n),
    /// Limit: A label in a Maildir | 50 bytes
    maildir_label: |it, n| {
        label(it, &format!("--add {}", q(n)))?;
        kept(run_of_q(&it.read()?["labels"]), n)
    },
    /// Limit: Messages named in a preview | 50
    previewed: |it, n| {
        it.letters(n);
        let held = it.ask("mail delete --query in:inbox")?;
        assert_eq!(held["preview"]["summary"], format!("Delete {n} messages for good"));
        kept(held["preview"]["messages"].to_string().matches(" in INBOX").count(), n)
    },
}

limits! { slow:
    /// Limit: Messages in one `read` or `save` | 1,000
    read_at_once: |it, n| {
        it.letters(n);
        let ids = it.corr.ids(&["mail", "list", "--all"]).join(" ");
        it.lists(&format!("mail read {ids}"), n)
    },
    /// Limit: Messages in one `read` or `save` | 1,000
    saved_at_once: |it, n| {
        (0..n).for_each(|number| attach(it, number, &format!("{number}.txt")));
        kept(save(it)?, n)
    },
    /// Limit: Messages of a conversation | 2,000
    conversation: |it, n| {
        it.letter(0, "Subject: Plans\n\nFirst");
        (1..n).for_each(|at| {
            it.letter(at, "Subject: Re: Plans\nIn-Reply-To: <0@example.org>\n\nYes")
        });
        it.lists("mail thread --query First --all", n)
    },
    /// Limit: Searches that follow a conversation | 50
    conversation_rounds: |it, n| {
        // Each message leads only to the next, and one more search finds that there is no other.
        it.letter(0, "Subject: First\n\nHello");
        for at in 1..n {
            it.letter(at, &format!("Subject: S{at}\nIn-Reply-To: <{}@example.org>\n\n", at - 1));
        }
        it.lists("mail thread --query subject:First --all", n)
    },
    /// Limit: Directories in a Maildir | 10,000
    maildir_directories: |it, n| {
        (1..n).for_each(|number| it.folder(&format!("mail/.f{number}")));
        it.lists("mail folders --all", n + 1)
    },
    /// Limit: Messages in a Maildir folder | 1,000,000
    maildir_messages: |it, n| {
        flood(it, n);
        it.lists("mail list --limit 1", 1)?;
        let folders = it.ask("mail folders")?;
        kept(usize::try_from(folders["items"][0]["total"].as_u64().unwrap()).unwrap(), n)
    },
    /// Limit: Messages in one write | 100,000
    batch: |it, n| {
        flood(it, n);
        it.made("", "mail mark --read --query in:inbox")?;
        let names = sizes(&it.path("mail/cur")).into_keys();
        kept(names.filter(|name| name.to_string_lossy().ends_with(",S")).count(), n)
    },
    /// Limit: A message, as encoded | 150 MiB
    message_bytes: |it, n| {
        let file = "Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n";
        let start = format!("{HEAD}{MIXED}--b\n{file}");
        it.corr.file("mail/cur/0:2,", padded(&start, &(q(76) + "\n"), "\n--b\n\nEnd\n--b--\n", n));
        assert!(text(&it.read()?["text"]).ends_with("End"));
        Ok(())
    },
    /// Limit: Text of a message or document | 8 MiB
    message_text: |it, n| {
        it.letter(0, &format!("\n{}", q(n)));
        let read = it.read()?;
        let count = run_of_q(&read["text"]);
        assert_eq!(text(&read["text"]).ends_with("8 MiB]"), count < n);
        kept(count, n)
    },
    /// Limit: HTML nodes and attributes | 1,000,000
    html_nodes: |it, n| html(it, &"<i a b c></i>".repeat(it.roughly(n) / 4)),
    /// Limit: Saved files of one name in a directory | 10,000
    copies: |it, n| {
        it.corr.file("saved/a.txt", "");
        (2..n).for_each(|copy| drop(it.corr.file(&format!("saved/a ({copy}).txt"), "")));
        attach(it, 0, "a.txt");
        kept(save(it)?, n)
    },
}
