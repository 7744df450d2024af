//! Whether logs tell failures apart: what structured lines say, once times and ids are taken out.

use super::{Arguments, Program, Trial};
use crate::endpoint::script::{ScriptEntry, ScriptWord};
use crate::outcome::{CheckOutcome, fail, needed};
use crate::text::{clip, mentions};
use crate::{json::leaves, random::Random};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// In a field's name: its value differs from run to run whatever happened.
const NOISE: [&str; 12] = [
    "time", "date", "elapsed", "duration", "latency", "took", "delay", "wait", "trace", "span",
    "uuid", "thread",
];
/// The same, at the end of a name.
const NOISY_ENDINGS: [&str; 5] = ["ms", "ts", "port", "bytes", "length"];

/// A process for each failure, so that buffered lines cannot be put down to the wrong one.
pub fn tell_failures_apart(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let failures = [
        ("a 429", ScriptEntry::error(429, "failed")),
        ("a 500", ScriptEntry::error(500, "failed")),
        ("a timeout", ScriptWord::Hang.into()),
    ];
    let seed = trial.random.below(u64::MAX);
    let mut seen = BTreeMap::new();
    for (name, failure) in failures {
        // The same prompt each time, or a log that quotes it would differ for that alone.
        let random = Random::named(seed, "");
        let log = log_of(&Trial { random, ..*trial }, failure)?;
        if let Some(other) = seen.insert(words(&log), name) {
            let sent = format!("one request that met {other}, and one that met {name}");
            let shown = clip(log.trim(), 600);
            let received = format!("the same both times, times and ids aside:\n{shown}");
            return fail(&sent, "lines that differ", &received);
        }
    }
    Ok(())
}

/// All that a new process says when it meets `failure`, which must have a structured line.
fn log_of(trial: &Trial, failure: ScriptEntry) -> CheckOutcome<String> {
    let mut program = Program::new(trial)?;
    let exchange = program.ask(&[failure])?;
    let output = program.stop().or(exchange.output().cloned());
    let output = output.expect("it ran one way or the other");
    if output.flooded {
        let expected = "a log of a readable size";
        return needed(fail(&exchange.sent, expected, "a flood of output"));
    }
    let log = output.text();
    if log.lines().all(|line| fields(line).is_empty()) {
        let expected = "JSON or logfmt lines on stdout or stderr";
        let received = format!("none, in: {}", clip(log.trim(), 600));
        return fail(&exchange.sent, expected, &received);
    }
    Ok(log)
}

/// Each word of each JSON or logfmt line, as `field=word`.
pub fn words(log: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for (name, value) in log.lines().flat_map(fields) {
        for word in value.split(|c: char| c.is_whitespace() || "()[]'\",".contains(c)) {
            if tells(word) && !is_noise(&name) {
                words.insert(format!("{name}={word}"));
            }
        }
    }
    words
}

fn fields(line: &str) -> Vec<(String, String)> {
    let from_brace = line.find('{').map(|brace| &line[brace..]);
    let Some(Ok(object)) = from_brace.map(serde_json::from_str) else {
        return logfmt(line);
    };
    let field =
        |(keys, value): (Vec<&str>, &Value)| (keys[keys.len() - 1].into(), value.to_string());
    leaves(&object, &[]).into_iter().map(field).collect()
}

/// Two pairs or more make a line logfmt. One could be prose.
fn logfmt(mut rest: &str) -> Vec<(String, String)> {
    let is_in_a_name = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let mut fields = Vec::new();
    while let Some((before, after)) = rest.split_once('=') {
        let name = before.rsplit(' ').next().unwrap_or_default();
        let (value, after) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => after.split_once(' ').unwrap_or((after, "")),
        };
        if !name.is_empty() && name.chars().all(is_in_a_name) {
            fields.push((name.into(), value.into()));
        }
        rest = after;
    }
    if fields.len() < 2 { Vec::new() } else { fields }
}

fn is_noise(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_measure = mentions(&name, &NOISE) && !mentions(&name, &["timeout", "timed"]);
    let is_id =
        name.ends_with("id") && !mentions(&name, &["err", "event", "msg", "message", "cause"]);
    is_measure || is_id || NOISY_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// A word with digits is a time, a count or an id, unless they spell an error status.
fn tells(word: &str) -> bool {
    let runs = word.split(|c: char| !c.is_ascii_digit());
    match Vec::from_iter(runs.filter(|run| !run.is_empty()))[..] {
        [] => !word.is_empty(),
        [_] if word.ends_with("xx") => true,
        [status] => matches!(status.parse(), Ok(400..600)) && !word.ends_with("ms"),
        _ => false,
    }
}
