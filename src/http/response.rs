//! A JSON response, and its bytes on the wire.

use crate::clock;
use crate::error::{BUSY, Error};
use serde_json::{Value, json};
use ureq::http::StatusCode;

/// How every response starts, whatever its status.
pub const FIRST_BYTES: &str = "HTTP/1.1 ";

/// What a handler answers.
pub struct Response {
    pub status: u16,
    pub body: Value,
    /// Further header lines, each with its CRLF.
    fields: String,
}

impl Response {
    pub fn new(status: u16, body: Value) -> Response {
        Response {
            status,
            body,
            fields: String::new(),
        }
    }

    pub(super) fn with(mut self, name: &str, value: &str) -> Response {
        self.fields.extend([name, ": ", value, "\r\n"]);
        self
    }

    /// Head and body in one buffer: two writes can lose 40 ms to Nagle's algorithm.
    pub(super) fn into_bytes(self, with_body: bool) -> Vec<u8> {
        let body = format!("{}\n", self.body);
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let response = self
            .with("Date", &clock::http_date(clock::now().as_secs()))
            .with("Content-Type", "application/json")
            .with("Content-Length", &body.len().to_string())
            .with("Connection", "close");
        let body = if with_body { &body } else { "" };
        format!("{FIRST_BYTES}{status}\r\n{}\r\n{body}", response.fields).into_bytes()
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Response {
        let body = json!({"ok": false, "error": error.code.1, "message": error.message});
        let response = Response::new(error.code.0, body);
        if error.code == BUSY {
            return response.with("Retry-After", "1");
        }
        response
    }
}
