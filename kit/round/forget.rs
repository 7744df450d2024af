//! Removes a person, or one attempt, from every file of a round.
//!
//! The result goes last, so after a kill the same command finds the name again and finishes.

use super::privacy::replace_word;
use super::record::{ATTEMPTS, Attempt, FILES, Record, copy_path, evidence_path};
use crate::submission::tree;
use crate::text;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FORGOTTEN: &str = "[forgotten]";

impl Record<'_> {
    /// Fails where there is nothing to forget.
    pub fn knows(&self, address: &str) -> Result<(), String> {
        match self.person(address)? {
            Some(_) => Ok(()),
            None => self.find(address).map(drop),
        }
    }

    /// Takes `NAME`, or `NAME@2` for one attempt. Returns a line for each thing that it did.
    pub fn forget(&mut self, address: &str) -> Result<Vec<String>, String> {
        if let Some(name) = self.person(address)? {
            return self.forget_person(&name);
        }
        let attempt = self.find(address)?;
        match self.attempts_of(&attempt.result.submission).count() {
            1 => self.forget_person(&attempt.result.submission),
            _ => self.forget_attempt(&attempt),
        }
    }

    /// A name of which the round has anything, even with no result.
    fn person(&self, name: &str) -> Result<Option<String>, String> {
        let name = self.spelling(name).unwrap_or(name);
        let has_marks = self
            .marks
            .iter()
            .any(|marks| marks.all().any(|given| given.0 == name));
        let has_files = self.current.contains_key(name) || !self.files_under(name)?.is_empty();
        Ok((has_marks || has_files).then(|| name.to_owned()))
    }

    fn forget_person(&mut self, name: &str) -> Result<Vec<String>, String> {
        let mut done = Vec::new();
        for marks in &mut self.marks {
            let path = marks.path.display().to_string();
            if let count @ 1.. =
                marks.remove(|under, _| under.to_lowercase() == name.to_lowercase())
            {
                done.push(format!("removed {count} of the marks in {path}"));
            }
            for (other, given) in &mut marks.by_submission {
                for mark in given {
                    let comment = replace_word(&mark.comment, name, FORGOTTEN);
                    if comment != mark.comment {
                        (mark.comment, marks.is_unsaved) = (comment, true);
                        done.push(format!(
                            "removed the name from the comment on {other}:{} in {path}",
                            mark.id
                        ));
                    }
                }
            }
            // A mark that was taken back by hand can leave the name in the file.
            marks.is_unsaved |= text::read(&self.store.folder.join(&path), 64)?.contains(name);
        }
        self.save_marks_if(|_| true)?;

        let twins = self
            .current
            .get(name)
            .map(|one| self.view().standing(&one.result).twins);
        let mut paths = self.files_under(name)?;
        paths.push(evidence_path(name).into());
        paths.extend(self.attempts_of(name).map(|attempt| attempt.path.clone()));
        let current = self.current.remove(name).map(|attempt| attempt.path);
        self.others.remove(name);
        done.extend(self.review_shared_ids(None)?);
        done.extend(self.forget_caller(name)?);
        self.rebuild()?;
        done.push("wrote report.html and scores.csv again".into());
        paths.sort_by_key(|path| Some(path) == current.as_ref());
        done.extend(self.remove_files(paths)?);
        for twin in twins.into_iter().flatten() {
            done.push(format!(
                "kept {}, which has the same {}",
                twin.name, twin.shares
            ));
        }
        done.extend(self.mentions_of(name)?);
        Ok(done)
    }

    /// The result of someone who handed in this person's call says whose token it carried.
    fn forget_caller(&mut self, name: &str) -> Result<Vec<String>, String> {
        let mut done = Vec::new();
        for attempt in self
            .current
            .values_mut()
            .chain(self.others.values_mut().flatten())
        {
            let call = attempt.result.provenance.call.as_ref();
            let caller = call.and_then(|call| call.candidate.as_ref());
            if !caller.is_some_and(|caller| text::is_same_name(name, caller)) {
                continue;
            }
            let result = Arc::make_mut(&mut attempt.result);
            if let Some(call) = &mut result.provenance.call {
                call.candidate = Some(FORGOTTEN.into());
            }
            self.store.write_json(&attempt.path, &result.to_json())?;
            done.push(format!("removed the name from {}", attempt.path.display()));
        }
        Ok(done)
    }

    fn forget_attempt(&mut self, attempt: &Attempt) -> Result<Vec<String>, String> {
        let (result, name) = (&attempt.result, &attempt.result.submission);
        let mut done = Vec::new();
        for marks in &mut self.marks {
            if let count @ 1.. = marks.remove(|under, mark| under == name && mark.is_for(result)) {
                done.push(format!(
                    "removed {count} of the marks in {}",
                    marks.path.display()
                ));
            }
        }
        self.save_marks_if(|_| true)?;
        done.extend(self.remove_files(Vec::from_iter(copy_path(result).map(PathBuf::from)))?);

        let others = self.others.entry(name.clone()).or_default();
        match others.iter().position(|other| other.path == attempt.path) {
            Some(at) => {
                others.remove(at);
                done.extend(self.remove_files(vec![attempt.path.clone()])?);
            }
            None => {
                let latest = others
                    .last()
                    .expect("it has more than one attempt")
                    .result
                    .clone();
                self.make_current(&latest)?;
                done.push(format!(
                    "removed attempt {}, so attempt {} counts again",
                    result.attempt(),
                    latest.attempt()
                ));
            }
        }
        done.extend(self.review_shared_ids(None)?);
        self.rebuild()?;
        Ok(done)
    }

    /// The attempts and the kept copies, with any that a kill has left without a result.
    fn files_under(&self, name: &str) -> Result<Vec<PathBuf>, String> {
        let mut paths = [self.store.list(FILES)?, self.store.list(ATTEMPTS)?].concat();
        paths.retain(|path| {
            tree::name(path)
                .rsplit_once('@')
                .is_some_and(|parts| parts.0 == name)
        });
        Ok(paths)
    }

    fn remove_files(&self, paths: Vec<PathBuf>) -> Result<Vec<String>, String> {
        let mut done = Vec::new();
        for path in paths {
            self.store
                .remove(path.with_file_name(format!("._{}", tree::name(&path))))?;
            if self.store.remove(&path)? {
                done.push(format!("removed {}", path.display()));
            }
        }
        Ok(done)
    }

    /// Another person's work, or a file that someone else put here, is not ours to change.
    fn mentions_of(&self, name: &str) -> Result<Vec<String>, String> {
        let folder = &self.store.folder;
        let entries = tree::walk(folder, |path| path != Path::new("packet"));
        let entries =
            entries.map_err(|cause| format!("cannot search {}: {cause}", folder.display()))?;
        let has_name = |text: &str| replace_word(text, name, "").len() != text.len();
        let mut found = Vec::new();
        for path in entries
            .iter()
            .filter(|entry| entry.about.is_file())
            .map(|entry| &entry.path)
        {
            let content = text::read(&folder.join(path), 64).unwrap_or_default();
            if has_name(&path.to_string_lossy()) || has_name(&content) {
                found.push(format!(
                    "kept {}, which has the word {name}: see whether it means them",
                    path.display()
                ));
            }
        }
        Ok(found)
    }
}
