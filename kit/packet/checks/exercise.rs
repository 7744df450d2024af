//! `start`, `request`, `answer` and `values`: how a submission is started and spoken to.

use super::{expectations::Done, shapes};
use crate::packet::field::{Field, Keys, Problem};
use crate::packet::yaml::Yaml;
use crate::probes::exercise::{BodyPlan, Draw, Exercise, Kind, RequestPlan, RunPlan};

const START_KEYS: [&str; 8] = [
    "kind",
    "env",
    "port",
    "files",
    "outputs",
    "args",
    "stdin",
    "timeout_ms",
];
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

pub fn read(file: &Keys) -> Result<Exercise, Problem> {
    let start = file.need("start")?.keys("key of start", &START_KEYS)?;
    let mut exercise = Exercise {
        variables: start.read("env", shapes::variables)?.unwrap_or_default(),
        answer: file.read("answer", shapes::pointer)?,
        ..Exercise::default()
    };
    if start.need("kind")?.choice(&["server", "command"])? == "server" {
        start.forbid(&["args", "stdin", "timeout_ms"], FOR_A_COMMAND)?;
        exercise.port = start
            .read("port", |port| port.whole_number(1024, 65_535))?
            .map(|port| port as u16);
        let request = file.need("request")?;
        exercise.request = read_request(
            &request.keys("key of a request", &REQUEST_KEYS)?,
            &Done::default(),
        )?;
        if exercise.request.path.is_none() {
            return Err(request.wrong("needs the key path"));
        }
    } else {
        start.forbid(&["port"], FOR_A_SERVER)?;
        file.forbid(
            &["request"],
            &format!("{FOR_A_SERVER}: give start args, stdin or files instead"),
        )?;
        exercise.kind = Kind::Command;
        exercise.run = read_run(&start)?;
    }
    for output in start.read("outputs", Field::items)?.unwrap_or_default() {
        exercise.outputs.push(shapes::file(output)?);
    }
    for file in start.read("files", Field::entries)?.unwrap_or_default() {
        exercise.files.push((
            shapes::key(file, shapes::FILE, shapes::is_file)?,
            file.text()?,
        ));
    }
    for value in file.read("values", Field::entries)?.unwrap_or_default() {
        exercise.values.push((value.name.into(), read_draw(value)?));
    }
    Ok(exercise)
}

pub fn read_request(keys: &Keys, done: &Done) -> Result<RequestPlan, Problem> {
    let body = match (keys.get("json"), keys.get("body")) {
        (Some(_), Some(body)) => return Err(body.wrong("and json cannot both be given")),
        (Some(json), None) => Some(BodyPlan::Json(json.value.to_json())),
        (None, Some(body)) => Some(BodyPlan::Text(body.text()?)),
        (None, None) => None,
    };
    let is_method = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic());
    let method = keys.read("method", |method| {
        method.shaped("a method such as GET", is_method)
    })?;
    Ok(RequestPlan {
        method: method.map(|method| method.to_uppercase()),
        path: keys.read("path", |path| {
            done.lone_saved(path)
                .map_or_else(|| shapes::route(path), Ok)
        })?,
        headers: keys.read("headers", shapes::headers)?.unwrap_or_default(),
        body,
        is_chunked: keys.read("chunked", Field::flag)?.unwrap_or(false),
        timeout: keys.read("timeout_ms", Field::milliseconds)?,
        leave: None,
    })
}

/// The keys that `start` and a `run` step share.
pub fn read_run(keys: &Keys) -> Result<RunPlan, Problem> {
    Ok(RunPlan {
        arguments: keys.read("args", read_arguments)?,
        stdin: keys.read("stdin", Field::text)?,
        timeout: keys.read("timeout_ms", Field::milliseconds)?,
        ..RunPlan::default()
    })
}

pub fn read_arguments(field: Field) -> Result<Vec<String>, Problem> {
    if matches!(field.value, Yaml::Text(text) if text.contains(' ')) {
        return Err(
            field.wrong("must be a list with an item for each argument, as in [--width, 80]")
        );
    }
    let argument =
        |item: Field| shapes::without_nul(item)?.ok_or_else(|| item.wrong("must list texts"));
    field.items()?.into_iter().map(argument).collect()
}

fn read_draw(field: Field) -> Result<Draw, Problem> {
    const FORMS: &str = "must be one of {words: N}, {chars: N} and {secret: true}";
    field.entries().map_err(|_| field.wrong(FORMS))?;
    match field
        .keys("kind of value", &["words", "chars", "secret"])?
        .fields[..]
    {
        [words] if words.name == "words" => {
            Ok(Draw::Words(words.whole_number(1, 10_000)? as usize))
        }
        [chars] if chars.name == "chars" => {
            Ok(Draw::Chars(chars.whole_number(1, 1_000_000)? as usize))
        }
        [secret] if secret.flag()? => Ok(Draw::Secret),
        _ => Err(field.wrong(FORMS)),
    }
}
