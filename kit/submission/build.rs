//! Builds a submission once, in the first of its copies.
//!
//! A failed build is judged by which step failed, and by what we then measure. Nothing here
//! searches what a step printed.

use super::sandbox::{self, BuildNetwork, Launch, Role};
use super::start::{self, BuildStep, FOR_THE_CANDIDATE, Start, Work, cargo, shell};
use super::{Runnable, Site, copies, file_kind::NODE_MODULES, tree};
use crate::outcome::NotPassed::{self, Dead, Trouble};
use crate::process::{Output, Process};
use crate::text::{clip, quoted};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

/// For all the steps together.
const BUILD_TIME: Duration = Duration::from_secs(600);
/// For a question such as a runtime's version.
const ANSWER_TIME: Duration = Duration::from_secs(60);
/// In a home folder, the versions that asdf uses where a project names none.
const DEFAULT_VERSIONS: &str = ".tool-versions";
/// Prints each argument that is no program. A script may add a `bin` folder of the copy to `PATH`.
const PRINT_MISSING: &str = r#"for name; do
    command -v "$name" >/dev/null || find "$HOME/.." -path "*bin/$name" | grep -q . || echo "$name"
done"#;
const NO_PROOF: &str = "the build failed in a step that proves nothing against the candidate, \
    such as an install. If the cause is this machine's network or tools, mend it and grade again, \
    or give another command with --build.";
const NO_TOOL: &str = "this machine lacks a tool that the submission calls";
const NO_TOOLCHAIN: &str =
    "the toolchain that it needs does not run here. Install the one that its files ask for.";

/// Why it may be our fault if a submission does not work at all. We measured each reason.
pub enum Doubt {
    /// A server that listens has put it to rest.
    AboutStarting(String),
    OldRuntime(String),
}

struct Builder<'a> {
    site: &'a Site,
    work_dir: PathBuf,
    start: &'a Start,
    deadline: Instant,
}

pub fn build(site: &Site, start: &Start) -> Result<Runnable, NotPassed> {
    let builder = Builder {
        site,
        work_dir: copies::first(&site.scratch),
        start,
        deadline: Instant::now() + BUILD_TIME,
    };
    let built = builder.copy_and_build();
    let (runtime, on_runtime) = builder.ask_runtimes()?;
    let on_guess = start.is_guess.then(|| Doubt::AboutStarting(format!(
        "we could only guess that it starts with {}, and that did not work: give its command with --run\n{FOR_THE_CANDIDATE}.",
        start.command("")
    )));
    let printed = match (built, &on_runtime, &on_guess) {
        (Ok(printed), ..) => printed,
        (Err(miss), Some(doubt), _) | (Err(miss @ Dead(_)), None, Some(doubt)) => {
            return Err(doubt.explain(&miss));
        }
        (Err(miss), ..) => return Err(miss),
    };
    let on_tools = builder.missing_tool(&start.launcher)?;
    Ok(Runnable {
        run: start.command(&printed),
        folder: start.folder.clone(),
        max_copies: copies::prepare(site, !start.build.is_empty())?,
        runtime,
        doubt: on_tools.or(on_runtime).or(on_guess),
    })
}

impl Doubt {
    pub fn explain(&self, miss: &NotPassed) -> NotPassed {
        let (Doubt::AboutStarting(doubt) | Doubt::OldRuntime(doubt)) = self;
        Trouble(format!("{doubt}\n{}", miss.reason()))
    }
}

impl Builder<'_> {
    /// Returns what the last step printed.
    fn copy_and_build(&self) -> Result<String, NotPassed> {
        let (app, home) = (self.work_dir.join("app"), self.work_dir.join("home"));
        fs::create_dir_all(&home)?;
        if let Some(reviewers) = env::home_dir().map(|home| home.join(DEFAULT_VERSIONS))
            && reviewers.is_file()
        {
            fs::copy(reviewers, home.join(DEFAULT_VERSIONS))?;
        }
        let hand_in = self.site.hand_in_path();
        let installs = self.start.build.iter().any(start::is_an_install);
        let is_wanted = |path: &Path| !installs || tree::name(path) != NODE_MODULES;
        let wanted = tree::select(&hand_in, is_wanted)?;
        tree::copy(&wanted, &hand_in, &app)?;

        let outcome = self.run_steps(&self.start.build);
        let Err(Trouble(_)) = outcome else {
            return outcome;
        };
        let all = tree::walk(&hand_in, |_| true)?;
        if wanted.len() < all.len() {
            // The packages that were handed in are now all that there is.
            tree::unlock(&self.work_dir, |_| true)?;
            fs::remove_dir_all(&app)?;
            tree::copy(&all, &hand_in, &app)?;
            return self.run_steps(&self.start.build).or(outcome);
        }
        match self.run_steps(&self.start.plain_build) {
            proof @ Err(Dead(_)) => proof,
            _ => outcome,
        }
    }

    fn run_steps(&self, steps: &[BuildStep]) -> Result<String, NotPassed> {
        self.site.sandbox.give_all_away(&self.work_dir)?;
        let mut printed = String::new();
        for step in steps {
            let mut script = step.command.clone();
            if self.site.sandbox.enabled {
                script = format!("{}\n{script}", lend_crates());
            }
            let time_left = self.deadline.saturating_duration_since(Instant::now());
            let output = self.run(&script, Role::Build, time_left)?;
            if output.code() != Some(0) {
                return Err(self.judge(step, output)?);
            }
            printed = output.stdout;
        }
        Ok(printed)
    }

    /// Whose fault it is that `step` failed.
    fn judge(&self, step: &BuildStep, mut output: Output) -> io::Result<NotPassed> {
        if output.status.is_none() {
            // A slow network is as likely a cause as the submission is.
            let seconds = BUILD_TIME.as_secs();
            return Ok(Trouble(format!("the build took over {seconds} s")));
        }
        let network = self.site.sandbox.build_network;
        let is_proof = match step.work {
            Work::Install => false,
            Work::Compile => true,
            Work::Cargo => {
                let (errors, is_own) = cargo::errors(&output.stdout);
                // Cargo was to name the binary to run, and may have several.
                if errors.is_empty() && self.start.run.is_none() {
                    let binaries = cargo::binaries(&self.ask(cargo::METADATA)?.stdout);
                    if binaries.len() > 1 {
                        let choice = start::ambiguous(&self.start.build_folder, &binaries);
                        return Ok(Trouble(choice));
                    }
                }
                output.stdout = errors;
                is_own
            }
            Work::Script => {
                network.given() != BuildNetwork::None && shell::installers(&step.calls).is_empty()
            }
        };
        let failed = format!("{} failed: {}", clip(&step.command, 200), output.summary());
        Ok(match self.missing_tool(&step.text())? {
            Some(doubt) => doubt.explain(&Dead(failed)),
            None if is_proof => Dead(format!("the build's step {failed}")),
            None => Trouble(format!("{NO_PROOF} {}\n{failed}", network.advice())),
        })
    }

    /// The version of the first runtime, and what is wrong with any of them.
    fn ask_runtimes(&self) -> io::Result<(Option<String>, Option<Doubt>)> {
        let (mut first, mut doubt) = (None, None);
        for runtime in &self.start.runtimes {
            let command = runtime.version_command;
            let output = self.ask(command)?;
            if output.code() != Some(0) {
                let reason = format!("{NO_TOOLCHAIN}\n{command}: {}", output.summary());
                return Ok((first, Some(Doubt::AboutStarting(reason))));
            }
            let text = output.text();
            let line = text.lines().find(|line| !line.starts_with("Picked up "));
            let version = clip(line.unwrap_or_default().trim(), 200);
            doubt = doubt.or(runtime.shortfall(&version).map(Doubt::OldRuntime));
            first.get_or_insert(version);
        }
        Ok((first, doubt))
    }

    /// Looks for the programs that `script` calls. One at a relative path is the candidate's.
    fn missing_tool(&self, script: &str) -> io::Result<Option<Doubt>> {
        let mut names = shell::programs(script);
        names.retain(|name| name.starts_with('/') || !name.contains('/'));
        names.sort();
        names.dedup();
        let (sh, look) = (start::sh(), quoted(PRINT_MISSING));
        let output = self.ask(&format!("{sh} -c {look} sh {}", names.join(" ")))?;
        if output.code() != Some(0) {
            let cause = format!("cannot look for its tools: {}", output.summary());
            return Err(io::Error::other(cause));
        }
        let missing = output.stdout.trim().replace('\n', ", ");
        let reason = format!("{NO_TOOL}: {missing}. Put it on PATH.");
        Ok((!missing.is_empty()).then_some(Doubt::AboutStarting(reason)))
    }

    /// Runs a command of ours where the submission is built, as it will be run there.
    fn ask(&self, command: &str) -> io::Result<Output> {
        self.run(command, Role::Check, ANSWER_TIME)
    }

    fn run(&self, script: &str, role: Role, limit: Duration) -> io::Result<Output> {
        let launch = Launch {
            scratch: &self.site.scratch,
            work_dir: &self.work_dir,
            folder: &self.start.build_folder,
            script,
            role,
        };
        Process::run(&mut self.site.sandbox.command(&launch)?, limit)
    }
}

/// Shell lines that let Cargo use the reviewer's downloaded crates, which it cannot add to,
/// when they are all that it needs. That is what lets a sandboxed build work offline.
fn lend_crates() -> String {
    let caches = sandbox::crate_caches().map(|path| quoted(&path.to_string_lossy()));
    format!(
        r#"if [ -f Cargo.toml ]; then
            [ -d "$HOME/.cargo" ] || {{ mkdir -p "$HOME/.cargo/registry" && ln -s {} "$HOME/.cargo/registry"; }}
            if cargo tree --offline >/dev/null 2>&1; then export CARGO_NET_OFFLINE=true
            else rm -r "$HOME/.cargo"; fi
        fi"#,
        caches.join(" ")
    )
}
