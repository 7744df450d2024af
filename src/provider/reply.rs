//! What a 2xx reply says: its answer or the reason that it has none, its model and its tokens.

use super::pieces::{self, Framing};
use super::{refusal, thinking};
use crate::error::{EMPTY, Error, UPSTREAM_ERROR};
use serde_json::Value;
use std::time::Duration;
use ureq::http::Response;

// A place is a JSON pointer into one piece of the reply.

/// Fields for reasoning are left out on purpose.
const TEXT_PLACES: [&str; 7] = [
    "/choices/0/message/content",
    "/choices/0/delta/content",
    "/choices/0/text",
    "/message/content",
    "/text",
    "/content",
    "/response",
];
const ERROR_PLACES: [&str; 4] = ["/error", "/errors/0", "/0/error", "/choices/0/error"];
/// Where a model says that it will not answer.
const DECLINED_PLACES: [&str; 2] = ["/choices/0/message/refusal", "/choices/0/delta/refusal"];
/// Where the last piece says why the model stopped.
const REASON_PLACES: [&str; 3] = ["/choices/0/finish_reason", "/finish_reason", "/stop_reason"];
/// Where each piece of a stream says, by true or false, whether it is the last.
const LAST_PIECE_PLACES: [&str; 2] = ["/done", "/stop"];
/// Reasons for stopping which mean that the provider withheld the answer, or the rest of it.
const FILTER_REASONS: [&str; 7] = [
    "content_filter",
    "guardrail_intervened",
    "prohibited_content",
    "recitation",
    "refusal",
    "safety",
    "sensitive",
];
/// The names of a prompt's and an answer's tokens, for a reply without `total_tokens`.
const TOKEN_COUNTS: [(&str, &str); 4] = [
    ("prompt_tokens", "completion_tokens"),
    ("input_tokens", "output_tokens"),
    ("prompt_eval_count", "eval_count"),
    ("tokens_evaluated", "tokens_predicted"),
];

pub struct Reply {
    pub text: Result<String, Error>,
    pub model: Option<String>,
    pub tokens: Option<u64>,
}

/// `now` is the time since the epoch, for an error inside the reply that says when to come back.
pub fn read_reply(response: &Response<Vec<u8>>, now: Duration) -> Reply {
    let mut seen = Seen::default();
    let framing = pieces::for_each(response.body(), |piece| seen.add(piece));
    let model = seen.model.take();
    let tokens = seen.tokens;
    let text = match &seen.error {
        Some(error) => Err(refusal::read_inner_error(error, response.headers(), now)),
        None => seen.answer(framing),
    };
    Reply {
        text,
        model,
        tokens,
    }
}

/// All that is kept of the pieces so far.
#[derive(Default)]
struct Seen {
    /// `None` until a piece has a shape that we know. Such a piece may well hold no text.
    text: Option<String>,
    model: Option<String>,
    tokens: Option<u64>,
    error: Option<Value>,
    stop_reason: Option<String>,
    has_declined: bool,
    is_stream: bool,
    has_last_piece: bool,
}

impl Seen {
    fn add(&mut self, mut piece: Value) {
        if let Some(error) = first_set(&piece, &ERROR_PLACES) {
            self.error = Some(error.clone());
        }
        // Workers AI puts the usual reply inside an envelope.
        if piece["result"].is_object() && first_set(&piece, &TEXT_PLACES).is_none() {
            piece = piece["result"].take();
        }
        if self.model.is_none() {
            self.model = first_string(&piece, &["/model"]);
        }
        // A stream's counts are running totals, so the last one stands.
        self.tokens = tokens_of(&piece).or(self.tokens);
        self.has_declined |= first_set(&piece, &DECLINED_PLACES).is_some();
        self.note_ending(&piece);
        match (&mut self.text, take_text(piece)) {
            (Some(text), Some(more)) => text.push_str(&more),
            (None, first) => self.text = first,
            (Some(_), None) => {}
        }
    }

    fn note_ending(&mut self, piece: &Value) {
        if piece["choices"][0]["delta"].is_object() {
            self.is_stream = true;
        }
        if let Some(reason) = first_string(piece, &REASON_PLACES) {
            self.stop_reason = Some(reason.to_lowercase());
            self.has_last_piece = true;
        }
        for place in LAST_PIECE_PLACES {
            match value_at(piece, place) {
                Some(Value::Bool(true)) => self.has_last_piece = true,
                Some(Value::Bool(false)) => self.is_stream = true,
                _ => {}
            }
        }
    }

    /// An answer that was filtered or broke off is an error. One that `MAX_TOKENS` ended is not.
    fn answer(self, framing: Result<Framing, Error>) -> Result<String, Error> {
        let stop_reason = self.stop_reason.as_deref().unwrap_or_default();
        if self.has_declined || FILTER_REASONS.contains(&stop_reason) {
            let advice = "the answer was refused or filtered; reword the prompt";
            return Err(UPSTREAM_ERROR.because(advice));
        }
        if matches!(stop_reason, "error" | "abort") {
            return Err(UPSTREAM_ERROR.because("the model failed in mid-answer; try again later"));
        }
        let framing = framing?;
        let mut text = self.text.ok_or_else(pieces::unknown_shape)?;
        let is_stream = self.is_stream || framing.is_stream;
        if is_stream && !self.has_last_piece && !framing.has_end_mark {
            return Err(Error::cut_off());
        }
        let answer = thinking::answer_in(&text);
        if answer.trim().is_empty() {
            return Err(no_text(stop_reason));
        }
        if answer.len() < text.len() {
            text = answer.to_owned();
        }
        Ok(text)
    }
}

fn no_text(stop_reason: &str) -> Error {
    EMPTY.because(match stop_reason {
        "tool_calls" | "tool_use" => "the model called a tool and gave no text; use another model",
        _ => "the model gave no text; if it thinks, raise MAX_TOKENS",
    })
}

fn take_text(mut piece: Value) -> Option<String> {
    for place in TEXT_PLACES {
        match piece.pointer_mut(place).map(Value::take) {
            Some(Value::String(text)) => return Some(text),
            Some(Value::Array(parts)) => return Some(text_of_parts(&parts)),
            Some(Value::Null) => return Some(String::new()),
            _ => {}
        }
    }
    piece["choices"].is_array().then(String::new)
}

/// Parts of other types hold thinking or tool calls.
fn text_of_parts(parts: &[Value]) -> String {
    let mut text = String::new();
    for part in parts {
        if part["type"] == "text" {
            text.push_str(part["text"].as_str().unwrap_or_default());
        }
    }
    text
}

fn tokens_of(piece: &Value) -> Option<u64> {
    let usage = piece.get("usage").unwrap_or(piece);
    if let Some(total) = count(usage, "total_tokens") {
        return Some(total);
    }
    for (prompt, answer) in TOKEN_COUNTS {
        if let (Some(prompt), Some(answer)) = (count(usage, prompt), count(usage, answer)) {
            return Some(prompt + answer);
        }
    }
    None
}

/// No real count needs more than 32 bits, and a false one must not overflow our sums.
fn count(usage: &Value, name: &str) -> Option<u64> {
    let count = u32::try_from(usage[name].as_u64()?).ok()?;
    Some(count.into())
}

/// As `Value::pointer`, without its two allocations for each step.
fn value_at<'a>(mut value: &'a Value, place: &str) -> Option<&'a Value> {
    for step in place.split('/').skip(1) {
        value = match step {
            "0" => value.get(0)?,
            name => value.get(name)?,
        };
    }
    Some(value)
}

fn first_set<'a>(piece: &'a Value, places: &[&str]) -> Option<&'a Value> {
    let mut values = places.iter().filter_map(|place| value_at(piece, place));
    values.find(|value| is_set(value))
}

/// Providers write "not set" as null, as false, as zero and as anything empty.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(is_true) => *is_true,
        Value::Number(_) => *value != 0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

fn first_string(piece: &Value, places: &[&str]) -> Option<String> {
    Some(first_set(piece, places)?.as_str()?.to_owned())
}
