//! `use` and `with`: a probe by its name, and its arguments.

use super::{Method, exercise::FOR_A_SERVER, script, shapes};
use crate::packet::field::{Field, Problem, unknown};
use crate::packet::yaml::Yaml;
use crate::probes::arguments::{Argument, Arguments, Required, Shape};
use crate::probes::exercise::{Exercise, Kind};
use crate::probes::values::{Piece, Values, pieces};
use crate::probes::{CATALOGUE, Probe, Target};
use std::collections::BTreeMap;

pub fn read(name: Field, with: Option<Field>, exercise: &Exercise) -> Result<Method, Problem> {
    let probe = find(name)?;
    if let Some(cause) = why_unfit(probe, exercise) {
        return Err(name.wrong_about(probe.name, cause));
    }
    let known = Vec::from_iter(probe.parameters.iter().map(|parameter| parameter.name));
    let with = with.unwrap_or(Field {
        value: &Yaml::Null,
        ..name
    });
    let given = with.keys(&format!("argument of {}", probe.name), &known)?;
    let mut arguments = BTreeMap::new();
    for parameter in probe.parameters {
        let argument = given.read(parameter.name, |field| {
            read_argument(field, parameter.shape)
        })?;
        let is_required = match parameter.required {
            Required::Always => true,
            Required::ForACommand => exercise.kind == Kind::Command,
            Required::Never => false,
        };
        if is_required && argument.is_none() {
            return Err(name.wrong_about(
                probe.name,
                format!(
                    "needs {} under with; docs/probes.md says what that is",
                    parameter.name
                ),
            ));
        }
        arguments.insert(parameter.name, argument);
    }
    Ok(Method::Probe(probe, Arguments(arguments)))
}

fn find(field: Field) -> Result<&'static Probe, Problem> {
    let name = field.text()?;
    CATALOGUE
        .iter()
        .find(|probe| probe.name == name)
        .ok_or_else(|| {
            let known = Vec::from_iter(CATALOGUE.iter().map(|probe| probe.name));
            field.wrong_about(&name, unknown(&name, "probe", &known))
        })
}

fn why_unfit(probe: &Probe, exercise: &Exercise) -> Option<&'static str> {
    match (probe.looks_at, exercise.kind) {
        (Target::Server, Kind::Command) => Some(FOR_A_SERVER),
        (Target::Command, Kind::Server) => Some(super::exercise::FOR_A_COMMAND),
        (Target::Answer, Kind::Server) if exercise.answer.is_none() => Some(
            "needs the key answer at the top: where a response carries the model's text, such as /text",
        ),
        _ => None,
    }
}

fn read_argument(field: Field, shape: Shape) -> Result<Argument, Problem> {
    let text = match shape {
        Shape::Number(least, most) => {
            return Ok(Argument::Number(field.whole_number(least, most)?));
        }
        Shape::Script => return Ok(Argument::Script(script::read(field)?)),
        Shape::Texts => return Ok(Argument::Texts(shapes::texts(field)?)),
        Shape::Choices(choices) => {
            let chosen = field
                .items()?
                .into_iter()
                .map(|item| item.choice(choices).map(String::from));
            return Ok(Argument::Texts(chosen.collect::<Result<_, _>>()?));
        }
        Shape::Text => field.filled_text()?,
        Shape::Variable => shapes::variable(field)?,
        Shape::File => shapes::file(field)?,
        Shape::Route => shapes::route(field)?,
        Shape::Pointer => shapes::pointer(field)?,
    };
    if pieces(&text)
        .iter()
        .any(|piece| matches!(piece, Piece::Name(_)))
    {
        return Err(field.wrong("may use a setting, but not a value"));
    }
    Ok(Argument::Text(Values::default().text(&text)))
}
