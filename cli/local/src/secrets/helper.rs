//! A secret from a command such as `pass`.

use std::time::Duration;

use secrecy::SecretString;

use crate::process::{self, Bounds, Failure};

/// The time leaves room for a person to type a passphrase.
const BOUNDS: Bounds = Bounds { time: Duration::from_mins(1), output: 64 << 10 };

/// The cause of a failure holds neither the command's output nor its arguments.
pub(super) async fn read(words: &[String]) -> Result<SecretString, String> {
    let secret = run(words, b"").await;
    let secret = secret.and_then(|secret| Ok(secret.ok_or("printed nothing on its first line")?));
    secret.map_err(|cause| format!("the secret command {cause}"))
}

/// The first line that it prints, or what it did instead.
pub(super) async fn run(words: &[String], input: &[u8]) -> Result<Option<SecretString>, String> {
    let (program, arguments) = words.split_first().ok_or("is empty")?;
    let run = async {
        let mut command = process::command(program.as_ref())?;
        command.args(arguments);
        process::run(command, input, BOUNDS).await
    };
    let cause = match run.await {
        Ok(finished) if finished.status.success() => {
            // Later lines are the person's notes, in any encoding.
            let line = finished.output.split(|&byte| byte == b'\n').next().unwrap_or_default();
            match str::from_utf8(line).map(super::first_line) {
                Ok(secret) => return Ok(secret),
                Err(_) => "printed something that is not UTF-8 text".to_owned(),
            }
        }
        Ok(finished) => format!("failed ({})", finished.status),
        Err(Failure::Io(cause)) => format!("cannot be run: {cause}"),
        Err(Failure::TimedOut(time)) => format!("took more than {} seconds", time.as_secs()),
        Err(Failure::TooMuchOutput(most)) => format!("printed more than {most} bytes"),
    };
    Err(cause)
}
