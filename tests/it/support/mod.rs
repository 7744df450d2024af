//! Folders, commands and waiting.

pub mod mock;
pub mod server;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};
use std::{fmt, fs, net::TcpListener, thread};

pub const TAKEHOME: &str = env!("CARGO_BIN_EXE_takehome");
pub const PROXY: &str = env!("CARGO_BIN_EXE_quote-proxy");
/// Far beyond any honest wait: it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);
pub const QUOTED_TAKEHOME: Quoted<&str> = Quoted(TAKEHOME);

/// Shows a path as one word for a shell.
pub struct Quoted<P>(pub P);

impl<P: AsRef<Path>> fmt::Display for Quoted<P> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = self.0.as_ref().to_string_lossy();
        write!(out, "'{}'", path.replace('\'', r"'\''"))
    }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A fresh folder, removed with its owner.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new() -> Folder {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "takehome-test-{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, SeqCst)
        );
        let path = std::env::temp_dir().canonicalize().unwrap().join(name);
        fs::create_dir(&path).unwrap();
        Folder(path)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Folder {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let items = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = items
            .map(|item| item.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Copies a folder or a file of the repository here.
    pub fn copy(&self, source: &str, name: &str) -> &Folder {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        run(Command::new("cp")
            .arg("-R")
            .arg(repository(source))
            .arg(self.path(name)))
        .exits(0);
        self
    }

    /// Replaces text that stands in the file exactly once.
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Folder {
        let text = self.read(name);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {name}");
        self.write(name, text.replace(old, new))
    }

    /// `program`, to be run here with no settings but `variables`.
    pub fn command(&self, program: &str, variables: &[(&str, &str)]) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(variables.iter().copied());
        command
    }

    /// What the tests grade is our own code, so it may run where there is no sandbox.
    pub fn takehome(&self, words: &[&str]) -> Ran {
        let mut words = words.to_vec();
        if words.first() == Some(&"grade") {
            words.splice(1..1, ["--sandbox", "auto"]);
        }
        run(Command::new(TAKEHOME).current_dir(&self.0).args(words))
    }

    /// A script that must succeed.
    pub fn sh(&self, script: &str) -> Ran {
        run(Command::new("sh")
            .current_dir(&self.0)
            .args(["-ec", script]))
        .exits(0)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // A leftover temporary folder is no reason to fail a test.
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran {
        code: output.status.code(),
        stdout,
        stderr,
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Ran {
        assert!(
            self.text().contains(words),
            "{words:?} is not in:\n{}",
            self.text()
        );
        self
    }

    pub fn text(&self) -> String {
        self.stdout.clone() + &self.stderr
    }

    pub fn results(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
        .collect()
}

#[track_caller]
pub fn wait_for(what: &str, mut is_true: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_true() {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

static MACHINE: RwLock<()> = RwLock::new(());

/// Held by the tests that fill every core, so that they do not starve each other.
pub fn whole_machine() -> RwLockWriteGuard<'static, ()> {
    MACHINE.write().unwrap_or_else(PoisonError::into_inner)
}

/// Held by the tests that can run beside each other, but not beside one that fills every core.
pub fn share_of_machine() -> RwLockReadGuard<'static, ()> {
    MACHINE.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn dead_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// `work` on `count` threads at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let work = &work;
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count)
            .map(|index| scope.spawn(move || work(index)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
