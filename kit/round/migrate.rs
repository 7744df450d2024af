//! What older releases stored, as today's code wants it. Nothing here writes a file.
//!
//! The first release stored no digests, no packet and no texts of a hand-in, and its marks are bare
//! values, as a mark that is added by hand still is. Release 0.1 stored no flags and no ground of a
//! mark, and wrote a shared request id into the results.

use super::marks::{Mark, UNKNOWN_FILES};
use super::record::{Attempt, Record};
use super::twins::{SHARED_CALL, change_call_check};
use super::weighing::{stored_weights, weights};
use crate::result::{Evidence, GradeResult};
use crate::submission::Document;
use crate::{digest, grading::HandInTexts, packet::Packet, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub fn attempt(path: PathBuf, stored: &Value) -> Result<Attempt, String> {
    let mut result = GradeResult::from_json(stored)?;
    if stored["flags"].is_null() {
        result.flags = flags_in_repeat(&result);
    }
    // Whether an id is shared is now worked out. Only the token's owner was ever cleared.
    let caller = result.caller_mut().cloned();
    if caller.is_some_and(|caller| text::is_same_name(&caller, &result.submission)) {
        let shared = Evidence::Review(SHARED_CALL.into());
        change_call_check(&mut result, shared, Evidence::Pass);
    }
    let of_run = || digest::of(format!("{} {}", result.seed, result.source));
    Ok(Attempt {
        path,
        key: result.digest.clone().unwrap_or_else(of_run),
        former_key: stored["former_key"].as_str().map(String::from),
        result,
    })
}

fn flags_in_repeat(result: &GradeResult) -> BTreeMap<String, String> {
    let repeat = result.criteria().next().map_or("", |first| &first.repeat);
    let words = text::unquoted(repeat);
    // They follow `takehome grade PATH`, and each has a value.
    let pairs = words.get(3..).unwrap_or_default().chunks_exact(2);
    let mut flags = BTreeMap::from_iter(pairs.map(|pair| (pair[0].clone(), pair[1].clone())));
    flags.retain(|flag, _| flag != "--only" && flag != "--seed");
    flags
}

/// A mark that names no files is for the name's one attempt. Among several we do not guess. One
/// that names no weight or ground was given to the row as it is now.
pub fn complete_mark(mark: &mut Mark, record: &Record) {
    let attempts = record.attempts(&mark.name);
    if mark.key.is_empty() {
        mark.key = match attempts {
            [only] => only.key.clone(),
            _ => UNKNOWN_FILES.into(),
        };
    }
    let is_meant =
        |one: &Attempt| one.key == mark.key || one.former_key.as_ref() == Some(&mark.key);
    let Some(attempt) = attempts.iter().find(|one| is_meant(one)) else {
        return;
    };
    mark.key = attempt.key.clone();
    if let Some(decision) = mark.decision.as_mut().filter(|one| one.ground.is_none()) {
        let graded = attempt.result.criterion(&mark.id);
        decision.of = decision.of.or(graded.and_then(|criterion| criterion.max));
        let weighed = record.weighed(attempt);
        let criterion = weighed.criterion(&mark.id);
        decision.ground = criterion.map(|one| record.ground(attempt, one));
    }
}

/// The built-in packet that the results name, for a round that has no copy of one.
pub fn packet(record: &Record) -> Result<Packet, String> {
    let names = BTreeSet::from_iter(record.counting().map(|one| one.result.packet.as_str()));
    match Packet::open(names.first().copied()) {
        Ok(packet) if names.len() <= 1 => Ok(packet),
        _ => Err(format!(
            "{} has results of {}, and no copy of a packet: grade into it once with --packet",
            record.store.folder.display(),
            text::joined(names, " and ")
        )),
    }
}

/// The rubric that the results name. Their weights would not do, since a setting may decide a row.
pub fn use_rubric(packet: &mut Packet, record: &Record) -> Result<(), String> {
    let results = record.counting().map(|attempt| &attempt.result);
    let mut of_packet = results.filter(|result| result.packet == packet.name());
    let Some((result, path)) = of_packet.find_map(|one| Some((one, one.flag("--rubric")?))) else {
        return Ok(());
    };
    if packet.use_rubric(path).is_ok() && weights(packet) == stored_weights(result) {
        return Ok(());
    }
    Err(format!(
        "{} was graded with --rubric {}, which is not there as it was: give --rubric once, and the round stores it",
        result.submission,
        text::quoted(path)
    ))
}

/// With no texts stored, a result still quotes the notes that a person was to mark.
pub fn texts_quoted_in(result: &GradeResult) -> HandInTexts {
    let mut texts = HandInTexts::default();
    for check in result.criteria().flat_map(|criterion| &criterion.checks) {
        if let Evidence::Review(note) = &check.evidence
            && let Some((_, shown)) = note.split_once("\n\n")
            && let Some((path, text)) = shown.split_once(":\n")
            && !path.contains('\n')
            && texts.file(path).is_none()
        {
            let (path, text) = (path.to_owned(), text.to_owned());
            texts.documents.push(path.clone());
            texts.files.push(Document { path, text });
        }
    }
    texts
}
