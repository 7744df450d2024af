//! Refuses a `script` step that names a file which its copy of the packet would not have.

use super::checks::Checks;
use super::files::{HIDDEN, PacketFiles, SCRIPTS};
use super::rules::Blame;
use std::path::{Path, PathBuf};

pub fn check_paths(checks: &Checks, files: &PacketFiles) -> Result<(), Blame> {
    for check in &checks.list {
        for script in check.scripts() {
            let copy = files.for_scripts(check.is_hidden);
            for word in &script.command {
                let Some(path) = evident_path(word) else {
                    continue;
                };
                if copy.iter().any(|file| file.path.starts_with(&path)) {
                    continue;
                }
                let cause = if path.starts_with(HIDDEN) && !check.is_hidden {
                    "is there only for a hidden check: move it to scripts/, or the check to hidden/CHECKS.yml"
                } else {
                    "is not among the packet's files"
                };
                return Err(Blame::at(check.file(), script.line, word, cause));
            }
        }
    }
    Ok(())
}

/// What must exist if `word` is a path under `scripts/` or `hidden/`. It ends before any name
/// that may be a value, a pattern or the rest of a shell command.
fn evident_path(word: &str) -> Option<PathBuf> {
    let word = word.trim_start_matches("./");
    let (folder, _) = word.split_once('/')?;
    if folder != SCRIPTS && folder != HIDDEN {
        return None;
    }
    let is_plain = |name: &&str| *name != ".." && !name.contains(|c| " \n$*?;|&<>".contains(c));
    let names = word.split('/').take_while(is_plain);
    Some(names.map(Path::new).collect())
}
