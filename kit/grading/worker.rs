//! One check, or those that share a server, in a process of their own, which has a network with only a loopback.
//!
//! The grader writes the whole job to a file, and starts itself again on that. The worker prints
//! the outcomes.

use super::{job::Job, tries::Try};
use crate::json_object::JsonObject;
use crate::outcome::{CheckOutcome, NotPassed, Proof};
use crate::packet::checks::Check;
use crate::packet::{files::PacketFiles, rules::Rules};
use crate::process::{Output, Process};
use crate::submission::sandbox::{self, BuildNetwork, Limits, Mounts, Sandbox};
use crate::submission::{Runnable, Site, Submission, copies::Copies};
use crate::{random::Random, text};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::{env, fs, io, time::Duration};

/// The subcommand that a worker is started with. It is not for people.
pub const COMMAND: &str = "__check";
/// Every wait in a check has its own limit. This is the net under them.
const CHECK_TIME: Duration = Duration::from_secs(300);
const MAX_JOB_MIB: u64 = 256;

pub(super) fn run_in_sandbox(job: &Job, checks: &[&Check]) -> Result<Vec<Try>, String> {
    let names = Vec::from_iter(checks.iter().map(|check| check.name.as_str()));
    let broken = |how| format!("the check {} broke down: {how}", names.join(", "));
    let output = run_worker(job, &names).map_err(|cause| broken(cause.to_string()))?;
    let mut tries = Vec::new();
    for line in output.stdout.lines() {
        let line = serde_json::from_str(line).unwrap_or_default();
        tries.extend(read_try(JsonObject(&line)));
    }
    if tries.len() != checks.len() {
        return Err(broken(output.summary()));
    }
    Ok(tries)
}

fn run_worker(job: &Job, names: &[&str]) -> io::Result<Output> {
    let written = json!({
        "rubric": job.rules.rubric_text,
        "checks": job.rules.checks_text,
        "hidden_checks": job.rules.hidden_checks_text,
        "packet_copies": job.packet_copies.to_string_lossy(),
        "seed": job.seed,
        "submission": write_submission(&job.submission),
    });
    let name = format!("job-{}.json", Random::fresh().hex());
    let path = job.submission.site.scratch.join(name);
    fs::write(&path, written.to_string())?;
    let mut worker = sandbox::outer();
    worker.arg(env::current_exe()?).arg(COMMAND);
    Process::run(worker.arg(path).args(names), CHECK_TIME)
}

/// The worker's side. `words` are the job's file and the checks' names.
pub fn main(words: &[String]) -> Result<(), String> {
    let [path, names @ ..] = words else {
        return Err(format!("{COMMAND} is only for the grader itself"));
    };
    let written = text::read(path.as_ref(), MAX_JOB_MIB)?;
    let written: Value = serde_json::from_str(&written).map_err(|cause| cause.to_string())?;
    let fields = JsonObject(&written);
    let files = PacketFiles {
        checks: fields.text("checks")?,
        hidden_checks: fields.optional("hidden_checks", JsonObject::text)?,
        ..PacketFiles::default()
    };
    let rules = Rules::parse(&fields.text("rubric")?, &files).map_err(|blame| blame.cause)?;
    let job = Job {
        rules: &rules,
        packet_copies: fields.text("packet_copies")?.into(),
        seed: fields.whole_number("seed")?,
        submission: read_submission(fields.object("submission")?)?.into(),
        lookup: None,
        footnotes: Default::default(),
    };
    let mut checks = Vec::from_iter(&rules.checks.list);
    checks.retain(|check| names.contains(&check.name));
    for made in job.run_here(&checks) {
        let mut line = write_outcome(&made.outcome);
        line["depends_on_time"] = made.depends_on_time.into();
        text::say(&line.to_string());
    }
    Ok(())
}

/// What a check needs of it. A worker is always in the sandbox, and builds nothing.
fn write_submission(submission: &Submission) -> Value {
    let (site, sandbox) = (&submission.site, &submission.site.sandbox);
    let texts =
        |paths: &[PathBuf]| Value::from_iter(paths.iter().map(|path| path.to_string_lossy()));
    let runnable = submission.runnable.as_ref().map(|runnable| {
let Mounts { shared, layered } = &runnable.copies.mounts;
        json!({"run": runnable.run, "folder": runnable.folder, "shared": texts(shared), "layered": texts(layered)})
    });
    json!({
        "scratch": site.scratch.to_string_lossy(),
        "turns": site.turns.to_string_lossy(),
        "handed_out": site.handed_out,
        "lent": texts(&sandbox.lent),
        "hidden": texts(&sandbox.hidden),
        "memory_mib": sandbox.limits.memory_mib,
        "disk_mib": sandbox.limits.disk_mib,
        "has_code": submission.has_code,
        "runnable": runnable,
    })
}

fn read_submission(fields: JsonObject) -> Result<Submission, String> {
    let sandbox = Sandbox {
        enabled: true,
        lent: paths(fields, "lent")?,
        hidden: paths(fields, "hidden")?,
        limits: Limits {
            memory_mib: fields.whole_number("memory_mib")?,
            disk_mib: fields.whole_number("disk_mib")?,
        },
        build_network: BuildNetwork::None,
    };
    let site = Site {
        scratch: fields.text("scratch")?.into(),
        sandbox,
        handed_out: fields.texts("handed_out")?,
        turns: fields.text("turns")?.into(),
        mishaps: Default::default(),
    };
    let runnable = fields.optional("runnable", JsonObject::object)?;
    Ok(Submission {
        site,
        has_code: fields.flag("has_code")?,
        runnable: runnable.map(read_runnable).transpose()?,
        honours_port: false.into(),
    })
}

fn read_runnable(fields: JsonObject) -> Result<Runnable, String> {
    let mounts = Mounts {
        shared: paths(fields, "shared")?,
        layered: paths(fields, "layered")?,
    };
    Ok(Runnable {
        run: fields.text("run")?,
        folder: fields.text("folder")?,
        copies: Copies { mounts, most: 1 },
    })
}

fn paths(fields: JsonObject, name: &str) -> Result<Vec<PathBuf>, String> {
    Ok(fields.texts(name)?.into_iter().map(PathBuf::from).collect())
}

fn write_outcome(outcome: &CheckOutcome) -> Value {
    let (kind, detail) = match outcome {
        Ok(()) => ("pass", Value::Null),
        Err(NotPassed::Fail(proof)) => ("fail", proof.to_json()),
        Err(NotPassed::Review(note)) => ("review", json!(note)),
        Err(NotPassed::Blocked(reason)) => ("blocked", json!(reason)),
        Err(NotPassed::Dead(reason)) => ("dead", json!(reason)),
        Err(NotPassed::Trouble(reason)) => ("trouble", json!(reason)),
    };
    json!({"kind": kind, "detail": detail})
}

fn read_try(fields: JsonObject) -> Result<Try, String> {
    Ok(Try {
        outcome: read_outcome(fields)?,
        depends_on_time: fields.flag("depends_on_time")?,
    })
}

fn read_outcome(fields: JsonObject) -> Result<CheckOutcome, String> {
    Ok(Err(match fields.text("kind")?.as_str() {
        "pass" => return Ok(Ok(())),
        "fail" => NotPassed::Fail(Proof::from_json(fields.object("detail")?)?),
        "review" => NotPassed::Review(fields.text("detail")?),
        "blocked" => NotPassed::Blocked(fields.text("detail")?),
        "dead" => NotPassed::Dead(fields.text("detail")?),
        "trouble" => NotPassed::Trouble(fields.text("detail")?),
        other => return Err(format!("{other} is no outcome")),
    }))
}
