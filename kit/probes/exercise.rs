//! How a submission is started and spoken to. Any text in here may hold a `${name}`.

use crate::{endpoint::mock::ScriptEntry, http::Leave};
use serde_json::Value;
use std::time::Duration;

#[derive(Default)]
pub struct Exercise {
    pub kind: Kind,
    pub variables: Variables,
    /// Where a server that ignores `PORT` listens.
    pub port: Option<u16>,
    /// Files that the program writes. Any that were there before are no evidence of a run.
    pub outputs: Vec<String>,
    /// A server's ordinary request.
    pub request: RequestPlan,
    /// A command's ordinary run.
    pub run: RunPlan,
    /// Written before each run, and before a server starts.
    pub files: Vec<(String, String)>,
    /// Where a success carries the model's text, as a JSON pointer. With none, it is the whole output.
    pub answer: Option<String>,
    pub values: Vec<(String, Draw)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Server,
    Command,
}

/// Variables to set, or with `None` to unset. A later one overrides an earlier one.
pub type Variables = Vec<(String, Option<String>)>;

/// A request, or what differs in one from the ordinary request.
#[derive(Default)]
pub struct RequestPlan {
    pub method: Option<String>,
    pub path: Option<String>,
    /// `None` takes a header away.
    pub headers: Vec<(String, Option<String>)>,
    pub body: Option<BodyPlan>,
    pub is_chunked: bool,
    pub timeout: Option<Duration>,
    pub leave: Option<Leave>,
}

/// What the endpoint does for one call.
pub struct EntryPlan {
    pub entry: ScriptEntry,
    /// If there is one, the entry answers with it: a text, or a map or a list as JSON.
    pub text: Option<Value>,
}

pub enum BodyPlan {
    Json(Value),
    Text(String),
}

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
