//! Submissions under different names that have the same files, request id or notes.

use crate::result::{Criterion, Evidence, GradeResult};
use std::collections::{BTreeSet, HashMap};

/// With more, a round of many copies would grow by the square of their number.
pub const MAX_TWINS: usize = 5;
pub const SHARED_CALL: &str =
    "Another submission has handed in the same request id, and at most one of them made that call.";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum InCommon {
    Files,
    RequestId,
    Notes,
}

/// The names under which each digest or id was handed in.
#[derive(Default)]
pub struct Twins(HashMap<(InCommon, String), BTreeSet<String>>);

impl Twins {
    /// Of an attempt that does not count, only the request id is compared.
    pub fn add(&mut self, result: &GradeResult, counts: bool) {
        for key in keys(result).filter(|key| counts || key.0 == InCommon::RequestId) {
            let names = self.0.entry(key).or_default();
            names.insert(result.submission.clone());
        }
    }

    /// Each with the first thing that it shares.
    pub fn of(&self, result: &GradeResult) -> Vec<(String, InCommon)> {
        let mut twins = Vec::<(String, InCommon)>::new();
        for key in keys(result) {
            for name in self.0.get(&key).into_iter().flatten().take(MAX_TWINS + 1) {
                if *name != result.submission && twins.iter().all(|twin| twin.0 != *name) {
                    twins.push((name.clone(), key.0));
                }
            }
        }
        twins.truncate(MAX_TWINS);
        twins
    }

    /// The others who have handed in its request id.
    pub fn sharing_call(&self, result: &GradeResult) -> Vec<&String> {
        let ids = keys(result).filter(|key| key.0 == InCommon::RequestId);
        let names = ids.filter_map(|key| self.0.get(&key)).flatten();
        names.filter(|name| **name != result.submission).collect()
    }

    /// One logged call cannot be two people's work. A check that has failed stays failed.
    pub fn question_call(&self, result: &mut GradeResult) {
        if !self.sharing_call(result).is_empty() {
            change_call_check(result, Evidence::Pass, Evidence::Review(SHARED_CALL.into()));
        }
    }
}

impl InCommon {
    pub const ALL: [InCommon; 3] = [InCommon::Files, InCommon::RequestId, InCommon::Notes];

    pub fn word(self) -> &'static str {
        match self {
            InCommon::Files => "files",
            InCommon::RequestId => "request id",
            InCommon::Notes => "notes",
        }
    }
}

/// Changes the check that looked up the result's call, if it says `from`.
pub fn change_call_check(result: &mut GradeResult, from: Evidence, to: Evidence) {
    let Some(call) = result.call.clone() else {
        return;
    };
    for old in result.criteria_mut() {
        let mut checks = std::mem::take(&mut old.checks);
        for check in &mut checks {
            if check.name() == Some(&call.check) && check.evidence == from {
                check.evidence = to.clone();
            }
        }
        *old = Criterion::judged(&old.id, old.max, checks, old.repeat.clone());
    }
}

fn keys(result: &GradeResult) -> impl Iterator<Item = (InCommon, String)> {
    let request_id = result.call.as_ref().map(|call| call.request_id.clone());
    let texts = [
        result.digest.clone(),
        request_id,
        result.notes_digest.clone(),
    ];
    let keys = InCommon::ALL.into_iter().zip(texts);
    keys.filter_map(|(shared, text)| Some((shared, text?)))
}
