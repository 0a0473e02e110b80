//! Fifty clients at once, for ten minutes. The benchmark has the crowd; this takes only its verdict
//! on the answers, and none on time or memory.

use std::io::Write;
use std::process::Command;

use crate::fixture::{BINARY, Output};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");

#[test]
#[ignore = "slow"]
fn fifty_clients_see_no_error_and_no_crossed_answer() {
    let mut crowd = Command::new(format!("{TESTS}/isolated"));
    crowd.args(["python3", "-B", &format!("{TESTS}/bench/crowd.py"), "--answers-only"]);
    crowd.env("CORR_BINARY", BINARY).env("PYTHONPATH", format!("{TESTS}/rig"));
    let said = Output::of(&crowd.output().unwrap()).expect(0);
    assert!(said.stdout.contains("| wrong or failed | 0 |"), "{said:?}");
    std::io::stderr().write_all(said.stdout.as_bytes()).unwrap();
}
