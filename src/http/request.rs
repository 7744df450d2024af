//! A whole request, as a handler gets it.

use super::head::Head;
use crate::error::{BAD_JSON, BODY_TOO_LARGE, Error};
use crate::json;
use serde_json::Value;
use std::{fmt::Display, time::Instant};

/// A whole request, as a handler gets it.
pub struct Request {
    /// Ours, never the client's. The reply carries it as `X-Request-Id`.
    pub id: String,
    pub accepted: Instant,
    /// When the budget is spent.
    pub deadline: Instant,
    pub(crate) head: Head,
    pub(crate) body: Vec<u8>,
}

impl Request {
    /// The body as JSON, whatever its content type says.
    pub fn json(&self) -> Result<Value, Error> {
        let text = str::from_utf8(&self.body).map_err(bad_json)?;
        if !json::is_within_limits(text) {
            return Err(BODY_TOO_LARGE.because(format!("keep the body within {}", json::LIMITS)));
        }
        serde_json::from_str(&json::mend(text)).map_err(bad_json)
    }
}

/// Neither kind of cause quotes the body: each gives a position.
fn bad_json(cause: impl Display) -> Error {
    BAD_JSON.because(format!("send the body as JSON in UTF-8: {cause}"))
}
