//! `takehome grade`: one submission or a cohort, each through the same steps.

use super::{Quit, args::Args, options, report};
use crate::endpoint::journal;
use crate::fields::Fields;
use crate::grading::{self, Graded, Options};
use crate::packet::Packet;
use crate::probes::Target;
use crate::result::{GradeResult, Status};
use crate::round::{self, junit, names, store};
use crate::{parallel, submission, text};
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
        .extend(paths.iter().map(|path| on_disk(&path.0)).chain(out.clone()));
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

/// Each real path or git URL once, with the way that it was typed.
fn existing(typed: &[String]) -> Result<Vec<(PathBuf, String)>, String> {
    if typed.is_empty() {
        return Err("name a folder, an archive or a git URL, as in: takehome grade .".into());
    }
    let mut paths: Vec<(PathBuf, String)> = Vec::new();
    for typed in typed {
        let path = resolve(typed)?;
        if paths.iter().all(|earlier| earlier.0 != path) {
            paths.push((path, typed.clone()));
        }
    }
    Ok(paths)
}

fn resolve(typed: &str) -> Result<PathBuf, String> {
    match Path::new(typed).canonicalize() {
        Ok(path) if path.is_file() || path.is_dir() => Ok(path),
        Ok(_) => Err(format!("cannot open {typed}: it is no file or folder")),
        Err(_) if has_password(typed) => Err(
            "a password in a URL would be written into the results: give it to git's credential helper"
                .into(),
        ),
        Err(_) if submission::is_git_url(typed) => Ok(typed.trim_end_matches('/').into()),
        Err(cause) => Err(format!("cannot open {typed}: {cause}")),
    }
}

fn has_password(url: &str) -> bool {
    let (_, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default();
    host.rsplit_once('@')
        .is_some_and(|(login, _)| login.contains(':'))
}

/// The folder behind a `file://` URL is hidden from submissions, as any other source is.
fn on_disk(source: &Path) -> PathBuf {
    let local = source.to_str().and_then(|url| url.strip_prefix("file://"));
    let real = local.and_then(|path| Path::new(path).canonicalize().ok());
    real.unwrap_or(source.to_owned())
}
