//! One logged call cannot be two people's work, so a request id that is handed in under two names
//! sends both to review.

use super::record::Record;
use crate::result::{Criterion, Evidence, GradeResult};
use std::collections::{BTreeSet, HashMap};

/// It names nobody, since it stays in the result after the other is forgotten.
const NOTE: &str = "Another submission hands in the same request id, and at most one of them made that call. \
    The access log shows whose token it carried.";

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

impl Record<'_> {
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
            set_shared(&mut result, holders.is_shared(&attempt.result));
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
                false => format!("{name} no longer shares its request id with another submission"),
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
