//! A whole reply, sent as server-sent events to a chat request that says `"stream": true`.
//!
//! Every reply is built whole first, so an answer or a fault needs no second form.

use super::behaviour::{Delivery, EVENT_STREAM, MockResponse};
use super::{chat, dialect::Dialect};
use crate::http::HttpMessage;
use serde_json::{Value, json};
use std::time::Duration;

/// About one token.
const PIECE_CHARS: usize = 4;
/// Each event costs some 200 bytes, so a longer text gets longer pieces.
const MAX_PIECES: usize = 1000;

/// A refusal stays as it is, since it comes before any stream would begin.
pub fn if_asked(
    request: &HttpMessage,
    response: MockResponse,
    piece_delay: Duration,
) -> MockResponse {
    let is_success = response.status < 300 && !response.body.is_empty();
    if !is_success || Dialect::of(request.path()) != Dialect::Chat {
        return response;
    }
    let asked = request.json();
    if asked["stream"] != true {
        return response;
    }
    let whole: Value = serde_json::from_str(&response.body).unwrap_or_default();
    let (mut events, mut breaks) = (String::new(), Vec::new());
    if whole["choices"][0]["message"].is_object() {
        for chunk in chunks(&whole, asked["stream_options"]["include_usage"] == true) {
            if has_a_piece(&chunk) {
                breaks.push(events.len());
            }
            events += &format!("data: {chunk}\n\n");
        }
    } else {
        // Clients skip what is not an event, and would take this fault for an empty answer.
        events += &format!("data: {}\n\n", response.body.trim_end());
    }
    events += "data: [DONE]\n\n";
    let mut stream = MockResponse::typed(response.status, EVENT_STREAM, events);
    if !piece_delay.is_zero() {
        stream.delivery = Delivery {
            pause: piece_delay,
            breaks,
            // Some clients hold back a body of known length until all of it has come.
            is_chunked: !request.first_line.ends_with("HTTP/1.0"),
            ..Delivery::default()
        };
    }
    stream.with("Cache-Control", "no-cache")
}

fn has_a_piece(chunk: &Value) -> bool {
    let delta = &chunk["choices"][0]["delta"];
    let texts = [
        &delta["content"],
        &delta["tool_calls"][0]["function"]["arguments"],
    ];
    texts.iter().any(|text| text.is_string() && *text != "")
}

fn chunks(whole: &Value, wants_usage: bool) -> Vec<Value> {
    let mut envelope = chat::envelope(whole["model"].as_str(), "chat.completion.chunk");
    if wants_usage {
        envelope["usage"] = Value::Null;
    }
    let chunk = |delta: Value, reason: Option<&str>| {
        let mut chunk = envelope.clone();
        chunk["choices"] = json!([{"index": 0, "delta": delta, "finish_reason": reason}]);
        chunk
    };
    let choice = &whole["choices"][0];
    let mut chunks = Vec::new();
    for delta in deltas(&choice["message"]) {
        chunks.push(chunk(delta, None));
    }
    let reason = choice["finish_reason"].as_str().unwrap_or("stop");
    chunks.push(chunk(json!({}), Some(reason)));
    if wants_usage && whole["usage"].is_object() {
        envelope["choices"] = json!([]);
        envelope["usage"] = whole["usage"].clone();
        chunks.push(envelope);
    }
    chunks
}

/// The steps by which a client builds `message` up again.
fn deltas(message: &Value) -> Vec<Value> {
    let content = message["content"].is_string().then_some("");
    let mut deltas =
        vec![json!({"role": "assistant", "content": content, "refusal": message["refusal"]})];
    for piece in pieces(&message["content"]) {
        deltas.push(json!({"content": piece}));
    }
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    for (index, call) in calls.enumerate() {
        let function = json!({"name": call["function"]["name"], "arguments": ""});
        let opening =
            json!({"index": index, "id": call["id"], "type": "function", "function": function});
        deltas.push(json!({"tool_calls": [opening]}));
        for piece in pieces(&call["function"]["arguments"]) {
            deltas
                .push(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}));
        }
    }
    deltas
}

fn pieces(text: &Value) -> Vec<String> {
    let characters = Vec::from_iter(text.as_str().unwrap_or_default().chars());
    let length = PIECE_CHARS.max(characters.len().div_ceil(MAX_PIECES));
    characters.chunks(length).map(String::from_iter).collect()
}
