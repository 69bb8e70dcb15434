//! libFuzzer's entry. `fuzz/run` names the parser and the corpus folder in variables.
#![no_main]

mod targets;

use std::{env, fs, path::Path, sync::LazyLock};

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap();
    TARGETS.iter().find(|target| target.name == name).expect("no such parser")
});

libfuzzer_sys::fuzz_target!(
    init: for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&env::var("FUZZ_CORPUS").unwrap()).join(format!("seed{number}")), seed).unwrap();
    },
    |input: &[u8]| (TARGET.feed)(input)
);
