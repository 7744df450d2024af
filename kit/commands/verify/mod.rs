//! `takehome verify`: proves a packet, by grading its own sample and its counter-examples.

mod examples;
mod judge;
mod remarks;

use super::{Quit, args::Args, options};
use crate::grading::{self, Options, Source};
use crate::packet::files::{self, CHECKS, COUNTER_EXAMPLES, FAILURES, OUTLINE, PROMPT, RUBRIC};
use crate::packet::files::{HIDDEN, HIDDEN_CHECKS, PacketFiles, STARTER};
use crate::packet::{Packet, checks::file_name, rubric::RubricItem, terms};
use crate::submission::{self, tree};
use crate::{parallel, result::GradeResult, scratch::Scratch};
use examples::CounterExample;
use remarks::Remarks;
use std::{fs, path::Path};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let usage = Quit::Usage("name a packet's folder, as in: takehome verify tickets".into());
    let typed = args.operand()?.ok_or(usage)?;
    let folder = Path::new(typed);
    if !folder.is_dir() {
        let usage = format!("{typed} is no folder; takehome init makes a packet's folder");
        return Err(Quit::Usage(usage));
    }
    let mut remarks = Remarks::default();
    check_files(folder, &mut remarks);
    let is_missing = |name| matches!(tree::find(folder, name), Ok(None));
    match Packet::in_folder(folder) {
        Ok(packet) => check_packet(args, packet, &mut remarks)?,
        // That has been told already.
        Err(_) if is_missing(RUBRIC) || is_missing(CHECKS) => {}
        Err(cause) => remarks.problem(&cause, &[], "Mend that, and verify again. Nothing was run."),
    }
    Ok(remarks.conclude())
}

fn check_files(folder: &Path, remarks: &mut Remarks) {
    for name in [PROMPT, RUBRIC, CHECKS, FAILURES] {
        let words = match files::read_text(folder, name) {
            Ok(None) => format!("{name} is missing"),
            Ok(Some(text)) if text.trim().is_empty() => format!("{name} is empty"),
            Ok(Some(text)) if text.trim() == OUTLINE.trim() => {
                format!("{name} is still the outline")
            }
            Ok(Some(_)) => continue,
            Err(cause) => cause,
        };
        let remedy = match name {
            PROMPT => "Write the exercise there, as the candidate is to read it.",
            RUBRIC => "Write the rows, their weights and the gates there.",
            CHECKS => "Write there how each row is decided. takehome init gives one to start from.",
            _ => "Write there how your own sample can mislead.",
        };
        remarks.problem(&words, &[], remedy);
    }
    let solution = submission::solution_folder(folder).unwrap_or_default();
    if solution.is_empty() {
        let remedy = "Put your own answer to the exercise there.";
        remarks.problem("sample_solution/ is missing", &[], remedy);
    }
}

fn check_packet(args: &Args, packet: Packet, remarks: &mut Remarks) -> Result<(), Quit> {
    let folder = &packet.files.folder.clone().expect("it was read from one");
    let counter_examples = examples::list(folder, &packet, remarks);
    warn_of_gaps(&packet, &counter_examples, remarks);
    warn_of_misplaced_files(folder, &packet.files, remarks);
    let jobs = options::jobs(args, counter_examples.len())?;
    let is_sandboxed = options::wants_sandbox(args, "auto")?;
    let options = options::read(args, packet, jobs, is_sandboxed)?;
    let scratch = Scratch::new().map_err(Quit::Trouble)?;
    let sample = scratch.path.join("sample");
    examples::assemble_sample(folder, &options.packet, &sample).map_err(Quit::Trouble)?;

    if !judge::sample(&grade(&sample, &options), &options.packet, remarks) {
        return Ok(());
    }
    let results = parallel::map(&counter_examples, jobs, |example| {
        example.assemble(&sample).map(|copy| grade(&copy, &options))
    });
    for (example, result) in counter_examples.iter().zip(results) {
        judge::counter_example(example, &result.map_err(Quit::Trouble)?, &sample, remarks);
    }
    Ok(())
}

fn grade(copy: &Path, options: &Options) -> GradeResult {
    let source = Source {
        path: copy.to_owned(),
        ..Source::default()
    };
    grading::grade(&source, options).result
}

fn warn_of_misplaced_files(folder: &Path, files: &PacketFiles, remarks: &mut Remarks) {
    if folder.join(HIDDEN).is_dir() && files.hidden_checks.is_none() {
        let words = format!("there is no {HIDDEN_CHECKS}, so nothing in {HIDDEN}/ is used");
        remarks.warning(&words);
    }
    // A sample would find its own copy of a starter file where no candidate's program will.
    for file in &files.starter {
        let copy = Path::new("sample_solution").join(&file.path);
        if fs::read(folder.join(&copy)).is_ok_and(|bytes| bytes == file.bytes) {
            let (path, copy) = (file.path.display(), copy.display());
            remarks.warning(&format!(
                "the sample has its own copy of {STARTER}/{path}, which a candidate's program finds at ../{path}: \
                to send it beside the program, move it to {STARTER}/{copy}"
            ));
        }
    }
}

fn warn_of_gaps(packet: &Packet, counter_examples: &[CounterExample], remarks: &mut Remarks) {
    for term in terms::unmentioned(packet, packet.files.prompt.as_deref().unwrap_or_default()) {
        remarks.warning(&format!("{PROMPT} never mentions {}", term.words));
    }
    for (file, line, name) in terms::without_braces(packet) {
        remarks.warning(&format!(
            "line {line} of {file} has ${name}, which is taken as it stands: did you mean ${{{name}}}?"
        ));
    }
    for RubricItem { id, weight, .. } in packet.rubric.items() {
        // A gate such as "some code was handed in" cannot be failed by replacing a file.
        let is_exempt = weight.is_none() && packet.checks_of(id).all(|check| check.runs_nothing());
        let is_covered = counter_examples.iter().any(|example| example.id == *id);
        if packet.is_machines(id) && !is_exempt && !is_covered {
            remarks.warning(&format!("{id} has no counter-example, so nothing shows that it can fail: add {COUNTER_EXAMPLES}/{id}/"));
        }
    }
    for finding in &packet.checks.findings {
        let (id, line, file) = (&finding.id, finding.line, file_name(finding.is_hidden));
        if packet.checks_of(id).next().is_none() {
            let words = format!("no check decides the finding {id} (line {line} of {file})");
            remarks.warning(&words);
        }
    }
}
