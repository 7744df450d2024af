//! A check's `steps`.

use super::exercise::{read_request, read_run};
use super::expectations::{self, Done};
use super::{script, shapes};
use crate::packet::field::{Field, Problem};
use crate::packet::yaml::Yaml;
use crate::probes::exercise::{Exercise, Kind, RunPlan};
use crate::probes::steps::Step;

const STEPS: [&str; 7] = [
    "endpoint", "send", "start", "run", "write", "expect", "require",
];
const RUN_KEYS: [&str; 5] = ["args", "env", "stdin", "timeout_ms", "keep_outputs"];

pub fn read(field: Field, exercise: &Exercise) -> Result<Vec<Step>, Problem> {
    let (mut steps, mut done) = (Vec::new(), Done::default());
    for item in field.items()? {
        let step = the_step_in(item)?;
        if exercise.kind == Kind::Command && matches!(step.name, "send" | "start") {
            return Err(step.wrong(format!("{}: use run", super::exercise::FOR_A_SERVER)));
        }
        steps.push(read_step(step, done)?);
        done.has_sent |= step.name == "send";
        done.has_started |= step.name == "start";
        done.has_run |= step.name == "run";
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
    match item.keys("step", &STEPS)?.fields[..] {
        [step] => Ok(step),
        [_, second, ..] => Err(second.wrong("is another step: start its line with a dash")),
        [] => Err(item.wrong_about("a step", "cannot be empty")),
    }
}

fn read_step(step: Field, done: Done) -> Result<Step, Problem> {
    Ok(match step.name {
        "endpoint" => Step::Endpoint(script::read(step)?),
        "send" => Step::Send(read_request(step)?),
        "start" => {
            let keys = step.keys("key of a start step", &["env"])?;
            Step::Start(keys.read("env", shapes::variables)?.unwrap_or_default())
        }
        "run" => {
            let keys = step.keys("key of a run step", &RUN_KEYS)?;
            Step::Run(RunPlan {
                variables: keys.read("env", shapes::variables)?.unwrap_or_default(),
                keeps_outputs: keys.read("keep_outputs", Field::flag)?.unwrap_or(false),
                ..read_run(&keys)?
            })
        }
        "write" => {
            let file = |file: Field| {
                Ok((
                    shapes::key(file, shapes::FILE, shapes::is_file)?,
                    file.text_or_null()?,
                ))
            };
            Step::Write(
                step.entries()?
                    .into_iter()
                    .map(file)
                    .collect::<Result<_, Problem>>()?,
            )
        }
        "expect" => Step::Expect(expectations::read(step, done)?),
        _ => Step::Require(expectations::read(step, done)?),
    })
}
