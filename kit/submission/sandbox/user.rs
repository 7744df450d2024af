//! Whom a submission runs as. Under root it is `nobody`, who reads only what any user can.

use crate::process::{about, field};
use std::{fs, os::unix::fs::MetadataExt, process::Command, sync::LazyLock};

pub const NOBODY: u32 = 65534;
/// To see which port another user's process has, and to end that process.
const PTRACE_AND_KILL: u64 = 1 << 19 | 1 << 5;

/// The root of a user namespace with no other user in it is whoever made that namespace.
pub static IS_ROOT: LazyLock<bool> = LazyLock::new(|| {
    let has_nobody = about("/proc/self", "uid_map").lines().any(|line| {
        let numbers: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        matches!(numbers[..], [first, _, count] if (first..first + count).contains(&NOBODY.into()))
    });
    has_nobody && fs::metadata("/proc/self").is_ok_and(|about| about.uid() == 0)
});

/// Ends bubblewrap's arguments with those that take our rights away.
pub fn drop_rights(bwrap: &mut Command) {
    bwrap.args(["--cap-drop", "ALL"]);
    if *IS_ROOT {
        let id = NOBODY.to_string();
        bwrap.args(["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]);
        // Bubblewrap enters the copy as root, and a strict umask opens it to its owner alone.
        bwrap.args(["--cap-add", "CAP_DAC_OVERRIDE"]);
        bwrap.args(["setpriv", "--reuid", &id, "--regid", &id]);
        bwrap.args(["--clear-groups", "--inh-caps=-all"]);
    } else {
        bwrap.arg("--unshare-user");
    }
}

/// Whether root can watch over `nobody` here. A container may have given up those rights.
pub fn can_be_watched() -> Result<(), String> {
    let rights = own_mask("CapEff:").unwrap_or(u64::MAX);
    if *IS_ROOT && rights & PTRACE_AND_KILL != PTRACE_AND_KILL {
        return Err("root lacks the capabilities SYS_PTRACE and KILL here; add them, or grade as another user".into());
    }
    Ok(())
}

/// A set of bits that Linux gives for this process.
pub fn own_mask(name: &str) -> Option<u64> {
    u64::from_str_radix(field(&about("/proc/self", "status"), name), 16).ok()
}
