//! A monitor's runner: what it gets, and all that it does not.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;

use corr_test_support::samples::Letter;
use corr_test_support::{Rig, eventually};
use serde_json::Value;

use super::Monitor;
use crate::fixture::{Corr, Output};
use crate::watched::{daemon_pid, signal};

pub(super) const PYTHON: &str = "/usr/bin/python3";

pub(super) struct Scene {
    pub(super) corr: Corr,
    rig: Rig,
}

impl Scene {
    /// `None` only where the kernel itself says that it has no Landlock to hold a runner, and corr
    /// refuses one.
    pub(super) fn new() -> Option<Self> {
        let rig = Rig::start();
        let corr = Corr::on(&rig);
        let ask =
            "import ctypes; print(ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1))";
        let version = Output::of(&corr.program(PYTHON).args(["-c", ask]).output().unwrap());
        if version.expect(0).stdout.trim().parse::<i32>().unwrap() >= 3 {
            return Some(Self { corr, rig });
        }
        Monitor(&corr).approve(&["enable", "allow queue"]);
        let refusal = Monitor(&corr).run("allow runner /bin/true --approve");
        assert!(refusal.code != 0 && refusal.stderr.contains("only in a sandbox"), "{refusal:#?}");
        // The harness hides what `eprintln!` prints.
        writeln!(std::io::stderr(), "skipped: this kernel's Landlock is off or too old").ok();
        None
    }

    pub(super) fn deliver(&self, letter: &Letter) {
        self.rig.imap(&self.rig.user).append("INBOX", &letter.bytes(), "", None);
    }

    /// Makes a shell script the runner.
    pub(super) fn employ(&self, script: &str, flags: &str, consents: &[&str]) {
        let script = self.corr.file("agent/run", script);
        let runner = format!("allow runner --read {script} {flags} --approve /bin/sh -- {script}");
        let monitor = Monitor(&self.corr);
        monitor.approve(&["enable --debounce 0", "allow queue"]);
        monitor.run(&runner).expect(0);
        monitor.approve(consents);
    }

    pub(super) fn runs(&self) -> PathBuf {
        self.corr.home().join("state/runs")
    }

    /// What a run printed, once one has ended.
    pub(super) fn output(&self) -> String {
        eventually(|| {
            let account = self.runs().read_dir().ok()?.next()?.ok()?;
            std::fs::read_to_string(account.path().join("output.txt")).ok()
        })
    }

    /// Whether any process has this in its command line.
    fn is_running(&self, mark: &str) -> bool {
        let mark = format!("{}/{mark}", self.corr.user_home().display());
        let lines = std::fs::read_dir("/proc").unwrap().flatten();
        let mut lines = lines.filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
        lines.any(|line| String::from_utf8_lossy(&line).contains(&mark))
    }

    /// A script that leaves a marked process behind in every way that it can, then does `last`.
    fn stubborn(&self, last: &str) -> String {
        let linger = format!(
            "sh -c 'trap \"\" TERM HUP; while :; do sleep 1; done' {}/linger",
            self.corr.user_home().display()
        );
        format!("(setsid {linger} &) >/dev/null 2>&1\n(set -m; {linger} &) >/dev/null 2>&1\n{last}")
    }
}

pub(super) fn news() -> Letter {
    Letter::new("Fresh news").text("The quagga is back.")
}

/// Prints "not NAME" only for a refusal. A failure of any other kind is printed as it is.
const TRY: &str = r#"try() {
    name=$1; shift
    if said=$("$@" 2>&1); then echo "did $name"; return; fi
    case $said in
    *'Permission denied'* | *'not permitted'* | *'a runner may read'*) echo "not $name" ;;
    *) echo "$name: $said" ;;
    esac
}
py() { /usr/bin/python3 -c "import ctypes, fcntl, os; $1"; }
connect() { /usr/bin/python3 -c "import socket as s; s.socket($1).connect($2)"; }
"#;

#[test]
fn a_runner_reaches_nothing_of_the_persons() {
    let Some(scene) = Scene::new() else { return };
    let Scene { corr, rig } = &scene;
    let (home, state) = (corr.user_home(), corr.home());
    let (secret, named) = (corr.file("secret", "planted"), corr.file(".agent/token", "its own"));
    let (listener, _bus) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(home.join("bus")).unwrap());
    let (port, pid) = (listener.local_addr().unwrap().port(), std::process::id());
    let (home, state) = (home.display(), state.display());
    let script = format!(
        r#"{TRY}
        try python /usr/bin/python3 -c 'import socket; socket.socketpair()'
        try own-token cat ~/.agent/token
        try scratch sh -c 'echo a >file && mkdir folder && mv file folder/'
        try secret cat {secret}
        try link sh -c 'ln -s {secret} link && cat link'
        try list ls {home}
        try settings cat {state}/config.toml
        try state cat {state}/state/state.db
        try environment cat /proc/{pid}/environ
        try signal kill -0 {pid}
        try renice py 'os.setpriority(os.PRIO_PROCESS, {pid}, os.getpriority(os.PRIO_PROCESS, {pid}))'
        try pin py 'os.sched_setaffinity({pid}, os.sched_getaffinity({pid}))'
        try bus connect s.AF_UNIX "'{home}/bus'"
        try listener connect s.AF_INET "('127.0.0.1', {port})"
        try datagram /usr/bin/python3 -c 'import socket as s; s.socketpair(type=s.SOCK_DGRAM)'
        try write sh -c 'echo a >{home}/dropped'
        try overwrite sh -c 'echo a >{named}'
        try truncate /usr/bin/python3 -c 'import os; os.truncate("{secret}", 0)'
        try send corr mail send --to bob@example.test --subject Hi --body Hi --approve
        try search corr mail search quagga
        try consent corr monitor allow content --approve
        try daemon env -u CORR_DOOR CORR_HOME={state} corr mail list
        chmod 777 {secret}
        py 'os.setxattr("{named}", "user.a", b"b")' 2>&1 | grep -o 'supported'
        py 'fcntl.ioctl(os.open("{named}", 0), 0x40086602, bytes(8))' 2>&1 | grep -o 'Inappropriate'
        env | cut -d= -f1 | sort | xargs"#
    );
    let mode = || std::fs::metadata(&secret).unwrap().permissions();
    let before = mode();
    scene.employ(&script, &format!("--read {home}/.agent"), &[]);
    scene.deliver(&news());
    let output = scene.output();
    let done: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("did ")).collect();
    assert_eq!(done, ["python", "own-token", "scratch"], "{output}");
    assert_eq!(output.matches("\nnot ").count(), 19, "{output}");
    let end = "\nsupported\nInappropriate\nCORR_DOOR HOME LANG PATH PWD TMPDIR\n";
    assert!(output.ends_with(end), "{output}");
    assert_eq!(mode(), before);
    assert!(rig.imap("bob@example.test").messages("INBOX").is_empty());
    assert!(corr.json(&["approvals"])["items"][0].is_null());
}

#[test]
fn ordinary_programs_work_without_complaint() {
    let Some(scene) = Scene::new() else { return };
    let script = r#"set -e
        echo a >file; mkdir folder; ls -l file >/dev/null
        cp -p file copy; cp -a folder other; sed -i s/a/b/ copy; install file installed
        tar cf all.tar copy folder; tar xf all.tar -C other; nice cat other/copy >/dev/stderr
        /usr/bin/python3 -c 'import asyncio, shutil; asyncio.run(asyncio.to_thread(shutil.copy2, "file", "third"))'
        timeout 0.1 sleep 20 || echo late
        (while sleep 0.1; do printf .; done) &"#;
    scene.employ(script, "", &[]);
    scene.deliver(&news());
    assert_eq!(scene.output().trim_end_matches('.'), "b\nlate\n");
}

#[test]
fn egress_opens_the_network_and_no_local_socket() {
    let Some(scene) = Scene::new() else { return };
    let bus = scene.corr.user_home().join("bus");
    let (listener, _bus) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&bus).unwrap());
    let (port, bus) = (listener.local_addr().unwrap().port(), bus.display());
    let script = format!(
        r#"{TRY}
        try listener connect s.AF_INET "('127.0.0.1', {port})"
        try bus connect s.AF_UNIX "'{bus}'""#
    );
    scene.employ(&script, "", &["allow egress --runner"]);
    scene.deliver(&news());
    assert_eq!(scene.output(), "did listener\nnot bus\n");
}

#[test]
fn it_reads_its_thread_only_with_consent_and_nothing_else() {
    for consents in [&[][..], &["allow content"]] {
        let Some(scene) = Scene::new() else { return };
        scene.deliver(&Letter::new("Other").text("A zeppelin."));
        scene.deliver(
            &Letter::new("Earlier").with("Message-ID", "<first@example.test>").text("A xylophone."),
        );
        let [other, earlier] = ["Other", "Earlier"]
            .map(|subject| scene.corr.ids(&["mail", "search", subject]).remove(0));
        let list = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#;
        let script = format!(
            "cat
            id=$(corr monitor events --json | /usr/bin/python3 -c 'import json; print(json.loads(input())[\"items\"][0][\"item\"])')
            corr mail read $id; corr mail read {earlier}
            corr mail read {other}; corr mail read $id {other}; corr mail read $id,{other}
            corr mail thread {other}; corr mail read --query zeppelin; corr mail list
            echo '{list}' | corr mcp serve | grep -o '\"name\":\"[a-z]*_[a-z]*\",' | xargs"
        );
        scene.employ(&script, "", consents);
        scene.deliver(&news().with("In-Reply-To", "<first@example.test>"));
        let output = scene.output();
        let batch: Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
        assert_eq!(batch["count"], 1);
        for content in ["Fresh news", "quagga", "xylophone"] {
            assert_eq!(output.contains(content), !consents.is_empty(), "{content} in {output}");
        }
        assert!(!output.contains("zeppelin") && !output.contains("Other"), "{output}");
        assert!(output.contains("mail_read") && !output.contains("mail_search,"), "{output}");

        Monitor(&scene.corr).approve(&["disable runner"]);
        assert_eq!(scene.runs().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn no_process_outlives_the_run_however_it_ends() {
    let endings = ["echo ready; sleep 1", "sleep 1000", "sleep 1; yes", "sleep 1001", "sleep 1002"];
    for (index, last) in endings.into_iter().enumerate() {
        let Some(scene) = Scene::new() else { return };
        let (monitor, limit) = (Monitor(&scene.corr), if index == 1 { 2 } else { 600 });
        scene.employ(&scene.stubborn(last), &format!("--time-limit {limit}"), &[]);
        scene.deliver(&news());
        match index {
            0 => assert_eq!(scene.output(), "ready\n"),
            1 => monitor.await_problem("took more than 2 seconds"),
            2 => monitor.await_problem("printed more than"),
            _ => eventually(|| scene.is_running("linger").then_some(())),
        }
        match index {
            0 => {}
            4 => signal(&scene.corr, "KILL", daemon_pid(&scene.corr).unwrap()),
            // A failed run is tried again, until then.
            _ => monitor.approve(&["disable runner"]),
        }
        eventually(|| (!scene.is_running("linger")).then_some(()));
    }
}

#[test]
fn no_path_that_leads_to_a_credential_can_be_named() {
    let Some(scene) = Scene::new() else { return };
    let (corr, monitor) = (&scene.corr, Monitor(&scene.corr));
    monitor.approve(&["enable", "allow queue"]);
    let keyring = corr.file(".local/share/keyrings/login.keyring", "");
    let (home, state) = (corr.user_home(), corr.home().join("state"));
    let paths = [home.join(".local"), keyring.into(), home.join("work.password"), home, state];
    for path in paths {
        let line = format!("allow runner --read {} /bin/true --approve", path.display());
        let refusal = monitor.run(&line).expect(1).stderr;
        assert!(refusal.contains("the runner could read"), "{refusal}");
    }
    // This private file stands for one in /usr/local/etc, where a test cannot write.
    let add = ["account", "add", "todo", "--address", "me@example.test", "--provider", "todoist"];
    corr.json(&[&add[..], &["--token-command", "cat /proc/self/auxv", "--approve"]].concat());
    let refusal = monitor.run("allow runner --account work /bin/true --approve").expect(1).stderr;
    assert!(refusal.contains("what a secret command reads"), "{refusal}");
}
