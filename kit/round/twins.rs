//! Submissions under different names that have the same files, request id or notes.

use crate::result::GradeResult;
use std::collections::HashMap;

/// With more, a round of many copies would grow by the square of their number.
const MAX_NAMED: usize = 5;
const SHARED: [&str; 3] = ["files", "request id", "notes"];

pub struct Twin {
    pub name: String,
    /// The first of `SHARED` that is the same.
    pub shares: &'static str,
}

pub struct Twins<'a>(HashMap<&'a str, Vec<&'a GradeResult>>);

impl<'a> Twins<'a> {
    /// Of `earlier` attempts only the request id counts, since that still holds another in review.
    pub fn among(
        results: impl Iterator<Item = &'a GradeResult>,
        earlier: impl Iterator<Item = &'a GradeResult>,
    ) -> Twins<'a> {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for result in results {
            for (_, key) in keys(result) {
                by_key.entry(key).or_default().push(result);
            }
        }
        for result in earlier {
            if let Some(call) = &result.provenance.call {
                by_key
                    .entry(call.request_id.as_str())
                    .or_default()
                    .push(result);
            }
        }
        Twins(by_key)
    }

    pub fn of(&self, result: &GradeResult) -> Vec<Twin> {
        let mut twins = Vec::<Twin>::new();
        for (shares, key) in keys(result) {
            for other in self.0.get(key).into_iter().flatten() {
                let name = &other.submission;
                if twins.len() == MAX_NAMED {
                    break;
                } else if *name != result.submission && twins.iter().all(|twin| twin.name != *name)
                {
                    twins.push(Twin {
                        name: name.clone(),
                        shares,
                    });
                }
            }
        }
        twins
    }
}

/// `shown` gives the name to show.
pub fn sentences(twins: &[Twin], shown: impl Fn(&str) -> String) -> Vec<String> {
    let mut sentences = Vec::new();
    for what in SHARED {
        let alike = twins.iter().filter(|twin| twin.shares == what);
        let names = Vec::from_iter(alike.map(|twin| shown(&twin.name))).join(", ");
        let more = if twins.len() == MAX_NAMED {
            ", and perhaps others"
        } else {
            ""
        };
        if !names.is_empty() {
            sentences.push(format!("It has the same {what} as {names}{more}."));
        }
    }
    sentences
}

/// Each of `SHARED` that the result has, with the text by which it is compared.
fn keys(result: &GradeResult) -> impl Iterator<Item = (&'static str, &str)> {
    let provenance = &result.provenance;
    let request_id = provenance.call.as_ref().map(|call| &call.request_id);
    let keys = [
        provenance.digest.as_ref(),
        request_id,
        provenance.notes_digest.as_ref(),
    ];
    SHARED
        .into_iter()
        .zip(keys)
        .filter_map(|(what, key)| Some((what, key?.as_str())))
}
