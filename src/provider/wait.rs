//! How long a provider that refused a call asks us to wait.

use crate::clock::parse_http_date;
use std::time::Duration;
use ureq::http::HeaderMap;

const MILLISECOND_HEADERS: [&str; 2] = ["retry-after-ms", "x-ms-retry-after-ms"];
/// What stands before a wait in a body.
const BODY_SIGNS: [&str; 4] = ["retrydelay", "again in", "retry in", "limit-reset"];
/// For each limit: the header for what is left of it, and the one for when it is full again.
const LIMIT_HEADERS: [(&str, &str); 3] = [
    ("x-ratelimit-remaining", "x-ratelimit-reset"),
    (
        "x-ratelimit-remaining-requests",
        "x-ratelimit-reset-requests",
    ),
    ("x-ratelimit-remaining-tokens", "x-ratelimit-reset-tokens"),
];

/// A wait as providers write it, in seconds.
enum Wait {
    For(f64),
    /// A moment since the epoch.
    Until(f64),
}

/// Zero when the provider names none. `body` is in lower case, and `now` is since the epoch.
pub fn named_wait(headers: &HeaderMap, body: &str, is_throttled: bool, now: Duration) -> Duration {
    let mut wait = from_retry_headers(headers).or_else(|| from_body(body));
    // The limit headers come with every reply, and mean a wait only once a limit has been hit.
    if wait.is_none() && is_throttled {
        wait = from_limit_headers(headers);
    }
    let seconds = match wait {
        Some(Wait::For(seconds)) => seconds,
        Some(Wait::Until(moment)) => moment - provider_clock(headers, now),
        None => 0.0,
    };
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

fn from_retry_headers(headers: &HeaderMap) -> Option<Wait> {
    for name in MILLISECOND_HEADERS {
        if let Some(millis) = header(headers, name).and_then(leading_number) {
            return Some(Wait::For(millis.0 / 1000.0));
        }
    }
    parse_wait(header(headers, "retry-after")?)
}

fn from_body(body: &str) -> Option<Wait> {
    for sign in BODY_SIGNS {
        let (_, after) = body.split_once(sign).unwrap_or_default();
        if let Some(wait) = parse_wait(after.trim_start_matches(['"', ':', ' '])) {
            return Some(wait);
        }
    }
    None
}

fn from_limit_headers(headers: &HeaderMap) -> Option<Wait> {
    for (remaining, reset) in LIMIT_HEADERS {
        let is_used_up = matches!(header(headers, remaining), None | Some("0"));
        let wait = header(headers, reset).and_then(parse_wait);
        if is_used_up && wait.is_some() {
            return wait;
        }
    }
    None
}

/// A moment is measured against the provider's clock, which may differ from ours.
fn provider_clock(headers: &HeaderMap, now: Duration) -> f64 {
    match header(headers, "date").and_then(parse_http_date) {
        Some(date) => date as f64,
        None => now.as_secs_f64(),
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Nobody asks for a wait of thirty years, so a number that large is a moment.
fn parse_wait(text: &str) -> Option<Wait> {
    match leading_seconds(text) {
        Some(millis @ 1e12..) => Some(Wait::Until(millis / 1000.0)),
        Some(seconds @ 1e9..) => Some(Wait::Until(seconds)),
        Some(seconds) => Some(Wait::For(seconds)),
        None => Some(Wait::Until(parse_http_date(text)? as f64)),
    }
}

/// The seconds in a leading `2`, `1.5s`, `250ms`, `6m30s` or `2 minutes`.
fn leading_seconds(mut text: &str) -> Option<f64> {
    let mut total = None;
    while let Some((number, after)) = leading_number(text) {
        let (unit, rest) = split_while(after.trim_start(), char::is_alphabetic);
        let unit_seconds = match unit {
            "ms" | "milliseconds" => 0.001,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86_400.0,
            _ => 1.0,
        };
        total = Some(total.unwrap_or(0.0) + number * unit_seconds);
        text = rest;
    }
    total
}

/// The number that `text` starts with, and what follows it.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let (digits, rest) = split_while(text, |next| next.is_ascii_digit() || next == '.');
    Some((digits.parse().ok()?, rest))
}

fn split_while(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
    let rest = text.trim_start_matches(belongs);
    text.split_at(text.len() - rest.len())
}
