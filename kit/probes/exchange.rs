//! One request to a server or one run of a command, and what came of it.

use crate::http::{Arrival, HttpMessage};
use crate::outcome::{CheckOutcome, expect};
use crate::process::Output;
use crate::text::clip;
use serde_json::Value;
use std::time::Duration;

pub struct Exchange {
    /// What we did, for a person.
    pub sent: String,
    pub reaction: Reaction,
    pub took: Duration,
    /// The exercise's `answer`.
    pub answer_pointer: Option<String>,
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

    /// Whether a whole response came, or the command ended by itself.
    pub fn has_ended(&self) -> bool {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.unfinished.is_none(),
            Reaction::Left | Reaction::NoResponse(_) => false,
            Reaction::Run(output) => output.status.is_some(),
        }
    }

    /// A response's body, or a command's stdout.
    pub fn body(&self) -> String {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.message.text(),
            Reaction::Left | Reaction::NoResponse(_) => String::new(),
            Reaction::Run(output) => output.stdout.clone(),
        }
    }

    /// `Null` when the body is not JSON.
    pub fn json(&self) -> Value {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.message.json(),
            _ => serde_json::from_str(&self.body()).unwrap_or_default(),
        }
    }

    /// `Null` when the body has nothing there.
    pub fn at(&self, pointer: &str) -> Value {
        self.json().pointer(pointer).cloned().unwrap_or_default()
    }

    /// What it presents as the model's text.
    pub fn answer(&self) -> String {
        match &self.answer_pointer {
            Some(pointer) => self.at(pointer).as_str().unwrap_or_default().to_owned(),
            None => self.body().trim_end_matches(['\r', '\n']).to_owned(),
        }
    }

    /// Where `answer` looks, for a person.
    pub fn answer_place(&self) -> &str {
        match &self.answer_pointer {
            Some(pointer) => pointer.trim_start_matches('/'),
            None => "stdout",
        }
    }

    /// A 2xx status, or exit 0.
    pub fn has_good_status(&self) -> bool {
        match &self.reaction {
            Reaction::Response(arrival) => arrival.message.status() / 100 == 2,
            Reaction::Left | Reaction::NoResponse(_) => false,
            Reaction::Run(output) => output.code() == Some(0),
        }
    }

    /// What a caller would take for a success. A field `ok` or `error` counts before the status.
    pub fn is_success(&self) -> bool {
        let json = self.json();
        json["ok"]
            .as_bool()
            .unwrap_or(self.has_good_status() && json["error"].is_null())
    }

    pub fn received(&self) -> String {
        match &self.reaction {
            Reaction::Response(Arrival {
                message,
                unfinished,
                ..
            }) => {
                let (status, body) = (message.status(), clip(message.text().trim(), 300));
                match unfinished {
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
        if self.response().is_some() && !self.has_ended() {
            self.reaction = Reaction::NoResponse(self.received());
        }
        self
    }

    pub fn expect(&self, holds: bool, expected: &str) -> CheckOutcome {
        expect(holds, &self.sent, expected, &self.received())
    }
}
