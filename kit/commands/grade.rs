//! `takehome grade`: its flags, and the packet, the round and the names that they settle.

use super::{Quit, args::Args, cohort, operands, options, report};
use crate::endpoint::access_log::{self, AccessLog};
use crate::grading::{Options, Source};
use crate::packet::{Packet, built_in};
use crate::result::{GradeResult, Status};
use crate::round::{self, Record, Round, junit, names};
use crate::text;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let paths = operands::existing(&args.operands).map_err(Quit::Usage)?;
    let jobs = options::jobs(args, paths.len())?;
    check_flags(args, paths.len()).map_err(Quit::Usage)?;
    let is_sandboxed = options::wants_sandbox(args, "require")?;
    let round = args.get("--out").map(|out| round(args, out));
    let round = round.transpose().map_err(Quit::Usage)?;
    let (options, sources) = prepare(args, paths, jobs, round.as_ref(), is_sandboxed)?;
    let junit_error = |cause| Quit::Usage(format!("cannot write the --junit file: {cause}"));
    // Opened now, so that a wrong path does not cost a whole run.
    let junit = args
        .get("--junit")
        .map(File::create)
        .transpose()
        .map_err(junit_error)?;

    let results = cohort::grade(args, options, sources, round, jobs)?;

    if let Some(mut file) = junit {
        file.write_all(junit::document(&results).as_bytes())
            .map_err(junit_error)?;
    }
    if results.len() > 1 && args.get("--json").is_none() {
        text::say(&round::text::table(&Vec::from_iter(&results)));
    }
    if let Some(out) = args.get("--out") {
        report::announce(out.as_ref());
    }
    Ok(results.iter().map(exit_code).max().unwrap_or(0))
}

fn check_flags(args: &Args, count: usize) -> Result<(), String> {
    if args.get("--only").is_some() && args.get("--out").is_some() {
        return Err("--only would replace whole results with one row: leave out --out".into());
    }
    match args.get("--name") {
        Some(_) if count > 1 => Err(format!("--name names one submission, and here are {count}")),
        Some(name) => names::check("--name", name),
        None => Ok(()),
    }
}

fn round(args: &Args, folder: &str) -> Result<Round, String> {
    // A wrong packet or rubric leaves no folder behind.
    if !Path::new(folder).exists() {
        packet(args, None)?;
    }
    Round::create(folder)
}

/// Settles the packet, the rubric and the names. A round is changed only once all else is right.
fn prepare(
    args: &Args,
    mut paths: Vec<(PathBuf, String)>,
    jobs: usize,
    round: Option<&Round>,
    is_sandboxed: bool,
) -> Result<(Options, Vec<Source>), Quit> {
    let mut record = round
        .map(Round::open_without_rules)
        .transpose()
        .map_err(Quit::Usage)?;
    let mut options = read_options(args, jobs, record.as_ref(), is_sandboxed)?;
    let out = round.map(|round| round.folder().to_owned());
    options.left_out.extend(out.clone());
    let sources = paths.iter().map(|path| operands::on_disk(&path.0));
    options.sandbox.hidden.extend(sources.chain(out.clone()));

    paths.retain(|(path, _)| Some(path) != out.as_ref());
    let mut sources = names::assign(paths, record.as_ref());
    if let (Some(name), [source]) = (args.get("--name"), &mut sources[..]) {
        source.name = name.to_owned();
    }
    if let Some(record) = &mut record
        && record.keep(&options.packet).map_err(Quit::Usage)?
    {
        record.rebuild().map_err(Quit::Trouble)?;
        text::note("note: the round's earlier results are now weighed by this rubric too");
    }
    Ok((options, sources))
}

fn read_options(
    args: &Args,
    jobs: usize,
    record: Option<&Record>,
    is_sandboxed: bool,
) -> Result<Options, Quit> {
    let packet = packet(args, record).map_err(Quit::Usage)?;
    let implied = args
        .get("--out")
        .map(|out| Record::flags_for(&packet, out.as_ref()));
    let only = only(args, &packet).map_err(Quit::Usage)?;
    let access_log = args
        .get("--access-log")
        .map(|path| logged_calls(path, &packet));
    let is_named = args.get("--packet").is_some() || record.is_some_and(Record::has_results);
    Ok(Options {
        only,
        is_packet_assumed: !is_named && packet.name() == built_in::DEFAULT,
        access_log: access_log.transpose().map_err(Quit::Usage)?,
        wants_access_log: record.is_some_and(Record::uses_an_access_log),
        ..options::read(
            args,
            packet,
            jobs,
            &implied.unwrap_or_default(),
            is_sandboxed,
        )?
    })
}

fn packet(args: &Args, record: Option<&Record>) -> Result<Packet, String> {
    let (given, rubric) = (args.get("--packet"), args.get("--rubric"));
    if let Some(record) = record {
        return record.choose_packet(given, rubric);
    }
    let mut packet = Packet::open(given)?;
    if let Some(path) = rubric {
        packet.use_rubric(path)?;
    }
    Ok(packet)
}

fn only(args: &Args, packet: &Packet) -> Result<Option<String>, String> {
    let known = packet.rules.ids();
    match args.get("--only") {
        Some(id) if !known.contains(&id) => Err(format!(
            "no row, gate or finding is called {id}; there are: {}",
            known.join(", ")
        )),
        only => Ok(only.map(str::to_owned)),
    }
}

fn logged_calls(path: &str, packet: &Packet) -> Result<AccessLog, String> {
    if !packet
        .rules
        .checks
        .list
        .iter()
        .any(|check| check.reads_access_log())
    {
        return Err(format!(
            "no check of {} reads an --access-log: is --packet right?",
            packet.name()
        ));
    }
    let log = access_log::load(path.as_ref())?;
    if let Some(loss) = &log.loss {
        text::note(&text::safe(&format!(
            "warning: {loss}, so a receipt that is not in the log goes to review"
        )));
    } else if log.entries.is_empty() {
        text::note(&text::safe(&format!(
            "warning: {path} holds no call, so every receipt will fail: is it the right file?"
        )));
    }
    Ok(log)
}

fn exit_code(result: &GradeResult) -> u8 {
    if result.error.is_some() {
        return 3;
    }
    let is_bad = |status| matches!(status, Status::Fail | Status::Blocked);
    result
        .criteria()
        .any(|criterion| is_bad(criterion.status))
        .into()
}
