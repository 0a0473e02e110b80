//! Servers that are stricter or can do less than Cyrus as it comes.

use corr_test_support::samples::Letter;
use corr_test_support::{HttpProxy, HttpResponse};
use serde_json::{Value, json};

use super::{Stage, calls};
use crate::agents::agent::{Agent, Lifecycle};

impl Stage {
    /// Edits the session, and the answer to each call. The daemon starts anew.
    fn rewrite(
        &self,
        session: impl Fn(&mut Value) + Send + Sync + 'static,
        answer: impl Fn(&Value, &mut Value) + Send + Sync + 'static,
    ) {
        self.corr.run(&["daemon", "stop"]).expect(0);
        self.proxy.intercept(move |request, server| {
            let (response, calls) = (server.ask(&request), calls(&request));
            if calls.is_empty() && request.path != "/jmap" {
                return response.into();
            }
            let mut document = response.json();
            if calls.is_empty() {
                session(&mut document);
            }
            for (place, call) in calls.iter().enumerate() {
                answer(call, &mut document["methodResponses"][place]);
            }
            response.with_body(document.to_string()).into()
        });
    }
}

fn refuse(answer: &mut Value, kind: &str) {
    *answer = json!(["error", {"type": kind}, answer[2]]);
}

#[test]
fn stated_limits_are_respected() {
    let stage = Stage::new();
    stage.fill(12);
    let limits = json!({
        "maxCallsInRequest": 1, "maxObjectsInGet": 4, "maxObjectsInSet": 3, "maxSizeUpload": 2000,
    });
    stage.rewrite(
        move |session| session["capabilities"]["urn:ietf:params:jmap:core"] = limits.clone(),
        |call, answer| {
            if call[0] == "Mailbox/get" && call[1]["ids"].is_null() {
                refuse(answer, "requestTooLarge");
            }
        },
    );
    stage.proxy.take_requests();
    assert_eq!(stage.listed("folders", "name").len(), 6);
    assert_eq!(stage.listed("read --query hello", "subject").len(), 12);
    stage.mail(0, "archive --query hello");
    stage.mail(0, "send --to bob@example.test --body Hi --approve");
    let large =
        stage.mail(1, &format!("send --to bob@example.test --body {} --approve", "a".repeat(2000)));
    assert_eq!(large["results"][0]["error"]["code"], "limit");
    assert_eq!(["Archive", "Sent"].map(|folder| stage.kept_in(folder)), [12, 1]);

    for request in stage.proxy.take_requests() {
        assert!(calls(&request).len() <= 1 && request.body.len() <= 2000);
        for call in calls(&request) {
            assert!(call[1]["ids"].as_array().is_none_or(|ids| ids.len() <= 4), "{call}");
            assert!(call[1]["update"].as_object().is_none_or(|all| all.len() <= 3), "{call}");
        }
    }
}

#[test]
fn a_server_that_sorts_and_filters_less_gives_the_same_answers() {
    let stage = Stage::new();
    stage.fill(9);
    stage.plant(
        "INBOX",
        [(Letter::new("odd").with("Date", "1 Jan 1999 00:00:00 +0000").text("Zebra"), None)],
    );
    let lines = ["list --limit 4", "search zebra", "search subject:n3", "search -hello"];
    let expected = lines.map(|line| stage.paged(line, || ()));
    assert_eq!(expected.each_ref().map(Vec::len), [10, 1, 1, 1]);
    stage.rewrite(
        |_| (),
        |call, answer| {
            let (sort, filter) = (call[1]["sort"].to_string(), call[1]["filter"].to_string());
            if sort.contains("sentAt") {
                refuse(answer, "unsupportedSort");
            } else if filter.contains("subject") {
                refuse(answer, "unsupportedFilter");
            }
        },
    );
    assert_eq!(lines.map(|line| stage.paged(line, || ())), expected);
}

#[test]
fn the_password_goes_to_no_other_host() {
    let stage = Stage::new();
    stage.fill(1);
    let stranger = HttpProxy::start(&stage.rig, stage.rig.ports.cyrus);
    let id = stage.listed("list", "id").remove(0);
    let (read, send) =
        (format!("read {id} --raw"), "send --to bob@example.test --body Hi --approve");
    let is_refused = |line: &str| {
        let report = stage.mail(1, line).to_string();
        assert!(report.contains("points to another host"), "{line}: {report}");
    };
    for (name, line) in [("downloadUrl", &*read), ("uploadUrl", send), ("apiUrl", "list")] {
        // Without a scheme, the URL looks like a path.
        let elsewhere = stranger.url().replace("https:", "");
        stage.rewrite(move |session| session[name] = elsewhere.as_str().into(), |_, _| ());
        is_refused(line);
    }
    for (path, line) in [
        ("/.well-known", "list"),
        ("/jmap/download", &read),
        ("/jmap/upload", send),
        ("/jmap/", "list"),
    ] {
        let redirect = HttpResponse::new(307).with("Location", &stranger.url());
        stage.corr.run(&["daemon", "stop"]).expect(0);
        stage.proxy.intercept(move |request, server| {
            if request.path.starts_with(path) { redirect.clone() } else { server.ask(&request) }
                .into()
        });
        is_refused(line);
    }
    assert_eq!(stranger.connections(), 0);
}

#[test]
fn the_host_or_the_session_may_be_given_with_or_without_a_slash() {
    let stage = Stage::new();
    for (number, path) in ["/", "/jmap", "/jmap/", "/.well-known/jmap/"].iter().enumerate() {
        let (name, url) = (format!("a{number}"), stage.proxy.url() + path);
        stage.corr.add_account(&name, &stage.rig, &stage.rig.user, &["--jmap", &url]);
        assert_eq!(stage.listed(&format!("folders -a {name}"), "name").len(), 6, "{path}");
    }
}

#[test]
fn a_wrong_password_or_url_says_so() {
    let stage = Stage::new();
    for (answer, exit, words) in [
        (HttpResponse::new(404), 1, "no JMAP session"),
        (HttpResponse::new(200).with_body("<html>Welcome"), 1, "no JMAP session"),
        (HttpResponse::new(401), 4, "refused the user name or the password"),
    ] {
        stage.proxy.intercept(move |_, _| answer.clone().into());
        let error = stage.mail(exit, "list")["error"].take();
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

#[test]
fn a_folder_name_that_the_server_refuses_is_a_plain_failure() {
    let stage = Stage::new();
    stage.mail(0, "folder create Plans");
    for line in ["folder create 50%*", "folder rename Plans 50%*"] {
        let report = stage.mail(1, line).to_string();
        assert!(report.contains("Choose another name"), "{report}");
    }
}

#[test]
fn a_label_keeps_its_slash_and_the_other_marks() {
    let stage = Stage::new();
    stage.fill(1);
    let id = stage.listed("list", "id").remove(0);
    stage.mail(0, &format!("mark {id} --flag --read"));
    for (change, labels) in [
        ("--add plain", json!(["plain"])),
        ("--add Work/Plans --add a~1", json!(["a~1", "plain", "work/plans"])),
        ("--remove work/plans", json!(["a~1", "plain"])),
    ] {
        stage.mail(0, &format!("label {id} {change}"));
        let found = stage.mail(0, "search is:flagged is:read")["items"].take();
        assert_eq!(found[0]["labels"], labels, "{change}");
    }
    assert_eq!(stage.listed("search label:a~1", "id"), [id]);
}

#[test]
fn the_settings_decide_about_the_copy_in_sent() {
    let stage = Stage::new();
    for (saves, copies) in [(false, 0), (true, 1)] {
        stage.save_sent(saves);
        stage.mail(0, &format!("send --to bob@example.test --body {saves} --approve"));
        assert_eq!(["Sent", "Drafts"].map(|folder| stage.kept_in(folder)), [copies, 0]);
    }
    assert_eq!(stage.rig.imap("bob@example.test").messages("INBOX").len(), 2);
}

#[test]
fn undo_leaves_a_message_in_the_folder_that_held_it_already() {
    let stage = Stage::new();
    stage.fill(1);
    let mut imap = stage.rig.cyrus_imap(&stage.rig.user);
    imap.command("SELECT INBOX");
    imap.command("COPY 1 Archive");
    let kept = || ["INBOX", "Archive"].map(|folder| stage.kept_in(folder));
    stage.mail(0, &format!("archive {}", stage.listed("list", "id")[0]));
    assert_eq!(kept(), [0, 1]);
    stage.corr.json(&["undo"]);
    assert_eq!(kept(), [1, 1]);
}

#[test]
fn an_agents_move_into_a_mailbox_that_is_shared_asks() {
    const SHARING: &str = "urn:ietf:params:jmap:mail:share";
    let stage = Stage::new();
    stage.fill(1);
    stage.mail(0, "folder create Team");
    stage.corr.run(&["daemon", "stop"]).expect(0);
    // Cyrus knows neither the capability nor the property. Everything is open to `backup` here.
    stage.proxy.intercept(|request, server| {
        let asks = request.text().contains("shareWith");
        assert_eq!(request.text().contains(SHARING), asks);
        let body =
            request.text().replace("shareWith", "name").replace(&format!(",\"{SHARING}\""), "");
        let is_session = request.path == "/jmap";
        let response = server.ask(&if asks { request.with_body(body) } else { request });
        if !asks && !is_session {
            return response.into();
        }
        let (mut document, reads) = (response.json(), json!({"mayReadItems": true}));
        if asks {
            for mailbox in document["methodResponses"][0][1]["list"].as_array_mut().unwrap() {
                let bob = json!({"mayReadItems": mailbox["name"] == "Team"});
                mailbox["shareWith"] = json!({"backup": reads, "bob": bob});
            }
        } else {
            document["capabilities"][SHARING] = json!({});
        }
        response.with_body(document.to_string()).into()
    });
    let (agent, ids) = (Agent::on(&stage.corr, Lifecycle::Discover), stage.listed("list", "id"));
    agent.call("mail_move", json!({"ids": ids, "to": "Archive"})).status("done");
    for (tool, arguments) in [
        ("mail_move", json!({"ids": ids, "to": "Team"})),
        ("mail_manage", json!({"action": "create_folder", "name": "Team/Drop"})),
    ] {
        assert_eq!(agent.call(tool, arguments).field("/preview/effect"), "external");
    }
    assert_eq!(stage.kept_in("Team"), 0);
}
