//! Copies of the built submission, each lent to one check at a time.
//!
//! In the scratch folder, `master` is what the build left. `copies/0` is where it was built, and
//! further copies are made only while all others are in use. A copy is put back as it was by
//! undoing what differs from the master, which costs far less than to make it again.
//! `shared` has the bulky folders, which are not copied.

use super::{Site, file_kind, sandbox, tree, tree::TreeEntry, turns::Turn};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// All the copies together should have no more files than this, and an eighth of the disk's limit.
const MAX_FILES: usize = 60_000;

/// Where a submission is built.
pub fn first(scratch: &Path) -> PathBuf {
    scratch.join("copies/0")
}

/// Makes the master. Returns how many copies there may be.
///
/// In the sandbox, every copy appears where the build was. Outside it only the first one is there,
/// so a program that was built is lent no other.
pub fn prepare(site: &Site, was_built: bool) -> io::Result<usize> {
    let (built, is_sandboxed) = (first(&site.scratch), site.sandbox.enabled);
    tree::unlock(&built, |_| true)?;
    let is_shared = |path: &Path| (is_sandboxed || was_built) && file_kind::is_bulky(path);
    let entries = tree::walk(&built, |folder| !is_shared(folder))?;
    tree::copy(&entries, &built, &site.scratch.join("master"))?;
    for TreeEntry { path, about } in &entries {
        if about.is_dir() && is_shared(path) {
            let shared = site.scratch.join("shared").join(path);
            fs::create_dir_all(&shared)?;
            // With no sandbox to mount it, it stays put, and the empty folder only marks it.
            if is_sandboxed {
                fs::rename(built.join(path), shared)?;
            }
        }
    }
    let bytes: u64 = entries.iter().map(|entry| entry.about.len()).sum();
    let room_on_disk = (site.sandbox.limits.disk_mib << 20) / 8 / bytes.max(1);
    let room = (MAX_FILES / entries.len().max(1)).min(room_on_disk as usize);
    let most = if is_sandboxed || !was_built { room } else { 1 };
    Ok(most.max(1))
}

/// A copy that is as the build left it, and is the caller's for as long as the turn is held.
pub fn borrow(site: &Site) -> io::Result<(PathBuf, Turn)> {
    let turn = Turn::wait(&site.scratch.join("locks"), usize::MAX)?;
    let master = site.scratch.join("master");
    let copy = site.scratch.join(format!("copies/{}", turn.index));
    fs::create_dir_all(&copy)?;
    let mut missing = BTreeMap::new();
    for entry in tree::walk(&master, |_| true)? {
        missing.insert(entry.path.clone(), entry);
    }
    let shared = sandbox::shared_folders(&site.scratch)?;
    let is_own = |folder: &Path| !shared.iter().any(|path| path == folder);
    for TreeEntry { path, about } in tree::unlock(&copy, is_own)? {
        let target = |root: &Path| fs::read_link(root.join(&path)).ok();
        let original = missing.get(&path);
        let is_unchanged = original.is_some_and(|original| is_same(&original.about, &about));
        // What is absent went with its folder.
        if is_unchanged && (!about.is_symlink() || target(&copy) == target(&master)) {
            missing.remove(&path);
        } else if about.is_dir() {
            tree::unless_absent(fs::remove_dir_all(copy.join(path)))?;
        } else {
            tree::unless_absent(fs::remove_file(copy.join(path)))?;
        }
    }
    let missing = Vec::from_iter(missing.into_values());
    tree::copy(&missing, &master, &copy)?;
    for entry in missing {
        site.sandbox.give_away(&copy.join(entry.path))?;
    }
    Ok((copy, turn))
}

/// A copy keeps its original's size, time and mode.
pub fn is_same(original: &fs::Metadata, copy: &fs::Metadata) -> bool {
    let facts = |about: &fs::Metadata| (about.len(), about.modified().ok(), about.permissions());
    original.file_type() == copy.file_type() && (!copy.is_file() || facts(original) == facts(copy))
}
