//! Where an answer comes from: a script, a real model, or a recording of one.

use super::cassette::{self, Cassette};
use super::dialect::{Answer, Dialect};
use super::journal::Journal;
use super::{script::error, stub::Reply};
use crate::{args::Args, text, wire::Message};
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
    pub fn from(args: &Args) -> Result<Answers, String> {
        match (
            args.get("--upstream"),
            args.get("--record"),
            args.get("--cassette"),
        ) {
            (None, None, None) => Ok(Answers::Scripted),
            (None, None, Some(path)) => Ok(Answers::Recorded(Cassette::load(path.as_ref())?)),
            (Some(url), record, None) => {
                let endpoint = Endpoint::new("--upstream", url, "FREE_API_KEY")?;
                let model = Model::from_env(endpoint, bounded::setting("FREE_MODEL")?)?;
                Ok(Answers::Upstream(
                    Box::new(model),
                    record.map(cassette::open).transpose()?,
                ))
            }
            (None, Some(_), None) => {
                Err("--record needs --upstream: only a model is recorded".into())
            }
            _ => Err("--cassette plays back, so it takes no --upstream or --record".into()),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Answers::Scripted => "scripted, not from a model".into(),
            Answers::Upstream(model, _) => format!("from the model at {}", model.endpoint.host()),
            Answers::Recorded(cassette) => format!("recorded from {}", cassette.models()),
        }
    }

    pub fn answer(&self, request: &Message, request_id: &str) -> Result<Answer, Reply> {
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
fn scripted(dialect: Dialect, prompt: &str) -> Answer {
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
fn secrets_of(request: &Message, mut secrets: Secrets) -> Secrets {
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
