//! The HTTPS client against real servers, and against a proxy that makes them misbehave.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use corr_core::route::Trust;
use corr_core::{Code, WriteError};
use corr_test_support::{Answer, HttpProxy, HttpResponse, Rig, Secret};
use corr_transport::https::{Client, Origins, Progress, Request};
use flate2::write::GzEncoder;
use futures_util::future::join_all;
use url::Url;

struct World {
    rig: Rig,
    proxy: HttpProxy,
    secret: Arc<Secret>,
    client: Client,
}

impl World {
    fn new() -> Self {
        let rig = Rig::builder().without_dovecot().cyrus().start();
        let (proxy, secret) = (HttpProxy::start(&rig, rig.ports.cyrus), Secret::new(&rig.password));
        let origins = Origins::around(&proxy.url().parse().unwrap());
        let client = Client::new(origins, Ok(rig.trust()), Some(secret.login(&rig.user)));
        Self { rig, proxy, secret, client }
    }

    fn get(&self, path: &str) -> Request {
        Request::get(format!("{}{path}", self.proxy.url()).parse().unwrap())
    }

    fn put(&self) -> Request {
        Request::new("PUT", self.proxy.url().parse().unwrap()).body("text/plain", "text")
    }

    fn answer(&self, response: HttpResponse) {
        self.proxy.intercept(move |_, _| response.clone().into());
    }

    fn requests(&self) -> usize {
        self.proxy.take_requests().len()
    }
}

/// Limit: Connections to one HTTPS origin | 6
#[tokio::test]
async fn a_connection_is_kept_and_a_dead_one_is_noticed() {
    let world = World::new();
    let session = world.client.read(world.get("/.well-known/jmap")).await.unwrap();
    assert_eq!((session.status, session.url.path()), (200, "/jmap"));
    world.answer(HttpResponse::new(201).with_body(vec![0; 300_000]));
    world.client.write(world.put()).await.unwrap();
    world.client.write(world.put()).await.unwrap();
    assert_eq!((world.requests(), world.proxy.connections()), (4, 1));

    world.proxy.cut_connections();
    assert_eq!(world.client.write(world.put()).await.unwrap().status, 201);
    assert_eq!((world.requests(), world.proxy.connections(), world.proxy.resumed()), (1, 2, 1));

    let answers = join_all((0..20).map(|_| world.client.read(world.get("/")))).await;
    assert!(answers.iter().all(Result::is_ok));
    assert_eq!(world.proxy.connections(), 7);
}

#[tokio::test]
async fn a_warm_request_waits_for_no_new_connection() {
    let rig = Rig::builder().without_dovecot().radicale().cyrus().rtt_ms(1).start();
    let asking = |url: String| {
        let url: Url = url.parse().unwrap();
        let client = Client::new(Origins::around(&url), Ok(rig.trust()), Some(rig.login()));
        async move || {
            let request = Request::new("PROPFIND", url.clone()).header("depth", "0");
            let body = client.read(request).await.unwrap().body;
            assert!(String::from_utf8(body).unwrap().contains("multistatus"));
        }
    };
    let cyrus = asking(rig.cyrus_url() + "/dav/principals/");
    cyrus().await;
    rig.take_counts();
    cyrus().await;
    let counts = rig.take_counts();
    assert_eq!((counts.connections, counts.trips), (0, 1));

    // Radicale closes every connection, so spares stand by.
    asking(rig.radicale_url())().await;
    let proxy = HttpProxy::start(&rig, rig.direct.radicale);
    let radicale = asking(proxy.url());
    radicale().await;
    for made in 1..10 {
        while proxy.connections() < made + 2 {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        let standing_by = proxy.connections();
        assert_eq!(standing_by, made + 2);
        radicale().await;
        assert!(proxy.last_used() <= standing_by);
    }
}

#[tokio::test]
async fn spares_leave_room_on_the_server_and_soon_give_theirs_back() {
    for (slots, waits) in [(3, false), (2, true)] {
        let settings = format!("max_connections = {slots}\ntimeout = 3600");
        let rig = Rig::builder().without_dovecot().server("radicale", &settings).start();
        let url: Url = rig.radicale_url().parse().unwrap();
        let client = Client::new(Origins::around(&url), Ok(rig.trust()), Some(rig.login()));
        let ask = || client.read(Request::new("PROPFIND", url.clone()).header("depth", "0"));
        ask().await.unwrap();
        if !waits {
            assert!(join_all((0..4).map(|_| ask())).await.iter().all(Result::is_ok));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
        let phone = rig.radicale(&rig.user);
        let answer = tokio::task::spawn_blocking(move || phone.send("OPTIONS", "/", ""));
        assert_eq!(answer.await.unwrap().status, 200);
    }
}

#[tokio::test]
async fn nothing_leaves_the_origins() {
    let world = World::new();
    let other = HttpProxy::start(&world.rig, world.rig.ports.cyrus);
    let own = world.proxy.url();
    for target in [other.url(), own.replace("https", "http"), own.replace("//", "//me:word@")] {
        world.answer(HttpResponse::new(307).with("location", &target));
        assert_eq!(world.client.read(world.get("/")).await.unwrap_err().code, Code::Denied);
        assert!(matches!(world.client.write(world.put()).await, Err(WriteError::NotSent(_))));
    }
    assert_eq!((other.connections(), world.requests()), (0, 6));
    world.answer(HttpResponse::new(301).with("location", "/"));
    assert!(world.client.read(world.get("/")).await.unwrap_err().message.contains("too often"));

    world.requests();
    let broken = world.put().header("if-match", "a\r\nb: c");
    assert!(matches!(world.client.write(broken).await, Err(WriteError::NotSent(_))));
    let secret = Secret::new("word");
    let wary =
        Client::new(world.client.origins().clone(), Ok(Trust::System), Some(secret.login("me")));
    assert_eq!(wary.read(world.get("/")).await.unwrap_err().code, Code::Tls);
    assert_eq!((secret.reveals(), world.requests()), (0, 0));
}

#[tokio::test]
async fn a_wrong_password_is_tried_once_and_bearer_is_remembered() {
    let world = World::new();
    world.secret.set("wrong");
    for answer in join_all((0..5).map(|_| world.client.read(world.get("/jmap")))).await {
        assert_eq!(answer.unwrap_err().code, Code::SignInNeeded);
    }
    assert_eq!((world.requests(), world.secret.refusals()), (1, 1));

    world.secret.set("token");
    world.proxy.intercept(|request, _| match request.header("authorization") {
        Some("Bearer token") => HttpResponse::new(200).into(),
        None => HttpResponse::new(202).into(),
        _ => HttpResponse::new(401).with("www-authenticate", "Basic realm=\"a\", bearer").into(),
    });
    for requests in [2, 1] {
        assert_eq!(world.client.write(world.put()).await.unwrap().status, 200);
        assert_eq!(world.requests(), requests);
    }
    assert_eq!(world.client.write(world.put().anonymous()).await.unwrap().status, 202);
    world.secret.set("revoked");
    assert!(matches!(world.client.write(world.put()).await, Err(WriteError::Rejected(_))));
}

#[tokio::test]
async fn only_reads_are_tried_again() {
    let world = World::new();
    let faults: [fn() -> Answer; 4] = [
        || Answer::Cut,
        || Answer::CutShort(HttpResponse::new(200).with_body("text")),
        || HttpResponse::new(502).into(),
        || HttpResponse::new(503).with("retry-after", "0").into(),
    ];
    for fault in faults {
        world.proxy.intercept(move |_, _| fault());
        assert!(matches!(world.client.write(world.put()).await, Err(WriteError::Unknown(_))));
        assert_eq!(world.requests(), 1);
        let has_failed = AtomicBool::new(false);
        world.proxy.intercept(move |_, _| {
            if has_failed.swap(true, SeqCst) { HttpResponse::new(200).into() } else { fault() }
        });
        assert_eq!(world.client.read(world.get("/")).await.unwrap().status, 200);
        assert_eq!(world.requests(), 2);
    }
    world.proxy.intercept(|_, _| Answer::Stall);
    let brief = world.get("/").stall(Duration::from_millis(50));
    assert_eq!(world.client.read(brief).await.unwrap_err().code, Code::Network);
}

#[tokio::test]
async fn a_long_pause_is_kept_without_waiting() {
    for pause in ["120", "Fri, 31 Dec 2100 23:59:59 GMT"] {
        let world = World::new();
        world.answer(HttpResponse::new(429).with("retry-after", pause));
        assert!(world.client.read(world.get("/")).await.unwrap_err().message.contains("pause"));
        assert!(matches!(world.client.write(world.put()).await, Err(WriteError::NotSent(_))));
        assert_eq!(world.requests(), 1);
    }
}

#[tokio::test]
async fn bodies_are_bounded_also_after_gzip() {
    let world = World::new();
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vec![7; 100_000]).unwrap();
    let packed = HttpResponse::new(200).with_body(packed.finish().unwrap());
    for response in [
        packed.with("content-encoding", "gzip"),
        HttpResponse::new(200).with_body(vec![7; 100_000]),
    ] {
        world.answer(response);
        let read = |most| world.client.read(world.get("/").most_bytes(most));
        assert_eq!(read(100_000).await.unwrap().body, vec![7; 100_000]);
        assert_eq!(read(99_999).await.unwrap_err().code, Code::Limit);
    }
}

#[tokio::test]
async fn a_download_is_streamed_and_no_piece_comes_twice() {
    let world = World::new();
    let file = HttpResponse::new(200).with_body(vec![7; 300_000]);
    world.answer(file.clone());
    let (mut saved, mut last) = (Vec::new(), None);
    let download = world.client.download(world.get("/"), |piece, progress| {
        saved.extend_from_slice(piece);
        last = Some(progress);
        Ok(())
    });
    assert!(download.await.unwrap().body.is_empty());
    assert_eq!(last, Some(Progress { received: 300_000, total: Some(300_000) }));
    assert_eq!(saved, file.body);
    assert_eq!(world.proxy.take_requests()[0].header("accept-encoding"), None);

    world.proxy.intercept(move |_, _| Answer::CutShort(file.clone()));
    let download = world.client.download(world.get("/"), |_, _| Ok(()));
    assert_eq!((download.await.unwrap_err().code, world.requests()), (Code::Network, 1));
}
