//! A clean copy of the built submission, with its own home, and all that was written there.

use super::sandbox::{Launch, Role};
use super::{Document, Runnable, Site, Submission, copies, file_kind, tree, turns::Turn};
use crate::outcome::NotPassed;
use crate::process::{MAX_OUTPUT_MIB, Output, Process};
use crate::{parallel, random::Random, text};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{collections::HashSet, fs, sync::Arc};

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
    /// What its processes have said since `take_written` was last called.
    pub outputs: Vec<Output>,
    /// The files that we put there, which the submission did not write.
    planted: Vec<(PathBuf, String)>,
}

impl WorkDir {
    pub fn new(submission: &Arc<Submission>) -> io::Result<WorkDir> {
        let (path, turn) = copies::borrow(&submission.site)?;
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
        let built = self.submission.runnable.as_ref();
        built.expect("a copy is of what was built")
    }

    fn site(&self) -> &Site {
        &self.submission.site
    }

    /// No more programs start at once than there are cores, across the whole cohort.
    pub fn turn_to_start(&self) -> io::Result<Turn> {
        Turn::wait(&self.site().run_folder, parallel::cores())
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
        let judges = self.site().scratch.join("judges");
        let own = &judges.join(Random::fresh().hex());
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
            folder: &self.runnable().folder,
            script,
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
        self.outputs.push(output.clone());
        output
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
        let site = self.site();
        let find_in =
            |place: &PathBuf| site.note(tree::find_file(place, relative, &site.scratch))?;
        self.places().iter().find_map(find_in)
    }

    pub fn read(&self, relative: &str) -> Option<String> {
        self.site().read(&self.find(relative)?, 16)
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

    /// The output kept since the last call, and each file written so far, under names for a person.
    /// The second part says why that is not everything, if it is not.
    pub fn take_written(&mut self) -> (Vec<Document>, Result<(), String>) {
        let (mut written, mut is_whole) = (Vec::new(), Ok(()));
        for output in std::mem::take(&mut self.outputs) {
            if output.flooded {
                is_whole = Err(format!(
                    "it floods its output: over {MAX_OUTPUT_MIB} MiB cannot be searched"
                ));
            }
            for (place, text) in [("stdout", output.stdout), ("stderr", output.stderr)] {
                let path = place.into();
                written.push(Document { path, text });
            }
        }
        if let Err(cause) = self.add_written_files(&mut written) {
            is_whole = Err(format!("its files cannot all be searched: {cause}"));
        }
        (written, is_whole)
    }

    fn add_written_files(&self, written: &mut Vec<Document>) -> io::Result<()> {
        let mut total_bytes = 0;
        let shared = self.site().scratch.join("shared");
        fs::create_dir_all(&shared)?;
        for root in [&self.path, &shared] {
            for tree::TreeEntry { path, about } in tree::walk(root, |_| true)? {
                let original = self.site().scratch.join("master").join(&path);
                if !self.is_written(&about, &original) {
                    continue;
                }
                total_bytes += about.len();
                if total_bytes > MAX_WRITTEN_MIB << 20 {
                    let cause = format!("it wrote over {MAX_WRITTEN_MIB} MiB");
                    return Err(io::Error::other(cause));
                }
                // A shared file may be another check's, and gone by now.
                let Some(bytes) = tree::unless_absent(fs::read(root.join(&path)))? else {
                    continue;
                };
                let text = String::from_utf8_lossy(&bytes);
                if !self.planted.contains(&(root.join(&path), text.to_string())) {
                    let name = as_seen(&path);
                    written.push(Document {
                        path: format!("the file {name}"),
                        text: format!("{name}\n{}", new_lines(&text, &original)?),
                    });
                }
            }
        }
        Ok(())
    }

    /// A file that we have only just copied is as new, by the clock, as one that it wrote.
    fn is_written(&self, about: &fs::Metadata, original: &Path) -> bool {
        let is_new = about.is_file() && (about.ctime(), about.ctime_nsec()) >= self.made;
        is_new && !fs::symlink_metadata(original).is_ok_and(|was| copies::is_same(&was, about))
    }

    /// Writes nothing where a link of the submission's would lead out of the scratch folder.
    fn write_new(&mut self, path: &Path, content: &str) -> io::Result<()> {
        let mut missing = Vec::from_iter(path.ancestors().skip(1).take_while(|up| !up.exists()));
        let highest_new = missing.last().unwrap_or(&path);
        let existing = highest_new.with_file_name("").canonicalize()?;
        if !existing.starts_with(&self.site().scratch) {
            return Ok(());
        }
        while let Some(folder) = missing.pop() {
            fs::create_dir(folder)?;
            self.site().sandbox.give_away(folder)?;
        }
        // Removed rather than overwritten, in case it is a link. Usually it is not there.
        let _ = fs::remove_file(path);
        fs::File::create_new(path)?.write_all(content.as_bytes())?;
        self.planted.push((path.to_owned(), content.to_owned()));
        self.site().sandbox.give_away(path)
    }

    fn places(&self) -> [PathBuf; 3] {
        let app = self.path.join("app");
        let solution = self.site().note(file_kind::solution_folder(&app));
        let solution = app.join(solution.unwrap_or_default());
        [app.join(&self.runnable().folder), solution, app]
    }
}

/// What a program has added to a file that it was handed in with.
fn new_lines(text: &str, original: &Path) -> io::Result<String> {
    let is_small = |about: fs::Metadata| about.is_file() && about.len() <= MAX_WRITTEN_MIB << 20;
    if !original.symlink_metadata().is_ok_and(is_small) {
        return Ok(text.into());
    }
    let before = String::from_utf8_lossy(&fs::read(original)?).into_owned();
    let old: HashSet<&str> = before.split_inclusive('\n').collect();
    let lines = text.split_inclusive('\n');
    Ok(lines.filter(|line| !old.contains(line)).collect())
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
