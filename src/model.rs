//! Asking the model: capped retries inside the request's deadline, and the count of tokens.
//!
//! An answer is the endpoint's text or an error. Nothing here has a text of its own to give.
//! `provider` finds that text in a reply and drops a model's thinking from its start. It makes an
//! error of a text that is blank, filtered or cut off on the way.

use crate::env::{MAX_MS, milliseconds, number, setting};
use crate::error::{BUDGET_EXHAUSTED, Error, PROMPT_REQUIRED, Retry, TIMEOUT};
use crate::provider::{self, Reply};
use crate::transport::IdleConnections;
use crate::{Endpoint, clock, log};
use serde_json::{Value, json};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use ureq::http::Response;

const CHAT_PATH: &str = "/chat/completions";
const FIRST_BACKOFF_MS: u64 = 100;
const MAX_BACKOFF_DOUBLINGS: u64 = 6;

/// One model at one endpoint. There is no second to fall back to.
pub struct Model {
    pub endpoint: Endpoint,
    name: Option<String>,
    max_attempts: u64,
    max_tokens: u64,
    max_tokens_field: &'static str,
    call_timeout: Duration,
    idle: IdleConnections,
    /// How long the latest answer took. A retry is made only if it has that long.
    answer_ms: AtomicU64,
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

impl Outcome {
    /// The latest reply stands, but the tokens of all are added up.
    fn take_in(&mut self, reply: Reply) {
        self.text = reply.text;
        self.model = reply.model;
        if let Some(tokens) = reply.tokens {
            self.tokens = Some(self.tokens.unwrap_or(0) + tokens);
        }
    }
}

/// The `prompt` in a caller's body, which must be a string that is not blank.
pub fn prompt_of(body: &Value) -> Result<String, Error> {
    match body["prompt"].as_str() {
        Some(prompt) if !prompt.trim().is_empty() => Ok(prompt.to_owned()),
        _ => Err(PROMPT_REQUIRED.because(r#"send {"prompt": "some text"}"#)),
    }
}

impl Model {
    /// Reads `MAX_ATTEMPTS`, `MAX_TOKENS`, `MAX_TOKENS_FIELD` and `CALL_TIMEOUT_MS`.
    ///
    /// A path that ends in `/v1` or `/openai` is how providers write the base of an API in OpenAI's
    /// style, so `/chat/completions` is added to it. The host never changes.
    pub fn from_env(mut endpoint: Endpoint, name: Option<String>) -> Result<Model, String> {
        if endpoint.path().ends_with("/v1") || endpoint.path().ends_with("/openai") {
            endpoint = endpoint.ending_in(CHAT_PATH);
        }
        Ok(Model {
            endpoint,
            name,
            max_attempts: number("MAX_ATTEMPTS", 3, 1..=100)?,
            max_tokens: number("MAX_TOKENS", 256, 1..=1_000_000)?,
            max_tokens_field: max_tokens_field()?,
            call_timeout: milliseconds("CALL_TIMEOUT_MS", MAX_MS)?,
            idle: IdleConnections::start()?,
            answer_ms: 0.into(),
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
        let body = self.request_body(prompt).to_string();
        let mut outcome = Outcome {
            text: Err(budget_exhausted()),
            attempts: 0,
            model: None,
            tokens: None,
        };
        while Instant::now() < deadline {
            outcome.attempts += 1;
            match self.call(&body, outcome.attempts, deadline) {
                Ok(reply) => outcome.take_in(reply),
                Err(error) => outcome.text = Err(error),
            }
            let Err(error) = &outcome.text else {
                break;
            };
            let wait = self.wait_before_retry(error, outcome.attempts, deadline);
            log_failed_attempt(request_id, outcome.attempts, error, wait);
            match wait {
                Some(wait) => std::thread::sleep(wait),
                None => break,
            }
        }
        outcome
    }

    /// Of all that the caller sent, only the prompt goes to the endpoint.
    fn request_body(&self, prompt: &str) -> Value {
        let mut body = if self.endpoint.path().ends_with(CHAT_PATH) {
            json!({
                "messages": [{"role": "user", "content": prompt}],
                self.max_tokens_field: self.max_tokens,
                "stream": false,
            })
        } else {
            json!({"prompt": prompt})
        };
        if let Some(name) = &self.name {
            body["model"] = json!(name);
        }
        body
    }

    /// One call. `Ok` is a 2xx reply, whose `text` may still be an error.
    fn call(&self, body: &str, attempt: u64, deadline: Instant) -> Result<Reply, Error> {
        let began = Instant::now();
        let response = self.post(body, attempt, deadline)?;
        if !response.status().is_success() {
            return Err(provider::read_refusal(&response, clock::now()));
        }
        let reply = provider::read_reply(&response, clock::now());
        // A reply with no usable text costs tokens too.
        match reply.tokens {
            Some(tokens) => self.tokens_spent.fetch_add(tokens, Relaxed),
            None => self.replies_without_usage.fetch_add(1, Relaxed),
        };
        if reply.text.is_ok() {
            self.answer_ms
                .store(began.elapsed().as_millis() as u64, Relaxed);
        }
        Ok(reply)
    }

    fn post(
        &self,
        body: &str,
        attempt: u64,
        deadline: Instant,
    ) -> Result<Response<Vec<u8>>, Error> {
        let budget_left = time_left(deadline);
        let timeout = budget_left.min(self.call_timeout);
        let budget_ends_first = budget_left <= self.call_timeout;
        // A reused connection can fail through no fault of the endpoint. So only a first call
        // takes that risk, and only when a second, on a new connection, may follow.
        let result = if attempt == 1 && self.may_retry(attempt, Duration::ZERO, deadline) {
            self.endpoint.post_reusing(&self.idle, body, timeout)
        } else {
            self.endpoint.post(body, timeout)
        };
        match result {
            Err(error) if error.code == TIMEOUT && budget_ends_first => Err(budget_exhausted()),
            result => result,
        }
    }

    /// `None` when there is to be no other call.
    fn wait_before_retry(
        &self,
        error: &Error,
        attempt: u64,
        deadline: Instant,
    ) -> Option<Duration> {
        let wait = match error.retry {
            Retry::Never => return None,
            // `post` has already asked whether this retry may follow.
            Retry::AtOnce => return Some(Duration::ZERO),
            Retry::After(named_wait) => named_wait.saturating_add(backoff(attempt)),
        };
        self.may_retry(attempt, wait, deadline).then_some(wait)
    }

    /// Whether a call after `attempt` is allowed, and could end in time if it began after `wait`.
    fn may_retry(&self, attempt: u64, wait: Duration, deadline: Instant) -> bool {
        let answer_time = Duration::from_millis(self.answer_ms.load(Relaxed));
        attempt < self.max_attempts && wait.saturating_add(answer_time) < time_left(deadline)
    }
}

/// OpenAI's newer models refuse the first name, and Mistral refuses the second.
fn max_tokens_field() -> Result<&'static str, String> {
    match setting("MAX_TOKENS_FIELD")?.as_deref() {
        None | Some("max_tokens") => Ok("max_tokens"),
        Some("max_completion_tokens") => Ok("max_completion_tokens"),
        Some(_) => Err("MAX_TOKENS_FIELD must be max_tokens or max_completion_tokens".into()),
    }
}

/// Doubles with each attempt. Jitter adds up to as much again, to spread out callers who failed
/// together.
fn backoff(attempt: u64) -> Duration {
    let least_ms = FIRST_BACKOFF_MS << (attempt - 1).min(MAX_BACKOFF_DOUBLINGS);
    let jitter_ms = RandomState::new().hash_one(()) % least_ms;
    Duration::from_millis(least_ms + jitter_ms)
}

fn time_left(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}

fn budget_exhausted() -> Error {
    BUDGET_EXHAUSTED.because("no answer within REQUEST_BUDGET_MS; try again")
}

fn log_failed_attempt(request_id: &str, attempt: u64, error: &Error, wait: Option<Duration>) {
    let line = json!({
        "request_id": request_id,
        "attempt": attempt,
        "error": error.code.1,
        "message": error.message,
        "retry_in_ms": wait.map(|wait| wait.as_millis()),
    });
    log("attempt_failed", line);
}
