//! How a stranger's command is launched: with a small environment, and in bubblewrap if we can.
//!
//! Two layers. The grader runs each check again inside `outer`, which has only a loopback. There
//! the submission runs in `inner`, which shares that loopback and sees little of the machine.

use crate::process::Process;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, process::Command, time::Duration};

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap /run/systemd/resolve";
/// The variable that locates a toolchain, and its usual folder under the home.
const TOOLCHAINS: [(&str, &str); 7] = [
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("NVM_DIR", ".nvm"),
    ("RBENV_ROOT", ".rbenv"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("VOLTA_HOME", ".volta"),
    ("SDKMAN_DIR", ".sdkman"),
];
const PASSED: &str = "PYENV_VERSION RUSTUP_TOOLCHAIN JAVA_HOME GOROOT";
/// What a package manager needs to reach its registry.
const PASSED_TO_BUILD: &str = "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR PIP_CERT NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO";
/// No core dump, and no file over 1 GiB.
const LIMITS: &str = "ulimit -c 0; ulimit -f 2097152";
const LOCAL_TOOLS: &str = r#"PATH="$HOME/.venv/bin:$HOME/.local/bin:$PWD/node_modules/.bin:$PATH""#;
/// Where every copy appears inside, so that a path compiled into a program stays true.
const INSIDE: &str = "/takehome/copy";

/// A signal that we were started ignoring stays ignored in our children, unless `env` resets it.
static CAN_RESET_SIGNALS: LazyLock<bool> = LazyLock::new(|| {
    let trial = Command::new("/usr/bin/env")
        .args(["--default-signal", "true"])
        .output();
    trial.is_ok_and(|output| output.status.success())
});

/// Our `PATH`, with the real Python ahead of a version manager's shim. A shim can cost more than
/// the start that it leads to, and a grading has dozens of starts.
static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let path = env::var_os("PATH").unwrap_or_default();
    let first = env::split_paths(&path).find(|folder| folder.join("python3").is_file());
    let real = first
        .filter(|folder| folder.ends_with("shims"))
        .and_then(|shims| {
            let mut python = Command::new(shims.join("python3"));
            python
                .args(["-I", "-c", "import sys; print(sys.executable)"])
                .current_dir("/");
            let printed = String::from_utf8(python.output().ok()?.stdout).ok()?;
            Some(Path::new(printed.trim()).parent()?.to_owned())
        });
    env::join_paths(real.into_iter().chain(env::split_paths(&path))).unwrap_or(path)
});

#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub enabled: bool,
    /// Programs that `--run` or `--build` name, which may lie in the hidden home.
    pub lent: Vec<PathBuf>,
    /// Submissions and results, in case they lie in a folder that is shown.
    pub hidden: Vec<PathBuf>,
}

/// One command in a work folder, which holds `app`, `home` and `tmp`.
pub struct Launch<'a> {
    pub work_dir: &'a Path,
    pub folder: &'a str,
    pub script: &'a str,
    pub is_build: bool,
}

impl Sandbox {
    pub fn command(&self, launch: &Launch) -> std::io::Result<Command> {
        // Fresh each time: bubblewrap makes mount points here, where a link could have been left.
        let tmp = launch
            .work_dir
            .join("tmp")
            .join(crate::random::Random::fresh().hex());
        std::fs::create_dir_all(&tmp)?;
        let seen = if self.enabled {
            Path::new(INSIDE)
        } else {
            launch.work_dir
        };
        let mut command = Command::new("/bin/sh");
        command.env_clear().envs(environment(launch.is_build));
        command.env("HOME", seen.join("home"));
        if self.enabled {
            // bubblewrap must outlive the gentle signals that go to the whole group.
            command
                .args(["-c", r#"trap '' INT TERM; exec bwrap "$@""#, "sh"])
                .current_dir("/");
            self.inner(&mut command, launch, &tmp);
            command
                .arg("--chdir")
                .arg(seen.join("app").join(launch.folder));
        } else {
            command
                .args(["-c", r#"exec "$@""#, "sh"])
                .current_dir(seen.join("app").join(launch.folder));
            command.env("TMPDIR", &tmp).env("CARGO_HOME", cargo_home());
        }
        if self.enabled || *CAN_RESET_SIGNALS {
            command.args(["/usr/bin/env", "--default-signal"]);
        }
        command.args([
            "/bin/sh",
            "-c",
            &format!("{LIMITS}; {LOCAL_TOOLS}; {}", launch.script),
        ]);
        Ok(command)
    }

    fn inner(&self, command: &mut Command, launch: &Launch, tmp: &Path) {
        command.args([
            "--unshare-user",
            "--unshare-pid",
            "--unshare-ipc",
            "--cap-drop",
            "ALL",
        ]);
        command.args(["--dev", "/dev", "--proc", "/proc"]);
        if launch.is_build {
            // A check has already lost the terminal, in `outer`.
            command.args(["--new-session", "--die-with-parent"]);
        }
        for place in ["/tmp", "/var/tmp", "/dev/shm"] {
            command.arg("--bind").arg(tmp).arg(place);
        }
        let private = Vec::from_iter(
            [home(), env::temp_dir()]
                .into_iter()
                .chain(self.hidden.clone()),
        );
        let system = Vec::from_iter(SYSTEM.split(' ').map(PathBuf::from));
        for shown in [system, toolchain_folders(), self.lent.clone()] {
            for path in &shown {
                command.arg("--ro-bind-try").arg(path).arg(path);
            }
            let is_shown = |path: &&PathBuf| shown.iter().any(|folder| path.starts_with(folder));
            for path in private.iter().filter(is_shown).filter(|path| path.exists()) {
                let cover: &[&str] = if path.is_dir() {
                    &["--tmpfs"]
                } else {
                    &["--ro-bind", "/dev/null"]
                };
                command.args(cover).arg(path);
            }
        }
        for part in ["app", "home"] {
            command
                .arg("--bind")
                .arg(launch.work_dir.join(part))
                .arg(Path::new(INSIDE).join(part));
        }
        command
            .arg("--bind-try")
            .arg(launch.work_dir.with_file_name("shared"))
            .arg("/takehome/shared");
        command.args(["--remount-ro", "/"]);
    }
}

/// The start of a command line that runs the rest with a loopback of its own and no terminal.
pub fn outer() -> Command {
    let mut command = Command::new("bwrap");
    command.env("PATH", &*PATH);
    command.args([
        "--unshare-net",
        "--dev-bind",
        "/",
        "/",
        "--new-session",
        "--die-with-parent",
    ]);
    command
}

/// Tries both layers, since a kernel may allow one and not the other.
pub fn works() -> Result<(), String> {
    let mut trial = outer();
    trial.args([
        "bwrap",
        "--unshare-user",
        "--unshare-pid",
        "--ro-bind",
        "/",
        "/",
        "--proc",
        "/proc",
    ]);
    trial.args(["/usr/bin/env", "--default-signal", "true"]);
    match Process::run(&mut trial, Duration::from_secs(30)) {
        Ok(output) if output.code() == Some(0) => Ok(()),
        Ok(output) => Err(format!(
            "bubblewrap does not work here ({})",
            output.text().trim()
        )),
        Err(_) => Err("bubblewrap is not installed".into()),
    }
}

fn environment(is_build: bool) -> Vec<(&'static str, OsString)> {
    let names = PASSED
        .split(' ')
        .chain(PASSED_TO_BUILD.split(' ').filter(|_| is_build));
    let mut variables = Vec::from_iter(names.filter_map(|name| Some((name, env::var_os(name)?))));
    variables.push(("PATH", PATH.clone()));
    variables.extend(toolchains().map(|(name, folder)| (name, folder.into())));
    variables.extend([("LANG", "C.UTF-8".into()), ("PYTHONUNBUFFERED", "1".into())]);
    variables.push(("CARGO_NET_OFFLINE", (!is_build).to_string().into()));
    variables
}

fn toolchains() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let located = TOOLCHAINS.map(|(name, usual)| {
        (
            name,
            env::var_os(name).map_or(home().join(usual), PathBuf::from),
        )
    });
    located.into_iter().filter(|(_, folder)| folder.is_dir())
}

/// Toolchains, what is on `PATH` with the libraries beside it, and downloaded crates. Never
/// Cargo's home as a whole, which holds credentials.
fn toolchain_folders() -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(toolchains().map(|(_, folder)| folder));
    for bin in env::split_paths(&*PATH) {
        if bin.ends_with("bin") && bin.parent() != Some(&home()) {
            folders.extend(["lib", "pyvenv.cfg"].map(|beside| bin.with_file_name(beside)));
        }
        folders.push(bin);
    }
    folders.extend(crate_caches());
    let mut shown = Vec::from_iter(SYSTEM.split(' ').map(PathBuf::from));
    folders.retain(|folder| {
        let is_new = !shown
            .iter()
            .any(|earlier| folder.starts_with(earlier) && !home().starts_with(earlier));
        let is_wanted =
            is_new && folder.is_absolute() && folder.exists() && !home().starts_with(folder);
        shown.extend(is_wanted.then(|| folder.clone()));
        is_wanted
    });
    folders
}

pub fn crate_caches() -> [PathBuf; 2] {
    ["index", "cache"].map(|part| cargo_home().join("registry").join(part))
}

fn cargo_home() -> PathBuf {
    env::var_os("CARGO_HOME").map_or(home().join(".cargo"), PathBuf::from)
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or("/nonexistent".into())
}
