//! Builds a submission once, and leaves a master that is cheap to copy for each check.
//!
//! In the scratch folder, `hand-in` is the submission as it came, `copy` is where it is built,
//! `master` is the result, and `shared` holds the bulky parts that every copy links to.

use super::sandbox::{self, Launch};
use super::{Submission, start, start::Start, tree};
use crate::outcome::NotPassed;
use crate::process::Process;
use crate::text::{mentions, quoted};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io, time::Duration};

const BUILD_TIME: Duration = Duration::from_secs(600);
const NO_NETWORK_SIGNS: [&str; 6] = [
    "could not resolve",
    "couldn't resolve",
    "name resolution",
    "enotfound",
    "eai_again",
    "network is unreachable",
];

/// Returns the command that starts what was built.
pub fn build(submission: &Submission, start: &Start) -> Result<String, NotPassed> {
    let work_dir = submission.scratch.join("copy");
    tree::copy_all(&submission.hand_in_path(), &work_dir.join("app"))?;
    fs::create_dir(work_dir.join("home"))?;
    let mut printed = String::new();
    if let Some(script) = &start.build {
        printed = run(submission, &work_dir, &start.folder, script)?;
    }
    share_bulky(&work_dir, &submission.scratch.join("shared"))?;
    tree::copy_all(&work_dir, &submission.scratch.join("master"))?;
    let binary = Path::new(".").join(printed.lines().last().unwrap_or_default());
    Ok(start
        .run
        .clone()
        .unwrap_or(quoted(&binary.to_string_lossy())))
}

fn run(
    submission: &Submission,
    work_dir: &Path,
    folder: &str,
    build: &str,
) -> Result<String, NotPassed> {
    let lend = if submission.sandbox.enabled {
        lend_crates()
    } else {
        String::new()
    };
    let launch = Launch {
        work_dir,
        folder,
        script: &format!("{lend}\n{build}"),
        is_build: true,
    };
    let output = Process::run(&mut submission.sandbox.command(&launch)?, BUILD_TIME)?;
    let failed = format!("the build ({build}) failed: {}", output.summary());
    match output.code() {
        Some(0) => Ok(output.stdout),
        _ if output.status.is_none() => Err(NotPassed::Dead(format!(
            "the build took over {} s",
            BUILD_TIME.as_secs()
        ))),
        _ if mentions(&output.stderr, &["could not determine which binary"]) => {
            Err(NotPassed::Trouble(format!(
                "choose with --build 'cargo build' --run target/debug/NAME: {failed}"
            )))
        }
        _ if mentions(&output.stderr, &NO_NETWORK_SIGNS) => {
            Err(NotPassed::Trouble(format!("with no network, {failed}")))
        }
        _ => Err(start::missing_tool(&output).map_or(NotPassed::Dead(failed), NotPassed::Trouble)),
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
    for entry in tree::walk(work_dir, |folder| !tree::is_bulky(folder))? {
        let (path, about) = (&entry.path, &entry.about);
        if (about.is_dir() && tree::is_bulky(path)) || (about.is_file() && about.len() > 8 << 20) {
            fs::create_dir_all(shared.join(path).with_file_name(""))?;
            fs::rename(work_dir.join(path), shared.join(path))?;
            let up: PathBuf = path.components().map(|_| "..").collect();
            symlink(up.join("shared").join(path), work_dir.join(path))?;
        }
    }
    Ok(())
}
