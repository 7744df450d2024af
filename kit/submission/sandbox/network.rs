//! The network of a build in the sandbox. A check has only a loopback.

use super::{TRIAL_TIME, environment::PATH};
use crate::{process::Process, scratch::Scratch};
use std::{fs, process::Command, sync::LazyLock};

/// Runs the arguments after the first in a network of their own, from which slirp4netns leads out.
/// The first is a fresh folder, in which each side tells the other when it is ready.
pub const WITH_A_WAY_OUT: &str = include_str!("way_out.sh");
const ON_LOOPBACK: &str =
    "If your proxy or mirror is on this machine's loopback, give --build-network host.";

/// Why a build can be given no way out here, if it cannot.
static OBSTACLE: LazyLock<Option<String>> = LazyLock::new(|| try_a_way_out().err());

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuildNetwork {
    /// It reaches other machines, but not this one's loopback or abstract sockets.
    Private,
    Host,
    None,
}

impl BuildNetwork {
    /// What a build gets when this is asked for. It never gets more.
    pub fn given(self) -> BuildNetwork {
        match self {
            BuildNetwork::Private if OBSTACLE.is_some() => BuildNetwork::None,
            asked => asked,
        }
    }

    /// For the reviewer, when a build could not fetch something.
    pub fn advice(self) -> String {
        match (self, self.given()) {
            (BuildNetwork::None, _) => "The build had no network, as --build-network asked.".into(),
            (_, BuildNetwork::None) => format!(
                "The build had no network, because slirp4netns does not work here ({}). \
                Install it, as with apt install slirp4netns, or see \"The build's network\" in docs/sandbox.md.",
                OBSTACLE.as_deref().unwrap_or_default()
            ),
            (_, BuildNetwork::Private) => ON_LOOPBACK.into(),
            (_, BuildNetwork::Host) => "Check this machine's network.".into(),
        }
    }
}

fn try_a_way_out() -> Result<(), String> {
    let folder = Scratch::new()?;
    let mut trial = Command::new("/bin/sh");
    trial.env("PATH", &*PATH).args(["-c", WITH_A_WAY_OUT, "sh"]);
    trial.arg(&folder.path);
    trial.args(["grep", "-q", "tap0", "/proc/net/route"]);
    let output = Process::run(&mut trial, TRIAL_TIME).map_err(|cause| cause.to_string())?;
    if output.code() == Some(0) {
        return Ok(());
    }
    let said = fs::read_to_string(folder.path.join("log")).unwrap_or_default() + &output.stderr;
    Err(crate::text::clip(&said.trim().replace('\n', "; "), 300))
}
