//! What one check has to itself: random values, a fresh copy of the submission, and its output.

use super::{job::Job, sandbox::Launch, sent::Sent, start, tree};
use crate::checks::Stop;
use crate::process::{MAX_OUTPUT_MIB, Output, Process};
use crate::{random::Random, text};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, atomic::Ordering::SeqCst};
use std::{fs, time::Duration};

/// To start, or to exit.
pub const START_TIME: Duration = Duration::from_secs(10);
/// All that one check will read of the files that a submission wrote.
const MAX_WRITTEN_MIB: u64 = 64;

/// Variables for the submission, on top of the few that every command gets.
pub type Env = Vec<(String, String)>;

pub struct Trial<'a> {
    pub job: &'a Job,
    pub random: Random,
    /// The copy, and the file system's own time when it was made.
    cell: OnceLock<(PathBuf, (i64, i64))>,
    outputs: Mutex<Vec<Output>>,
}

impl<'a> Trial<'a> {
    /// The values depend on the seed and the check alone, so `--only` repeats them.
    pub fn new(job: &'a Job, index: usize) -> Trial<'a> {
        let random = Random::seeded(job.seed.wrapping_mul(1000).wrapping_add(index as u64));
        Trial {
            job,
            random,
            cell: OnceLock::new(),
            outputs: Mutex::default(),
        }
    }

    pub fn setting(&self, name: &str) -> &'a str {
        &self.job.settings[name]
    }

    pub fn sent(&self) -> Sent {
        Sent::new(self.job.sent())
    }

    pub fn spawn(&self, script: &str, env: &Env) -> io::Result<Process> {
        let launch = Launch {
            cell: self.cell()?,
            folder: &self.job.folder,
            script,
            is_build: false,
        };
        Process::spawn(self.job.sandbox.command(&launch)?.envs(env.iter().cloned()))
    }

    /// Stops a process, and keeps its output for `written`.
    pub fn finish(&self, process: Process) -> Result<Output, Stop> {
        let output = process.stop();
        self.keep(output.clone());
        start::missing_tool(&output).map_or(Ok(output), |cause| Err(Stop::Trouble(cause)))
    }

    /// Adds to what `written` returns.
    pub fn keep(&self, output: Output) {
        self.outputs.lock().expect("no panic").push(output);
    }

    /// Runs a command of our own, in the submission's copy.
    pub fn shell(&self, script: &str) -> io::Result<Output> {
        Ok(self.spawn(script, &Env::new())?.end_within(START_TIME * 3))
    }

    /// Runs the submission as a command, with `arguments` appended.
    pub fn run(&self, arguments: &[&str], env: &Env, limit: Duration) -> Result<Output, Stop> {
        let words = arguments
            .iter()
            .map(|word| format!(" {}", text::quoted(word)));
        let mut process = self.spawn(&(self.job.run.clone() + &String::from_iter(words)), env)?;
        process.wait_for(limit, |process| process.status().is_some());
        self.finish(process)
    }

    /// Where the copy has `relative`, under its root or its solution's folder.
    pub fn find(&self, relative: &str) -> Option<PathBuf> {
        let mut found = self
            .places()
            .ok()?
            .into_iter()
            .filter_map(|place| tree::find(&place, relative));
        found.find_map(|path| tree::file_inside(&path, &self.job.scratch))
    }

    pub fn read(&self, relative: &str) -> Option<String> {
        text::read(&self.find(relative)?, 16).ok()
    }

    /// Puts a file wherever the submission might look for it.
    pub fn plant(&self, relative: &str, content: &str) -> io::Result<()> {
        for place in self.places()? {
            let path = tree::find(&place, relative).unwrap_or(place.join(relative));
            let existing = path
                .ancestors()
                .skip(1)
                .find_map(|folder| folder.canonicalize().ok());
            if existing.is_some_and(|folder| folder.starts_with(&self.job.scratch)) {
                fs::create_dir_all(path.with_file_name(""))?;
                // Removed rather than overwritten, in case it is a link. Usually it is not there.
                let _ = fs::remove_file(&path);
                fs::File::create_new(&path)?.write_all(content.as_bytes())?;
            }
        }
        Ok(())
    }

    /// The output kept since the last call, and each file written so far, with its name.
    /// The last item is an error when there was too much to read.
    pub fn written(&self) -> Vec<Result<(String, String), Stop>> {
        let outputs = std::mem::take(&mut *self.outputs.lock().expect("no panic"));
        let mut written = Vec::new();
        for output in &outputs {
            written.push(Ok(("stdout".into(), output.stdout.clone())));
            written.push(Ok(("stderr".into(), output.stderr.clone())));
        }
        if let Err(cause) = self.written_files(&mut written) {
            written.push(Err(Stop::Blocked(format!(
                "its files cannot all be searched: {cause}"
            ))));
        }
        if outputs.iter().any(|output| output.flooded) {
            written.push(Err(Stop::Blocked(format!(
                "it floods its output: over {MAX_OUTPUT_MIB} MiB cannot be searched"
            ))));
        }
        written
    }

    fn written_files(&self, written: &mut Vec<Result<(String, String), Stop>>) -> io::Result<()> {
        let Some((cell, made)) = self.cell.get() else {
            return Ok(());
        };
        let mut allowance = MAX_WRITTEN_MIB << 20;
        for root in [cell, &self.job.scratch.join("shared")]
            .into_iter()
            .filter(|root| root.exists())
        {
            for tree::Entry { path, about } in tree::walk(root, |_| true)? {
                if about.is_file() && (about.ctime(), about.ctime_nsec()) >= *made {
                    let left = allowance.checked_sub(about.len());
                    allowance = left.ok_or(io::Error::other(format!(
                        "it wrote over {MAX_WRITTEN_MIB} MiB"
                    )))?;
                    // A shared file may be another check's, and gone by now.
                    let bytes = fs::read(root.join(&path)).unwrap_or_default();
                    let name = as_seen(&path);
                    written.push(Ok((
                        format!("the file {name}"),
                        format!("{name}\n{}", String::from_utf8_lossy(&bytes)),
                    )));
                }
            }
        }
        Ok(())
    }

    fn places(&self) -> io::Result<Vec<PathBuf>> {
        let app = self.cell()?.join("app");
        Ok(vec![
            app.join(&self.job.folder),
            app.join(start::solution_folder(&app)),
            app,
        ])
    }

    fn cell(&self) -> io::Result<&PathBuf> {
        if let Some((cell, _)) = self.cell.get() {
            return Ok(cell);
        }
        let mut cell = self
            .job
            .scratch
            .join(format!("run-{}", Random::fresh().hex()));
        if self.job.pinned.load(SeqCst) {
            cell.set_file_name("copy");
            fs::remove_dir_all(&cell)?;
        }
        tree::copy_all(&self.job.scratch.join("master"), &cell)?;
        fs::write(cell.join("made"), "")?;
        let made = cell.join("made").metadata()?;
        let cell = &self
            .cell
            .get_or_init(|| (cell, (made.ctime(), made.ctime_nsec())))
            .0;
        self.remove_earlier_output()?;
        Ok(cell)
    }

    /// A receipt or a patch that was there before a run is no evidence of that run.
    pub fn remove_earlier_output(&self) -> io::Result<()> {
        for name in ["receipt", "patch", "scorecard"] {
            while let Some(path) = self.job.settings.get(name).and_then(|path| self.find(path)) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// A path in a cell, as the submission would write it.
fn as_seen(path: &std::path::Path) -> String {
    let path = path.to_string_lossy();
    match path.splitn(3, '/').collect::<Vec<_>>()[..] {
        ["tmp", _, rest] => format!("$TMPDIR/{rest}"),
        ["home", ..] => path.replacen("home", "~", 1),
        _ => path.replacen("app/", "", 1),
    }
}
