//! `corr update` against a release server and a Sigstore on loopback. Start with `world`.

mod background;
mod interrupted;
mod limits;
mod managers;
mod refused;
mod rollback;
mod stored;
mod trust;
pub(crate) mod world;

use std::fs;

use corr_test_support::Pty;
use corr_update::layout::Receipt;
use serde_json::json;

use self::world::{A, B, World};
use crate::fixture::{BINARY, Corr};

#[test]
fn a_updates_to_b_and_rolls_back() {
    let world = World::new();
    world.publish(B);
    let (before, daemon) = (world.files(), world.daemon());
    let found = world.json(0, &["update", "--check"]);
    assert_eq!((&found["status"], &found["latest"]), (&json!("available"), &json!(B)));
    assert_eq!(world.files(), before);

    let (code, shown) = Pty::start(world.command(&["update"]).env("TERM", "xterm"), 80).finish();
    assert_eq!(code, Some(0), "{shown}");
    assert!(shown.contains(&format!("Updated corr from {A} to {B}. The daemon has restarted.")));
    assert!(shown.contains(&format!("Downloading {B}: ")), "{shown}");
    assert_eq!(world.version(), B);
    let restarted = world.json(0, &["daemon", "status"]);
    assert!(restarted["running"] == true && restarted["pid"] != daemon);
    assert_eq!(world.json(0, &["update"])["status"], "current");

    let back =
        json!({ "status": "rolled_back", "version": A, "previous": B, "daemon": "restarted" });
    assert_eq!(world.json(0, &["update", "--rollback"]), back);
    assert_eq!(world.files()["corr"], before["corr"]);
    assert!(world.error(&["update", "--rollback"]).contains("no previous binary"));
    assert_eq!(world.json(0, &["update"])["status"], "updated");
    let kept = [".corr-previous", Receipt::FILE, ".corr-update.lock", "corr"];
    assert_eq!(world.files().into_keys().collect::<Vec<_>>(), kept);
}

#[test]
#[ignore = "hashes a whole unoptimised binary several times"]
fn a_running_binary_is_replaced_and_comes_back() {
    let world = World::new();
    let mut strip = world.corr.program("/usr/bin/strip");
    assert!(strip.arg(BINARY).arg("-o").arg(&world.executable).status().unwrap().success());
    let binary = fs::read(&world.executable).unwrap();
    world.write_receipt(&binary);
    world.publish(B);
    world.daemon();
    assert_eq!(world.json(0, &["update"])["daemon"], "restarted");
    assert_eq!(world.version(), B);
    world.json(0, &["update", "--rollback"]);
    assert!(fs::read(&world.executable).unwrap() == binary);
    let image = fs::read_link(format!("/proc/{}/exe", world.daemon())).unwrap();
    assert_eq!(image, world.executable);
}

#[test]
fn a_channel_offers_its_highest_release_and_never_a_lower_one() {
    let (world, preview) = (World::new(), "91.0.0-preview.10");
    assert_eq!(world.json(0, &["update"])["latest"], json!(null));
    world.publish(preview);
    world.publish(B);
    let listed = ["v90.0.0", "nightly", "v91.0.0-preview.10", "v91.0.0-preview.9"];
    let mut listed = listed.map(|tag| json!({ "tag_name": tag })).to_vec();
    listed.push(json!({ "tag_name": "v99.0.0", "draft": true }));
    world.list("?per_page=10", &listed.into());
    assert_eq!(world.json(0, &["update", "--check"])["latest"], B);
    assert_eq!(world.json(0, &["update", "--channel", "preview"])["version"], preview);
    let stays = world.run(&["update", "--channel", "stable"]).expect(0).stdout;
    assert!(stays.contains("is newer than the latest stable release"), "{stays}");
    assert_eq!(world.version(), preview);
}

#[test]
fn settings_keep_their_comments_and_a_wrong_file_is_named() {
    let world = World::new();
    let file = world.corr.home().join("update.toml");
    let read = |args: &[&str]| {
        let shown = world.json(0, &[&["update", "settings"], args].concat());
        json!([shown["channel"], shown["check"], shown["automatic"]])
    };
    assert_eq!(read(&[]), json!(["stable", true, false]));
    world.run(&["update", "--channel", "preview", "settings"]).expect(2);
    assert!(!file.exists());
    assert_eq!(read(&["--automatic", "yes"]), json!(["stable", true, true]));
    fs::write(&file, "\u{feff}# Mine\r\nversion = 1\r\ncheck = true # why\r\n").unwrap();
    assert_eq!(read(&["--check", "off", "--channel", "preview"]), json!(["preview", false, false]));
    let written = "# Mine\nversion = 1\ncheck = false # why\nchannel = \"preview\"\n";
    assert_eq!(fs::read_to_string(&file).unwrap(), written);
    for wrong in ["version = 2", "check = false", "version = 1\nchek = false", "version = 1\ncheck"]
    {
        fs::write(&file, wrong).unwrap();
        assert!(world.error(&["update"]).contains("update.toml"), "{wrong}");
        assert!(world.error(&["update", "settings", "--automatic", "off"]).contains("update.toml"));
        assert_eq!(fs::read_to_string(&file).unwrap(), wrong);
    }
    assert_eq!(world.server.requests(), [""; 0]);
}

#[test]
fn a_build_without_a_repository_says_so() {
    // A build that has one would ask it.
    if !corr_core::product::HAS_REPOSITORY {
        let error = Corr::new().run(&["update", "--check"]).expect(1).stderr;
        assert!(error.contains("this build names no repository"), "{error}");
    }
}

#[test]
fn a_binary_with_stand_ins_holds_their_marker() {
    let mut grep = Corr::new().program("/bin/grep");
    assert!(
        grep.current_dir("/")
            .args(["-qF", corr_core::product::STAND_IN_MARKER, BINARY])
            .status()
            .unwrap()
            .success()
    );
}
