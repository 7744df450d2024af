//! What a provider's "no" means: which error it is, what to do about it, and whether to try again.

use super::{mentions, wait};
use crate::error::{
    AUTH, Code, Error, QUOTA_EXHAUSTED, RATE_LIMITED, REDIRECT, Retry, UPSTREAM_ERROR,
};
use serde_json::Value;
use std::time::Duration;
use ureq::http::{HeaderMap, Response};

const SPENT: &str = "its quota is spent";
const SLOW_DOWN: &str = "send fewer requests";
const CHECK_KEY: &str = "check the API key";
const ASK_FOR_LESS: &str = "shorten the prompt, or lower MAX_TOKENS";

/// Words in a body that give a status another meaning than its usual one.
struct Rule {
    /// 200 stands for an error inside a 2xx reply that names no status.
    statuses: &'static [u16],
    /// One of these must be in the body, once that is in lower case with spaces for `-` and `_`.
    signs: &'static [&'static str],
    unless: &'static [&'static str],
    code: Code,
    advice: &'static str,
}

/// The first that fits is taken.
const RULES: [Rule; 8] = [
    // First, since such a body may quote the prompt, and that may hold any other sign.
    Rule {
        statuses: &[200, 400, 403, 422],
        signs: &[
            "moderation",
            "flagged",
            "content filter",
            "content policy",
            "guardrail",
        ],
        unless: &[],
        code: UPSTREAM_ERROR,
        advice: "its moderation flagged the prompt; reword it",
    },
    // "Quota" and "billing" alone prove nothing: limits by the minute use those words too.
    Rule {
        statuses: &[200, 400, 401, 403, 429],
        signs: &[
            "insufficient quota",
            "insufficient balance",
            "insufficient credit",
            "insufficient funds",
            "exceeded current quota",
            "credit balance",
            "out of credits",
            "spending limit",
            "billing hard limit",
            "billing not active",
            "余额不足",
        ],
        unless: &[],
        code: QUOTA_EXHAUSTED,
        advice: SPENT,
    },
    // A message that lists the limit by the minute too is about that one.
    Rule {
        statuses: &[200, 403, 429],
        signs: &[
            "per day",
            "perday",
            "daily",
            "weekly",
            "per month",
            "/ month",
            "monthly",
        ],
        unless: &["per minute"],
        code: QUOTA_EXHAUSTED,
        advice: SPENT,
    },
    Rule {
        statuses: &[200],
        signs: &["rate limit"],
        unless: &[],
        code: RATE_LIMITED,
        advice: SLOW_DOWN,
    },
    Rule {
        statuses: &[200, 400],
        signs: &[
            "api key invalid",
            "api key not valid",
            "api key expired",
            "invalid api key",
            "incorrect api key",
        ],
        unless: &[],
        code: AUTH,
        advice: CHECK_KEY,
    },
    Rule {
        statuses: &[400, 403],
        signs: &["unsupported country", "location is not supported"],
        unless: &[],
        code: UPSTREAM_ERROR,
        advice: "it does not serve this region",
    },
    // Before the next rule, since these name the field too, when only its value is wrong.
    Rule {
        statuses: &[200, 400, 422],
        signs: &[
            "too large",
            "too long",
            "less than",
            "context length",
            "context size",
            "maximum",
        ],
        unless: &[],
        code: UPSTREAM_ERROR,
        advice: ASK_FOR_LESS,
    },
    Rule {
        statuses: &[200, 400, 422],
        signs: &["max tokens", "max completion tokens"],
        unless: &[],
        code: UPSTREAM_ERROR,
        advice: "it takes either max_tokens or max_completion_tokens; change MAX_TOKENS_FIELD",
    },
];

/// Reads a response that is no 2xx. `now` is the time since the epoch.
pub fn read_refusal(response: &Response<Vec<u8>>, now: Duration) -> Error {
    let body = String::from_utf8_lossy(response.body());
    explain(response.status().as_u16(), response.headers(), &body, now)
}

/// Reads an error inside a 2xx reply, whose `code` may be the status that it stands for.
pub fn read_inner_error(error: &Value, headers: &HeaderMap, now: Duration) -> Error {
    let body = error.to_string();
    let code = error["code"].to_string();
    let status = match code.trim_matches('"').parse() {
        // Any other number is from the provider's own list.
        Ok(status @ 300..600) => status,
        _ if mentions(&body, &["overloaded", "server_error"]) => 503,
        _ => 200,
    };
    explain(status, headers, &body, now)
}

fn explain(status: u16, headers: &HeaderMap, body: &str, now: Duration) -> Error {
    let body = body.to_lowercase();
    let (code, advice) = meaning(status, &body);
    let mut error = code.because(format!("the endpoint refused ({status}): {advice}"));
    let is_throttled = code == RATE_LIMITED;
    if is_throttled || is_passing_trouble(status) {
        error.retry = Retry::After(wait::named_wait(headers, &body, is_throttled, now));
    }
    error
}

fn meaning(status: u16, body: &str) -> (Code, &'static str) {
    let words = body.replace(['-', '_'], " ");
    for rule in &RULES {
        let has_sign = mentions(&words, rule.signs) && !mentions(&words, rule.unless);
        if has_sign && rule.statuses.contains(&status) {
            return (rule.code, rule.advice);
        }
    }
    match status {
        300..=399 => (REDIRECT, "no redirect is followed, so set the final URL"),
        401 | 403 => (AUTH, CHECK_KEY),
        402 => (QUOTA_EXHAUSTED, SPENT),
        413 => (UPSTREAM_ERROR, ASK_FOR_LESS),
        429 => (RATE_LIMITED, SLOW_DOWN),
        _ if is_passing_trouble(status) => (UPSTREAM_ERROR, "try again later"),
        _ => (UPSTREAM_ERROR, "check the URL, the model and MAX_TOKENS"),
    }
}

fn is_passing_trouble(status: u16) -> bool {
    matches!(status, 408 | 500..600)
}
