//! How a stranger's command is launched: with a small environment, and in bubblewrap if we can.
//!
//! Two layers. The grader runs each check again inside `outer`, which has only a loopback. There
//! the submission runs in `inner`, which shares that loopback and sees little of the machine.

mod descriptors;
mod environment;
mod limits;
mod tools;
mod view;

pub use environment::crate_caches;
pub use limits::missing_limit;

use crate::process::Process;
use descriptors::closing_shell;
use environment::{PATH, cargo_home};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, process::Command, time::Duration};
use view::View;

const LOCAL_TOOLS: &str = r#"PATH="$HOME/.venv/bin:$HOME/.local/bin:$PWD/node_modules/.bin:$PATH""#;
/// Where every copy appears inside, so that a path compiled into a program stays true.
const INSIDE: &str = "/takehome/copy";
/// The variable in which `outer` hands on `MACHINE`, so that a run works it out only once.
const VIEW_VARIABLE: &str = "TAKEHOME_VIEW";
/// Linux refuses a variable of 128 KiB.
const MAX_VARIABLE_BYTES: usize = 100_000;
/// Reads 1 where AppArmor keeps user namespaces from ordinary programs.
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/// Lets one bubblewrap start, but not a second inside it.
const APPARMOR_PROFILE: &str = "/etc/apparmor.d/bwrap-userns-restrict";
/// What bubblewrap says when AppArmor stops it.
const APPARMOR_SIGNS: [&str; 3] = [
    "rtm_newaddr",
    "uid map: permission denied",
    "no permissions to create",
];
const APPARMOR_ADVICE: &str = "; AppArmor refuses it on Ubuntu 24.04 and later, and \"Ubuntu\" in docs/sandbox.md has the remedy";

/// What every submission sees of this machine.
static MACHINE: LazyLock<View> = LazyLock::new(|| {
    let handed_on = env::var(VIEW_VARIABLE).unwrap_or_default();
    let handed_on = serde_json::from_str(&handed_on).unwrap_or_default();
    View::from_json(&handed_on).unwrap_or_else(tools::survey)
});

/// A signal that we were started ignoring stays ignored in our children, unless `env` resets it.
static CAN_RESET_SIGNALS: LazyLock<bool> = LazyLock::new(|| {
    let trial = Command::new("/usr/bin/env")
        .args(["--default-signal", "true"])
        .output();
    trial.is_ok_and(|output| output.status.success())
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
        fs::create_dir_all(&tmp)?;
        let seen = if self.enabled {
            Path::new(INSIDE)
        } else {
            launch.work_dir
        };
        let mut command = closing_shell(if self.enabled {
            // bubblewrap must outlive the gentle signals that go to the whole group.
            r#"trap '' INT TERM; exec bwrap "$@""#
        } else {
            r#"exec "$@""#
        })?;
        command
            .env_clear()
            .envs(environment::variables(launch.is_build));
        let home = seen.join("home");
        command.env("HOME", &home);
        command.envs([environment::maven_home(&home)]);
        if self.enabled {
            command.current_dir("/");
            self.inner(&mut command, launch, &tmp);
            command
                .arg("--chdir")
                .arg(seen.join("app").join(launch.folder));
        } else {
            command.current_dir(seen.join("app").join(launch.folder));
            command.env("TMPDIR", &tmp).env("CARGO_HOME", cargo_home());
        }
        if self.enabled || *CAN_RESET_SIGNALS {
            command.args(["/usr/bin/env", "--default-signal"]);
        }
        let limits = limits::script(self.enabled);
        command.args([
            "/bin/sh",
            "-c",
            &format!("{limits}; {LOCAL_TOOLS}; {}", launch.script),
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
        let mut view = MACHINE.clone();
        self.hidden.iter().for_each(|path| view.cover(path));
        self.lent.iter().for_each(|path| view.show(path));
        for place in ["/tmp", "/var/tmp", "/dev/shm"] {
            command
                .arg("--bind")
                .arg(tmp)
                .arg(view.mount_point(place.as_ref()));
        }
        view.mount(command);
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
    let view = MACHINE.to_json().to_string();
    if view.len() <= MAX_VARIABLE_BYTES {
        command.env(VIEW_VARIABLE, view);
    }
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
        Ok(output) => Err(refusal(output.text().trim())),
        Err(_) => Err("bubblewrap is not installed".into()),
    }
}

/// Why bubblewrap failed, from what it `said` and from how this system is set up.
fn refusal(said: &str) -> String {
    let is_restricted = fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|value| value.trim() == "1");
    let may_be_apparmor = is_restricted
        || Path::new(APPARMOR_PROFILE).exists()
        || crate::text::mentions(said, &APPARMOR_SIGNS);
    let advice = if may_be_apparmor { APPARMOR_ADVICE } else { "" };
    format!("bubblewrap does not work here ({said}{advice})")
}
