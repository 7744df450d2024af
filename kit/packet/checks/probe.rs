//! `use` and `with`: a probe by its name, and its arguments.

use super::exercise::{FOR_A_COMMAND, FOR_A_SERVER};
use super::script;
use crate::packet::field::{Field, Reading, refuse_at};
use crate::packet::shapes;
use crate::probes::exercise::{Arguments, Exercise, Kind, Required, Shape};
use crate::probes::values::{Values, split_at_name};
use crate::probes::{CATALOGUE, Probe, Target};
use serde_json::Value;

const NEEDS_ANSWER: &str =
    "needs the key answer at the top: where a response carries the model's text, such as /text";

pub fn find(field: &Field, exercise: &Exercise) -> Reading<&'static Probe> {
    let known = Vec::from_iter(CATALOGUE.iter().map(|probe| probe.name));
    let name = field.one_of("probe", &known)?;
    let probe = CATALOGUE.iter().find(|probe| probe.name == name);
    let probe = probe.expect("its name is known");
    let cause = match (probe.looks_at, exercise.kind) {
        (Target::Server, Kind::Command) => FOR_A_SERVER,
        (Target::Command, Kind::Server) => FOR_A_COMMAND,
        (Target::Answer, Kind::Server) if exercise.answer.is_none() => NEEDS_ANSWER,
        _ => return Ok(probe),
    };
    refuse_at(field.line, &name, cause)
}

pub fn arguments(check: &Field, probe: &Probe, kind: Kind) -> Reading<Arguments> {
    let known = Vec::from_iter(probe.parameters.iter().map(|parameter| parameter.0));
    let none = Field::file(Vec::new());
    let with = check.get("with").unwrap_or(&none);
    with.known_entries(&format!("argument of {}", probe.name), &known)?;
    let mut arguments = Arguments::default();
    for &(name, shape, required) in probe.parameters {
        let value = match (with.get(name), required, kind) {
            (Some(field), ..) => read_argument(field, shape, &mut arguments)?,
            (None, Required::Never, _) | (None, Required::ForACommand, Kind::Server) => Value::Null,
            (None, ..) => {
                let cause = format!("needs {name} under with; docs/probes.md says what that is");
                return refuse_at(check.need("use")?.line, probe.name, &cause);
            }
        };
        arguments.given.insert(name.into(), value);
    }
    Ok(arguments)
}

fn read_argument(field: &Field, shape: Shape, arguments: &mut Arguments) -> Reading<Value> {
    let text = match shape {
        Shape::Script => {
            arguments.script = Some(script::read(field)?);
            return Ok(Value::Null);
        }
        Shape::Number(least, most) => return Ok(field.whole_number(least, most)?.into()),
        Shape::Texts => return Ok(shapes::texts(field)?.into()),
        Shape::Choices(choices) => return Ok(field.list(|item| item.choice(choices))?.into()),
        _ => shapes::text(field, shape)?,
    };
    if split_at_name(&text).is_some() {
        return field.refuse("may use a setting, but not a value");
    }
    Ok(Values::default().text(&text).into())
}
