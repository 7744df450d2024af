//! How a stranger's command is launched: with a small environment, and in bubblewrap.
//!
//! Two layers. The grader runs each check again inside `outer`, which has only a loopback. There
//! the submission runs in `inner`, which shares that loopback and sees little of the machine.

mod descriptors;
mod environment;
mod limits;
mod mounts;
mod network;
mod tools;
mod user;
mod view;
mod watch;

pub use environment::crate_caches;
pub use limits::Limits;
pub use mounts::Mounts;
pub use network::BuildNetwork;
pub use watch::Watch;

use super::tree;
use crate::{process::Process, random::Random};
use descriptors::closing_shell;
use environment::{PATH, cargo_home};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io, process::Command, time::Duration};
use view::View;

const LOCAL_TOOLS: &str = r#"PATH="$HOME/.venv/bin:$HOME/.local/bin:$PWD/node_modules/.bin:$PATH""#;
/// Where every copy appears inside, so that a path compiled into a program stays true.
const INSIDE: &str = "/takehome/copy";
const PACKET_INSIDE: &str = "/takehome/packet";
/// The variable in which `outer` hands on `MACHINE`, so that a run works it out only once.
const VIEW_VARIABLE: &str = "TAKEHOME_VIEW";
/// Linux refuses a variable of 128 KiB.
const MAX_VARIABLE_BYTES: usize = 100_000;
/// Reads 1 where AppArmor keeps user namespaces from ordinary programs.
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
/// Lets one bubblewrap start, but not a second inside it.
const APPARMOR_PROFILE: &str = "/etc/apparmor.d/bwrap-userns-restrict";
const ON_UBUNTU: &str = "AppArmor refuses it on Ubuntu 24.04 and later, and \"Ubuntu\" in docs/sandbox.md has the profile that allows it";

/// What every submission sees of this machine.
static MACHINE: LazyLock<View> = LazyLock::new(|| {
    let handed_on = env::var(VIEW_VARIABLE).unwrap_or_default();
    let handed_on = serde_json::from_str(&handed_on).unwrap_or_default();
    View::from_json(&handed_on).unwrap_or_else(tools::survey)
});

/// A signal that we were started ignoring stays ignored in our children, unless GNU's `env` resets it.
static RESETS_SIGNALS: LazyLock<bool> = LazyLock::new(|| {
    const INT_AND_TERM: u64 = 1 << 1 | 1 << 14;
    let mut trial = Command::new("/usr/bin/env");
    trial.args(["--default-signal", "true"]);
    user::own_mask("SigIgn:").is_some_and(|ignored| ignored & INT_AND_TERM != 0)
        && trial.output().is_ok_and(|output| output.status.success())
});

#[derive(Clone, Debug)]
pub struct Sandbox {
    pub enabled: bool,
    /// Programs that `--run` or `--build` name, which may lie in the hidden home.
    pub lent: Vec<PathBuf>,
    /// Submissions and results, in case they lie in a folder that is shown.
    pub hidden: Vec<PathBuf>,
    pub limits: Limits,
    pub build_network: BuildNetwork,
}

/// One command in a work folder, which holds `app`, `home` and `tmp`.
pub struct Launch<'a> {
    pub scratch: &'a Path,
    pub work_dir: &'a Path,
    pub mounts: &'a Mounts,
    pub folder: &'a str,
    pub script: &'a str,
    pub role: Role<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Build,
    Check,
    /// A script of the packet's, which runs in `packet` and may only read the submission's files.
    /// Its `home` and `tmp` are in `own`, where the submission cannot look.
    Judge {
        packet: &'a Path,
        own: &'a Path,
    },
}

impl Launch<'_> {
    /// The folder with its `home` and `tmp`.
    fn own_folder(&self) -> &Path {
        match self.role {
            Role::Judge { own, .. } => own,
            Role::Build | Role::Check => self.work_dir,
        }
    }
}

impl Sandbox {
    pub fn command(&self, launch: &Launch) -> io::Result<Command> {
        // Fresh each time: bubblewrap makes mount points here, where a link could have been left.
        let tmp = launch.own_folder().join("tmp").join(Random::fresh().hex());
        fs::create_dir_all(&tmp)?;
        let (mut command, seen) = if self.enabled {
            (self.inner(launch, &tmp)?, Path::new(INSIDE))
        } else {
            (closing_shell(r#"exec "$@""#)?, launch.own_folder())
        };
        let has_our_network = !self.enabled || self.build_network == BuildNetwork::Host;
        let variables = environment::variables(launch.role == Role::Build, has_our_network);
        let home = seen.join("home");
        command.env_clear().envs(variables).env("HOME", &home);
        command.envs([environment::maven_home(&home)]);
        command.env(watch::OWNER, launch.scratch.file_name().unwrap_or_default());
        let app = if self.enabled { seen } else { launch.work_dir }.join("app");
        let mut place = app.join(launch.folder);
        if let Role::Judge { packet, .. } = launch.role {
            command.env("SUBMISSION_DIR", app);
            place = if self.enabled {
                PACKET_INSIDE.into()
            } else {
                packet.into()
            };
        }
        if self.enabled {
            command.arg("--chdir").arg(place);
            user::drop_rights(&mut command);
        } else {
            command.current_dir(place);
            command.env("TMPDIR", &tmp).env("CARGO_HOME", cargo_home());
        }
        if *RESETS_SIGNALS {
            command.args(["/usr/bin/env", "--default-signal"]);
        }
        let limits = self.limits.script(self.enabled);
        let script = format!("{limits}; {LOCAL_TOOLS}; {}", launch.script);
        command.args(["/bin/sh", "-c", &script]);
        Ok(command)
    }

    /// Lets the submission write to the file or folder that we have put at `path`.
    pub fn give_away(&self, path: &Path) -> io::Result<()> {
        if self.enabled {
            user::give_away(path)
        } else {
            Ok(())
        }
    }

    /// The same, for all that is in a folder. Nothing may be running there, since it could put a
    /// link in our way.
    pub fn give_all_away(&self, folder: &Path) -> io::Result<()> {
        if self.enabled && *user::IS_ROOT {
            for entry in tree::walk(folder, |_| true)? {
                user::give_away(&folder.join(entry.path))?;
            }
        }
        Ok(())
    }

    pub fn can_layer(&self, scratch: &Path) -> bool {
        self.enabled && mounts::layers_work(&scratch.join("trial"))
    }

    /// Whether a build reaches other machines.
    pub fn gives_a_network(&self) -> bool {
        !self.enabled || self.build_network.given() != BuildNetwork::None
    }

    /// For the reviewer, when a build could not fetch something.
    pub fn network_advice(&self) -> String {
        let network = if self.enabled {
            self.build_network
        } else {
            BuildNetwork::Host
        };
        network.advice()
    }

    fn inner(&self, launch: &Launch, tmp: &Path) -> io::Result<Command> {
        user::give_away(tmp)?;
        // A check has its network from `outer`, where it has lost the terminal too.
        let network = (launch.role == Role::Build).then(|| self.build_network.given());
        let meeting_place = tmp.with_extension("network");
        let mut command = closing_shell(r#"exec "$@""#)?;
        if network == Some(BuildNetwork::Private) {
            fs::create_dir(&meeting_place)?;
            command = closing_shell(network::WITH_A_WAY_OUT)?;
            command.arg(&meeting_place);
        }
        command.current_dir("/").arg("bwrap");
        command.args([
            "--unshare-pid",
            "--unshare-ipc",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
        ]);
        if launch.role == Role::Build {
            command.args(["--new-session", "--die-with-parent"]);
        }
        self.mount(&mut command, launch, tmp)?;
        match (network, fs::canonicalize("/etc/resolv.conf")) {
            (Some(BuildNetwork::None), _) => _ = command.arg("--unshare-net"),
            (Some(BuildNetwork::Private), Ok(ours)) => {
                command
                    .arg("--ro-bind")
                    .args([meeting_place.join("resolv.conf"), ours]);
            }
            _ => {}
        }
        command.args(["--remount-ro", "/", "--remount-ro", "/dev"]);
        Ok(command)
    }

    fn mount(&self, command: &mut Command, launch: &Launch, tmp: &Path) -> io::Result<()> {
        let mut view = MACHINE.clone();
        self.hidden.iter().for_each(|path| view.cover(path));
        self.lent.iter().for_each(|path| view.show(path));
        command.args(["--dir", INSIDE, "--dir", "/var"]);
        for place in ["/tmp", "/var/tmp", "/dev/shm"] {
            command
                .arg("--bind")
                .arg(tmp)
                .arg(view.mount_point(place.as_ref()));
        }
        view.mount(command);
        let [home, app] = ["home", "app"].map(|part| Path::new(INSIDE).join(part));
        command
            .arg("--bind")
            .args([launch.own_folder().join("home"), home]);
        if let Role::Judge { packet, .. } = launch.role {
            command.arg("--ro-bind").arg(packet).arg(PACKET_INSIDE);
            command
                .arg("--ro-bind")
                .args([launch.work_dir.join("app"), app]);
        } else {
            command
                .arg("--bind")
                .args([launch.work_dir.join("app"), app]);
        }
        mounts::add(command, launch, tmp)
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

/// Tries both layers, since a kernel may allow one and not the other. An error has its remedy.
pub fn works() -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("the sandbox needs Linux, so grade in a Linux virtual machine".into());
    }
    let mut trial = outer();
    trial.args([
        "bwrap",
        "--unshare-pid",
        "--ro-bind",
        "/",
        "/",
        "--proc",
        "/proc",
        "--chdir",
        "/",
    ]);
    user::drop_rights(&mut trial);
    trial.args(["/bin/sh", "-c", ":"]);
    match Process::run(&mut trial, Duration::from_secs(30)) {
        Ok(output) if output.code() == Some(0) => {
            user::obstacle().map_or(Ok(()), |cause| Err(cause.into()))
        }
        Ok(output) => Err(refusal(output.text().trim())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            Err("bubblewrap is not installed; install it, as with apt install bubblewrap".into())
        }
        Err(cause) => Err(format!("bubblewrap cannot be started: {cause}")),
    }
}

/// What bubblewrap `said`, and the remedy that fits how this system is set up.
fn refusal(said: &str) -> String {
    let is_restricted = fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|value| value.trim() == "1");
    let remedy = if is_restricted || Path::new(APPARMOR_PROFILE).exists() {
        ON_UBUNTU
    } else {
        "it needs the right to make namespaces, which a container or AppArmor may withhold: see docs/sandbox.md"
    };
    format!("bubblewrap does not work here ({said}); {remedy}")
}
