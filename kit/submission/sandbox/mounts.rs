//! Folders that are too large to copy for each check, and are mounted in their places instead.

use super::{INSIDE, Launch, Role, outer, user};
use crate::process::Process;
use std::path::{Path, PathBuf};
use std::{fs, io, process::Command, time::Duration};

/// Paths from the root of a work folder.
#[derive(Debug, Default)]
pub struct Mounts {
    /// Packages and build output, which all checks use as one. Outside the sandbox they stay put.
    pub shared: Vec<PathBuf>,
    /// Each check has these to itself: what it changes goes to the empty folder in its own copy.
    pub layered: Vec<PathBuf>,
}

impl Mounts {
    /// Moves them out of the folder where they were `built`, and leaves empty ones.
    pub fn set_aside(&self, built: &Path, scratch: &Path) -> io::Result<()> {
        for (kind, parts) in [("shared", &self.shared), ("layered", &self.layered)] {
            for part in parts {
                let place = scratch.join(kind).join(part);
                fs::create_dir_all(&place)?;
                fs::rename(built.join(part), place)?;
            }
        }
        Ok(())
    }
}

/// Adds bubblewrap's arguments. `tmp` is a fresh path.
pub fn add(command: &mut Command, launch: &Launch, tmp: &Path) -> io::Result<()> {
    let Launch {
        scratch,
        work_dir,
        mounts,
        role,
        ..
    } = launch;
    let is_judge = matches!(role, Role::Judge { .. });
    // An earlier start in this copy may have put a link on the way there.
    let is_wanted = |part: &&PathBuf| {
        let place = work_dir.join(part);
        let is_in_place = place.canonicalize().is_ok_and(|real| real == place);
        is_in_place && (part.starts_with("app") || !is_judge)
    };
    let inside = Path::new(INSIDE);
    for part in mounts.shared.iter().filter(is_wanted) {
        command.arg(if is_judge { "--ro-bind" } else { "--bind" });
        command.args([scratch.join("shared").join(part), inside.join(part)]);
    }
    for (index, part) in mounts.layered.iter().filter(is_wanted).enumerate() {
        let (lower, upper) = (scratch.join("layered").join(part), work_dir.join(part));
        command.arg("--overlay-src").arg(lower);
        if is_judge {
            command.arg("--overlay-src").arg(upper).arg("--ro-overlay");
        } else {
            let work = tmp.with_extension(index.to_string());
            fs::create_dir(&work)?;
            command.arg("--overlay").args([upper, work]);
        }
        command.arg(inside.join(part));
    }
    Ok(())
}

/// It takes a recent bubblewrap, and a file system under `folder` that can hold an overlay.
pub fn layers_work(folder: &Path) -> bool {
    let [lower, upper, work] = ["lower", "upper", "work"].map(|name| folder.join(name));
    let mut trial = outer();
    trial
        .args(["bwrap", "--dev-bind", "/", "/", "--overlay-src"])
        .arg(&lower);
    trial.arg("--overlay").args([&upper, &work, &lower]);
    user::drop_rights(&mut trial);
    trial.args(["/bin/sh", "-c", ":"]);
    let has_folders = [lower, upper, work]
        .iter()
        .all(|path| fs::create_dir_all(path).is_ok());
    has_folders
        && Process::run(&mut trial, Duration::from_secs(30))
            .is_ok_and(|output| output.code() == Some(0))
}
