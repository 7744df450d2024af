//! `takehome grade`: its flags, and the packet, the round and the names that they settle.

use super::{Quit, args::Args, cohort::Cohort, operands, options, report};
use crate::endpoint::access_log::{self, AccessLog};
use crate::packet::{Packet, built_in};
use crate::render::{self, junit};
use crate::result::{GradeResult, Status};
use crate::round::{self, Record, Round, names};
use crate::{grading::Options, text};
use std::{fs::File, io::Write, path::Path, sync::Arc};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let cohort = prepare(args)?;
    let junit_error = |cause| Quit::cannot("write the --junit file", cause);
    // Opened now, so that a wrong path does not cost a whole run.
    let junit = args.get("--junit").map(File::create);
    let junit = junit.transpose().map_err(junit_error)?;

    let results = cohort.grade_all()?;

    if let Some(mut file) = junit {
        let document = junit::document(&results);
        file.write_all(document.as_bytes()).map_err(junit_error)?;
    }
    if results.len() > 1 && !args.has("--json") {
        text::say(&render::text::table(&Vec::from_iter(&results)));
    }
    if let Some(out) = args.get("--out") {
        text::note(&report::announcement(out.as_ref()));
    }
    Ok(results.iter().map(exit_code).max().unwrap_or(0))
}

fn check_flags(args: &Args, count: usize) -> Result<(), String> {
    if args.has("--only") && args.has("--out") {
        return Err("--only would replace whole results with one row: leave out --out".into());
    }
    match args.get("--name") {
        Some(_) if count > 1 => Err(format!("--name names one submission, and here are {count}")),
        Some(name) => names::check("--name", name),
        None => Ok(()),
    }
}

/// Settles the packet, the rubric and the names. A round is changed only once all else is right.
fn prepare(args: &Args) -> Result<Cohort<'_>, Quit> {
    let mut paths = operands::existing(&args.operands)?;
    let jobs = options::jobs(args, paths.len())?;
    check_flags(args, paths.len())?;
    let is_sandboxed = options::wants_sandbox(args, "require")?;
    let out = args.get("--out");
    // A wrong packet or rubric leaves no folder behind.
    if out.is_some_and(|out| !Path::new(out).exists()) {
        packet(args, None)?;
    }
    let round = out.map(Round::create).transpose()?;
    paths.retain(|(path, _)| Some(path.as_path()) != round.as_ref().map(Round::folder));

    let record = round.as_ref().map(|round| round.open_to_mend(true));
    let record = record.transpose()?;
    let mut options = read_options(args, jobs, out.zip(record.as_ref()), is_sandboxed)?;
    for (path, _) in &paths {
        options.sandbox.view.cover(operands::on_disk(path));
    }
    let mut sources = names::assign(paths, record.as_ref());
    drop(record);
    if let (Some(name), [source]) = (args.get("--name"), &mut sources[..]) {
        source.name = name.to_owned();
    }
    options.access_log = read_log(args.get("--access-log"), &options.packet)?;
    if let Some(round) = &round {
        adopt(round, &options.packet)?;
    }
    Ok(Cohort {
        args,
        options,
        sources,
        round,
        jobs,
    })
}

fn adopt(round: &Round, packet: &Packet) -> Result<(), Quit> {
    let mut record = round.open_to_mend(true)?;
    let notes = round::packet::adopt(&mut record, packet)?;
    if !notes.is_empty() {
        record.publish(render::round_files(&record))?;
        drop(record);
        text::note(&format!("note: {}", notes.join("\nnote: ")));
    }
    Ok(())
}

/// `round` has its folder as it was typed, which no submission sees.
pub fn read_options(
    args: &Args,
    jobs: usize,
    round: Option<(&str, &Record)>,
    is_sandboxed: bool,
) -> Result<Options, Quit> {
    let (out, record) = round.unzip();
    let packet = packet(args, record)?;
    let only = only(args, &packet)?;
    let mut options = options::read(args, packet, jobs, is_sandboxed)?;
    if let Some(out) = out {
        let mut implied = round::packet::flags_for(&options.packet, out.as_ref());
        implied.retain(|(flag, _)| !args.has(flag));
        options.flags.splice(..0, implied);
        options.left_out.extend(Path::new(out).canonicalize());
        options.sandbox.view.cover(out.as_ref());
    }
    let attempts = record.iter().flat_map(|record| record.counting());
    let stored = Vec::from_iter(attempts.map(|attempt| &attempt.result));
    let is_named = args.has("--packet") || !stored.is_empty();
    options.only = only;
    options.is_packet_assumed = !is_named && options.packet.name() == built_in::DEFAULT;
    options.wants_access_log = stored.iter().any(|one| one.flag("--access-log").is_some());
    Ok(options)
}

fn packet(args: &Args, record: Option<&Record>) -> Result<Packet, String> {
    let (given, rubric) = (args.get("--packet"), args.get("--rubric"));
    if let Some(record) = record {
        return round::packet::choose(record, given, rubric);
    }
    let mut packet = Packet::open(given)?;
    if let Some(path) = rubric {
        packet.use_rubric(path)?;
    }
    Ok(packet)
}

fn only(args: &Args, packet: &Packet) -> Result<Option<String>, String> {
    let known = packet.ids();
    match args.get("--only") {
        Some(id) if !known.contains(&id) => Err(format!(
            "no row, gate or finding is called {id}; there are: {}",
            known.join(", ")
        )),
        only => Ok(only.map(str::to_owned)),
    }
}

pub fn read_log(path: Option<&str>, packet: &Packet) -> Result<Option<Arc<AccessLog>>, String> {
    let Some(path) = path else {
        return Ok(None);
    };
    let mut checks = packet.checks.list.iter();
    if !checks.any(|check| check.reads_access_log()) {
        let cause = format!("no check of {} reads an --access-log", packet.name());
        return Err(cause + ": is --packet right?");
    }
    let log = access_log::load(path.as_ref())?;
    let warning = match &log.loss {
        Some(loss) => format!("{loss}, so a receipt that is not in the log goes to review"),
        None => format!("{path} holds no call, so every receipt will fail: is it the right file?"),
    };
    if log.loss.is_some() || log.entries.is_empty() {
        text::note(&text::safe(&format!("warning: {warning}")));
    }
    Ok(Some(log.into()))
}

fn exit_code(result: &GradeResult) -> u8 {
    if result.error.is_some() {
        return 3;
    }
    let is_bad = |status| matches!(status, Status::Fail | Status::Blocked);
    result.criteria().any(|one| is_bad(one.status)).into()
}
