//! `start`, `request`, `answer` and `values`: how a submission is started and spoken to.

use crate::http::{HttpRequest, Leave};
use crate::packet::field::{Field, Reading, Yaml};
use crate::packet::shapes;
use crate::probes::exercise::{Draw, Exercise, Kind, Plan, RunPlan};
use crate::probes::values::Values;
use std::sync::Arc;

/// Those that `start` has for a command, and a `run` step too.
pub const RUN_KEYS: [&str; 3] = ["args", "stdin", "timeout_ms"];
/// Those of `request`, and of a `send` step too.
pub const REQUEST_KEYS: [&str; 7] = [
    "method",
    "path",
    "headers",
    "json",
    "body",
    "chunked",
    "timeout_ms",
];
pub const FOR_A_SERVER: &str = "is for a server, and this packet's start has kind: command";
pub const FOR_A_COMMAND: &str = "is for a command, and this packet's start has kind: server";

pub fn read(file: &Field) -> Reading<Exercise> {
    let start = file.need("start")?;
    let own_keys = ["kind", "env", "port", "files", "outputs"];
    start.known_entries("key of start", &[&own_keys[..], &RUN_KEYS].concat())?;
    let (kind, request) = if start.need("kind")?.choice(&["server", "command"])? == "server" {
        start.forbid(&RUN_KEYS, FOR_A_COMMAND)?;
        let request = file.need("request")?;
        request.known_entries("key of a request", &REQUEST_KEYS)?;
        shapes::route(request.need("path")?)?;
        (Kind::Server, request)
    } else {
        start.forbid(&["port"], FOR_A_SERVER)?;
        let cause = format!("{FOR_A_SERVER}: give start args, stdin or files instead");
        file.forbid(&["request"], &cause)?;
        (Kind::Command, &Field::file(Vec::new()))
    };
    let port = start.optional("port", |port| port.whole_number(1024, 65_535))?;
    Ok(Exercise {
        kind,
        variables: start.or_default("env", shapes::variables)?,
        port: port.map(|port| port as u16),
        outputs: start.or_default("outputs", |paths| paths.list(shapes::file))?,
        request: read_request(request, Arc::new(|_| HttpRequest::post("/", "")))?,
        run: read_run(start)?,
        files: start.or_default("files", |files| files.pairs(shapes::file, Field::text))?,
        answer: file.optional("answer", shapes::pointer)?,
        values: file.or_default("values", |values| values.pairs(Field::text, read_draw))?,
    })
}

/// Tries `read` now, to refuse what is wrong, and keeps it for each use with a check's own values.
pub fn plan<T>(read: impl Fn(&Values) -> Reading<T> + Send + Sync + 'static) -> Reading<Plan<T>> {
    read(&Values::default())?;
    let again = move |values: &Values| read(values).expect("no refusal depends on a value");
    Ok(Arc::new(again))
}

/// The `usual` request with these changes. The caller has checked their keys, and the path.
pub fn read_request(changes: &Field, usual: Plan<HttpRequest>) -> Reading<Plan<HttpRequest>> {
    let changes = changes.clone();
    plan(move |values| changed(usual(values), &changes, values))
}

fn changed(mut request: HttpRequest, changes: &Field, values: &Values) -> Reading<HttpRequest> {
    if let Some(method) = changes.optional("method", shapes::method)? {
        request.body = match method.as_str() {
            "GET" | "HEAD" | "DELETE" => None,
            // Some servers refuse a POST that has no length.
            _ => Some(request.body.unwrap_or_default()),
        };
        request.method = method;
    }
    if let Some(path) = changes.optional("path", Field::text)? {
        request.target = values.target(&path);
    }
    for (name, value) in changes.or_default("headers", shapes::headers)? {
        match value {
            Some(value) => request.set_field(&name, &values.line(&value)),
            None => request.remove_field(&name),
        }
    }
    request.body = read_body(changes, values)?.or(request.body);
    request.is_chunked |= changes.or_default("chunked", Field::flag)?;
    request.leave = changes.optional("leave", read_leave)?;
    let timeout = changes.optional("timeout_ms", Field::milliseconds)?;
    request.patience = timeout.unwrap_or(request.patience);
    Ok(request)
}

fn read_leave(field: &Field) -> Reading<Leave> {
    match field.known_entries("key of leave", &["events", "ms"])? {
        [time] if time.name == "ms" => Ok(Leave::After(time.milliseconds()?)),
        [count] => Ok(Leave::AfterEvents(count.whole_number(1, 100_000)? as usize)),
        _ => field.refuse("must be either {events: N} or {ms: N}"),
    }
}

/// Of a request, or of the model's reply.
pub fn read_body(message: &Field, values: &Values) -> Reading<Option<String>> {
    match (message.get("json"), message.get("body")) {
        (Some(_), Some(body)) => body.refuse("and json cannot both be given"),
        (Some(json), None) => Ok(Some(values.json(&json.json()).to_string())),
        (None, Some(body)) => Ok(Some(values.text(&body.text()?))),
        (None, None) => Ok(None),
    }
}

pub fn read_run(run: &Field) -> Reading<RunPlan> {
    Ok(RunPlan {
        arguments: run.optional("args", read_arguments)?,
        stdin: run.optional("stdin", Field::text)?,
        timeout: run.optional("timeout_ms", Field::milliseconds)?,
        ..RunPlan::default()
    })
}

pub fn read_arguments(field: &Field) -> Reading<Vec<String>> {
    if matches!(&field.value, Yaml::Text(text) if text.contains(' ')) {
        return field.refuse("must be a list with an item for each argument, as in [--width, 80]");
    }
    field.list(|item| match shapes::without_nul(item)? {
        Some(argument) => Ok(argument),
        None => item.refuse("must list texts"),
    })
}

fn read_draw(field: &Field) -> Reading<Draw> {
    const FORMS: &str = "must be one of {words: N}, {chars: N} and {secret: true}";
    if !field.is_map() {
        return field.refuse(FORMS);
    }
    match field.known_entries("kind of value", &["words", "chars", "secret"])? {
        [n] if n.name == "words" => Ok(Draw::Words(n.whole_number(1, 10_000)? as usize)),
        [n] if n.name == "chars" => Ok(Draw::Chars(n.whole_number(1, 1_000_000)? as usize)),
        [secret] if secret.flag()? => Ok(Draw::Secret),
        _ => field.refuse(FORMS),
    }
}
