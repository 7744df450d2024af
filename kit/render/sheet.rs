//! One candidate's page for the onsite.

use super::markdown::{self, block, inline};
use super::{bands, remarks, text};
use crate::result::{Criterion, GradeResult, Status};
use crate::text::{clip, joined, passage_with};
use crate::{grading::HandInTexts, round::Standing};

/// How people say that they left a risk as it is.
const UNFIXED: [&str; 5] = ["unfixed", "not fixed", "not fix", "n't fix", "n’t fix"];
/// The same, and less sure.
const LEFT_ALONE: [&str; 7] = [
    "left it",
    "left open",
    "left as",
    "left this",
    "unresolved",
    "not handled",
    "known limit",
];
const ON_THE_UNFIXED: &str = "Which risk did you leave unfixed? Who is misled when it happens, \
    how would you notice, and what would the fix cost?";

pub fn document(standing: &Standing, texts: &HandInTexts) -> String {
    let result = &standing.result;
    let (packet, attempt, total) = (&result.packet, result.attempt(), text::total(result));
    let mut parts = vec![
        format!("# Onsite sheet: {}", inline(&result.submission)),
        inline(&format!("{packet}, attempt {attempt}. {total}")),
    ];
    parts.extend(bands::sentence(result).as_deref().map(inline));
    parts.extend(result.error.as_deref().map(block));
    let remarks = [remarks::on(standing), remarks::on_other_attempts(standing)].concat();
    parts.extend(remarks.iter().map(|remark| inline(remark)));
    let rows = result.criteria().map(|criterion| row(standing, criterion));
    parts.push(markdown::table("Marks and comments", rows));

    parts.push("## Questions".into());
    let notes = texts.notes().map_or("", |notes| &notes.text);
    for (number, (question, evidence)) in (1..).zip(questions(result, notes)) {
        parts.push(format!("### {number}. {}", inline(&question)));
        parts.extend(evidence);
    }
    parts.push(match texts.notes() {
        Some(file) => format!("## Their {}\n\n{}", inline(&file.path), block(notes)),
        None => "## Their notes\n\nThe round has none of theirs.".into(),
    });
    for output in &texts.outputs {
        let (path, text) = (inline(&output.path), block(&clip(&output.text, 4000)));
        parts.push(format!("## What it wrote in our run: {path}\n\n{text}"));
    }
    parts.join("\n\n")
}

fn row(standing: &Standing, criterion: &Criterion) -> [String; 3] {
    let opinions = remarks::opinions(standing, criterion).into_iter();
    let said = joined(opinions.map(|(who, words)| format!("{who}. {words}")), " ");
    let outcome = remarks::outcome(standing, criterion);
    [inline(&criterion.id), outcome, inline(said.trim())]
}

/// Each with what stands under it.
fn questions(result: &GradeResult, notes: &str) -> Vec<(String, Option<String>)> {
    let mut questions = vec![(ON_THE_UNFIXED.into(), unfixed_risk(notes))];
    for criterion in result.criteria().filter(|one| one.status == Status::Fail) {
        let Some(check) = criterion.deciding_checks().next() else {
            continue;
        };
        let question = format!("How would you find and mend what failed {}?", criterion.id);
        let explanation = text::explanation(check).join("\n");
        let lines = joined(explanation.lines().map(str::trim_start), "\n");
        questions.push((question, Some(block(&lines))));
    }
    for finding in &result.findings {
        let mut evidence = block(&finding.evidence);
        if let Some(passage) = &finding.admitted {
            evidence += &format!("\n\nTheir notes may admit it:\n\n{}", block(passage));
        }
        questions.push((finding.question.clone(), Some(evidence)));
    }
    questions
}

fn unfixed_risk(notes: &str) -> Option<String> {
    let passage = passage_with(notes, &UNFIXED).or_else(|| passage_with(notes, &LEFT_ALONE))?;
    let lead = "This passage of their notes seems to name it";
    Some(format!("{lead}:\n\n{}", block(&passage)))
}
