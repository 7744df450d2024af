//! What a provider's "no" means: which error it is, whether to try again, and when.
//!
//! The body is searched for signs and never quoted, because it may echo the key.

use crate::clock::{self, parse_http_date};
use crate::error::{AUTH, Error, QUOTA_EXHAUSTED, RATE_LIMITED, REDIRECT, UPSTREAM_ERROR};
use std::time::Duration;
use ureq::http::Response;

/// "Quota" and "billing" alone prove nothing: limits by the minute use those words too.
const SPENT_SIGNS: [&str; 4] = ["insufficient_quota", "perday", "per-day", "per day"];
/// What stands before a wait in a body.
const WAIT_SIGNS: [&str; 4] = ["retrydelay", "again in", "retry in", "limit-reset"];

/// `status` is the reply's own, or the one that an error inside a 200 stands for.
pub fn explain(status: u16, response: &Response<Vec<u8>>) -> Error {
    let body = String::from_utf8_lossy(response.body()).to_lowercase();
    // A message that lists the limit by the minute too is about that one.
    let spent = SPENT_SIGNS.iter().any(|sign| body.contains(sign)) && !body.contains("per minute");
    let throttled = status == 429 || (status == 200 && body.contains("rate_limit"));
    let (code, remedy) = match status {
        402 => (QUOTA_EXHAUSTED, "its quota is spent"),
        200 | 403 | 429 if spent => (QUOTA_EXHAUSTED, "its quota is spent"),
        _ if throttled => (RATE_LIMITED, "send fewer requests"),
        300..=399 => (REDIRECT, "no redirect is followed, so set the final URL"),
        401 | 403 => (AUTH, "check the API key"),
        408 | 500..600 => (UPSTREAM_ERROR, "try again later"),
        _ => (UPSTREAM_ERROR, "check the URL, the model and MAX_TOKENS"),
    };
    let mut error = code.because(format!("the endpoint refused ({status}): {remedy}"));
    if code == RATE_LIMITED || matches!(status, 408 | 500..600) {
        let wait = named_wait(response, &body, throttled).map_or(0.0, |wait| wait.max(0.0));
        error.retry_after = Some(Duration::try_from_secs_f64(wait).unwrap_or(Duration::MAX));
    }
    error
}

/// In seconds, from the most exact source that the reply has.
fn named_wait(response: &Response<Vec<u8>>, body: &str, throttled: bool) -> Option<f64> {
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    // A moment is measured against the provider's clock, which may differ from ours.
    let now = header("date").and_then(parse_http_date);
    let now = now.map_or(clock::now().as_secs_f64(), |date| date as f64);
    let millis = header("retry-after-ms").or(header("x-ms-retry-after-ms"));
    let millis = millis.map(|millis| format!("{millis}ms"));
    let in_body = WAIT_SIGNS.map(|sign| Some(body.split_once(sign)?.1));
    // These come with every reply, and mean a wait only when that limit was hit.
    let resets = ["", "-requests", "-tokens"].map(|limit| {
        let remaining = header(&format!("x-ratelimit-remaining{limit}")).unwrap_or("0");
        header(&format!("x-ratelimit-reset{limit}")).filter(|_| throttled && remaining == "0")
    });
    let sources = [millis.as_deref(), header("retry-after")].into_iter();
    let mut sources = sources.chain(in_body).chain(resets).flatten();
    let date = |text| parse_http_date(text).map(|moment| moment as f64);
    // A number this large is a moment since the epoch, in milliseconds or in seconds.
    Some(match sources.find_map(|text| span(text).or(date(text)))? {
        moment @ 1e12.. => moment / 1000.0 - now,
        moment @ 1e9.. => moment - now,
        seconds => seconds,
    })
}

/// The seconds in a leading `2`, `1.5s`, `250ms`, `6m30s` or `2 minutes`.
fn span(text: &str) -> Option<f64> {
    let mut rest = text.trim_start_matches(['"', ':', ' ']);
    let mut total = None;
    while rest.starts_with(|first: char| first.is_ascii_digit()) {
        let after = rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
        let number: f64 = rest[..rest.len() - after.len()].parse().ok()?;
        let unit = after.trim_start();
        rest = unit.trim_start_matches(char::is_alphabetic);
        let scale = match &unit[..unit.len() - rest.len()] {
            "ms" | "milliseconds" => 0.001,
            "m" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            _ => 1.0,
        };
        total = Some(total.unwrap_or(0.0) + number * scale);
    }
    total
}
