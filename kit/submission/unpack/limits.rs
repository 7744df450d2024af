//! What is left out of a submission, and how much the rest may unpack to, all its layers together.

use crate::submission::file_kind::{self, NODE_MODULES};
use crate::submission::tree::{self, TreeEntry};
use std::{fs, io, path::Path, path::PathBuf};

pub const MAX_MIB: u64 = 256;
const MAX_FILES: usize = 50_000;
/// A folder with this file is a virtual environment, whatever its name.
pub const VENV_MARK: &str = "pyvenv.cfg";
/// Only these parts of it are left out, since `python -m venv .` puts them among a person's code.
pub const VENV_PARTS: [&str; 9] = [
    "bin", "etc", "include", "lib", "lib64", "share", "Include", "Lib", "Scripts",
];

#[derive(Clone, Copy, Default)]
pub struct Bulk {
    pub files: usize,
    pub bytes: u64,
}

impl Bulk {
    pub fn of(entries: &[TreeEntry]) -> Bulk {
        let files = entries.iter().filter(|entry| entry.about.is_file());
        Bulk {
            files: entries.len(),
            bytes: files.map(|file| file.about.len()).sum(),
        }
    }

    /// Refuses a sum that is over the limits.
    pub fn plus(self, more: Bulk) -> io::Result<Bulk> {
        let files = self.files + more.files;
        let bytes = self.bytes.saturating_add(more.bytes);
        if files > MAX_FILES || bytes > MAX_MIB << 20 {
            return too_large();
        }
        Ok(Bulk { files, bytes })
    }
}

pub fn too_large<T>() -> io::Result<T> {
    super::refuse(format!(
        "refused: a submission may unpack to {MAX_MIB} MiB in {MAX_FILES} files at most"
    ))
}

/// Calls `attempt` with the names to leave out. If that fails, it is called once more with
/// `node_modules` among them, since packages can be installed again.
pub fn sparing<T>(attempt: impl Fn(&[&str]) -> io::Result<T>) -> io::Result<T> {
    let names = file_kind::names_left_out();
    attempt(&names).or_else(|_| attempt(&[&names[..], &[NODE_MODULES]].concat()))
}

/// All under `root` but `names`, `paths`, virtual environments and what is always left out.
pub fn walk_without(root: &Path, names: &[&str], paths: &[PathBuf]) -> io::Result<Vec<TreeEntry>> {
    tree::select(root, |path| {
        let (name, whole) = (tree::name(path), root.join(path));
        let is_venv = VENV_PARTS.contains(&name) && whole.with_file_name(VENV_MARK).is_file();
        let is_named = name == VENV_MARK || names.contains(&name) || paths.contains(&whole);
        !is_named && !is_venv && !file_kind::is_left_out(path)
    })
}

pub fn points_out(root: &Path, entry: &TreeEntry) -> bool {
    let leaves = |target| tree::leaves_root(&entry.path.with_file_name("").join(target));
    entry.about.is_symlink() && fs::read_link(root.join(&entry.path)).is_ok_and(leaves)
}
