//! One libFuzzer program for all targets. `CORR_FUZZ_TARGET` names one, and its seeds are planted
//! in `CORR_FUZZ_CORPUS` if that is set.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use corr_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("CORR_FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|target| target.name == name);
    found.expect("CORR_FUZZ_TARGET must name a file in tests/fuzz/src/targets")
});

fn plant_seeds() {
    let Some(corpus) = env::var_os("CORR_FUZZ_CORPUS") else { return };
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |input: &[u8]| (TARGET.check)(input));
