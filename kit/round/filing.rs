//! Puts a new result into the round, and loses nothing good that is there.
//!
//! The files are written in an order in which a kill between any two leaves a sound round.

use super::record::{Attempt, Record, texts_path};
use super::store::{ATTEMPTS, RESULTS};
use crate::{grading::Graded, quit::Quit, result::GradeResult, text::quoted};
use std::path::PathBuf;

const UNREAD: &str = "this run could not read the files";

/// Files it under its name, and writes the number of its attempt into it. Returns what to tell the
/// reviewer, unless it was a plain addition or a plain repeat.
pub fn file(record: &mut Record, graded: &mut Graded) -> Result<Option<String>, Quit> {
    let (store, result) = (record.store, &mut graded.result);
    let (name, digest) = (result.submission.clone(), result.digest.clone());
    let attempts = record.attempts(&name).to_vec();
    let counting = attempts.last();
    let same = attempts.iter().find(|old| digest == Some(old.key.clone()));
    let replaced = same.or(counting.filter(|old| is_blank(record, old)));
    let refusal = match replaced {
        Some(old) => why_worse(result, &old.result),
        None if counting.is_some() && digest.is_none() => Some(UNREAD.into()),
        None => None,
    };
    if let Some(cause) = refusal {
        let note = format!("{name} keeps its earlier result, since {cause}");
        return Ok(Some(note));
    }

    let highest = attempts.iter().map(|old| old.result.attempt()).max();
    let new = replaced.map_or(highest.unwrap_or(0) + 1, |old| old.result.attempt());
    result.attempt = Some(new);
    let path = match replaced {
        Some(old) => old.path.clone(),
        None if counting.is_some() => attempt_path(result),
        None => result_path(record, &name)?,
    };
    record.save_marks(None)?;
    if let Some(digest) = digest.filter(|_| !graded.copy.files.is_empty()) {
        store.write_json(texts_path(&name, &digest), &graded.copy.to_json())?;
    }
    store.write_json(&path, &result.to_json())?;
    record.read_results()?;

    let Some(counting) = counting.filter(|counting| counting.path != path) else {
        return Ok(None);
    };
    let old = counting.result.attempt();
    if result.error.is_some() && counting.result.error.is_none() {
        return Ok(Some(format!(
            "these files are attempt {new} of {name}, but attempt {old} counts until they can be graded. \
            If they are someone else's, grade them with --name"
        )));
    }
    store.rename(&counting.path, &attempt_path(&counting.result))?;
    store.rename(&path, &result_path(record, &name)?)?;
    record.read_results()?;
    record.save_marks(None)?;
    Ok(Some(match replaced {
        Some(_) => format!(
            "these are the files of attempt {new} of {name}, which counts again in place of attempt {old}"
        ),
        None => format!(
            "{name} had other files, so these are a new attempt, number {new}. Attempt {old} stays in the round, \
            and its marks are offered for you to confirm. If these are someone else's, grade them with --name, \
            and run report with --forget {}",
            quoted(&format!("{name}@{new}"))
        ),
    }))
}

fn attempt_path(result: &GradeResult) -> PathBuf {
    format!("{ATTEMPTS}/{}@{}.json", result.submission, result.attempt()).into()
}

/// For a name that has no result in that folder.
fn result_path(record: &Record, name: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(format!("{RESULTS}/{name}.json"));
    if record.store.has(&path)? {
        return Err(record.store.shown(path) + " holds another submission's result: rename it");
    }
    Ok(path)
}

/// An error that nobody has marked, of files that nobody has read, is no attempt to hold on to.
fn is_blank(record: &Record, attempt: &Attempt) -> bool {
    let is_unread = attempt.result.error.is_some() && attempt.result.digest.is_none();
    is_unread && !record.marks.list.iter().any(|mark| mark.key == attempt.key)
}

/// Why a new result of the same files must not replace the old one.
fn why_worse(new: &GradeResult, old: &GradeResult) -> Option<String> {
    if old.error.is_some() {
        return None;
    } else if new.error.is_some() {
        return Some("this run ended in an error".into());
    }
    let has_earned_less = new.points() / new.max_points < old.points() / old.max_points;
    let flag = if old.flag("--access-log").is_some() && new.flag("--access-log").is_none() {
        "--access-log"
    } else {
        let mut commands = ["--run", "--build"].into_iter();
        commands.find(|flag| has_earned_less && old.flag(flag) != new.flag(flag))?
    };
    Some(match old.flag(flag).map(quoted) {
        Some(value) => format!("that was made with {flag} {value}, and this run was not"),
        None => format!("that was made without {flag}, and earned more"),
    })
}
