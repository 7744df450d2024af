//! What the checks say: how a submission is started and spoken to, and what a probe is given.

use super::values::Values;
use crate::{endpoint::script::ScriptEntry, http::HttpRequest, json::list};
use serde_json::{Map, Value};
use std::{sync::Arc, time::Duration};

/// Makes something that the checks describe, once the values in it are known.
pub type Plan<T> = Arc<dyn Fn(&Values) -> T + Send + Sync>;

/// Any text in it may hold a `${name}`.
pub struct Exercise {
    pub kind: Kind,
    pub variables: Variables,
    /// Where a server that ignores `PORT` listens.
    pub port: Option<u16>,
    /// Files that the program writes. Any that were there before are no evidence of a run.
    pub outputs: Vec<String>,
    /// A server's ordinary request.
    pub request: Plan<HttpRequest>,
    /// A command's ordinary run.
    pub run: RunPlan,
    /// Written before each run, and before a server starts.
    pub files: Vec<(String, String)>,
    /// The JSON pointer to the model's text in a success. With none, it is the whole output.
    pub answer: Option<String>,
    pub values: Vec<(String, Draw)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Server,
    Command,
}

/// Variables to set, or with `None` to unset. A later one overrides an earlier one.
pub type Variables = Vec<(String, Option<String>)>;

/// A run, or what differs in one from the ordinary run.
#[derive(Default)]
pub struct RunPlan {
    pub arguments: Option<Vec<String>>,
    pub stdin: Option<String>,
    pub variables: Variables,
    pub timeout: Option<Duration>,
    /// Whether the outputs of the run before are left in place.
    pub keeps_outputs: bool,
}

/// How a random value is made.
#[derive(Clone, Copy)]
pub enum Draw {
    Words(usize),
    Chars(usize),
    Secret,
}

/// What a probe takes under `with`. Its name comes first.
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
        let items = list(&self.given[name]).iter();
        items.filter_map(Value::as_str).collect()
    }
}
