//! What a probe takes under `with`.

use super::exercise::Plan;
use crate::endpoint::script::ScriptEntry;
use serde_json::{Map, Value};

/// Its name comes first.
pub type Parameter = (&'static str, Shape, Required);

#[derive(Clone, Copy)]
pub enum Required {
    Always,
    ForACommand,
    Never,
}

/// Of an argument, or of a subject's key.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Texts,
    /// A list of some of these words.
    Choices(&'static [&'static str]),
    /// The least and the most.
    Number(u64, u64),
    Variable,
    /// A path inside the submission.
    File,
    /// A URL's path.
    Route,
    /// A JSON pointer.
    Pointer,
    Header,
    Status,
    Script,
}

#[derive(Default)]
pub struct Arguments {
    /// Has each of the probe's parameters, checked against its shape, or null. So to ask for
    /// another name is our own mistake, and panics rather than reading as empty.
    pub given: Map<String, Value>,
    /// A probe takes one at most.
    pub script: Option<Plan<Vec<ScriptEntry>>>,
}

impl Arguments {
    pub fn text(&self, name: &str) -> &str {
        self.optional_text(name).expect("it is required")
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        self.given[name].as_str()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.given[name].as_u64()
    }

    /// Empty when it is not given.
    pub fn texts(&self, name: &str) -> Vec<&str> {
        let items = self.given[name].as_array().into_iter().flatten();
        items.filter_map(Value::as_str).collect()
    }
}
