//! Which of a chat request's tools a scripted answer calls.

use super::dialect::asked;
use crate::{json::list, text};
use serde_json::Value;
use std::collections::HashSet;

/// Shorter words, such as "the" and "get", say nothing of a tool's purpose.
const MIN_WORD_BYTES: usize = 4;

/// The `function` of the tool to call, or `None` for an answer in text.
pub fn choose(body: &Value) -> Result<Option<&Value>, String> {
    let mut tools = offered(body)?;
    let choice = &body["tool_choice"];
    let mode = match choice["type"].as_str() {
        Some("function") => {
            tools.retain(|tool| tool["name"] == choice["function"]["name"]);
            Some("required")
        }
        Some("allowed_tools") => {
            let allowed = offered(&choice["allowed_tools"])?;
            let names = HashSet::<&Value>::from_iter(allowed.iter().map(|tool| &tool["name"]));
            tools.retain(|tool| names.contains(&tool["name"]));
            choice["allowed_tools"]["mode"].as_str()
        }
        _ if choice.is_null() => Some("auto"),
        _ => choice.as_str(),
    };
    let last = list(&body["messages"]).last().unwrap_or(&Value::Null);
    match mode {
        Some("none") => Ok(None),
        Some("auto") if last["role"] == "tool" => Ok(None),
        Some("required") if tools.is_empty() => Err("tool_choice asks for a tool that is not in tools".into()),
        Some("auto" | "required") => Ok(likeliest(&tools, &asked(body))),
        _ => Err(r#"tool_choice must be "none", "auto", "required" or {"type": "function", "function": {"name": "..."}}"#.into()),
    }
}

fn offered(holder: &Value) -> Result<Vec<&Value>, String> {
    const SHAPE: &str = r#"tools must be a list of {"type": "function", "function": {"name": "...", "parameters": {...}}}"#;
    let functions = Vec::from_iter(list(&holder["tools"]).iter().map(|tool| &tool["function"]));
    let is_list = matches!(holder["tools"], Value::Null | Value::Array(_));
    if !is_list || !functions.iter().all(|one| one["name"].is_string()) {
        return Err(SHAPE.into());
    }
    Ok(functions)
}

/// The first of the tools whose name and description share the most words with `question`.
fn likeliest<'a>(tools: &[&'a Value], question: &str) -> Option<&'a Value> {
    let mut asked = HashSet::<String>::from_iter(text::words(question));
    asked.retain(|word| word.len() >= MIN_WORD_BYTES);
    tools.iter().copied().rev().max_by_key(|tool| {
        let about = ["name", "description"].map(|field| tool[field].as_str().unwrap_or_default());
        let own = HashSet::from_iter(text::words(&about.join(" ")));
        asked.intersection(&own).count()
    })
}
