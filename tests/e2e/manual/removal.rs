//! The steps under "Removing" leave nothing behind, in the usual places or in the keyring.

use std::fs;

use corr_test_support::Rig;

use super::reader::Reader;
use super::script::Script;
use super::sources;
use super::world::World;
use crate::fixture::Output;
use crate::fixture::in_repository;

#[test]
fn the_documented_removal_leaves_nothing() {
    let (rig, script) = (Rig::builder().messages(100).start(), Script::load());
    let mut reader = Reader::new(World::new(&rig, true), &script);
    // Without it the example hosts lead nowhere, so the account is on the rig's own.
    reader.world.corr.env.retain(|(name, _)| name != "CORR_HOME");
    let traces = |reader: &Reader| {
        let mut look = reader.world.corr.program("/bin/sh");
        look.env("PATH", "/usr/bin:/bin").arg("-c").arg(
            "secret-tool search --all service corr 2>&1; find .config .local .cursor -iname '*corr*';\
             grep -rliw --exclude-dir=keyrings corr .config .local .cursor",
        );
        Output::of(&look.output().unwrap()).stdout
    };
    let (imap, authority) = (rig.imap_url(), rig.ca.display());
    let add = format!("corr account add work --address {} --imap {imap}", rig.user);
    let uses = ["index enable", "--demo status", "daemon install", "integrate install cursor"];
    reader.prepare(&[format!("{add} --ca-file {authority}")]).unwrap();
    reader.prepare(&uses.map(|words| format!("corr {words}"))).unwrap();
    let before = traces(&reader);
    for trace in [&rig.password, "corr.service", "mcp.json", "state/corr", ".corr-receipt"] {
        assert!(before.contains(trace), "no {trace} in {before}");
    }

    let page = fs::read_to_string(in_repository("docs/install.md")).unwrap();
    for line in sources::page("Removing", page.split_once("## Removing").unwrap().1).lines {
        reader.enter(&line.text, &[]).unwrap_or_else(|shown| panic!("{shown}"));
    }
    assert_eq!(traces(&reader), "");
}
