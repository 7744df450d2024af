//! `takehome grade`: one submission or a cohort, each through the same steps.

use super::{Quit, args::Args, options, report};
use crate::endpoint::journal;
use crate::fields::Fields;
use crate::grading::{self, Graded, Options};
use crate::packet::Packet;
use crate::probes::Target;
use crate::result::{GradeResult, Status};
use crate::round::{self, junit, names, store};
use crate::{parallel, text};
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let paths = existing(&args.operands).map_err(Quit::Usage)?;
    let jobs = options::jobs(args, paths.len())?;
    let mut options = read_options(args, jobs)?;
    let out = args
        .get("--out")
        .map(store::create)
        .transpose()
        .map_err(Quit::Usage)?;
    options.left_out.extend(out.clone());
    options
        .sandbox
        .hidden
        .extend(paths.iter().map(|path| path.0.clone()).chain(out.clone()));
    let junit_error = |cause| Quit::Usage(format!("cannot write the --junit file: {cause}"));
    // Opened now, so that a wrong path does not cost a whole run.
    let junit = args
        .get("--junit")
        .map(File::create)
        .transpose()
        .map_err(junit_error)?;
    let sources = names::assign(paths, out.as_deref()).map_err(Quit::Usage)?;

    let finished = Mutex::new(0);
    let results = parallel::map(&sources, jobs, |source| {
        progress(&format!("grading {}", source.name));
        let graded = grading::grade(source, &options);
        let mut finished = finished.lock().expect("no panic");
        *finished += 1;
        let total = round::text::total(&graded.result);
        progress(&format!(
            "[{finished}/{}] {}: {total}",
            sources.len(),
            source.name
        ));
        deliver(&graded, args, out.as_deref())?;
        Ok(graded.result)
    });
    let results: Vec<GradeResult> = results.into_iter().collect::<Result<_, Quit>>()?;

    if let Some(mut file) = junit {
        file.write_all(junit::document(&results).as_bytes())
            .map_err(junit_error)?;
    }
    if results.len() > 1 && args.get("--json").is_none() {
        text::say(&round::text::table(&results));
    }
    if let Some(out) = args.get("--out") {
        report::announce(out.as_ref());
    }
    Ok(results.iter().map(exit_code).max().unwrap_or(0))
}

fn read_options(args: &Args, jobs: usize) -> Result<Options, Quit> {
    let mut packet = Packet::open(args.get("--packet")).map_err(Quit::Usage)?;
    if let Some(path) = args.get("--rubric") {
        packet.use_rubric(path).map_err(Quit::Usage)?;
    }
    let only = only(args, &packet).map_err(Quit::Usage)?;
    let issued_ids = args
        .get("--access-log")
        .map(|path| issued_ids(path, &packet));
    Ok(Options {
        only,
        issued_ids: issued_ids.transpose().map_err(Quit::Usage)?,
        ..options::read(args, packet, jobs)?
    })
}

fn only(args: &Args, packet: &Packet) -> Result<Option<String>, String> {
    let known = packet.rules.ids();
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

fn issued_ids(path: &str, packet: &Packet) -> Result<Vec<String>, String> {
    let mut probes = packet
        .rules
        .checks
        .list
        .iter()
        .filter_map(|check| check.probe());
    if !probes.any(|probe| probe.looks_at == Target::FilesAndAccessLog) {
        return Err(format!(
            "no check of {} reads an --access-log: is --packet right?",
            packet.name()
        ));
    }
    journal::load(path.as_ref(), |line| {
        Fields(line)
            .text("request_id")
            .map_err(|_| "there is no request_id".into())
    })
}

/// Shows and stores a result as soon as it exists, so that an interrupted run keeps it.
fn deliver(graded: &Graded, args: &Args, out: Option<&Path>) -> Result<(), Quit> {
    let result = &graded.result;
    if let Some(out) = out {
        store::save(out, result).map_err(Quit::Trouble)?;
        round::rebuild(out).map_err(Quit::Trouble)?;
    }
    let as_text = || round::text::result(result, text::colour_is_wanted());
    match (args.get("--json"), args.operands.len()) {
        (Some(_), _) => text::say(&result.to_json().to_string()),
        (None, 1) => text::say(&as_text()),
        // A cohort's details are in its report, if there is one.
        (None, _) if out.is_none() => text::say(&(as_text() + "\n")),
        (None, _) => {}
    }
    if !graded.differing_copies.is_empty() {
        text::note(&format!(
            "note: {} carries its own {}, different from what was used to grade it (the packet {}); see --packet",
            result.submission,
            graded.differing_copies.join(" and "),
            result.packet
        ));
    }
    Ok(())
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

fn progress(line: &str) {
    if std::io::stderr().is_terminal() {
        text::note(line);
    }
}

/// Each real path once, with the way that it was typed.
fn existing(typed: &[String]) -> Result<Vec<(PathBuf, String)>, String> {
    if typed.is_empty() {
        return Err("name a folder, a .zip or a .tar.gz, as in: takehome grade .".into());
    }
    let mut paths: Vec<(PathBuf, String)> = Vec::new();
    for typed in typed {
        let path = Path::new(typed)
            .canonicalize()
            .map_err(|cause| format!("cannot open {typed}: {cause}"))?;
        if paths.iter().all(|earlier| earlier.0 != path) {
            paths.push((path, typed.clone()));
        }
    }
    Ok(paths)
}
