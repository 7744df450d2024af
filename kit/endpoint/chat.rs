//! OpenAI's chat completions: what a request says, and an answer as one whole reply.

use super::dialect::Answer;
use crate::random::Random;
use serde_json::{Value, json};
use std::time::{SystemTime, UNIX_EPOCH};

/// Typed clients need a string for `model`, even when no name is known.
pub const UNKNOWN_MODEL: &str = "unknown";

/// The text of all the messages. `None` if not one of them has content.
pub fn prompt(body: &Value) -> Option<String> {
    let messages = body["messages"].as_array()?;
    let has_content =
        |message: &Value| message["content"].is_string() || message["content"][0].is_object();
    let texts = Vec::from_iter(messages.iter().flat_map(texts_of));
    messages.iter().any(has_content).then(|| texts.join("\n\n"))
}

/// Content is one text, or a list of parts of which some are text.
pub fn texts_of(message: &Value) -> Vec<&str> {
    match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => Vec::from_iter(content.as_str()),
    }
}

pub fn completion(answer: &Answer) -> Value {
    let mut message = json!({"role": "assistant", "content": answer.text, "refusal": null});
    let mut reason = answer.finish_reason.as_deref().unwrap_or("stop");
    if let Some(name) = &answer.tool {
        let id = format!("call_{}", Random::fresh().hex());
        let function = json!({"name": name, "arguments": message["content"].take()});
        message["tool_calls"] = json!([{"id": id, "type": "function", "function": function}]);
        reason = "tool_calls";
    }
    let mut body = envelope(answer.model.as_deref(), "chat.completion");
    body["choices"] =
        json!([{"index": 0, "message": message, "logprobs": null, "finish_reason": reason}]);
    if let Some(total) = answer.tokens {
        body["usage"] = usage(total, &answer.text);
    }
    body
}

/// What a whole reply has in common with each chunk of a stream.
pub fn envelope(model: Option<&str>, object: &str) -> Value {
    json!({
        "id": format!("chatcmpl-{}", Random::fresh().hex()),
        "object": object,
        "created": seconds_now(),
        "model": model.unwrap_or(UNKNOWN_MODEL),
    })
}

pub fn seconds_now() -> u64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.unwrap_or_default().as_secs()
}

/// Only a total is kept. Each word of the answer counts as one of its tokens, which is exact for a
/// script and an estimate for a model.
fn usage(total: u64, text: &str) -> Value {
    let completion = total.min(text.split_whitespace().count() as u64);
    json!({"prompt_tokens": total - completion, "completion_tokens": completion, "total_tokens": total})
}
