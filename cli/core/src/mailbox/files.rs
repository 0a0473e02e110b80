//! Which local files may leave in a message, and where attachments may be saved.

use std::path::{Component, Path, PathBuf};

use memchr::memmem;

use crate::guard::Context;
use crate::mail::File;
use crate::{Code, Error, Result, limits, text};

const OWN: &str = "one of corr's own files";

/// The resolved directory that files may be saved in.
pub(crate) fn permitted_folder(
    cx: &Context,
    path: &Path,
    list: &str,
    folders: &[PathBuf],
) -> Result<PathBuf> {
    // A new file in a folder such as `.ssh` or `.config` can be a setting, or a program that runs.
    let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    permitted(cx, path, list, folders, |below| !below.components().any(is_hidden))
}

/// Resolves `path` and, over MCP, holds it to the folders of the policy's list `list`, and to the
/// paths below them that `reaches` accepts.
fn permitted(
    cx: &Context,
    path: &Path,
    list: &str,
    folders: &[PathBuf],
    reaches: impl Fn(&Path) -> bool,
) -> Result<PathBuf> {
    if !path.is_absolute() && !path.starts_with("~") {
        return Err(Error::usage(format!("`{}` is a relative path", path.display()))
            .hint("Give the whole path."));
    }
    let machine = &cx.host().machine;
    let resolved = machine.resolve(path);
    if cx.caller.is_mcp() {
        // A path that does not resolve is refused alike, so that nothing can be learnt by probing.
        let inside = |path: &Path| {
            folders
                .iter()
                .flat_map(|f| machine.resolve(f))
                .any(|f| path.strip_prefix(f).is_ok_and(&reaches))
        };
        let parent = || machine.resolve(path.parent().unwrap_or(path));
        let climbs = path.components().any(|part| part == Component::ParentDir);
        if climbs || !resolved.clone().or_else(|_| parent()).is_ok_and(|path| inside(&path)) {
            return Err(cx.not_listed(&format!("`{}`", path.display()), &format!("files.{list}")));
        }
    }
    let resolved = resolved?;
    if machine.is_own(&resolved) {
        return Err(refusal(&path.display().to_string(), OWN));
    }
    Ok(resolved)
}

fn refusal(name: &str, kind: &str) -> Error {
    Error::new(Code::Denied, format!("`{name}` is refused: it is {kind}"))
        .hint("No setting allows it. Share secrets through a password manager instead.")
}

/// What makes a file unfit to send, whatever it is named now.
fn unfit(path: &Path, bytes: &[u8]) -> Option<&'static str> {
    // The store, or its write-ahead log, holds the text of its own schema.
    let is_store = || {
        (bytes.starts_with(b"SQLite format 3\0") || bytes.starts_with(b"\x37\x7f\x06"))
            && ["CREATE TABLE journal", "CREATE TABLE audit"]
                .iter()
                .all(|table| memmem::find(bytes, table.as_bytes()).is_some())
    };
    text::sensitive_file(path, bytes).or_else(|| is_store().then_some(OWN))
}

/// Whether an account's secret command names this file, as `cat ~/password` does, or its folder.
fn holds_password(cx: &Context, resolved: &Path) -> bool {
    let names_it = |word: &String| {
        let named = cx.host().machine.resolve(Path::new(word));
        named.is_ok_and(|named| resolved.ancestors().take(2).any(|place| place == named))
    };
    cx.setup.accounts.iter().flat_map(|it| it.config.secret_commands()).flatten().any(names_it)
}

/// Reads the files to attach, with the resolved path of each.
pub(crate) async fn read(cx: &Context, paths: &[PathBuf]) -> Result<Vec<(PathBuf, File)>> {
    limits::check("attachments", paths.len(), limits::ATTACHED_FILES)?;
    let (mut files, mut total) = (Vec::new(), 0);
    for path in paths {
        let checked = permitted(cx, path, "attach_from", &cx.policy().files.attach_from, |_| true)?;
        if holds_password(cx, &checked) {
            return Err(refusal(
                &path.display().to_string(),
                "where an account's password is kept",
            ));
        }
        let (opened, bytes) = cx.host().machine.read_file(&checked, limits::ATTACHED_BYTES).await?;
        if opened != checked {
            return Err(Error::new(
                Code::Conflict,
                format!("`{}` changed while it was read", path.display()),
            ));
        }
        if let Some(kind) = unfit(&opened, &bytes).or_else(|| text::sensitive_file(path, &bytes)) {
            return Err(refusal(&path.display().to_string(), kind));
        }
        total += bytes.len();
        limits::check("bytes of attachments", total, limits::ATTACHED_BYTES)?;
        let name = text::clean_line(&path.file_name().unwrap_or_default().to_string_lossy());
        let media_type =
            mime_guess::from_path(&name).first_or_octet_stream().essence_str().to_owned();
        files.push((opened, File { name, media_type, bytes, ..File::default() }));
    }
    Ok(files)
}

/// Holds files that came with a draft or a forwarded message to the same rules.
pub(super) fn check_carried(files: &[File]) -> Result<()> {
    limits::check("attachments", files.len(), limits::ATTACHED_FILES)?;
    let total = files.iter().map(|file| file.bytes.len()).sum();
    limits::check("bytes of attachments", total, limits::ATTACHED_BYTES)?;
    files.iter().try_for_each(|file| match unfit(Path::new(&file.name), &file.bytes) {
        Some(kind) => Err(refusal(&file.name, kind)),
        None => Ok(()),
    })
}
