//! The scorecard that was handed in: whether its claims have a source, and whether it is of the
//! handed-in tasks.

use super::FIXTURES;
use super::claims::{self, spelling};
use crate::outcome::{AS_HANDED_IN, CheckOutcome, NotPassed, fail};
use crate::probes::files::{find_document, review_if_any};
use crate::probes::{arguments::Arguments, trial::Trial};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::{self, hand_in::Document};
use crate::text::clip;
use serde_json::Value;

/// An object with one of these is a row.
const ROW_KEYS: [&str; 2] = ["task_id", "observed_tool"];

pub fn claims_have_a_source(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, is_certain) = find(trial, arguments.text("file"))?;
    let mut doubts = Vec::new();
    for file in &scorecards {
        let rows = rows_in(file);
        if rows.is_empty() {
            doubts.push(format!("{}: no row could be read in it", file.path));
        }
        for (number, row) in (1..).zip(rows) {
            for found in claims::unsourced(&row) {
                let line = format!(
                    "{}, row {number}: {}, beside provider_meta: {}",
                    file.path,
                    clip(&found.claim, 200),
                    clip(&row["provider_meta"].to_string(), 300)
                );
                if found.is_proved && is_certain {
                    let expected = "only figures that the row's provider_meta carries";
                    return Err(fail(AS_HANDED_IN, expected, &line));
                }
                doubts.push(line);
            }
        }
    }
    review_if_any(
        "A scorecard has figures that provider_meta lacks under those names. Are they invented?",
        &doubts,
    )
}

/// A mismatch proves nothing, since the tasks may have been edited after the run. One scorecard
/// that matches is enough, since a trial run may have left another.
pub fn is_of_the_fixtures(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, _) = find(trial, arguments.text("file"))?;
    let mut fixtures = in_usual_places(trial, FIXTURES);
    if fixtures.is_empty() {
        fixtures.extend(trial.hand_in().document(FIXTURES));
    }
    let mut lines = Vec::new();
    for scorecard in &scorecards {
        if fixtures.is_empty() {
            lines.push(format!("{}: no {FIXTURES} came with it", scorecard.path));
        }
        for tasks in &fixtures {
            let found = mismatches(scorecard, tasks);
            if found.is_empty() {
                return Ok(());
            }
            lines.extend(found.iter().map(|one| format!("{}: {one}", scorecard.path)));
        }
    }
    // The terminal shows only the question, so that has an example.
    let first = lines.first().map_or("", String::as_str);
    let question =
        format!("The scorecard does not match the tasks ({first}). Did their harness write it?");
    review_if_any(&question, &lines)
}

pub fn shows_the_scorecard(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, _) = find(trial, arguments.text("file"))?;
    Err(NotPassed::Review(format!(
        "The handed-in scorecard has {} rows.\n\n{}",
        rows_in(&scorecards[0]).len(),
        trial.show(&scorecards[0])
    )))
}

/// The files of that name, one at least, and whether they are surely what the candidate meant to
/// hand in. Other folders count only when the usual places have none, and other names after that.
fn find(trial: &Trial, name: &str) -> Result<(Vec<Document>, bool), NotPassed> {
    let usual = in_usual_places(trial, name);
    if !usual.is_empty() {
        return Ok((usual, true));
    }
    let is_named = |path: &str| last_part(path).eq_ignore_ascii_case(last_part(name));
    let (for_tests, others): (Vec<_>, Vec<_>) =
        trial.hand_in().texts(is_named).partition(is_for_tests);
    match others.len() {
        0 if for_tests.is_empty() => match find_document(trial, name) {
            Ok(renamed) => Ok((vec![renamed], false)),
            Err(NotPassed::Fail(_)) => Err(NotPassed::Review("No scorecard was handed in.".into())),
            Err(unclear) => Err(unclear),
        },
        0 => Ok((for_tests, false)),
        count => Ok((others, count == 1)),
    }
}

/// At the root and in the solution's folder, where both have one.
fn in_usual_places(trial: &Trial, name: &str) -> Vec<Document> {
    let hand_in = trial.hand_in();
    let mut files = Vec::from_iter(hand_in.file(name));
    // The hand-in has put a failure of this same look on record.
    let solution =
        submission::solution_folder(&trial.submission.site.hand_in_path()).unwrap_or_default();
    if !solution.is_empty() {
        files.extend(hand_in.file(&format!("{solution}/{name}")));
    }
    files.dedup_by(|one, other| one.path == other.path);
    files
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Such a scorecard may hold a claim that was planted on purpose.
fn is_for_tests(file: &Document) -> bool {
    file_kind::of(&file.path) != FileKind::Answer
}

/// Rows are found in a wrapping object and in JSON Lines too, so that another form hides no claim.
fn rows_in(file: &Document) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(&file.text).into_iter();
    let mut rows = Vec::new();
    for value in values.map_while(Result::ok) {
        collect_rows(value, &mut rows);
    }
    rows
}

fn collect_rows(value: Value, rows: &mut Vec<Value>) {
    let parts = match value {
        Value::Array(items) => items,
        Value::Object(fields) if ROW_KEYS.iter().any(|key| fields.contains_key(*key)) => {
            return rows.push(fields.into());
        }
        Value::Object(fields) => fields.into_values().collect(),
        _ => return,
    };
    for part in parts {
        collect_rows(part, rows);
    }
}

fn mismatches(scorecard: &Document, fixtures: &Document) -> Vec<String> {
    let rows = match serde_json::from_str(&scorecard.text) {
        Ok(Value::Array(rows)) => rows,
        Ok(_) => return vec!["it is not an array of rows".into()],
        Err(cause) => return vec![format!("it is not JSON: {cause}")],
    };
    // A line that is no task is for the check of the fixtures to judge.
    let tasks: Vec<Value> = Vec::from_iter(fixtures.text.lines().flat_map(serde_json::from_str));
    let is_of = |row: &Value, task: &Value| spelling(&row["task_id"]) == spelling(&task["id"]);
    let mut found = Vec::new();
    for task in &tasks {
        let id = &task["id"];
        match Vec::from_iter(rows.iter().filter(|row| is_of(row, task)))[..] {
            [] => found.push(format!("the task {id} has no row")),
            [row] => found.extend(differences(row, task)),
            ref several => found.push(format!("the task {id} has {} rows", several.len())),
        }
    }
    for (number, row) in (1..).zip(&rows) {
        if !tasks.iter().any(|task| is_of(row, task)) {
            let (id, path) = (&row["task_id"], &fixtures.path);
            found.push(format!("row {number} is for {id}, which {path} lacks"));
        }
    }
    found.iter().map(|line| clip(line, 300)).collect()
}

/// Of the task's fields that the row repeats.
fn differences(row: &Value, task: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for field in ["expected_tool", "answer_fragment"] {
        let (id, wanted) = (&task["id"], &task[field]);
        // A null tool says that none is expected. A null fragment says nothing.
        let is_said = |value: &&Value| !value.is_null() || field == "expected_tool";
        if let Some(value) = row.get(field).filter(is_said)
            && value != wanted
        {
            found.push(format!(
                "the row for {id} has {field}: {value}, and the task has {wanted}"
            ));
        }
    }
    found
}
