//! Every way in which a request can fail, by name.

use crate::{Fields, Safe};
use std::time::Duration;

/// An HTTP status, and the name that goes into the response's `error` field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Code(pub u16, pub &'static str);

pub const BAD_REQUEST: Code = Code(400, "bad_request");
pub const BAD_JSON: Code = Code(400, "bad_json");
pub const PROMPT_REQUIRED: Code = Code(400, "prompt_required");
pub const NOT_FOUND: Code = Code(404, "not_found");
pub const METHOD_NOT_ALLOWED: Code = Code(405, "method_not_allowed");
pub const REQUEST_TIMEOUT: Code = Code(408, "request_timeout");
pub const TOO_LARGE: Code = Code(413, "too_large");
pub const HEAD_TOO_LARGE: Code = Code(431, "too_large");
pub const INTERNAL: Code = Code(500, "internal");
pub const RECEIPT_FAILED: Code = Code(500, "receipt_failed");
pub const UNREACHABLE: Code = Code(502, "upstream_unreachable");
pub const AUTH: Code = Code(502, "upstream_auth");
pub const UPSTREAM_ERROR: Code = Code(502, "upstream_error");
pub const REDIRECT: Code = Code(502, "upstream_redirect");
pub const BAD_REPLY: Code = Code(502, "upstream_bad_reply");
pub const EMPTY: Code = Code(502, "upstream_empty");
pub const RATE_LIMITED: Code = Code(502, "rate_limited");
pub const QUOTA_EXHAUSTED: Code = Code(502, "quota_exhausted");
pub const BUSY: Code = Code(503, "busy");
pub const BUDGET_EXHAUSTED: Code = Code(504, "budget_exhausted");
pub const TIMEOUT: Code = Code(504, "upstream_timeout");

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    /// `error`, which is the name, and `message`, which says what to do about it.
    pub fields: Fields,
    /// The least wait before another call, if one may succeed.
    pub retry_after: Option<Duration>,
}

impl Code {
    pub fn because(self, message: impl Into<Safe>) -> Error {
        let fields = Fields::default().with("error", self.1);
        Error {
            code: self,
            fields: fields.with("message", message),
            retry_after: None,
        }
    }

    /// An error that may pass, so that another call is worth making.
    pub(crate) fn for_now(self, message: &'static str) -> Error {
        let mut error = self.because(message);
        error.retry_after = Some(Duration::ZERO);
        error
    }
}

pub fn cut_off() -> Error {
    BAD_REPLY.for_now("the reply was cut off; try again")
}
