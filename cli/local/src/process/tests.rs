use super::*;

const ROOMY: Bounds = Bounds { time: Duration::from_mins(1), output: 4 << 20 };

fn shell(script: &str) -> Command {
    let mut shell = command(Path::new("/bin/sh")).unwrap();
    shell.args(["-c", script]);
    shell
}

#[tokio::test]
async fn input_and_output_flow_at_once() {
    let input = vec![7; ROOMY.output];
    assert!(*run(shell("cat"), &input, ROOMY).await.unwrap().output == input);
    assert_eq!(run(shell("exit 3"), &input, ROOMY).await.unwrap().status.code(), Some(3));
}

#[tokio::test]
async fn bounds_end_a_child() {
    assert!(matches!(run(shell("yes"), b"", ROOMY).await, Err(Failure::TooMuchOutput(_))));
    let brief = Bounds { time: Duration::from_millis(20), ..ROOMY };
    assert!(matches!(run(shell("sleep 600"), b"", brief).await, Err(Failure::TimedOut(_))));
}

#[tokio::test]
async fn dropping_the_future_kills_the_whole_family() {
    let dir = tempfile::tempdir().unwrap();
    let fifo = dir.path().join("alive");
    assert!(shell("mkfifo \"$0\"").arg(&fifo).status().unwrap().success());
    let mut family = shell("sleep 600 >\"$0\" & wait");
    family.arg(&fifo);
    let opened = tokio::task::spawn_blocking(|| std::fs::File::open(fifo).unwrap());
    let held_by_grandchild = tokio::select! {
        _ = run(family, b"", ROOMY) => panic!("it ended by itself"),
        file = opened => file.unwrap(),
    };
    assert_eq!(io::read_to_string(held_by_grandchild).unwrap(), "");
}

#[tokio::test]
async fn an_agent_left_running_does_not_hold_up_the_answer() {
    // It lives until the pipe is closed.
    let finished = run(shell("echo done; while sleep 1; do echo; done &"), b"", ROOMY).await;
    assert!(finished.unwrap().output.starts_with(b"done\n"));
}

#[tokio::test]
async fn only_listed_variables_are_inherited() {
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    let finished = run(shell("echo \"[$CARGO_PKG_NAME]\"; pwd"), b"", ROOMY).await.unwrap();
    assert_eq!(*finished.output, b"[]\n/\n");
    assert!(command(Path::new("sh")).is_err());
}

#[test]
fn a_command_line_is_split_but_never_interpreted() {
    let words = resolve_command("sh 'a b' $HOME ; ~/x a~/b ./y").unwrap();
    assert!(Path::new(&words[0]).is_absolute() && words[0].ends_with("/sh"));
    let home = crate::user_home().unwrap().join("x");
    let here = std::env::current_dir().unwrap().join("y");
    assert_eq!(
        words[1..],
        ["a b", "$HOME", ";", home.to_str().unwrap(), "a~/b", here.to_str().unwrap()]
    );
}

#[test]
fn a_bad_command_line_is_not_repeated() {
    for line in ["", "  ", "echo 'hunter2", "/no/such/program hunter2", "/ hunter2", "hunter2"] {
        let error = resolve_command(line).unwrap_err();
        assert_eq!(error.code, corr_core::Code::Usage);
        assert!(!format!("{error:?}").contains("hunter2"));
    }
}
