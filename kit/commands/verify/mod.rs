//! `takehome verify`: proves a packet, by grading its own sample and its counter-examples.

mod examples;
mod remarks;

use super::{Quit, args::Args, options};
use crate::grading::{self, Options, Source};
use crate::packet::files::{CHECKS, COUNTER_EXAMPLES, FAILURES, OUTLINE, PROMPT, RUBRIC};
use crate::packet::files::{HIDDEN, HIDDEN_CHECKS};
use crate::packet::{Packet, terms};
use crate::submission::{self, tree};
use crate::{parallel, scratch::Scratch, text};
use examples::CounterExample;
use remarks::Remarks;
use std::path::Path;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name a packet's folder, as in: takehome verify tickets".into(),
    ))?;
    let folder = Path::new(folder);
    if !folder.is_dir() {
        return Err(Quit::Usage(format!(
            "{} is no folder; takehome init makes a packet's folder",
            folder.display()
        )));
    }
    let mut remarks = Remarks::default();
    check_files(folder, &mut remarks);
    let can_load = [RUBRIC, CHECKS]
        .iter()
        .all(|name| !matches!(tree::find(folder, name), Ok(None)));
    match can_load.then(|| Packet::in_folder(folder)) {
        Some(Ok(packet)) => check_packet(args, folder, packet, &mut remarks)?,
        Some(Err(cause)) => {
            remarks.problem(&cause, &[], "Mend that, and verify again. Nothing was run.")
        }
        None => {}
    }
    Ok(remarks.conclude())
}

fn check_files(folder: &Path, remarks: &mut Remarks) {
    let purposes = [
        (
            PROMPT,
            "Write the exercise there, as the candidate is to read it.",
        ),
        (RUBRIC, "Write the rows, their weights and the gates there."),
        (
            CHECKS,
            "Write there how each row is decided. takehome init gives one to start from.",
        ),
        (FAILURES, "Write there how your own sample can mislead."),
    ];
    for (name, remedy) in purposes {
        let found =
            tree::find(folder, name).map_err(|cause| format!("cannot look for {name}: {cause}"));
        match found.transpose().map(|path| text::read(&path?, 1)) {
            None => remarks.problem(&format!("{name} is missing"), &[], remedy),
            Some(Ok(text)) if text.trim().is_empty() => {
                remarks.problem(&format!("{name} is empty"), &[], remedy)
            }
            Some(Ok(text)) if text.trim() == OUTLINE.trim() => {
                remarks.problem(&format!("{name} is still the outline"), &[], remedy);
            }
            Some(Ok(_)) => {}
            Some(Err(cause)) => remarks.problem(&cause, &[], remedy),
        }
    }
    if submission::solution_folder(folder)
        .unwrap_or_default()
        .is_empty()
    {
        remarks.problem(
            "sample_solution/ is missing",
            &[],
            "Put your own answer to the exercise there.",
        );
    }
}

fn check_packet(
    args: &Args,
    folder: &Path,
    packet: Packet,
    remarks: &mut Remarks,
) -> Result<(), Quit> {
    let counter_examples = examples::list(folder, &packet.rules, remarks);
    warn_of_gaps(&packet, &counter_examples, remarks);
    if folder.join(HIDDEN).is_dir() && packet.files.hidden_checks.is_none() {
        remarks.warning(&format!(
            "there is no {HIDDEN_CHECKS}, so nothing in {HIDDEN}/ is used"
        ));
    }
    let jobs = options::jobs(args, counter_examples.len())?;
    let options = options::read(
        args,
        packet,
        jobs,
        &[],
        options::wants_sandbox(args, "auto")?,
    )?;
    let scratch = Scratch::new().map_err(Quit::Trouble)?;
    let sample =
        examples::assemble_sample(folder, &options.packet, &scratch.path).map_err(Quit::Trouble)?;

    examples::warn_of_copies(&sample, &options.packet, remarks);
    let result = grade(&sample, &options);
    if !examples::judge_sample(&result, &options.packet.rules, remarks) {
        return Ok(());
    }
    let results = parallel::map(&counter_examples, jobs, |example| {
        example.assemble(&sample).map(|copy| grade(&copy, &options))
    });
    for (example, result) in counter_examples.iter().zip(results) {
        example.judge(&result.map_err(Quit::Trouble)?, &sample, remarks);
    }
    Ok(())
}

fn grade(copy: &Path, options: &Options) -> crate::result::GradeResult {
    let source = Source {
        name: String::new(),
        path: copy.to_owned(),
        typed: String::new(),
    };
    grading::grade(&source, options).result
}

fn warn_of_gaps(packet: &Packet, counter_examples: &[CounterExample], remarks: &mut Remarks) {
    let rules = &packet.rules;
    for term in terms::unmentioned(rules, packet.files.prompt.as_deref().unwrap_or_default()) {
        let (kind, text, used_by) = (term.kind, term.text, term.used_by);
        remarks.warning(&format!(
            "{PROMPT} never mentions the {kind} {text}, which {used_by} uses"
        ));
    }
    for (file, line, name) in terms::without_braces(rules) {
        remarks.warning(&format!(
            "line {line} of {file} has ${name}, which is taken as it stands: did you mean ${{{name}}}?"
        ));
    }
    for item in rules
        .rubric
        .items()
        .filter(|item| rules.is_machines(&item.id))
    {
        // A gate such as "some code was handed in" cannot be failed by replacing a file.
        let is_exempt =
            item.weight.is_none() && rules.checks_of(&item.id).all(|check| check.runs_nothing());
        if !is_exempt && counter_examples.iter().all(|example| example.id != item.id) {
            let id = &item.id;
            remarks.warning(&format!("{id} has no counter-example, so nothing shows that it can fail: add {COUNTER_EXAMPLES}/{id}/"));
        }
    }
    for finding in &rules.checks.findings {
        if rules.checks_of(&finding.id).next().is_none() {
            remarks.warning(&format!(
                "no check decides the finding {} (line {} of {})",
                finding.id,
                finding.line,
                finding.file()
            ));
        }
    }
}
