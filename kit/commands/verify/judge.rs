//! What the results of a packet's sample and its counter-examples must be.

use super::{examples::CounterExample, remarks::Remarks};
use crate::packet::Packet;
use crate::render::text::{explanation, indented, labelled};
use crate::result::{Criterion, GradeResult, Status};
use crate::text::joined;
use std::path::Path;

/// Returns whether it is sound. If it is not, a counter-example would show nothing.
pub fn sample(result: &GradeResult, packet: &Packet, remarks: &mut Remarks) -> bool {
    if let Some(error) = &result.error {
        let remedy = "Do as it says, or add sample_solution/run.sh. verify takes --run and --build as grade does.";
        remarks.problem("the sample could not be graded", &[indented(error)], remedy);
        return false;
    }
    let mut amiss = Vec::from_iter(result.criteria());
    let passed = Vec::from_iter(amiss.extract_if(.., |one| one.status == Status::Pass));
    let is_open = |one: &Criterion| one.status == Status::Review && !packet.is_machines(&one.id);
    let open = Vec::from_iter(amiss.extract_if(.., |one| is_open(one)));
    if !amiss.is_empty() {
        report_misses(amiss, remarks);
        return false;
    }
    remarks.ok(&format!("the sample passes {}", ids(&passed)));
    if !open.is_empty() {
        remarks.ok(&format!("a person decides {}", ids(&open)));
    }
    for finding in &result.findings {
        remarks.warning(&format!(
            "the sample shows the finding {}, so right answers may too: mend the sample, or remove the finding and its check",
            finding.id
        ));
    }
    true
}

/// One cause can block every row, and is told once.
fn report_misses(mut amiss: Vec<&Criterion>, remarks: &mut Remarks) {
    while let Some(&first) = amiss.first() {
        let evidence = evidence_of(first);
        let alike = Vec::from_iter(amiss.extract_if(.., |one| evidence_of(one) == evidence));
        let words = match first.status {
            Status::Fail => format!("the sample fails {}", ids(&alike)),
            _ => format!("the sample does not pass {}", ids(&alike)),
        };
        let remedy = "Mend the sample, or the check if it asks for more than the prompt does.";
        remarks.problem(&words, &evidence, remedy);
    }
}

pub fn counter_example(
    example: &CounterExample,
    result: &GradeResult,
    sample: &Path,
    remarks: &mut Remarks,
) {
    let CounterExample { name, id, .. } = example;
    if let Some(error) = &result.error {
        let words = format!("{name} could not be graded");
        return remarks.problem(&words, &[indented(error)], "Do as it says.");
    }
    let own = result.criterion(id);
    if let Some(own) = own.filter(|own| own.status == Status::Blocked) {
        let words = format!("{name} does not fail {id}, which is blocked");
        let remedy = "It must work in every other way, so that this check gets to run.";
        return remarks.problem(&words, &evidence_of(own), remedy);
    }
    let checks = own.map(|own| &own.checks[..]).unwrap_or_default();
    let mut failed = Vec::from_iter(result.criteria().filter(|one| one.status == Status::Fail));
    let is_found = result.findings.iter().any(|finding| finding.id == *id);
    if !is_found && failed.iter().all(|one| one.id != *id) {
        let places = checks.iter().flat_map(|check| &check.place);
        let evidence = Vec::from_iter(places.map(|place| labelled("check", &place.to_string())));
        let words = format!("{name} passes: it does not fail {id}");
        return remarks.problem(&words, &evidence, example.remedy_for_passing(sample));
    }
    // One fault may fail a row and a gate by the very same proof, as a missing file does.
    let own_proofs = Vec::from_iter(checks.iter().map(|check| &check.evidence));
    failed.retain(|other| {
        let mut proofs = other.deciding_checks().map(|check| &check.evidence);
        proofs.any(|proof| !own_proofs.contains(&proof))
    });
    let Some(other) = failed.first() else {
        return remarks.ok(&format!("{name} fails {id}, and no other"));
    };
    let words = format!("{name} also fails {}", ids(&failed));
    let remedy =
        "Make it wrong in one way only, or keep that check to its own rule with a require step.";
    remarks.problem(&words, &evidence_of(other), remedy);
}

fn evidence_of(criterion: &Criterion) -> Vec<String> {
    let mut lines = Vec::from_iter(criterion.deciding_checks().map(explanation));
    lines.dedup();
    lines.concat()
}

fn ids(criteria: &[&Criterion]) -> String {
    joined(criteria.iter().map(|criterion| criterion.id.as_str()), ", ")
}
