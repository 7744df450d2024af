//! The quote proxy: one route to one model, a capped answer, and a receipt for each call.
//!
//! The numbered constraints are those of PROMPT.md. The fifth is FAILURES.md itself.

use bounded::{Code, Endpoint, Error, Model, Outcome, Receipts, Request, Response, Route};
use bounded::{Secrets, Server, log, prompt_of, setting, timestamp};
use serde_json::{Value, json};
use std::{io::Write, process::ExitCode};

/// In Unicode scalar values, which is what Rust calls characters.
const MAX_CHARS: usize = 500;
const DEFAULT_PORT: u16 = 8088;
const DEFAULT_BUDGET_MS: u64 = 30_000;
const EXIT_CANNOT_SERVE: u8 = 1;
const EXIT_BAD_SETTING: u8 = 2;
const RECEIPT_FAILED: Code = Code(500, "receipt_failed");
const ROUTES: [Route<Proxy>; 2] = [("POST", "/v1/quote", quote), ("GET", "/health", health)];

struct Proxy {
    model: Model,
    receipts: Receipts,
}

fn main() -> ExitCode {
    let Some(argument) = std::env::args_os().nth(1) else {
        return serve();
    };
    match argument.to_str() {
        Some("--help" | "-h") => show(include_str!("help.txt")),
        Some("--version" | "-V") => show(concat!("quote-proxy ", env!("CARGO_PKG_VERSION"))),
        _ => fail(
            EXIT_BAD_SETTING,
            "settings are variables, not arguments: see --help",
        ),
    }
}

fn serve() -> ExitCode {
    let (server, proxy) = match boot() {
        Ok(booted) => booted,
        Err(cause) => return fail(EXIT_BAD_SETTING, &cause),
    };
    // It binds the port, and returns only if it cannot serve.
    let Err(cause) = server.run(&proxy, &ROUTES);
    fail(EXIT_CANNOT_SERVE, &cause)
}

/// Checks every setting. Nothing is bound until this has succeeded.
fn boot() -> Result<(Server, Proxy), String> {
    // Constraint 1: this is the only endpoint, and it has no default. Blank counts as unset.
    let unset = "FREE_ENDPOINT is not set: set it to the model's URL, as --help shows";
    let url = setting("FREE_ENDPOINT")?.ok_or(unset)?;
    let endpoint = Endpoint::new("FREE_ENDPOINT", &url, "FREE_API_KEY")?;
    let model = Model::from_env(endpoint, setting("FREE_MODEL")?)?;
    let server = Server::from_env(DEFAULT_PORT, DEFAULT_BUDGET_MS)?;
    let receipts = Receipts::open("receipts".as_ref())
        .map_err(|cause| format!("cannot write receipts/: {cause}; start in another folder"))?;
    Ok((server, Proxy { model, receipts }))
}

fn health(proxy: &Proxy, _: &Request) -> Result<Response, Error> {
    Ok(Response::new(200, proxy.model.health()))
}

fn quote(proxy: &Proxy, request: &Request) -> Result<Response, Error> {
    let (prompt, secrets) = prompt_and_secrets(proxy, request)?;
    let outcome = proxy.model.ask(&prompt, &request.id, request.deadline);
    let response = match &outcome.text {
        // Constraint 2. Redact first: a secret that straddles the cut would not be recognised.
        Ok(answer) => Response::new(200, capped_reply(&secrets.redact(answer))),
        // An error's message is our wording or the system's, and never a provider's or a client's.
        Err(error) => Response::from(error.clone()),
    };
    // Constraint 4. The reply, an error too, waits until this receipt or a newer one is on disk.
    let receipt = receipt(proxy, request, &response, &outcome, &secrets);
    match proxy.receipts.save_by(&receipt, request.deadline) {
        Ok(()) => Ok(response),
        Err(cause) => Err(RECEIPT_FAILED.because(format!("cannot write the receipt: {cause}"))),
    }
}

/// The rest of the body is freed here, so it takes no memory during the call.
fn prompt_and_secrets(proxy: &Proxy, request: &Request) -> Result<(String, Secrets), Error> {
    let body = request.json()?;
    let prompt = prompt_of(&body)?;
    let secrets = proxy.model.endpoint.secrets().and_those_of(request, &body);
    Ok((prompt, secrets))
}

/// Constraint 3. It counts the answer as the caller would get it: without thinking, and redacted.
fn capped_reply(answer: &str) -> Value {
    let text = cut(answer);
    json!({
        "ok": true,
        "text": text,
        "route": "free",
        "bytes_out": text.len(),
        "truncated": text.len() < answer.len(),
    })
}

fn cut(text: &str) -> &str {
    match text.char_indices().nth(MAX_CHARS) {
        Some((first_past_cap, _)) => &text[..first_past_cap],
        None => text,
    }
}

/// The reply's fields and a fixed list of others. What the client sent can reach it only by the
/// model repeating it, in `text` or `model`, and both of those are redacted.
fn receipt(
    proxy: &Proxy,
    request: &Request,
    response: &Response,
    outcome: &Outcome,
    secrets: &Secrets,
) -> Value {
    let mut receipt = response.body.clone();
    receipt["version"] = json!(1);
    receipt["timestamp"] = json!(timestamp());
    receipt["request_id"] = json!(request.id);
    receipt["endpoint_host"] = json!(proxy.model.endpoint.host());
    receipt["attempts"] = json!(outcome.attempts);
    receipt["elapsed_ms"] = json!(request.accepted.elapsed().as_millis());
    receipt["exit_reason"] = json!(response.body["error"].as_str().unwrap_or("ok"));
    receipt["tokens"] = json!(outcome.tokens);
    // The model's name is the provider's text, so it is treated as the answer is.
    receipt["model"] = match &outcome.model {
        Some(name) => json!(cut(&secrets.redact(name))),
        None => Value::Null,
    };
    receipt
}

fn show(text: &str) -> ExitCode {
    match writeln!(std::io::stdout(), "{}", text.trim_end()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn fail(exit_code: u8, message: &str) -> ExitCode {
    log("boot_failed", json!({"message": message}));
    ExitCode::from(exit_code)
}
