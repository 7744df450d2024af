//! Asking the model: capped retries inside the request's deadline, and the count of tokens.
//!
//! An answer is the text that `provider` finds in the endpoint's reply, or there is an error.

use crate::env::{MAX_MS, milliseconds, number, setting};
use crate::error::{BUDGET_EXHAUSTED, Error, PROMPT_REQUIRED, TIMEOUT, cut_off};
use crate::provider::{refusal, reply::Reply};
use crate::{Endpoint, Safe, clock, json};
use serde_json::{Value, json};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const CHAT_PATH: &str = "/chat/completions";
const FIRST_BACKOFF_MS: u64 = 100;
const MAX_BACKOFF_DOUBLINGS: u64 = 6;
const OUT_OF_TIME: &str = "no answer within REQUEST_BUDGET_MS; try again";

/// One model at one endpoint. There is no second to fall back to.
pub struct Model {
    pub endpoint: Endpoint,
    /// The body of a call, but for the prompt.
    fixed_body: Value,
    max_attempts: u64,
    call_timeout: Duration,
    /// How long the latest answer took. A retry is made only if it has that long.
    answer_ms: AtomicU64,
    started: Instant,
    tokens_spent: AtomicU64,
    replies_without_usage: AtomicU64,
}

/// How a prompt fared. The last three are the provider's own word, if it gave one.
pub struct Outcome {
    pub text: Result<String, Error>,
    pub attempts: u64,
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub stop_reason: String,
}

pub fn prompt_of(body: &Value) -> Result<String, Error> {
    match body["prompt"].as_str() {
        Some(prompt) if !prompt.trim().is_empty() => Ok(prompt.to_owned()),
        _ => Err(PROMPT_REQUIRED.because(r#"send {"prompt": "some text"}"#)),
    }
}

impl Model {
    pub fn from_env(mut endpoint: Endpoint, name: Option<String>) -> Result<Model, Safe> {
        // This is how providers write the base of an API in OpenAI's style.
        if endpoint.path().ends_with("/v1") || endpoint.path().ends_with("/openai") {
            endpoint = endpoint.ending_in(CHAT_PATH);
        }
        let max_tokens = number("MAX_TOKENS", 256, 1..=1_000_000)?;
        let field = setting("MAX_TOKENS_FIELD")?.unwrap_or("max_tokens".into());
        if field != "max_tokens" && field != "max_completion_tokens" {
            return Err("MAX_TOKENS_FIELD must be max_tokens or max_completion_tokens".into());
        }
        let mut fixed_body = json!({});
        if endpoint.path().ends_with(CHAT_PATH) {
            fixed_body = json!({field: max_tokens, "stream": false});
        }
        if let Some(name) = name {
            fixed_body["model"] = json!(name);
        }
        Ok(Model {
            endpoint,
            fixed_body,
            max_attempts: number("MAX_ATTEMPTS", 3, 1..=100)?,
            call_timeout: milliseconds("CALL_TIMEOUT_MS", MAX_MS)?,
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
    pub fn ask(&self, prompt: String, request_id: &Safe, deadline: Instant) -> Outcome {
        let body = self.body_of_call(prompt);
        let mut outcome = Outcome {
            text: Err(BUDGET_EXHAUSTED.because(OUT_OF_TIME)),
            attempts: 0,
            model: None,
            tokens: None,
            stop_reason: String::new(),
        };
        while Instant::now() < deadline {
            outcome.attempts += 1;
            outcome.text = self.call(&body, deadline, &mut outcome);
            let Err(error) = &outcome.text else {
                break;
            };
            let wait = self.wait_before_retry(error, outcome.attempts, deadline);
            let wait_ms = wait.map(|wait| Safe::number(wait.as_millis()));
            let line = error.fields.clone().with("request_id", request_id.clone());
            let line = line.with("attempt", Safe::number(outcome.attempts));
            line.with("retry_in_ms", wait_ms).log("attempt_failed");
            match wait {
                Some(wait) => std::thread::sleep(wait),
                None => break,
            }
        }
        outcome
    }

    /// Of all that the caller sent, only the prompt goes to the endpoint.
    fn body_of_call(&self, prompt: String) -> String {
        let mut body = self.fixed_body.clone();
        if self.endpoint.path().ends_with(CHAT_PATH) {
            body["messages"] = json!([{"role": "user", "content": prompt}]);
        } else {
            body["prompt"] = prompt.into();
        }
        body.to_string()
    }

    /// Returns the answer, and notes the reply's model and tokens in `outcome`.
    fn call(&self, body: &str, deadline: Instant, outcome: &mut Outcome) -> Result<String, Error> {
        let began = Instant::now();
        let timeout = self.call_timeout.min(deadline - began);
        // A reused connection can fail by itself, so only a call that may be retried takes one.
        let retry = self.wait_before_retry(&cut_off(), outcome.attempts, deadline);
        let reuse = outcome.attempts == 1 && retry.is_some();
        let response = match self.endpoint.post(body, timeout, reuse) {
            Err(error) if error.code == TIMEOUT && timeout < self.call_timeout => {
                return Err(BUDGET_EXHAUSTED.because(OUT_OF_TIME));
            }
            result => result?,
        };
        if !response.status().is_success() {
            let error = json::parse(&String::from_utf8_lossy(response.body())).unwrap_or_default();
            return Err(refusal::explain(&response, &error, clock::now()));
        }
        let mut reply = Reply::default();
        let answer = reply.read(response.body());
        outcome.model = reply.model;
        outcome.stop_reason = reply.stop_reason;
        // A reply with no usable text costs tokens too.
        if let Some(tokens) = reply.tokens {
            self.tokens_spent.fetch_add(tokens, Relaxed);
            outcome.tokens = Some(outcome.tokens.unwrap_or(0) + tokens);
        } else {
            self.replies_without_usage.fetch_add(1, Relaxed);
        }
        if let Some(error) = &reply.error {
            return Err(refusal::explain(&response, error, clock::now()));
        }
        if answer.is_ok() {
            let took_ms = began.elapsed().as_millis() as u64;
            self.answer_ms.store(took_ms, Relaxed);
        }
        answer
    }

    /// `None` when no other call is allowed, or none could end in time.
    fn wait_before_retry(&self, error: &Error, made: u64, deadline: Instant) -> Option<Duration> {
        let wait = error.retry_after?.saturating_add(backoff(made));
        let answer_time = Duration::from_millis(self.answer_ms.load(Relaxed));
        let would_fit = wait.saturating_add(answer_time) < deadline - Instant::now();
        (made < self.max_attempts && would_fit).then_some(wait)
    }
}

/// Doubles with each attempt. Jitter spreads out callers who failed together.
fn backoff(attempt: u64) -> Duration {
    let least_ms = FIRST_BACKOFF_MS << (attempt - 1).min(MAX_BACKOFF_DOUBLINGS);
    let jitter_ms = RandomState::new().hash_one(()) % least_ms;
    Duration::from_millis(least_ms + jitter_ms)
}
