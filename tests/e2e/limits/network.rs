//! What servers answer, and how much is under way at once.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use corr_test_support::{
    Answer, HttpProxy, HttpRequest, HttpResponse, Https, Proxy, Rig, eventually,
};
use jiff::{SignedDuration, Timestamp};

use super::bench::sizes;
use super::clock::{begin, ended};
use super::valve::Valve;
use super::{Bench, Outcome, Past, as_stated_by, as_stated_if, kept, q, settle, text};

#[derive(Clone, Copy)]
pub(super) enum Route {
    Imap,
    Smtp,
    Jmap,
    CalDav,
}

fn rig_with(route: Route) -> Rig {
    if matches!(route, Route::Jmap | Route::CalDav) {
        Rig::builder().without_dovecot().cyrus().start()
    } else {
        Rig::start()
    }
}

/// Adds the account `real`, which reaches that one of its servers through a valve.
pub(super) fn behind_valve(it: &Bench, route: Route) -> (Rig, Valve) {
    let rig = rig_with(route);
    let valve = Valve::before(match route {
        Route::Imap => rig.ports.imaps,
        Route::Smtp => rig.ports.smtps,
        Route::Jmap | Route::CalDav => rig.ports.cyrus,
    });
    let (port, imap) = (valve.port, rig.imap_url());
    let flags = match route {
        Route::Imap => format!("--imap imaps://localhost:{port}"),
        Route::Smtp => format!("--imap {imap} --smtp smtps://localhost:{port}"),
        Route::Jmap => format!("--jmap https://localhost:{port}"),
        Route::CalDav => format!("--caldav https://localhost:{port}"),
    };
    it.corr.add_account("real", &rig, &rig.user, &flags.split(' ').collect::<Vec<_>>());
    (rig, valve)
}

/// Lists an empty JMAP inbox. `hook` answers the first requests, and is told their number.
fn list(
    it: &Bench,
    hook: impl Fn(usize, &HttpRequest, &Https) -> Option<HttpResponse> + Send + Sync + 'static,
) -> Outcome {
    let (rig, count) = (rig_with(Route::Jmap), AtomicUsize::new(0));
    let proxy = HttpProxy::start(&rig, rig.ports.cyrus);
    it.corr.add_account("real", &rig, &rig.user, &["--jmap", &format!("{}/jmap", proxy.url())]);
    proxy.intercept(move |request, server| {
        let answer = hook(count.fetch_add(1, SeqCst), &request, server);
        Answer::from(answer.unwrap_or_else(|| server.ask(&request)))
    });
    it.lists("-a real mail list", 0)
}

fn pause(seconds: usize) -> HttpResponse {
    HttpResponse::new(429).with("retry-after", &seconds.to_string())
}

/// Searches so many times at once, and counts the connections.
fn crowd(it: &Bench, count: usize) -> Outcome {
    let (_rig, valve) = behind_valve(it, Route::Imap);
    it.lists("-a real mail list", 0)?;
    valve.shut_after(1);
    let (before, search) =
        (sockets(it), |at| begin(&it.corr, &format!("-a real mail search w{at}")));
    let commands: Vec<_> = (0..count).map(search).collect();
    let is_full = || valve.held() >= it.limit && sockets(it) >= before + count + it.limit - 1;
    eventually(|| is_full().then_some(()));
    valve.open();
    commands.into_iter().try_for_each(ended)?;
    kept(valve.connections(), count)
}

/// Whether one more request has to wait until `make_room`. It must succeed in the end.
fn last_in(it: &Bench, number: usize, make_room: impl FnOnce()) -> Outcome {
    let mut last = begin(&it.corr, "-a work mail list");
    let mut has_ended = || last.try_wait().unwrap().is_some();
    if number > it.limit {
        settle();
    } else {
        eventually(|| has_ended().then_some(()));
    }
    let has_queued = !has_ended();
    make_room();
    ended(last)?;
    as_stated_if(has_queued)
}

fn sockets(it: &Bench) -> usize {
    sockets_of(&it.pid())
}

fn sockets_of(pid: &serde_json::Value) -> usize {
    let open = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten();
    open.filter(|one| fs::metadata(one.path()).is_ok_and(|it| it.file_type().is_socket())).count()
}

limits! { slow:
    /// Limit: Headers of an HTTPS answer | 64 KiB
    headers: |it, n| {
        let filler = q(it.roughly(n));
        list(it, move |_, request, server| Some(server.ask(request).with("x-filler", &filler)))
    },
    /// Limit: Body of an HTTPS answer, decompressed | 64 MiB
    body: |it, n| list(it, move |_, request, server| {
        let mut answer = server.ask(&request.clone().without("accept-encoding"));
        let is_list = request.method == "POST" && request.text().contains("Email/query");
        is_list.then(|| answer.body.resize(n, b' '));
        Some(answer)
    }),
    /// Limit: Redirects | 5
    redirects: |it, n| list(it, move |number, _, _| {
        (number < n).then(|| HttpResponse::new(307).with("location", "/jmap"))
    }),
    /// Limit: Further tries of a read | 2
    tries: |it, n| {
        as_stated_by("502", list(it, move |at, _, _| (at < n).then(|| HttpResponse::new(502))))
    },
    /// Limit: A `Retry-After` that is sat out | 5 s
    sat_out: |it, n| {
        as_stated_by("Try again in", list(it, move |at, _, _| (at == 0).then(|| pause(n))))
    },
    /// Limit: A `Retry-After` that is heeded | 10 min
    heeded: |it, n| {
        let rig = rig_with(Route::Jmap);
        let proxy = HttpProxy::start(&rig, rig.ports.cyrus);
        it.corr.add_account("real", &rig, &rig.user, &["--jmap", &proxy.url()]);
        proxy.intercept(move |_, _| pause(n).into());
        it.clock();
        let Err(Past::Told(error)) = it.ask("-a real mail list") else { panic!("it was listed") };
        // The hint rounds up by a second.
        kept(
            text(&error["hint"]).split(' ').find_map(|it| it.parse::<usize>().ok()).unwrap() - 1,
            n,
        )
    },
    /// Limit: IMAP connections of an account | 4
    imap_connections: crowd,
    /// Limit: Front ends connected at once | 512
    front_ends: |it, n| {
        it.clock();
        let pid = it.pid();
        let is_socket = |path: &_| fs::metadata(path).unwrap().file_type().is_socket();
        let path = sizes(&it.corr.home()).into_keys().find(|path| is_socket(path)).unwrap();
        let idle = sockets_of(&pid);
        let mut others: Vec<_> = (1..n).map(|_| UnixStream::connect(&path).unwrap()).collect();
        eventually(|| (sockets_of(&pid) >= idle + n - 2).then_some(()));
        last_in(it, n, || others.clear())
    },
    /// Limit: Requests running at once | 128
    requests: |it, n| {
        let (_rig, valve) = behind_valve(it, Route::Imap);
        it.clock();
        it.lists("-a real mail list", 0)?;
        valve.shut_after(1);
        let idle = sockets(it);
        let others: Vec<_> = (1..n).map(|_| begin(&it.corr, "-a real mail list")).collect();
        eventually(|| (sockets(it) >= idle + n - 1).then_some(()));
        settle();
        let outcome = last_in(it, n, || valve.open());
        others.into_iter().try_for_each(ended).and(outcome)
    },
    /// Limit: Matches of one IMAP search | 10,000,000
    imap_matches: |it, n| {
        let rig = Rig::start();
        let proxy = Proxy::imap(&rig).start();
        crate::watched::plant(&rig, "ana@example.test", "A");
        let route = ["--imap", &proxy.url(), "--ca-file", proxy.ca.to_str().unwrap()];
        it.corr.add_account("real", &rig, &rig.user, &route);
        // All but the first have left the folder by the time that they are fetched.
        let all = format!(" ALL 1:{n}\r\n");
        proxy.on_response(move |line| line.replace(" ALL 1\r\n", &all));
        let outcome = it.lists("-a real mail search from:ana", 1);
        assert!(proxy.transcript().iter().any(|line| line.contains(" ALL 1")), "{outcome:?}");
        outcome
    },
    /// Limit: Difference from a server's clock that `corr doctor` accepts | 5 min
    clock_skew: |it, n| {
        let rig = Rig::builder().radicale().without_dovecot().start();
        let proxy = HttpProxy::start(&rig, rig.ports.radicale);
        it.corr.add_account("real", &rig, &rig.user, &["--caldav", &proxy.url()]);
        let skew = SignedDuration::from_secs(it.roughly(n).try_into().unwrap());
        proxy.intercept(move |request, server| {
            if request.header("authorization").is_some() {
                return server.ask(&request).into();
            }
            let date = (Timestamp::now() + skew).strftime("%a, %d %b %Y %T GMT").to_string();
            HttpResponse::new(401).with("www-authenticate", "Basic").with("date", &date).into()
        });
        let report = it.corr.run(&["doctor", "--json"]).stdout;
        let is_off = report.contains("minutes behind");
        assert!(is_off || report.contains("agrees with a server's"), "{report}");
        as_stated_if(is_off)
    },
}
