//! The flags of `takehome grade`, checked before anything is run.

use super::sandbox::{self, Sandbox};
use super::submission::Submission;
use crate::endpoint::journal;
use crate::packet::{self, Packet};
use crate::text::{self, quoted};
use crate::{Quit, args::Args, random::Random, rubric::Rubric};
use std::path::{Path, PathBuf};

/// The flags that a repeat of one row needs again.
const REPEATED: [&str; 6] = [
    "--packet",
    "--rubric",
    "--run",
    "--build",
    "--sandbox",
    "--access-log",
];

pub struct Options {
    pub packet: &'static Packet,
    pub rubric: Rubric,
    pub build: Option<String>,
    pub seed: u64,
    /// Submissions at once, and checks at once for each.
    pub jobs: usize,
    pub lanes: usize,
    pub sandbox: Sandbox,
    pub out: Option<PathBuf>,
    pub issued: Option<Vec<String>>,
    pub only: Option<String>,
    run: Option<String>,
    repeated: String,
}

impl Options {
    pub fn from(args: &Args) -> Result<Options, Quit> {
        let packet = packet::named(args.get("--packet"))?;
        let rubric = rubric(args.get("--rubric"), packet).map_err(Quit::Usage)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = args.number("--jobs", 1..=256)?.unwrap_or(2 * cores);
        let jobs = jobs.min(args.operands.len()).max(1);
        let repeated = REPEATED
            .iter()
            .filter_map(|flag| Some(format!(" {flag} {}", quoted(args.get(flag)?))));
        let mut options = Options {
            only: only(args, packet, &rubric).map_err(Quit::Usage)?,
            issued: issued(args.get("--access-log"), packet).map_err(Quit::Usage)?,
            seed: args
                .number("--seed", 0..=u64::MAX)?
                .unwrap_or(Random::fresh().below(1_000_000)),
            run: args.get("--run").map(str::to_owned),
            build: args.get("--build").map(str::to_owned),
            // Too many starts at once would eat into each one's ten seconds.
            lanes: (10 * cores / jobs).clamp(1, 8),
            repeated: repeated.collect(),
            sandbox: Sandbox {
                enabled: wants_sandbox(args.get("--sandbox"))?,
                ..Sandbox::default()
            },
            out: args
                .get("--out")
                .map(crate::report::store::create)
                .transpose()?,
            packet,
            rubric,
            jobs,
        };
        let commands = [&options.run, &options.build].into_iter().flatten();
        options.sandbox.lent = commands.flat_map(|command| files_named(command)).collect();
        let submissions = args
            .operands
            .iter()
            .flat_map(|path| Path::new(path).canonicalize());
        options.sandbox.hidden = submissions.chain(options.out.clone()).collect();
        Ok(options)
    }

    /// Whether this row, gate or finding is to be tried.
    pub fn asks_for(&self, id: &str) -> bool {
        match &self.only {
            Some(only) => only == id,
            None => known_ids(self.packet, &self.rubric).contains(&id),
        }
    }

    /// `--run`, for the copy at `root`. A program that is not in the copy, such as
    /// `target/debug/scorecard`, is taken from the reviewer's own folder.
    pub fn run_in(&self, root: &Path) -> Option<String> {
        let run = self.run.as_deref()?;
        let program = run.split(' ').next().unwrap_or_default();
        let is_ours = self.build.is_none() && program.contains('/') && !root.join(program).exists();
        Some(match std::path::absolute(program) {
            Ok(path) if is_ours && path.is_file() => {
                quoted(&path.to_string_lossy()) + &run[program.len()..]
            }
            _ => run.to_owned(),
        })
    }

    pub fn repeat(&self, submission: &Submission, id: &str) -> String {
        let path = quoted(&submission.typed);
        format!(
            "takehome grade {path}{} --only {} --seed {}",
            self.repeated,
            quoted(id),
            self.seed
        )
    }
}

fn rubric(path: Option<&str>, packet: &Packet) -> Result<Rubric, String> {
    let Some(path) = path else {
        return Rubric::parse(packet.rubric, packet);
    };
    let text = text::read(path.as_ref(), 1)?;
    let rubric = Rubric::parse(&text, packet).map_err(|cause| format!("{path}: {cause}"))?;
    let knows_a_row = |packet: &&Packet| rubric.ids().any(|id| packet.rows.contains(&id));
    match packet::PACKETS.into_iter().find(knows_a_row) {
        Some(other) if !knows_a_row(&packet) => Err(format!(
            "{path} has the rows of another packet: add --packet {}",
            other.name
        )),
        _ => Ok(rubric),
    }
}

fn known_ids<'a>(packet: &Packet, rubric: &'a Rubric) -> Vec<&'a str> {
    let mut ids = Vec::from_iter(rubric.ids());
    ids.extend(packet.findings.iter().map(|finding| finding.id));
    ids
}

fn only(args: &Args, packet: &Packet, rubric: &Rubric) -> Result<Option<String>, String> {
    let known = known_ids(packet, rubric);
    match args.get("--only") {
        Some(id) if !known.contains(&id) => Err(format!(
            "no row, gate or finding is called {id}; there are: {}",
            known.join(", ")
        )),
        Some(_) if args.get("--out").is_some() => {
            Err("--only would replace whole results with one row: leave out --out".into())
        }
        only => Ok(only.map(str::to_owned)),
    }
}

fn issued(path: Option<&str>, packet: &Packet) -> Result<Option<Vec<String>>, String> {
    if path.is_some() && packet.name != "bound-client" {
        return Err("--access-log is for --packet bound-client".into());
    }
    let id = |line: &serde_json::Value| {
        line["request_id"]
            .as_str()
            .map(str::to_owned)
            .ok_or("there is no request_id".into())
    };
    path.map(|path| journal::load(path.as_ref(), id))
        .transpose()
}

fn wants_sandbox(mode: Option<&str>) -> Result<bool, Quit> {
    match mode.unwrap_or("auto") {
        "off" => Ok(false),
        "require" => sandbox::works()
            .map(|()| true)
            .map_err(|cause| Quit::Trouble(format!("--sandbox require: {cause}"))),
        "auto" => {
            let warn = |cause: &String| {
                text::note(&format!(
                    "warning: {cause}, so submissions run with your rights and your network"
                ))
            };
            Ok(sandbox::works().inspect_err(warn).is_ok())
        }
        other => Err(Quit::Usage(format!(
            "--sandbox takes auto, require or off, not {other}"
        ))),
    }
}

/// The files that a command names by a path, whether or not it is quoted.
fn files_named(command: &str) -> Vec<PathBuf> {
    let words = command.split(['\'', '"']).chain(command.split(' '));
    let paths = words
        .filter(|word| word.contains('/'))
        .flat_map(std::path::absolute);
    paths
        .filter(|path| path.is_file() && !path.starts_with("/usr") && !path.starts_with("/bin"))
        .collect()
}
