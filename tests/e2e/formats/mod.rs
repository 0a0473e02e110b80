//! What the first release stored opens whole, and what is newer or damaged is refused untouched.
//!
//! `released/` is a home in that release's formats, with each database as its SQL. Never change a
//! file there: a new version of a format gets a fixture beside it.

mod grants;
mod opening;
mod refusals;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use corr_local::files;
use rusqlite::Connection;

use crate::disk::files_below;
use crate::fixture::Corr;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/e2e/formats/released");
const STAGING: &str = "state/imports/m5aknmkf1a5314jq/index.db";
const PACK: &str = "state/imports/m5aknmkf1a5314jq/igic0drobvc.pack";

/// The mail, the task and the host's file that the fixture's ids and ledger refer to.
const ELSEWHERE: [(&str, &str); 5] = [
    (
        "mail/cur/1.lunch:2,F",
        "From: Ana <ana@example.org>\r\nTo: robin@example.org\r\nSubject: Lunch\r\n\
         Date: Mon, 7 Dec 2026 09:00:00 +0000\r\nMessage-ID: <lunch@example.org>\r\n\r\n\
         Friday at noon?\r\n",
    ),
    ("vdir/tasks/components", "VTODO"),
    (
        "vdir/tasks/mi9s8hd39nvn4akr1d9nddd2p86cu5du.ics",
        "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VTODO\r\nUID:k7797jbeokgbnjhdr59u3e1ip3\r\n\
         SUMMARY:Call Ana\r\nEND:VTODO\r\nEND:VCALENDAR\r\n",
    ),
    (
        ".cursor/mcp.json",
        r#"{"mcpServers": {"corr": {"command": "/usr/local/bin/corr", "args": ["mcp", "serve"]}}}"#,
    ),
    (".cursor/rules", ""),
];

/// A person who has used the release, and has just installed this version.
fn released() -> Corr {
    let corr = Corr::new();
    for (name, text) in ELSEWHERE {
        corr.file(name, text);
    }
    for part in ["new", "tmp"] {
        fs::create_dir(corr.user_home().join("mail").join(part)).unwrap();
    }
    for (name, bytes) in files_below(Path::new(RELEASED)) {
        let text = String::from_utf8(bytes).unwrap();
        let text = text.replace("/home/robin", corr.user_home().to_str().unwrap());
        let path = corr.home().join(name.trim_end_matches(".sql"));
        files::private_dir(path.parent().unwrap()).unwrap();
        if name.contains(".db") {
            Connection::open(&path).unwrap().execute_batch(&text).unwrap();
        } else {
            fs::write(&path, text).unwrap();
        }
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }
    // Both are cleared out after 30 days.
    sql(&corr, "state/state.db", "UPDATE journal SET time = unixepoch()");
    sql(&corr, "state/monitor.db", "UPDATE events SET time = unixepoch() * 1000");
    corr
}

fn sql(corr: &Corr, name: &str, statements: &str) {
    Connection::open(corr.home().join(name)).unwrap().execute_batch(statements).unwrap();
}
