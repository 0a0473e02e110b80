//! The receipt and the memory of the daily look, as released, newer and damaged.

use std::fs;

use corr_update::layout::Receipt;
use serde_json::Value;

use super::world::{B, World};

#[test]
fn a_newer_or_damaged_receipt_is_refused_and_never_overwritten() {
    let world = World::new();
    world.publish(B);
    let path = world.executable.with_file_name(Receipt::FILE);
    let released = fs::read_to_string(&path).unwrap();
    for text in [&released.replace("\"version\":1", "\"version\":2"), &released[..30], ""] {
        fs::write(&path, text).unwrap();
        assert!(world.error(&["update"]).contains(Receipt::FILE));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::write(&path, released).unwrap();
    assert_eq!(world.json(0, &["update"])["version"], B);
}

#[test]
fn the_released_memory_gains_a_version_and_loses_nothing() {
    let world = World::new();
    world.publish(B);
    let path = world.corr.home().join("state/update.json");
    corr_local::Home::at(&world.corr.home()).create().unwrap();
    fs::write(&path, include_str!("../formats/released/state/update.json")).unwrap();
    world.json(0, &["update"]);
    world.json(0, &["update", "--rollback"]);
    let now: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(now["version"] == 1 && now["latest"] == B && now["looked"] == 1_798_940_372, "{now}");
}
