//! The read-only copies of the packet in which scripts run: one for hidden checks, and one for the
//! others. They lie in the run's own scratch folder, of which a sandboxed submission sees nothing.

use crate::packet::{Packet, checks::Check};
use crate::submission::tree;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Writes those that some check needs into `folder`.
pub fn write(packet: &Packet, folder: &Path) -> Result<(), String> {
    for check in &packet.checks.list {
        let copy = path(folder, check);
        if check.in_steps("script", "run").is_empty() || copy.exists() {
            continue;
        }
        let unwritable = |cause| format!("cannot write {}: {cause}", copy.display());
        for file in packet.files.for_scripts(check.is_hidden) {
            file.write_into(&copy).map_err(unwritable)?;
        }
        seal(&copy).map_err(unwritable)?;
    }
    Ok(())
}

pub fn path(folder: &Path, check: &Check) -> PathBuf {
    if check.is_hidden {
        folder.join("whole-packet")
    } else {
        folder.join("open-packet")
    }
}

/// Lets every user read and none write, whatever our umask: a script may run as another user.
fn seal(copy: &Path) -> io::Result<()> {
    for entry in tree::walk(copy, |_| true)? {
        let is_executable = entry.about.permissions().mode() & 0o100 != 0;
        let mode = if is_executable { 0o555 } else { 0o444 };
        fs::set_permissions(copy.join(entry.path), Permissions::from_mode(mode))?;
    }
    fs::set_permissions(copy, Permissions::from_mode(0o555))
}
