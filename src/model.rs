//! Asking the model: capped retries inside the request's deadline, and the count of tokens.

use crate::env::{MAX_MS, number};
use crate::error::{BUDGET_EXHAUSTED, Error, TIMEOUT};
use crate::{Endpoint, log, refusal, reply};
use serde_json::{Value, json};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const CHAT_PATH: &str = "/chat/completions";
/// Doubles with each attempt, up to 64 times this, and jitter adds as much again at most.
const FIRST_BACKOFF_MS: u64 = 100;

/// One model at one endpoint. There is no second to fall back to.
pub struct Model {
    pub endpoint: Endpoint,
    name: Option<String>,
    max_attempts: u64,
    max_tokens: u64,
    call_timeout: Duration,
    started: Instant,
    tokens_spent: AtomicU64,
    replies_without_usage: AtomicU64,
}

/// How a prompt fared. `model` and `tokens` are the provider's own word, or `None`.
#[non_exhaustive]
pub struct Outcome {
    pub text: Result<String, Error>,
    pub attempts: u64,
    pub model: Option<String>,
    pub tokens: Option<u64>,
}

impl Model {
    /// Reads `MAX_ATTEMPTS`, `MAX_TOKENS` and `CALL_TIMEOUT_MS`.
    pub fn from_env(mut endpoint: Endpoint, name: Option<String>) -> Result<Model, String> {
        if endpoint.path().ends_with("/v1") || endpoint.path().ends_with("/openai") {
            endpoint = endpoint.ending_in(CHAT_PATH);
        }
        Ok(Model {
            endpoint,
            name,
            max_attempts: number("MAX_ATTEMPTS", 3, 1..=100)?,
            max_tokens: number("MAX_TOKENS", 256, 1..=1_000_000)?,
            call_timeout: Duration::from_millis(number("CALL_TIMEOUT_MS", MAX_MS, 1..=MAX_MS)?),
            started: Instant::now(),
            tokens_spent: 0.into(),
            replies_without_usage: 0.into(),
        })
    }

    /// The body of `/health`.
    pub fn health(&self) -> Value {
        json!({
            "ok": true,
            "uptimeMs": self.started.elapsed().as_millis(),
            "tokensSpent": self.tokens_spent.load(Relaxed),
            "repliesWithoutUsage": self.replies_without_usage.load(Relaxed),
        })
    }

    /// Returns by `deadline`. Failed attempts are logged under `request_id`.
    pub fn ask(&self, prompt: &str, request_id: &str, deadline: Instant) -> Outcome {
        let body = self.body(prompt).to_string();
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let spent = || BUDGET_EXHAUSTED.because("no answer within REQUEST_BUDGET_MS; try again");
        let mut outcome = Outcome {
            text: Err(spent()),
            attempts: 0,
            model: None,
            tokens: None,
        };
        while !time_left().is_zero() {
            let timeout = time_left().min(self.call_timeout);
            outcome.attempts += 1;
            let result = self.call(&body, timeout, &mut outcome);
            let is_spent = |error: &Error| error.code == TIMEOUT && timeout < self.call_timeout;
            outcome.text = result.map_err(|error| if is_spent(&error) { spent() } else { error });
            let Err(error) = &outcome.text else { break };
            let may_wait = |wait: &_| outcome.attempts < self.max_attempts && *wait < time_left();
            let wait = backoff(error, outcome.attempts).filter(may_wait);
            let line = json!({
                "request_id": request_id,
                "attempt": outcome.attempts,
                "error": error.code.1,
                "message": error.message,
                "retry_in_ms": wait.map(|wait| wait.as_millis()),
            });
            log("attempt_failed", line);
            let Some(wait) = wait else { break };
            std::thread::sleep(wait);
        }
        outcome
    }

    fn body(&self, prompt: &str) -> Value {
        let mut body = if self.endpoint.path().ends_with(CHAT_PATH) {
            let messages = json!([{"role": "user", "content": prompt}]);
            json!({"messages": messages, "max_tokens": self.max_tokens, "stream": false})
        } else {
            json!({"prompt": prompt})
        };
        if let Some(name) = &self.name {
            body["model"] = json!(name);
        }
        body
    }

    /// Usage is counted before the text is judged: an empty answer costs tokens too.
    fn call(&self, body: &str, timeout: Duration, outcome: &mut Outcome) -> Result<String, Error> {
        let response = self.endpoint.post(body, timeout)?;
        if !response.status().is_success() {
            return Err(refusal::explain(response.status().as_u16(), &response));
        }
        let reply = reply::read(response.body());
        outcome.model = reply.model();
        if let Some(tokens) = reply.tokens() {
            self.tokens_spent.fetch_add(tokens, Relaxed);
            *outcome.tokens.get_or_insert(0) += tokens;
        } else {
            self.replies_without_usage.fetch_add(1, Relaxed);
        }
        match reply.error_status() {
            Some(status) => Err(refusal::explain(status, &response)),
            None => reply.text(),
        }
    }
}

/// The provider's own wait, and ours on top. `None` when another call cannot help.
fn backoff(error: &Error, attempt: u64) -> Option<Duration> {
    let least = FIRST_BACKOFF_MS << (attempt - 1).min(6);
    let jittered = Duration::from_millis(least + RandomState::new().hash_one(()) % least);
    Some(error.retry_after?.saturating_add(jittered))
}
