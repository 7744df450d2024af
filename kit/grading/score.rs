//! From the checks' outcomes to a result's rows, gates and findings.

use crate::outcome::{CheckOutcome, NotPassed, Proof};
use crate::packet::checks::{Check, FindingPlan};
use crate::packet::{rubric::RubricItem, rules::Rules};
use crate::probes::trial::Footnotes;
use crate::result::{
    CheckPlace, CheckResult, Criterion, Evidence, Finding, GradeResult, Undecided,
};
use crate::submission::hand_in::{HandIn, NOTES};
use crate::text::{clip, mentions, passages, safe, without_encoded_data};
use std::collections::HashMap;

const NO_CHECK: &str = "A human row: no check is written for it.";
const ONLY_HIDDEN_CHECKS: &str = "The reviewer decides it with checks that you were not sent.";
const FURTHER_CHECKS: &str = "The reviewer has further checks of it, which you were not sent.";

pub fn criterion(
    item: &RubricItem,
    rules: &Rules,
    outcomes: &[(&Check, CheckOutcome)],
    footnotes: &HashMap<String, Footnotes>,
    repeat: String,
) -> Criterion {
    let mut checks = Vec::new();
    for (check, outcome) in outcomes
        .iter()
        .filter(|(check, _)| check.is_about(&item.id))
    {
        // A row that asks for a working program is failed by a dead one. A gate needs more proof.
        let asks_for_life = check.is_first && item.weight.is_some();
        let Footnotes { remark, documents } =
            footnotes.get(&check.name).cloned().unwrap_or_default();
        checks.push(CheckResult {
            remark: remark.as_deref().map(safe),
            documents: documents.iter().map(|path| safe(path)).collect(),
            rule: safe(&check.rule),
            place: Some(CheckPlace {
                name: check.name.clone(),
                line: check.line as u64,
                is_hidden: check.is_hidden,
            }),
            evidence: evidence(outcome, asks_for_life),
        });
    }
    match (checks.last_mut(), rules.lacks_checks_of(&item.id)) {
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
pub fn add_finding(
    result: &mut GradeResult,
    plan: &FindingPlan,
    outcomes: &[(&Check, CheckOutcome)],
    hand_in: &HandIn,
) {
    let mut open_note = None;
    for (_, outcome) in outcomes
        .iter()
        .filter(|(check, _)| check.is_about(&plan.id))
    {
        match evidence(outcome, false) {
            Evidence::Fail(proof) => {
                let lines = proof
                    .labelled()
                    .map(|(label, text)| format!("{label}: {text}"));
                return result.findings.push(Finding {
                    id: plan.id.clone(),
                    evidence: lines.join("\n"),
                    received: Some(proof.received),
                    question: safe(&plan.question),
                    admitted: admission(plan, hand_in),
                });
            }
            Evidence::Review(note) => open_note = Some(note),
            Evidence::Pass | Evidence::Blocked(_) => {}
        }
    }
    result.undecided.extend(open_note.map(|note| Undecided {
        id: plan.id.clone(),
        note,
    }));
}

fn evidence(outcome: &CheckOutcome, asks_for_life: bool) -> Evidence {
    match outcome {
        Ok(()) => Evidence::Pass,
        Err(NotPassed::Fail(proof)) => failure(&proof.sent, &proof.expected, &proof.received),
        Err(NotPassed::Dead(reason)) if asks_for_life => {
            failure("the start command", "a running program", reason)
        }
        Err(NotPassed::Review(note)) => Evidence::Review(safe(&clip(note, 100_000))),
        Err(other) => Evidence::Blocked(safe(&other.reason())),
    }
}

fn failure(sent: &str, expected: &str, received: &str) -> Evidence {
    let [sent, expected, received] = [sent, expected, received].map(|text| safe(&clip(text, 4000)));
    Evidence::Fail(Proof {
        sent,
        expected,
        received,
    })
}

fn admission(plan: &FindingPlan, hand_in: &HandIn) -> Option<String> {
    let signs = Vec::from_iter(plan.signs.iter().map(String::as_str));
    for notes in NOTES.into_iter().filter_map(|name| hand_in.document(name)) {
        if let Some(passage) = passages(&without_encoded_data(&notes.text))
            .iter()
            .find(|passage| mentions(passage, &signs))
        {
            return Some(safe(&format!(
                "{}: {}",
                notes.path,
                clip(passage.trim(), 800)
            )));
        }
    }
    None
}
