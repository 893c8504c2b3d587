//! Replays the fuzz targets' seeds and everything that fuzzing has found, and a few mutants of a kernel.

#[path = "../../fuzz/src/lib.rs"]
mod fuzz;

use std::path::Path;

use self::fuzz::{checks, mutate};

fn replay(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds").join(target);
    let files: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.display());
        check(&std::fs::read(file).unwrap());
    }
}

#[test]
fn parsers() {
    replay("ir", checks::ir);
    replay("pasted", checks::pasted);
    replay("log", checks::log);
    replay("assembly", checks::assembly);
    replay("launch", checks::launch);
    replay("permalink", checks::permalink);
}

#[test]
fn pipeline() {
    replay("ir", checks::pipeline);
    let mutants: Vec<_> =
        (0..40).filter_map(|seed| mutate::valid_mutant(include_str!("../../fuzz/seeds/ir/kernel.ll"), seed)).collect();
    assert!(mutants.len() > 20);
    for mutant in mutants {
        println!("{mutant}");
        checks::pipeline(mutant.as_bytes());
    }
}
