//! `takehome regrade`: grades each counting attempt again, as it was then, and says what changed.

use super::report::{self, Printout};
use super::{Quit, args::Args, grade, operands, options};
use crate::grading::{self, Options, Source};
use crate::round::{Attempt, Round, Standing, filing, packet};
use crate::{parallel, probes::masker::MASK, render, text::quoted};
use std::collections::HashMap;

/// The flags that belong to an attempt. Those of the machine or the round are this command's.
const OWN_FLAGS: [&str; 4] = ["--run", "--build", "--access-log", "--name"];

pub fn command(args: &Args) -> Result<u8, Quit> {
    let round = report::named_round(args)?;
    let is_sandboxed = options::wants_sandbox(args, "require")?;
    let record = round.open_to_mend(true)?;
    let before = Standing::all(&record, None);
    let attempts = Vec::from_iter(record.counting().cloned());
    let jobs = options::jobs(args, attempts.len())?;
    let out = args.operand()?.zip(Some(&record));
    let mut options = grade::read_options(args, jobs, out, is_sandboxed)?;
    drop(record);
    options.access_log = grade::read_log(args.get("--access-log"), &options.packet)?;
    packet::adopt(&mut round.open_to_mend(true)?, &options.packet)?;

    // Each log is read once, however many were graded with it.
    let mut logs = HashMap::new();
    for old in attempts.iter().map(|attempt| &attempt.result) {
        let (source, path) = (old.source.as_ref(), old.flag("--access-log"));
        options.sandbox.view.cover(operands::on_disk(source));
        logs.entry(path)
            .or_insert_with(|| match &options.access_log {
                Some(given) => Ok(Some(given.clone())),
                None => grade::read_log(path, &options.packet),
            });
    }
    let outcomes = parallel::map(&attempts, jobs, |attempt| {
        let mut options = options.clone();
        let log = logs[&attempt.result.flag("--access-log")].clone();
        options.access_log = log.map_err(|cause| cause + ": give --access-log")?;
        again(&round, attempt, options)
    });

    let mut printout = Printout::default();
    let record = round.open()?;
    printout.add_changes(&before, &record);
    if printout.results.is_empty() {
        printout.results.push("No row or gate has changed.".into());
    }
    printout.results.push(String::new());
    printout.summarise(&record);
    printout.results.push(String::new());
    let (all, mut done) = (attempts.len(), 0);
    for (attempt, outcome) in attempts.iter().zip(outcomes) {
        let Err(cause) = outcome else {
            done += 1;
            continue;
        };
        let (name, cause) = (&attempt.result.submission, cause.message());
        let line = format!("{name} was not graded again, and keeps its result: {cause}");
        printout.results.push(line);
    }
    let count = format!("Graded {done} of {all} again.");
    printout.results.push(count);
    record.publish(render::round_files(&record))?;
    printout.notes.push(report::announcement(round.folder()));
    Ok(if done < all { 3 } else { 0 })
}

fn again(round: &Round, attempt: &Attempt, mut options: Options) -> Result<(), Quit> {
    let old = &attempt.result;
    let (name, typed) = (old.submission.clone(), old.source.clone());
    if old.digest.is_none() {
        let remedy = format!("grade its files with --name {}", quoted(&name));
        return Err(format!("it has no digest by which to know them, so {remedy}").into());
    }
    for flag in OWN_FLAGS {
        let Some(value) = old.flag(flag) else {
            continue;
        };
        if value.contains(MASK) {
            return Err(format!("its {flag} held a credential, which was not stored").into());
        } else if options.flag(flag).is_none() {
            options.flags.push((flag.into(), value.into()));
        }
    }
    (options.seed, options.wanted_digest) = (old.seed, old.digest.clone());
    let path = operands::resolve(&typed)?;
    let mut graded = grading::grade(&Source { name, path, typed }, &options);
    if let Some(error) = graded.result.error {
        return Err(error.into());
    }
    // A `--run` may name a program by its path from the folder that the reviewer was in.
    let now = graded.result.start.as_ref().map(|start| &start.command);
    if let (Some(run), Some(then)) = (old.flag("--run"), &old.start)
        && now != Some(&then.command)
    {
        return Err(format!("here, --run {} does not mean {}", quoted(run), then.command).into());
    }

    let mut record = round.open()?;
    if !record.counts(&old.submission, &attempt.key) {
        return Err(Quit::Trouble("it stopped counting meanwhile".into()));
    }
    filing::file(&mut record, &mut graded).map(drop)
}
