//! What structured log lines say, once times and ids are taken out.

use crate::text::mentions;
use serde_json::Value;
use std::collections::BTreeSet;

/// In a field's name: its value differs from run to run whatever happened.
const NOISE: [&str; 12] = [
    "time", "date", "elapsed", "duration", "latency", "took", "delay", "wait", "trace", "span",
    "uuid", "thread",
];

/// Each word of each JSON or logfmt line, as `field=word`.
pub fn words(log: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for (name, value) in log
        .lines()
        .flat_map(fields)
        .filter(|(name, _)| !is_noise(name))
    {
        let telling = value
            .split(|c: char| c.is_whitespace() || "()[]'\",".contains(c))
            .filter(|word| tells(word));
        words.extend(telling.map(|word| format!("{name}={word}")));
    }
    words
}

pub fn has_lines(log: &str) -> bool {
    log.lines().any(|line| !fields(line).is_empty())
}

fn fields(line: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    match line
        .find('{')
        .map(|brace| serde_json::from_str(&line[brace..]))
    {
        Some(Ok(object)) => flatten("", &object, &mut fields),
        _ => fields = logfmt(line),
    }
    fields
}

fn flatten(name: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Object(object) => object
            .iter()
            .for_each(|(name, value)| flatten(name, value, fields)),
        Value::Array(items) => items.iter().for_each(|item| flatten(name, item, fields)),
        _ => fields.push((name.into(), value.to_string())),
    }
}

/// Two pairs or more make a line logfmt. One could be prose.
fn logfmt(mut rest: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    while let Some((before, after)) = rest.split_once('=') {
        let name = before.rsplit(' ').next().unwrap_or_default();
        let (end, after) = after
            .strip_prefix('"')
            .map_or((' ', after), |quoted| ('"', quoted));
        let (value, after) = after.split_once(end).unwrap_or((after, ""));
        if !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_.-".contains(c))
        {
            fields.push((name.into(), value.into()));
        }
        rest = after;
    }
    if fields.len() < 2 { Vec::new() } else { fields }
}

fn is_noise(name: &str) -> bool {
    let lower = name.to_lowercase();
    let is_measure = mentions(&lower, &NOISE) && !mentions(&lower, &["timeout", "timed"]);
    let is_id =
        lower.ends_with("id") && !mentions(&lower, &["err", "event", "msg", "message", "cause"]);
    is_measure
        || is_id
        || ["ms", "ts", "port", "bytes", "length"]
            .iter()
            .any(|ending| lower.ends_with(ending))
}

/// A word with digits is a time, a count or an id, unless they spell an error status.
fn tells(word: &str) -> bool {
    let numbers = Vec::from_iter(
        word.split(|c: char| !c.is_ascii_digit())
            .filter(|run| !run.is_empty()),
    );
    match numbers[..] {
        [] => !word.is_empty(),
        [status] => {
            (matches!(status.parse(), Ok(400..600)) && !word.ends_with("ms"))
                || word.ends_with("xx")
        }
        _ => false,
    }
}
