//! Constraint 2. A line of the log, an error's message and a receipt are made of `Safe` values
//! alone, and this file has every way to make one. Only `redacted` takes text that is not ours.

use crate::{Secrets, clock};
use serde_json::Value;
use std::io::{self, Write};
use std::{fmt, net::SocketAddr, panic};
use ureq::http::Uri;

/// A value that holds no secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Safe(Value);

/// Text from our own source.
impl From<&'static str> for Safe {
    fn from(text: &'static str) -> Safe {
        Safe(text.into())
    }
}

/// The system's words for an error's number or kind, and never a text that the error carries.
impl From<io::Error> for Safe {
    fn from(error: io::Error) -> Safe {
        match error.raw_os_error() {
            Some(number) => Safe(io::Error::from_raw_os_error(number).to_string().into()),
            None => Safe(error.kind().to_string().into()),
        }
    }
}

impl<T: Into<Safe>> From<Option<T>> for Safe {
    fn from(value: Option<T>) -> Safe {
        value.map_or(Safe(Value::Null), T::into)
    }
}

impl Safe {
    pub fn number(number: impl TryInto<u64>) -> Safe {
        Safe(number.try_into().ok().into())
    }

    pub fn flag(flag: bool) -> Safe {
        Safe(flag.into())
    }

    pub fn hex(number: u64) -> Safe {
        Safe(format!("{number:016x}").into())
    }

    pub fn timestamp() -> Safe {
        Safe(clock::timestamp().into())
    }

    pub fn address(address: SocketAddr) -> Safe {
        Safe(address.to_string().into())
    }

    /// A URL's host and port, and nothing else of it.
    pub fn host(uri: &Uri) -> Safe {
        let host = uri.host().unwrap_or_default();
        match uri.port_u16() {
            Some(port) => Safe(format!("{host}:{port}").into()),
            None => Safe(host.into()),
        }
    }

    /// The one way in for a peer's text. Returns its first `max_chars`, and whether there was more.
    /// Redaction comes first, since a secret that straddles the cut would not be recognised.
    pub fn redacted(text: &str, secrets: &Secrets, max_chars: usize) -> (Safe, bool) {
        let whole = secrets.redact(text);
        let start: String = whole.chars().take(max_chars).collect();
        let is_cut = start.len() < whole.len();
        (Safe(start.into()), is_cut)
    }

    /// Puts `part` in the place of the first `{}`.
    pub fn fill(self, part: impl Into<Safe>) -> Safe {
        let part = part.into().to_string();
        Safe(self.to_string().replacen("{}", &part, 1).into())
    }
}

impl fmt::Display for Safe {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Value::String(text) => text.fmt(out),
            other => other.fmt(out),
        }
    }
}

/// A JSON object of `Safe` values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(serde_json::Map<String, Value>);

impl Fields {
    pub fn with(mut self, name: &'static str, value: impl Into<Safe>) -> Fields {
        self.0.insert(name.to_owned(), value.into().0);
        self
    }

    pub fn into_json(self) -> Value {
        Value::Object(self.0)
    }

    /// Writes a line of the log. Nothing else in the service writes to stderr.
    pub fn log(self, event: &'static str) {
        let line = self.with("ts", Safe::timestamp()).with("event", event);
        // A closed stderr costs the line and must not cost the request.
        let _ = io::stderr().write_all(format!("{}\n", line.into_json()).as_bytes());
    }
}

/// A panic's message may quote the text that caused it, so only its place in the source is logged.
pub fn log_panic(panic: &panic::PanicHookInfo) {
    let place = panic.location().map(|place| Safe(place.to_string().into()));
    Fields::default().with("at", place).log("panic");
}
