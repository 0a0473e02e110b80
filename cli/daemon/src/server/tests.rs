use corr_core::policy::Narrowing;
use corr_core::request::{Answer, Assent, Caller, Request};
use secrecy::ExposeSecret;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::*;

struct Running {
    home: Home,
    task: tokio::task::JoinHandle<Result<()>>,
    _folder: tempfile::TempDir,
}

impl Running {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).demo();
        let task = tokio::spawn({
            let home = home.clone();
            async move { listen(&home, false).await }
        });
        while corr_local::ipc::connect(&home).await.unwrap().is_none() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Self { home, task, _folder: folder }
    }

    async fn greet(&self, change: impl FnOnce(&mut Hello)) -> (Stream, Greeting) {
        let (mut stream, bearer) = corr_local::ipc::connect(&self.home).await.unwrap().unwrap();
        let bearer = bearer.expose_secret().to_owned();
        let mut hello =
            Hello { bearer, protocol: protocol::PROTOCOL, build: Build::this(), stop: false };
        change(&mut hello);
        protocol::send(&mut stream, &hello).await.unwrap();
        let greeting = protocol::receive(&mut stream, protocol::HELLO_BYTES).await.unwrap();
        (stream, greeting)
    }

    async fn send(&self, settings: String, request: Request) -> Event {
        let (mut stream, _) = self.greet(|_| {}).await;
        protocol::send(&mut stream, &Call { id: 7, settings, request }).await.unwrap();
        loop {
            match protocol::receive(&mut stream, protocol::EVENT_BYTES).await.unwrap() {
                Event::Progress { .. } => {}
                event => return event,
            }
        }
    }

    async fn call(&self, request: Request) -> Result<Reply> {
        match self.send(Texts::read(&self.home).unwrap().digest(), request).await {
            Event::Done { id: 7, result } => *result,
            _ => panic!("no answer to this call"),
        }
    }
}

fn from_agent(operation: &str, input: serde_json::Value) -> Request {
    let caller = Caller::Mcp { session: "one".into(), narrowing: Narrowing::default() };
    Request {
        caller,
        operation: operation.into(),
        input,
        account: None,
        assent: Assent::None,
        zone: None,
    }
}

fn a_send() -> Request {
    from_agent("mail.send", json!({"to": ["ana@example.org"], "body": "Hello"}))
}

#[tokio::test]
async fn a_wrong_bearer_gets_nothing_and_stops_nothing() {
    let daemon = Running::start().await;
    let (mut stream, greeting) =
        daemon.greet(|hello| (hello.bearer, hello.stop) = ("guess".into(), true)).await;
    assert!(matches!(greeting, Greeting::Refused(Error { code: Code::Denied, .. })));
    assert!(stream.read_u8().await.is_err());
    assert!(matches!(daemon.greet(|_| {}).await.1, Greeting::Welcome(_)));
}

#[tokio::test]
async fn another_protocol_and_other_settings_run_nothing() {
    let daemon = Running::start().await;
    assert!(matches!(daemon.greet(|hello| hello.protocol += 1).await.1, Greeting::Refused(_)));
    assert!(matches!(daemon.send("stale".into(), a_send()).await, Event::OtherSettings));
    assert!(matches!(
        daemon.greet(|_| {}).await.1,
        Greeting::Welcome(DaemonStatus { waiting: 0, .. })
    ));
}

#[tokio::test]
async fn an_oversized_call_is_refused_before_it_is_read() {
    let daemon = Running::start().await;
    let (mut stream, _) = daemon.greet(|_| {}).await;
    stream.write_u32(u32::try_from(protocol::CALL_BYTES + 1).unwrap()).await.unwrap();
    assert!(timeout(CALLER_PATIENCE / 2, stream.read_u8()).await.unwrap().is_err());
}

#[tokio::test]
async fn a_caller_who_stays_does_not_keep_a_daemon_that_is_leaving() {
    let daemon = Running::start().await;
    let _silent = daemon.greet(|_| {}).await;
    assert!(matches!(daemon.greet(|hello| hello.stop = true).await.1, Greeting::Leaving));
    // Any later, and it would be the caller who was given up.
    let early = CALLER_PATIENCE.saturating_sub(GRACE);
    timeout(early, daemon.task).await.unwrap().unwrap().unwrap();
}

#[tokio::test]
async fn an_agent_reaches_only_tools_and_cannot_speak_for_the_person() {
    let daemon = Running::start().await;
    let code = async |request| daemon.call(request).await.unwrap_err().code;
    for row in operations::TABLE.iter().filter(|row| row.tool.is_none()) {
        assert_eq!(code(from_agent(row.id, json!({}))).await, Code::Denied, "{}", row.id);
    }
    for assent in [Assent::Flag, Assent::Terminal(Answer::Yes)] {
        assert_eq!(code(Request { assent, ..a_send() }).await, Code::Denied);
    }
    assert_eq!(code(from_agent("mail.explode", json!({}))).await, Code::Usage);
}

#[tokio::test]
async fn a_newer_binary_takes_over_once_no_write_waits() {
    let daemon = Running::start().await;
    let version =
        |version: &'static str| move |hello: &mut Hello| hello.build.version = version.into();
    assert!(matches!(daemon.greet(version("0.0.1")).await.1, Greeting::Welcome(_)));
    let Reply::Held(held) = daemon.call(a_send()).await.unwrap() else { panic!("it was not held") };
    assert!(matches!(daemon.greet(version("99.0.0")).await.1, Greeting::Welcome(_)));

    let decline = from_agent("approvals.decline", json!({"ids": [held.preview.id]}));
    daemon.call(Request { caller: Caller::Cli, ..decline }).await.unwrap();
    assert!(matches!(daemon.greet(version("99.0.0")).await.1, Greeting::Leaving));
    daemon.task.await.unwrap().unwrap();
    assert!(corr_local::ipc::connect(&daemon.home).await.unwrap().is_none());
}

#[test]
fn an_answer_past_128_mib_becomes_an_error() {
    let frame = |text: usize| done_frame(7, Ok(Reply::Record("a".repeat(text).into()))).unwrap();
    let room = (128 << 20) - frame(0).len();
    assert_eq!(frame(room).len(), 128 << 20);
    let Event::Done { id: 7, result } = serde_json::from_slice(&frame(room + 1)).unwrap() else {
        panic!("no answer to this call");
    };
    assert_eq!(result.err().map(|error| error.code), Some(Code::Limit));
}
