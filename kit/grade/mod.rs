//! `takehome grade`: one submission or a cohort, each through the same steps.
//!
//! `submission` unpacks, builds and scores. `job` runs a packet's checks, each in a `trial`.

mod build;
mod job;
mod junit;
pub mod model;
mod options;
pub mod ports;
mod sandbox;
pub mod score;
pub mod sent;
pub mod service;
pub mod show;
mod start;
mod submission;
mod tree;
pub mod trial;
mod unpack;

pub use job::worker;
pub use start::is_code;

use crate::report::{self, store};
use crate::{Quit, args::Args, text};
use options::Options;
use serde_json::Value;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use submission::Submission;

/// The command by which the grader runs one check inside the sandbox. It is not for people.
pub const WORKER: &str = "__check";

pub fn command(args: &Args) -> Result<u8, Quit> {
    let paths = existing(&args.operands).map_err(Quit::Usage)?;
    let junit_error = |cause| Quit::Usage(format!("cannot write the --junit file: {cause}"));
    let options = Options::from(args)?;
    // Opened now, so that a wrong path does not cost a whole run.
    let junit = args
        .get("--junit")
        .map(std::fs::File::create)
        .transpose()
        .map_err(junit_error)?;
    let submissions = named(paths, options.out.as_deref())?;
    let finished = Mutex::new(0);
    let results = side_by_side(&submissions, options.jobs, |submission| {
        progress(&format!("grading {}", submission.name));
        let result = submission::grade(submission, &options);
        let mut finished = finished.lock().expect("no panic");
        *finished += 1;
        progress(&format!(
            "[{finished}/{}] {}: {}",
            submissions.len(),
            submission.name,
            show::total(&result)
        ));
        deliver(&result, args, options.out.as_deref()).map(|()| result)
    });
    let results: Vec<Value> = results.into_iter().collect::<Result<_, _>>()?;
    if let Some(mut file) = junit {
        std::io::Write::write_all(&mut file, junit::document(&results).as_bytes())
            .map_err(junit_error)?;
    }
    if results.len() > 1 && args.get("--json").is_none() {
        text::say(&show::table(&results));
    }
    if let Some(out) = args.get("--out") {
        report::announce(out.as_ref());
    }
    Ok(results.iter().map(score::exit_code).max().unwrap_or(0))
}

/// Shows and stores a result as soon as it exists, so that an interrupted run keeps it.
fn deliver(result: &Value, args: &Args, out: Option<&Path>) -> Result<(), Quit> {
    if let Some(out) = out {
        store::save(out, result)
            .and_then(|()| report::rebuild(out))
            .map_err(Quit::Trouble)?;
    }
    match (args.get("--json"), args.operands.len()) {
        (Some(_), _) => text::say(&result.to_string()),
        (None, 1) => text::say(&show::result(result, text::colour_is_wanted())),
        // A cohort's details are in its report, if there is one.
        (None, _) if out.is_none() => {
            text::say(&(show::result(result, text::colour_is_wanted()) + "\n"))
        }
        (None, _) => {}
    }
    Ok(())
}

fn progress(line: &str) {
    if std::io::stderr().is_terminal() {
        text::note(line);
    }
}

fn existing(typed: &[String]) -> Result<Vec<(PathBuf, String)>, String> {
    if typed.is_empty() {
        return Err("name a folder, a .zip or a .tar.gz, as in: takehome grade .".into());
    }
    let mut paths: Vec<(PathBuf, String)> = Vec::new();
    for typed in typed {
        let path = Path::new(typed)
            .canonicalize()
            .map_err(|cause| format!("cannot open {typed}: {cause}"))?;
        if paths.iter().all(|earlier| earlier.0 != path) {
            paths.push((path, typed.clone()));
        }
    }
    Ok(paths)
}

/// A path keeps the name that it has in the results folder, since marks are kept by name.
/// Another path with the same name gets a number.
fn named(paths: Vec<(PathBuf, String)>, out: Option<&Path>) -> Result<Vec<Submission>, Quit> {
    let stored = out
        .map(store::results)
        .transpose()
        .map_err(Quit::Usage)?
        .unwrap_or_default();
    let pair = |result: &Value| {
        ["submission", "source"].map(|field| score::string(&result[field]).to_owned())
    };
    let mut taken = Vec::from_iter(stored.iter().map(pair));
    let mut submissions = Vec::new();
    for (path, typed) in paths
        .into_iter()
        .filter(|(path, _)| Some(path.as_path()) != out)
    {
        let (stem, source) = (stem(&path), text::safe(&path.to_string_lossy()));
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let is_free = |name: &String| {
            taken
                .iter()
                .all(|other| other[0].to_lowercase() != name.to_lowercase())
        };
        let earlier = taken
            .iter()
            .find(|other| other[1] == source)
            .map(|other| other[0].clone());
        let name = earlier.or([stem.clone()].into_iter().chain(numbered).find(is_free));
        let name = name.expect("the numbers do not end");
        taken.push([name.clone(), source]);
        submissions.push(Submission { name, path, typed });
    }
    Ok(submissions)
}

/// Fit for a file's name and for one line of a terminal.
fn stem(path: &Path) -> String {
    let name = path
        .file_name()
        .unwrap_or("root".as_ref())
        .to_string_lossy();
    let has =
        |ending: &&str| name.to_ascii_lowercase().ends_with(ending) && name.len() > ending.len();
    let ending = [".zip", ".tar.gz", ".tgz"]
        .into_iter()
        .find(has)
        .unwrap_or_default();
    let name = text::safe(&name[..name.len() - ending.len()]).replace('\n', " ");
    name.char_indices()
        .take_while(|(at, _)| *at < 200)
        .map(|(_, c)| c)
        .collect()
}

/// `work` on each item, on up to `threads` threads. The results keep the items' order.
pub fn side_by_side<T: Sync, R: Send + Sync>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, SeqCst)).filter(|&index| index < items.len());
    std::thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                while let Some(index) = take() {
                    results[index].get_or_init(|| work(&items[index]));
                }
            });
        }
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
