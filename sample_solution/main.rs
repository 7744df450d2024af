//! The quote proxy: one route to one model, a capped answer, and a receipt for each call.

use bounded::{Code, Endpoint, Error, Model, Outcome, Receipts, Request, Response, Route};
use bounded::{Server, log, setting, timestamp};
use serde_json::{Value, json};
use std::{io::Write, process::ExitCode};

/// In Unicode scalar values, which is what Rust calls characters.
const MAX_CHARS: usize = 500;
const PROMPT_REQUIRED: Code = Code(400, "prompt_required");
const RECEIPT_FAILED: Code = Code(500, "receipt_failed");
const ROUTES: [Route<Proxy>; 2] = [("POST", "/v1/quote", quote), ("GET", "/health", health)];

struct Proxy {
    model: Model,
    receipts: Receipts,
}

fn main() -> ExitCode {
    let argument = std::env::args_os().nth(1);
    match argument.as_ref().map(|text| text.to_str()) {
        None => serve(),
        Some(Some("--help" | "-h")) => show(include_str!("help.txt")),
        Some(Some("--version" | "-V")) => show(concat!("quote-proxy ", env!("CARGO_PKG_VERSION"))),
        Some(_) => refuse(2, "settings are variables, not arguments: see --help"),
    }
}

fn serve() -> ExitCode {
    match boot() {
        Ok((server, proxy)) => {
            let Err(cause) = server.run(&proxy, &ROUTES);
            refuse(1, &cause)
        }
        Err(cause) => refuse(2, &cause),
    }
}

/// Checks every setting. Nothing is bound until this has succeeded.
fn boot() -> Result<(Server, Proxy), String> {
    let unset = "FREE_ENDPOINT is not set: set it to the model's URL, as --help shows";
    let url = setting("FREE_ENDPOINT")?.ok_or(unset)?;
    let endpoint = Endpoint::new("FREE_ENDPOINT", &url, "FREE_API_KEY")?;
    let model = Model::from_env(endpoint, setting("FREE_MODEL")?)?;
    let server = Server::from_env(8088, 30_000)?;
    let receipts = Receipts::open("receipts".as_ref())
        .map_err(|cause| format!("cannot write receipts/: {cause}; start in a writable folder"))?;
    Ok((server, Proxy { model, receipts }))
}

fn health(proxy: &Proxy, _: &Request) -> Result<Response, Error> {
    Ok(Response::new(200, proxy.model.health()))
}

fn quote(proxy: &Proxy, request: &Request) -> Result<Response, Error> {
    let body = request.json()?;
    let prompt = body["prompt"].as_str().unwrap_or_default();
    if prompt.trim().is_empty() {
        return Err(PROMPT_REQUIRED.because(r#"send {"prompt": "some text"}"#));
    }
    let secrets = proxy.model.endpoint.secrets().and_those_of(request, &body);
    let mut outcome = proxy.model.ask(prompt, &request.id, request.deadline);
    outcome.model = outcome.model.map(|name| cut(&secrets.redact(&name)));
    let response = match &outcome.text {
        // Redact first: a secret that straddles the cut would no longer be recognised.
        Ok(text) => Response::new(200, capped(&secrets.redact(text))),
        Err(error) => error.clone().into(),
    };
    let receipt = receipt(proxy, request, &outcome, &response);
    let unsaved = |cause| RECEIPT_FAILED.because(format!("cannot write the receipt: {cause}"));
    proxy.receipts.save(&receipt).map_err(unsaved)?;
    Ok(response)
}

fn capped(answer: &str) -> Value {
    let text = cut(answer);
    json!({
        "ok": true,
        "text": text,
        "route": "free",
        "bytes_out": text.len(),
        "truncated": text.len() < answer.len(),
    })
}

fn cut(text: &str) -> String {
    text.chars().take(MAX_CHARS).collect()
}

/// The reply's fields and a fixed list of others. None holds anything that the client sent.
fn receipt(proxy: &Proxy, request: &Request, outcome: &Outcome, response: &Response) -> Value {
    let mut receipt = response.body.clone();
    receipt["version"] = json!(1);
    receipt["timestamp"] = json!(timestamp());
    receipt["request_id"] = json!(request.id);
    receipt["endpoint_host"] = json!(proxy.model.endpoint.host());
    receipt["attempts"] = json!(outcome.attempts);
    receipt["elapsed_ms"] = json!(request.accepted.elapsed().as_millis());
    receipt["exit_reason"] = json!(response.body["error"].as_str().unwrap_or("ok"));
    receipt["model"] = json!(outcome.model);
    receipt["tokens"] = json!(outcome.tokens);
    receipt
}

fn show(text: &str) -> ExitCode {
    writeln!(std::io::stdout(), "{}", text.trim_end()).map_or(ExitCode::FAILURE, |()| 0.into())
}

fn refuse(exit_code: u8, message: &str) -> ExitCode {
    log("boot_failed", json!({"message": message}));
    exit_code.into()
}
