//! From the checks' outcomes and a rubric to the result, which is plain JSON from here on.

use super::sent::Sent;
use crate::checks::{Check, Outcome, Stop};
use crate::packet::Finding;
use crate::rubric::{Rubric, Settings};
use crate::text::{clip, mentions, safe};
use serde_json::{Value, json};

pub const UNKNOWN: &str = "A human row: the grader has no check of this name.";

/// One id's checks, as they go into the result.
pub fn entries(
    id: &str,
    outcomes: &[(&Check, Outcome)],
    settings: &Settings,
    is_row: bool,
) -> Vec<Value> {
    let own = outcomes.iter().filter(|(check, _)| check.ids.contains(&id));
    own.map(|(check, outcome)| entry(check, outcome, settings, is_row))
        .collect()
}

fn entry(check: &Check, outcome: &Outcome, settings: &Settings, is_row: bool) -> Value {
    let fill = |rule: String, (name, value)| rule.replace(&format!("{{{name}}}"), value);
    let rule = settings
        .iter()
        .map(|(name, value)| (name, value.as_str()))
        .fold(check.rule.into(), fill);
    let failed = |sent: &str, expected: &str, received: &str| {
        let [sent, expected, received] =
            [sent, expected, received].map(|text| safe(&clip(text, 4000)));
        json!({"status": "fail", "sent": sent, "expected": expected, "received": received})
    };
    let mut entry = match outcome {
        Ok(()) => json!({"status": "pass"}),
        Err(Stop::Fail {
            sent,
            expected,
            received,
        }) => failed(sent, expected, received),
        // A row that asks for a working program is failed by a dead one. A gate needs more proof.
        Err(Stop::Dead(reason)) if is_row && check.is_first() => {
            failed("the start command", "a running program", reason)
        }
        Err(Stop::Review(note)) => json!({"status": "review", "note": safe(&clip(note, 100_000))}),
        Err(other) => json!({"status": "blocked", "note": safe(&other.reason())}),
    };
    entry["rule"] = rule.into();
    entry
}

/// A row or a gate: all or nothing, so its worst check decides.
pub fn judged(mut checks: Vec<Value>) -> Value {
    if checks.is_empty() {
        checks
            .push(json!({"status": "review", "rule": "See the rubric's notes.", "note": UNKNOWN}));
    }
    let has = |status: &&str| checks.iter().any(|check| check["status"] == *status);
    let status = ["fail", "blocked", "review"]
        .into_iter()
        .find(has)
        .unwrap_or("pass");
    json!({"status": status, "checks": checks})
}

pub fn row(checks: Vec<Value>, max: f64) -> Value {
    let mut row = judged(checks);
    row["points"] = number(if row["status"] == "pass" { max } else { 0.0 });
    row["max"] = number(max);
    row
}

pub fn finding(finding: &Finding, check: &Value, sent: &Sent) -> Value {
    let evidence =
        ["sent", "expected", "received"].map(|part| format!("{part}: {}", string(&check[part])));
    let notes = ["failures", "readme", "notes"]
        .into_iter()
        .filter_map(|stem| sent.prose(stem));
    let admitted = notes.into_iter().find_map(|notes| {
        let passage = passages(&notes.text)
            .into_iter()
            .find(|passage| mentions(passage, finding.signs))?;
        Some(safe(&format!(
            "{}: {}",
            notes.path,
            clip(passage.trim(), 800)
        )))
    });
    json!({"id": finding.id, "evidence": evidence.join("\n"), "question": finding.question, "admitted": admitted})
}

/// Paragraphs and list items. A heading goes with the text under it.
fn passages(text: &str) -> Vec<String> {
    let (mut passages, mut after_blank) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        let marker = line
            .split(' ')
            .next()
            .unwrap_or_default()
            .trim_start_matches(char::is_numeric);
        let is_item = matches!(marker, "-" | "*" | "." | ")");
        let is_heading = |text: &str| text.starts_with('#') && !text.contains('\n');
        match passages.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if !is_item && !is_heading(line) && (!after_blank || is_heading(last)) => {
                *last += &format!("\n{line}")
            }
            _ => passages.push(line.into()),
        }
        after_blank = line.is_empty();
    }
    passages
}

pub fn blank(rubric: &Rubric) -> Value {
    json!({
        "version": 1,
        "max_points": number(rubric.max_points),
        "notes": safe(&rubric.notes),
        "order": Vec::from_iter(rubric.ids()),
        "rows": {},
        "gates": {},
        "findings": [],
        "undecided": [],
    })
}

/// Works out `verdict`, `points` and `pending` from the rows and gates.
pub fn tally(result: &mut Value) {
    let sum = |field: &str, status: Option<&str>| {
        let rows = parts(result, "rows")
            .into_iter()
            .filter(|(_, row)| status.is_none_or(|status| row["status"] == status));
        rows.filter_map(|(_, row)| row[field].as_f64()).sum::<f64>()
    };
    let (points, pending) = (sum("points", None), sum("max", Some("review")));
    let any_gate = |status| {
        parts(result, "gates")
            .iter()
            .any(|(_, gate)| gate["status"] == status)
    };
    let (verdict, points, pending) = match result["error"] {
        _ if any_gate("fail") => ("fail", 0.0, 0.0),
        Value::String(_) => ("error", points, pending),
        _ if pending > 0.0 || any_gate("review") => ("review", points, pending),
        _ => ("scored", points, pending),
    };
    result["verdict"] = verdict.into();
    result["points"] = number(points);
    result["pending"] = number(pending);
}

/// The `rows` or the `gates`, in the rubric's order.
pub fn parts<'a>(result: &'a Value, kind: &str) -> Vec<(&'a str, &'a Value)> {
    let all = result[kind].as_object().into_iter().flatten();
    let mut parts = Vec::from_iter(all.map(|(id, part)| (id.as_str(), part)));
    parts.sort_by_key(|part| list(&result["order"]).iter().position(|id| id == part.0));
    parts
}

/// The gates, then the rows.
pub fn all_parts(result: &Value) -> Vec<(&str, &Value)> {
    [parts(result, "gates"), parts(result, "rows")].concat()
}

pub fn exit_code(result: &Value) -> u8 {
    let is_bad =
        |(_, part): &(&str, &Value)| part["status"] == "fail" || part["status"] == "blocked";
    match result["error"] {
        Value::String(_) => 3,
        _ => all_parts(result).iter().any(is_bad).into(),
    }
}

/// Whole numbers without a point, and no dust from adding tenths.
pub fn number(value: f64) -> Value {
    let value = (value * 1e6).round() / 1e6;
    if value.fract() == 0.0 {
        json!(value as u64)
    } else {
        json!(value)
    }
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
