//! A check's `steps`.

use super::exercise::{
    FOR_A_SERVER, REQUEST_KEYS, RUN_KEYS, read_arguments, read_request, read_run,
};
use super::expectations::{self, Done};
use super::script;
use crate::packet::field::{Field, Reading, refuse_at};
use crate::packet::shapes;
use crate::probes::exercise::{Exercise, Kind};
use crate::probes::steps::{ScriptPlan, SendPlan, Step};
use std::time::Duration;

const STEPS: [&str; 10] = [
    "endpoint", "send", "start", "run", "write", "wait", "save", "script", "expect", "require",
];
const MAX_TIMES: u64 = 200;
const MAX_WAIT_MS: u64 = 30_000;
const SCRIPT_TIME: Duration = Duration::from_secs(10);

pub fn read(field: &Field, exercise: &Exercise) -> Reading<Vec<Step>> {
    let (mut steps, mut done) = (Vec::new(), Done::default());
    for item in field.items()? {
        let step = the_step_in(item)?;
        let name = step.name.as_str();
        done.steps.push(match (name, exercise.kind) {
            // A script is given a running server.
            ("script", Kind::Server) => "start",
            _ => name,
        });
        steps.push(match name {
            "send" | "start" if exercise.kind == Kind::Command => {
                step.refuse(&format!("{FOR_A_SERVER}: use run"))?
            }
            "endpoint" => Step::Endpoint(script::read(step)?),
            "send" => send(step, exercise, &done)?,
            "start" => start(step)?,
            "run" => run(step)?,
            "write" => Step::Write(step.pairs(shapes::file, Field::text_or_null)?),
            "wait" => wait(step)?,
            "save" => save(step, &mut done)?,
            "script" => own_script(step)?,
            "expect" => Step::Expect(expectations::read(step, &done)?),
            "require" => Step::Require(expectations::read(step, &done)?),
            _ => unreachable!("it is one of STEPS"),
        });
    }
    Ok(steps)
}

fn the_step_in(item: &Field) -> Reading<&Field> {
    match item.known_entries("step", &STEPS)? {
        [step] => Ok(step),
        [_, second, ..] => second.refuse("is another step: start its line with a dash"),
        [] => refuse_at(item.line, "a step", "cannot be empty"),
    }
}

fn send(step: &Field, exercise: &Exercise, done: &Done) -> Reading<Step> {
    let known = [&REQUEST_KEYS[..], &["times", "until", "leave"]].concat();
    step.known_entries("key of a request", &known)?;
    if !step.get("path").is_some_and(|path| done.is_saved(path)) {
        step.optional("path", shapes::route)?;
    }
    let mut until = Vec::new();
    if let Some(field) = step.get("until") {
        step.forbid(&["times", "leave"], "cannot go with until")?;
        until = expectations::read(field, done)?;
    }
    let times = step.optional("times", |times| times.whole_number(1, MAX_TIMES))?;
    Ok(Step::Send(SendPlan {
        request: read_request(step, exercise.request.clone())?,
        times: times.unwrap_or(1),
        until,
    }))
}

fn start(step: &Field) -> Reading<Step> {
    step.known_entries("key of a start step", &["env", "kill"])?;
    Ok(Step::Start {
        variables: step.or_default("env", shapes::variables)?,
        kills: step.or_default("kill", Field::flag)?,
    })
}

fn run(step: &Field) -> Reading<Step> {
    let known = [&RUN_KEYS[..], &["env", "keep_outputs"]].concat();
    step.known_entries("key of a run step", &known)?;
    let mut run = read_run(step)?;
    run.variables = step.or_default("env", shapes::variables)?;
    run.keeps_outputs = step.or_default("keep_outputs", Field::flag)?;
    Ok(Step::Run(run))
}

fn wait(step: &Field) -> Reading<Step> {
    step.known_entries("key of a wait step", &["ms"])?;
    let milliseconds = step.need("ms")?.whole_number(1, MAX_WAIT_MS)?;
    Ok(Step::Wait(Duration::from_millis(milliseconds)))
}

fn save<'a>(step: &'a Field, done: &mut Done<'a>) -> Reading<Step> {
    let mut sources = Vec::new();
    for entry in step.entries()? {
        sources.push((entry.name.clone(), expectations::source(entry, done)?));
        done.saved.push(&entry.name);
    }
    if sources.is_empty() {
        return step.refuse("needs a name and its source, as in {id: {json: /id}}");
    }
    Ok(Step::Save(sources))
}

fn own_script(step: &Field) -> Reading<Step> {
    step.known_entries("key of a script step", &["run", "timeout_ms"])?;
    let command = read_arguments(step.need("run")?)?;
    if command.is_empty() {
        return step.refuse("needs a command, as in run: [python3, scripts/order.py]");
    }
    let timeout = step.optional("timeout_ms", Field::milliseconds)?;
    Ok(Step::Script(ScriptPlan {
        line: step.line,
        command,
        timeout: timeout.unwrap_or(SCRIPT_TIME),
    }))
}
