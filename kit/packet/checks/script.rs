//! A list of what the model does for each next call.

use super::shapes;
use crate::endpoint::behaviour::MockResponse;
use crate::endpoint::mock::{Content, ScriptEntry};
use crate::endpoint::script::{self, ScriptWord};
use crate::packet::field::{Field, Keys, Problem, unknown};
use crate::packet::yaml::Yaml;
use crate::probes::exercise::EntryPlan;
use serde_json::Value;

const KEYS: [&str; 7] = [
    "text", "status", "json", "body", "headers", "after_ms", "piece_ms",
];
const DOWN: &str = "down";

pub fn read(field: Field) -> Result<Vec<EntryPlan>, Problem> {
    let script: Vec<EntryPlan> = field
        .items()?
        .into_iter()
        .map(read_entry)
        .collect::<Result<_, _>>()?;
    if script.is_empty() {
        return Err(field.wrong("needs at least one entry, such as ok"));
    }
    if script.len() > 1
        && script
            .iter()
            .any(|plan| matches!(plan.entry.content, Content::Down))
    {
        return Err(
            field.wrong("must have down alone, since a refused connection is no call to count")
        );
    }
    Ok(script)
}

fn read_entry(field: Field) -> Result<EntryPlan, Problem> {
    if !matches!(field.value, Yaml::Map(_)) {
        let entry = read_word(field)?;
        return Ok(EntryPlan { entry, text: None });
    }
    let keys = field.keys("key of an endpoint's entry", &KEYS)?;
    let text = keys.read("text", |text| match text.value {
        Yaml::Map(_) | Yaml::List(_) => Ok(text.value.to_json()),
        _ => text.text().map(Value::from),
    })?;
    if text.is_some() {
        keys.forbid(
            &["status", "json", "body"],
            "cannot go with text, which is a whole success",
        )?;
    } else {
        keys.forbid(
            &["piece_ms"],
            "goes with text, which is what is sent in pieces",
        )?;
    }
    let mut entry = ScriptEntry::from(read_content(&keys)?);
    for (name, value) in keys.read("headers", shapes::headers)?.unwrap_or_default() {
        entry = entry.with_header(&name, &value.unwrap_or_default());
    }
    entry.delay = keys
        .read("after_ms", Field::milliseconds)?
        .unwrap_or_default();
    entry.piece_delay = keys
        .read("piece_ms", Field::milliseconds)?
        .unwrap_or_default();
    Ok(EntryPlan { entry, text })
}

fn read_word(field: Field) -> Result<ScriptEntry, Problem> {
    let word = field.text()?;
    if word == DOWN {
        return Ok(Content::Down.into());
    }
    script::parse_word(&word)
        .map(ScriptEntry::from)
        .map_err(|_| {
            let known = Vec::from_iter(script::NAMES.iter().map(|known| known.0).chain([DOWN]));
            field.wrong_about(
                &word,
                unknown(
                    &word,
                    "status from 200 to 599, and no word of a script",
                    &known,
                ),
            )
        })
}

fn read_content(keys: &Keys) -> Result<Content, Problem> {
    let status = keys
        .read("status", |status| status.whole_number(200, 599))?
        .unwrap_or(200) as u16;
    Ok(match (keys.get("json"), keys.get("body")) {
        (Some(_), Some(body)) => return Err(body.wrong("and json cannot both be given")),
        (Some(json), None) => Content::Response(MockResponse::json(status, json.value.to_json())),
        (None, Some(body)) => Content::Response(MockResponse::text(status, &body.text()?)),
        (None, None) if status == 200 => Content::Word(ScriptWord::Ok),
        (None, None) => Content::Word(ScriptWord::Status(status)),
    })
}
