//! The YAML that people write by hand, and that PyYAML and JSON tools write for them.
//!
//! What it accepts, it reads as PyYAML does. Anchors, aliases, tags, complex keys, repeated keys,
//! further documents and words whose type is in doubt are refused, by line and cause. Time is
//! linear in the text.
//!
//! `document` finds the content. `block` reads what is laid out by indentation, and `flow` what is
//! in brackets. Both leave keys to `key`, and text to `plain`, `quoted` and `literal`.

mod block;
mod brackets;
mod cursor;
mod document;
mod flow;
mod key;
mod literal;
mod plain;
mod quoted;
mod refusal;
mod word;

use cursor::Cursor;
use refusal::Refusal;

/// Lists and maps within each other, the outermost included. A wrong file cannot use up the stack.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Item>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub value: Yaml,
    /// The line where the item starts, which is that of its dash if it has one.
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub value: Yaml,
    /// The key's line.
    pub line: usize,
}

/// Reads a document that is a map. `text` has `\n` for line ends and no BOM.
/// An error has the form `line N: cause`.
pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let entries = document::content(text).and_then(block::root);
    entries.map_err(|refusal| format!("line {}: {}", refusal.line, refusal.cause))
}

impl Yaml {
    /// A whole number becomes a JSON integer.
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Yaml::Null => serde_json::Value::Null,
            Yaml::Bool(value) => (*value).into(),
            Yaml::Number(number) if is_integer(*number) => (*number as i64).into(),
            Yaml::Number(number) => (*number).into(),
            Yaml::Text(text) => text.as_str().into(),
            Yaml::List(items) => items.iter().map(|item| item.value.to_json()).collect(),
            Yaml::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.value.to_json()))
                .collect(),
        }
    }
}

fn is_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < i64::MAX as f64
}

/// The depth of a list or map that opens at `cursor`, inside `depth` others.
fn deeper(cursor: &Cursor, depth: usize) -> Result<usize, Refusal> {
    if depth == MAX_DEPTH {
        return Err(cursor.refuse(format!("this is nested more than {MAX_DEPTH} deep")));
    }
    Ok(depth + 1)
}
