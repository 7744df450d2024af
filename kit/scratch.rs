//! A private folder that goes away with its owner, even when the owner is killed.

use crate::random::Random;
use std::os::unix::{fs::DirBuilderExt, process::CommandExt};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::{env, fs};

/// Waits for its input to close. The second try is for writers that were still being killed.
const JANITOR: &str = r#"read _; rm -rf "$0" || { sleep 1; chmod -R u+rwX "$0"; rm -rf "$0"; }"#;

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
        fs::DirBuilder::new()
            .mode(0o700)
            .create(&path)
            .map_err(failed)?;
        let mut janitor = crate::process::shell(JANITOR);
        janitor.arg(&path).process_group(0);
        janitor
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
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
