//! The flags that `grade` and `verify` share, checked before anything is run.

use super::{Quit, args::Args};
use crate::grading::{Options, machine};
use crate::packet::Packet;
use crate::submission::GivenCommands;
use crate::submission::sandbox::{self, Sandbox};
use crate::text;
use crate::{parallel, random::Random, scratch::Scratch};
use std::io::{self, IsTerminal};

/// The flags that a repeat of one row needs again.
const REPEATED: [&str; 7] = [
    "--packet",
    "--rubric",
    "--run",
    "--build",
    "--sandbox",
    "--access-log",
    "--name",
];

/// How many of `count` submissions are graded at once.
pub fn jobs(args: &Args, count: usize) -> Result<usize, Quit> {
    let jobs = args
        .number("--jobs", 1..=256)?
        .unwrap_or(3 * parallel::cores());
    Ok(jobs.min(count).min(machine::room_for_checks()).max(1))
}

/// `implied` has the flags that a round stood in for.
pub fn read(
    args: &Args,
    packet: Packet,
    jobs: usize,
    implied: &[(&str, String)],
) -> Result<Options, Quit> {
    let given = GivenCommands::new(args.get("--run"), args.get("--build"));
    let mut repeated_flags = Vec::new();
    for flag in REPEATED {
        let implied = implied.iter().find(|implied| implied.0 == flag);
        if let Some(value) = args.get(flag).or(implied.map(|implied| implied.1.as_str())) {
            repeated_flags.push((flag.to_owned(), value.to_owned()));
        }
    }
    Ok(Options {
        seed: args
            .number("--seed", 0..=u64::MAX)?
            .unwrap_or(Random::fresh().below(1_000_000)),
        threads: (machine::room_for_checks().min(10 * parallel::cores()) / jobs).clamp(1, 8),
        turns: Scratch::new().map_err(Quit::Trouble)?,
        sandbox: Sandbox {
            enabled: wants_sandbox(args.get("--sandbox"))?,
            lent: given.files_named(),
            // A packet's folder holds its answer.
            hidden: packet
                .files
                .folder
                .iter()
                .flat_map(|folder| folder.canonicalize())
                .collect(),
        },
        left_out: Vec::new(),
        access_log: None,
        wants_access_log: false,
        only: None,
        packet,
        given,
        repeated_flags,
    })
}

fn wants_sandbox(mode: Option<&str>) -> Result<bool, Quit> {
    let mode = mode.unwrap_or("auto");
    if !["auto", "require", "off"].contains(&mode) {
        return Err(Quit::Usage(format!(
            "--sandbox takes auto, require or off, not {mode}"
        )));
    }
    if mode == "off" {
        return Ok(false);
    }
    match sandbox::works() {
        Ok(()) => {
            // A person is told. A script's stderr stays empty.
            if let Some(missing) = sandbox::missing_limit()
                && io::stderr().is_terminal()
            {
                text::note(&format!("note: {missing}"));
            }
            Ok(true)
        }
        Err(cause) if mode == "require" => {
            Err(Quit::Trouble(format!("--sandbox require: {cause}")))
        }
        Err(cause) => {
            text::note(&format!(
                "warning: {cause}, so submissions run with your rights and your network"
            ));
            Ok(false)
        }
    }
}
