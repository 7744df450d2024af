//! The endpoint that a person runs: the model for a laptop with no network, or for a cohort.

use super::answers::Answers;
use super::behaviour::{Behaviour, MockResponse};
use super::journal::Journal;
use super::script::{self, ScriptWord};
use super::{access_log, sockets, tokens};
use crate::{http::HttpMessage, random::Random, text};
use bounded::Secrets;
use serde_json::json;
use std::collections::HashMap;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

pub struct HostedEndpoint {
    answers: Answers,
    script: Vec<ScriptWord>,
    pace: Pace,
    /// How many words of the script each candidate has used. With no tokens, all callers are one.
    words_used: Mutex<HashMap<Option<String>, usize>>,
    access_log: Option<Journal>,
    /// It is read for each request, so that a token can be added or removed with no restart.
    token_file: Option<PathBuf>,
}

/// How slowly the steps of the script are played.
pub struct Pace {
    /// Before each reply.
    pub delay: Duration,
    /// Before each piece of a streamed text.
    pub piece_delay: Duration,
}

impl HostedEndpoint {
    pub fn new(
        script: Vec<ScriptWord>,
        pace: Pace,
        answers: Answers,
        access_log: Option<Journal>,
        token_file: Option<PathBuf>,
    ) -> HostedEndpoint {
        HostedEndpoint {
            answers,
            script,
            pace,
            words_used: Mutex::default(),
            access_log,
            token_file,
        }
    }

    /// Serves for ever.
    pub fn serve(self, listener: &TcpListener) {
        sockets::serve(listener, || true, move |request, _| self.handle(request));
    }

    fn handle(&self, request: &HttpMessage) -> Behaviour {
        let id = format!("req-{}", Random::fresh().hex());
        let mut secrets = Secrets::default();
        secrets.add(tokens::presented(request).unwrap_or_default());
        let admitted = self.admit(request, &mut secrets);
        let candidate = admitted.clone().unwrap_or_default();
        let behaviour = admitted.and_then(|candidate| match self.answers.aside(request) {
            Some(response) => Err(response),
            None => self.take_step(request, &id, candidate),
        });
        let mut behaviour = behaviour.unwrap_or_else(Behaviour::Send);
        if let Some(response) = behaviour.response() {
            response.fields.push(("X-Request-Id".into(), id.clone()));
        }
        let line = access_log::line(&id, candidate.as_deref(), request, &mut behaviour, &secrets);
        // An id that is not in the log would later look forged, so it is never issued.
        if let Some(Err(cause)) = self.access_log.as_ref().map(|log| log.append(&line)) {
            text::log("access_log_failed", json!({"cause": cause}));
            return Behaviour::Send(script::error(500, "the access log cannot be written"));
        }
        text::log("request", line);
        behaviour
    }

    fn take_step(
        &self,
        request: &HttpMessage,
        id: &str,
        candidate: Option<String>,
    ) -> Result<Behaviour, MockResponse> {
        let word = self.word_for(request, candidate.clone());
        let answer = || self.answers.answer(request, id, candidate.as_deref());
        let mut behaviour = word.behaviour(request, self.pace.piece_delay, answer)?;
        if let Some(response) = behaviour.response() {
            response.delivery.delay = self.pace.delay;
        }
        Ok(behaviour)
    }

    /// Returns the caller's name, if we ask for tokens. Adds every token to `secrets`.
    fn admit(
        &self,
        request: &HttpMessage,
        secrets: &mut Secrets,
    ) -> Result<Option<String>, MockResponse> {
        let Some(path) = &self.token_file else {
            return Ok(None);
        };
        let known = tokens::load(path).map_err(|cause| {
            text::log("tokens_unreadable", json!({"cause": text::safe(&cause)}));
            script::error(500, "the server cannot read its tokens")
        })?;
        for token in &known.entries {
            secrets.add(&token.secret);
        }
        match tokens::holder(&known.entries, request) {
            Some(candidate) => Ok(Some(candidate.to_owned())),
            None => {
                let words = "send the token that you were given, as Authorization: Bearer TOKEN";
                Err(script::error(401, words).with("WWW-Authenticate", "Bearer"))
            }
        }
    }

    /// A followed redirect, or a browser's look at the port, uses up no word of the script.
    fn word_for(&self, request: &HttpMessage, candidate: Option<String>) -> ScriptWord {
        if request.path().starts_with(script::MOVED) || !request.first_line.starts_with("POST ") {
            return ScriptWord::Ok;
        }
        let mut words_used = self.words_used.lock().expect("no panic");
        let used = words_used.entry(candidate).or_default();
        *used = self.script.len().min(*used + 1);
        self.script[*used - 1]
    }
}
