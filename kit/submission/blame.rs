//! Whether what a build or a program said shows that the fault is this machine's.

use crate::process::Output;
use crate::text::mentions;

const LACKS_A_TOOL: &str = "this machine lacks a tool that the submission needs";
/// What is wrong, and words in any case that show it.
const TROUBLES: [(&str, &[&str]); 5] = [
    (
        "this machine's disk is full",
        &["no space left on device", "disk quota exceeded"],
    ),
    (
        "this machine ran out of file descriptors; raise ulimit -n, or lower --jobs",
        &["too many open files"],
    ),
    (
        "this machine's Python has no pip; install python3-pip or python3-venv",
        &["ensurepip", "no module named pip", "no module named venv"],
    ),
    (
        "this machine's runtime is too old for it",
        &[
            "requires a different python",
            "require a different python",
            "module requires go",
            "requires go >=",
            "invalid go version",
            "unsupportedclassversionerror",
            "invalid target release",
            "error: release version",
            "class file has wrong version",
            "requires rustc",
            "feature `edition",
            "lock file version",
        ],
    ),
    (
        LACKS_A_TOOL,
        &["linker `cc` not found", "no compiler is provided"],
    ),
];
const NO_NETWORK_SIGNS: [&str; 7] = [
    "could not resolve host",
    "couldn't resolve",
    "name resolution",
    "enotfound",
    "eai_again",
    "network is unreachable",
    "dial tcp: lookup",
];

/// What is wrong with this machine, if `said` shows it.
pub fn trouble_in(said: &str) -> Option<&'static str> {
    let found = TROUBLES.iter().find(|(_, signs)| mentions(said, signs));
    found.map(|(trouble, _)| *trouble)
}

/// Why a command failed, when that is not the candidate's fault.
pub fn our_trouble(output: &Output) -> Option<String> {
    output.status.filter(|status| !status.success())?;
    let trouble = if lacks_a_tool(output) {
        LACKS_A_TOOL
    } else if output.stderr.starts_with("bwrap: ") {
        "the sandbox could not be set up"
    } else {
        trouble_in(&output.text())?
    };
    Some(format!("{trouble}: {}", output.summary()))
}

pub fn lacks_network(output: &Output) -> bool {
    mentions(&output.text(), &NO_NETWORK_SIGNS)
}

fn lacks_a_tool(output: &Output) -> bool {
    let names_a_tool = |line: &str| {
        let name = line.rsplit(": ").nth(1).unwrap_or_default();
        let is_tool = !name.contains('/') || name.starts_with("/usr/");
        is_tool && mentions(line, &["not found", "no such file"])
    };
    let no_version = mentions(&output.stderr, &["pyenv:", "rustup"])
        && mentions(&output.stderr, &["not installed", "command not found"]);
    no_version || output.code() == Some(127) && output.stderr.lines().any(names_a_tool)
}
