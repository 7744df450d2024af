//! What lies in a submission and is no part of it.

use crate::submission::file_kind::{self, NODE_MODULES};
use crate::submission::tree::{self, TreeEntry};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A folder with this file is a virtual environment, whatever its name.
pub const VENV_MARK: &str = "pyvenv.cfg";
/// Only these parts of it are left out, since `python -m venv .` puts them among a person's code.
pub const VENV_PARTS: [&str; 9] = [
    "bin", "etc", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts",
];

/// Everything under `root` but these `names` and `paths`, virtual environments and what is always left out.
pub fn walk_without(root: &Path, names: &[&str], paths: &[PathBuf]) -> io::Result<Vec<TreeEntry>> {
    let is_wanted = |path: &Path| {
        let (name, whole) = (tree::name(path), root.join(path));
        let is_venv = name == VENV_MARK
            || VENV_PARTS.contains(&name) && whole.with_file_name(VENV_MARK).is_file();
        !names.contains(&name)
            && !file_kind::is_left_out(path)
            && !is_venv
            && !paths.contains(&whole)
    };
    let mut entries = tree::walk(root, is_wanted)?;
    entries.retain(|entry| is_wanted(&entry.path));
    Ok(entries)
}

pub fn points_out(root: &Path, entry: &TreeEntry) -> bool {
    let leaves = |target| tree::leaves_root(&entry.path.with_file_name("").join(target));
    entry.about.is_symlink() && fs::read_link(root.join(&entry.path)).is_ok_and(leaves)
}

/// A package manager's links may lead anywhere, and say nothing of the candidate.
pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == NODE_MODULES)
}

/// A link that stayed inside a wrapper may leave the hand-in once that wrapper is gone.
pub fn remove_links_out(root: &Path) -> io::Result<()> {
    for entry in tree::walk(root, |_| true)? {
        if points_out(root, &entry) {
            fs::remove_file(root.join(&entry.path))?;
        }
    }
    Ok(())
}
