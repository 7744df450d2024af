//! The four formats that a model speaks here, chosen by a request's path.

use super::behaviour::{MockResponse, OrRefusal, error};
use crate::{http::HttpMessage, json::list, random::Random};
use serde_json::{Value, json};
use std::time::UNIX_EPOCH;

/// The `model` of every answer that no model gave.
const SCRIPTED: &str = "scripted (not a model)";
/// Typed clients need a string for `model`, even when no name is known.
pub const UNKNOWN_MODEL: &str = "unknown";
/// In a scripted text, this stands for what the call asked.
pub const ASKED: &str = "${asked}";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Plain,
    /// OpenAI's chat completions.
    Chat,
    Diff,
    Grade,
}

#[derive(Clone, Default)]
pub struct Answer {
    /// In a chat that calls a tool, this is the tool's arguments.
    pub text: String,
    pub tool: Option<String>,
    pub model: Option<String>,
    pub tokens: Option<u64>,
    /// As a real model gave it.
    pub finish_reason: Option<String>,
}

impl Answer {
    pub fn scripted(text: &str, tokens: u64) -> Answer {
        Answer {
            text: text.into(),
            model: Some(SCRIPTED.into()),
            tokens: Some(tokens),
            ..Answer::default()
        }
    }
}

impl Dialect {
    pub fn of(request: &HttpMessage) -> Dialect {
        match request.path().trim_end_matches('/') {
            path if path.ends_with("/chat/completions") => Dialect::Chat,
            path if path.ends_with("/v1/complete") => Dialect::Diff,
            path if path.ends_with("/grade") => Dialect::Grade,
            _ => Dialect::Plain,
        }
    }

    /// The prompt in a request's body, or a refusal that shows the body that was expected.
    pub fn prompt(self, body: &Value) -> OrRefusal<String> {
        let prompt = match self {
            Dialect::Plain | Dialect::Grade => body["prompt"].as_str().map(String::from),
            Dialect::Diff => body["task"].as_str().map(String::from),
            Dialect::Chat => chat_prompt(body),
        };
        let shape = match self {
            Dialect::Plain => r#"{"prompt": "..."}"#,
            Dialect::Grade => r#"{"task_id": "...", "prompt": "..."}"#,
            Dialect::Diff => r#"{"task": "...", "format": "unified_diff"}"#,
            Dialect::Chat => r#"{"messages": [{"role": "user", "content": "..."}]}"#,
        };
        prompt.ok_or(error(400, &format!("POST a body like {shape}")))
    }

    pub fn response(self, answer: &Answer) -> MockResponse {
        let mut body = json!({"model": answer.model});
        if let Some(tokens) = answer.tokens {
            body["usage"] = json!({"total_tokens": tokens});
        }
        match self {
            Dialect::Plain => body["text"] = json!(answer.text),
            Dialect::Chat => body = completion(answer),
            Dialect::Grade => {
                body = json!({"tool": answer.tool, "answer": answer.text, "provider_meta": body});
            }
            Dialect::Diff => {
                let name = answer.model.as_deref().unwrap_or_default().escape_default();
                return MockResponse::text(200, &answer.text).with("X-Model", &name.to_string());
            }
        }
        MockResponse::json(200, body)
    }
}

/// What `${asked}` stands for: the text of a call's last message, or its `prompt` or `task`.
pub fn asked(body: &Value) -> String {
    if let Some(last) = list(&body["messages"]).last() {
        return texts_of(last).join("\n");
    }
    let text = body["prompt"].as_str().or(body["task"].as_str());
    text.unwrap_or_default().to_owned()
}

/// The text of all the messages. `None` if not one of them has content.
fn chat_prompt(body: &Value) -> Option<String> {
    let messages = list(&body["messages"]);
    let has_content = |one: &Value| one["content"].is_string() || one["content"][0].is_object();
    let texts = Vec::from_iter(messages.iter().flat_map(texts_of));
    messages.iter().any(has_content).then(|| texts.join("\n\n"))
}

/// Content is one text, or a list of parts of which some are text.
fn texts_of(message: &Value) -> Vec<&str> {
    let parts = list(&message["content"]).iter().map(|part| &part["text"]);
    let texts = parts.chain([&message["content"]]);
    texts.filter_map(Value::as_str).collect()
}

fn completion(answer: &Answer) -> Value {
    let mut message = json!({"role": "assistant", "content": answer.text, "refusal": null});
    let mut reason = answer.finish_reason.as_deref().unwrap_or("stop");
    if let Some(name) = &answer.tool {
        let id = format!("call_{}", Random::fresh().hex());
        let function = json!({"name": name, "arguments": message["content"].take()});
        message["tool_calls"] = json!([{"id": id, "type": "function", "function": function}]);
        reason = "tool_calls";
    }
    let choice = json!({"index": 0, "message": message, "logprobs": null, "finish_reason": reason});
    let mut body = envelope(answer.model.as_deref(), "chat.completion");
    body["choices"] = json!([choice]);
    // Only a total is kept. Each word of the answer counts as one of its tokens, which is exact for
    // a script and an estimate for a model.
    if let Some(total) = answer.tokens {
        let words = total.min(answer.text.split_whitespace().count() as u64);
        body["usage"] = json!({"prompt_tokens": total - words, "completion_tokens": words, "total_tokens": total});
    }
    body
}

/// What a whole chat reply has in common with each chunk of a stream.
pub fn envelope(model: Option<&str>, object: &str) -> Value {
    let id = format!("chatcmpl-{}", Random::fresh().hex());
    let model = model.unwrap_or(UNKNOWN_MODEL);
    json!({"id": id, "object": object, "created": seconds_now(), "model": model})
}

pub fn seconds_now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
