//! The `${name}` in a text, and the random values that stand for the names while a check runs.

use super::exercise::{Draw, Exercise};
use crate::endpoint::mock::{Content, MockEndpoint, ScriptEntry};
use crate::random::Random;
use serde_json::Value;
use std::collections::BTreeMap;

/// The names that every packet has: the stand-in model's base URL, and its host and port.
pub const BUILT_IN_NAMES: [&str; 2] = ["endpoint", "endpoint_host"];
/// How a literal `${` is written.
pub const ESCAPE: &str = "$${";

pub enum Piece<'a> {
    Literal(&'a str),
    Name(&'a str),
    Escape,
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Literal(before), Piece::Escape]);
            text = after;
            continue;
        }
        // With no closing brace the name runs to the end, and is refused as unknown.
        let (name, rest) = after.split_once('}').unwrap_or((after, ""));
        pieces.extend([Piece::Literal(before), Piece::Name(name)]);
        text = rest;
    }
    pieces.push(Piece::Literal(text));
    pieces
}

#[derive(Default)]
pub struct Values(BTreeMap<String, String>);

impl Values {
    pub fn draw(exercise: &Exercise, random: &Random, endpoint: &MockEndpoint) -> Values {
        let built_in = [endpoint.url(""), endpoint.address.to_string()];
        let mut values =
            BTreeMap::from_iter(BUILT_IN_NAMES.map(String::from).into_iter().zip(built_in));
        for (name, draw) in &exercise.values {
            let value = match *draw {
                Draw::Words(count) => random.words(count),
                Draw::Chars(length) => random.prose(length, "", length.saturating_sub(1)),
                Draw::Secret => random.secret(),
            };
            values.insert(name.clone(), value);
        }
        Values(values)
    }

    /// A name that has no value stays as it is written.
    pub fn text(&self, template: &str) -> String {
        let mut text = String::new();
        for piece in pieces(template) {
            match piece {
                Piece::Literal(literal) => text += literal,
                Piece::Escape => text += "${",
                Piece::Name(name) => match self.0.get(name) {
                    Some(value) => text += value,
                    None => text += &format!("${{{name}}}"),
                },
            }
        }
        text
    }

    pub fn json(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| (self.text(name), self.json(value)))
                .collect(),
            other => other.clone(),
        }
    }

    /// A value is only ever letters, digits and a URL's signs, so it can go into JSON text as it is.
    pub fn script(&self, templates: &[ScriptEntry]) -> Vec<ScriptEntry> {
        let mut script = templates.to_vec();
        for entry in &mut script {
            match &mut entry.content {
                Content::Text(text) => *text = self.text(text),
                Content::Response(response) => response.body = self.text(&response.body),
                Content::FromAsked(_) | Content::Word(_) | Content::Down => {}
            }
            for (_, value) in &mut entry.headers {
                *value = self.text(value);
            }
        }
        script
    }
}
