//! The fixtures and the README, as they were handed in.

use super::FIXTURES;
use crate::outcome::{AS_HANDED_IN, CheckOutcome, NotPassed, expect};
use crate::probes::files::{find_document, review_if_any};
use crate::probes::{arguments::Arguments, trial::Trial};
use crate::text::{clip, mentions};
use serde_json::Value;
use std::collections::BTreeSet;

pub fn has_six_tasks(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let sent = AS_HANDED_IN;
    let file = find_document(trial, FIXTURES)?;
    let mut ids = BTreeSet::new();
    for (number, line) in (1..)
        .zip(file.text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let task: Value = serde_json::from_str(line).unwrap_or_default();
        let has_id = task["id"].is_string() || task["id"].is_number();
        let has_tool = task
            .get("expected_tool")
            .is_some_and(|tool| tool.is_string() || tool.is_null());
        let is_valid =
            has_id && has_tool && task["prompt"].is_string() && task["answer_fragment"].is_string();
        let received = format!("line {number}: {}", clip(line, 200));
        expect(
            is_valid,
            sent,
            "a JSON object with id, prompt, expected_tool (or null) and answer_fragment",
            &received,
        )?;
        expect(
            ids.insert(task["id"].to_string()),
            sent,
            "an id that no earlier line has",
            &received,
        )?;
    }
    expect(
        ids.len() >= 6,
        sent,
        "six tasks or more",
        &format!("{} tasks", ids.len()),
    )
}

pub fn shows_unsourced_figures(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let is_figure = |line: &str| {
        line.contains(char::is_numeric)
            && mentions(
                line,
                &[
                    "quota", "token", "gpu", "p95", "p99", " sla", "latency", " ms", "%",
                ],
            )
    };
    let name = arguments.text("file");
    let Some(readme) = trial.hand_in().document(name) else {
        return Err(NotPassed::Review(format!("No {name} could be read.")));
    };
    review_if_any(
        "The README gives figures. Does the scorecard bear them out?",
        &readme.lines_that(is_figure),
    )
}
