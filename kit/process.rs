//! A child process that cannot outlive us or fill our memory.
//!
//! Without `unsafe` we can neither catch a signal nor send one. So each child joins the process
//! group of a small shell, its keeper, which passes on the signals that we name and kills the
//! group when our end of its pipe closes, as it does however we die.

use crate::random::Random;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::{fs::PermissionsExt, process::CommandExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{env, fs};

/// `$0` is a variable in the child's environment, which finds those who left the group.
const KEEPER: &str = r#"
trap '' HUP INT TERM
echo
while read -r signal; do kill -s "$signal" 0; done
for round in 1 2 3 4 5; do
    marked=$(grep -ls "$0=" /proc/[0-9]*/environ)
    [ -n "$marked" ] || break
    for file in $marked; do pid=${file#/proc/}; kill -s KILL "${pid%/environ}"; done
done
kill -s KILL 0
"#;
const MARK_PREFIX: &str = "TAKEHOME_MARK_";
/// For each stream. What comes after is read and dropped.
pub const MAX_OUTPUT_MIB: usize = 4;
/// For buffers to be flushed after a signal, before the next and harder one.
const GRACE: Duration = Duration::from_secs(2);

pub struct Process {
    keeper: Child,
    child: Child,
    mark: String,
    streams: [Stream; 2],
}

struct Stream {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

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
        keeper
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut keeper = keeper.spawn()?;
        // Its first line says that it now ignores the signals that it will send.
        keeper.stdout.take().expect("piped").read_exact(&mut [0])?;

        let is_mark = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(MARK_PREFIX);
        command
            .envs(env::vars_os().filter(|(name, _)| is_mark(name)))
            .env(&mark, "1");
        let ((stdout, to_stdout), (stderr, to_stderr)) = (open_pipe()?, open_pipe()?);
        command
            .stdin(Stdio::null())
            .stdout(to_stdout)
            .stderr(to_stderr);
        let spawned = command.process_group(keeper.id() as i32).spawn();
        // The command would keep our copies of the writing ends open.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        // With no child the keeper has nothing to report.
        let child = spawned.inspect_err(|_| drop(keeper.wait()))?;
        Ok(Process {
            keeper,
            child,
            mark,
            streams: [stdout, stderr].map(Stream::collect),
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
    pub fn wait_for(
        &mut self,
        limit: Duration,
        mut done: impl FnMut(&mut Process) -> bool,
    ) -> bool {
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
        let nanos = |thread: fs::DirEntry| {
            let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            figures.split(' ').nth(1)?.parse().ok()
        };
        // A JVM does its work on other threads than the first.
        let members = self.members().into_iter();
        let threads = members.flat_map(|pid| fs::read_dir(format!("/proc/{pid}/task")));
        Duration::from_nanos(
            threads
                .flatten()
                .flatten()
                .filter_map(nanos)
                .max()
                .unwrap_or(0),
        )
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Whether the child has ended, and so has all that shared its output.
    pub fn has_ended(&mut self) -> bool {
        self.status().is_some()
            && self
                .streams
                .iter()
                .all(|stream| stream.reader.is_finished())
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
        let kept = self
            .streams
            .each_ref()
            .map(|stream| stream.kept.lock().expect("no panic"));
        let flooded = kept.iter().any(|bytes| bytes.len() > MAX_OUTPUT_MIB << 20);
        let [stdout, stderr] = kept.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Output {
            status,
            stdout,
            stderr,
            flooded,
        }
    }

    pub fn group(&self) -> u32 {
        self.keeper.id()
    }

    /// The ids of the child and of all that came from it. Empty without `/proc`.
    pub fn members(&self) -> Vec<String> {
        let items = fs::read_dir("/proc").into_iter().flatten().flatten();
        let names = items.filter_map(|item| item.file_name().into_string().ok());
        names
            .filter(|name| name.parse::<u32>().is_ok() && self.includes(name))
            .collect()
    }

    fn includes(&self, pid: &str) -> bool {
        let read = |file| fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let stat = String::from_utf8_lossy(&read("stat")).into_owned();
        let group = stat
            .rsplit(')')
            .next()
            .and_then(|rest| rest.split(' ').nth(3));
        group == Some(&self.group().to_string())
            || String::from_utf8_lossy(&read("environ")).contains(&self.mark)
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

/// A child that runs as another user can open this again, as `>/dev/stderr` does.
fn open_pipe() -> io::Result<(fs::File, io::PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    let reader = fs::File::from(OwnedFd::from(reader));
    // Only on Linux does a pipe have a mode, and only there does it matter.
    let _ = reader.set_permissions(fs::Permissions::from_mode(0o666));
    Ok((reader, writer))
}

impl Stream {
    fn collect(mut pipe: impl Read + Send + 'static) -> Stream {
        let kept = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&kept);
        let reader = thread::spawn(move || {
            let mut bytes = vec![0; 64 * 1024];
            while let Ok(count @ 1..) = pipe.read(&mut bytes) {
                let mut sink = sink.lock().expect("no panic");
                if sink.len() <= MAX_OUTPUT_MIB << 20 {
                    sink.extend(&bytes[..count]);
                }
            }
        });
        Stream { kept, reader }
    }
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

/// The descriptors above the three standard ones that were open when we were started.
pub fn inherited_descriptors() -> &'static [u32] {
    static INHERITED: OnceLock<Vec<u32>> = OnceLock::new();
    INHERITED.get_or_init(|| {
        let listing = fs::read_dir("/proc/self/fd").or_else(|_| fs::read_dir("/dev/fd"));
        let mut paths = Vec::from_iter(
            listing
                .into_iter()
                .flatten()
                .flatten()
                .map(|item| item.path()),
        );
        // The listing had a descriptor of its own, which is closed by now.
        paths.retain(|path| path.symlink_metadata().is_ok());
        let numbers = paths
            .iter()
            .filter_map(|path| path.file_name()?.to_str()?.parse().ok());
        numbers.filter(|&number| number > 2).collect()
    })
}

/// A script of our own, with no environment but `PATH`. The next argument becomes its `$0`.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script])
        .env_clear()
        .env("PATH", system_path());
    command
}

/// Our `PATH`, and the system's in case ours lacks the basic tools.
pub fn system_path() -> String {
    format!("/usr/bin:/bin:{}", env::var("PATH").unwrap_or_default())
}

/// Polls `done`, less often as time passes. Returns whether it came true within `limit`.
pub fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() >= limit {
            return false;
        }
        thread::sleep(
            (start.elapsed() / 5).clamp(Duration::from_millis(2), Duration::from_millis(40)),
        );
    }
    true
}
