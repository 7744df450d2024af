//! `takehome grade`: one submission or a cohort, each through the same steps.

use super::{Quit, args::Args, operands, options, report};
use crate::endpoint::access_log::{self, LoggedCall};
use crate::grading::{self, Graded, Options, Source};
use crate::packet::Packet;
use crate::result::{GradeResult, Status};
use crate::round::{self, Record, Round, junit, names, shared_ids};
use crate::{parallel, text};
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// What the submissions of one command share.
struct Cohort<'a> {
    args: &'a Args,
    options: Options,
    sources: Vec<Source>,
    round: Option<Round>,
    /// How many are graded. Its lock keeps one's lines apart from another's.
    finished: Mutex<usize>,
}

pub fn command(args: &Args) -> Result<u8, Quit> {
    let paths = operands::existing(&args.operands).map_err(Quit::Usage)?;
    let jobs = options::jobs(args, paths.len())?;
    check_flags(args, paths.len()).map_err(Quit::Usage)?;
    let round = args.get("--out").map(|out| round(args, out));
    let round = round.transpose().map_err(Quit::Usage)?;
    let (options, sources) = prepare(args, paths, jobs, round.as_ref())?;
    let junit_error = |cause| Quit::Usage(format!("cannot write the --junit file: {cause}"));
    // Opened now, so that a wrong path does not cost a whole run.
    let junit = args
        .get("--junit")
        .map(File::create)
        .transpose()
        .map_err(junit_error)?;

    let cohort = Cohort {
        args,
        options,
        sources,
        round,
        finished: Mutex::new(0),
    };
    let results = parallel::map(&cohort.sources, jobs, |source| cohort.grade(source));
    let mut results: Vec<GradeResult> = results.into_iter().collect::<Result<_, Quit>>()?;
    if cohort.shows_at_the_end() {
        shared_ids::review_among(&mut results);
        for result in &results {
            show(result, args);
        }
    }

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
) -> Result<(Options, Vec<Source>), Quit> {
    let mut record = round
        .map(Round::open_without_rules)
        .transpose()
        .map_err(Quit::Usage)?;
    let mut options = read_options(args, jobs, record.as_ref())?;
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

fn read_options(args: &Args, jobs: usize, record: Option<&Record>) -> Result<Options, Quit> {
    let packet = packet(args, record).map_err(Quit::Usage)?;
    let implied = args
        .get("--out")
        .map(|out| Record::flags_for(&packet, out.as_ref()));
    let only = only(args, &packet).map_err(Quit::Usage)?;
    let access_log = args
        .get("--access-log")
        .map(|path| logged_calls(path, &packet));
    Ok(Options {
        only,
        access_log: access_log.transpose().map_err(Quit::Usage)?,
        wants_access_log: record.is_some_and(Record::uses_an_access_log),
        ..options::read(args, packet, jobs, &implied.unwrap_or_default())?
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

fn logged_calls(path: &str, packet: &Packet) -> Result<Vec<LoggedCall>, String> {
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
    let calls = access_log::load(path.as_ref())?;
    if calls.is_empty() {
        text::note(&text::safe(&format!(
            "warning: {path} holds no call, so every receipt will fail: is it the right file?"
        )));
    }
    Ok(calls)
}

impl Cohort<'_> {
    /// Stores and shows a result as soon as it exists, so that an interrupted run keeps it.
    fn grade(&self, source: &Source) -> Result<GradeResult, Quit> {
        progress(&format!("grading {}", source.name));
        let mut graded = grading::grade(source, &self.options);
        if let Some(name) = self.other_name(&graded.result).map_err(Quit::Trouble)? {
            graded = grading::grade(
                &Source {
                    name,
                    ..source.clone()
                },
                &self.options,
            );
        }
        let (mut finished, count) = (self.finished.lock().expect("no panic"), self.sources.len());
        *finished += 1;
        // The report follows at ever longer steps, which together cost about three of the last.
        let wants_report = finished.is_power_of_two() || *finished == count;
        let notes = self.file(&mut graded, wants_report);

        let (name, total) = (
            &graded.result.submission,
            round::text::total(&graded.result),
        );
        progress(&format!("[{finished}/{count}] {name}: {total}"));
        if !self.shows_at_the_end() {
            show(&graded.result, self.args);
        }
        let on_token = shared_ids::on_whose_token(&graded.result, str::to_owned);
        for note in on_differing_copies(&graded)
            .into_iter()
            .chain(on_token.map(|remark| format!("{name}: {remark}")))
            .chain(notes.map_err(Quit::Trouble)?)
        {
            text::note(&text::safe(&format!("note: {note}")));
        }
        Ok(graded.result)
    }

    /// A later submission may hand in an earlier one's request id.
    fn shows_at_the_end(&self) -> bool {
        self.options.access_log.is_some()
    }

    /// A logged call must be that of the name under which the round will file it.
    fn other_name(&self, result: &GradeResult) -> Result<Option<String>, String> {
        match (
            &self.round,
            &result.provenance.call,
            self.args.get("--name"),
        ) {
            (Some(round), Some(_), None) => {
                let (name, _) = round.open_without_rules()?.name_for(result, &self.sources);
                Ok((name != result.submission).then_some(name))
            }
            _ => Ok(None),
        }
    }

    /// Names it and stores it under one lock. Returns what to tell the reviewer.
    fn file(&self, graded: &mut Graded, wants_report: bool) -> Result<Vec<String>, String> {
        let mut record = match &self.round {
            None => return Ok(Vec::new()),
            Some(round) if wants_report => round.open()?,
            Some(round) => round.open_without_rules()?,
        };
        record.admit(&self.options.packet)?;
        let (name, on_name) = match self.args.get("--name") {
            Some(name) => (name.to_owned(), None),
            None => record.name_for(&graded.result, &self.sources),
        };
        let on_attempt = record.file(graded, &name)?;
        let on_ids = record.review_shared_ids(Some(&mut graded.result))?;
        if wants_report {
            record.rebuild()?;
        }
        Ok(on_name
            .into_iter()
            .chain(on_attempt)
            .chain(on_ids)
            .collect())
    }
}

fn show(result: &GradeResult, args: &Args) {
    let as_text = || round::text::result(result, text::colour_is_wanted());
    match (args.get("--json"), args.operands.len()) {
        (Some(_), _) => text::say(&result.to_json().to_string()),
        (None, 1) => text::say(&as_text()),
        // A cohort's details are in its report, if there is one.
        (None, _) if args.get("--out").is_none() => text::say(&(as_text() + "\n")),
        (None, _) => {}
    }
}

fn on_differing_copies(graded: &Graded) -> Option<String> {
    (!graded.differing_copies.is_empty()).then(|| {
        format!(
            "{} carries its own {}, different from what was used to grade it (the packet {}); see --packet",
            graded.result.submission,
            graded.differing_copies.join(" and "),
            graded.result.packet
        )
    })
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
