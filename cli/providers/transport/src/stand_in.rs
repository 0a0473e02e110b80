//! What tests put in place of the vendors' servers. No release holds this.
//!
//! A folder in `CORR_HOME` has the tests' authority, and a file for each server that names the
//! loopback port which stands in for it. Where that folder exists, no other host is dialled.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use corr_core::product::STAND_IN_MARKER;
use corr_core::route::{Server, Trust};
use corr_core::{Code, Error, Result};

use crate::https::Public;

pub fn folder(home: &Path) -> PathBuf {
    // The optimiser must leave the marker in one piece, for a release's verifier to find.
    home.join([std::hint::black_box(STAND_IN_MARKER), "-hosts"].concat())
}

fn in_use() -> Option<PathBuf> {
    Some(folder(std::env::var_os("CORR_HOME")?.as_ref())).filter(|folder| folder.exists())
}

/// What DNS says of a pinned server: the file `HOST.answers`, or else one public address. None of
/// them is ever dialled.
pub(crate) fn answers(server: &Server) -> Option<Vec<IpAddr>> {
    let listed = fs::read_to_string(in_use()?.join(format!("{}.answers", server.host)));
    let listed = listed.unwrap_or_else(|_| "11.0.0.1".into());
    Some(listed.split_whitespace().filter_map(|address| address.parse().ok()).collect())
}

/// Adds a line to `HOST.dialled` with the addresses that a release would dial.
pub(crate) fn note_dialled(server: &Server, addresses: &Public) -> io::Result<()> {
    let Some(folder) = in_use() else { return Ok(()) };
    let path = folder.join(format!("{}.dialled", server.host));
    let mut file = fs::File::options().create(true).append(true).open(path)?;
    file.write_all(format!("{addresses:?}\n").as_bytes())
}

pub(crate) fn replace(server: &Server, trust: &Trust) -> Result<(Server, Trust)> {
    let Some(folder) = in_use().filter(|_| server.host != "localhost") else {
        return Ok((server.clone(), trust.clone()));
    };
    let port = fs::read_to_string(folder.join(format!("{}_{}", server.host, server.port))).ok();
    match (port.and_then(|port| port.parse().ok()), fs::read(folder.join("ca.pem"))) {
        (Some(port), Ok(pem)) => {
            Ok((Server { host: "localhost".into(), port, ..*server }, Trust::Authorities(pem)))
        }
        _ => Err(Error::new(Code::Network, format!("nothing stands in for {server}"))),
    }
}

/// Points a browser at the stand-ins, and at no other host and no bus. It accepts the one key
/// whose hash is in `server.spki`.
pub fn confine_browser(arguments: &mut Vec<OsString>, variables: &mut Vec<(&str, OsString)>) {
    let Some(folder) = in_use() else { return };
    let rules = fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(|file| {
        let (name, port) = (file.file_name(), fs::read_to_string(file.path()).ok()?);
        Some(format!("MAP {}:443 127.0.0.1:{port},", name.to_str()?.strip_suffix("_443")?))
    });
    let rules: String = rules.collect();
    let key = fs::read_to_string(folder.join("server.spki")).unwrap_or_default();
    let flags = [
        format!("--host-resolver-rules={rules}MAP * ~NOTFOUND"),
        format!("--ignore-certificate-errors-spki-list={key}"),
        "--no-proxy-server".into(),
    ];
    arguments.extend(flags.map(OsString::from));
    let buses = ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"];
    variables.extend(buses.map(|name| (name, "disabled:".into())));
}
