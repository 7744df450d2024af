//! Puts a new result into the round, and loses nothing good that is there.
//!
//! The files are written in an order in which a kill between any two leaves a sound round.

use super::marks::{Mark, UNKNOWN_FILES};
use super::record::{Attempt, Record, attempt_path, copy_path, evidence_path};
use super::store::RESULTS;
use crate::grading::{Graded, KeptCopy};
use crate::result::{Criterion, Evidence, GradeResult};
use crate::text::quoted;
use std::path::PathBuf;

impl Record<'_> {
    /// Files it under `name`, and writes that and its attempt into it. Returns what to tell the
    /// reviewer, if it was not a plain addition or a plain repeat.
    pub fn file(&mut self, graded: &mut Graded, name: &str) -> Result<Option<String>, String> {
        let name = self.spelling(name).unwrap_or(name).to_owned();
        let Graded { result, copy, .. } = graded;
        result.submission = name.clone();
        let current = self.current.get(&name).cloned();
        let same = self.same_attempt(result, copy);
        let last = self
            .attempts_of(&name)
            .map(|one| one.result.attempt())
            .max();
        let number = same.as_ref().map(|same| same.result.attempt());
        result.provenance.attempt = Some(number.unwrap_or(last.unwrap_or(0) + 1));

        if let Some(cause) = same
            .as_ref()
            .and_then(|same| why_worse(result, &same.result))
        {
            return Ok(Some(format!(
                "{name} keeps its earlier result, since {cause}"
            )));
        }
        if let Some(Attempt { result: old, .. }) = &same {
            let undigested = old.provenance.digest.is_none().then(|| old.files_key());
            result.provenance.former_key = undigested.or(old.provenance.former_key.clone());
        }
        let other = current.filter(|current| current.result.attempt() != result.attempt());
        if other.is_some() && result.provenance.digest.is_none() {
            result.provenance.attempt = None;
            return Ok(Some(format!(
                "{name} keeps its earlier result, since this run could not read the files"
            )));
        }

        self.tie_marks(&name)?;
        if let Some(path) = copy_path(result).filter(|_| !copy.files.is_empty()) {
            self.store.write_json(path, &copy.to_json())?;
        }
        let Some(other) = other else {
            return self.make_current(result).map(|()| None);
        };
        let (new, old) = (result.attempt(), other.result.attempt());
        if result.error.is_some() && other.result.error.is_none() {
            self.set_aside(result)?;
            return Ok(Some(format!(
                "these files are attempt {new} of {name}, but attempt {old} counts until they can be graded. \
                If they are someone else's, grade them with --name"
            )));
        }
        self.set_aside(&other.result)?;
        self.make_current(result)?;
        Ok(Some(match same {
            Some(_) => format!(
                "these are the files of attempt {new} of {name}, which counts again in place of attempt {old}"
            ),
            None => format!(
                "{name} had other files, so these are a new attempt, number {new}, which starts unmarked. \
                Attempt {old} is kept with its marks. If they are someone else's, grade them with --name, \
                and run report with --forget {}",
                quoted(&format!("{name}@{new}"))
            ),
        }))
    }

    fn set_aside(&mut self, result: &GradeResult) -> Result<(), String> {
        let path = PathBuf::from(attempt_path(result));
        self.store.write_json(&path, &result.to_json())?;
        let others = self.others.entry(result.submission.clone()).or_default();
        others.retain(|other| other.result.attempt() != result.attempt());
        let result = result.clone().into();
        others.push(Attempt { path, result });
        others.sort_by_key(|other| other.result.attempt());
        Ok(())
    }

    pub(super) fn make_current(&mut self, result: &GradeResult) -> Result<(), String> {
        let name = &result.submission;
        let usual = || PathBuf::from(format!("{RESULTS}/{name}.json"));
        let path = self
            .current
            .get(name)
            .map_or_else(usual, |old| old.path.clone());
        if self
            .current
            .values()
            .any(|one| one.path == path && one.result.submission != *name)
        {
            let path = self.store.folder.join(path);
            return Err(format!(
                "{} holds another submission's result: rename it",
                path.display()
            ));
        }
        self.store.write(
            evidence_path(name),
            super::text::result(result, false) + "\n",
        )?;
        self.store.write_json(&path, &result.to_json())?;
        self.store.remove(attempt_path(result))?;

        let number = result.attempt();
        if let Some(others) = self.others.get_mut(name) {
            others.retain(|other| other.result.attempt() != number);
        }
        let result = result.clone().into();
        let old = self.current.insert(name.clone(), Attempt { path, result });
        // Each file lists the current attempt's marks apart from the others.
        let is_another = old.is_some_and(|old| old.result.attempt() != number);
        for marks in &mut self.marks {
            marks.is_unsaved |= is_another && marks.by_submission.contains_key(name);
        }
        self.save_marks_if(|marks| marks.by_submission.contains_key(name))
    }

    fn same_attempt(&self, result: &GradeResult, copy: &KeptCopy) -> Option<Attempt> {
        let (name, digest) = (&result.submission, &result.provenance.digest);
        let mut attempts = self.attempts_of(name);
        let same = attempts.find(|old| match &old.result.provenance.digest {
            None => seems_the_same(&old.result, result, copy),
            known => known == digest,
        });
        // An error that nobody has marked, of files that nobody has read, is no attempt to keep.
        let is_blank = |old: &&Attempt| {
            let marks = self
                .marks
                .iter()
                .filter_map(|marks| marks.by_submission.get(name));
            let is_marked = marks.flatten().any(|mark| mark.is_for(&old.result));
            old.result.error.is_some() && old.result.provenance.digest.is_none() && !is_marked
        };
        same.or(self.current.get(name).filter(is_blank)).cloned()
    }

    /// Writes down which files the marks under this name are for, before the name has others.
    fn tie_marks(&mut self, name: &str) -> Result<(), String> {
        for marks in &mut self.marks {
            let given = marks.by_submission.get_mut(name).into_iter().flatten();
            for Mark { files_key, .. } in given.filter(|mark| mark.files_key.is_none()) {
                *files_key = Some(UNKNOWN_FILES.into());
                marks.is_unsaved = true;
            }
        }
        self.save_marks_if(|marks| marks.by_submission.contains_key(name))
    }
}

/// Why a new result of the same files must not replace the old one.
fn why_worse(new: &GradeResult, old: &GradeResult) -> Option<String> {
    if old.error.is_some() {
        return None;
    } else if new.error.is_some() {
        return Some("this run ended in an error".into());
    }
    if let (Some(log), None) = (old.flag("--access-log"), new.flag("--access-log")) {
        return Some(format!(
            "that was made with --access-log {}, and this run was not",
            quoted(&log)
        ));
    }
    if new.points() / new.max_points >= old.points() / old.max_points {
        return None;
    }
    let mut flags = ["--run", "--build"].into_iter();
    let flag = flags.find(|flag| old.flag(flag) != new.flag(flag))?;
    Some(match old.flag(flag) {
        Some(value) => format!(
            "that was made with {flag} {}, and this run was not",
            quoted(&value)
        ),
        None => format!("that was made without {flag}, and earned more"),
    })
}

/// A result from before digests quotes the candidate's notes. If those and every status are what
/// they were, we take the files for the same.
fn seems_the_same(old: &GradeResult, new: &GradeResult, copy: &KeptCopy) -> bool {
    let Some(notes) = copy.notes().map(|notes| notes.shown()) else {
        return false;
    };
    let mut checks = old.criteria().flat_map(|criterion| &criterion.checks);
    let quotes_them = checks.any(|check| match &check.evidence {
        Evidence::Review(note) => note
            .split_once(&notes)
            .is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with('\n')),
        _ => false,
    });
    let is_unchanged = |then: &Criterion| {
        new.criterion(&then.id)
            .is_none_or(|now| now.status == then.status)
    };
    quotes_them && (why_worse(new, old).is_some() || old.criteria().all(is_unchanged))
}
