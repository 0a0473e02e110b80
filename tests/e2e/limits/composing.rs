//! Writing mail, and the writes that wait.

use std::fs::{self, File};

use serde_json::json;

use super::bench::{sizes, without_error};
use super::{Bench, Outcome, as_stated_if, each, kept, len, padded, q, run_of_q, text};

/// Saves a draft, and gives it as it is stored.
fn draft(it: &Bench, input: &str, flags: &str) -> Outcome<String> {
    it.made(input, &format!("mail draft create {flags}"))?;
    Ok(it.stored("mail/.Drafts"))
}

fn zeros(it: &Bench, name: &str, bytes: usize) {
    File::create(it.path(name)).unwrap().set_len(bytes as u64).unwrap();
}

limits! { quick:
    /// Limit: Recipients of a message | 500
    recipients: |it, n| {
        let flags = format!("--to a@x.example --cc {}", each(n - 1, "p#@x.example,"));
        kept(draft(it, "", &flags)?.matches("@x.example").count(), n)
    },
    /// Limit: An address | 254 bytes
    address: |it, n| {
        let address = padded(&format!("{}@", q(64)), &(q(50) + "."), "q.example", n);
        assert!(draft(it, "", &format!("--to {address}"))?.contains(&address));
        Ok(())
    },
    /// Limit: Subject | 998 characters
    subject: |it, n| {
        draft(it, "", &format!("--subject {}", "é".repeat(n)))?;
        kept(text(&it.first("mail list --folder Drafts")?["subject"]).chars().count(), n)
    },
    /// Limit: Attached files | 100
    files: |it, n| {
        (0..n).for_each(|number| zeros(it, &format!("f{number}"), 1));
        kept(draft(it, "", &each(n, "--attach f# "))?.matches("filename").count(), n)
    },
    /// Limit: A file that is searched for credentials | 1 MiB
    scanned_file: |it, n| {
        it.corr.file("notes.txt", padded("", "a ", concat!("\nAKIA", "Q7RT2M4XK9WB3ZLD\n"), n));
        let held = it.ask("mail send --to a@x.example --subject A --body B --attach notes.txt")?;
        as_stated_if(!held["preview"]["warnings"].to_string().contains("notes.txt"))
    },
    /// Limit: `References` of a reply | 20
    references: |it, n| {
        it.letter(0, &format!("References: {}\n\nHello", each(n - 1, "<r#@example.org> ")));
        let reply = draft(it, "", &format!("--body B --reply {}", it.read()?["id"]))?;
        let field = reply.lines().find(|line| line.starts_with("References:")).unwrap();
        assert!(field.contains("<r0@") && field.ends_with("<0@example.org>"), "{field}");
        kept(field.matches('<').count(), n)
    },
    /// Limit: `--key` | 1,000 bytes
    key: |it, n| {
        for _ in 0..2 {
            it.ask(&format!("event create A --start 2030-01-01T10:00 --approve --key {}", q(n)))?;
        }
        it.lists("agenda --from 2030-01-01", 1)
    },
}

limits! { slow:
    /// Limit: A body, or anything else on standard input | 8 MiB
    body: |it, n| {
        let body = padded("", &(q(70) + "\n"), "\n", n);
        assert!(draft(it, &body, "--body -")?.contains(&body));
        Ok(())
    },
    /// Limit: A body, or anything else on standard input | 8 MiB
    agents_body: |it, n| {
        let send = json!({"to": ["a@x.example"], "subject": "A", "body": q(n)});
        let held = without_error(it.agent().call("mail_send", send).json)?;
        let id = &held["preview"]["id"];
        kept(run_of_q(&it.first(&format!("approvals list {id}"))?["text"]), n)
    },
    /// Limit: Attached files, together | 100 MiB
    attached_bytes: |it, n| {
        zeros(it, "a", n / 2);
        zeros(it, "b", n - n / 2);
        it.made("", "mail draft create --attach a --attach b")?;
        fs::create_dir(it.path("saved")).unwrap();
        it.made("", "mail save --query in:drafts --to saved")?;
        kept(usize::try_from(sizes(&it.path("saved")).values().sum::<u64>()).unwrap(), n)
    },
    /// Limit: Waiting writes | 200
    waiting: |it, n| {
        for number in 0..n {
            it.ask(&format!("mail send --to a@x.example --subject S{number} --body B"))?;
        }
        it.lists("approvals list --all", n)
    },
    /// Limit: Waiting writes, together | 512 MiB
    waiting_bytes: |it, n| {
        // As encoded, 57 bytes take 78.
        zeros(it, "a", it.roughly(n) / 8 * 57 / 78);
        for number in 0..8 {
            it.ask(&format!("mail send --to a@x.example --subject S{number} --body B --attach a"))?;
        }
        it.lists("approvals list", 8)
    },
    /// Limit: Finished writes that `commit` remembers | 2,000
    finished: |it, n| {
        let (agent, mut first) = (it.agent(), None);
        let hold = |number: usize| {
            let send = json!({"to": ["a@x.example"], "subject": number.to_string(), "body": "B"});
            agent.call("mail_send", send)
        };
        for some in (0..n).collect::<Vec<_>>().chunks(100) {
            let writes: Vec<_> = some.iter().copied().map(hold).collect();
            first.get_or_insert_with(|| writes[0].token());
            let ids: Vec<_> = writes.iter().map(|one| one.field("/preview/id")).collect();
            it.corr
                .run(
                    &["approvals", "decline"]
                        .into_iter()
                        .chain(ids.iter().map(String::as_str))
                        .collect::<Vec<_>>(),
                )
                .expect(0);
        }
        hold(n);
        let said = agent.commit(&first.unwrap()).json;
        assert!(said["status"] == "declined" || said["error"]["code"] == "not_found", "{said}");
        assert_eq!(len(&it.ask("approvals list")?["items"]), 1);
        as_stated_if(said["status"] != "declined")
    },
}
