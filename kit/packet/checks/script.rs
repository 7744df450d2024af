//! A list of what the model does for each next call.

use super::exercise::{plan, read_body};
use crate::endpoint::behaviour::MockResponse;
use crate::endpoint::script::{Content, ScriptEntry, ScriptWord};
use crate::packet::field::{Field, Reading, Yaml};
use crate::packet::shapes;
use crate::probes::values::{ASKED, Values};
use crate::{json::as_text, probes::exercise::Plan};
use std::sync::Arc;

const KEYS: [&str; 7] = [
    "text", "status", "json", "body", "headers", "after_ms", "piece_ms",
];

pub fn read(field: &Field) -> Reading<Plan<Vec<ScriptEntry>>> {
    let is_down = |entry: &Field| entry.json() == "down";
    match field.items()? {
        [] => field.refuse("needs at least one entry, such as ok")?,
        several @ [_, _, ..] if several.iter().any(is_down) => {
            field.refuse("must have down alone, since a refused connection is no call to count")?
        }
        _ => {}
    }
    let field = field.clone();
    plan(move |values| field.list(|entry| read_entry(entry, values)))
}

fn read_entry(field: &Field, values: &Values) -> Reading<ScriptEntry> {
    if !field.is_map() {
        return Ok(read_word(field)?.into());
    }
    field.known_entries("key of an endpoint's entry", &KEYS)?;
    let mut entry = ScriptEntry::from(match field.get("text") {
        Some(text) => read_success(field, text, values.clone())?,
        None => read_response(field, values)?,
    });
    for (name, value) in field.or_default("headers", shapes::headers)? {
        entry = entry.with_header(&name, &values.line(&value.unwrap_or_default()));
    }
    entry.delay = field.or_default("after_ms", Field::milliseconds)?;
    entry.piece_delay = field.or_default("piece_ms", Field::milliseconds)?;
    Ok(entry)
}

fn read_word(field: &Field) -> Reading<Content> {
    if let Ok(word) = ScriptWord::parse(&field.text()?) {
        return Ok(Content::Word(word));
    }
    let known = [&ScriptWord::NAMED.map(|known| known.0)[..], &["down"]].concat();
    field.one_of("status from 200 to 599, and no word of a script", &known)?;
    Ok(Content::Down)
}

fn read_success(entry: &Field, text: &Field, values: Values) -> Reading<Content> {
    let cause = "cannot go with text, which is a whole success";
    entry.forbid(&["status", "json", "body"], cause)?;
    let template = match text.value {
        Yaml::Map(_) | Yaml::List(_) => text.json(),
        _ => text.text()?.into(),
    };
    let reply = move |asked: &str| as_text(&values.and(ASKED, asked).json(&template));
    Ok(Content::FromAsked(Arc::new(reply)))
}

fn read_response(entry: &Field, values: &Values) -> Reading<Content> {
    let cause = "goes with text, which is what is sent in pieces";
    entry.forbid(&["piece_ms"], cause)?;
    let status = entry.optional("status", |status| status.whole_number(200, 599))?;
    let status = status.unwrap_or(200) as u16;
    Ok(match (read_body(entry, values)?, entry.get("json")) {
        (Some(json), Some(_)) => Content::Response(MockResponse::json(status, json)),
        (Some(text), None) => Content::Response(MockResponse::text(status, &text)),
        (None, _) if status == 200 => Content::Word(ScriptWord::Ok),
        (None, _) => Content::Word(ScriptWord::Status(status)),
    })
}
