//! Where an attempt stands: its result under the round's rubric, with the reviewers' marks over the
//! machine's word.

use super::record::{Attempt, Record};
use super::{ruling::Ruling, twins::InCommon, weighing};
use crate::{result::GradeResult, spelling::folded};
use std::collections::HashMap;

/// By the id of each row and gate.
type Rulings = HashMap<String, Ruling>;

pub struct Standing {
    pub result: GradeResult,
    pub rulings: Rulings,
    /// The number of the candidate's attempt that counts.
    pub counting: u64,
    /// Their other attempts, with the marks applied.
    pub other_attempts: Vec<GradeResult>,
    pub twins: Vec<(String, InCommon)>,
    pub shares_call: bool,
    /// The rows and gates that the rubric gained after it was graded.
    pub untried: Vec<String>,
    /// Whether the round's checks or settings have changed since then.
    pub is_outdated: bool,
}

impl Standing {
    /// Of the attempts that count, in the order of their names.
    pub fn all(record: &Record, viewer: Option<&str>) -> Vec<Standing> {
        let counting = record.counting();
        let mut all = Vec::from_iter(counting.map(|one| Standing::of(record, one, viewer)));
        all.sort_by_cached_key(|standing| folded(&standing.result.submission));
        all
    }

    /// With the marks that the reviewer called `viewer` may see, or else with everyone's.
    pub fn of(record: &Record, attempt: &Attempt, viewer: Option<&str>) -> Standing {
        let stored = &attempt.result;
        let (result, rulings) = marked(record, attempt, viewer);
        let attempts = record.attempts(&stored.submission);
        let others = attempts.iter().filter(|other| other.key != attempt.key);
        let criteria = result.criteria();
        let untried = criteria.filter(|one| weighing::tried(stored, &one.id, one.max).is_none());
        let (then, now) = (&stored.checks_digest, &record.checks_digest);
        Standing {
            counting: attempts.last().map_or(1, |last| last.result.attempt()),
            other_attempts: others.map(|one| marked(record, one, viewer).0).collect(),
            twins: record.twins.of(stored),
            shares_call: !record.twins.sharing_call(stored).is_empty(),
            untried: untried.map(|criterion| criterion.id.clone()).collect(),
            is_outdated: then.is_some() && now.is_some() && then != now,
            result,
            rulings,
        }
    }

    /// The rows and gates on which reviewers differ.
    pub fn disputed(&self) -> Vec<&String> {
        let ids = self.result.criteria().map(|criterion| &criterion.id);
        ids.filter(|id| self.rulings[*id].is_disputed()).collect()
    }
}

fn marked(record: &Record, attempt: &Attempt, viewer: Option<&str>) -> (GradeResult, Rulings) {
    let (mut result, mut rulings) = (record.weighed(attempt), HashMap::new());
    for criterion in result.criteria_mut() {
        let mut ruling = Ruling::of(record, attempt, criterion);
        if let Some(by) = viewer {
            ruling.withhold_from(by, criterion);
        }
        ruling.apply(criterion);
        rulings.insert(criterion.id.clone(), ruling);
    }
    (result, rulings)
}
