//! What an update downloads, at its limits.

use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};

use corr_test_support::eventually;
use corr_test_support::releases::Answer;
use corr_update::layout;
use serde_json::json;
use tar::EntryType;

use super::world::{A, B, Draft, World, archive, script, target};
use crate::fixture::Output;
use crate::limits::{Bench, Outcome, limits, padded};

/// Updates to a release that `spoil` serves. A refusal leaves the old version.
fn update(it: &Bench, spoil: impl FnOnce(&World, Draft)) -> Outcome {
    update_by(it, |world, command| {
        spoil(world, world.draft(B));
        Output::of(&command.output().unwrap())
    })
}

fn update_by(it: &Bench, run: impl FnOnce(&World, &mut Command) -> Output) -> Outcome {
    let mut world = World::new();
    world.corr.caps.clone_from(&it.corr.caps);
    let output = run(&world, world.corr.capped(&world.executable).args(["update", "--json"]));
    let outcome = Bench::judge(&output).map(drop);
    assert_eq!(world.version(), if outcome.is_ok() { B } else { A });
    outcome
}

/// The program, and so many further entries of that size.
fn with_filler(it: &Bench, entries: usize, bytes: usize) -> Outcome {
    update(it, |world, mut draft| {
        let (folder, program, filler) = (draft.release.stem(target()), script(B), vec![0; bytes]);
        let names = [format!("{folder}/corr"), format!("{folder}/filler")];
        let mut all = vec![(&*names[0], EntryType::Regular, program.as_bytes())];
        all.resize(1 + entries, (&names[1], EntryType::Regular, &filler));
        draft.archive = archive(&all);
        world.serve(&draft);
    })
}

/// Updates while one file, given by its path and bytes, takes so long to come.
fn slowly(it: &Bench, seconds: usize, file: fn(Draft) -> (String, Vec<u8>)) -> Outcome {
    /// Short of what counts as a silent server.
    const STEP: usize = 30;
    update_by(it, |world, command| {
        let (draft, (drip, drops)) = (world.draft(B), mpsc::sync_channel(0));
        world.serve(&draft);
        let (path, bytes) = file(draft);
        world.server.set(&path, Answer::Dripping(bytes, Arc::new(Mutex::new(drops))));
        let command = it.clock().run_on(&it.corr, command);
        for step in [seconds % STEP].into_iter().chain(vec![STEP; seconds / STEP]) {
            // The server takes the second once it has sent the first.
            (0..2).for_each(|_| eventually(|| drip.try_send(()).ok()));
            it.clock().pass_for(&it.corr, &command, step);
        }
        drop(drip);
        it.clock().finish(&it.corr, command)
    })
}

fn spaced(json: &serde_json::Value, bytes: usize) -> Answer {
    Answer::File(padded(&json.to_string(), " ", "", bytes).into())
}

limits! { slow:
    /// Limit: The list of releases | 4 MiB
    releases: |it, n| update(it, |world, draft| {
        world.serve(&draft);
        let latest = json!({"tag_name": draft.release.tag(), "draft": false});
        world.server.set("/repos/owner/corr/releases/latest", spaced(&latest, n));
    }),
    /// Limit: A release's checksum list, or its bundle | 256 KiB
    bundle: |it, n| update(it, |world, draft| {
        world.serve(&draft);
        let bundle = world.sigstore.sign(&draft.list(), &draft.run);
        world.server.set(&draft.path(layout::BUNDLE), spaced(&bundle, n));
    }),
    /// Limit: A release's archive | 64 MiB
    packed: |it, n| update(it, |world, mut draft| {
        draft.archive.resize(n, 0);
        world.serve(&draft);
    }),
    /// Limit: A release's archive, unpacked | 128 MiB
    unpacked: |it, n| with_filler(it, 1, it.roughly(n)),
    /// Limit: Entries of a release's archive | 2,000
    entries: |it, n| with_filler(it, n - 1, 0),
    /// Limit: A file of the trust root | 2 MiB
    trust_root: |it, n| update(it, |world, draft| {
        world.serve(&draft);
        let mut root = world.sigstore.trusted_root();
        root.resize(n, b' ');
        world.tuf.publish(&world.server, 1, &root);
    }),
}

limits! { clock:
    /// Limit: A download of any of those | 20 s
    answer_time: |it, n| slowly(it, n, |draft| (draft.path(layout::CHECKSUMS), draft.list())),
    /// Limit: The download of that archive | 30 min
    download_time: |it, n| slowly(it, n, |draft| (draft.archive_path(), draft.archive)),
}
