//! `takehome report`: marks, weights and forgetting, and the pages made from a round. It runs nothing.

use super::{Quit, args::Args};
use crate::round::marking::MarkChange;
use crate::round::{self, Record, Round, feedback, names, sheet};
use crate::text::{self, safe};
use std::path::Path;

/// Each is a job of its own, and takes a name.
const ALONE: [&str; 3] = ["--sheet", "--feedback", "--forget"];
/// They say more about the marks that are given.
const WITH_MARKS: [&str; 3] = ["--by", "--comment", "--final"];

pub fn command(args: &Args) -> Result<u8, Quit> {
    let round = named_round(args)?;
    check_flags(args).map_err(Quit::Usage)?;
    let mut record = match args.get("--rubric") {
        Some(_) => round.open_without_rules(),
        None => round.open(),
    }
    .map_err(Quit::Usage)?;

    if let Some(name) = args.get("--sheet") {
        text::say(&sheet::document(&record, name).map_err(Quit::Usage)?);
    } else if let Some(name) = args.get("--feedback") {
        let (document, warning) = feedback::document(&record, name).map_err(Quit::Usage)?;
        text::say(&document);
        if let Some(warning) = warning {
            text::note(&safe(&format!("warning: {warning}")));
        }
    } else if let Some(name) = args.get("--forget") {
        record.knows(name).map_err(Quit::Usage)?;
        text::say(&safe(
            &record.forget(name).map_err(Quit::Trouble)?.join("\n"),
        ));
    } else {
        change(&mut record, args)?;
        summarise(&record);
        record.rebuild().map_err(Quit::Trouble)?;
        announce(round.folder());
    }
    Ok(0)
}

pub fn named_round(args: &Args) -> Result<Round, Quit> {
    let missing = Quit::Usage("name the folder that takehome grade --out wrote".into());
    if let Some(by) = args.get("--by") {
        names::check("--by", by).map_err(Quit::Usage)?;
    }
    Ok(Round::at(args.operand()?.ok_or(missing)?))
}

pub fn announce(folder: &Path) {
    let page = folder.join(round::PAGE);
    text::note(&safe(&format!("The report is {}", page.display())));
}

fn check_flags(args: &Args) -> Result<(), String> {
    let jobs = Vec::from_iter(
        ALONE
            .into_iter()
            .flat_map(|flag| args.all(flag).into_iter().map(move |_| flag)),
    );
    let changes = ["--mark", "--rubric"]
        .into_iter()
        .find(|flag| args.get(flag).is_some());
    if let Some(job) = jobs.first()
        && let Some(other) = jobs.get(1).or(changes.as_ref())
    {
        return Err(format!(
            "{job} takes one name and works alone: give {other} in another command"
        ));
    }
    if args.all("--comment").len() > 1 {
        return Err(
            "one --comment goes with all the marks: give another in another command".into(),
        );
    }
    match WITH_MARKS.into_iter().find(|flag| args.get(flag).is_some()) {
        Some(flag) if args.get("--mark").is_none() => Err(format!("{flag} needs a --mark")),
        _ => Ok(()),
    }
}

/// Nothing is written until the rubric and every mark have proved right.
fn change(record: &mut Record, args: &Args) -> Result<(), Quit> {
    let packet = args.get("--rubric").map(|path| record.try_rubric(path));
    let packet = packet.transpose().map_err(Quit::Usage)?;
    let change = MarkChange {
        value: None,
        comment: args.get("--comment").map(String::from),
        is_final: args.get("--final").map(|_| true),
    };
    let (by, marks) = (args.get("--by"), args.all("--mark"));
    for typed in &marks {
        record
            .mark_as_typed(by, typed, &change)
            .map_err(Quit::Usage)?;
    }
    if let Some(packet) = packet {
        record.keep(&packet).map_err(Quit::Trouble)?;
    }
    if !marks.is_empty() {
        record.save_marks(by).map_err(Quit::Trouble)?;
    }
    Ok(())
}

fn summarise(record: &Record) {
    let standings = record.standings();
    let results = Vec::from_iter(standings.iter().map(|standing| &standing.result));
    text::say(&safe(&round::text::table(&results)));
    for standing in &standings {
        for remark in [standing.disputes(), standing.remarks(str::to_owned)].concat() {
            text::note(&safe(&format!(
                "note: {}: {remark}",
                standing.result.submission
            )));
        }
    }
    for stray in record.strays() {
        text::note(&format!("warning: {stray}"));
    }
}
