//! Another user at either end of the daemon's socket. The files' modes would stop a real one
//! earlier, so these keep root's access to files.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use super::is_root;
use crate::fixture::{Corr, Output};

const PRELUDE: &str = "import ctypes, os, socket, sys
def become(user): os.seteuid(user); ctypes.CDLL(None).setfsuid(0)
end = socket.socket(socket.AF_UNIX); path = os.environ['CORR_HOME'] + '/state/daemon.sock'";

fn with_daemon() -> Corr {
    let corr = Corr::new();
    corr.json(&["account", "list"]);
    corr
}

fn python(corr: &Corr, program: &str) -> std::process::Command {
    let mut python = corr.program("/usr/bin/python3");
    python.args(["-c", &format!("{PRELUDE}\n{program}")]);
    python
}

#[test]
fn another_users_listener_never_gets_the_bearer() {
    if !is_root() {
        return;
    }
    // The lock and the bearer are real, so that only its user gives the listener away.
    let corr = with_daemon();
    corr.run(&["daemon", "stop"]).expect(0);
    let listen = "import fcntl; os.umask(0o077); state = os.path.dirname(path)
lock = open(state + '/daemon.lock'); fcntl.flock(lock, fcntl.LOCK_EX)
open(state + '/daemon.bearer', 'w').write('a' * 64)
end.bind(path); become(54321); end.listen(); print('ready', flush=True)
while not (heard := end.accept()[0].recv(4096)): pass
sys.stdout.buffer.write(heard)";
    let mut listener = python(&corr, listen).stdout(Stdio::piped()).spawn().unwrap();
    let (mut said, mut heard) = (BufReader::new(listener.stdout.take().unwrap()), Vec::new());
    said.read_line(&mut String::new()).unwrap();
    let refusal = corr.run(&["daemon", "status"]);
    listener.kill().and_then(|()| listener.wait()).unwrap();
    said.read_to_end(&mut heard).unwrap();
    assert_eq!(String::from_utf8_lossy(&heard), "");
    assert!(refusal.expect(1).stderr.contains("runs as another user"));
}

#[test]
fn another_user_gets_no_answer_even_with_the_bearer() {
    if !is_root() {
        return;
    }
    let corr = with_daemon();
    let answer = |user: u32| {
        let call = format!(
            "import json; bearer = open(os.path.dirname(path) + '/daemon.bearer').read()
build = dict(version='0.0.0', place='', written=0)
hello = json.dumps(dict(bearer=bearer, protocol=1, build=build, stop=False)).encode()
become({user}); end.connect(path)
try: end.sendall(len(hello).to_bytes(4, 'big') + hello); print(len(end.recv(1)))
except ConnectionError: print(0)"
        );
        Output::of(&python(&corr, &call).output().unwrap()).expect(0).stdout
    };
    assert_eq!([answer(0), answer(54_321)], ["1\n", "0\n"]);
}
