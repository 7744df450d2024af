//! Every way in which a request can fail, by name.
//!
//! A message is our own wording. It never quotes a client, a provider or a URL's path or query,
//! so an error is safe to log, to store and to send.

use std::time::Duration;

/// An HTTP status and the name that goes into the reply's `error` field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Code(pub u16, pub &'static str);

pub const BAD_REQUEST: Code = Code(400, "bad_request");
pub const BAD_JSON: Code = Code(400, "bad_json");
pub const PROMPT_REQUIRED: Code = Code(400, "prompt_required");
pub const NOT_FOUND: Code = Code(404, "not_found");
pub const METHOD_NOT_ALLOWED: Code = Code(405, "method_not_allowed");
pub const REQUEST_TIMEOUT: Code = Code(408, "request_timeout");
pub const BODY_TOO_LARGE: Code = Code(413, "too_large");
pub const HEAD_TOO_LARGE: Code = Code(431, "too_large");
pub const INTERNAL: Code = Code(500, "internal");
/// No connection to the endpoint could be made.
pub const UNREACHABLE: Code = Code(502, "upstream_unreachable");
pub const AUTH: Code = Code(502, "upstream_auth");
pub const UPSTREAM_ERROR: Code = Code(502, "upstream_error");
pub const REDIRECT: Code = Code(502, "upstream_redirect");
pub const BAD_REPLY: Code = Code(502, "upstream_bad_reply");
pub const EMPTY: Code = Code(502, "upstream_empty");
pub const RATE_LIMITED: Code = Code(502, "rate_limited");
pub const QUOTA_EXHAUSTED: Code = Code(502, "quota_exhausted");
/// This process has no room for the request, or no descriptor for its call.
pub const BUSY: Code = Code(503, "busy");
pub const BUDGET_EXHAUSTED: Code = Code(504, "budget_exhausted");
/// One call to the endpoint ran out of time.
pub const TIMEOUT: Code = Code(504, "upstream_timeout");

/// A named failure, with a message that says what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub(crate) retry: Retry,
}

/// Whether another call to the endpoint may succeed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    Never,
    /// The endpoint is well, and only the connection that we reused had been closed.
    AtOnce,
    /// After the wait that the provider named, if any, and then our own backoff.
    After(Duration),
}

impl Code {
    /// An error with this code.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error {
            code: self,
            message: message.into(),
            retry: Retry::Never,
        }
    }
}

impl Error {
    /// Marks the error as one that may pass, so that another call is worth making.
    pub(crate) fn temporary(mut self) -> Error {
        self.retry = Retry::After(Duration::ZERO);
        self
    }

    pub(crate) fn cut_off() -> Error {
        BAD_REPLY
            .because("the reply was cut off; try again")
            .temporary()
    }
}
