//! From what a candidate sent, however it is packed, to a clean copy of the hand-in.
//!
//! `layers` opens one folder, archive or repository at a time, and `search` says which to open
//! next, until it has found the hand-in.

mod archive;
mod git;
mod layers;
mod limits;
mod search;
mod tool;

pub use git::is_git_url;

use super::hand_in::MAX_FILE_MIB;
use super::{GivenCommands, file_kind, solution_folder, tree};
use crate::text;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Fills `hand_in`. `left_out` are folders that may lie inside the submission and are no part of
/// it. A folder that the reviewer's commands name stays where they expect it. `source` is an
/// absolute path or a git URL. Returns the commit, if it came out of a repository.
pub fn unpack(
    given: &GivenCommands,
    source: &Path,
    hand_in: &Path,
    left_out: &[PathBuf],
) -> Result<Option<String>, String> {
    let mut layers = layers::Layers::new(hand_in.with_file_name("opened"));
    let outermost = layers.open_source(source, left_out).map_err(explain)?;
    let found = search::Seeker { layers, given }.look_into(outermost, "".as_ref());
    let found = found.map_err(explain)?;
    move_into_place(&found, hand_in).map_err(explain)?;
    Ok(found.commit)
}

fn move_into_place(found: &search::Located, hand_in: &Path) -> io::Result<()> {
    take_along(&found.beside, &found.root)?;
    fs::rename(&found.root, hand_in)?;
    fs::remove_dir_all(hand_in.with_file_name("opened"))?;
    // A link that stayed inside a wrapper may leave the hand-in once that wrapper is gone.
    for entry in tree::walk(hand_in, |_| true)? {
        if limits::points_out(hand_in, &entry) {
            fs::remove_file(hand_in.join(entry.path))?;
        }
    }
    for file in file_kind::own_files(hand_in)? {
        mend(&hand_in.join(file.path), file.about.len())?;
    }
    Ok(())
}

/// Our own refusals are whole sentences, and the system's errors are not.
fn explain(cause: io::Error) -> String {
    match cause.raw_os_error() {
        Some(_) => format!("cannot copy it: {cause}"),
        None => cause.to_string(),
    }
}

fn refuse<T>(reason: impl Into<String>) -> io::Result<T> {
    Err(io::Error::other(reason.into()))
}

/// Moves what lay beside a wrapper, such as a document or `.git`, into the hand-in.
///
/// The hand-in's own file keeps its place. A namesake goes to `docs`, where a check still finds
/// it if the hand-in's own is only the untouched outline.
fn take_along(paths: &[PathBuf], root: &Path) -> io::Result<()> {
    let solution = root.join(solution_folder(root)?);
    for path in paths {
        let name = path.file_name().unwrap_or_default();
        let is_in = |folder: &Path| {
            let found = tree::find(folder, &name.to_string_lossy());
            folder.join(name).symlink_metadata().is_ok() || matches!(found, Ok(Some(_)))
        };
        let mut folder = root.to_owned();
        if is_in(root) || path.is_file() && is_in(&solution) {
            folder.push("docs");
            let mut number = 1;
            while folder.is_symlink() || folder.is_file() || is_in(&folder) {
                number += 1;
                folder.set_file_name(format!("docs-{number}"));
            }
            fs::create_dir_all(&folder)?;
        }
        fs::rename(path, folder.join(name))?;
    }
    Ok(())
}

/// Gives a script back its run bit, and takes away the BOM and CRLF that a shell chokes on.
fn mend(path: &Path, bytes: u64) -> io::Result<()> {
    let start = tree::first_bytes(path, 8)?;
    let name = tree::name(path).to_lowercase();
    let is_script = text::decode(&start).starts_with("#!") || name.ends_with(".sh");
    if is_script && bytes <= MAX_FILE_MIB << 20 {
        let script = text::decode(&fs::read(path)?);
        if !script.contains('\u{fffd}') {
            fs::write(path, script)?;
        }
    }
    if is_script || start.starts_with(b"\x7fELF") {
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}
