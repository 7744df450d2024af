//! What a 2xx reply says: its answer or the reason that it has none, its model and its tokens.
//!
//! Plain JSON is one piece. JSON lines and server-sent events have one for each line or event.

use super::thinking;
use crate::error::{BAD_REPLY, EMPTY, Error, UPSTREAM_ERROR, cut_off};
use crate::json;
use serde_json::{Deserializer, Value};

/// Reasons for stopping which mean that the provider withheld the answer, or the rest of it.
const FILTERED: [&str; 7] = [
    "content_filter",
    "guardrail_intervened",
    "prohibited_content",
    "recitation",
    "refusal",
    "safety",
    "sensitive",
];
const END_MARK: &str = "[DONE]";
const UNKNOWN_SHAPE: &str = "the reply has no shape that we know; check the endpoint's path";

/// All that is kept of the pieces.
#[derive(Default)]
pub struct Reply {
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub stop_reason: String,
    /// An error that the provider put inside the reply.
    pub error: Option<Value>,
    /// `None` until a piece has a shape that we know. Such a piece may well hold no text.
    text: Option<String>,
    has_declined: bool,
    is_stream: bool,
    has_ended: bool,
}

impl Reply {
    /// Goes by the body's content, since its declared type is often wrong. Returns the answer.
    pub fn read(&mut self, body: &[u8]) -> Result<String, Error> {
        let mut text = json::mend(&String::from_utf8_lossy(body));
        if !text.trim_start().starts_with(['{', '[']) {
            self.is_stream = true;
            text = data_of_events(&text);
        }
        if !json::is_within_limits(&text) {
            return Err(BAD_REPLY.because("the reply has too many JSON values"));
        }
        let mut rest = text.trim_start();
        while !rest.is_empty() && !rest.starts_with(END_MARK) {
            let mut pieces = Deserializer::from_str(rest).into_iter();
            match pieces.next() {
                Some(Ok(piece)) => self.add(&piece),
                Some(Err(cause)) if cause.is_eof() => return Err(cut_off()),
                _ if END_MARK.starts_with(rest) => return Err(cut_off()),
                _ => return Err(BAD_REPLY.because(UNKNOWN_SHAPE)),
            }
            // Some gateways add `data: [DONE]` to a whole JSON reply.
            rest = rest[pieces.byte_offset()..].trim_start();
            rest = rest.trim_start_matches("data:").trim_start();
            self.is_stream |= !rest.is_empty();
        }
        self.has_ended |= rest.starts_with(END_MARK);
        self.answer()
    }

    fn add(&mut self, mut piece: &Value) {
        let wrapped = piece["choices"].get(0).unwrap_or(&piece[0]);
        if let Some(error) = first_set([&piece["error"], &piece["errors"][0], &wrapped["error"]]) {
            self.error = Some(error.clone());
        }
        // Workers AI puts the usual reply inside an envelope.
        if piece["result"].is_object() && text_of(piece).unwrap_or_default().is_empty() {
            piece = &piece["result"];
        }
        if let Some(text) = text_of(piece) {
            self.text.get_or_insert_default().push_str(&text);
        }
        if let Some(Value::String(model)) = first_set([&piece["model"]]) {
            self.model = Some(model.clone());
        }
        // A stream's counts are running totals, so the last one stands.
        self.tokens = tokens_of(piece).or(self.tokens);
        let choice = piece["choices"].get(0).unwrap_or(piece);
        let refusals = [&choice["message"]["refusal"], &choice["delta"]["refusal"]];
        self.has_declined |= first_set(refusals).is_some();
        let reasons = [&choice["finish_reason"], &piece["stop_reason"]];
        if let Some(Value::String(reason)) = first_set(reasons) {
            self.stop_reason = reason.to_lowercase();
            self.has_ended = true;
        }
        self.has_ended |= piece["done"] == true || piece["stop"] == true;
        self.is_stream |= piece["done"] == false || piece["stop"] == false;
        self.is_stream |= choice["delta"].is_object();
    }

    /// An answer that was filtered or broke off is an error. One that `MAX_TOKENS` ended is not.
    fn answer(&self) -> Result<String, Error> {
        let stop_reason = self.stop_reason.as_str();
        if self.has_declined || FILTERED.contains(&stop_reason) {
            let advice = "the answer was refused or filtered; reword the prompt";
            return Err(UPSTREAM_ERROR.because(advice));
        }
        if matches!(stop_reason, "error" | "abort") {
            return Err(UPSTREAM_ERROR.because("the model failed in mid-answer; try again later"));
        }
        let text = self.text.as_ref().ok_or(BAD_REPLY.because(UNKNOWN_SHAPE))?;
        if self.is_stream && !self.has_ended {
            return Err(cut_off());
        }
        let answer = thinking::answer_in(text);
        if !answer.trim().is_empty() {
            return Ok(answer.to_owned());
        }
        Err(EMPTY.because(match stop_reason {
            "tool_calls" | "tool_use" => "the model only called a tool; use another model",
            _ => "the model gave no text; if it thinks, raise MAX_TOKENS",
        }))
    }
}

/// The `data:` lines, without that word. An event named `error` becomes a piece that says so.
fn data_of_events(text: &str) -> String {
    let mut data = String::new();
    for line in text.split(['\r', '\n']) {
        if let Some(content) = line.strip_prefix("data:") {
            data.extend(["\n", content]);
        } else if matches!(line, "event: error" | "event:error") {
            data.push_str(r#" {"error": true}"#);
        }
    }
    data
}

/// Fields for reasoning are left out on purpose, as are parts that hold thinking or tool calls.
fn text_of(piece: &Value) -> Option<String> {
    let choice = piece["choices"].get(0).unwrap_or(piece);
    let places = [
        choice["message"].get("content"),
        choice["delta"].get("content"),
        choice.get("text"),
        piece.get("content"),
        piece.get("response"),
    ];
    for value in places.into_iter().flatten() {
        match value {
            Value::String(text) => return Some(text.clone()),
            Value::Null => return Some(String::new()),
            Value::Array(parts) => {
                let texts = parts.iter().filter(|part| part["type"] == "text");
                return Some(texts.filter_map(|part| part["text"].as_str()).collect());
            }
            _ => {}
        }
    }
    piece["choices"].is_array().then(String::new)
}

fn tokens_of(piece: &Value) -> Option<u64> {
    let usage = piece.get("usage").unwrap_or(piece);
    // No real count needs more than 32 bits, and a false one must not overflow our sums.
    let count = |name| usage[name].as_u64().filter(|&count| count < 1 << 32);
    let sum = |prompt, answer| Some(count(prompt)? + count(answer)?);
    count("total_tokens")
        .or(sum("prompt_tokens", "completion_tokens"))
        .or(sum("input_tokens", "output_tokens"))
        .or(sum("prompt_eval_count", "eval_count"))
        .or(sum("tokens_evaluated", "tokens_predicted"))
}

/// Providers write "not set" as null, as false, as zero and as anything empty.
fn first_set<const N: usize>(values: [&Value; N]) -> Option<&Value> {
    values.into_iter().find(|value| match value {
        Value::Null => false,
        Value::Bool(is_true) => *is_true,
        Value::Number(_) => **value != 0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    })
}
