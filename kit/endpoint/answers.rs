//! Where an answer comes from: a script, a real model, or a recording of one.

use super::cassette::{self, Cassette};
use super::dialect::{Answer, Dialect};
use super::journal::Journal;
use super::{behaviour::MockResponse, script::error};
use crate::{http::HttpMessage, text};
use bounded::{Endpoint, Model, Secrets};
use std::time::{Duration, Instant};

/// A small model on a laptop can be this slow.
const UPSTREAM_BUDGET: Duration = Duration::from_secs(120);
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
    Scripted,
    Upstream(Box<Model>, Option<Journal>),
    Recorded(Cassette),
}

impl Answers {
    pub fn recorded_in(cassette: &str) -> Result<Answers, String> {
        Ok(Answers::Recorded(Cassette::load(cassette.as_ref())?))
    }

    /// With a `cassette`, each answer is added to it.
    pub fn from_model(url: &str, cassette: Option<&str>) -> Result<Answers, String> {
        let endpoint = Endpoint::new("--upstream", url, "FREE_API_KEY")?;
        let model = Model::from_env(endpoint, bounded::setting("FREE_MODEL")?)?;
        let recording = cassette.map(cassette::open).transpose()?;
        Ok(Answers::Upstream(Box::new(model), recording))
    }

    pub fn describe(&self) -> String {
        match self {
            Answers::Scripted => "scripted, not from a model".into(),
            Answers::Upstream(model, _) => format!("from the model at {}", model.endpoint.host()),
            Answers::Recorded(cassette) => format!("recorded from {}", cassette.models()),
        }
    }

    pub fn answer(&self, request: &HttpMessage, request_id: &str) -> Result<Answer, MockResponse> {
        let dialect = Dialect::of(request.path());
        let prompt = dialect.prompt(&request.json());
        let prompt = prompt.map_err(|shape| error(400, &format!("POST a body like {shape}")))?;
        match self {
            Answers::Scripted => Ok(scripted(dialect, &prompt)),
            Answers::Recorded(cassette) => {
                let prompt = secrets_of(request, Secrets::default()).redact(&prompt);
                cassette
                    .find(&prompt)
                    .ok_or(error(404, "this prompt was never recorded"))
            }
            Answers::Upstream(model, recording) => {
                let outcome = model.ask(&prompt, request_id, Instant::now() + UPSTREAM_BUDGET);
                let text = outcome
                    .text
                    .map_err(|cause| error(cause.code.0, &cause.message))?;
                let secrets = secrets_of(request, model.endpoint.secrets());
                let model = outcome.model.map(|name| secrets.redact(&name));
                let answer = Answer {
                    text: secrets.redact(&text),
                    tool: None,
                    model,
                    tokens: outcome.tokens,
                };
                if let Some(journal) = recording {
                    let line = cassette::line(&secrets.redact(&prompt), &answer);
                    journal.append(&line).map_err(|cause| error(500, &cause))?;
                }
                Ok(answer)
            }
        }
    }
}

/// Counts words as tokens, which is as much as a script can honestly claim.
pub fn scripted(dialect: Dialect, prompt: &str) -> Answer {
    let call = TOOL_SCRIPT
        .iter()
        .find(|call| text::mentions(prompt, &[call.0]));
    let (tool, text) = match (dialect, call) {
        (Dialect::Diff, _) => (None, include_str!("scripted.diff")),
        (Dialect::Grade, Some(&(_, tool, text))) => (Some(tool), text),
        (Dialect::Grade, None) => (None, "You are welcome."),
        _ => (None, "This answer is scripted. No model read the prompt."),
    };
    let words = prompt.split_whitespace().count() + text.split_whitespace().count();
    Answer {
        tool,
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
