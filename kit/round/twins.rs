//! Submissions under different names that have the same files, or the same notes.

use crate::result::GradeResult;
use std::collections::HashMap;

/// With more, a round of many copies would grow by the square of their number.
const MAX_NAMED: usize = 5;

pub struct Twin {
    pub name: String,
    /// Otherwise only the notes are the same.
    pub has_same_files: bool,
}

pub struct Twins<'a>(HashMap<&'a str, Vec<&'a GradeResult>>);

impl<'a> Twins<'a> {
    pub fn among(results: impl Iterator<Item = &'a GradeResult>) -> Twins<'a> {
        let mut by_digest = HashMap::<_, Vec<_>>::new();
        for result in results {
            for digest in digests(result) {
                by_digest.entry(digest).or_default().push(result);
            }
        }
        Twins(by_digest)
    }

    pub fn of(&self, result: &GradeResult) -> Vec<Twin> {
        let mut twins = Vec::<Twin>::new();
        for other in digests(result)
            .filter_map(|digest| self.0.get(digest))
            .flatten()
        {
            let name = &other.submission;
            if twins.len() == MAX_NAMED {
                break;
            } else if *name != result.submission && twins.iter().all(|twin| twin.name != *name) {
                twins.push(Twin {
                    name: name.clone(),
                    has_same_files: other.provenance.digest == result.provenance.digest,
                });
            }
        }
        twins
    }
}

/// `shown` gives the name to show.
pub fn sentences(twins: &[Twin], shown: impl Fn(&str) -> String) -> Vec<String> {
    let mut sentences = Vec::new();
    for (has_same_files, what) in [(true, "files"), (false, "notes")] {
        let alike = twins
            .iter()
            .filter(|twin| twin.has_same_files == has_same_files);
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

fn digests(result: &GradeResult) -> impl Iterator<Item = &str> {
    let provenance = &result.provenance;
    provenance
        .digest
        .iter()
        .chain(&provenance.notes_digest)
        .map(String::as_str)
}
