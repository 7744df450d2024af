//! What a provider's "no" means, and when to try again. That is decided by the status, the headers
//! and the fields that we know by name. The provider's message is never searched.

use crate::error::{AUTH, Error, QUOTA_EXHAUSTED, RATE_LIMITED, REDIRECT, UPSTREAM_ERROR};
use crate::{Safe, clock};
use serde_json::Value;
use std::time::Duration;
use ureq::http::Response;

/// `error` is the body of a refusal, or the error inside a 2xx reply.
pub fn explain(reply: &Response<Vec<u8>>, error: &Value, now: Duration) -> Error {
    let mut facts = Facts(Vec::new());
    for (name, value) in reply.headers() {
        facts.add(name.as_str(), &value.to_str().unwrap_or_default().into());
    }
    facts.add("error", error);
    let status = reply.status().as_u16();
    let meaning = facts.status_meant(status);
    let (code, advice) = match meaning {
        200..=299 => (UPSTREAM_ERROR, "its reply reports an error"),
        300..=399 => (REDIRECT, "no redirect is followed, so set the final URL"),
        401 => (AUTH, "check the API key"),
        402 => (QUOTA_EXHAUSTED, "its quota is spent"),
        403 => (AUTH, "it may be the API key, the region or the prompt"),
        413 => (UPSTREAM_ERROR, "shorten the prompt, or lower MAX_TOKENS"),
        422 => (UPSTREAM_ERROR, "check the model and MAX_TOKENS_FIELD"),
        429 => (RATE_LIMITED, "a limit on its use is reached"),
        451 => (UPSTREAM_ERROR, "its rules forbid this prompt or region"),
        408 | 500.. => (UPSTREAM_ERROR, "try again later"),
        _ => (UPSTREAM_ERROR, "check the URL, the model and MAX_TOKENS"),
    };
    let message = Safe::from("the endpoint refused ({}): {}").fill(Safe::number(status));
    let mut error = code.because(message.fill(advice));
    if matches!(meaning, 408 | 429 | 500..) {
        let seconds = facts.wait(meaning, now).unwrap_or(0.0).max(0.0);
        error.retry_after = Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    error
}

/// The headers, and then the error's fields at any depth. Names are in lower case.
struct Facts(Vec<(String, String)>);

impl Facts {
    fn add(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|field| self.add(field.0, field.1)),
            Value::Array(items) => items.iter().for_each(|item| self.add("", item)),
            Value::String(text) => self.0.push((name.to_lowercase(), text.clone())),
            other => self.0.push((name.to_lowercase(), other.to_string())),
        }
    }

    fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|fact| fact.0 == name)?;
        Some(value)
    }

    /// Providers use one status for several things. This is the one that says what happened.
    fn status_meant(&self, mut status: u16) -> u16 {
        for (name, value) in &self.0 {
            // Gemini sends a short `retryDelay` even then, and only the quota's id tells.
            if name == "quotaid" && value.contains("PerDay") {
                return 402;
            }
            if !matches!(name.as_str(), "code" | "type" | "status" | "reason") {
                continue;
            }
            let code = value.to_lowercase();
            if let Some(exact) = exact_status(&code) {
                return exact;
            }
            if status < 300 {
                status = general_status(&code).unwrap_or(status);
            }
        }
        status
    }

    /// In seconds.
    fn wait(&self, status: u16, now: Duration) -> Option<f64> {
        for name in ["retry-after-ms", "x-ms-retry-after-ms"] {
            if let Some(millis) = self.seconds_in(name, now) {
                return Some(millis / 1000.0);
            }
        }
        for name in ["retry-after", "retry_after", "retrydelay"] {
            if let Some(seconds) = self.seconds_in(name, now) {
                return Some(seconds);
            }
        }
        // These come with every reply, and mean a wait only for a limit that has been reached.
        for limit in ["", "-requests", "-tokens"] {
            let remaining = self.get(&format!("x-ratelimit-remaining{limit}"));
            let reset = self.seconds_in(&format!("x-ratelimit-reset{limit}"), now);
            if status == 429 && matches!(remaining, None | Some("0")) && reset.is_some() {
                return reset;
            }
        }
        None
    }

    /// A length of time, or the time until a moment by the provider's own clock.
    fn seconds_in(&self, name: &str, now: Duration) -> Option<f64> {
        let text = self.get(name)?;
        // Nobody asks for a wait of thirty years, so a number that large is a moment.
        let moment = match clock::parse_seconds(text) {
            Some(millis @ 1e12..) => millis / 1000.0,
            Some(seconds @ 1e9..) => seconds,
            Some(seconds) => return Some(seconds),
            None => clock::parse_http_date(text)? as f64,
        };
        let their_now = self.get("date").and_then(clock::parse_http_date);
        Some(moment - their_now.unwrap_or(now.as_secs()) as f64)
    }
}

/// Codes that say more than the status that they come with.
fn exact_status(code: &str) -> Option<u16> {
    match code {
        "api_key_invalid" | "authentication_error" | "invalid_api_key" => Some(401),
        "billing_hard_limit_reached" | "billing_not_active" | "insufficient_quota" => Some(402),
        "exceeded_current_quota_error" | "usage_limit_reached" => Some(402),
        "context_length_exceeded" | "exceed_context_size_error" => Some(413),
        "extra_forbidden" | "unsupported_parameter" => Some(422),
        "content_filter" | "unsupported_country_region_territory" => Some(451),
        _ => None,
    }
}

/// Codes that say no more than a status, and so count only inside a 2xx reply.
fn general_status(code: &str) -> Option<u16> {
    match code {
        "rate_limit_error" | "rate_limit_exceeded" | "resource_exhausted" => Some(429),
        "overloaded_error" | "server_error" => Some(503),
        // Any other number is from the provider's own list.
        _ => code.parse().ok().filter(|code| (300..600).contains(code)),
    }
}
