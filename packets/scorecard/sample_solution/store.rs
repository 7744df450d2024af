//! Scorecards on disk. A result is never replaced by another, so a bad run cannot be rerun away.

use crate::text_file::read_text;
use bounded::{replace_file, retry_while_locked};
use serde_json::Value;
use std::path::Path;

pub const FIRST: &str = "scorecard.json";

pub fn load(name: &str) -> Result<Vec<Value>, String> {
    match serde_json::from_str(&read_text(name.as_ref(), 64)?) {
        Ok(Value::Array(rows)) => Ok(rows),
        Ok(_) => Err(format!("{name} is not an array of rows")),
        Err(cause) => Err(format!("{name} is not JSON: {cause}")),
    }
}

/// Takes the first name that is free or holds the same results. Returns what to tell the user.
pub fn save(rows: &[Value]) -> Result<String, String> {
    let mut names = [FIRST.into()]
        .into_iter()
        .chain((2..).map(|number| format!("scorecard.{number}.json")));
    let is_usable = |name: &String| {
        !Path::new(name).exists() || load(name).is_ok_and(|old| changed(&old, rows).is_empty())
    };
    let name = names.find(is_usable).expect("the numbers do not end");
    let text = format!("{:#}\n", Value::from(rows));
    retry_while_locked(None, || replace_file(".".as_ref(), &name, text.as_bytes()))
        .map_err(|cause| format!("cannot write {name}: {cause}"))?;
    Ok(match load(FIRST) {
        _ if name == FIRST => format!("wrote {name}"),
        Ok(old) => format!(
            "wrote {name} and kept {FIRST}, since these tasks changed: {}",
            changed(&old, rows).join(", ")
        ),
        Err(cause) => format!("wrote {name}, since {cause}"),
    })
}

/// The ids of the tasks whose results are not in both.
fn changed(old: &[Value], new: &[Value]) -> Vec<String> {
    let [old, new] = [old, new].map(|rows| Vec::from_iter(rows.iter().map(result)));
    let only_in_one = old
        .iter()
        .chain(&new)
        .filter(|row| !old.contains(row) || !new.contains(row));
    Vec::from_iter(std::collections::BTreeSet::from_iter(
        only_in_one.map(|row| row["task_id"].to_string()),
    ))
}

/// A row without what differs between equal runs: the timer, and the provider's notes but its model.
fn result(row: &Value) -> Value {
    let mut fields = row.as_object().cloned().unwrap_or_default();
    fields.remove("call_ms");
    fields.insert(
        "provider_meta".into(),
        row["provider_meta"]["model"].clone(),
    );
    fields.into()
}
