//! A child process that cannot outlive us or fill our memory.
//!
//! Without `unsafe` we can neither catch a signal nor send one. So each child joins the process
//! group of a small shell, its keeper, which passes on the signals that we name and kills the
//! group when our end of its pipe closes, as it does however we die.

use crate::random::Random;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// `$0` is a variable in the child's environment, which finds those who left the group.
const KEEPER: &str = include_str!("keeper.sh");
const MARK_PREFIX: &str = "TAKEHOME_MARK_";
/// For each stream. What comes after is read and dropped.
pub const MAX_OUTPUT_MIB: usize = 4;
/// For buffers to be flushed after a signal, before the next and harder one.
const GRACE: Duration = Duration::from_secs(2);
/// The highest descriptor that every shell can name. Bash and BusyBox can name any.
const LAST_PORTABLE_DESCRIPTOR: u32 = 9;

pub struct Process {
    keeper: Child,
    child: Child,
    mark: String,
    streams: [Stream; 2],
}

/// What has come through a pipe. The thread that fills it has a share until the pipe closes.
type Stream = Arc<Mutex<Vec<u8>>>;

#[derive(Clone)]
pub struct Output {
    /// `None` while it runs, or when we had to end it.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
    pub flooded: bool,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Process> {
        let mark = format!("{MARK_PREFIX}{}", Random::fresh().hex());
        let mut keeper = shell(KEEPER);
        keeper.arg(&mark).process_group(0);
        keeper.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut keeper = keeper.stderr(Stdio::null()).spawn()?;
        // Its first line says that it now ignores the signals that it will send.
        keeper.stdout.take().expect("piped").read_exact(&mut [0])?;

        for (name, value) in env::vars_os() {
            if name.to_string_lossy().starts_with(MARK_PREFIX) {
                command.env(name, value);
            }
        }
        let ((stdout, to_stdout), (stderr, to_stderr)) = (open_stream()?, open_stream()?);
        command.env(&mark, "1").stdin(Stdio::null());
        command.stdout(to_stdout).stderr(to_stderr);
        let spawned = command.process_group(keeper.id() as i32).spawn();
        // The command would keep our copies of the writing ends open.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        // With no child the keeper has nothing to report.
        let child = spawned.inspect_err(|_| drop(keeper.wait()))?;
        Ok(Process {
            keeper,
            child,
            mark,
            streams: [stdout, stderr],
        })
    }

    /// Runs `command` to its end, or for `limit`.
    pub fn run(command: &mut Command, limit: Duration) -> io::Result<Output> {
        Ok(Process::spawn(command)?.end_within(limit))
    }

    pub fn end_within(mut self, limit: Duration) -> Output {
        self.wait_for(limit, |process| process.status().is_some());
        self.stop()
    }

    /// Like `wait_until`, but time that the process spent waiting for a processor is given back,
    /// up to five times `limit`. A busy machine is not the submission's fault.
    pub fn wait_for(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        let (start, mut left) = (Instant::now(), limit);
        while !wait_until(left, || done(self)) {
            left = (limit + self.starved().min(limit * 5)).saturating_sub(start.elapsed());
            if left.is_zero() {
                return false;
            }
        }
        true
    }

    /// The longest that one of its threads has waited for a processor, in all.
    pub fn starved(&self) -> Duration {
        let mut longest = 0;
        // A JVM does its work on other threads than the first.
        for thread in self.items("task") {
            let figures = about(&thread, "schedstat");
            let nanos = figures.split(' ').nth(1).unwrap_or_default();
            longest = longest.max(nanos.parse().unwrap_or(0));
        }
        Duration::from_nanos(longest)
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Whether the child has ended, and so has all that shared its output.
    pub fn has_ended(&mut self) -> bool {
        let is_closed = |stream| Arc::strong_count(stream) == 1;
        self.streams.iter().all(is_closed) && self.status().is_some()
    }

    pub fn signal(&mut self, name: &str) {
        // A keeper that cannot be told has been killed along with its group.
        let _ = writeln!(self.keeper.stdin.as_mut().expect("piped"), "{name}");
    }

    /// Gentle signals first, so that buffered output is seen.
    pub fn stop(mut self) -> Output {
        let status = self.status();
        for signal in ["INT", "TERM"] {
            if !wait_until(Duration::from_millis(5), || self.has_ended()) {
                self.signal(signal);
                self.wait_for(GRACE, Process::has_ended);
            }
        }
        Output {
            status,
            ..self.output()
        }
    }

    pub fn output(&mut self) -> Output {
        let status = self.status();
        let stdout = self.streams[0].lock().expect("no panic");
        let stderr = self.streams[1].lock().expect("no panic");
        Output {
            status,
            stdout: String::from_utf8_lossy(&stdout).into_owned(),
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
            flooded: stdout.len().max(stderr.len()) > MAX_OUTPUT_MIB << 20,
        }
    }

    pub fn group(&self) -> u32 {
        self.keeper.id()
    }

    /// What `/proc` has in this folder, such as `fd`, for the child and all that came from it.
    pub fn items(&self, folder: &str) -> Vec<PathBuf> {
        let (group, mut items) = (self.group().to_string(), Vec::new());
        for process in all() {
            let stat = about(&process, "stat");
            let (_, after_name) = stat.rsplit_once(')').unwrap_or_default();
            let is_in_group = after_name.split(' ').nth(3) == Some(&group);
            if is_in_group || about(&process, "environ").contains(&self.mark) {
                items.extend(listing(process.join(folder)));
            }
        }
        items
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the keeper's input, and it kills the rest. Errors mean "already gone".
        let _ = self.keeper.wait();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn open_stream() -> io::Result<(Stream, io::PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    let mut reader = fs::File::from(OwnedFd::from(reader));
    // So that a child who runs as another user can open it again, as `>/dev/stderr` does. Only on
    // Linux does a pipe have a mode, and only there does it matter.
    let _ = reader.set_permissions(fs::Permissions::from_mode(0o666));
    let stream = Stream::default();
    let kept = Arc::clone(&stream);
    thread::spawn(move || {
        let mut bytes = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = reader.read(&mut bytes) {
            let mut kept = kept.lock().expect("no panic");
            if kept.len() <= MAX_OUTPUT_MIB << 20 {
                kept.extend(&bytes[..count]);
            }
        }
    });
    Ok((stream, writer))
}

impl Output {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// How it ended and what it said, for a person.
    pub fn summary(&self) -> String {
        let ending = match (self.status, self.code()) {
            (_, Some(code)) => format!("exit {code}"),
            (Some(status), None) => format!("ended by {status}"),
            (None, None) => "still running".into(),
        };
        match crate::text::clip(self.text().trim(), 700).as_str() {
            "" => format!("{ending}, with no output"),
            _ if self.flooded => {
                format!("{ending}, after a flood of over {MAX_OUTPUT_MIB} MiB of output")
            }
            said => format!("{ending}, saying:\n{said}"),
        }
    }
}

/// The folder in `/proc` of each process. Empty on a system that has none.
pub fn all() -> Vec<PathBuf> {
    let mut folders = listing("/proc");
    folders.retain(|folder| number(folder).is_some());
    folders
}

/// A file in such a folder. Empty for a process that has ended.
pub fn about(process: impl AsRef<Path>, file: &str) -> String {
    let bytes = fs::read(process.as_ref().join(file)).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The word after `name`, on the line of such a file that starts with it.
pub fn field<'a>(text: &'a str, name: &str) -> &'a str {
    let rest = text.lines().find_map(|line| line.strip_prefix(name));
    rest.unwrap_or("").split_whitespace().next().unwrap_or("")
}

/// What can be seen in a folder that may go at any moment.
pub fn listing(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let items = fs::read_dir(folder).into_iter().flatten().flatten();
    items.map(|item| item.path()).collect()
}

fn number(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.parse().ok()
}

/// The descriptors above the three standard ones that were open when we were started.
pub fn inherited_descriptors() -> &'static [u32] {
    static INHERITED: OnceLock<Vec<u32>> = OnceLock::new();
    INHERITED.get_or_init(|| {
        let has_proc = Path::new("/proc/self/fd").exists();
        let mut paths = listing(if has_proc { "/proc/self/fd" } else { "/dev/fd" });
        // The listing had a descriptor of its own, which is closed by now.
        paths.retain(|path| path.symlink_metadata().is_ok());
        let numbers = paths.iter().filter_map(|path| number(path));
        numbers.filter(|&number| number > 2).collect()
    })
}

/// For a stranger's command: a shell that closes each of those, and then runs `script`.
/// We cannot close them without `unsafe`, and our command line may name them, as `<(...)` does.
pub fn closing_shell(script: &str) -> io::Result<Command> {
    let inherited = inherited_descriptors();
    let mut command = Command::new("/bin/sh");
    let is_high = |number: &&u32| **number > LAST_PORTABLE_DESCRIPTOR;
    if let Some(number) = inherited.iter().find(is_high) {
        if let Some(bash) = bash() {
            command = Command::new(bash);
        } else if !fs::read_link("/bin/sh").is_ok_and(|to| to.ends_with("busybox")) {
            return Err(io::Error::other(format!(
                "takehome was started with descriptor {number} open, and needs bash to close it"
            )));
        }
    }
    let closings = String::from_iter(inherited.iter().map(|number| format!("exec {number}>&-; ")));
    command.args(["-c", &(closings + script), "sh"]);
    Ok(command)
}

/// What a quick script of our own prints about `subject`, its `$0`. Empty if it cannot be started.
pub fn ask(script: &str, subject: impl AsRef<Path>) -> String {
    let output = shell(script).arg(subject.as_ref()).output();
    let printed = output.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&printed).trim().to_owned()
}

/// A script of our own, with no environment but `PATH`. The next argument becomes its `$0`.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command.env_clear().env("PATH", system_path());
    command
}

/// Our `PATH`, and the system's in case ours lacks the basic tools.
pub fn system_path() -> String {
    format!("/usr/bin:/bin:{}", env::var("PATH").unwrap_or_default())
}

/// Gives a command those of our variables that `names` lists.
pub fn pass_on(command: &mut Command, names: &str) {
    for name in names.split(' ') {
        command.envs(env::var_os(name).map(|value| (name, value)));
    }
}

pub fn bash() -> Option<PathBuf> {
    let folders = system_path();
    let mut paths = env::split_paths(&folders).map(|folder| folder.join("bash"));
    paths.find(|path| path.is_absolute() && path.is_file())
}

/// Polls `done`, less often as time passes. Returns whether it came true within `limit`.
pub fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() >= limit {
            return false;
        }
        let millis = start.elapsed().as_millis() as u64 / 5;
        thread::sleep(Duration::from_millis(millis.clamp(2, 40)));
    }
    true
}
