//! What an expectation can be about, and how each is observed.

use super::matcher::Observed;
use crate::endpoint::mock::Call;
use crate::probes::{exchange::Exchange, program::Program, values::Values};
use crate::text::mentions;
use serde_json::{Value, json};

/// In a line: how runtimes print an error that nobody caught.
const TRACE_SIGNS: [&str; 5] = [
    "traceback (most recent call last)",
    "panicked at",
    "goroutine 1 [",
    "exception in thread",
    ":in `",
];

/// A `String` in here is a header's name, a JSON pointer or a path.
pub enum Subject {
    Status,
    Header(String),
    Body,
    Json(String),
    Success,
    Crashed,
    Exit,
    Stdout,
    Stderr,
    StackTrace,
    Calls,
    Call(String),
    CallPath,
    CallHeader(String),
    File(String),
    JsonFile { path: String, pointer: String },
}

impl Subject {
    /// `exchanges` are the check's requests and runs so far.
    pub fn observe(&self, program: &mut Program, exchanges: &[Exchange]) -> Observed {
        let last = exchanges.last();
        let last_request = exchanges
            .iter()
            .rfind(|exchange| exchange.output().is_none());
        let response = last_request.and_then(Exchange::response);
        let output = exchanges.iter().rev().find_map(Exchange::output);
        let last_call = |program: &Program| {
            program
                .endpoint
                .calls()
                .pop()
                .map(|call: Call| call.request)
        };
        let typed = |value: Option<Value>| Observed::json(value.as_ref());
        match self {
            Subject::Status => typed(response.map(|response| json!(response.status()))),
            Subject::Header(name) => Observed::from_text(
                response.and_then(|response| response.field(&name.to_lowercase())),
            ),
            Subject::Body => Observed::from_text(response.map(|response| response.text())),
            Subject::Json(pointer) => {
                in_json(last.map(Exchange::json), &program.values.text(pointer))
            }
            Subject::Success => typed(last.map(|exchange| json!(exchange.is_success()))),
            Subject::Crashed => typed(Some(json!(program.has_crashed()))),
            Subject::Exit => typed(
                output
                    .and_then(|output| output.code())
                    .map(|code| json!(code)),
            ),
            Subject::Stdout => Observed::from_text(output.map(|output| &output.stdout)),
            Subject::Stderr => Observed::from_text(output.map(|output| &output.stderr)),
            Subject::StackTrace => {
                typed(output.map(|output| json!(output.text().lines().any(is_from_trace))))
            }
            Subject::Calls => typed(Some(json!(program.endpoint.calls().len()))),
            Subject::Call(pointer) => in_json(
                last_call(program).map(|call| call.json()),
                &program.values.text(pointer),
            ),
            Subject::CallPath => {
                Observed::from_text(last_call(program).as_ref().map(|call| call.path()))
            }
            Subject::CallHeader(name) => Observed::from_text(
                last_call(program)
                    .as_ref()
                    .and_then(|call| call.field(&name.to_lowercase())),
            ),
            Subject::File(path) => {
                Observed::from_text(program.work_dir.read(&program.values.text(path)))
            }
            Subject::JsonFile { path, pointer } => {
                let text = program.work_dir.read(&program.values.text(path));
                let json = text.and_then(|text| serde_json::from_str(&text).ok());
                in_json(json, &program.values.text(pointer))
            }
        }
    }

    /// The file that it is about, if any.
    pub fn file(&self) -> Option<&str> {
        match self {
            Subject::File(path) | Subject::JsonFile { path, .. } => Some(path),
            _ => None,
        }
    }

    pub fn describe(&self, values: &Values) -> String {
        let within = |pointer: &str, whole: &str| match pointer {
            "" => format!("the JSON of {whole}"),
            _ => format!("{pointer} in {whole}"),
        };
        values.text(&match self {
            Subject::Status => "the status".into(),
            Subject::Header(name) => format!("the header {name}"),
            Subject::Body => "the body".into(),
            Subject::Json(pointer) => within(pointer, "its answer"),
            Subject::Success => "whether it reports a success".into(),
            Subject::Crashed => "whether the server has crashed".into(),
            Subject::Exit => "the exit code".into(),
            Subject::Stdout => "stdout".into(),
            Subject::Stderr => "stderr".into(),
            Subject::StackTrace => "whether it prints a stack trace".into(),
            Subject::Calls => "the number of calls to the model".into(),
            Subject::Call(pointer) => within(pointer, "the last call to the model"),
            Subject::CallPath => "the path of the last call to the model".into(),
            Subject::CallHeader(name) => format!("the header {name} of the last call to the model"),
            Subject::File(path) => format!("the file {path}"),
            Subject::JsonFile { path, pointer } => within(pointer, &format!("the file {path}")),
        })
    }
}

/// What is not JSON has been read as null, and holds nothing.
fn in_json(json: Option<Value>, pointer: &str) -> Observed {
    let json = json.filter(|json| !json.is_null());
    Observed::json(json.as_ref().and_then(|json| json.pointer(pointer)))
}

fn is_from_trace(line: &str) -> bool {
    // Node's and Java's frames end in a line's number, which prose with "at" in it does not.
    let is_frame =
        line.contains("    at ") && line.trim_end_matches(')').ends_with(char::is_numeric);
    is_frame || mentions(line, &TRACE_SIGNS)
}
