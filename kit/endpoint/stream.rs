//! A whole reply, sent as server-sent events to a chat request that says `"stream": true`.
//!
//! Every reply is built whole first, so an answer or a fault needs no second form.

use super::behaviour::MockResponse;
use super::dialect::{Dialect, envelope};
use crate::{http::HttpMessage, json::list};
use serde_json::{Value, json};
use std::time::Duration;

pub const CONTENT_TYPE: &str = "text/event-stream";
/// About one token.
const PIECE_CHARS: usize = 4;
/// Each event costs some 200 bytes, so a longer text gets longer pieces.
const MAX_PIECES: usize = 1000;

/// `pause` comes before each piece of text. A refusal stays as it is, since it comes before any
/// stream would begin.
pub fn if_asked(request: &HttpMessage, response: MockResponse, pause: Duration) -> MockResponse {
    let asked = request.json();
    let is_success = response.status < 300 && !response.body.is_empty();
    if !is_success || Dialect::of(request) != Dialect::Chat || asked["stream"] != true {
        return response;
    }
    let whole: Value = serde_json::from_str(&response.body).unwrap_or_default();
    let mut stream = MockResponse::typed(response.status, CONTENT_TYPE, String::new());
    if whole["choices"][0]["message"].is_object() {
        for chunk in chunks(&whole, asked["stream_options"]["include_usage"] == true) {
            if has_a_piece(&chunk["choices"][0]["delta"]) && !pause.is_zero() {
                stream.breaks.push(stream.body.len());
            }
            stream.body += &format!("data: {chunk}\n\n");
        }
    } else {
        // Clients skip what is not an event, and would take this fault for an empty answer.
        stream.body += &format!("data: {}\n\n", response.body.trim_end());
    }
    stream.body += "data: [DONE]\n\n";
    stream.pause = pause;
    // Some clients hold back a body of known length until all of it has come.
    stream.is_chunked = !pause.is_zero() && !request.first_line.ends_with("HTTP/1.0");
    stream.with("Cache-Control", "no-cache")
}

fn has_a_piece(delta: &Value) -> bool {
    let arguments = &delta["tool_calls"][0]["function"]["arguments"];
    let text = delta["content"].as_str().or(arguments.as_str());
    text.is_some_and(|text| !text.is_empty())
}

fn chunks(whole: &Value, wants_usage: bool) -> Vec<Value> {
    let mut chunk = envelope(whole["model"].as_str(), "chat.completion.chunk");
    if wants_usage {
        chunk["usage"] = Value::Null;
    }
    let mut chunks = Vec::new();
    for delta in deltas(&whole["choices"][0]["message"]) {
        chunk["choices"] = json!([{"index": 0, "delta": delta, "finish_reason": null}]);
        chunks.push(chunk.clone());
    }
    let reason = whole["choices"][0]["finish_reason"].as_str();
    chunk["choices"] =
        json!([{"index": 0, "delta": {}, "finish_reason": reason.unwrap_or("stop")}]);
    chunks.push(chunk.clone());
    if wants_usage && whole["usage"].is_object() {
        chunk["choices"] = json!([]);
        chunk["usage"] = whole["usage"].clone();
        chunks.push(chunk);
    }
    chunks
}

/// The steps by which a client builds `message` up again.
fn deltas(message: &Value) -> Vec<Value> {
    let content = message["content"].is_string().then_some("");
    let opening = json!({"role": "assistant", "content": content, "refusal": message["refusal"]});
    let mut deltas = vec![opening];
    for piece in pieces(&message["content"]) {
        deltas.push(json!({"content": piece}));
    }
    for (index, call) in list(&message["tool_calls"]).iter().enumerate() {
        let named = json!({"name": call["function"]["name"], "arguments": ""});
        let part = json!({"index": index, "id": call["id"], "type": "function", "function": named});
        deltas.push(json!({"tool_calls": [part]}));
        for piece in pieces(&call["function"]["arguments"]) {
            let part = json!({"index": index, "function": {"arguments": piece}});
            deltas.push(json!({"tool_calls": [part]}));
        }
    }
    deltas
}

fn pieces(text: &Value) -> Vec<String> {
    let characters = Vec::from_iter(text.as_str().unwrap_or_default().chars());
    let length = PIECE_CHARS.max(characters.len().div_ceil(MAX_PIECES));
    characters.chunks(length).map(String::from_iter).collect()
}
