//! The flags that `grade` and `verify` share, checked before anything is run.

use super::{Quit, args::Args};
use crate::grading::{Options, copy_packet, machine, machine::Machine};
use crate::packet::{Packet, files::HIDDEN};
use crate::submission::sandbox::{self, BuildNetwork, Limits, Sandbox};
use crate::{parallel, random::Random, text};
use std::fs;

/// The flags that a repeat of one row needs again.
const REPEATED: [&str; 10] = [
    "--packet",
    "--rubric",
    "--run",
    "--build",
    "--sandbox",
    "--build-network",
    "--max-memory",
    "--max-disk",
    "--access-log",
    "--name",
];

/// How many of `count` submissions are graded at once.
pub fn jobs(args: &Args, count: usize) -> Result<usize, Quit> {
    let given = args.number("--jobs", 1..=256)?;
    let jobs = given.unwrap_or(3 * parallel::cores());
    Ok(jobs.min(count).min(machine::room_for_checks()).max(1))
}

pub fn read(args: &Args, packet: Packet, jobs: usize, is_sandboxed: bool) -> Result<Options, Quit> {
    let mut flags = Vec::new();
    for flag in REPEATED {
        flags.extend(args.get(flag).map(|value| (flag.into(), value.into())));
    }
    let machine = Machine::watch().map_err(Quit::Trouble)?;
    let uncopied = |cause| Quit::Trouble(format!("cannot copy the packet: {cause}"));
    copy_packet(&packet, &machine.folder.path).map_err(uncopied)?;
    let mut view = is_sandboxed.then(sandbox::survey).unwrap_or_default();
    let mut left_out = Vec::new();
    if let Some(Ok(folder)) = packet.files.folder.as_ref().map(fs::canonicalize) {
        // It holds the answer. It may itself be graded, and its `hidden` may be a link.
        if packet.files.hidden_checks.is_some() {
            left_out.push(folder.join(HIDDEN));
            view.cover(&folder.join(HIDDEN));
        }
        view.cover(&folder);
    }
    let seed = args.number("--seed", 0..=u64::MAX)?;
    Ok(Options {
        seed: seed.unwrap_or(Random::fresh().below(1_000_000)),
        threads: (machine::room_for_checks().min(10 * parallel::cores()) / jobs).clamp(1, 8),
        machine,
        sandbox: Sandbox {
            enabled: is_sandboxed,
            view,
            limits: limits(args)?,
            build_network: build_network(args, is_sandboxed)?,
        },
        left_out,
        is_packet_assumed: false,
        access_log: None,
        wants_access_log: false,
        only: None,
        wanted_digest: None,
        packet: packet.into(),
        flags,
    })
}

fn limits(args: &Args) -> Result<Limits, Quit> {
    let usual = Limits::usual();
    let given = |flag| args.number(flag, 1..=1 << 30);
    Ok(Limits {
        memory_mib: given("--max-memory")?.unwrap_or(usual.memory_mib),
        disk_mib: given("--max-disk")?.unwrap_or(usual.disk_mib),
    })
}

fn build_network(args: &Args, is_sandboxed: bool) -> Result<BuildNetwork, Quit> {
    match args.get("--build-network").unwrap_or("private") {
        "private" if is_sandboxed => Ok(BuildNetwork::Private),
        "none" if is_sandboxed => Ok(BuildNetwork::None),
        "private" | "host" | "none" => Ok(BuildNetwork::Host),
        other => Err(format!("--build-network takes private, host or none, not {other}").into()),
    }
}

/// `usual` is the mode when no `--sandbox` is given.
pub fn wants_sandbox(args: &Args, usual: &str) -> Result<bool, Quit> {
    let is_required = match args.get("--sandbox").unwrap_or(usual) {
        "off" => return Ok(false),
        "require" => true,
        "auto" => false,
        other => return Err(format!("--sandbox takes auto, require or off, not {other}").into()),
    };
    let Err(cause) = sandbox::works() else {
        return Ok(true);
    };
    if is_required {
        return Err(Quit::Trouble(format!(
            "nothing was run, because there is no sandbox: {cause}.\n\
            Only for code that you trust, such as your own, give --sandbox auto or --sandbox off."
        )));
    }
    let risk = "submissions run with your rights and your network";
    text::note(&format!("warning: {risk}, because {cause}"));
    Ok(false)
}
