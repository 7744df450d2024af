//! Builds a submission once, in the first of its copies.
//!
//! A failed build is judged by which step failed, and by what we then measure. Nothing here
//! searches what a step printed.

use super::doubt::Doubt;
use super::sandbox::{self, Launch, Role};
use super::start::{self, BuildStep, Start, TOOL_SETTINGS, Work, cargo, shell};
use super::{Site, copies, file_kind, tree};
use crate::outcome::NotPassed;
use crate::process::{Output, Process};
use crate::scratch;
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
const INSTALL_REMEDY: &str = "If the cause is this machine's network or tools, mend it and grade again, or give another command with --build";

/// What a build learnt.
pub struct Built {
    /// The command that starts it, or why there is none.
    pub run: Result<String, NotPassed>,
    /// The version of what runs it, as that prints it.
    pub runtime: Option<String>,
    pub doubt: Option<Doubt>,
}

struct Builder<'a> {
    site: &'a Site,
    work_dir: PathBuf,
    start: &'a Start,
    deadline: Instant,
}

pub fn build(site: &Site, start: &Start) -> io::Result<Built> {
    let builder = Builder {
        site,
        work_dir: copies::first(&site.scratch),
        start,
        deadline: Instant::now() + BUILD_TIME,
    };
    let printed = builder.copy_and_build();
    let (runtime, mut doubt) = builder.ask_runtimes()?;
    let run = match (printed, &doubt) {
        (Ok(printed), _) => Ok(start.command(&printed)),
        (Err(miss), Some(doubt)) => Err(doubt.explain(&miss)),
        (Err(miss), None) => Err(miss),
    };
    if run.is_ok() {
        doubt = builder.missing_tool(&start.launcher)?.or(doubt);
    }
    if start.is_guess && doubt.is_none() {
        doubt = Some(Doubt::Guess(start.command("")));
    }
    Ok(Built {
        run,
        runtime,
        doubt,
    })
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
        let is_wanted = |path: &Path| {
            !self.start.fills_node_modules || tree::name(path) != file_kind::NODE_MODULES
        };
        let mut entries = tree::walk(&self.site.hand_in_path(), is_wanted)?;
        let count = entries.len();
        entries.retain(|entry| is_wanted(&entry.path));
        tree::copy(&entries, &self.site.hand_in_path(), &app)?;

        let outcome = self.run_steps(&self.start.build);
        let Err(NotPassed::Trouble(_)) = outcome else {
            return outcome;
        };
        if entries.len() < count {
            // The packages that were handed in are now all that there is.
            scratch::unlock(&self.work_dir);
            fs::remove_dir_all(&app)?;
            tree::copy_all(&self.site.hand_in_path(), &app)?;
            return self.run_steps(&self.start.build).or(outcome);
        }
        match self.run_steps(&self.start.plain_build) {
            Err(NotPassed::Dead(proof)) => Err(NotPassed::Dead(proof)),
            _ => outcome,
        }
    }

    fn run_steps(&self, steps: &[BuildStep]) -> Result<String, NotPassed> {
        self.site.sandbox.give_all_away(&self.work_dir)?;
        let mut printed = String::new();
        for step in steps {
            let lend = if self.site.sandbox.enabled {
                lend_crates()
            } else {
                String::new()
            };
            let time_left = self.deadline.saturating_duration_since(Instant::now());
            let output = self.run(&format!("{lend}\n{}", step.command), true, time_left)?;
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
            return Ok(NotPassed::Trouble(format!(
                "the build took over {seconds} s"
            )));
        }
        let is_proof = match step.work {
            Work::Install => false,
            Work::Compile => true,
            Work::Cargo => {
                let (errors, is_own) = cargo::errors(&output.stdout);
                if errors.is_empty()
                    && let Some(choice) = self.choice_of_binaries()?
                {
                    return Ok(NotPassed::Trouble(choice));
                }
                output.stdout = errors;
                is_own
            }
            Work::Script => {
                self.site.sandbox.gives_a_network() && shell::installers(&step.calls).is_empty()
            }
        };
        let failed = format!("{} failed: {}", clip(&step.command, 200), output.summary());
        Ok(match self.missing_tool(&step.text())? {
            Some(doubt) => doubt.explain(&NotPassed::Dead(failed)),
            None if is_proof => NotPassed::Dead(format!("the build's step {failed}")),
            None => NotPassed::Trouble(format!(
                "the build failed in a step that proves nothing against the candidate, such as an install. {INSTALL_REMEDY}. {}\n{failed}",
                self.site.sandbox.network_advice()
            )),
        })
    }

    /// The flags for each binary, if Cargo was to name the one to run and has several.
    fn choice_of_binaries(&self) -> io::Result<Option<String>> {
        let binaries = cargo::binaries(&self.ask(cargo::METADATA)?.stdout);
        let must_choose = self.start.run.is_none() && binaries.len() > 1;
        Ok(must_choose.then(|| start::ambiguous(&self.start.build_folder, &binaries)))
    }

    /// The version of the first runtime, and what is wrong with any of them.
    fn ask_runtimes(&self) -> io::Result<(Option<String>, Option<Doubt>)> {
        let (mut first, mut doubt) = (None, None);
        for runtime in &self.start.runtimes {
            let output = self.ask(runtime.version_command)?;
            if output.code() != Some(0) {
                let failure = format!("{}: {}", runtime.version_command, output.summary());
                return Ok((first, Some(Doubt::NoToolchain(failure))));
            }
            let text = output.text();
            let line = text.lines().find(|line| !line.starts_with("Picked up "));
            let version = clip(line.unwrap_or_default().trim(), 200);
            doubt = doubt.or(runtime.shortfall(&version).map(Doubt::OldRuntime));
            first.get_or_insert(version);
        }
        Ok((first, doubt))
    }

    /// Looks for the programs that `script` calls. One at a relative path is the candidate's to bring.
    fn missing_tool(&self, script: &str) -> io::Result<Option<Doubt>> {
        let mut names = shell::programs(script);
        names.retain(|name| name.starts_with('/') || !name.contains('/'));
        names.sort();
        names.dedup();
        if names.is_empty() {
            return Ok(None);
        }
        let (sh, look) = (start::sh(), quoted(PRINT_MISSING));
        let output = self.ask(&format!("{sh} -c {look} sh {}", names.join(" ")))?;
        if output.code() != Some(0) {
            let cause = format!("cannot look for its tools: {}", output.summary());
            return Err(io::Error::other(cause));
        }
        let missing = Vec::from_iter(output.stdout.lines()).join(", ");
        Ok((!missing.is_empty()).then_some(Doubt::MissingTool(missing)))
    }

    /// Runs a command of ours where the submission is built, as it will be run there.
    fn ask(&self, command: &str) -> io::Result<Output> {
        self.run(command, false, ANSWER_TIME)
    }

    fn run(&self, script: &str, is_build: bool, limit: Duration) -> io::Result<Output> {
        let launch = Launch {
            scratch: &self.site.scratch,
            mounts: &Default::default(),
            work_dir: &self.work_dir,
            folder: &self.start.build_folder,
            script: &format!("{TOOL_SETTINGS}\n{script}"),
            role: if is_build { Role::Build } else { Role::Check },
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
