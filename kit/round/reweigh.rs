//! A stored result under the round's rubric. Nothing is run, and the stored file stays as it is.

use crate::grading;
use crate::packet::rubric::RubricItem;
use crate::packet::rules::Rules;
use crate::result::{CheckResult, Criterion, Evidence, GradeResult};
use crate::text::safe;

const NEVER_TRIED: &str = "This was never tried: the rubric did not have it when these files \
    were graded. Grade them again, or mark it yourself.";

pub fn result(stored: &GradeResult, rules: Option<&Rules>) -> GradeResult {
    let Some(rules) = rules.filter(|rules| rules.checks.name == stored.packet) else {
        return stored.clone();
    };
    let weighed = |item| criterion(stored, item, rules);
    GradeResult {
        max_points: rules.rubric.max_points,
        bands: rules.rubric.bands.clone(),
        notes: safe(&rules.rubric.notes),
        order: rules.rubric.ids().map(String::from).collect(),
        rows: rules.rubric.rows.iter().map(weighed).collect(),
        gates: rules.rubric.gates.iter().map(weighed).collect(),
        ..stored.clone()
    }
}

fn criterion(stored: &GradeResult, item: &RubricItem, rules: &Rules) -> Criterion {
    let tried = stored.criterion(&item.id);
    // A row and a gate are judged by different standards of proof.
    if let Some(tried) = tried.filter(|tried| tried.max.is_some() == item.weight.is_some()) {
        return Criterion::judged(
            &item.id,
            item.weight,
            tried.checks.clone(),
            tried.repeat.clone(),
        );
    }
    let untried = rules.checks_of(&item.id);
    let mut checks =
        Vec::from_iter(untried.map(|check| CheckResult::untried(&safe(&check.rule), NEVER_TRIED)));
    if checks.is_empty() {
        checks.push(grading::left_to_a_person());
    }
    Criterion::judged(&item.id, item.weight, checks, String::new())
}

pub fn was_never_tried(criterion: &Criterion) -> bool {
    let says_so = |check: &CheckResult| matches!(&check.evidence, Evidence::Review(note) if note == NEVER_TRIED);
    criterion.checks.iter().any(says_so)
}
