//! One run: its folders, its environment, and the door that is open while it lasts.

use std::convert::Infallible;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use corr_core::monitor::{Job, Runner, Watch};
use corr_core::reply::Reply;
use corr_core::request::Request;
use corr_core::{Code, Error, Result, product, text};
use corr_local::ipc::door::{self, Door};
use corr_local::sandbox::cell::{self, Cell};
use corr_local::{Home, env, files, user_home};
use serde_json::json;

use super::capability::Capability;
use super::exposure;

const OUTPUT: &str = "output.txt";

/// It has a folder for each account, with the run under way and the output of the last one.
fn runs(home: &Home) -> PathBuf {
    home.state.join("runs")
}

/// Removes what is left of the runs of the accounts that `is_over` names by their id.
pub(crate) fn forget(home: &Home, is_over: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(runs(home)).into_iter().flatten().flatten() {
        if is_over(&entry.file_name().to_string_lossy()) {
            cell::sweep(&entry.path()).ok();
        }
    }
}

/// An account's folder while a run is under way. It is swept however the run ends.
struct Workplace<'a>(&'a Path);

impl Drop for Workplace<'_> {
    fn drop(&mut self) {
        cell::sweep(self.0).ok();
    }
}

pub(crate) fn check(home: &Home, runner: &Runner) -> Result<()> {
    cell::check()?;
    exposure::readable(home, runner).map(drop)
}

/// Dropping the future ends the runner and all that it started, and closes its door.
pub(crate) async fn run(home: &Home, watch: &Watch, job: &Job) -> Result<()> {
    let readable = exposure::readable(home, &job.runner)?;
    let folder = runs(home).join(&watch.account.id);
    let failed = |cause| Error::local("prepare the runner's folder", cause);
    cell::sweep(&folder).map_err(failed)?;
    files::private_dir(&runs(home)).and_then(|()| files::private_dir(&folder))?;
    let workplace = Workplace(&folder);
    let own = folder.canonicalize().and_then(tempfile::tempdir_in).map_err(failed)?.keep();
    let (cell, door) = lay_out(&own, readable, job).map_err(failed)?;
    let input = format!("{}\n", json!(job.batch));
    let ended = tokio::select! {
        ended = cell::run(&cell, input.as_bytes()) => ended?,
        Err(cause) = attend(door, Capability::new(watch, job)) => {
            return Err(Error::local("answer the runner", cause));
        }
    };
    drop(workplace);
    let output = folder.join(OUTPUT);
    files::write_private(&output, text::clean(&String::from_utf8_lossy(&ended.output)).as_bytes())?;
    ended.failure.map_or(Ok(()), |how| {
        Err(Error::new(Code::Local, format!("it {how}, and its output is in {}", output.display())))
    })
}

fn lay_out(own: &Path, mut readable: Vec<PathBuf>, job: &Job) -> io::Result<(Cell, Door)> {
    let [scratch, hall] = ["scratch", "door"].map(|name| own.join(name));
    fs::create_dir(&scratch).and_then(|()| fs::create_dir(&hall))?;
    // An agent looks for its sign-in below its home, which is now the scratch folder.
    let person = user_home().ok().and_then(|home| home.canonicalize().ok());
    for path in &readable {
        let Some(below) = person.as_ref().and_then(|home| path.strip_prefix(home).ok()) else {
            continue;
        };
        // It is there already if a folder above it was named too.
        let link = scratch.join(below);
        if !link.exists() {
            link.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| symlink(path, &link))?;
        }
    }
    readable.extend([cell::lend_program(&hall.join(product::PROGRAM))?, hall.clone()]);
    let search = std::env::join_paths([
        &hall,
        Path::new("/usr/local/bin"),
        Path::new("/usr/bin"),
        Path::new("/bin"),
    ]);
    let environment = [
        ("PATH", search.map_err(io::Error::other)?),
        ("HOME", scratch.clone().into()),
        ("TMPDIR", scratch.clone().into()),
        ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }.into()),
        (env::CORR_DOOR, hall.clone().into()),
    ];
    let Runner { program, arguments, seconds, .. } = job.runner.clone();
    let environment = environment.map(|(name, value)| (name.to_owned(), value)).into();
    let (pipes, network) = (door::pipes(&hall).into(), job.network);
    let cell = Cell { program, arguments, environment, readable, scratch, pipes, network, seconds };
    Ok((cell, Door::open(&hall)?))
}

async fn attend(mut door: Door, mut capability: Capability<'_>) -> io::Result<Infallible> {
    loop {
        let answer = match serde_json::from_slice(door.call().await?) {
            Ok(request) => capability.answer(request).await,
            Err(_) => Err(Error::usage("that is not a request")),
        };
        door.answer(&serde_json::to_vec(&answer)?).await?;
    }
}

/// The runner's own side of its door.
pub(crate) async fn ask(hall: PathBuf, request: &Request) -> Result<Reply> {
    let call = json!(request).to_string();
    let answer = async {
        let answer = tokio::task::spawn_blocking(move || door::knock(&hall, call.as_bytes()));
        Ok::<_, io::Error>(serde_json::from_slice(&answer.await??)?)
    };
    answer.await.map_err(|cause| Error::local("reach the daemon from the runner", cause))?
}
