//! One request to a server or one run of a command, and what came of it.

use super::Trial;
use crate::http::{Arrival, HttpMessage, HttpRequest, Leave};
use crate::outcome::{CheckOutcome, expect, needed};
use crate::process::Output;
use crate::text::{clip, joined};
use serde_json::Value;
use std::net::{SocketAddr, TcpStream};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};
use std::{collections::BTreeMap, io, thread};

/// For a crowd to connect. A server with a short backlog takes more only once some have sent.
const GATHERING_TIME: Duration = Duration::from_secs(1);
/// ENFILE and EMFILE, on Linux and macOS alike.
const NO_DESCRIPTOR: [Option<i32>; 2] = [Some(23), Some(24)];

pub struct Exchange {
    /// What we did, for a person.
    pub sent: String,
    pub reaction: Reaction,
    pub took: Duration,
}

pub enum Reaction {
    Response(Arrival),
    /// We left, as we meant to, before a response began.
    Left,
    /// Why none came.
    NoResponse(String),
    Run(Output),
}

impl Exchange {
    pub fn response(&self) -> Option<&HttpMessage> {
        match &self.reaction {
            Reaction::Response(arrival) => Some(&arrival.message),
            _ => None,
        }
    }

    pub fn output(&self) -> Option<&Output> {
        match &self.reaction {
            Reaction::Run(output) => Some(output),
            _ => None,
        }
    }

    pub fn status(&self) -> Option<u16> {
        self.response().map(HttpMessage::status)
    }

    pub fn exit_code(&self) -> Option<i32> {
        self.output()?.code()
    }

    /// Whether a whole response came, or the command ended by itself.
    pub fn has_ended(&self) -> bool {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.unfinished.is_none(),
            Reaction::Left | Reaction::NoResponse(_) => false,
            Reaction::Run(output) => output.status.is_some(),
        }
    }

    pub fn is_unfinished(&self) -> bool {
        self.response().is_some() && !self.has_ended()
    }

    /// A response's body, or a command's stdout.
    pub fn body(&self) -> String {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.message.text(),
            Reaction::Left | Reaction::NoResponse(_) => String::new(),
            Reaction::Run(output) => output.stdout.clone(),
        }
    }

    /// `Null` when the body is not JSON, or has nothing there.
    pub fn at(&self, pointer: &str) -> Value {
        let json = match self.response() {
            Some(response) => response.json(),
            None => serde_json::from_str(&self.body()).unwrap_or_default(),
        };
        json.pointer(pointer).cloned().unwrap_or_default()
    }

    /// What it presents as the model's text.
    pub fn answer(&self, trial: &Trial) -> String {
        match &trial.exercise.answer {
            Some(pointer) => self.at(pointer).as_str().unwrap_or_default().to_owned(),
            None => self.body().trim_end_matches(['\r', '\n']).to_owned(),
        }
    }

    pub fn has_good_status(&self) -> bool {
        matches!(self.status(), Some(200..300)) || self.exit_code() == Some(0)
    }

    /// What a caller would take for a success. A field `ok` or `error` counts before the status.
    pub fn is_success(&self) -> bool {
        match self.at("/ok") {
            Value::Bool(is_ok) => is_ok,
            _ => self.has_good_status() && self.at("/error").is_null(),
        }
    }

    pub fn received(&self) -> String {
        match &self.reaction {
            Reaction::Response(arrival) => {
                let status = arrival.message.status();
                let body = clip(self.body().trim(), 300);
                match &arrival.unfinished {
                    None => format!("{status} {body}"),
                    Some(cause) => format!("a response that {cause}: {status} {body}"),
                }
            }
            Reaction::Left => "no response before we left".into(),
            Reaction::NoResponse(cause) => cause.clone(),
            Reaction::Run(output) => output.summary(),
        }
    }

    /// For a probe, to which a response that did not end is none.
    pub fn if_whole(mut self) -> Exchange {
        if self.is_unfinished() {
            self.reaction = Reaction::NoResponse(self.received());
        }
        self
    }

    pub fn expect(&self, holds: bool, expected: &str) -> CheckOutcome {
        expect(holds, &self.sent, expected, &self.received())
    }

    pub fn needs_success(&self) -> CheckOutcome {
        needed(self.expect(self.is_success(), "a success"))
    }
}

/// As in "8 got status 200 and 2 got no answer within 5 s".
pub fn tally(exchanges: &[Exchange]) -> String {
    let mut counts = BTreeMap::new();
    for exchange in exchanges {
        let kind = match exchange.status() {
            Some(status) => format!("status {status}"),
            None => exchange.received(),
        };
        *counts.entry(kind).or_insert(0) += 1;
    }
    let each = counts.iter().map(|(kind, n)| format!("{n} got {kind}"));
    joined(each, " and ")
}

/// Each is sent when all have connected. An error is a shortage of our own.
pub fn send_at_once(requests: &[HttpRequest], address: SocketAddr) -> io::Result<Vec<Exchange>> {
    let (missing, all_here) = (Mutex::new(requests.len()), Condvar::new());
    let go_at = Instant::now() + GATHERING_TIME;
    let user = |request: &HttpRequest| {
        let stream = request.connect(address);
        let mut count = missing.lock().expect("no panic");
        *count -= 1;
        if *count == 0 {
            all_here.notify_all();
        }
        drop(all_here.wait_timeout_while(count, go_at - Instant::now(), |count| *count > 0));
        match stream {
            Err(cause) if NO_DESCRIPTOR.contains(&cause.raw_os_error()) => Err(cause),
            stream => Ok(send_on(stream, request, address)),
        }
    };
    thread::scope(|scope| {
        let mut users = Vec::new();
        for request in requests {
            users.push(thread::Builder::new().spawn_scoped(scope, || user(request))?);
        }
        let ended = users.into_iter().map(|user| user.join().expect("no panic"));
        ended.collect()
    })
}

/// To the server as it is, from any thread.
pub fn send(request: &HttpRequest, address: SocketAddr) -> Exchange {
    send_on(request.connect(address), request, address).if_whole()
}

fn send_on(stream: io::Result<TcpStream>, request: &HttpRequest, address: SocketAddr) -> Exchange {
    let start = Instant::now();
    let was_accepted = !matches!(&stream, Err(cause) if cause.kind() == io::ErrorKind::TimedOut);
    let arrival = request.send_on(stream, address);
    let took = match was_accepted {
        true => start.elapsed(),
        false => request.patience,
    };
    let reaction = match (arrival, request.leave) {
        (Ok(arrival), _) => Reaction::Response(arrival),
        (Err(_), Some(Leave::After(time))) if took >= time => Reaction::Left,
        (Err(_), Some(Leave::AfterEvents(_))) if took >= request.patience => Reaction::Left,
        (Err(cause), _) => Reaction::NoResponse(cause),
    };
    Exchange {
        sent: request.describe(),
        reaction,
        took,
    }
}
