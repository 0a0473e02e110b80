//! One run of a runner: how it starts, what it may use, and what is left of it.

use corr_test_support::samples::Letter;

use super::Monitor;
use super::runner::{PYTHON, Scene, news};
use crate::fixture::{BINARY, Output};

/// Runs a Python program as the runner, which then holds what it has taken for so many seconds.
fn holding(program: &str, seconds: u32) -> Option<Scene> {
    let scene = Scene::new()?;
    let imports = "import os, threading, time";
    let end = format!("time.sleep({seconds}); print(\"whole\", flush=True); os._exit(0)");
    scene.employ(&format!("exec {PYTHON} -c '{imports}\n{program}\n{end}'"), "", &[]);
    scene.deliver(&news());
    Some(scene)
}

fn assert_bounded(program: impl Fn(u32) -> String, [below, above]: [u32; 2], words: &str) {
    let Some(scene) = holding(&program(below), 1) else { return };
    assert_eq!(scene.output(), "whole\n");
    let Some(scene) = holding(&program(above), 200) else { return };
    Monitor(&scene.corr).await_problem(words);
}

/// Limit: A runner's memory | 4 GiB
#[test]
fn a_runner_is_ended_past_its_memory() {
    // Each process counts the 256 MiB that they all share.
    let forks = |count| {
        format!(
            "held = b\"x\" * (256 << 20)
for _ in range({count} - 1): os.fork() or os.closerange(0, 3) or time.sleep(300)"
        )
    };
    assert_bounded(forks, [15, 17], "more than 4 GiB of memory");
}

/// Limit: A runner's processes and threads | 1,024
#[test]
fn a_runner_is_ended_past_its_processes_and_threads() {
    let threads = |count| {
        format!(
            "for _ in range({count} - 1): threading.Thread(target=time.sleep, args=[300]).start()"
        )
    };
    assert_bounded(threads, [1024, 1025], "more than 1024 processes and threads");
}

#[test]
fn nothing_is_left_of_the_scratch_folder_however_deep_or_closed() {
    let program = "os.mkdir(\"a\", 0o300); os.mkdir(\"a/closed\", 0)
for _ in range(20000): os.mkdir(\"b\", 0o300); os.rename(\"a\", \"b/a\"); os.rename(\"b\", \"a\")";
    let Some(scene) = holding(program, 0) else { return };
    assert_eq!(scene.output(), "whole\n");
    let account = scene.runs().read_dir().unwrap().next().unwrap().unwrap().path();
    let left: Vec<_> = account.read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(left, ["output.txt"]);
}

#[test]
fn a_message_reaches_only_standard_input_and_no_shell_reads_the_arguments() {
    let Some(scene) = Scene::new() else { return };
    let monitor = Monitor(&scene.corr);
    monitor.approve(&["enable --debounce 0", "allow queue", "allow content"]);
    // A name is not looked up, so no later PATH can change what runs.
    monitor.run("allow runner --approve echo").expect(1);
    monitor.run("allow runner --approve /bin/echo -- '$HOME; $(id)' '{title}' '*'").expect(0);
    scene.deliver(&Letter::new("--help $(id)"));
    assert_eq!(scene.output(), "$HOME; $(id) {title} *\n");
}

#[test]
fn corr_works_inside_after_an_update_has_taken_its_file() {
    let Some(scene) = Scene::new() else { return };
    let (corr, installed) = (&scene.corr, scene.corr.user_home().join("corr"));
    scene.employ("corr monitor events --json | grep -o '\"new\"'", "", &[]);
    corr.run(&["daemon", "stop"]).expect(0);
    assert!(corr.program("cp").arg(BINARY).arg(&installed).status().unwrap().success());
    Output::of(&corr.program(&installed).args(["monitor", "status"]).output().unwrap()).expect(0);
    std::fs::remove_file(installed).unwrap();
    scene.deliver(&news());
    assert_eq!(scene.output(), "\"new\"\n");
}
