//! A clean copy of the built submission, with its own home, and all that was written there.

use super::{
    Runnable, Site, Submission, copies, sandbox::Launch, sandbox::Role, start, tree, turns::Turn,
};
use crate::outcome::NotPassed;
use crate::process::{MAX_OUTPUT_MIB, Output, Process};
use crate::{parallel, random::Random, text};
use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// To start, or to exit.
pub const START_TIME: Duration = Duration::from_secs(10);
/// A command that has run this long is waiting for something, and is no longer starting.
const COMMANDS_TURN: Duration = Duration::from_secs(1);
/// All that one check will read of the files that a submission wrote.
const MAX_WRITTEN_MIB: u64 = 64;
/// Under the home folder.
const STDIN_FILE: &str = ".stdin";

/// Variables for the submission, on top of the few that every command gets.
pub type Env = Vec<(String, String)>;

pub struct WorkDir {
    pub submission: Arc<Submission>,
    path: PathBuf,
    /// No other check gets this copy while we hold it.
    _turn: Turn,
    /// The file system's own time when the copy was ready.
    made: (i64, i64),
    /// Of the processes that have been finished since `take_written` was last called.
    outputs: Vec<Output>,
    /// The files that we put there, which the submission did not write.
    planted: Vec<(PathBuf, String)>,
}

/// Output or a file, and its name for a person.
pub struct Written {
    pub place: String,
    pub text: String,
}

impl WorkDir {
    pub fn new(submission: &Arc<Submission>) -> io::Result<WorkDir> {
        let runnable = submission.runnable.as_ref();
        let runnable = runnable.ok_or(io::Error::other("it was not built"))?;
        let (path, turn) = runnable.copies.borrow(&submission.site)?;
        fs::write(path.join("made"), "")?;
        let made = path.join("made").metadata()?;
        Ok(WorkDir {
            submission: Arc::clone(submission),
            path,
            _turn: turn,
            made: (made.ctime(), made.ctime_nsec()),
            outputs: Vec::new(),
            planted: Vec::new(),
        })
    }

    pub fn runnable(&self) -> &Runnable {
        self.submission
            .runnable
            .as_ref()
            .expect("a copy is of what was built")
    }

    fn site(&self) -> &Site {
        &self.submission.site
    }

    /// No more programs start at once than there are cores, across the whole cohort.
    pub fn turn_to_start(&self) -> io::Result<Turn> {
        Turn::wait(&self.site().turns, parallel::cores())
    }

    pub fn spawn(&self, script: &str, env: &Env) -> io::Result<Process> {
        self.launch(Role::Check, script, env)
    }

    /// Starts a script of the packet's, with these files in its home folder.
    pub fn spawn_judge(
        &self,
        packet: &Path,
        script: &str,
        env: &Env,
        files: &[(&str, &str)],
    ) -> io::Result<Process> {
        let own = &self
            .site()
            .scratch
            .join("judges")
            .join(Random::fresh().hex());
        fs::create_dir_all(own.join("home"))?;
        for (name, text) in files {
            fs::write(own.join("home").join(name), text)?;
        }
        self.site().sandbox.give_all_away(own)?;
        self.launch(Role::Judge { packet, own }, script, env)
    }

    fn launch(&self, role: Role, script: &str, env: &Env) -> io::Result<Process> {
        let launch = Launch {
            scratch: &self.site().scratch,
            work_dir: &self.path,
            mounts: &self.runnable().copies.mounts,
            folder: &self.runnable().folder,
            script: &format!("{}; {script}", start::TOOL_SETTINGS),
            role,
        };
        let mut command = self.site().sandbox.command(&launch)?;
        Process::spawn(command.envs(env.iter().cloned()))
    }

    /// Whether a command that does nothing works here. If not, no miss is the submission's.
    pub fn can_start_anything(&self) -> Result<(), NotPassed> {
        let output = self.spawn(":", &Env::new())?.end_within(START_TIME);
        if output.code() == Some(0) {
            return Ok(());
        }
        let cause = format!("the sandbox could not be set up: {}", output.summary());
        Err(NotPassed::Trouble(cause))
    }

    /// Stops a process, and keeps its output for `take_written`.
    pub fn finish(&mut self, process: Process) -> Output {
        let output = process.stop();
        self.keep(output.clone());
        output
    }

    pub fn keep(&mut self, output: Output) {
        self.outputs.push(output);
    }

    /// Runs the submission as a command, with `arguments` appended. Also returns how long it took.
    pub fn run(
        &mut self,
        arguments: &[String],
        stdin: Option<&str>,
        env: &Env,
        limit: Duration,
    ) -> Result<(Output, Duration), NotPassed> {
        let mut script = self.runnable().run.clone();
        for argument in arguments {
            script += &format!(" {}", text::quoted(argument));
        }
        if let Some(stdin) = stdin {
            self.write_new(&self.path.join("home").join(STDIN_FILE), stdin)?;
            script = format!("exec <\"$HOME/{STDIN_FILE}\"; {script}");
        }
        let mut turn = Some(self.turn_to_start()?);
        let start = Instant::now();
        let mut process = self.spawn(&script, env)?;
        process.wait_for(limit, |process| {
            turn.take_if(|_| start.elapsed() > COMMANDS_TURN);
            process.status().is_some()
        });
        drop(turn);
        Ok((self.finish(process), start.elapsed()))
    }

    /// Where the copy has `relative`, under its root or its solution's folder.
    pub fn find(&self, relative: &str) -> Option<PathBuf> {
        let Site {
            mishaps, scratch, ..
        } = self.site();
        let find_in = |place: &PathBuf| mishaps.note(tree::find_file(place, relative, scratch))?;
        self.places().iter().find_map(find_in)
    }

    pub fn read(&self, relative: &str) -> Option<String> {
        self.site().mishaps.read(&self.find(relative)?, 16)
    }

    /// Puts a file wherever the submission might look for it.
    pub fn plant(&mut self, relative: &str, content: &str) -> io::Result<()> {
        for place in self.places() {
            let path = tree::find(&place, relative)?.unwrap_or(place.join(relative));
            self.write_new(&path, content)?;
        }
        Ok(())
    }

    /// From wherever the submission might have put it.
    pub fn remove(&self, relative: &str) -> io::Result<()> {
        while let Some(path) = self.find(relative) {
            fs::remove_file(path)?;
        }
        Ok(())
    }

    /// The output kept since the last call, and each file written so far. The second part says
    /// why that is not everything, if it is not.
    pub fn take_written(&mut self) -> (Vec<Written>, Result<(), String>) {
        let mut written = Vec::new();
        let mut is_whole = Ok(());
        for output in std::mem::take(&mut self.outputs) {
            if output.flooded {
                is_whole = Err(format!(
                    "it floods its output: over {MAX_OUTPUT_MIB} MiB cannot be searched"
                ));
            }
            for (place, text) in [("stdout", output.stdout), ("stderr", output.stderr)] {
                written.push(Written {
                    place: place.into(),
                    text,
                });
            }
        }
        if let Err(cause) = self.add_written_files(&mut written) {
            is_whole = Err(format!("its files cannot all be searched: {cause}"));
        }
        (written, is_whole)
    }

    fn add_written_files(&self, written: &mut Vec<Written>) -> io::Result<()> {
        let mut allowance = MAX_WRITTEN_MIB << 20;
        let shared = self.site().scratch.join("shared");
        for root in [&self.path, &shared]
            .into_iter()
            .filter(|root| root.exists())
        {
            for tree::TreeEntry { path, about } in tree::walk(root, |_| true)? {
                if !about.is_file() || (about.ctime(), about.ctime_nsec()) < self.made {
                    continue;
                }
                // A file that we have only just copied is as new, by the clock, as one that it wrote.
                let original = self.site().scratch.join("master").join(&path);
                let as_it_came = original
                    .symlink_metadata()
                    .ok()
                    .filter(fs::Metadata::is_file);
                if as_it_came
                    .as_ref()
                    .is_some_and(|as_it_came| copies::is_same(as_it_came, &about))
                {
                    continue;
                }
                if about.len() > allowance {
                    return Err(io::Error::other(format!(
                        "it wrote over {MAX_WRITTEN_MIB} MiB"
                    )));
                }
                allowance -= about.len();
                let bytes = match fs::read(root.join(&path)) {
                    // A shared file may be another check's, and gone by now.
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                    other => other?,
                };
                let file = (
                    root.join(&path),
                    String::from_utf8_lossy(&bytes).into_owned(),
                );
                if !self.planted.contains(&file) {
                    let name = as_seen(&path);
                    let is_small =
                        as_it_came.is_some_and(|about| about.len() <= MAX_WRITTEN_MIB << 20);
                    let before = if is_small {
                        fs::read(original)?
                    } else {
                        Vec::new()
                    };
                    let added = new_lines(&file.1, &String::from_utf8_lossy(&before));
                    written.push(Written {
                        place: format!("the file {name}"),
                        text: format!("{name}\n{added}"),
                    });
                }
            }
        }
        Ok(())
    }

    /// Writes nothing where a link of the submission's would lead out of the scratch folder.
    fn write_new(&mut self, path: &Path, content: &str) -> io::Result<()> {
        let Some(highest_new) = path
            .ancestors()
            .find(|path| path.with_file_name("").exists())
        else {
            return Ok(());
        };
        let existing = highest_new.with_file_name("").canonicalize()?;
        if !existing.starts_with(&self.site().scratch) {
            return Ok(());
        }
        fs::create_dir_all(path.with_file_name(""))?;
        // Removed rather than overwritten, in case it is a link. Usually it is not there.
        let _ = fs::remove_file(path);
        fs::File::create_new(path)?.write_all(content.as_bytes())?;
        for made in path
            .ancestors()
            .take_while(|made| made.starts_with(highest_new))
        {
            self.site().sandbox.give_away(made)?;
        }
        self.planted.push((path.to_owned(), content.to_owned()));
        Ok(())
    }

    fn places(&self) -> [PathBuf; 3] {
        let app = self.path.join("app");
        let solution = self.site().mishaps.note(start::solution_folder(&app));
        [
            app.join(&self.runnable().folder),
            app.join(solution.unwrap_or_default()),
            app,
        ]
    }
}

/// What a program has added to a file that it was handed in with.
fn new_lines(text: &str, before: &str) -> String {
    let old: HashSet<&str> = before.split_inclusive('\n').collect();
    text.split_inclusive('\n')
        .filter(|line| !old.contains(line))
        .collect()
}

/// A path in a work folder, as the submission would write it.
fn as_seen(path: &Path) -> String {
    let path = path.to_string_lossy();
    match path.splitn(3, '/').collect::<Vec<_>>()[..] {
        ["tmp", _, rest] => format!("$TMPDIR/{rest}"),
        ["home", ..] => path.replacen("home", "~", 1),
        _ => path.replacen("app/", "", 1),
    }
}
