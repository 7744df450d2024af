//! A private folder that goes away with its owner, even when the owner is killed.

use crate::{process, random::Random};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::{env, fs};

/// Waits for its input to close. Further tries are for read-only folders, and then for writers that
/// were still being killed.
const JANITOR: &str = include_str!("janitor.sh");

pub struct Scratch {
    pub path: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub fn new() -> Result<Scratch, String> {
        let parent = env::temp_dir();
        let failed = |cause| format!("cannot make a folder in {}: {cause}", parent.display());
        let name = format!("takehome-{}", Random::fresh().hex());
        let path = parent.canonicalize().map_err(failed)?.join(name);
        let made = fs::DirBuilder::new().mode(0o700).create(&path);
        made.map_err(failed)?;
        let mut janitor = process::shell(JANITOR);
        janitor.arg(&path).process_group(0).stdin(Stdio::piped());
        janitor.stdout(Stdio::null()).stderr(Stdio::null());
        let janitor = janitor.spawn().map_err(failed)?;
        Ok(Scratch { path, janitor })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the janitor's input first. If it fails, only a temporary folder is left.
        let _ = self.janitor.wait();
    }
}
