//! `takehome endpoint`: the model for a laptop with no network.

mod answers;
mod cassette;
pub mod dialect;
pub mod journal;
pub mod script;
pub mod stub;

use crate::{Quit, args::Args, random::Random, text, wire::Message};
use answers::Answers;
use journal::Journal;
use script::Step;
use serde_json::json;
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use stub::Play;

struct Endpoint {
    answers: Answers,
    steps: Vec<Step>,
    played: AtomicUsize,
    access_log: Option<Journal>,
}

pub fn command(args: &Args) -> Result<u8, Quit> {
    if let Some(extra) = args.operands.first() {
        return Err(Quit::Usage(format!(
            "endpoint takes flags only, not {extra}"
        )));
    }
    let port: u16 = args.number("--port", 0..=65_535)?.unwrap_or(9099);
    let host = args.get("--host").unwrap_or("127.0.0.1");
    let endpoint = Endpoint::from(args).map_err(Quit::Usage)?;
    let unbound = |cause| Quit::Trouble(format!("cannot bind {host}:{port}: {cause}; see --port"));
    let listener = TcpListener::bind((host, port)).map_err(unbound)?;
    let address = listener.local_addr().map_err(unbound)?.to_string();
    let answers = text::safe(&endpoint.answers.describe());
    bounded::log("listening", json!({"addr": address, "answers": answers}));
    stub::serve(&listener, || true, |request| endpoint.handle(request));
    Ok(0)
}

impl Endpoint {
    fn from(args: &Args) -> Result<Endpoint, String> {
        Ok(Endpoint {
            steps: script::parse(args.get("--script").unwrap_or("ok"))?,
            answers: Answers::from(args)?,
            played: 0.into(),
            access_log: args.get("--access-log").map(Journal::open).transpose()?,
        })
    }

    fn handle(&self, request: &Message) -> Play {
        let id = format!("req-{}", Random::fresh().hex());
        let answer = || self.answers.answer(request, &id);
        let mut play = self
            .step_for(request)
            .play(request, answer)
            .unwrap_or_else(Play::Send);
        let status = play.reply().map(|reply| {
            reply.fields.push(("X-Request-Id", id.clone()));
            reply.status
        });
        let path = text::safe(request.path());
        let line =
            json!({"ts": bounded::timestamp(), "request_id": id, "path": path, "status": status});
        // An id that is not in the log would later look forged, so it is never issued.
        if let Some(Err(cause)) = self.access_log.as_ref().map(|log| log.append(&line)) {
            bounded::log("access_log_failed", json!({"cause": cause}));
            return Play::Send(script::error(500, "the access log cannot be written"));
        }
        bounded::log("request", line);
        play
    }

    /// A followed redirect, or a browser's look at the port, uses up no step.
    fn step_for(&self, request: &Message) -> Step {
        if request.path().starts_with(script::MOVED) || !request.first_line.starts_with("POST ") {
            return Step::Ok;
        }
        self.steps[self.played.fetch_add(1, Relaxed).min(self.steps.len() - 1)]
    }
}
