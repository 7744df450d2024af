//! Where an answer comes from: a script, a real model, or a recording of one.

use super::cassette::{self, Cassette, Recording};
use super::dialect::{self, Answer, Dialect};
use super::journal::Journal;
use super::{behaviour::MockResponse, chat, routes, schema, script::error, tools};
use crate::{http::HttpMessage, text};
use bounded::{Endpoint, Model, Safe, Secrets};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// The name under which `/models` lists the script.
pub const SCRIPTED_ID: &str = "scripted";
const SCRIPTED_TEXT: &str = "This answer is scripted. No model read the prompt.";
/// A small model on a laptop can be this slow.
const UPSTREAM_BUDGET: Duration = Duration::from_secs(120);
const ONLY_TEXT: &str = "--upstream and --cassette carry only text, so no tool can be called; \
    send no tools, or start the endpoint without those flags";
/// A word in the prompt, the tool that it calls for, and the answer.
const TOOL_SCRIPT: [(&str, &str, &str); 5] = [
    (
        "weather",
        "get_weather",
        "It is 4 degrees and raining in Oslo.",
    ),
    ("times", "calculate", "17 times 23 is 391."),
    ("order", "find_order", "Order 8841 has shipped."),
    ("translate", "translate", "In French that is: bonjour."),
    ("timer", "set_timer", "The timer is set for 10 minutes."),
];

pub enum Answers {
    /// With the text that takes the place of the usual ones, if one was given.
    Scripted(Option<String>),
    Upstream {
        model: Box<Model>,
        name: Option<String>,
        recording: Option<Journal>,
    },
    Recorded(Cassette),
}

impl Answers {
    /// With a `cassette`, each answer is added to it.
    pub fn from_model(url: &str, cassette: Option<&str>) -> Result<Answers, String> {
        let name = bounded::setting("FREE_MODEL").map_err(|cause| cause.to_string())?;
        let model = Endpoint::new("--upstream", url, "FREE_API_KEY")
            .and_then(|endpoint| Model::from_env(endpoint, name.clone()))
            .map_err(|cause| cause.to_string())?;
        let recording = cassette.map(cassette::open).transpose()?;
        Ok(Answers::Upstream {
            model: Box::new(model),
            name,
            recording,
        })
    }

    pub fn describe(&self) -> String {
        match self {
            Answers::Scripted(_) => "scripted, not from a model".into(),
            Answers::Upstream { model, .. } => {
                format!("from the model at {}", model.endpoint.host())
            }
            Answers::Recorded(cassette) => {
                format!("recorded from {}", cassette.models().join(", "))
            }
        }
    }

    /// The response to a request that asks for no answer, and so meets no word of a script.
    pub fn aside(&self, request: &HttpMessage) -> Option<MockResponse> {
        let names = match self {
            Answers::Scripted(_) => vec![SCRIPTED_ID],
            Answers::Upstream { name, .. } => vec![name.as_deref().unwrap_or(chat::UNKNOWN_MODEL)],
            Answers::Recorded(cassette) => cassette.models(),
        };
        routes::models(request, &names).or_else(|| routes::foreign(request))
    }

    pub fn answer(
        &self,
        request: &HttpMessage,
        request_id: &str,
        candidate: Option<&str>,
    ) -> Result<Answer, MockResponse> {
        let dialect = Dialect::of(request.path());
        let body = request.json();
        let prompt = dialect.prompt(&body);
        let prompt = prompt.map_err(|shape| error(400, &format!("POST a body like {shape}")))?;
        let is_chat = dialect == Dialect::Chat;
        let asked_model = body["model"].as_str();
        match self {
            Answers::Scripted(text) => {
                let text = text
                    .as_ref()
                    .map(|text| filled(text, &dialect::asked(&body)));
                match text {
                    _ if is_chat => {
                        scripted_chat(&body, &prompt, text).map_err(|cause| error(400, &cause))
                    }
                    Some(text) => Ok(counted(&prompt, None, &text)),
                    None => Ok(scripted(dialect, &prompt)),
                }
            }
            _ if is_chat && tools::choose(&body) != Ok(None) => Err(error(400, ONLY_TEXT)),
            Answers::Recorded(cassette) => {
                let secrets = secrets_of(request, Secrets::default());
                let model = asked_model.map(|name| secrets.redact(name));
                let answer = cassette.play(&secrets.redact(&prompt), model.as_deref(), candidate);
                answer.ok_or(error(404, "this prompt was never recorded for this model"))
            }
            Answers::Upstream {
                model, recording, ..
            } => {
                let (id, _) = Safe::redacted(request_id, &Secrets::default(), usize::MAX);
                let outcome = model.ask(prompt.clone(), &id, Instant::now() + UPSTREAM_BUDGET);
                let text = outcome.text.map_err(|cause| {
                    let fields = cause.fields.into_json();
                    error(cause.code.0, fields["message"].as_str().unwrap_or_default())
                })?;
                let secrets = secrets_of(request, model.endpoint.secrets());
                let model = outcome.model.map(|name| secrets.redact(&name));
                let reason = Some(outcome.stop_reason).filter(|reason| !reason.is_empty());
                let answer = Answer {
                    text: secrets.redact(&text),
                    tool: None,
                    model,
                    tokens: outcome.tokens,
                    finish_reason: reason.map(|reason| secrets.redact(&reason)),
                };
                if let Some(journal) = recording {
                    let recorded = Recording {
                        prompt: secrets.redact(&prompt),
                        asked_model: asked_model.map(|name| secrets.redact(name)),
                        answer: answer.clone(),
                    };
                    let line = recorded.line();
                    journal.append(&line).map_err(|cause| error(500, &cause))?;
                }
                Ok(answer)
            }
        }
    }
}

pub fn scripted(dialect: Dialect, prompt: &str) -> Answer {
    let call = TOOL_SCRIPT
        .iter()
        .find(|call| text::mentions(prompt, &[call.0]));
    let (tool, text) = match (dialect, call) {
        (Dialect::Diff, _) => (None, include_str!("scripted.diff")),
        (Dialect::Grade, Some(&(_, tool, text))) => (Some(tool), text),
        (Dialect::Grade, None) => (None, "You are welcome."),
        _ => (None, SCRIPTED_TEXT),
    };
    counted(prompt, tool, text)
}

/// Puts in what was asked. A text that is a JSON object or array stays one.
fn filled(text: &str, asked: &str) -> String {
    if let Ok(Value::Object(_) | Value::Array(_)) = serde_json::from_str(text) {
        let quoted = json!(asked).to_string();
        return text.replace(dialect::ASKED, &quoted[1..quoted.len() - 1]);
    }
    text.replace(dialect::ASKED, asked)
}

/// A call of a tool, the `given` text, JSON in the format that was asked for, or the usual text.
fn scripted_chat(body: &Value, prompt: &str, given: Option<String>) -> Result<Answer, String> {
    if let Some(tool) = tools::choose(body)? {
        let arguments = schema::example(&tool["parameters"])?;
        return Ok(counted(
            prompt,
            tool["name"].as_str(),
            &arguments.to_string(),
        ));
    }
    if let Some(text) = given {
        return Ok(counted(prompt, None, &text));
    }
    let format = &body["response_format"];
    let text = match format["type"].as_str() {
        Some("json_schema") => schema::example(&format["json_schema"]["schema"])?.to_string(),
        Some("json_object") => json!({"text": SCRIPTED_TEXT}).to_string(),
        _ => SCRIPTED_TEXT.to_owned(),
    };
    Ok(counted(prompt, None, &text))
}

/// Counts words as tokens, which is as much as a script can honestly claim.
fn counted(prompt: &str, tool: Option<&str>, text: &str) -> Answer {
    let words = prompt.split_whitespace().count() + text.split_whitespace().count();
    Answer {
        tool: tool.map(str::to_owned),
        ..Answer::scripted(text, words as u64)
    }
}

/// Adds the caller's credentials, which a prompt or an answer might repeat.
fn secrets_of(request: &HttpMessage, mut secrets: Secrets) -> Secrets {
    let is_credential = |name: &str| text::mentions(name, &["authorization", "cookie", "key"]);
    let fields = request
        .fields
        .iter()
        .filter(|field| is_credential(&field.0));
    let query = request.target().split_once('?').map(|(_, query)| query);
    for pairs in fields.map(|field| field.1.as_str()).chain(query) {
        for pair in pairs.split([' ', ';', '&']) {
            secrets.add(pair);
            secrets.add(pair.split_once('=').unwrap_or_default().1);
        }
    }
    secrets.add(request.json()["api_key"].as_str().unwrap_or_default());
    secrets
}
