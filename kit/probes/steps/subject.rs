//! What an expectation can be about, and how each is observed. Each is a row of `SUBJECTS`, and
//! an arm of the function for its `Look`.

use super::observed::{Observed, at, in_json};
use crate::endpoint::mock::{Call, MockEndpoint};
use crate::http::{Arrival, HttpMessage};
use crate::probes::exchange::{Exchange, Reaction};
use crate::probes::exercise::Shape::{self, File, Header, Pointer, Status};
use crate::{json::canonical, process::Output, text::decode, text::mentions};
use serde_json::{Value, json};
use std::collections::HashSet;

/// In a line: how Python, Rust, Go and Java print an error that nobody caught.
const TRACE_SIGNS: [&str; 4] = [
    "traceback (most recent call last)",
    "panicked at",
    "goroutine 1 [",
    "exception in thread",
];

pub struct Subject {
    pub name: Text,
    pub look: Look,
    /// The keys of the maps that stand between its name and its match.
    pub keys: Keys,
    pub holds: Holds,
    /// For a person, with `{}` for each key from the last to the first.
    pub words: Text,
}

type Text = &'static str;
type Keys = &'static [Shape];

/// Where it is observed. Where that is in several things, each must match.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// Each response of the last `send`.
    Response,
    /// Each of those, or the last run if that came later.
    Answer,
    /// The responses of the last `send` together.
    Crowd,
    Run,
    Calls,
    EachCall,
    Server,
    /// The file that the first key names.
    Files,
    /// All that the program has said or written, which is searched and not matched.
    Writing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Anything,
    Flag,
    /// A flag. To ask for it is to allow a response that does not end.
    Ending,
    Number,
    /// A number that a busy machine can change.
    Time,
    /// The most that an answer may take, which is also how long we wait for it.
    Deadline,
    /// A number that is given some time to come true.
    Settling,
}

use {Holds::*, Look::*};

// One row to a line.
#[rustfmt::skip]
pub static SUBJECTS: [Subject; 28] = [
    row("status", Response, &[], Number, "the status"),
    row("headers", Response, &[Header], Anything, "the header {}"),
    row("body", Response, &[], Anything, "the body"),
    row("ended", Response, &[], Ending, "whether the response ended"),
    row("events", Response, &[Pointer], Anything, "{} in the events"),
    row("joined", Response, &[Pointer], Anything, "{} in the events, joined,"),
    row("first_event_ms", Response, &[], Time, "the time to the first event, in ms,"),
    row("json", Answer, &[Pointer], Anything, "{} in its answer"),
    row("success", Answer, &[], Flag, "whether it reports a success"),
    row("within_ms", Answer, &[], Deadline, "the time to its answer, in ms,"),
    row("statuses", Crowd, &[Status], Number, "the number of responses with status {}"),
    row("distinct", Crowd, &[Pointer], Number, "the number of different values of {}"),
    row("crashed", Server, &[], Flag, "whether the server has crashed"),
    row("exit", Run, &[], Number, "the exit code"),
    row("stdout", Run, &[], Anything, "stdout"),
    row("stderr", Run, &[], Anything, "stderr"),
    row("stack_trace", Run, &[], Flag, "whether it prints a stack trace"),
    row("call", Calls, &[Pointer], Anything, "{} in the last call to the model"),
    row("call_path", Calls, &[], Anything, "the path of the last call to the model"),
    row("call_headers", Calls, &[Header], Anything, "the header {} of the last call to the model"),
    row("calls", Calls, &[], Number, "the number of calls to the model"),
    row("every_call", EachCall, &[Pointer], Anything, "{} in each call to the model"),
    row("call_gap_ms", Calls, &[], Time, "the time between two calls, in ms,"),
    row("peak_calls", Calls, &[], Number, "the most calls that were open at once"),
    row("open_calls", Calls, &[], Settling, "the number of open calls"),
    row("file", Files, &[File], Anything, "the file {}"),
    row("json_file", Files, &[File, Pointer], Anything, "{} in the file {}"),
    row("never_written", Writing, &[], Anything, "what it wrote"),
];

const fn row(name: Text, look: Look, keys: Keys, holds: Holds, words: Text) -> Subject {
    Subject {
        name,
        look,
        keys,
        holds,
        words,
    }
}

impl Subject {
    pub fn named(name: &str) -> Option<&'static Subject> {
        SUBJECTS.iter().find(|subject| subject.name == name)
    }
}

/// Here and below, `name` is the subject's, and `key` is the last of its keys.
pub fn of_exchange(exchange: &Exchange, name: &str, key: &str) -> Observed {
    let response = exchange.response();
    let has_come = exchange.has_ended() || response.is_some();
    let is_readable = response.and_then(encoded).is_none();
    match (name, &exchange.reaction) {
        ("status", _) => exchange.status().map(Value::from).into(),
        ("headers", _) => response.and_then(|one| one.joined_field(key)).into(),
        ("ended", Reaction::Response(_) | Reaction::Left) => json!(exchange.has_ended()).into(),
        ("within_ms", _) if has_come => json!(exchange.took.as_micros().div_ceil(1000)).into(),
        ("within_ms", _) => Observed::Unreadable("none came in time"),
        ("success", _) if is_readable => json!(exchange.is_success()).into(),
        (_, Reaction::Run(run)) => of_run(run, name, key),
        (_, Reaction::Response(arrival)) => of_body(arrival, name, key),
        (_, Reaction::Left) => Observed::Absent,
        (_, Reaction::NoResponse(_)) => Observed::Unreadable("no response came"),
    }
}

fn of_run(run: &Output, name: &str, key: &str) -> Observed {
    match name {
        "exit" => run.code().map(Value::from).into(),
        "stdout" => run.stdout.clone().into(),
        "stderr" => run.stderr.clone().into(),
        "stack_trace" => json!(has_stack_trace(run)).into(),
        "json" => in_json(&run.stdout, key),
        other => unreachable!("{other} is not observed in a run"),
    }
}

fn of_body(arrival: &Arrival, name: &str, key: &str) -> Observed {
    if let Some(unseen) = encoded(&arrival.message) {
        return unseen;
    }
    let part = |event| at(event, key).string().unwrap_or_default().to_owned();
    match name {
        "body" => arrival.message.text().into(),
        "json" => in_json(&decode(&arrival.message.body), key),
        "events" => at(&json!(arrival.events), key),
        "joined" => json!(String::from_iter(arrival.events.iter().map(part))).into(),
        "first_event_ms" => arrival.first_event.map(|at| json!(at.as_millis())).into(),
        other => unreachable!("{other} is not observed in a body"),
    }
}

pub fn of_crowd(exchanges: &[Exchange], name: &str, key: &str) -> Observed {
    if name == "statuses" {
        let has_it = |one: &&Exchange| one.status() == key.parse().ok();
        return json!(exchanges.iter().filter(has_it).count()).into();
    }
    let (mut distinct, mut is_any_json) = (HashSet::new(), false);
    for exchange in exchanges {
        let observed = of_exchange(exchange, "json", key);
        if let Observed::Unseen(_) = observed {
            return observed;
        }
        is_any_json |= observed.was_read();
        distinct.extend(observed.json().as_ref().map(canonical));
    }
    if !is_any_json {
        return Observed::Unreadable("no response is JSON");
    }
    json!(distinct.len()).into()
}

/// The endpoint counts every call, and records only so many. Those can still prove a miss.
pub fn of_calls(endpoint: &MockEndpoint, name: &str, key: &str) -> Vec<Observed> {
    let (calls, lost) = (endpoint.calls(), endpoint.unrecorded_calls());
    let why = format!("only the first {} calls were recorded", calls.len());
    let unseen = (lost > 0).then_some(Observed::Unseen(why));
    let look = |call: &Call| of_call(&call.request, name, key);
    let gap = |pair: &[Call]| json!((pair[1].at - pair[0].at).as_millis()).into();
    match name {
        "calls" => vec![json!(calls.len() + lost).into()],
        "peak_calls" => vec![json!(endpoint.peak_calls()).into()],
        "open_calls" => vec![json!(endpoint.open_calls()).into()],
        "call_gap_ms" => calls.windows(2).map(gap).chain(unseen).collect(),
        "every_call" => calls.iter().map(look).chain(unseen).collect(),
        _ => vec![unseen.or(calls.last().map(look)).into()],
    }
}

fn of_call(call: &HttpMessage, name: &str, key: &str) -> Observed {
    match name {
        "call_path" => call.path().to_owned().into(),
        "call_headers" => call.joined_field(key).into(),
        _ => encoded(call).unwrap_or_else(|| in_json(&decode(&call.body), key)),
    }
}

/// What is seen of a body that we cannot decode.
fn encoded(message: &HttpMessage) -> Option<Observed> {
    let why = format!("the body has the encoding {}", message.foreign_encoding()?);
    Some(Observed::Unseen(why))
}

pub fn has_stack_trace(run: &Output) -> bool {
    let text = run.text();
    text.lines().any(is_frame) || mentions(&text, &TRACE_SIGNS)
}

/// A frame has a line's number, which prose with "at" or "in" does not. Node's and Java's end in
/// it. Ruby's goes on to the method's name, which opens with a backtick before 3.4.
fn is_frame(line: &str) -> bool {
    let (place, method) = line.split_once(":in ").unwrap_or_default();
    let is_rubys = place.ends_with(char::is_numeric) && method.starts_with(['`', '\'']);
    is_rubys || line.contains("    at ") && line.trim_end_matches(')').ends_with(char::is_numeric)
}
