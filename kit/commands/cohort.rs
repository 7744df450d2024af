//! Grades the submissions of one command side by side, and stores and shows each result.

use super::{Quit, args::Args};
use crate::grading::{self, Graded, Options, Source};
use crate::packet::{as_argument, built_in};
use crate::render::{self, remarks};
use crate::result::GradeResult;
use crate::round::{self, Round, Standing, Twins, filing, names};
use crate::{parallel, text};
use std::io::IsTerminal;
use std::sync::Mutex;

/// What the submissions of one command share.
pub struct Cohort<'a> {
    pub args: &'a Args,
    pub options: Options,
    pub sources: Vec<Source>,
    pub round: Option<Round>,
    pub jobs: usize,
}

impl Cohort<'_> {
    pub fn grade_all(&self) -> Result<Vec<GradeResult>, Quit> {
        // Its lock keeps one's lines apart from another's.
        let finished = Mutex::new(0);
        let results = parallel::map(&self.sources, self.jobs, |one| self.grade(one, &finished));
        if let Some(round) = &self.round
            && results.iter().any(Result::is_ok)
        {
            let record = round.open()?;
            record.publish(render::round_files(&record))?;
        }
        let mut results: Vec<GradeResult> = results.into_iter().collect::<Result<_, _>>()?;
        if self.shows_at_the_end() {
            let mut twins = Twins::default();
            results.iter().for_each(|result| twins.add(result, true));
            for result in &mut results {
                twins.question_call(result);
                show(result, self.args);
            }
        }
        Ok(results)
    }

    /// Stores and shows a result as soon as it exists, so that an interrupted run keeps it.
    fn grade(&self, source: &Source, finished: &Mutex<usize>) -> Result<GradeResult, Quit> {
        progress(&format!("grading {}", source.name));
        let mut graded = grading::grade(source, &self.options);
        if let Some(packet) = &graded.other_packet {
            return Err(Quit::Usage(on_other_packet(source, packet)));
        }
        if let Some(name) = self.other_name(&graded.result)? {
            let mut renamed = source.clone();
            renamed.name = name;
            graded = grading::grade(&renamed, &self.options);
        }
        let (mut finished, count) = (finished.lock().expect("no panic"), self.sources.len());
        *finished += 1;
        // The report follows at ever longer steps, which together cost about two of the last.
        let wants_report = finished.is_power_of_two() && *finished < count;
        let on_filing = self.file(&mut graded, wants_report);

        let result = &graded.result;
        let (name, total) = (&result.submission, render::text::total(result));
        progress(&format!("[{finished}/{count}] {name}: {total}"));
        if !self.shows_at_the_end() {
            show(result, self.args);
        }
        let mut notes = Vec::from_iter(on_differing_copies(&graded));
        notes.extend(remarks::on_token(result, false).map(|remark| format!("{name}: {remark}")));
        for note in [notes, on_filing?].concat() {
            text::note(&text::safe(&format!("note: {note}")));
        }
        Ok(graded.result)
    }

    /// A later submission may hand in an earlier one's request id.
    fn shows_at_the_end(&self) -> bool {
        self.options.access_log.is_some()
    }

    /// A logged call must be that of the name under which the round will file it.
    fn other_name(&self, result: &GradeResult) -> Result<Option<String>, Quit> {
        let has_call = result.call.is_some() && !self.args.has("--name");
        let Some(round) = self.round.as_ref().filter(|_| has_call) else {
            return Ok(None);
        };
        let (name, _) = names::name_for(&round.open()?, result, &self.sources);
        Ok((name != result.submission).then_some(name))
    }

    /// Names it and stores it under one lock. Returns what to tell the reviewer.
    fn file(&self, graded: &mut Graded, wants_report: bool) -> Result<Vec<String>, Quit> {
        let Some(mut record) = self.round.as_ref().map(Round::open).transpose()? else {
            return Ok(Vec::new());
        };
        round::packet::admit(&mut record, &self.options.packet)?;
        let (name, on_name) = match self.args.get("--name") {
            Some(name) => (record.spelling(name), None),
            None => names::name_for(&record, &graded.result, &self.sources),
        };
        graded.result.submission = name.clone();
        let mut notes = Vec::from_iter(on_name);
        notes.extend(filing::file(&mut record, graded)?);
        record.twins.question_call(&mut graded.result);
        for other in record.twins.sharing_call(&graded.result) {
            notes.push(format!(
                "{other} goes to review, since {name} hands in the same request id"
            ));
        }
        if let Some(attempt) = record.attempts(&name).last() {
            let remarks = remarks::on_open_marks(&Standing::of(&record, attempt, None));
            notes.extend(remarks.iter().map(|remark| format!("{name}: {remark}")));
        }
        if wants_report {
            record.publish(render::round_files(&record))?;
        }
        Ok(notes)
    }
}

fn show(result: &GradeResult, args: &Args) {
    let as_text = render::text::result(result, text::colour_is_wanted());
    if args.has("--json") {
        text::say(&result.to_json().to_string());
    } else if args.operands.len() == 1 {
        text::say(&as_text);
    } else if !args.has("--out") {
        // With a round, a cohort's details are in its report.
        text::say(&(as_text + "\n"));
    }
}

/// A reviewer must not be led to grade with checks that a candidate could have changed.
fn on_other_packet(source: &Source, packet: &str) -> String {
    let typed = text::quoted(&source.typed);
    let remedy = if built_in::files(Some(packet)).is_ok() {
        format!("Add --packet {packet}")
    } else if source.path.is_dir() {
        format!(
            "If it is your own answer, add --packet {}\n\
            If you are its reviewer, add --packet with the folder of your own copy of the packet",
            text::quoted(&as_argument(&source.typed))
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
    let (name, packet) = (&graded.result.submission, &graded.result.packet);
    let copies = graded.differing_copies.join(" and ");
    let used = format!("what was used to grade it (the packet {packet})");
    let note = format!("{name} carries its own {copies}, different from {used}; see --packet");
    (!copies.is_empty()).then_some(note)
}

fn progress(line: &str) {
    if std::io::stderr().is_terminal() {
        text::note(line);
    }
}
