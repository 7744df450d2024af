//! The quote proxy: one route to one model, a capped answer, and a receipt for each call.
//!
//! The numbered constraints are those of PROMPT.md. The fifth is FAILURES.md itself.

use bounded::{Endpoint, Error, Fields, Model, RECEIPT_FAILED, Receipts, Request, Route};
use bounded::{Safe, Secrets, Server, prompt_of, setting};
use serde_json::Value;
use std::{io::Write, process::ExitCode};

/// In Unicode scalar values, which is what Rust calls characters.
const MAX_CHARS: usize = 500;
const DEFAULT_PORT: u16 = 8088;
const DEFAULT_BUDGET_MS: u64 = 30_000;
const EXIT_CANNOT_SERVE: u8 = 1;
const EXIT_BAD_SETTING: u8 = 2;
const ROUTES: [Route<Proxy>; 2] = [("POST", "/v1/quote", quote), ("GET", "/health", health)];

struct Proxy {
    model: Model,
    receipts: Receipts,
}

fn main() -> ExitCode {
    let Some(argument) = std::env::args_os().nth(1) else {
        return serve();
    };
    let text = match argument.to_str() {
        Some("--help" | "-h") => include_str!("help.txt"),
        Some("--version" | "-V") => concat!("quote-proxy ", env!("CARGO_PKG_VERSION"), "\n"),
        _ => return fail(EXIT_BAD_SETTING, "settings are variables: see --help"),
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn serve() -> ExitCode {
    let (server, proxy) = match boot() {
        Ok(booted) => booted,
        Err(cause) => return fail(EXIT_BAD_SETTING, cause),
    };
    let Err(cause) = server.run(proxy, &ROUTES);
    fail(EXIT_CANNOT_SERVE, cause)
}

fn fail(exit_code: u8, message: impl Into<Safe>) -> ExitCode {
    let line = Fields::default().with("message", message);
    line.log("boot_failed");
    ExitCode::from(exit_code)
}

/// Checks every setting. Nothing is bound until this has succeeded.
fn boot() -> Result<(Server, Proxy), Safe> {
    // Constraint 1: this is the only endpoint, and it has no default. Blank counts as unset.
    let unset = "FREE_ENDPOINT is not set: set it to the model's URL, as --help shows";
    let url = setting("FREE_ENDPOINT")?.ok_or(unset)?;
    let endpoint = Endpoint::new("FREE_ENDPOINT", &url, "FREE_API_KEY")?;
    let model = Model::from_env(endpoint, setting("FREE_MODEL")?)?;
    let server = Server::from_env(DEFAULT_PORT, DEFAULT_BUDGET_MS)?;
    let unwritable = Safe::from("cannot write receipts/: {}; start in another folder");
    let receipts = Receipts::open("receipts".as_ref()).map_err(|cause| unwritable.fill(cause))?;
    Ok((server, Proxy { model, receipts }))
}

fn health(proxy: &Proxy, _: &Request) -> Result<Value, Error> {
    Ok(proxy.model.health())
}

fn quote(proxy: &Proxy, request: &Request) -> Result<Value, Error> {
    let body = request.json()?;
    let prompt = prompt_of(&body)?;
    let secrets = proxy.model.endpoint.secrets();
    let secrets = secrets.and_those_of(request, &body)?;
    drop(body);

    let outcome = proxy.model.ask(prompt, &request.id, request.deadline);
    let result = outcome.text.map(|answer| capped(&answer, &secrets));
    let (fields, exit_reason) = match &result {
        Ok(fields) => (fields.clone(), "ok"),
        Err(error) => (error.fields.clone(), error.code.1),
    };
    let model = outcome.model.as_deref();
    let model = model.map(|name| Safe::redacted(name, &secrets, MAX_CHARS).0);
    let elapsed_ms = request.accepted.elapsed().as_millis();
    let receipt = fields
        .with("ok", Safe::flag(result.is_ok()))
        .with("version", Safe::number(1))
        .with("timestamp", Safe::timestamp())
        .with("request_id", request.id.clone())
        .with("endpoint_host", proxy.model.endpoint.host())
        .with("attempts", Safe::number(outcome.attempts))
        .with("elapsed_ms", Safe::number(elapsed_ms))
        .with("exit_reason", exit_reason)
        .with("tokens", outcome.tokens.map(Safe::number))
        .with("model", model);
    // Constraint 4. The response, an error too, waits until this receipt or a newer one is on disk.
    if let Err(cause) = proxy.receipts.save(receipt, request.deadline) {
        let message = Safe::from("cannot write the receipt: {}").fill(cause);
        return Err(RECEIPT_FAILED.because(message));
    }
    Ok(result?.into_json())
}

/// Constraint 3. It counts the answer as the caller would get it: without thinking, and redacted.
fn capped(answer: &str, secrets: &Secrets) -> Fields {
    let (text, is_cut) = Safe::redacted(answer, secrets, MAX_CHARS);
    Fields::default()
        .with("ok", Safe::flag(true))
        .with("route", "free")
        .with("bytes_out", Safe::number(text.to_string().len()))
        .with("truncated", Safe::flag(is_cut))
        .with("text", text)
}
