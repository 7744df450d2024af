//! The name under which each submission is known in a round.

use super::record::{Attempt, Record};
use crate::grading::Source;
use crate::result::GradeResult;
use crate::text;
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
    } else if name
        .rsplit_once('@')
        .is_some_and(|parts| parts.1.parse::<u64>().is_ok())
    {
        "takes a name with no @ and number at its end, since those mean an attempt"
    } else {
        return Ok(());
    };
    Err(format!("{flag} {cause}, not {name:?}"))
}

/// Names for one run, in which each differs from the others, and from what `record` has for
/// other paths. Each path comes with the way that it was typed.
pub fn assign(paths: Vec<(PathBuf, String)>, record: Option<&Record>) -> Vec<Source> {
    let stored = Vec::from_iter(record.iter().flat_map(|record| record.current.values()));
    let mut taken = HashSet::from_iter(
        stored
            .iter()
            .map(|one| one.result.submission.to_lowercase()),
    );
    let mut sources = Vec::new();
    for (path, typed) in paths {
        let (stem, shown) = (stem(&path), text::safe(&path.to_string_lossy()));
        let mut results = stored.iter().map(|attempt| &attempt.result);
        let name = match results.find(|one| one.source == shown && is_of(&stem, &one.submission)) {
            Some(result) => result.submission.clone(),
            None => free_name(&stem, &taken),
        };
        taken.insert(name.to_lowercase());
        sources.push(Source { name, path, typed });
    }
    sources
}

impl Record<'_> {
    /// The name under which a new result is filed, now that its digest is known. `run` has all
    /// that its command grades. With a number comes a note on why.
    pub fn name_for(&self, result: &GradeResult, run: &[Source]) -> (String, Option<String>) {
        let stem = stem(result.source.as_ref());
        let others = run.iter().filter(|source| source.name != result.submission);
        if let Some(name) = self.owner(result, &stem, &Vec::from_iter(others.clone())) {
            return (name.to_owned(), None);
        }
        let mut name = result.submission.clone();
        if self.spelling(&name).is_some() {
            let names = self.current.keys().chain(others.map(|source| &source.name));
            name = free_name(&stem, &names.map(|name| name.to_lowercase()).collect());
        }
        let note = (name != stem).then(|| {
            format!(
                "{stem} is the name of other files, so {} is {name}. If it is a new attempt by the same person, \
                grade it with --name {}, and remove {name} with report --forget",
                result.source,
                text::quoted(&stem)
            )
        });
        (name, note)
    }

    /// The submission of which `result` is the same attempt, or a new one.
    fn owner(&self, result: &GradeResult, stem: &str, others: &[&Source]) -> Option<&str> {
        let attempts = || self.current.keys().flat_map(|name| self.attempts_of(name));
        let is_in_family = |one: &&Attempt| is_of(stem, &one.result.submission);
        let has_its_path = |one: &&Attempt| one.result.source == result.source;
        let has_its_files = |one: &&Attempt| {
            result.provenance.digest.is_some()
                && one.result.provenance.digest == result.provenance.digest
        };
        let is_also_graded = |one: &&Attempt| {
            others
                .iter()
                .any(|other| other.path == Path::new(&one.result.source))
        };

        let family = Vec::from_iter(self.current.values().filter(is_in_family));
        let is_only_one = family.len() == 1 && others.iter().all(|other| !is_of(stem, &other.name));
        // With its own file gone, the one holder of the name has been replaced, or has moved.
        let has_left = |one: &&Attempt| {
            let source = Path::new(&one.result.source);
            let has_its_name = one.result.submission.to_lowercase() == stem.to_lowercase();
            is_only_one && has_its_name && source.is_absolute() && !source.exists()
        };
        let same = attempts()
            .filter(has_its_files)
            .filter(has_its_path)
            .min_by_key(|one| !is_in_family(one));
        let moved = || {
            attempts()
                .filter(has_its_files)
                .filter(is_in_family)
                .find(|one| !is_also_graded(one))
        };
        let changed = || {
            family
                .iter()
                .copied()
                .find(|one| has_its_path(one) || has_left(one))
        };
        let found = same.or_else(moved).or_else(changed);
        found.map(|attempt| attempt.result.submission.as_str())
    }
}

/// Whether `name` is `stem`, perhaps with a number.
fn is_of(stem: &str, name: &str) -> bool {
    match name.to_lowercase().strip_prefix(&stem.to_lowercase()) {
        Some("") => true,
        Some(rest) => rest
            .strip_prefix('-')
            .is_some_and(|number| number.parse::<u32>().is_ok()),
        None => false,
    }
}

/// The names in `taken` are in lower case.
fn free_name(stem: &str, taken: &HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    names
        .find(|name| !taken.contains(&name.to_lowercase()))
        .expect("the numbers do not end")
}

/// Fit for a file's name and for one line of a terminal.
fn stem(path: &Path) -> String {
    let name = last_part(path);
    let has =
        |ending: &&str| name.to_ascii_lowercase().ends_with(ending) && name.len() > ending.len();
    let ending = ENDINGS.split(' ').find(has).unwrap_or_default();
    let name = text::safe(&name[..name.len() - ending.len()]).replace('\n', " ");
    // A result under such a name would be taken for a leftover of macOS.
    name.trim_start_matches("._")
        .char_indices()
        .take_while(|(at, _)| *at < MAX_BYTES)
        .map(|(_, c)| c)
        .collect()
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
