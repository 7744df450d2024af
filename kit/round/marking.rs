//! Giving, changing and taking back marks, and finding those that count for nothing.

use super::marks::{Mark, Marks, UNKNOWN_FILES};
use super::record::{Attempt, Record};
use super::reweigh;
use super::standing::Given;
use crate::digest;
use crate::result::{Criterion, GradeResult, number};
use crate::text::{quoted, safe};
use serde_json::{Value, json};

const MAX_COMMENT_CHARS: usize = 10_000;

/// What is `None` stays as it is.
#[derive(Clone, Default)]
pub struct MarkChange {
    /// Null takes the mark back.
    pub value: Option<Value>,
    pub comment: Option<String>,
    pub is_final: Option<bool>,
}

impl Record<'_> {
    /// Takes `SUBMISSION:ROW=POINTS` or `SUBMISSION:GATE=pass|fail`. No value removes the mark.
    /// The comment and the finality come from `change`.
    pub fn mark_as_typed(
        &mut self,
        by: Option<&str>,
        typed: &str,
        change: &MarkChange,
    ) -> Result<(), String> {
        let form = format!(
            "write a mark as SUBMISSION:ROW=POINTS or SUBMISSION:GATE=pass|fail, not {typed}"
        );
        let (subject, value) = typed.rsplit_once('=').ok_or(&form)?;
        let (address, id) = subject.rsplit_once(':').ok_or(&form)?;
        let mut change = change.clone();
        change.value = Some(match value.parse::<f64>() {
            Ok(points) if points.is_finite() => json!(points),
            _ if value.is_empty() => Value::Null,
            _ => json!(value),
        });
        if value.is_empty() {
            if self.remove_stray(by, address, id) {
                return Ok(());
            }
            change.comment.get_or_insert_default();
        }
        self.mark(by, &self.find(address)?.result, id, change)
    }

    /// In memory, until `save_marks`.
    pub fn mark(
        &mut self,
        by: Option<&str>,
        stored: &GradeResult,
        id: &str,
        change: MarkChange,
    ) -> Result<(), String> {
        let weighed = reweigh::result(stored, self.rules.as_ref());
        let criterion = criterion(&weighed, id)?;
        let given = self.marks.iter().filter_map(|marks| marks.get(stored, id));
        let top_finality = given.map(|mark| mark.finality).max().unwrap_or(0);

        let marks = self.marks_by(by);
        let mut mark = marks.get(stored, id).cloned().unwrap_or_default();
        (mark.id, mark.files_key) = (id.to_owned(), Some(stored.files_key()));
        if let Some(value) = change.value {
            (mark.value, mark.of, mark.finality) = (fitting(value, criterion)?, criterion.max, 0);
        }
        if let Some(comment) = change.comment {
            if comment.chars().count() > MAX_COMMENT_CHARS {
                return Err("a comment may have 10,000 characters at most".into());
            }
            mark.comment = comment;
        }
        match change.is_final {
            Some(true) if mark.value.is_null() => {
                return Err(format!("{id} needs a mark to be final"));
            }
            Some(true) => mark.finality = top_finality.saturating_add(1),
            Some(false) => mark.finality = 0,
            None => {}
        }
        let list = marks
            .by_submission
            .entry(stored.submission.clone())
            .or_default();
        list.retain(|old| old.id != id || !old.is_for(stored));
        list.push(mark);
        marks.is_unsaved = true;
        Ok(())
    }

    /// Writes this reviewer's file and no other, since another may be replaced by a newer copy.
    pub fn save_marks(&mut self, by: Option<&str>) -> Result<(), String> {
        self.save_marks_if(|marks| marks.are_by(by))
    }

    pub(super) fn save_marks_if(
        &mut self,
        is_wanted: impl Fn(&Marks) -> bool,
    ) -> Result<(), String> {
        for marks in &mut self.marks {
            if marks.is_unsaved && is_wanted(marks) {
                self.store
                    .write_json(&marks.path, &marks.to_json(&self.current))?;
                marks.is_unsaved = false;
            }
        }
        Ok(())
    }

    /// A sentence for each mark that counts for nothing, with the flags that remove it.
    pub fn strays(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for marks in &self.marks {
            let by = String::from_iter(marks.by.iter().map(|by| format!("--by {} ", quoted(by))));
            for (name, mark) in marks.all() {
                let Some((address, cause)) = self.why_stray(name, mark) else {
                    continue;
                };
                let place = format!("{address}:{}=", mark.id);
                sentences.push(safe(&format!(
                    "{} holds {place}{}, which is not counted: {cause}. To remove it, run report with {by}--mark {}",
                    marks.path.display(),
                    mark.shown(),
                    quoted(&place)
                )));
            }
        }
        sentences
    }

    /// The address by which the mark is removed, and what is wrong with it.
    fn why_stray(&self, name: &str, mark: &Mark) -> Option<(String, String)> {
        if !self.current.contains_key(name) {
            return Some((name.into(), format!("no submission is called {name}")));
        }
        let mut attempts = self.attempts_of(name);
        let Some(Attempt { result, .. }) = attempts.find(|one| mark.is_for(&one.result)) else {
            let key = digest::short(mark.files_key.as_deref().unwrap_or_default());
            let cause = match key {
                UNKNOWN_FILES => "it does not say which files it was given to",
                _ => "it was given to files that this round does not have",
            };
            return Some((format!("{name}@{key}"), cause.into()));
        };
        let cause = match reweigh::result(result, self.rules.as_ref()).criterion(&mark.id) {
            None => format!("no row or gate is called {}", mark.id),
            Some(criterion) if !mark.value.is_null() && Given::of(mark, criterion).is_none() => {
                let of = mark
                    .of
                    .or(criterion.max)
                    .filter(|_| criterion.max.is_some());
                format!("it does not fit a mark of {}", allowed(of))
            }
            Some(_) => return None,
        };
        Some((self.address(result), cause))
    }

    fn remove_stray(&mut self, by: Option<&str>, address: &str, id: &str) -> bool {
        let own = self.marks.iter().filter(|marks| marks.are_by(by));
        let mut strays = Vec::new();
        for (name, mark) in own.flat_map(Marks::all).filter(|(_, mark)| mark.id == id) {
            if self
                .why_stray(name, mark)
                .is_some_and(|stray| stray.0 == address)
            {
                strays.push((name.to_owned(), mark.files_key.clone()));
            }
        }
        let is_named = |name: &str, mark: &Mark| {
            mark.id == id && strays.contains(&(name.to_owned(), mark.files_key.clone()))
        };
        self.marks_by(by).remove(is_named) > 0
    }

    fn marks_by(&mut self, by: Option<&str>) -> &mut Marks {
        let found = self.marks.iter().position(|marks| marks.are_by(by));
        let at = found.unwrap_or_else(|| {
            self.marks.push(Marks::new(by));
            self.marks.len() - 1
        });
        &mut self.marks[at]
    }
}

fn criterion<'a>(result: &'a GradeResult, id: &str) -> Result<&'a Criterion, String> {
    result.criterion(id).ok_or_else(|| {
        let ids = Vec::from_iter(result.criteria().map(|criterion| criterion.id.as_str()));
        format!(
            "no row or gate is called {id}; there are: {}",
            ids.join(", ")
        )
    })
}

/// The value as it is stored, if this row or gate can take it.
fn fitting(value: Value, criterion: &Criterion) -> Result<Value, String> {
    let mark = Mark {
        value,
        ..Mark::default()
    };
    match Given::of(&mark, criterion) {
        Some(given) => Ok(given.to_json()),
        None if mark.value.is_null() => Ok(Value::Null),
        None => Err(format!(
            "{} takes {}, not {}",
            criterion.id,
            allowed(criterion.max),
            mark.value
                .as_f64()
                .map_or(mark.shown(), |points| points.to_string())
        )),
    }
}

fn allowed(max: Option<f64>) -> String {
    max.map_or("pass or fail".into(), |max| {
        format!("0 to {} points", number(max))
    })
}
