//! The name under which each submission is known in a round.

use super::record::Record;
use crate::spelling::{composed, folded};
use crate::{grading::Source, result::GradeResult, text};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// No part of a name. Where two fit, the longer comes first.
const ENDINGS: &str = ".git.zip .zip .git.tar.gz .tar.gz .tgz .tar.bz2 .tbz2 .tar.xz .txz .tar.zst \
    .tar .git.bundle .bundle .git";
/// With what we add, it still fits a file's name.
const MAX_BYTES: usize = 200;

/// For `--name` and `--by`, whose values become the names of files.
pub fn check(flag: &str, name: &str) -> Result<(), String> {
    let cause = if name.trim().is_empty() || name.len() > MAX_BYTES {
        "takes a name of 1 to 200 bytes"
    } else if name.contains(['/', '\\', '\n']) || text::safe(name) != name {
        "takes a name with no slash and no control character"
    } else if name.starts_with('.') || name.trim() != name {
        "takes a name with no dot at its start and no space at either end"
    } else if split_attempt(name).is_some() {
        "takes a name with no @ and number at its end, since those mean an attempt"
    } else {
        return Ok(());
    };
    Err(format!("{flag} {cause}, not {name:?}"))
}

/// The name and the number in `NAME@2`.
pub fn split_attempt(address: &str) -> Option<(&str, u64)> {
    let (name, number) = address.rsplit_once('@')?;
    Some((name, number.parse().ok()?))
}

/// Names for one run, in which each differs from the others, and from what `record` has for
/// other paths. Each path comes with the way that it was typed.
pub fn assign(paths: Vec<(PathBuf, String)>, record: Option<&Record>) -> Vec<Source> {
    let stored = record.iter().flat_map(|record| record.candidates.keys());
    let mut taken = HashSet::from_iter(stored.map(|name| folded(name)));
    let mut sources = Vec::new();
    for (path, typed) in paths {
        let source = text::safe(&path.to_string_lossy());
        let known = record.and_then(|record| named_after(record, &source));
        let name = known.unwrap_or_else(|| free_name(&stem(&path), &taken));
        taken.insert(folded(&name));
        sources.push(Source { name, path, typed });
    }
    sources
}

/// The name under which a new result is filed, now that its digest is known. `run` has all that its
/// command grades. With a name that is not its file's comes a note on why.
pub fn name_for(record: &Record, result: &GradeResult, run: &[Source]) -> (String, Option<String>) {
    let (mut name, source) = (result.submission.clone(), &result.source);
    let others = Vec::from_iter(run.iter().filter(|other| other.name != name));
    if let Some(known) = with_same_files(record, result, &others).or(named_after(record, source)) {
        return (known, None);
    }
    let stem = stem(source.as_ref());
    let stored = record.candidates.keys().map(|name| folded(name));
    let mut taken = HashSet::from_iter(stored);
    if taken.contains(&folded(&name)) {
        taken.extend(others.iter().map(|other| folded(&other.name)));
        name = free_name(&stem, &taken);
    }
    let note = format!(
        "{stem} is the name of other files, so {source} is {name}. If it is a new attempt by the same person, \
        grade it with --name {}, and remove {name} with report --forget",
        text::quoted(&stem)
    );
    let is_numbered = name != stem;
    (name, is_numbered.then_some(note))
}

/// The candidate who has these files from this path, or under this file name from a path that is
/// not graded beside it. Under another file name they may be a copy that someone else has sent.
fn with_same_files(record: &Record, result: &GradeResult, others: &[&Source]) -> Option<String> {
    let digest = result.digest.as_ref()?;
    let stem = stem(result.source.as_ref());
    let attempts = record.candidates.values().flatten();
    let same = attempts.filter(|old| old.key == *digest);
    let mut same = Vec::from_iter(same.map(|old| &old.result));
    same.retain(|old| {
        let is_also_graded = others.iter().any(|one| one.path == Path::new(&old.source));
        let has_moved = is_of(&stem, &old.submission) && !is_also_graded;
        old.source == result.source || has_moved
    });
    same.sort_by_key(|old| (old.source != result.source, !is_of(&stem, &old.submission)));
    same.first().map(|old| old.submission.clone())
}

/// The candidate who came from this very path, and has its name. One who was given a `--name` is
/// not meant, since the next person's file may be saved over theirs.
fn named_after(record: &Record, source: &str) -> Option<String> {
    let stem = stem(source.as_ref());
    let mut results = record.counting().map(|attempt| &attempt.result);
    let found = results.find(|old| old.source == source && is_of(&stem, &old.submission));
    found.map(|old| old.submission.clone())
}

/// Whether `name` is `stem`, perhaps with a number.
fn is_of(stem: &str, name: &str) -> bool {
    let (stem, name) = (folded(stem), folded(name));
    let (start, number) = name.rsplit_once('-').unwrap_or_default();
    name == stem || start == stem && number.parse::<u32>().is_ok()
}

/// The names in `taken` are folded.
fn free_name(stem: &str, taken: &HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    let free = names.find(|name| !taken.contains(&folded(name)));
    free.expect("the numbers do not end")
}

/// Fit for a file's name and for one line of a terminal, and never read as an attempt.
fn stem(path: &Path) -> String {
    let name = composed(&last_part(path));
    let has =
        |ending: &&str| name.to_ascii_lowercase().ends_with(ending) && name.len() > ending.len();
    let ending = ENDINGS.split(' ').find(has).unwrap_or_default();
    let name = text::safe(&name[..name.len() - ending.len()]).replace('\n', " ");
    // A result under such a name would be taken for a leftover of macOS.
    let mut name = name.trim_start_matches("._").to_owned();
    while name.len() > MAX_BYTES {
        name.pop();
    }
    match split_attempt(&name) {
        Some(_) => name.replace('@', "-at-"),
        None => name,
    }
}

/// The name of a file, a folder or a repository. A relative path is a git URL.
fn last_part(path: &Path) -> String {
    let part = path.iter().rfind(|part| *part != ".git" && *part != "/");
    let part = part.unwrap_or("root".as_ref()).to_string_lossy();
    match part.split_once(':') {
        Some((_, repository)) if path.is_relative() => repository.to_owned(),
        _ => part.into_owned(),
    }
}
