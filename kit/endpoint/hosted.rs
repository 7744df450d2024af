//! The endpoint that a person runs: the model for a laptop with no network.

use super::answers::Answers;
use super::behaviour::Behaviour;
use super::journal::Journal;
use super::script::{self, ScriptWord};
use super::sockets;
use crate::{http::HttpMessage, random::Random, text};
use serde_json::json;
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Of a path. A log that grew by megabytes a line could soon not be read back.
const MAX_LOGGED_CHARS: usize = 200;

pub struct HostedEndpoint {
    answers: Answers,
    script: Vec<ScriptWord>,
    posts: AtomicUsize,
    access_log: Option<Journal>,
}

impl HostedEndpoint {
    pub fn new(
        script: Vec<ScriptWord>,
        answers: Answers,
        access_log: Option<Journal>,
    ) -> HostedEndpoint {
        HostedEndpoint {
            answers,
            script,
            posts: 0.into(),
            access_log,
        }
    }

    /// Serves for ever.
    pub fn serve(self, listener: &TcpListener) {
        sockets::serve(listener, || true, move |request| self.handle(request));
    }

    fn handle(&self, request: &HttpMessage) -> Behaviour {
        let id = format!("req-{}", Random::fresh().hex());
        let answer = || self.answers.answer(request, &id);
        let behaviour = match self.answers.aside(request) {
            Some(response) => Err(response),
            None => self.word_for(request).behaviour(request, answer),
        };
        let mut behaviour = behaviour.unwrap_or_else(Behaviour::Send);
        let mut status = None;
        if let Some(response) = behaviour.response() {
            response.fields.push(("X-Request-Id".into(), id.clone()));
            status = Some(response.status);
        }
        let path = text::safe(&text::clip(request.path(), MAX_LOGGED_CHARS));
        let line =
            json!({"ts": bounded::timestamp(), "request_id": id, "path": path, "status": status});
        // An id that is not in the log would later look forged, so it is never issued.
        if let Some(Err(cause)) = self.access_log.as_ref().map(|log| log.append(&line)) {
            bounded::log("access_log_failed", json!({"cause": cause}));
            return Behaviour::Send(script::error(500, "the access log cannot be written"));
        }
        bounded::log("request", line);
        behaviour
    }

    /// A followed redirect, or a browser's look at the port, uses up no word of the script.
    fn word_for(&self, request: &HttpMessage) -> ScriptWord {
        if request.path().starts_with(script::MOVED) || !request.first_line.starts_with("POST ") {
            return ScriptWord::Ok;
        }
        let index = self.posts.fetch_add(1, Relaxed);
        self.script[index.min(self.script.len() - 1)]
    }
}
