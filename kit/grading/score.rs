//! From the checks' outcomes to a result's rows, gates and findings.

use super::job::Try;
use crate::outcome::{CheckOutcome, NotPassed, Proof};
use crate::packet::{Packet, checks::FindingPlan, rubric::RubricItem};
use crate::result::{CheckPlace, CheckResult, Criterion, Evidence};
use crate::result::{Finding, GradeResult, Undecided};
use crate::submission::Document;
use crate::text::{clip, passage_with, safe, without_encoded_data};

const NO_CHECK: &str = "A human row: no check is written for it.";
const ONLY_HIDDEN_CHECKS: &str = "The reviewer decides it with checks that you were not sent.";
const FURTHER_CHECKS: &str = "The reviewer has further checks of it, which you were not sent.";

pub fn criterion(item: &RubricItem, packet: &Packet, tries: &[Try], repeat: String) -> Criterion {
    let mut checks = Vec::new();
    for one in tries.iter().filter(|one| one.check.is_about(&item.id)) {
        let (check, footnotes) = (one.check, &one.footnotes);
        // A row that asks for a working program is failed by a dead one. A gate needs more proof.
        let asks_for_life = check.is_first && item.weight.is_some();
        checks.push(CheckResult {
            remark: footnotes.remark.clone(),
            documents: footnotes.documents.iter().map(|path| safe(path)).collect(),
            rule: safe(&check.rule),
            place: Some(CheckPlace {
                name: check.name.clone(),
                line: check.line as u64,
                is_hidden: check.is_hidden,
            }),
            evidence: evidence(&one.outcome, asks_for_life),
        });
    }
    match (checks.last_mut(), packet.lacks_checks_of(&item.id)) {
        (None, false) => checks.push(left_to_a_person()),
        (None, true) => checks.push(CheckResult::untried("See the prompt.", ONLY_HIDDEN_CHECKS)),
        (Some(check), true) => _ = check.remark.get_or_insert(FURTHER_CHECKS.into()),
        (Some(_), false) => {}
    }
    Criterion::judged(&item.id, item.weight, checks, repeat)
}

/// Stands in a row or gate that no check decides.
pub fn left_to_a_person() -> CheckResult {
    CheckResult::untried("See the rubric's notes.", NO_CHECK)
}

/// Adds it as found or as undecided, if one of its checks says so.
pub fn add_finding(to: &mut GradeResult, plan: &FindingPlan, tries: &[Try], notes: &[Document]) {
    let (id, mut open_note) = (plan.id.clone(), None);
    for one in tries.iter().filter(|one| one.check.is_about(&plan.id)) {
        match evidence(&one.outcome, false) {
            Evidence::Fail(proof) => {
                let lines = proof.labelled().map(|(of, text)| format!("{of}: {text}"));
                return to.findings.push(Finding {
                    id,
                    evidence: lines.join("\n"),
                    received: Some(proof.received),
                    question: safe(&plan.question),
                    admitted: admission(plan, notes),
                });
            }
            Evidence::Review(note) => open_note = Some(note),
            Evidence::Pass | Evidence::Blocked(_) => {}
        }
    }
    let undecided = open_note.map(|note| Undecided { id, note });
    to.undecided.extend(undecided);
}

fn evidence(outcome: &CheckOutcome, asks_for_life: bool) -> Evidence {
    match outcome {
        Ok(()) => Evidence::Pass,
        Err(NotPassed::Fail(proof)) => failure(&proof.sent, &proof.expected, &proof.received),
        Err(NotPassed::Dead(reason)) if asks_for_life => {
            failure("the start command", "a running program", reason)
        }
        Err(NotPassed::Review(note)) => Evidence::Review(clip(note, 100_000)),
        Err(other) => Evidence::Blocked(other.reason()),
    }
}

fn failure(sent: &str, expected: &str, received: &str) -> Evidence {
    Evidence::Fail(Proof {
        sent: clip(sent, 4000),
        expected: clip(expected, 4000),
        received: clip(received, 4000),
    })
}

fn admission(plan: &FindingPlan, notes: &[Document]) -> Option<String> {
    let signs = Vec::from_iter(plan.signs.iter().map(String::as_str));
    notes.iter().find_map(|Document { path, text }| {
        let passage = passage_with(&without_encoded_data(text), &signs)?;
        Some(format!("{path}: {}", clip(passage.trim(), 800)))
    })
}
