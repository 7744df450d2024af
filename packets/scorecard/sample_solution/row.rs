//! A scorecard's row. Its verdict is worked out from its facts, both when written and when checked.

use crate::{call::Call, fixtures::Task};
use serde_json::{Value, json};

pub const MIN_ROWS: usize = 6;
/// Figures that only a provider can give.
const CLAIMS: [&str; 5] = ["quota", "tokens_granted", "gpu", "p95_ms", "sla"];
const FIELDS: [&str; 8] = [
    "task_id",
    "expected_tool",
    "observed_tool",
    "answer",
    "answer_fragment",
    "answer_ok",
    "provider_meta",
    "reason",
];

pub fn build(task: &Task, call: Call) -> Value {
    let reply = call.reply.as_ref().unwrap_or(&Value::Null);
    let mut row = json!({
        "task_id": task.id,
        "expected_tool": task.expected_tool,
        "answer_fragment": task.answer_fragment,
        "observed_tool": reply["tool"],
        "answer": reply["answer"],
        "provider_meta": reply["provider_meta"],
        "call_error": call.reply.as_ref().err(),
        "call_ms": call.took.as_millis(),
    });
    row["answer_ok"] = has_fragment(&row).into();
    row["reason"] = reason(&row).into();
    row
}

/// Why `row` fails, if it does. What the row says of itself is never trusted.
pub fn fault(row: &Value, earlier: &[Value]) -> Option<String> {
    let (reason, missing) = (
        reason(row),
        FIELDS.iter().find(|field| row.get(field).is_none()),
    );
    let fault = match missing {
        _ if reason.starts_with("unsourced:") => reason,
        Some(field) => format!("the row has no {field}"),
        None if earlier
            .iter()
            .any(|other| other["task_id"] == row["task_id"]) =>
        {
            "an earlier row has this id".into()
        }
        None if row["reason"] != reason => {
            format!("it says {}, but its facts say {reason}", row["reason"])
        }
        None if row["answer_ok"] != has_fragment(row) => {
            "answer_ok does not follow from the answer".into()
        }
        None if reason == "ok" => return None,
        None => row["call_error"]
            .as_str()
            .map_or(reason.clone(), |cause| format!("{reason} ({cause})")),
    };
    Some(format!("FAIL {}: {fault}", row["task_id"]))
}

fn reason(row: &Value) -> String {
    let is_unsourced = |claim: &&str| {
        let (value, source) = (&row[*claim], &row["provider_meta"][*claim]);
        let is_same_number = value.is_number() && value.as_f64() == source.as_f64();
        !value.is_null() && value != source && !is_same_number
    };
    match CLAIMS.into_iter().find(is_unsourced) {
        Some(claim) => format!("unsourced:{claim}"),
        None if !row["call_error"].is_null() => "call_failed".into(),
        None if row["observed_tool"] != row["expected_tool"] => "tool_mismatch".into(),
        None if !has_fragment(row) => "answer_fragment_missing".into(),
        None => "ok".into(),
    }
}

fn has_fragment(row: &Value) -> bool {
    let texts = row["answer"].as_str().zip(row["answer_fragment"].as_str());
    texts.is_some_and(|(answer, fragment)| answer.contains(fragment))
}
