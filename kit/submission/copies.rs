//! Copies of the built submission, each lent to one check at a time.
//!
//! In the scratch folder, `master` is what the build left. `copies/0` is where it was built, and
//! further copies are made only while all others are in use. A copy is put back as it was by
//! undoing what differs from the master, which costs far less than to make it again.

use super::{Site, file_kind, tree, tree::TreeEntry, turns::Turn};
use crate::scratch;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// All the copies together should have no more files than this, and an eighth of the disk's limit.
const MAX_FILES: usize = 60_000;

#[derive(Debug)]
pub struct Copies {
    /// Folders of packages and build output, which are too large to copy or to put back. In the
    /// sandbox they lie in `shared`, and are mounted in their places. Outside it they stay put.
    pub shared: Vec<PathBuf>,
    /// How many checks should run at once.
    pub most: usize,
}

/// Where a submission is built.
pub fn first(scratch: &Path) -> PathBuf {
    scratch.join("copies/0")
}

impl Copies {
    /// In the sandbox, every copy appears where the build was. Outside it only the first one is
    /// there, so a program that `was_built` is lent no other.
    pub fn prepare(site: &Site, was_built: bool) -> io::Result<Copies> {
        let (scratch, is_sandboxed) = (&site.scratch, site.sandbox.enabled);
        let built = first(scratch);
        scratch::unlock(&built);
        let is_shared = |path: &Path| (is_sandboxed || was_built) && file_kind::is_bulky(path);
        let entries = tree::walk(&built, |folder| !is_shared(folder))?;
        tree::copy(&entries, &built, &scratch.join("master"))?;
        let mut shared = Vec::new();
        for TreeEntry { path, about } in &entries {
            if !about.is_dir() || !is_shared(path) {
                continue;
            }
            if is_sandboxed {
                let place = scratch.join("shared").join(path);
                fs::create_dir_all(&place)?;
                fs::rename(built.join(path), place)?;
            }
            shared.push(path.clone());
        }
        let bytes: u64 = entries.iter().map(|entry| entry.about.len()).sum();
        let room_on_disk = (site.sandbox.limits.disk_mib << 20) / 8 / bytes.max(1);
        let room = (MAX_FILES / entries.len().max(1)).min(room_on_disk as usize);
        let most = if is_sandboxed || !was_built { room } else { 1 };
        Ok(Copies {
            shared,
            most: most.max(1),
        })
    }

    /// A copy that is as the build left it, and is the caller's for as long as the turn is held.
    pub fn borrow(&self, site: &Site) -> io::Result<(PathBuf, Turn)> {
        let scratch = &site.scratch;
        let turn = Turn::wait(&scratch.join("locks"), usize::MAX)?;
        let copy = scratch.join("copies").join(turn.index.to_string());
        fs::create_dir_all(&copy)?;
        scratch::unlock(&copy);
        let master = scratch.join("master");
        let mut missing = BTreeMap::new();
        for entry in tree::walk(&master, |_| true)? {
            missing.insert(entry.path.clone(), entry);
        }
        for entry in tree::walk(&copy, |folder| {
            !self.shared.iter().any(|path| path == folder)
        })? {
            let (path, original) = (copy.join(&entry.path), missing.get(&entry.path));
            let is_unchanged = original
                .is_some_and(|original| is_same(&original.about, &entry.about))
                && (!entry.about.is_symlink()
                    || fs::read_link(&path).ok() == fs::read_link(master.join(&entry.path)).ok());
            if is_unchanged {
                missing.remove(&entry.path);
            } else {
                remove(&path, &entry.about)?;
            }
        }
        let missing = Vec::from_iter(missing.into_values());
        tree::copy(&missing, &master, &copy)?;
        for entry in missing {
            site.sandbox.give_away(&copy.join(entry.path))?;
        }
        Ok((copy, turn))
    }
}

/// A copy keeps its original's size, time and mode.
pub fn is_same(original: &fs::Metadata, copy: &fs::Metadata) -> bool {
    let facts = |about: &fs::Metadata| (about.len(), about.modified().ok(), about.permissions());
    original.file_type() == copy.file_type() && (!copy.is_file() || facts(original) == facts(copy))
}

fn remove(path: &Path, about: &fs::Metadata) -> io::Result<()> {
    let removed = if about.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        // It went with its folder.
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
