//! `takehome report`: marks, weights, forgetting, and the pages of a round. It runs nothing.

use super::{Quit, args::Args};
use crate::render::{self, feedback, remarks, sheet};
use crate::round::marking::{self, MarkChange};
use crate::round::{self, Record, Round, Standing, forget, names, packet, privacy};
use crate::text::{self, safe};
use std::path::Path;

/// Each is a job of its own, and takes a name.
const ALONE: [&str; 3] = ["--sheet", "--feedback", "--forget"];
/// They say more about the marks that are given.
const WITH_MARKS: [&str; 4] = ["--by", "--comment", "--to-candidate", "--final"];

/// Printed when it is dropped. Make it before the record is opened, so that the round's lock is
/// free by then: a pipe that nobody reads would hold it.
#[derive(Default)]
pub struct Printout {
    pub results: Vec<String>,
    pub notes: Vec<String>,
}

pub fn command(args: &Args) -> Result<u8, Quit> {
    let round = named_round(args)?;
    check_flags(args)?;
    let mut printout = Printout::default();
    let mut record = round.open_to_mend(args.has("--rubric"))?;
    if let Some(address) = args.get("--sheet").or(args.get("--feedback")) {
        let attempt = record.find(address)?;
        let mut standing = Standing::of(&record, &attempt, None);
        let texts = record.texts_of(&attempt)?;
        if args.has("--sheet") {
            printout.results.push(sheet::document(&standing, &texts));
            return Ok(0);
        }
        privacy::hide_paths(&mut standing, &record);
        printout.results = vec![feedback::document(&standing, &texts, &record)?];
        printout.add_notes("warning", feedback::warning(&standing));
        return Ok(0);
    }
    if let Some(address) = args.get("--forget") {
        let before = Standing::all(&record, None);
        printout.results = forget::forget(&mut record, address)?;
        printout.add_changes(&before, &record);
    } else {
        change(&mut record, args, &mut printout)?;
        printout.summarise(&record);
    }
    let published = record.publish(render::round_files(&record));
    if let (Err(cause), true) = (&published, args.has("--mark")) {
        let state = "the marks are saved, but the report is out of date";
        return Err(Quit::Trouble(format!("{state}: {}", cause.message())));
    }
    published?;
    printout.notes.push(announcement(round.folder()));
    Ok(0)
}

pub fn named_round(args: &Args) -> Result<Round, Quit> {
    let missing = Quit::Usage("name the folder that takehome grade --out wrote".into());
    if let Some(by) = args.get("--by") {
        names::check("--by", by)?;
    }
    Ok(Round::at(args.operand()?.ok_or(missing)?))
}

pub fn announcement(folder: &Path) -> String {
    let path = folder.join(round::PAGE);
    safe(&format!("The report is {}", path.display()))
}

fn check_flags(args: &Args) -> Result<(), String> {
    let mut jobs = Vec::new();
    for flag in ALONE {
        jobs.extend(args.all(flag).iter().map(|_| flag));
    }
    let changes = ["--mark", "--rubric"].into_iter();
    jobs.extend(changes.filter(|flag| args.has(flag)).take(1));
    if let [job, other, ..] = jobs[..] {
        let remedy = format!("give {other} in another command");
        return Err(format!("{job} takes one name and works alone: {remedy}"));
    }
    for flag in WITH_MARKS.into_iter().filter(|flag| args.has(flag)) {
        let values = args.all(flag);
        if !args.has("--mark") {
            return Err(format!("{flag} needs a --mark"));
        } else if values.iter().any(|value| *value != values[0]) {
            let remedy = "give another in another command";
            return Err(format!("one {flag} goes with all the marks: {remedy}"));
        }
    }
    Ok(())
}

/// Nothing is written until the rubric and every mark have proved right.
fn change(record: &mut Record, args: &Args, printout: &mut Printout) -> Result<(), Quit> {
    if let Some(path) = args.get("--rubric") {
        record.weigh_by(Some(packet::choose(record, None, Some(path))?));
    }
    let change = MarkChange {
        by: args.get("--by").unwrap_or_default().into(),
        value: None,
        is_final: args.has("--final").then_some(true),
        comment: args.get("--comment").map(String::from),
        to_candidate: args.get("--to-candidate").map(String::from),
    };
    let mut notes = Vec::new();
    for typed in args.all("--mark") {
        let is_outranked = marking::apply_typed(record, typed, change.clone())?;
        let note = format!("{typed} is saved, but a colleague's final mark outranks it");
        notes.extend(is_outranked.then_some(note));
    }
    if let Some(packet) = record.packet.take_if(|_| args.has("--rubric")) {
        packet::adopt(record, &packet)?;
    } else if args.has("--mark") {
        record.save_marks(Some(&change.by))?;
    }
    printout.add_notes("note", notes);
    Ok(())
}

impl Printout {
    /// The table, and all that awaits a reviewer's eye.
    pub fn summarise(&mut self, record: &Record) {
        let standings = Standing::all(record, None);
        let results = Vec::from_iter(standings.iter().map(|standing| &standing.result));
        self.results.push(render::text::table(&results));
        for standing in &standings {
            let name = &standing.result.submission;
            let remarks = [remarks::on_open_marks(standing), remarks::on(standing)].concat();
            self.add_notes(&format!("note: {name}"), remarks);
        }
        self.add_notes("warning", marking::strays(record));
    }

    /// Each row that is not as it was `before`, of those who are still in the round.
    pub fn add_changes(&mut self, before: &[Standing], record: &Record) {
        for then in before {
            if let Some(attempt) = record.attempts(&then.result.submission).last() {
                let now = Standing::of(record, attempt, None);
                self.results.extend(remarks::on_changes(then, &now));
            }
        }
    }

    fn add_notes(&mut self, label: &str, notes: impl IntoIterator<Item = String>) {
        let labelled = notes.into_iter().map(|note| format!("{label}: {note}"));
        self.notes.extend(labelled);
    }
}

impl Drop for Printout {
    fn drop(&mut self) {
        self.results.iter().for_each(|line| text::say(&safe(line)));
        self.notes.iter().for_each(|note| text::note(&safe(note)));
    }
}
