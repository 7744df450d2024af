//! Copies of the built submission, each lent to one check at a time.
//!
//! In the scratch folder, `master` is what the build left. `copies/0` is where it was built, and
//! further copies are made only while all others are in use. A copy is put back as it was by
//! undoing what differs from the master, which costs far less than to make it again.

use super::{Site, file_kind, sandbox::Mounts, start, tree, tree::TreeEntry, turns::Turn};
use crate::scratch;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// All the copies together should have no more files than this, and an eighth of the disk's limit.
const MAX_FILES: usize = 60_000;

/// A folder with more files than this is slow to copy.
const MANY_FILES: usize = 1000;

#[derive(Debug)]
pub struct Copies {
    pub mounts: Mounts,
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
    pub fn prepare(site: &Site, folder: &str, was_built: bool) -> io::Result<Copies> {
        let (scratch, is_sandboxed) = (&site.scratch, site.sandbox.enabled);
        let built = first(scratch);
        scratch::unlock(&built);
        let is_shared = |path: &Path| (is_sandboxed || was_built) && file_kind::is_bulky(path);
        let mut entries = tree::walk(&built, |folder| !is_shared(folder))?;
        let mut layered = crowded_folders(&entries, &Path::new("app").join(folder));
        if !layered.is_empty() && !site.sandbox.can_layer(scratch) {
            layered.clear();
        }
        entries.retain(|entry| {
            !entry
                .path
                .ancestors()
                .skip(1)
                .any(|up| layered.iter().any(|path| path == up))
        });
        tree::copy(&entries, &built, &scratch.join("master"))?;
        let folders = entries.iter().filter(|entry| entry.about.is_dir());
        let mut shared = Vec::from_iter(folders.map(|entry| entry.path.clone()));
        shared.retain(|path| is_shared(path));
        let mounts = Mounts { shared, layered };
        if is_sandboxed {
            mounts.set_aside(&built, scratch)?;
        }
        let bytes: u64 = entries.iter().map(|entry| entry.about.len()).sum();
        let room_on_disk = (site.sandbox.limits.disk_mib << 20) / 8 / bytes.max(1);
        let room = (MAX_FILES / entries.len().max(1)).min(room_on_disk as usize);
        let most = if is_sandboxed || !was_built {
            room.max(1)
        } else {
            1
        };
        Ok(Copies { mounts, most })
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
            !self.mounts.shared.iter().any(|path| path == folder)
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

/// The highest folders with many files. The one in which the program runs, and any above that, is
/// never among them, since checks look for files there.
fn crowded_folders(entries: &[TreeEntry], runs_in: &Path) -> Vec<PathBuf> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        let folders = entry.path.ancestors().skip(1);
        let is_apart = |folder: &&Path| !runs_in.starts_with(folder) && folder.iter().count() > 1;
        if let Some(highest) = folders.take_while(is_apart).last() {
            *counts.entry(highest).or_insert(0) += 1;
        }
    }
    counts.retain(|folder, count| *count > MANY_FILES && !start::is_solution(folder));
    counts.into_keys().map(Path::to_owned).collect()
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
