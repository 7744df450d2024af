//! This machine: whether it is fit to judge, and having it to ourselves.

use crate::process::{self, Process};
use std::fs::{self, File};
use std::sync::{LazyLock, RwLock};
use std::{io, path::Path, time::Duration};

/// The check with the most connections needs nearly this many.
const LEAST_DESCRIPTORS: usize = 256;
/// What one check costs the grader's own process.
const DESCRIPTORS_PER_CHECK: usize = 16;

/// Shared by every build and check of the run.
static IN_USE: RwLock<()> = RwLock::new(());
static DESCRIPTOR_LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let asked = Process::run(&mut process::shell("ulimit -n"), Duration::from_secs(30));
    asked.map_or(0, |output| {
        output.stdout.trim().parse().unwrap_or(usize::MAX)
    })
});

/// How many checks the descriptors suffice for.
pub fn room_for_checks() -> usize {
    *DESCRIPTOR_LIMIT / DESCRIPTORS_PER_CHECK
}

pub fn has_descriptors() -> Result<(), String> {
    if *DESCRIPTOR_LIMIT < LEAST_DESCRIPTORS {
        return Err(format!(
            "the grader needs {LEAST_DESCRIPTORS} file descriptors, and may have too few open files: run ulimit -n 1024 first"
        ));
    }
    Ok(())
}

pub fn beside_others<T>(work: impl FnOnce() -> T) -> T {
    let _share = IN_USE.read().expect("no panic");
    work()
}

/// Waits until nothing else of the run is built or checked, and keeps it so.
pub fn alone<T>(work: impl FnOnce() -> T) -> T {
    let _whole = IN_USE.write().expect("no panic");
    work()
}

/// A program that found the disk full, or no descriptor, may have kept that to itself.
pub fn is_fit(scratch: &Path) -> Result<(), String> {
    let path = scratch.join(crate::random::Random::fresh().hex());
    let trial = fs::write(&path, vec![1; 256 * 1024]).and_then(|()| {
        let held = (0..DESCRIPTORS_PER_CHECK).map(|_| File::open(&path));
        held.collect::<io::Result<Vec<File>>>()
    });
    // If it could not be made, there is nothing to remove.
    let _ = fs::remove_file(&path);
    match trial {
        Ok(_) => Ok(()),
        Err(cause) => Err(format!(
            "this machine is not fit to judge: in {}, {cause}",
            scratch.display()
        )),
    }
}
