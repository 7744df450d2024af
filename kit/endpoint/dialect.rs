//! The four formats that a model speaks here, chosen by a request's path.

use super::{behaviour::MockResponse, chat};
use serde_json::{Value, json};

/// The `model` of every answer that no model gave.
pub const SCRIPTED: &str = "scripted (not a model)";
/// In a scripted text, this stands for what the call asked.
pub const ASKED: &str = "${asked}";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Plain,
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
            tool: None,
            model: Some(SCRIPTED.into()),
            tokens: Some(tokens),
            finish_reason: None,
        }
    }
}

impl Dialect {
    pub fn of(path: &str) -> Dialect {
        match path.trim_end_matches('/') {
            path if path.ends_with("/chat/completions") => Dialect::Chat,
            path if path.ends_with("/v1/complete") => Dialect::Diff,
            path if path.ends_with("/grade") => Dialect::Grade,
            _ => Dialect::Plain,
        }
    }

    /// The prompt in a request's body, or the body that was expected.
    pub fn prompt(self, body: &Value) -> Result<String, &'static str> {
        let field = |name: &str| body[name].as_str().map(str::to_owned);
        match self {
            Dialect::Plain => field("prompt").ok_or(r#"{"prompt": "..."}"#),
            Dialect::Grade => field("prompt").ok_or(r#"{"task_id": "...", "prompt": "..."}"#),
            Dialect::Diff => field("task").ok_or(r#"{"task": "...", "format": "unified_diff"}"#),
            Dialect::Chat => {
                chat::prompt(body).ok_or(r#"{"messages": [{"role": "user", "content": "..."}]}"#)
            }
        }
    }

    pub fn response(self, answer: &Answer) -> MockResponse {
        let Answer {
            text,
            tool,
            model,
            tokens,
            ..
        } = answer;
        let mut body = match self {
            Dialect::Plain => json!({"text": text}),
            Dialect::Chat => return MockResponse::json(200, chat::completion(answer)),
            Dialect::Grade => json!({"tool": tool, "answer": text, "provider_meta": {}}),
            Dialect::Diff => {
                let response = MockResponse::text(200, text);
                let name = model.as_deref().unwrap_or_default();
                return response.with("X-Model", &name.escape_default().to_string());
            }
        };
        let meta = if self == Dialect::Grade {
            &mut body["provider_meta"]
        } else {
            &mut body
        };
        meta["model"] = json!(model);
        if let Some(tokens) = tokens {
            meta["usage"] = json!({"total_tokens": tokens});
        }
        MockResponse::json(200, body)
    }
}

/// What `${asked}` stands for: the text of a call's last message, or its `prompt` or `task`.
pub fn asked(body: &Value) -> String {
    if let Some(last) = body["messages"].as_array().and_then(|all| all.last()) {
        return chat::texts_of(last).join("\n");
    }
    let text = body["prompt"].as_str().or(body["task"].as_str());
    text.unwrap_or_default().to_owned()
}
