//! The `${name}` in a text, and the random or saved values that the names have while a check runs.

use super::{Trial, exercise::Draw};
use crate::{endpoint::mock::MockEndpoint, json::as_text, outcome::NotPassed, text::clip};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The names that every packet has: the stand-in model's base URL, and its host and port.
pub const BUILT_IN_NAMES: [&str; 2] = ["endpoint", "endpoint_host"];
/// In a `send` with `times`, the number of each request.
pub const NUMBER: &str = "n";
/// In an endpoint's `text`, what the call asked.
pub const ASKED: &str = "asked";
/// How a literal `${` is written.
const ESCAPE: &str = "$${";

/// The text before the first `${name}`, that name, and the text after it.
pub fn split_at_name(text: &str) -> Option<(&str, &str, &str)> {
    let mut openings = text.match_indices("${");
    let (at, _) = openings.find(|&(at, _)| !text[..at].ends_with('$'))?;
    let after = &text[at + 2..];
    // With no closing brace the name runs to the end, and is refused as unknown.
    let (name, rest) = after.split_once('}').unwrap_or((after, ""));
    Some((&text[..at], name, rest))
}

#[derive(Clone, Default)]
pub struct Values {
    named: BTreeMap<String, Value>,
    /// These are the candidate's text, and must stay text wherever they are put.
    saved: BTreeSet<String>,
}

impl Values {
    pub fn draw(trial: &Trial, endpoint: &MockEndpoint) -> Values {
        let mut values = Values::default();
        let built_in = [endpoint.url(""), endpoint.address.to_string()];
        for (name, value) in BUILT_IN_NAMES.into_iter().zip(built_in) {
            values.named.insert(name.into(), value.into());
        }
        for (name, draw) in &trial.exercise.values {
            let value = match *draw {
                Draw::Words(count) => trial.random.words(count),
                Draw::Chars(length) => trial.random.prose(length, "", length.saturating_sub(1)),
                Draw::Secret => trial.random.secret(),
            };
            values.named.insert(name.clone(), value.into());
        }
        values
    }

    pub fn save(&mut self, name: &str, value: Value) {
        self.named.insert(name.into(), value);
        self.saved.insert(name.into());
    }

    /// With one name more, unless the packet has its own of that name.
    pub fn and(&self, name: &str, text: &str) -> Values {
        let mut values = self.clone();
        values.named.entry(name.into()).or_insert(text.into());
        values
    }

    pub fn text(&self, template: &str) -> String {
        self.fill(template, str::to_owned)
    }

    /// A name that has no value stays as it is written. A saved one goes through `escape`.
    fn fill(&self, mut template: &str, escape: impl Fn(&str) -> String) -> String {
        let mut text = String::new();
        while let Some((before, name, rest)) = split_at_name(template) {
            text += &before.replace(ESCAPE, "${");
            text += &match self.named.get(name).map(as_text) {
                Some(value) if self.saved.contains(name) => escape(&value),
                Some(value) => value,
                None => format!("${{{name}}}"),
            };
            template = rest;
        }
        text + &template.replace(ESCAPE, "${")
    }

    /// A text that is only a name keeps the value's type.
    pub fn json(&self, template: &Value) -> Value {
        let field = |(name, value): (&String, &Value)| (self.text(name), self.json(value));
        match template {
            Value::String(text) => match lone_name(text).and_then(|name| self.named.get(name)) {
                Some(value) => value.clone(),
                None => self.text(text).into(),
            },
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => fields.iter().map(field).collect(),
            other => other.clone(),
        }
    }

    /// A request's path and query. One that is only a saved name is a URL, whose host is dropped.
    pub fn target(&self, template: &str) -> String {
        let mut target = self.fill(template, |text| percent_encoded(text, is_unreserved));
        if lone_name(template).is_some() {
            let url = self.text(template);
            let url = url.split('#').next().unwrap_or_default();
            let rest = match url.split_once("//") {
                Some((scheme, rest)) if !scheme.contains(['/', '?']) => {
                    rest.trim_start_matches(|c| c != '/' && c != '?')
                }
                _ => url,
            };
            target = format!("/{}", rest.strip_prefix('/').unwrap_or(rest));
        }
        // A request line cannot hold the rest, such as the spaces between a value's words.
        percent_encoded(&target, |byte| byte.is_ascii_graphic())
    }

    /// A header's value, which is one line.
    pub fn line(&self, template: &str) -> String {
        let is_control = |c: char| c.is_control() && c != '\t';
        self.fill(template, |text| text.replace(is_control, " "))
    }

    /// An argument or a variable, which the system would end at a NUL.
    pub fn word(&self, template: &str) -> String {
        self.fill(template, |text| text.replace('\0', "\u{fffd}"))
    }

    pub fn pointer(&self, template: &str) -> String {
        self.fill(template, |text| text.replace('~', "~0").replace('/', "~1"))
    }

    /// The check is blocked if a saved value makes it a path outside the copy.
    pub fn file(&self, template: &str) -> Result<String, NotPassed> {
        let path = self.text(template);
        if is_file(&path) && path.split('/').all(|name| name.len() < 256) {
            return Ok(path);
        }
        let path = clip(&path, 200);
        let cause = format!("{template} is {path:?}, which names no file in its copy");
        Err(NotPassed::Blocked(cause))
    }
}

/// The name, if the text is nothing but one `${name}`.
pub fn lone_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    (!name.contains('}')).then_some(name)
}

/// It cannot leave the submission's copy.
pub fn is_file(path: &str) -> bool {
    let is_step = |step: &str| !step.is_empty() && step != "..";
    let names_a_folder = path == "." || path.ends_with("/.");
    path.split('/').all(is_step)
        && !names_a_folder
        && !path.starts_with('~')
        && !path.contains(['\\', '\0', '\n'])
}

pub fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)
}

pub fn percent_encoded(text: &str, is_kept: fn(u8) -> bool) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if is_kept(byte) {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
