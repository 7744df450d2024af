//! What stands under `expect` and `require`. One that could never miss is refused.

use super::shapes::{self, FILE, POINTER, is_file, is_pointer};
use crate::packet::field::{Field, Problem};
use crate::packet::yaml::Yaml;
use crate::probes::steps::matcher::{Condition, Matcher};
use crate::probes::steps::subject::Subject;
use crate::probes::steps::{Expectation, Expected};

const KEYS: [&str; 19] = [
    "status",
    "headers",
    "body",
    "crashed",
    "exit",
    "stdout",
    "stderr",
    "stack_trace",
    "json",
    "success",
    "within_ms",
    "calls",
    "call",
    "call_path",
    "call_headers",
    "call_gap_ms",
    "file",
    "json_file",
    "never_written",
];
const CONDITIONS: [&str; 9] = [
    "equals", "contains", "lacks", "one_of", "min", "max", "chars", "made_of", "present",
];
const EMPTY: &str = "expects nothing, so it could never miss";

/// What the steps before an expectation have done.
#[derive(Clone, Copy, Default)]
pub struct Done {
    pub has_sent: bool,
    pub has_started: bool,
    pub has_run: bool,
}

pub fn read(step: Field, done: Done) -> Result<Vec<Expectation>, Problem> {
    let mut expectations = Vec::new();
    for field in step.keys("expectation", &KEYS)?.fields {
        if let Some(step) = lacking_step(field.name, done) {
            return Err(field.wrong(format!("needs a {step} step before it")));
        }
        expectations.extend(read_one(field)?);
    }
    if expectations.is_empty() {
        return Err(step.wrong_about("this step", EMPTY));
    }
    // Lateness is judged first, since it explains any other miss and earns a second try.
    expectations.sort_by_key(|expectation| !matches!(expectation.claim, Expected::Within(_)));
    Ok(expectations)
}

fn lacking_step(key: &str, done: Done) -> Option<&'static str> {
    let (is_there, step) = match key {
        "status" | "headers" | "body" => (done.has_sent, "send"),
        "crashed" => (done.has_sent || done.has_started, "send or start"),
        "exit" | "stdout" | "stderr" | "stack_trace" => (done.has_run, "run"),
        "json" | "success" | "within_ms" => (done.has_sent || done.has_run, "send or run"),
        "file" | "json_file" => return None,
        _ => (
            done.has_sent || done.has_run || done.has_started,
            "send or run",
        ),
    };
    (!is_there).then_some(step)
}

fn read_one(field: Field) -> Result<Vec<Expectation>, Problem> {
    let pointer = |field| shapes::key(field, POINTER, is_pointer);
    let path = |field| shapes::key(field, FILE, is_file);
    let claim = match field.name {
        "headers" => {
            return each(field, |header| {
                shapes::header_name(header).map(Subject::Header)
            });
        }
        "call_headers" => {
            return each(field, |header| {
                shapes::header_name(header).map(Subject::CallHeader)
            });
        }
        "json" => return each(field, |place| pointer(place).map(Subject::Json)),
        "call" => return each(field, |place| pointer(place).map(Subject::Call)),
        "file" => return each(field, |file| path(file).map(Subject::File)),
        "json_file" => {
            let mut all = Vec::new();
            for file in filled(field, field.entries()?)? {
                all.extend(each(file, |place| {
                    Ok(Subject::JsonFile {
                        path: path(file)?,
                        pointer: pointer(place)?,
                    })
                })?);
            }
            return Ok(all);
        }
        "status" => Expected::Matches(Subject::Status, number_matcher(field)?),
        "exit" => Expected::Matches(Subject::Exit, number_matcher(field)?),
        "calls" => Expected::Matches(Subject::Calls, number_matcher(field)?),
        "body" => Expected::Matches(Subject::Body, matcher(field)?),
        "stdout" => Expected::Matches(Subject::Stdout, matcher(field)?),
        "stderr" => Expected::Matches(Subject::Stderr, matcher(field)?),
        "call_path" => Expected::Matches(Subject::CallPath, matcher(field)?),
        "success" => Expected::Matches(Subject::Success, flag_matcher(field)?),
        "crashed" => Expected::Matches(Subject::Crashed, flag_matcher(field)?),
        "stack_trace" => Expected::Matches(Subject::StackTrace, flag_matcher(field)?),
        "call_gap_ms" => Expected::CallGaps(number_matcher(field)?),
        "within_ms" => Expected::Within(field.milliseconds()?),
        _ => Expected::NeverWritten(filled(field, shapes::texts(field)?)?),
    };
    Ok(vec![Expectation {
        line: field.line,
        claim,
    }])
}

/// One expectation for each entry of a map, whose key `subject` reads.
fn each<'a>(
    map: Field<'a>,
    subject: impl Fn(Field<'a>) -> Result<Subject, Problem>,
) -> Result<Vec<Expectation>, Problem> {
    let mut expectations = Vec::new();
    for field in filled(map, map.entries()?)? {
        let claim = Expected::Matches(subject(field)?, matcher(field)?);
        expectations.push(Expectation {
            line: field.line,
            claim,
        });
    }
    Ok(expectations)
}

fn filled<T>(field: Field, items: Vec<T>) -> Result<Vec<T>, Problem> {
    if items.is_empty() {
        return Err(field.wrong(EMPTY));
    }
    Ok(items)
}

fn flag_matcher(field: Field) -> Result<Matcher, Problem> {
    Ok(Matcher(vec![Condition::Equals(field.flag()?.into())]))
}

/// Of something that is always a whole number, so that to ask for anything else is a slip.
fn number_matcher(field: Field) -> Result<Matcher, Problem> {
    const FORMS: &str =
        "must be a number, or a map such as {min: 200, max: 299} or {one_of: [2, 3]}";
    if !matches!(field.value, Yaml::Map(_)) {
        let number = field
            .whole_number(0, u32::MAX.into())
            .map_err(|_| field.wrong(FORMS))?;
        return Ok(Matcher(vec![Condition::Equals(number.into())]));
    }
    let keys = field.keys("condition", &CONDITIONS)?;
    keys.forbid(
        &["contains", "lacks", "chars", "made_of"],
        &format!("is for text, and {} is a number", field.name),
    )?;
    conditions(field, number_matcher)
}

fn matcher(field: Field) -> Result<Matcher, Problem> {
    match field.value {
        Yaml::Map(_) => conditions(field, matcher),
        value => Ok(Matcher(vec![Condition::Equals(value.to_json())])),
    }
}

/// `choice` reads each item of a `one_of`.
fn conditions(
    map: Field,
    choice: fn(Field) -> Result<Matcher, Problem>,
) -> Result<Matcher, Problem> {
    let mut conditions = Vec::new();
    for field in filled(map, map.keys("condition", &CONDITIONS)?.fields)? {
        let number = || {
            field
                .number()
                .ok_or_else(|| field.wrong("must be a number"))
        };
        match field.name {
            "equals" => conditions.push(Condition::Equals(field.value.to_json())),
            "contains" => conditions.extend(parts(field)?.into_iter().map(Condition::Contains)),
            "lacks" => conditions.extend(parts(field)?.into_iter().map(Condition::Lacks)),
            "one_of" => {
                let choices = filled(field, field.items()?)?.into_iter().map(choice);
                conditions.push(Condition::OneOf(choices.collect::<Result<_, _>>()?));
            }
            "min" => conditions.push(Condition::Min(number()?)),
            "max" => conditions.push(Condition::Max(number()?)),
            "chars" => conditions.push(Condition::Chars(number_matcher(field)?)),
            "made_of" => conditions.push(Condition::MadeOf(field.text()?)),
            _ => conditions.push(Condition::Present(field.flag()?)),
        }
    }
    Ok(Matcher(conditions))
}

/// A text or a list of them. An empty one is in every text.
fn parts(field: Field) -> Result<Vec<String>, Problem> {
    let parts: Vec<String> = field
        .items()?
        .into_iter()
        .map(Field::text)
        .collect::<Result<_, _>>()?;
    if parts.iter().any(String::is_empty) {
        return Err(field.wrong(EMPTY));
    }
    filled(field, parts)
}
