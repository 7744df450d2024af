//! One check, or those that share a server, in a process whose network has only a loopback.
//!
//! The grader writes the job to a file, and starts itself again on that. The worker prints
//! the outcomes.

use super::job::{Job, Try, packet_copy};
use crate::outcome::{NotPassed::*, fail};
use crate::packet::{Packet, checks::Check};
use crate::process::{Output, Process};
use crate::submission::sandbox::{self, BuildNetwork, Limits, Sandbox, View};
use crate::submission::{Runnable, Site, Submission};
use crate::{json::JsonObject, random::Random, text};
use serde_json::{Value, json};
use std::{env, fs, io, time::Duration};

/// The subcommand that a worker is started with. It is not for people.
pub const COMMAND: &str = "__check";
/// Every wait in a check has its own limit. This is the net under them.
const CHECK_TIME: Duration = Duration::from_secs(300);
const MAX_JOB_MIB: u64 = 256;

pub(super) fn run_in_sandbox<'c>(job: &Job, checks: &[&'c Check]) -> Vec<Try<'c>> {
    let names = Vec::from_iter(checks.iter().map(|check| check.name.as_str()));
    let how = match run_worker(job, &names) {
        Ok(output) => {
            let lines = checks.iter().zip(output.stdout.lines());
            let tries = Vec::from_iter(lines.flat_map(|(check, line)| read_try(check, line)));
            if tries.len() == checks.len() {
                return tries;
            }
            output.summary()
        }
        Err(cause) => cause.to_string(),
    };
    let cause = format!("the check {} broke down: {how}", names.join(", "));
    Try::spoiled(checks, &cause)
}

fn run_worker(job: &Job, names: &[&str]) -> io::Result<Output> {
    let (site, built) = (&job.submission.site, job.submission.runnable.as_ref());
    let built = built.expect("no check runs what was not built");
    let written = json!({
        "rubric": job.packet.rubric.text,
        "seed": job.seed,
        "scratch": site.scratch.to_string_lossy(),
        "run_folder": site.run_folder.to_string_lossy(),
        "view": site.sandbox.view.to_json(),
        "memory_mib": site.sandbox.limits.memory_mib,
        "disk_mib": site.sandbox.limits.disk_mib,
        "run": built.run,
        "folder": built.folder,
    });
    let name = format!("job-{}.json", Random::fresh().hex());
    let path = site.scratch.join(name);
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
    let mut packet = Packet::in_folder(&packet_copy(fields.text("run_folder")?.as_ref(), true))?;
    if written["rubric"] != packet.rubric.text {
        packet.use_rubric_text(&fields.text("rubric")?)?;
    }
    let job = Job {
        packet: &packet,
        seed: fields.whole_number("seed")?,
        submission: read_submission(fields, &packet)?.into(),
        lookup: None,
    };
    let mut checks = Vec::from_iter(&packet.checks.list);
    checks.retain(|check| names.contains(&check.name));
    for made in job.run_here(&checks) {
        text::say(&write_try(&made).to_string());
    }
    Ok(())
}

/// What a check needs of it. A worker is always in the sandbox, and builds nothing.
fn read_submission(fields: JsonObject, packet: &Packet) -> Result<Submission, String> {
    let sandbox = Sandbox {
        enabled: true,
        view: View::from_json(&fields.0["view"]).ok_or("the job has no view")?,
        limits: Limits {
            memory_mib: fields.whole_number("memory_mib")?,
            disk_mib: fields.whole_number("disk_mib")?,
        },
        build_network: BuildNetwork::None,
    };
    Ok(Submission {
        site: Site {
            scratch: fields.text("scratch")?.into(),
            sandbox,
            handed_out: packet.files.handed_out_texts(),
            run_folder: fields.text("run_folder")?.into(),
            mishap: Default::default(),
        },
        has_code: true,
        runnable: Ok(Runnable {
            run: fields.text("run")?,
            folder: fields.text("folder")?,
            ..Runnable::default()
        }),
        honours_port: false.into(),
    })
}

/// The outcome's kind, its texts, and whether it depends on time.
fn write_try(made: &Try) -> Value {
    let (kind, texts) = match &made.outcome {
        Ok(()) => ("pass", vec![]),
        Err(Fail(proof)) => ("fail", vec![&proof.sent, &proof.expected, &proof.received]),
        Err(Review(note)) => ("review", vec![note]),
        Err(Blocked(reason)) => ("blocked", vec![reason]),
        Err(Dead(reason)) => ("dead", vec![reason]),
        Err(Trouble(reason)) => ("trouble", vec![reason]),
    };
    json!([kind, texts, made.footnotes.depends_on_time])
}

fn read_try<'c>(check: &'c Check, line: &str) -> Option<Try<'c>> {
    let (kind, texts, depends_on_time): (&str, Vec<String>, _) = serde_json::from_str(line).ok()?;
    let outcome = match (kind, &texts[..]) {
        ("pass", []) => Ok(()),
        ("fail", [sent, expected, received]) => fail(sent, expected, received),
        ("review", [note]) => Err(Review(note.clone())),
        ("blocked", [reason]) => Err(Blocked(reason.clone())),
        ("dead", [reason]) => Err(Dead(reason.clone())),
        _ => Err(Trouble(texts.concat())),
    };
    let mut made = Try::of(check, outcome);
    made.footnotes.depends_on_time = depends_on_time;
    Some(made)
}
