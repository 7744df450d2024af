//! One call for one task, in the packet's dialect or as an OpenAI-style tool call. No retry.

use crate::fixtures::Task;
use crate::text_file::{decode, read_text};
use bounded::Endpoint;
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Caller {
    endpoint: Endpoint,
    /// With `--tools`: every field of a chat request but its messages.
    chat: Option<Value>,
}

pub struct Call {
    /// `{"tool", "answer", "provider_meta"}`, or why there is none.
    pub reply: Result<Value, String>,
    pub took: Duration,
}

impl Caller {
    pub fn new(url: Option<&str>, tools: Option<&str>) -> Result<Caller, String> {
        let url = url.map(str::to_owned).or(setting("EVAL_ENDPOINT")?);
        let url = url.ok_or("give --endpoint URL, or set EVAL_ENDPOINT")?;
        let endpoint = Endpoint::new("the endpoint", &url, "EVAL_API_KEY")
            .map_err(|cause| cause.to_string())?;
        Ok(match tools.map(chat_fields).transpose()? {
            None => Caller {
                endpoint,
                chat: None,
            },
            chat => Caller {
                endpoint: endpoint.ending_in("/chat/completions"),
                chat,
            },
        })
    }

    pub fn ask(&self, task: &Task) -> Call {
        let mut body = json!({"task_id": task.id, "prompt": task.prompt});
        if let Some(fields) = &self.chat {
            body = fields.clone();
            body["messages"] = json!([{"role": "user", "content": task.prompt}]);
        }
        let start = Instant::now();
        let response = self.endpoint.post(&body.to_string(), TIMEOUT, false);
        let took = start.elapsed();
        let reply = match response {
            Ok(response) if response.status().is_success() => self.read(response.body()),
            Ok(response) => Err(format!("http_{}", response.status().as_u16())),
            Err(error) => Err(error.code.1.into()),
        };
        Call { reply, took }
    }

    fn read(&self, body: &[u8]) -> Result<Value, String> {
        let text = self.endpoint.secrets().redact(&decode(body));
        let body: Value = serde_json::from_str(&text).map_err(|_| "not_json")?;
        let message = &body["choices"][0]["message"];
        if !body.is_object()
            || !body["error"].is_null()
            || (self.chat.is_some() && !message.is_object())
        {
            return Err("not_an_answer".into());
        }
        if self.chat.is_none() {
            return Ok(body);
        }
        // A model that calls a tool says no more, so its arguments stand for the answer.
        let function = &message["tool_calls"][0]["function"];
        let answer = function.get("arguments").unwrap_or(&message["content"]);
        let meta = json!({"model": body["model"], "usage": body["usage"]});
        Ok(json!({"tool": function["name"], "answer": answer, "provider_meta": meta}))
    }
}

fn setting(name: &'static str) -> Result<Option<String>, String> {
    bounded::setting(name).map_err(|cause| cause.to_string())
}

fn chat_fields(path: &str) -> Result<Value, String> {
    let file = serde_json::from_str(&read_text(path.as_ref(), 1)?);
    let mut fields = json!({"temperature": 0, "max_tokens": 256, "stream": false});
    if let Some(model) = setting("EVAL_MODEL")? {
        fields["model"] = model.into();
    }
    match file.map_err(|cause| format!("{path} is not JSON: {cause}"))? {
        Value::Object(given) => given
            .into_iter()
            .for_each(|(name, value)| fields[name] = value),
        tools => fields["tools"] = tools,
    }
    if fields["tools"].is_array() {
        Ok(fields)
    } else {
        Err(format!("{path} holds no array of tools"))
    }
}
