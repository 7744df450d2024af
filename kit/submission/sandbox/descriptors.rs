//! Descriptors that our own caller left open, which a stranger's command must not get.
//!
//! Without `unsafe` we cannot close them, and the command line may name them, as `<(...)` does. So
//! the shell that begins every launch closes them for the child.

use crate::process::{inherited_descriptors, system_path};
use std::path::{Path, PathBuf};
use std::{env, io, process::Command};

/// The highest descriptor that every shell can name.
const LAST_PORTABLE: u32 = 9;

/// A shell that closes each inherited descriptor, and then runs `script` on the arguments to come.
pub fn closing_shell(script: &str) -> io::Result<Command> {
    let inherited = inherited_descriptors();
    let mut command = match inherited.iter().find(|&&number| number > LAST_PORTABLE) {
        None => Command::new("/bin/sh"),
        Some(number) => Command::new(shell_for_any_number().ok_or_else(|| {
            io::Error::other(format!(
                "takehome was started with descriptor {number} open, and needs bash to close it"
            ))
        })?),
    };
    let closings = String::from_iter(inherited.iter().map(|number| format!("exec {number}>&-; ")));
    command.args(["-c", &(closings + script), "sh"]);
    Ok(command)
}

/// Bash, or the system's shell where that is BusyBox's.
fn shell_for_any_number() -> Option<PathBuf> {
    let bash = env::split_paths(&system_path())
        .map(|folder| folder.join("bash"))
        .find(|path| path.is_absolute() && path.is_file());
    let shell = Path::new("/bin/sh");
    let is_busybox = shell.read_link().is_ok_and(|to| to.ends_with("busybox"));
    bash.or(is_busybox.then(|| shell.to_owned()))
}
