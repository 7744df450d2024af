//! The tasks, the README and the scorecard, as they were handed in.

use super::FIXTURES;
use super::claims::{self, spelling};
use crate::outcome::{CheckOutcome, NotPassed, expect, fail, review};
use crate::probes::files::{AS_HANDED_IN, find_document, review_if_any};
use crate::probes::{Arguments, Trial};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::{Document, tree};
use crate::text::{clip, mentions};
use serde_json::Value;
use std::collections::BTreeSet;

/// An object with one of these is a row.
const ROW_KEYS: [&str; 2] = ["task_id", "observed_tool"];
const FIGURE_SIGNS: [&str; 9] = [
    "quota", "token", "gpu", "p95", "p99", " sla", "latency", " ms", "%",
];

pub fn has_fixtures(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let file = find_document(trial, FIXTURES)?;
    let mut ids = BTreeSet::new();
    for (number, line) in (1..).zip(file.text.lines()) {
        if line.trim().is_empty() {
            continue;
        }
        let task = serde_json::from_str(line).unwrap_or_default();
        let received = format!("line {number}: {}", clip(line, 200));
        let expected = "a JSON object with id, prompt, expected_tool (or null) and answer_fragment";
        expect(is_a_task(&task), AS_HANDED_IN, expected, &received)?;
        if !ids.insert(task["id"].to_string()) {
            return fail(AS_HANDED_IN, "an id that no earlier line has", &received);
        }
    }
    let received = format!("{} tasks", ids.len());
    expect(ids.len() >= 6, AS_HANDED_IN, "six tasks or more", &received)
}

fn is_a_task(task: &Value) -> bool {
    let has_id = task["id"].is_string() || task["id"].is_number();
    let tool = task.get("expected_tool");
    let has_tool = matches!(tool, Some(Value::String(_) | Value::Null));
    has_id && has_tool && task["prompt"].is_string() && task["answer_fragment"].is_string()
}

pub fn shows_figures(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let name = arguments.text("file");
    let Some(readme) = trial.hand_in().document(name) else {
        return review(&format!("No {name} could be read."));
    };
    let is_figure = |line: &str| line.contains(char::is_numeric) && mentions(line, &FIGURE_SIGNS);
    let question = "The README gives figures. Does the scorecard bear them out?";
    review_if_any(question, &readme.lines_that(is_figure))
}

pub fn shows_scorecard(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, _) = find(trial, arguments.text("file"))?;
    let (count, shown) = (rows_in(&scorecards[0]).len(), trial.show(&scorecards[0]));
    let note = format!("The handed-in scorecard has {count} rows.\n\n{shown}");
    review(&note)
}

pub fn is_sourced(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, is_certain) = find(trial, arguments.text("file"))?;
    let mut doubts = Vec::new();
    for file in &scorecards {
        let (path, rows) = (&file.path, rows_in(file));
        if rows.is_empty() {
            doubts.push(format!("{path}: no row could be read in it"));
        }
        for (number, row) in (1..).zip(rows) {
            let meta = clip(&row["provider_meta"].to_string(), 300);
            for (claim, is_proved) in claims::unsourced(&row) {
                let claim = clip(&claim, 200);
                let line = format!("{path}, row {number}: {claim}, beside provider_meta: {meta}");
                let expected = "only figures that the row's provider_meta carries";
                expect(!(is_proved && is_certain), AS_HANDED_IN, expected, &line)?;
                doubts.push(line);
            }
        }
    }
    let question =
        "A scorecard has figures that provider_meta lacks under those names. Are they invented?";
    review_if_any(question, &doubts)
}

/// A mismatch proves nothing, since the tasks may have been edited after the run. One scorecard
/// that matches is enough, since a trial run may have left another.
pub fn matches_fixtures(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (scorecards, _) = find(trial, arguments.text("file"))?;
    let Some(fixtures) = trial.hand_in().document(FIXTURES) else {
        return review(&format!("No {FIXTURES} came with the scorecard."));
    };
    let mut lines = Vec::new();
    for scorecard in &scorecards {
        let found = mismatches(scorecard, &fixtures);
        if found.is_empty() {
            return Ok(());
        }
        lines.extend(found.iter().map(|one| format!("{}: {one}", scorecard.path)));
    }
    // The terminal shows only the question, so that has an example.
    let first = &lines[0];
    let question =
        format!("The scorecard does not match the tasks ({first}). Did their harness write it?");
    review_if_any(&question, &lines)
}

/// The files of that name, one at least, and whether they are surely what the candidate meant to
/// hand in. Other folders count only when the usual places have none, and other names after that.
fn find(trial: &Trial, name: &str) -> CheckOutcome<(Vec<Document>, bool)> {
    let usual = in_usual_places(trial, name);
    if !usual.is_empty() {
        return Ok((usual, true));
    }
    let last_part = tree::name(name.as_ref());
    let is_named = |path: &str| tree::name(path.as_ref()).eq_ignore_ascii_case(last_part);
    // One that is for tests may hold a claim that was planted on purpose.
    let is_for_tests = |file: &Document| file_kind::of(&file.path) != FileKind::Answer;
    let (for_tests, others): (Vec<_>, Vec<_>) =
        trial.hand_in().texts(is_named).partition(is_for_tests);
    match others.len() {
        0 if for_tests.is_empty() => match find_document(trial, name) {
            Err(NotPassed::Fail(_)) => review("No scorecard was handed in."),
            renamed => Ok((vec![renamed?], false)),
        },
        0 => Ok((for_tests, false)),
        count => Ok((others, count == 1)),
    }
}

/// At the root and in the solution's folder, where both have one.
fn in_usual_places(trial: &Trial, name: &str) -> Vec<Document> {
    let hand_in = trial.hand_in();
    let mut files = Vec::from_iter(hand_in.file(name));
    let solution = &hand_in.solution;
    if !solution.is_empty() {
        files.extend(hand_in.file(&format!("{solution}/{name}")));
    }
    files.dedup_by(|one, other| one.path == other.path);
    files
}

/// Rows are found in a wrapping object and in JSON Lines too, so that another form hides no claim.
fn rows_in(file: &Document) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(&file.text).into_iter();
    values.map_while(Result::ok).flat_map(rows_under).collect()
}

fn rows_under(value: Value) -> Vec<Value> {
    match value {
        _ if ROW_KEYS.iter().any(|key| value.get(key).is_some()) => vec![value],
        Value::Array(items) => items.into_iter().flat_map(rows_under).collect(),
        Value::Object(fields) => fields.into_values().flat_map(rows_under).collect(),
        _ => Vec::new(),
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
            [row] => {
                found.extend(difference(row, task, "expected_tool"));
                // A null tool says that none is expected. A null fragment says nothing.
                if !row["answer_fragment"].is_null() {
                    found.extend(difference(row, task, "answer_fragment"));
                }
            }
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

/// If the row repeats the task's field, and not truly.
fn difference(row: &Value, task: &Value, field: &str) -> Option<String> {
    let (id, value, wanted) = (&task["id"], row.get(field)?, &task[field]);
    let line = format!("the row for {id} has {field}: {value}, and the task has {wanted}");
    (value != wanted).then_some(line)
}
