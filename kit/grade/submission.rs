//! One submission, from its path to its result.

use super::options::Options;
use super::{build, job::Job, score, sent::Sent, start, start::Start, unpack};
use crate::checks::{Check, Outcome, Stop};
use crate::{scratch::Scratch, text::safe};
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Submission {
    /// Unique within a run, and within its results folder.
    pub name: String,
    pub path: PathBuf,
    /// The path as the reviewer typed it.
    pub typed: String,
}

/// Always gives a result: what goes wrong is written into it.
pub fn grade(submission: &Submission, options: &Options) -> Value {
    let mut result = score::blank(&options.rubric);
    result["packet"] = options.packet.name.into();
    result["submission"] = submission.name.as_str().into();
    result["source"] = safe(&submission.path.to_string_lossy()).into();
    result["seed"] = options.seed.into();
    result["only"] = options.only.clone().into();
    result["sandbox"] = if options.sandbox.enabled {
        "bubblewrap"
    } else {
        "none"
    }
    .into();
    let wanted = Vec::from_iter(
        (0..options.packet.checks.len())
            .filter(|&index| is_wanted(&options.packet.checks[index], options)),
    );
    let outcomes = examine(submission, options, &wanted, &mut result);
    let outcomes = outcomes.unwrap_or_else(|cause| vec![Err(Stop::Trouble(cause)); wanted.len()]);
    if let Some(Err(trouble)) = outcomes
        .iter()
        .find(|outcome| matches!(outcome, Err(Stop::Trouble(_))))
    {
        result["error"] = safe(&trouble.reason()).into();
    }
    let outcomes = paired(options, &wanted, outcomes);
    let entries = |id, is_row| score::entries(id, &outcomes, &options.rubric.settings, is_row);
    for (id, max) in options
        .rubric
        .weights
        .iter()
        .filter(|row| options.asks_for(&row.0))
    {
        result["rows"][id] = score::row(entries(id, true), *max);
        result["rows"][id]["repeat"] = safe(&options.repeat(submission, id)).into();
    }
    for id in options
        .rubric
        .gates
        .iter()
        .filter(|gate| options.asks_for(gate))
    {
        result["gates"][id] = score::judged(entries(id, false));
        result["gates"][id]["repeat"] = safe(&options.repeat(submission, id)).into();
    }
    score::tally(&mut result);
    result
}

fn is_wanted(check: &Check, options: &Options) -> bool {
    check.ids.iter().any(|id| options.asks_for(id))
}

fn paired(
    options: &Options,
    wanted: &[usize],
    outcomes: Vec<Outcome>,
) -> Vec<(&'static Check, Outcome)> {
    let checks = options.packet.checks;
    wanted
        .iter()
        .map(|&index| &checks[index])
        .zip(outcomes)
        .collect()
}

/// Everything that needs the scratch copy. It adds `start` and the findings to `result`.
fn examine(
    submission: &Submission,
    options: &Options,
    wanted: &[usize],
    result: &mut Value,
) -> Result<Vec<Outcome>, String> {
    let scratch = Scratch::new()?;
    let mut job = Job {
        packet: options.packet,
        seed: options.seed,
        settings: options.rubric.settings.clone(),
        scratch: scratch.path.clone(),
        sandbox: options.sandbox.clone(),
        run: String::new(),
        folder: String::new(),
        has_code: true,
        issued: options.issued.clone(),
        honours_port: false.into(),
        pinned: false.into(),
    };
    unpack::unpack(&submission.path, &job.sent(), options.out.as_deref())?;
    let built = prepare(&mut job, options);
    if built.is_ok() {
        result["start"] = json!({"command": safe(&job.run), "folder": safe(&job.folder)});
    }
    let outcomes = job.run_checks(wanted, built, options.lanes);
    add_findings(result, &job, &paired(options, wanted, outcomes.clone()));
    Ok(outcomes)
}

fn prepare(job: &mut Job, options: &Options) -> Outcome {
    let found = match options.run_in(&job.sent()) {
        Some(run) => Some(Start {
            run: Some(run),
            ..Start::default()
        }),
        None => start::discover(&job.sent()).map_err(Stop::Trouble)?,
    };
    job.has_code = found.is_some();
    let mut start = found.ok_or(Stop::Dead("there is nothing to run".into()))?;
    if let Some(build) = &options.build {
        // The reviewer's command runs at the root, and Cargo must still name its binary.
        let up = if start.folder.is_empty() { "." } else { ".." };
        let naming = start.build.filter(|_| start.run.is_none());
        start.build = Some(format!(
            "(cd {up} && {build}\n) && {}",
            naming.as_deref().unwrap_or("true")
        ));
    }
    job.run = build::build(job, &start)?;
    job.folder = start.folder;
    Ok(())
}

fn add_findings(result: &mut Value, job: &Job, outcomes: &[(&Check, Outcome)]) {
    let (mut findings, mut undecided) = (Vec::new(), Vec::new());
    for finding in job.packet.findings {
        for check in score::entries(finding.id, outcomes, &job.settings, false) {
            match score::string(&check["status"]) {
                "fail" => findings.push(score::finding(finding, &check, &Sent::new(job.sent()))),
                "review" => undecided.push(json!({"id": finding.id, "note": check["note"]})),
                _ => {}
            }
        }
    }
    result["findings"] = findings.into();
    result["undecided"] = undecided.into();
}
