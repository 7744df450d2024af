//! Grades the submissions of one command side by side, and stores and shows each result.

use super::{Quit, args::Args, operands::as_packet};
use crate::grading::{self, Graded, Options, Source};
use crate::packet::built_in;
use crate::result::GradeResult;
use crate::round::{self, Round, shared_ids};
use crate::{parallel, text};
use std::io::IsTerminal;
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

pub fn grade(
    args: &Args,
    options: Options,
    sources: Vec<Source>,
    round: Option<Round>,
    jobs: usize,
) -> Result<Vec<GradeResult>, Quit> {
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
    Ok(results)
}

impl Cohort<'_> {
    /// Stores and shows a result as soon as it exists, so that an interrupted run keeps it.
    fn grade(&self, source: &Source) -> Result<GradeResult, Quit> {
        progress(&format!("grading {}", source.name));
        let mut graded = grading::grade(source, &self.options);
        if let Some(packet) = &graded.other_packet {
            return Err(Quit::Usage(on_other_packet(source, packet)));
        }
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

/// A reviewer must not be led to grade with checks that a candidate could have changed.
fn on_other_packet(source: &Source, packet: &str) -> String {
    let typed = text::quoted(&source.typed);
    let remedy = if built_in::files(Some(packet)).is_ok() {
        format!("Add --packet {packet}")
    } else if source.path.is_dir() {
        format!(
            "If it is your own answer, add --packet {}\nIf you are its reviewer, add --packet with the folder of your own copy of the packet",
            text::quoted(&as_packet(&source.typed))
        )
    } else {
        "Add --packet with the folder of that packet, as in --packet ./tickets".into()
    };
    format!(
        "{typed} was not graded: it holds the checks of {packet}, and with no --packet it would be graded as {}.\n{remedy}",
        built_in::DEFAULT
    )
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

fn progress(line: &str) {
    if std::io::stderr().is_terminal() {
        text::note(line);
    }
}
