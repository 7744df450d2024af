//! A check's `steps`. Each kind of step is a row of `STEPS`.

use super::exercise::{FOR_A_SERVER, REQUEST_KEYS, read_arguments, read_request, read_run};
use super::expectations::{self, Done};
use super::{script, shapes};
use crate::http::Leave;
use crate::packet::field::{Field, Problem};
use crate::packet::yaml::Yaml;
use crate::probes::exercise::{Exercise, Kind, RunPlan};
use crate::probes::steps::{ScriptPlan, SendPlan, Step};
use std::time::Duration;

type ReadStep = fn(Field, &mut Done) -> Result<Step, Problem>;

static STEPS: [(&str, ReadStep); 10] = [
    ("endpoint", |step, _| script::read(step).map(Step::Endpoint)),
    ("send", send),
    ("start", start),
    ("run", run),
    ("write", write),
    ("wait", wait),
    ("save", save),
    ("script", own_script),
    ("expect", |step, done| {
        expectations::read(step, done).map(Step::Expect)
    }),
    ("require", |step, done| {
        expectations::read(step, done).map(Step::Require)
    }),
];
const RUN_KEYS: [&str; 5] = ["args", "env", "stdin", "timeout_ms", "keep_outputs"];
/// Where a saved value can come from, and the subject that each is.
const SOURCES: [(&str, &str); 4] = [
    ("json", "json"),
    ("events", "events"),
    ("header", "headers"),
    ("call", "call"),
];
const MAX_TIMES: u64 = 200;
const MAX_WAIT_MS: u64 = 30_000;
const SCRIPT_TIME: Duration = Duration::from_secs(10);

pub fn read(field: Field, exercise: &Exercise) -> Result<Vec<Step>, Problem> {
    let (mut steps, mut done) = (Vec::new(), Done::default());
    for item in field.items()? {
        let step = the_step_in(item)?;
        if exercise.kind == Kind::Command && matches!(step.name, "send" | "start") {
            return Err(step.wrong(format!("{FOR_A_SERVER}: use run")));
        }
        done.has_started |= exercise.kind == Kind::Server && step.name == "script";
        let row = STEPS.iter().find(|row| row.0 == step.name);
        steps.push(row.expect("its name is known").1(step, &mut done)?);
    }
    Ok(steps)
}

fn the_step_in(item: Field) -> Result<Field, Problem> {
    if !matches!(item.value, Yaml::Map(_)) {
        return Err(item.wrong_about(
            "a step",
            "is a word, a colon and its details, as in send: {}",
        ));
    }
    match item.keys("step", &STEPS.map(|row| row.0))?.fields[..] {
        [step] => Ok(step),
        [_, second, ..] => Err(second.wrong("is another step: start its line with a dash")),
        [] => Err(item.wrong_about("a step", "cannot be empty")),
    }
}

fn send(step: Field, done: &mut Done) -> Result<Step, Problem> {
    done.has_sent = true;
    let known = [&REQUEST_KEYS[..], &["times", "until", "leave"]].concat();
    let keys = step.keys("key of a request", &known)?;
    if keys.get("until").is_some() {
        keys.forbid(&["times", "leave"], "cannot go with until")?;
    }
    let mut request = read_request(&keys, done)?;
    request.leave = keys.read("leave", leave)?;
    let times = keys.read("times", |times| times.whole_number(1, MAX_TIMES))?;
    let until = keys.read("until", |until| expectations::read(until, done))?;
    Ok(Step::Send(SendPlan {
        request,
        times: times.map(|times| times as usize),
        until: until.unwrap_or_default(),
    }))
}

fn leave(field: Field) -> Result<Leave, Problem> {
    match field.keys("key of leave", &["events", "ms"])?.fields[..] {
        [time] if time.name == "ms" => Ok(Leave::After(time.milliseconds()?)),
        [count] => Ok(Leave::AfterEvents(count.whole_number(1, 100_000)? as usize)),
        _ => Err(field.wrong("must be either {events: N} or {ms: N}")),
    }
}

fn start(step: Field, done: &mut Done) -> Result<Step, Problem> {
    done.has_started = true;
    let keys = step.keys("key of a start step", &["env", "kill"])?;
    Ok(Step::Start {
        variables: keys.read("env", shapes::variables)?.unwrap_or_default(),
        kills: keys.read("kill", Field::flag)?.unwrap_or(false),
    })
}

fn run(step: Field, done: &mut Done) -> Result<Step, Problem> {
    done.has_run = true;
    let keys = step.keys("key of a run step", &RUN_KEYS)?;
    Ok(Step::Run(RunPlan {
        variables: keys.read("env", shapes::variables)?.unwrap_or_default(),
        keeps_outputs: keys.read("keep_outputs", Field::flag)?.unwrap_or(false),
        ..read_run(&keys)?
    }))
}

fn write(step: Field, _: &mut Done) -> Result<Step, Problem> {
    let mut files = Vec::new();
    for file in step.entries()? {
        files.push((
            shapes::key(file, shapes::FILE, shapes::is_file)?,
            file.text_or_null()?,
        ));
    }
    Ok(Step::Write(files))
}

fn wait(step: Field, _: &mut Done) -> Result<Step, Problem> {
    let time = step.keys("key of a wait step", &["ms"])?.need("ms")?;
    Ok(Step::Wait(Duration::from_millis(
        time.whole_number(1, MAX_WAIT_MS)?,
    )))
}

fn save(step: Field, done: &mut Done) -> Result<Step, Problem> {
    let mut sources = Vec::new();
    for name in step.entries()? {
        let [source] = name.keys("source", &SOURCES.map(|row| row.0))?.fields[..] else {
            return Err(name.wrong("needs one source, such as {json: /id} or {header: Location}"));
        };
        let subject = SOURCES.iter().find(|row| row.0 == source.name);
        let topic = expectations::source(source, subject.expect("its name is known").1, done)?;
        sources.push((name.name.to_owned(), topic));
    }
    if sources.is_empty() {
        return Err(step.wrong("needs a name and its source, as in {id: {json: /id}}"));
    }
    done.saved
        .extend(sources.iter().map(|source| source.0.clone()));
    Ok(Step::Save(sources))
}

fn own_script(step: Field, _: &mut Done) -> Result<Step, Problem> {
    let keys = step.keys("key of a script step", &["run", "timeout_ms"])?;
    let command = read_arguments(keys.need("run")?)?;
    if command.is_empty() {
        return Err(step.wrong("needs a command, as in run: [python3, scripts/order.py]"));
    }
    Ok(Step::Script(ScriptPlan {
        line: step.line,
        command,
        timeout: keys
            .read("timeout_ms", Field::milliseconds)?
            .unwrap_or(SCRIPT_TIME),
    }))
}
