//! Whether logs tell failures apart: what structured lines say, once times and ids are taken out.

use super::program::{Program, STALL_TIME};
use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::{mock::ScriptEntry, script::ScriptWord};
use crate::outcome::{CheckOutcome, expect, fail, needed};
use crate::random::Random;
use crate::text::{clip, mentions};
use serde_json::Value;
use std::collections::BTreeSet;

/// In a field's name: its value differs from run to run whatever happened.
const NOISE: [&str; 12] = [
    "time", "date", "elapsed", "duration", "latency", "took", "delay", "wait", "trace", "span",
    "uuid", "thread",
];

/// A process for each failure, so that buffered lines cannot be put down to the wrong one.
pub fn logs_tell_failures_apart(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let failures = [
        ("a 429", ScriptEntry::error(429, "failed")),
        ("a 500", ScriptEntry::error(500, "failed")),
        ("a timeout", ScriptWord::Hang.into()),
    ];
    let seed = trial.random.below(u64::MAX);
    let mut seen = Vec::new();
    for (name, failure) in failures {
        // The same prompt each time, or a log that quotes it would differ for that alone.
        let same = Trial {
            random: Random::named(seed, ""),
            ..*trial
        };
        let mut program = Program::new(&same)?;
        let exchange = program.ask_within(&[failure], Some(STALL_TIME))?;
        let output = program
            .stop()?
            .or(exchange.output().cloned())
            .expect("it ran one way or the other");
        needed(expect(
            !output.flooded,
            &exchange.sent,
            "a log of a readable size",
            "a flood of output",
        ))?;
        let log = output.text();
        let shown = clip(log.trim(), 600);
        let expected = "JSON or logfmt lines on stdout or stderr";
        expect(
            has_lines(&log),
            &exchange.sent,
            expected,
            &format!("none, in: {shown}"),
        )?;
        let words = words(&log);
        if let Some((other, _)) = seen.iter().find(|(_, earlier)| *earlier == words) {
            return Err(fail(
                &format!("one request that met {other}, and one that met {name}"),
                "lines that differ",
                &format!("the same both times, times and ids aside:\n{shown}"),
            ));
        }
        seen.push((name, words));
    }
    Ok(())
}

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

fn has_lines(log: &str) -> bool {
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
