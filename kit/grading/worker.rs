//! One check, or those that share a server, in a process of their own, which has a network with only a loopback.
//!
//! The grader writes the whole job to a file, and starts itself again on that. The worker prints
//! the outcomes.

use super::job::Job;
use crate::json_object::JsonObject;
use crate::outcome::{CheckOutcome, NotPassed, Proof};
use crate::packet::checks::Check;
use crate::packet::rules::{Blame, Rules};
use crate::submission::{Submission, sandbox, sandbox::Sandbox};
use crate::{process::Process, text};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::SeqCst;
use std::{env, fs, io, time::Duration};

/// The subcommand that a worker is started with. It is not for people.
pub const COMMAND: &str = "__check";
/// Every wait in a check has its own limit. This is the net under them.
const CHECK_TIME: Duration = Duration::from_secs(300);
const JOB_FILE: &str = "job.json";
const MAX_JOB_MIB: u64 = 256;

pub(super) fn write_job(job: &Job) -> io::Result<()> {
    let Job {
        rules,
        seed,
        submission,
        lookup: _,
        footnotes: _,
    } = job;
    let written = json!({
        "rubric": rules.rubric_text,
        "checks": rules.checks_text,
        "seed": seed,
        "submission": write_submission(submission),
    });
    fs::write(submission.scratch.join(JOB_FILE), written.to_string())
}

pub(super) fn run_in_sandbox(job: &Job, checks: &[&Check]) -> Result<Vec<CheckOutcome>, NotPassed> {
    let names = Vec::from_iter(checks.iter().map(|check| check.name.as_str()));
    let mut worker = sandbox::outer();
    worker.arg(env::current_exe()?).arg(COMMAND);
    worker.arg(&job.submission.scratch).args(&names);
    let output = Process::run(&mut worker, CHECK_TIME)?;
    let printed = output
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap_or_default());
    let outcomes =
        Vec::from_iter(printed.map_while(|line: Value| read_outcome(JsonObject(&line)).ok()));
    if outcomes.len() != checks.len() {
        let (names, ending) = (names.join(", "), output.summary());
        return Err(NotPassed::Trouble(format!(
            "the check {names} broke down: {ending}"
        )));
    }
    Ok(outcomes)
}

/// The worker's side. `words` are the scratch folder and the checks' names.
pub fn main(words: &[String]) -> Result<(), String> {
    let [scratch, names @ ..] = words else {
        return Err(format!("{COMMAND} is only for the grader itself"));
    };
    let written = text::read(&Path::new(scratch).join(JOB_FILE), MAX_JOB_MIB)?;
    let written: Value = serde_json::from_str(&written).map_err(|cause| cause.to_string())?;
    let fields = JsonObject(&written);
    let rules = Rules::parse(&fields.text("rubric")?, &fields.text("checks")?)
        .map_err(Blame::into_cause)?;
    let job = Job {
        rules: &rules,
        seed: fields.whole_number("seed")?,
        submission: read_submission(fields.object("submission")?)?.into(),
        lookup: None,
        footnotes: Default::default(),
    };
    let mut checks = Vec::from_iter(&rules.checks.list);
    checks.retain(|check| names.contains(&check.name));
    for outcome in job.run_here(&checks) {
        text::say(&write_outcome(&outcome).to_string());
    }
    Ok(())
}

/// Every field is named here, so that a new one cannot be forgotten.
fn write_submission(submission: &Submission) -> Value {
    let Submission {
        scratch,
        sandbox,
        handed_out,
        run,
        folder,
        has_code,
        turns,
        // These are for the grader's own process, and each process notes its own mishaps.
        runtime: _,
        doubt: _,
        mishaps: _,
        honours_port,
        is_pinned,
    } = submission;
    let Sandbox {
        enabled,
        lent,
        hidden,
    } = sandbox;
    let texts =
        |paths: &[PathBuf]| Value::from_iter(paths.iter().map(|path| path.to_string_lossy()));
    json!({
        "scratch": scratch.to_string_lossy(),
        "sandbox": {"enabled": enabled, "lent": texts(lent), "hidden": texts(hidden)},
        "handed_out": handed_out,
        "run": run,
        "folder": folder,
        "has_code": has_code,
        "turns": turns.to_string_lossy(),
        "honours_port": honours_port.load(SeqCst),
        "is_pinned": is_pinned.load(SeqCst),
    })
}

fn read_submission(fields: JsonObject) -> Result<Submission, String> {
    let sandbox = fields.object("sandbox")?;
    let paths = |name| {
        sandbox
            .texts(name)
            .map(|texts| texts.into_iter().map(PathBuf::from).collect())
    };
    Ok(Submission {
        scratch: fields.text("scratch")?.into(),
        sandbox: Sandbox {
            enabled: sandbox.flag("enabled")?,
            lent: paths("lent")?,
            hidden: paths("hidden")?,
        },
        handed_out: fields.texts("handed_out")?,
        run: fields.text("run")?,
        folder: fields.text("folder")?,
        has_code: fields.flag("has_code")?,
        turns: fields.text("turns")?.into(),
        runtime: None,
        doubt: None,
        mishaps: Default::default(),
        honours_port: fields.flag("honours_port")?.into(),
        is_pinned: fields.flag("is_pinned")?.into(),
    })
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
