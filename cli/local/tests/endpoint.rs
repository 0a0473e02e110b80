//! The daemon's endpoint, from both sides.

use std::fs::{self, File};
use std::time::Duration;

use corr_local::Home;
use corr_local::ipc::{Listener, connect, start_lock};
use secrecy::ExposeSecret;
use tempfile::{TempDir, tempdir};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

fn new_home(name: &str) -> (TempDir, Home) {
    let dir = tempdir().unwrap();
    let home = Home::at(&dir.path().join(name));
    (dir, home)
}

fn own(home: &Home) -> Listener {
    Listener::bind(home).unwrap().unwrap()
}

/// Sends a byte from a new client to the listener, and returns the bearer.
async fn greet(home: &Home, listener: &Listener) -> String {
    let (mut client, bearer) = connect(home).await.unwrap().unwrap();
    client.write_u8(7).await.unwrap();
    assert_eq!(listener.accept().await.unwrap().read_u8().await.unwrap(), 7);
    bearer.expose_secret().to_owned()
}

#[tokio::test]
async fn one_owner_at_a_time_each_with_its_own_bearer() {
    for name in ["short", &"long".repeat(35)] {
        let (_dir, home) = new_home(name);
        assert!(connect(&home).await.unwrap().is_none());
        let first = own(&home);
        assert!(Listener::bind(&home).unwrap().is_none());
        let bearer = greet(&home, &first).await;
        assert!(first.admits(&bearer) && !first.admits("") && !first.admits(&bearer[1..]));
        drop(first);
        assert!(connect(&home).await.unwrap().is_none());
        assert_eq!(fs::read_dir(&home.state).unwrap().count(), 1, "only the lock stays");
        let second = own(&home);
        assert!(second.admits(&greet(&home, &second).await) && !second.admits(&bearer));
    }
}

#[tokio::test]
async fn a_cancelled_accept_loses_nobody() {
    let (_dir, home) = new_home("home");
    let listener = own(&home);
    for _ in 0..3 {
        assert!(tokio::time::timeout(Duration::ZERO, listener.accept()).await.is_err());
        assert!(listener.admits(&greet(&home, &listener).await));
    }
}

#[tokio::test]
async fn a_front_end_looking_at_the_lock_is_not_an_owner() {
    let (_dir, home) = new_home("home");
    drop(own(&home));
    let onlooker = File::open(home.state.join("daemon.lock")).unwrap();
    onlooker.lock_shared().unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(30));
        drop(onlooker);
    });
    assert!(Listener::bind(&home).unwrap().is_some());
}

#[tokio::test]
async fn starters_take_turns() {
    let (_dir, home) = new_home("home");
    let turn = start_lock(&home).await.unwrap();
    assert!(tokio::time::timeout(Duration::from_millis(30), start_lock(&home)).await.is_err());
    drop(turn);
    assert!(tokio::spawn(async move { start_lock(&home).await.is_ok() }).await.unwrap());
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, chown, symlink};
    use std::os::unix::net::UnixListener;

    use corr_core::Code;

    use super::*;

    async fn refusal(home: &Home) -> String {
        let error = connect(home).await.err().expect("it must be refused");
        assert_eq!(error.code, Code::Denied, "{error}");
        error.message
    }

    #[tokio::test]
    async fn an_orphan_knows_it_and_spares_its_successor() {
        let (_dir, home) = new_home("home");
        let orphan = own(&home);
        assert!(orphan.is_current());
        for entry in fs::read_dir(&home.state).unwrap() {
            fs::remove_file(entry.unwrap().path()).unwrap();
        }
        let successor = own(&home);
        assert!(!orphan.is_current());
        drop(orphan);
        assert!(successor.admits(&greet(&home, &successor).await));
        fs::rename(&home.state, home.config.join("moved")).unwrap();
        assert!(!successor.is_current());
    }

    #[tokio::test]
    async fn a_socket_that_is_replaced_after_connecting_never_gets_the_new_bearer() {
        let (_dir, home) = new_home("home");
        let _first = own(&home);
        // This runtime has one thread, so the call stops where it waits for the connection.
        let mut connecting = std::pin::pin!(connect(&home));
        tokio::select! {
            biased;
            _ = &mut connecting => panic!("it did not wait"),
            () = std::future::ready(()) => {}
        }
        for entry in fs::read_dir(&home.state).unwrap() {
            fs::remove_file(entry.unwrap().path()).unwrap();
        }
        let second = own(&home);
        let (_client, bearer) = connecting.await.unwrap().unwrap();
        assert!(second.admits(bearer.expose_secret()));
        let reached = tokio::time::timeout(Duration::from_mins(1), second.accept()).await;
        assert!(reached.is_ok(), "the bearer came with a connection to the first");
    }

    #[tokio::test]
    async fn a_listener_without_the_lock_is_refused_and_then_replaced() {
        let (_dir, home) = new_home("home");
        drop(own(&home));
        let socket = home.state.join("daemon.sock");
        let _squatter = UnixListener::bind(&socket).unwrap();
        fs::set_permissions(&socket, fs::Permissions::from_mode(0o600)).unwrap();
        assert!(refusal(&home).await.contains("lock"));
        let listener = own(&home);
        assert!(listener.admits(&greet(&home, &listener).await));
    }

    #[tokio::test]
    async fn every_part_must_be_private_ours_and_no_link() {
        for part in ["state", "state/daemon.sock", "state/daemon.lock", "state/daemon.bearer"] {
            let (_dir, home) = new_home("home");
            let _listener = own(&home);
            let (path, moved) = (home.config.join(part), home.config.join("moved"));

            let private = path.metadata().unwrap().permissions();
            fs::set_permissions(&path, fs::Permissions::from_mode(private.mode() | 0o040)).unwrap();
            assert!(refusal(&home).await.contains("other users"), "{part}");
            fs::set_permissions(&path, private).unwrap();

            // Only root can give a file away.
            if chown(&path, Some(54_321), None).is_ok() {
                assert!(refusal(&home).await.contains("another user"), "{part}");
                chown(&path, Some(0), None).unwrap();
            }

            fs::rename(&path, &moved).unwrap();
            symlink(&moved, &path).unwrap();
            assert!(refusal(&home).await.contains("link"), "{part}");
        }
    }
}
