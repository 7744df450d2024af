//! What stands under `expect`, `require` and `until`. One that could never miss is refused.

use crate::packet::field::{Field, Reading, Yaml, refuse_at};
use crate::packet::shapes;
use crate::probes::steps::matcher::{CONDITIONS, Matcher, TYPES};
use crate::probes::steps::subject::{Holds::*, Look, SUBJECTS, Subject};
use crate::probes::steps::{Expectation, Topic};
use crate::probes::values::lone_name;
use serde_json::{Value, json};

const EMPTY: &str = "expects nothing, so it could never miss";
const NUMBER_FORMS: &str =
    "must be a number, or a map such as {min: 200, max: 299} or {one_of: [2, 3]}";
const CONDITIONS_OF_A_NUMBER: [&str; 7] =
    ["equals", "not", "one_of", "present", "type", "min", "max"];

/// What the steps before an expectation have done.
#[derive(Default)]
pub struct Done<'a> {
    pub steps: Vec<&'a str>,
    pub saved: Vec<&'a str>,
}

impl Done<'_> {
    /// Whether its text is only a saved name. That has its type only once the check runs.
    pub fn is_saved(&self, field: &Field) -> bool {
        let text = field.text().unwrap_or_default();
        lone_name(&text).is_some_and(|name| self.saved.contains(&name))
    }

    /// The subject of that name. `field` is refused if no step has yet made what it looks at.
    fn subject(&self, field: &Field, name: &str) -> Reading<&'static Subject> {
        let subject = Subject::named(name).expect("its name is known");
        let makers: &[&str] = match subject.look {
            Look::Files => return Ok(subject),
            Look::Response | Look::Crowd => &["send"],
            Look::Run => &["run"],
            Look::Answer => &["send", "run"],
            Look::Server => &["send", "start"],
            Look::Calls | Look::EachCall | Look::Writing => &["start", "send", "run"],
        };
        if !makers.iter().any(|step| self.steps.contains(step)) {
            return field.refuse(&format!("needs a {} step before it", makers.join(" or ")));
        }
        Ok(subject)
    }
}

pub fn read(step: &Field, done: &Done) -> Reading<Vec<Expectation>> {
    let mut expectations = Vec::new();
    for field in step.known_entries("expectation", &SUBJECTS.each_ref().map(|row| row.name))? {
        let (subject, keys) = (done.subject(field, &field.name)?, Vec::new());
        expectations.extend(read_matches(field, Topic { subject, keys }, done)?);
    }
    if expectations.is_empty() {
        return refuse_at(step.line, "this step", EMPTY);
    }
    // Lateness is judged first, since it explains any other miss and earns a second try.
    expectations.sort_by_key(|one| one.time_limit().is_none());
    Ok(expectations)
}

/// Where a `save` reads the value that is to have the name `entry`.
pub fn source(entry: &Field, done: &Done) -> Reading<Topic> {
    let [source] = entry.known_entries("source", &["json", "events", "header", "call"])? else {
        return entry.refuse("needs one source, such as {json: /id} or {header: Location}");
    };
    let subject = done.subject(source, &source.name.replace("header", "headers"))?;
    let written = Field::new(&source.text()?, source.line, source.value.clone());
    let keys = vec![shapes::text(&written, subject.keys[0])?];
    Ok(Topic { subject, keys })
}

/// Goes down through the maps of the subject's keys, and gives an expectation for each match.
fn read_matches(field: &Field, topic: Topic, done: &Done) -> Reading<Vec<Expectation>> {
    let subject = topic.subject;
    if let Some(&kind) = subject.keys.get(topic.keys.len()) {
        let mut found = Vec::new();
        for entry in filled(field, Field::entries)? {
            let keys = [&topic.keys[..], &[shapes::text(&entry.key(), kind)?]].concat();
            found.extend(read_matches(entry, Topic { subject, keys }, done)?);
        }
        return Ok(found);
    }
    let matcher = match (subject.look, subject.holds) {
        (_, Deadline) => Matcher::new("max", json!(field.milliseconds()?.as_millis()), vec![]),
        (Look::Writing, _) if field.items()?.is_empty() => field.refuse(EMPTY)?,
        (Look::Writing, _) => Matcher::new("lacks", shapes::texts(field)?.into(), vec![]),
        (_, Flag | Ending) if !done.is_saved(field) => equal_to(field.flag()?.into()),
        (_, Flag | Ending | Anything) => matcher(field, false, done)?,
        (_, Number | Time | Settling) => matcher(field, true, done)?,
    };
    Ok(vec![Expectation {
        line: field.line,
        topic,
        matcher,
    }])
}

/// Its items or its entries, of which there must be some.
fn filled(field: &Field, parts: fn(&Field) -> Reading<&[Field]>) -> Reading<&[Field]> {
    match parts(field)? {
        [] => field.refuse(EMPTY),
        parts => Ok(parts),
    }
}

fn equal_to(value: Value) -> Matcher {
    Matcher::new("equals", value, Vec::new())
}

/// With `of_count` the value is always a whole number, so to ask for anything else is a slip.
fn matcher(field: &Field, of_count: bool, done: &Done) -> Reading<Matcher> {
    match field.whole_number(0, u32::MAX.into()) {
        _ if field.is_map() => conditions(field, of_count, done),
        _ if !of_count || done.is_saved(field) => Ok(equal_to(field.json())),
        Ok(number) => Ok(equal_to(number.into())),
        Err(_) => field.refuse(NUMBER_FORMS),
    }
}

fn conditions(map: &Field, of_count: bool, done: &Done) -> Reading<Matcher> {
    map.known_entries("condition", &CONDITIONS.map(|row| row.0))?;
    let mut all = Vec::new();
    for field in filled(map, Field::entries)? {
        let name = field.name.as_str();
        if of_count && !CONDITIONS_OF_A_NUMBER.contains(&name) {
            let subject = &map.name;
            return field.refuse(&format!("is for text or JSON, and {subject} is a number"));
        }
        // Each text of a list, and each pointer of a map, makes a condition of its own.
        let parts = match name {
            "contains" | "lacks" => filled(field, Field::items)?,
            "has" => filled(field, Field::entries)?,
            _ => std::slice::from_ref(field),
        };
        for part in parts {
            let inner = match name {
                "not" => vec![matcher(part, of_count, done)?],
                "one_of" => part.list(|choice| matcher(choice, of_count, done))?,
                "chars" | "items" => vec![matcher(part, true, done)?],
                "each" | "some" | "has" => vec![matcher(part, false, done)?],
                _ => Vec::new(),
            };
            all.push(Matcher::new(name, operand(name, part, done)?, inner));
        }
    }
    Ok(Matcher::new("all", Value::Null, all))
}

fn operand(condition: &str, field: &Field, done: &Done) -> Reading<Value> {
    Ok(match condition {
        "equals" => field.json(),
        "one_of" if field.items()?.is_empty() => field.refuse(EMPTY)?,
        "present" => field.flag()?.into(),
        "type" if field.value == Yaml::Null => field.refuse(r#"must have "null" in quotes"#)?,
        "type" => field.choice(&TYPES)?.into(),
        "min" | "max" if field.number().is_some() || done.is_saved(field) => field.json(),
        "min" | "max" => field.refuse("must be a number")?,
        "made_of" => field.text()?.into(),
        "contains" | "lacks" | "starts_with" | "ends_with" => match field.text()? {
            // An empty one is in every text.
            text if text.is_empty() => field.refuse(EMPTY)?,
            text => text.into(),
        },
        "has" => shapes::pointer(&field.key())?.into(),
        _ => Value::Null,
    })
}
