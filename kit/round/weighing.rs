//! A stored result under the round's rubric. Nothing is run, and the stored file stays as it is.

use crate::grading;
use crate::packet::{Packet, rubric::RubricItem};
use crate::result::{CheckResult, Criterion, GradeResult};
use crate::text::safe;

const NEVER_TRIED: &str = "This was never tried: the rubric did not have it when these files \
    were graded. Run takehome regrade, or mark it yourself.";

pub fn weigh(result: &mut GradeResult, packet: &Packet) {
    if packet.name() != result.packet {
        return;
    }
    let rubric = &packet.rubric;
    let weighed = |item| criterion(result, item, packet);
    (result.rows, result.gates) = (
        rubric.rows.iter().map(weighed).collect(),
        rubric.gates.iter().map(weighed).collect(),
    );
    result.max_points = rubric.max_points;
    result.bands = rubric.bands.clone();
    result.notes = safe(&rubric.notes);
    result.order = rubric.ids().map(String::from).collect();
}

/// A row and a gate are judged by different standards of proof, so neither stands for the other.
pub fn tried<'a>(stored: &'a GradeResult, id: &str, max: Option<f64>) -> Option<&'a Criterion> {
    let criterion = stored.criterion(id)?;
    (criterion.max.is_some() == max.is_some()).then_some(criterion)
}

/// Of the rows, and then of the gates.
pub fn weights(packet: &Packet) -> Vec<(String, Option<f64>)> {
    let items = packet.rubric.items();
    items.map(|item| (item.id.clone(), item.weight)).collect()
}

pub fn stored_weights(result: &GradeResult) -> Vec<(String, Option<f64>)> {
    let criteria = result.rows.iter().chain(&result.gates);
    criteria.map(|one| (one.id.clone(), one.max)).collect()
}

fn criterion(stored: &GradeResult, item: &RubricItem, packet: &Packet) -> Criterion {
    if let Some(tried) = tried(stored, &item.id, item.weight) {
        let Criterion { checks, repeat, .. } = tried.clone();
        return Criterion::judged(&item.id, item.weight, checks, repeat);
    }
    let untried = packet.checks_of(&item.id);
    let mut checks =
        Vec::from_iter(untried.map(|check| CheckResult::untried(&safe(&check.rule), NEVER_TRIED)));
    if checks.is_empty() {
        checks.push(grading::left_to_a_person());
    }
    Criterion::judged(&item.id, item.weight, checks, String::new())
}
