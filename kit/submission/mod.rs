//! A stranger's code: unpacking it, working out how it starts, building it and running it.

pub mod blame;
mod build;
mod document_name;
mod doubt;
pub mod file_kind;
pub mod hand_in;
mod mishaps;
pub mod ports;
pub mod sandbox;
pub mod server;
pub mod stand_in;
mod start;
pub mod tree;
mod turns;
mod unpack;
pub mod work_dir;

pub use doubt::Doubt;
pub use start::{is_code, is_solution, solution_folder};
pub use unpack::{is_git_url, unpack, unpack_for};

use crate::outcome::{CheckOutcome, NotPassed};
use crate::text::{first_word, quoted, unquoted};
use hand_in::{Document, HandIn};
use mishaps::Mishaps;
use sandbox::Sandbox;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const SAMPLE_OUTPUTS: &str = "outputs.json";

/// A submission in its scratch folder.
#[derive(Debug)]
pub struct Submission {
    pub scratch: PathBuf,
    pub sandbox: Sandbox,
    /// The texts of the files that the candidate was sent.
    pub handed_out: Vec<String>,
    /// Set by `build`: the command that starts it, and the folder that this runs in.
    pub run: String,
    pub folder: String,
    pub has_code: bool,
    /// The version of what runs it, as that prints it.
    pub runtime: Option<String>,
    pub doubt: Option<Doubt>,
    /// The folder in which every submission of the run waits for its turn to start.
    pub turns: PathBuf,
    pub mishaps: Mishaps,
    /// Learnt from the first start. Until then, the exercise's default port is claimed too.
    pub honours_port: AtomicBool,
    /// Whether it writes to the folder that it was built in, wherever it is started.
    pub is_pinned: AtomicBool,
}

/// The reviewer's `--run` and `--build`.
#[derive(Default)]
pub struct GivenCommands {
    pub run: Option<String>,
    pub build: Option<String>,
}

impl Submission {
    /// `scratch` is an empty folder. The submission is then unpacked to `hand_in_path`.
    pub fn new(
        scratch: &Path,
        turns: &Path,
        sandbox: &Sandbox,
        handed_out: Vec<String>,
    ) -> Submission {
        Submission {
            scratch: scratch.to_owned(),
            sandbox: sandbox.clone(),
            handed_out,
            run: String::new(),
            folder: String::new(),
            has_code: true,
            runtime: None,
            doubt: None,
            turns: turns.to_owned(),
            mishaps: Mishaps::default(),
            honours_port: false.into(),
            is_pinned: false.into(),
        }
    }

    pub fn hand_in_path(&self) -> PathBuf {
        self.scratch.join("hand-in")
    }

    pub fn hand_in(&self) -> HandIn<'_> {
        HandIn::new(self.hand_in_path(), &self.handed_out, &self.mishaps)
    }

    pub fn build(&mut self, given: &GivenCommands) -> CheckOutcome {
        let root = self.hand_in_path();
        let found = match given.run_in(&root) {
            Some(run) => start::with_command(&root, &run, &self.handed_out).map(Some),
            None => start::discover(&root, &self.handed_out),
        };
        let found = found.map_err(NotPassed::Trouble)?;
        self.has_code = found.is_some();
        let mut start = found.ok_or(NotPassed::Dead("there is nothing to run".into()))?;
        if let Some(build) = &given.build {
            start.replace_build(build);
        }
        let built = build::build(&self.scratch, &self.sandbox, &start)?;
        self.folder = start.folder;
        self.runtime = built.runtime;
        self.doubt = built.doubt;
        self.run = built.run?;
        Ok(())
    }

    /// Keeps what a run wrote, unless an earlier run's is kept. It goes through a file, since a
    /// check may be a process of its own.
    pub fn offer_sample_outputs(&self, outputs: &[Document]) {
        if outputs.is_empty() {
            return;
        }
        let pairs = Vec::from_iter(outputs.iter().map(|file| [&file.path, &file.text]));
        if let Ok(mut file) = File::create_new(self.scratch.join(SAMPLE_OUTPUTS)) {
            // No score depends on it.
            let _ = file.write_all(serde_json::json!(pairs).to_string().as_bytes());
        }
    }

    pub fn sample_outputs(&self) -> Vec<Document> {
        let written = fs::read(self.scratch.join(SAMPLE_OUTPUTS)).unwrap_or_default();
        let pairs: Vec<[String; 2]> = serde_json::from_slice(&written).unwrap_or_default();
        Vec::from_iter(
            pairs
                .into_iter()
                .map(|[path, text]| Document { path, text }),
        )
    }

    /// To be called after a first run. Outside the sandbox, a path that was compiled into a
    /// program leads back to the folder of the build, so its checks must take turns there.
    pub fn learn_if_pinned(&self) -> bool {
        let listing = |folder: &str| {
            let entries = tree::walk(&self.scratch.join(folder).join("app"), |_| true);
            Vec::from_iter(entries.unwrap_or_default().into_iter().map(|entry| {
                let modified = entry.about.is_file().then(|| entry.about.modified().ok());
                (entry.path, modified)
            }))
        };
        let is_pinned = !self.run.is_empty() && listing("copy") != listing("master");
        self.is_pinned.store(is_pinned, SeqCst);
        is_pinned
    }
}

impl GivenCommands {
    pub fn new(run: Option<&str>, build: Option<&str>) -> GivenCommands {
        GivenCommands {
            run: run.map(as_shell_text),
            build: build.map(as_shell_text),
        }
    }

    /// The files that the commands name by a path, whether or not it is quoted.
    pub fn files_named(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for command in [&self.run, &self.build].into_iter().flatten() {
            let words = unquoted(command);
            // A path may also be part of a word, as in `sh -c 'exec /path'` or `FILE="/path"`.
            let parts = command.split(['\'', '"']).chain(command.split(' '));
            let words = words.iter().map(String::as_str).chain(parts);
            files.extend(
                words
                    .filter(|word| word.contains('/'))
                    .flat_map(std::path::absolute),
            );
        }
        // The sandbox has these folders of its own.
        let is_there = |path: &Path| {
            ["/usr", "/bin", "/proc", "/dev"]
                .iter()
                .any(|folder| path.starts_with(folder))
        };
        files.retain(|path| path.is_file() && !is_there(path));
        files
    }

    /// `--run`, for the copy at `root`. A program that is not in the copy, such as one under
    /// `target/debug`, is taken from the reviewer's own folder.
    fn run_in(&self, root: &Path) -> Option<String> {
        let run = self.run.as_deref()?;
        let (program, rest) = first_word(run);
        let is_ours =
            self.build.is_none() && program.contains('/') && !root.join(&program).exists();
        Some(match std::path::absolute(program) {
            Ok(path) if is_ours && path.is_file() => quoted(&path.to_string_lossy()) + rest,
            _ => run.to_owned(),
        })
    }
}

/// A command that is only a file's path, as `--run "$PWD/server"` gives, means that file.
fn as_shell_text(command: &str) -> String {
    if command.contains('/') && Path::new(command).is_file() {
        return quoted(command);
    }
    command.to_owned()
}
