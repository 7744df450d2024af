//! A stranger's code: unpacking it, working out how it starts, building it and running it.

mod build;
pub mod copies;
mod document;
pub mod file_kind;
pub mod hand_in;
pub mod ports;
pub mod sandbox;
pub mod server;
mod site;
mod start;
pub mod tree;
mod turns;
mod unpack;
pub mod work_dir;

pub use build::Doubt;
pub use document::{Document, MAX_LINES_SHOWN};
pub use file_kind::{is_code, is_solution, solution_folder};
pub use site::Site;
pub use unpack::{is_git_url, unpack};

use crate::outcome::NotPassed;
use crate::text::{first_word, quoted, unquoted};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf, absolute};
use std::sync::atomic::AtomicBool;

const SAMPLE_OUTPUTS: &str = "outputs.json";
/// The sandbox has these folders of its own.
const NEVER_LENT: [&str; 4] = ["/usr", "/bin", "/proc", "/dev"];

/// A submission after its build: all that a check needs of it.
pub struct Submission {
    pub site: Site,
    pub has_code: bool,
    /// What the build made, or why there is nothing to start.
    pub runnable: Result<Runnable, NotPassed>,
    /// Learnt from the first start. Until then, the exercise's default port is claimed too.
    pub honours_port: AtomicBool,
}

#[derive(Default)]
pub struct Runnable {
    /// The command that starts it, and the folder that this runs in.
    pub run: String,
    pub folder: String,
    /// How many checks should run at once.
    pub max_copies: usize,
    /// The version of what runs it, as that prints it.
    pub runtime: Option<String>,
    pub doubt: Option<Doubt>,
}

/// The reviewer's `--run` and `--build`.
#[derive(Default, Clone)]
pub struct GivenCommands {
    pub run: Option<String>,
    pub build: Option<String>,
}

impl Submission {
    /// Builds what has been unpacked to the site's `hand_in_path`.
    pub fn build(site: Site, given: &GivenCommands) -> Submission {
        let found = start::find(&site, given);
        let has_code = !matches!(found, Ok(None));
        let runnable = match found {
            Ok(Some(start)) => build::build(&site, &start),
            Ok(None) => Err(NotPassed::Dead("there is nothing to run".into())),
            Err(cause) => Err(NotPassed::Trouble(cause)),
        };
        Submission {
            site,
            has_code,
            runnable,
            honours_port: false.into(),
        }
    }

    /// Keeps what a run wrote, unless an earlier run's is kept. It goes through a file, since a
    /// check may be a process of its own.
    pub fn offer_sample_outputs(&self, outputs: &[Document]) {
        if outputs.is_empty() {
            return;
        }
        let pairs = Vec::from_iter(outputs.iter().map(|file| [&file.path, &file.text]));
        if let Ok(mut file) = File::create_new(self.site.scratch.join(SAMPLE_OUTPUTS)) {
            // No score depends on it.
            let _ = file.write_all(serde_json::json!(pairs).to_string().as_bytes());
        }
    }

    pub fn sample_outputs(&self) -> Vec<Document> {
        let written = fs::read(self.site.scratch.join(SAMPLE_OUTPUTS)).unwrap_or_default();
        let pairs: Vec<[String; 2]> = serde_json::from_slice(&written).unwrap_or_default();
        let pairs = pairs.into_iter();
        pairs.map(|[path, text]| Document { path, text }).collect()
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
        let paths = self.words().into_iter().filter(|word| word.contains('/'));
        let mut files = Vec::from_iter(paths.flat_map(absolute));
        files.retain(|path| path.is_file() && !NEVER_LENT.iter().any(|up| path.starts_with(up)));
        files
    }

    /// Whether a word of the commands begins with this name, as `./proxy/run.sh` does with `proxy`.
    fn mention(&self, name: &str) -> bool {
        self.words().iter().any(|word| {
            let rest = word.trim_start_matches("./").strip_prefix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
        })
    }

    /// A path may be part of a word, as in `sh -c 'exec /path'` or `FILE="/path"`.
    fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for command in [&self.run, &self.build].into_iter().flatten() {
            words.extend(unquoted(command));
            words.extend(command.split(['\'', '"']).map(String::from));
            words.extend(command.split(|c| " '\"=;&()".contains(c)).map(String::from));
        }
        words
    }

    /// `--run`, for the copy at `root`. A program that is not in the copy, such as one under
    /// `target/debug`, is taken from the reviewer's own folder.
    fn run_in(&self, root: &Path) -> Option<String> {
        let run = self.run.as_deref()?;
        let (program, rest) = first_word(run);
        let is_ours =
            self.build.is_none() && program.contains('/') && !root.join(&program).exists();
        Some(match absolute(program) {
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

/// Keeps only those of `items` that have the lowest `rank`.
fn keep_best<T, R: Ord>(items: &mut Vec<T>, rank: impl Fn(&T) -> R) {
    let best = items.iter().map(&rank).min();
    items.retain(|item| Some(rank(item)) == best);
}
