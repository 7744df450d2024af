//! Builds a submission once, and leaves a master that is cheap to copy for each check.
//!
//! In the scratch folder, `hand-in` is the submission as it came, `copy` is where it is built,
//! `master` is the result, and `shared` holds the bulky parts that every copy links to.

use super::sandbox::{self, Launch};
use super::start::{SEVERAL_BINARIES, Start, TOOL_SETTINGS};
use super::{Submission, blame, file_kind, tree};
use crate::outcome::NotPassed;
use crate::process::{Output, Process};
use crate::scratch;
use crate::text::{clip, quoted};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io, time::Duration};

const BUILD_TIME: Duration = Duration::from_secs(600);

/// Returns the command that starts what was built.
pub fn build(submission: &Submission, start: &Start) -> Result<String, NotPassed> {
    let work_dir = submission.scratch.join("copy");
    let is_wanted =
        |path: &Path| !start.fills_node_modules || tree::name(path) != file_kind::NODE_MODULES;
    let mut entries = tree::walk(&submission.hand_in_path(), is_wanted)?;
    let count = entries.len();
    entries.retain(|entry| is_wanted(&entry.path));
    tree::copy(&entries, &submission.hand_in_path(), &work_dir.join("app"))?;
    fs::create_dir(work_dir.join("home"))?;
    let mut printed = String::new();
    if let Some(script) = &start.build {
        let mut output = run(submission, &start.build_folder, script, true)?;
        if output.code() != Some(0) && blame::lacks_registry(&output) && entries.len() < count {
            // With no network, the packages that were handed in are all that there is.
            scratch::unlock(&work_dir);
            fs::remove_dir_all(work_dir.join("app"))?;
            tree::copy_all(&submission.hand_in_path(), &work_dir.join("app"))?;
            let again = run(submission, &start.build_folder, script, true)?;
            output = if again.code() == Some(0) {
                again
            } else {
                output
            };
        }
        printed = judge(output, start, script)?;
    }
    scratch::unlock(&work_dir);
    share_bulky(&work_dir, &submission.scratch.join("shared"))?;
    tree::copy_all(&work_dir, &submission.scratch.join("master"))?;
    let binary = Path::new(".").join(printed.lines().last().unwrap_or_default());
    Ok(start
        .run
        .clone()
        .unwrap_or(quoted(&binary.to_string_lossy())))
}

/// The first line that `command` prints where the submission is built, if it works.
pub fn ask(submission: &Submission, folder: &str, command: &str) -> Option<String> {
    let output = run(submission, folder, command, false).ok()?;
    let text = output.text();
    let line = text.lines().find(|line| !line.starts_with("Picked up "))?;
    (output.code() == Some(0)).then(|| clip(line.trim(), 200))
}

fn run(submission: &Submission, folder: &str, script: &str, is_build: bool) -> io::Result<Output> {
    let lend = if submission.sandbox.enabled && is_build {
        lend_crates()
    } else {
        String::new()
    };
    let launch = Launch {
        work_dir: &submission.scratch.join("copy"),
        folder,
        script: &format!("{TOOL_SETTINGS}\n{lend}\n{script}"),
        is_build,
    };
    Process::run(&mut submission.sandbox.command(&launch)?, BUILD_TIME)
}

/// Returns what a build that worked has printed.
fn judge(output: Output, start: &Start, script: &str) -> Result<String, NotPassed> {
    let last_step = script.rsplit(" && ").next().unwrap_or(script);
    let failed = format!(
        "the build (up to {}) failed: {}",
        clip(last_step, 200),
        output.summary()
    );
    match output.code() {
        Some(0) => Ok(output.stdout),
        _ if blame::lacks_registry(&output) => {
            Err(NotPassed::Trouble(format!("with no network, {failed}")))
        }
        // A slow network is as likely a cause as the submission is.
        _ if output.status.is_none() => Err(NotPassed::Trouble(format!(
            "the build took over {} s",
            BUILD_TIME.as_secs()
        ))),
        _ if output.stderr.contains(SEVERAL_BINARIES) => {
            Err(NotPassed::Trouble(start.choice_of_binaries(&output.stderr)))
        }
        _ => Err(blame::our_trouble(&output).map_or(NotPassed::Dead(failed), NotPassed::Trouble)),
    }
}

/// Shell lines that let Cargo use the reviewer's downloaded crates, which it cannot add to,
/// when they are all that it needs. That is what lets a sandboxed build work offline.
fn lend_crates() -> String {
    let caches = sandbox::crate_caches().map(|path| quoted(&path.to_string_lossy()));
    format!(
        r#"if [ -f Cargo.toml ]; then
            mkdir -p "$HOME/.cargo/registry" && ln -s {} "$HOME/.cargo/registry"
            if cargo tree --offline >/dev/null 2>&1; then export CARGO_NET_OFFLINE=true
            else rm -r "$HOME/.cargo"; fi
        fi"#,
        caches.join(" ")
    )
}

/// The links are relative, so they hold from any work folder, inside the sandbox and out.
fn share_bulky(work_dir: &Path, shared: &Path) -> io::Result<()> {
    for entry in tree::walk(work_dir, |folder| !file_kind::is_bulky(folder))? {
        let (path, about) = (&entry.path, &entry.about);
        if (about.is_dir() && file_kind::is_bulky(path))
            || (about.is_file() && about.len() > 8 << 20)
        {
            fs::create_dir_all(shared.join(path).with_file_name(""))?;
            fs::rename(work_dir.join(path), shared.join(path))?;
            let up: PathBuf = path.components().map(|_| "..").collect();
            symlink(up.join("shared").join(path), work_dir.join(path))?;
        }
    }
    Ok(())
}
