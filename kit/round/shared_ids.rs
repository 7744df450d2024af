//! One logged call cannot be two people's work, so a request id that is handed in under two names
//! sends both to review.

use super::record::Record;
use crate::result::{Criterion, Evidence, GradeResult};
use crate::text::{holds_name, is_same_name};
use std::collections::{BTreeSet, HashMap};

/// It names nobody, since it stays in the result after the other is forgotten.
const NOTE: &str =
    "Another submission has handed in the same request id, and at most one of them made that call.";

/// The names under which each request id was handed in.
struct Holders(HashMap<String, BTreeSet<String>>);

/// For a run's own results. It takes back no review that a round has asked for.
pub fn review_among(results: &mut [GradeResult]) {
    let holders = Holders::among(results.iter());
    for result in results
        .iter_mut()
        .filter(|result| holders.is_shared(result))
    {
        set_shared(result, true);
    }
}

/// For the reviewer, where the name does not settle it. `shown` gives the name to show.
pub fn on_whose_token(result: &GradeResult, shown: impl Fn(&str) -> String) -> Option<String> {
    let call = result.provenance.call.as_ref()?;
    let caller = call.candidate.as_ref()?;
    let mut checks = result.criteria().flat_map(|criterion| &criterion.checks);
    let is_shared = checks.any(|check| check.evidence == Evidence::Review(NOTE.into()));
    (is_shared || !holds_name(&result.submission, caller)).then(|| {
        format!(
            "Its call, {}, was made with the token of {}.",
            call.request_id,
            shown(caller)
        )
    })
}

impl Record<'_> {
    pub fn uses_an_access_log(&self) -> bool {
        self.current
            .values()
            .any(|one| one.result.flag("--access-log").is_some())
    }

    /// To be called after a result has come or gone. It treats a `new` one as it
    /// does the stored ones, and returns a sentence for each of those that it changed.
    pub fn review_shared_ids(
        &mut self,
        new: Option<&mut GradeResult>,
    ) -> Result<Vec<String>, String> {
        let attempts = self.current.keys().flat_map(|name| self.attempts_of(name));
        let holders = Holders::among(attempts.map(|attempt| &*attempt.result));
        if let Some(new) = new {
            set_shared(new, holders.is_shared(new));
        }
        let mut changed = Vec::new();
        for attempt in self
            .current
            .values()
            .filter(|one| one.result.provenance.call.is_some())
        {
            let mut result = GradeResult::clone(&attempt.result);
            let is_shared = holders.is_shared(&result);
            // That the other has been forgotten clears only the one whose token it was.
            if is_shared || has_own_token(&result) {
                set_shared(&mut result, is_shared);
            }
            if result != *attempt.result {
                changed.push(result);
            }
        }
        let mut sentences = Vec::new();
        for result in &changed {
            self.make_current(result)?;
            let name = &result.submission;
            sentences.push(match holders.is_shared(result) {
                true => format!(
                    "{name} goes to review, since another submission hands in the same request id"
                ),
                false => format!(
                    "{name} has their points back, since nobody else hands in their request id now"
                ),
            });
        }
        Ok(sentences)
    }
}

impl Holders {
    fn among<'a>(results: impl Iterator<Item = &'a GradeResult>) -> Holders {
        let mut names = HashMap::<_, BTreeSet<_>>::new();
        for result in results {
            if let Some(call) = &result.provenance.call {
                names
                    .entry(call.request_id.clone())
                    .or_default()
                    .insert(result.submission.clone());
            }
        }
        Holders(names)
    }

    fn is_shared(&self, result: &GradeResult) -> bool {
        let call = result.provenance.call.as_ref();
        let names = call.and_then(|call| self.0.get(&call.request_id));
        names.is_some_and(|names| names.iter().any(|name| *name != result.submission))
    }
}

fn has_own_token(result: &GradeResult) -> bool {
    let caller = result
        .provenance
        .call
        .as_ref()
        .and_then(|call| call.candidate.as_ref());
    caller.is_some_and(|caller| is_same_name(caller, &result.submission))
}

/// A check that has failed on proof of its own stays as it is.
fn set_shared(result: &mut GradeResult, is_shared: bool) {
    let Some(call) = &result.provenance.call else {
        return;
    };
    let (mut from, mut to) = (Evidence::Pass, Evidence::Review(NOTE.into()));
    if !is_shared {
        (from, to) = (to, from);
    }
    for criterion in result.gates.iter_mut().chain(&mut result.rows) {
        let mut checks = criterion.checks.clone();
        for check in &mut checks {
            if check.evidence == from
                && check
                    .place
                    .as_ref()
                    .is_some_and(|place| place.name == call.check)
            {
                check.evidence = to.clone();
            }
        }
        *criterion = Criterion::judged(
            &criterion.id,
            criterion.max,
            checks,
            criterion.repeat.clone(),
        );
    }
}
