//! Runs unzip, tar or git, and says in plain words why one failed.

use super::limits::{self, MAX_MIB};
use crate::process::{self, Output, Process};
use crate::text::{clip, mentions};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const TIME: Duration = Duration::from_secs(180);
/// Room for one file of a repository's whole tree, with the folders that are left out later.
const MAX_FILE_MIB: u64 = 4 * MAX_MIB;
/// What the tools say, in lower case, and what it means. The first that fits is given.
const CAUSES: [(&[&str], &str); 6] = [
    (
        &["no space left", "disk full", "quota exceeded", "wrote only"],
        "this machine's disk is full",
    ),
    (
        &[": not found", "command not found", "cannot exec"],
        "this machine lacks a tool that is needed",
    ),
    (
        &["incorrect password", "get password", "compat. v5.1"],
        "it is locked with a password",
    ),
    (
        &["compression method", "method not supported", "pk compat."],
        "it uses a compression method that unzip does not support",
    ),
    (
        &[
            "bad crc",
            "crc error",
            "invalid compressed data",
            "is corrupt",
        ],
        "it is damaged",
    ),
    (
        &[
            "end-of-central-directory",
            "unexpected e",
            "early eof",
            "ends unexpectedly",
        ],
        "it is cut short or damaged",
    ),
];

/// A script of our own, to be run in `folder`. The arguments that are added become its `"$@"`.
pub fn script(script: &str, folder: &Path) -> Command {
    let blocks = MAX_FILE_MIB * 2048;
    // With the signal ignored, a write past the limit fails with a message.
    let mut command = process::shell(&format!(
        "trap '' XFSZ; ulimit -f {blocks} 2>/dev/null; set -e; {script}"
    ));
    command
        .arg("sh")
        .current_dir(folder)
        .env("LC_ALL", "C.UTF-8");
    command
}

/// What the command printed. `thing` is what it opens, for a message.
pub fn run(command: &mut Command, thing: &str) -> Result<String, String> {
    let cannot_open = |cause: String| format!("cannot open the {thing}: {cause}");
    let output = Process::run(command, TIME).map_err(|cause| cannot_open(cause.to_string()))?;
    // Unzip counts a file that it skipped as a mere warning.
    if output.code() == Some(0) && !output.stderr.contains(" skipping: ") && !output.flooded {
        return Ok(output.stdout);
    }
    if output.flooded || output.stderr.contains("File too large") {
        return Err(limits::too_large());
    }
    Err(cannot_open(explain(&output)))
}

fn explain(output: &Output) -> String {
    if output.status.is_none() {
        return format!("it took over {} s", TIME.as_secs());
    }
    let lines = output.stderr.lines().map(str::trim);
    let said = Vec::from_iter(lines.filter(|line| !line.starts_with("caution"))).join("\n");
    let known = CAUSES.iter().find(|(signs, _)| mentions(&said, signs));
    let cause = known.map_or("the tool that reads it failed", |(_, cause)| cause);
    format!("{cause}\n{}", clip(said.trim(), 700))
}
