//! How a stranger's command is launched: with a small environment, and in bubblewrap.
//!
//! Two layers. The grader runs each check again inside `outer`, which has only a loopback. There
//! the submission runs in `inner`, which shares that loopback and sees little of the machine.

mod environment;
mod limits;
mod network;
mod tools;
mod user;
mod view;

pub use environment::crate_caches;
pub use limits::{Limits, Watch};
pub use network::BuildNetwork;
pub use tools::survey;
pub use view::View;

use super::{file_kind::is_bulky, tree};
use crate::process::{self, Process, closing_shell};
use crate::random::Random;
use environment::{LOCAL_TOOLS, PATH, TOOL_SETTINGS};
use std::os::unix::fs::lchown;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io, process::Command, time::Duration};

/// Where every copy appears inside, so that a path compiled into a program stays true.
const INSIDE: &str = "/takehome/copy";
const PACKET_INSIDE: &str = "/takehome/packet";
const OUTER: &str = "--unshare-net --dev-bind / / --new-session --die-with-parent";
const INNER: &str = "bwrap --unshare-pid --unshare-ipc --dev /dev --proc /proc";
/// For a command that does nothing, by which we learn what works here.
const TRIAL_TIME: Duration = Duration::from_secs(30);
const ON_A_REFUSAL: &str = "it needs the right to make namespaces, which a container may withhold, \
    as AppArmor does on Ubuntu 24.04 and later: docs/sandbox.md has the remedy for each";

/// Our children ignore a signal that we were started ignoring, unless GNU's `env` resets it.
static RESETS_SIGNALS: LazyLock<bool> = LazyLock::new(|| {
    const INT_AND_TERM: u64 = 1 << 1 | 1 << 14;
    user::own_mask("SigIgn:").is_some_and(|ignored| ignored & INT_AND_TERM != 0)
        && process::ask("/usr/bin/env --default-signal echo $0", "works") == "works"
});

#[derive(Clone, Debug)]
pub struct Sandbox {
    pub enabled: bool,
    /// What a submission sees of this machine.
    pub view: View,
    pub limits: Limits,
    pub build_network: BuildNetwork,
}

/// One command in a work folder, which holds `app`, `home` and `tmp`.
pub struct Launch<'a> {
    pub scratch: &'a Path,
    pub work_dir: &'a Path,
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

impl Sandbox {
    pub fn command(&self, launch: &Launch) -> io::Result<Command> {
        let own = match launch.role {
            Role::Judge { own, .. } => own,
            Role::Build | Role::Check => launch.work_dir,
        };
        // Fresh each time: bubblewrap makes mount points here, where a link could have been left.
        let tmp = own.join("tmp").join(Random::fresh().hex());
        fs::create_dir_all(&tmp)?;
        let mut command = if self.enabled {
            self.inner(launch, &own.join("home"), &tmp)?
        } else {
            unconfined(launch, &own.join("home"), &tmp)?
        };
        if launch.role == Role::Build {
            environment::add_for_build(&mut command, self.build_network == BuildNetwork::Host);
        }
        command.env(limits::OWNER, tree::name(launch.scratch));
        if *RESETS_SIGNALS {
            command.args(["/usr/bin/env", "--default-signal"]);
        }
        let limits = self.limits.script(self.enabled);
        let script = [&limits, LOCAL_TOOLS, TOOL_SETTINGS, launch.script].join("; ");
        command.args(["/bin/sh", "-c", &script]);
        Ok(command)
    }

    /// Lets the submission write to the file or folder that we have put at `path`.
    pub fn give_away(&self, path: &Path) -> io::Result<()> {
        if self.enabled && *user::IS_ROOT {
            lchown(path, Some(user::NOBODY), Some(user::NOBODY))?;
        }
        Ok(())
    }

    /// The same, for all that is in a folder. Nothing may be running there, since it could put a
    /// link in our way.
    pub fn give_all_away(&self, folder: &Path) -> io::Result<()> {
        if self.enabled && *user::IS_ROOT {
            for entry in tree::walk(folder, |_| true)? {
                self.give_away(&folder.join(entry.path))?;
            }
        }
        Ok(())
    }

    fn inner(&self, launch: &Launch, home: &Path, tmp: &Path) -> io::Result<Command> {
        self.give_away(tmp)?;
        // A check has its network from `outer`, where it has lost the terminal too.
        let network = (launch.role == Role::Build).then(|| self.build_network.given());
        let meeting_place = tmp.with_extension("network");
        let mut command = closing_shell(r#"exec "$@""#)?;
        if network == Some(BuildNetwork::Private) {
            fs::create_dir(&meeting_place)?;
            command = closing_shell(network::WITH_A_WAY_OUT)?;
            command.arg(&meeting_place);
        }
        command.current_dir("/").args(INNER.split(' '));
        if launch.role == Role::Build {
            command.args(["--new-session", "--die-with-parent"]);
        }
        command.args(["--dir", INSIDE, "--dir", "/var"]);
        self.view.mount(&mut command, tmp);
        mount_own(&mut command, launch, home)?;
        match (network, fs::canonicalize("/etc/resolv.conf")) {
            (Some(BuildNetwork::None), _) => _ = command.arg("--unshare-net"),
            (Some(BuildNetwork::Private), Ok(ours)) => {
                let private = meeting_place.join("resolv.conf");
                command.arg("--ro-bind").args([private, ours]);
            }
            _ => {}
        }
        command.args(["--remount-ro", "/", "--remount-ro", "/dev"]);

        let [home, app] = ["home", "app"].map(|part| Path::new(INSIDE).join(part));
        environment::set(&mut command, &home);
        if let Role::Judge { .. } = launch.role {
            command.env("SUBMISSION_DIR", app);
            command.arg("--chdir").arg(PACKET_INSIDE);
        } else {
            command.arg("--chdir").arg(app.join(launch.folder));
        }
        user::drop_rights(&mut command);
        Ok(command)
    }
}

/// The submission's own folders. Packages and build output are too large to copy for each check, so
/// they are mounted in their places, and all checks use them as one.
fn mount_own(command: &mut Command, launch: &Launch, home: &Path) -> io::Result<()> {
    let (scratch, work_dir, inside) = (launch.scratch, launch.work_dir, Path::new(INSIDE));
    let is_judge = matches!(launch.role, Role::Judge { .. });
    let bind = if is_judge { "--ro-bind" } else { "--bind" };
    command.arg("--bind").arg(home).arg(inside.join("home"));
    let app = work_dir.join("app");
    command.arg(bind).arg(app).arg(inside.join("app"));
    if let Role::Judge { packet, .. } = launch.role {
        command.arg("--ro-bind").arg(packet).arg(PACKET_INSIDE);
    }
    for part in shared_folders(scratch)? {
        // An earlier start in this copy may have put a link on the way there.
        let place = work_dir.join(&part);
        let is_in_place = place.canonicalize().is_ok_and(|real| real == place);
        if is_in_place && (part.starts_with("app") || !is_judge) {
            let shared = scratch.join("shared").join(&part);
            command.arg(bind).arg(shared).arg(inside.join(part));
        }
    }
    Ok(())
}

/// Their paths from the root of a work folder. There are none until the build has ended.
pub fn shared_folders(scratch: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = tree::walk(&scratch.join("shared"), |folder| !is_bulky(folder));
    let entries = tree::unless_absent(entries)?.unwrap_or_default();
    let paths = entries.into_iter().map(|entry| entry.path);
    Ok(paths.filter(|path| is_bulky(path)).collect())
}

fn unconfined(launch: &Launch, home: &Path, tmp: &Path) -> io::Result<Command> {
    let mut command = closing_shell(r#"exec "$@""#)?;
    environment::set(&mut command, home);
    command.env("TMPDIR", tmp);
    command.env("CARGO_HOME", environment::cargo_home());
    let app = launch.work_dir.join("app");
    match launch.role {
        Role::Judge { packet, .. } => command.current_dir(packet).env("SUBMISSION_DIR", app),
        Role::Build | Role::Check => command.current_dir(app.join(launch.folder)),
    };
    Ok(command)
}

/// The start of a command line that runs the rest with a loopback of its own and no terminal.
pub fn outer() -> Command {
    let mut command = Command::new("bwrap");
    command.env("PATH", &*PATH).args(OUTER.split(' '));
    command
}

/// Tries both layers, since a kernel may allow one and not the other. An error has its remedy.
pub fn works() -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("the sandbox needs Linux, so grade in a Linux virtual machine".into());
    }
    let mut trial = outer();
    trial.args(["bwrap", "--unshare-pid", "--ro-bind", "/", "/"]);
    trial.args(["--proc", "/proc", "--chdir", "/"]);
    user::drop_rights(&mut trial);
    match Process::run(trial.args(["/bin/sh", "-c", ":"]), TRIAL_TIME) {
        Ok(output) if output.code() == Some(0) => user::can_be_watched(),
        Ok(output) => Err(format!(
            "bubblewrap does not work here ({}); {ON_A_REFUSAL}",
            output.text().trim()
        )),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            Err("bubblewrap is not installed; install it, as with apt install bubblewrap".into())
        }
        Err(cause) => Err(format!("bubblewrap cannot be started: {cause}")),
    }
}
