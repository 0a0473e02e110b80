//! Every answer that a person can give through the host.

use serde_json::{Value, json};

use super::agent::{Agent, Lifecycle, yes};
use super::world::{ANA, World, in_both, to_ana};

#[test]
fn an_accepted_send_is_delivered_once_as_previewed() {
    in_both(|world, agent| {
        let token = agent.call("mail_send", to_ana("Lunch")).token();
        assert_eq!(world.delivered(ANA).len(), 0);
        agent.commit_with(&token, yes()).status("done");

        let [question] = &agent.questions()[..] else { panic!("not asked once") };
        let (shown, form) = (question["message"].as_str().unwrap(), &question["requestedSchema"]);
        assert!([ANA, "Lunch", "Friday at noon?", "work"].iter().all(|part| shown.contains(part)));
        assert_eq!(form["required"], json!(["approve"]));
        assert_eq!(form["properties"]["approve"]["default"], false);

        let again = agent.commit_with(&token, yes()).status("done");
        assert!(again.text.contains("nothing was done again") && agent.questions().is_empty());
        let [arrived] = &world.delivered(ANA)[..] else { panic!("not delivered once") };
        assert!(arrived.contains("Subject: Lunch") && arrived.contains("Friday at noon?"));
        assert_eq!(world.count("Sent"), 1);
        let events = ["waiting default", "running person_host", "done person_host"];
        assert_eq!(
            world.audit("mail.send"),
            events.map(|e| format!("mail.send mcp work external {e}"))
        );
        assert!(world.audit("commit").last().unwrap().ends_with("read repeated default"));
    });
}

#[test]
fn only_the_models_copy_of_a_preview_has_its_quotes_folded() {
    in_both(|_, agent| {
        let mut send = to_ana("Lunch");
        send["body"] = format!("Yes.\n\nAna wrote:\n{}", "> The old plan\n".repeat(9)).into();
        let held = agent.call("mail_send", send);
        assert!(held.text.contains("[10 quoted lines folded]") && !held.text.contains("old plan"));
        agent.commit_with(&held.token(), yes()).status("done");
        let question = agent.questions()[0]["message"].to_string();
        assert_eq!(question.matches("The old plan").count(), 9);
    });
}

#[test]
fn a_no_is_final() {
    in_both(|world, agent| {
        let unticked = json!({"action": "accept", "content": {"approve": false}});
        let declined = json!({"action": "decline", "content": {"approve": true}});
        for answer in [json!({"action": "decline"}), unticked, declined] {
            let token = agent.call("mail_send", to_ana("Lunch")).token();
            agent.commit_with(&token, answer).status("declined");
            agent.commit_with(&token, yes()).status("declined");
            assert_eq!(agent.questions().len(), 1);
            world.audit_ends("mail.send mcp work external declined person_host");
        }
        assert_eq!((world.delivered(ANA).len(), world.waiting().len()), (0, 0));
    });
}

#[test]
fn a_dismissed_or_empty_form_is_no_answer() {
    in_both(|world, agent| {
        let token = agent.call("mail_send", to_ana("Lunch")).token();
        let accepted = |content: Value| json!({"action": "accept", "content": content});
        for answer in [
            json!({"action": "cancel"}),
            json!({"action": "cancel", "content": {"approve": true}}),
            json!({"action": "accept"}),
            accepted(json!({})),
            accepted(json!({"approve": "true"})),
            accepted(json!({"approve": 1})),
            accepted(json!({"other": true})),
        ] {
            agent.commit_with(&token, answer).status("waiting");
            assert_eq!(agent.questions().len(), 1);
        }
        assert_eq!(world.delivered(ANA).len(), 0);
        agent.commit_with(&token, yes()).status("done");
        assert_eq!(world.delivered(ANA).len(), 1);
    });
}

#[test]
fn an_expired_write_cannot_be_approved() {
    in_both(|world, agent| {
        world.corr.set_policy("approval_seconds = 1");
        let held = agent.call("mail_send", to_ana("Lunch"));
        while !world.waiting().is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        assert!(agent.commit_with(&held.token(), yes()).status("expired").is_error);
        assert_eq!((agent.questions().len(), world.delivered(ANA).len()), (0, 0));
        world.audit_ends("mail.send mcp work external expired default");
        assert_ne!(agent.call("mail_send", to_ana("Lunch")).token(), held.token());
    });
}

#[test]
fn a_question_that_nobody_answers_ends_with_its_write() {
    let world = World::new();
    let agent = Agent::on(&world.corr, Lifecycle::Initialize);
    world.corr.set_policy("approval_seconds = 1");
    let token = agent.call("mail_send", to_ana("Lunch")).token();
    agent.commit_with(&token, Value::Null).status("expired");
}

#[test]
fn an_identical_waiting_write_is_reused() {
    in_both(|world, agent| {
        let [first, same, other] = ["Lunch", "Lunch", "Dinner"]
            .map(|subject| agent.call("mail_send", to_ana(subject)).token());
        assert!(first == same && first != other);
        assert_eq!(world.waiting().len(), 2);
    });
}

#[test]
fn racing_commits_send_once() {
    in_both(|world, agent| {
        let token = agent.call("mail_send", to_ana("Lunch")).token();
        (0..8).for_each(|_| agent.will_answer(yes()));
        let reports = std::thread::scope(|scope| {
            let commits = [(); 8].map(|()| scope.spawn(|| agent.commit(&token).status("done")));
            commits.map(|commit| commit.join().unwrap().text)
        });
        assert_eq!(reports.iter().filter(|text| !text.contains("earlier outcome")).count(), 1);
        assert_eq!((world.delivered(ANA).len(), world.count("Sent")), (1, 1));
        assert_eq!(world.audit("mail.send mcp work external done").len(), 1);
    });
}

#[test]
fn one_key_sends_once_though_two_agents_hold_a_token() {
    let world = World::new();
    let mut message = to_ana("Lunch");
    message["key"] = "lunch-1".into();
    let agents = [world.agent(), world.agent()];
    let tokens = agents.each_ref().map(|agent| agent.call("mail_send", message.clone()).token());
    for (agent, token) in agents.iter().zip(&tokens) {
        agent.commit_with(token, yes()).status("done");
    }
    agents[0].call("mail_send", message).status("done");
    assert_eq!(world.delivered(ANA).len(), 1);
    assert_eq!(world.audit("mail.send mcp work external done").len(), 1);
    assert_eq!(world.audit("mail.send mcp work external repeated").len(), 2);
}

#[test]
fn the_outcome_outlives_the_daemon_and_a_waiting_write_does_not() {
    in_both(|world, agent| {
        let [sent, waiting] =
            ["Lunch", "Dinner"].map(|s| agent.call("mail_send", to_ana(s)).token());
        agent.commit_with(&sent, yes()).status("done");
        world.cli(0, "daemon stop");
        agent.commit_with(&sent, yes()).status("done");
        agent.commit_with(&waiting, yes()).refused("not_found", "none was carried out");
        assert_eq!(world.delivered(ANA).len(), 1);
    });
}
