//! Tasks from JSON Lines. All are checked before the first is asked.

use serde_json::Value;
use std::collections::HashSet;

#[derive(Debug, PartialEq)]
pub struct Task {
    /// A string or a number.
    pub id: Value,
    pub prompt: String,
    pub expected_tool: Option<String>,
    pub answer_fragment: String,
}

pub fn parse(text: &str) -> Result<Vec<Task>, String> {
    let (mut tasks, mut ids) = (Vec::new(), HashSet::new());
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let task = task(line).map_err(|cause| format!("line {number}: {cause}"))?;
        if !ids.insert(task.id.to_string()) {
            return Err(format!("line {number}: an earlier task has this id"));
        }
        tasks.push(task);
    }
    if tasks.is_empty() {
        Err("there is no task in it".into())
    } else {
        Ok(tasks)
    }
}

fn task(line: &str) -> Result<Task, String> {
    if line.contains('\u{fffd}') {
        return Err("this is not UTF-8: save the file again as that".into());
    }
    // Files that were joined with `cat` have a BOM on later lines too.
    let value: Value =
        serde_json::from_str(line.trim_start_matches('\u{feff}')).map_err(|cause| {
            format!(
                "write one JSON object a line; it breaks at column {}",
                cause.column()
            )
        })?;
    let text = |name: &str| {
        value[name]
            .as_str()
            .map(str::to_owned)
            .ok_or(format!("{name} must be a string"))
    };
    if !value["id"].is_string() && !value["id"].is_number() {
        return Err("id must be a string or a number".into());
    }
    Ok(Task {
        id: value["id"].clone(),
        prompt: text("prompt")?,
        expected_tool: match value.get("expected_tool") {
            Some(Value::Null) => None,
            _ => Some(text("expected_tool").map_err(|cause| cause + " or null")?),
        },
        answer_fragment: text("answer_fragment")?,
    })
}
