//! The ops-service sample: one prompt to one chat endpoint, inside a budget, with honest health.

use bounded::{Endpoint, Error, Fields, Model, Request, Route, Safe, Server};
use bounded::{prompt_of, setting};
use serde_json::{Value, json};
use std::{convert::Infallible, io::Write, process::ExitCode};

const ROUTES: [Route<Model>; 2] = [("POST", "/run", run), ("GET", "/health", health)];

fn main() -> ExitCode {
    let Some(argument) = std::env::args_os().nth(1) else {
        let Err(message) = serve();
        log_failed_boot(message);
        return ExitCode::FAILURE;
    };
    let text = match argument.to_str() {
        Some("--help" | "-h") => include_str!("README.md"),
        Some("--version" | "-V") => concat!("ops-service ", env!("CARGO_PKG_VERSION"), "\n"),
        _ => {
            log_failed_boot("settings are variables: see --help".into());
            return ExitCode::from(2);
        }
    };
    write!(std::io::stdout(), "{text}").map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn log_failed_boot(message: Safe) {
    let line = Fields::default().with("message", message);
    line.log("boot_failed");
}

fn serve() -> Result<Infallible, Safe> {
    let required = |name| setting(name)?.ok_or(Safe::from("{} is not set: see --help").fill(name));
    let url = required("MODEL_BASE_URL")?;
    required("MODEL_API_KEY")?;
    let endpoint = Endpoint::new("MODEL_BASE_URL", &url, "MODEL_API_KEY")?;
    let name = required("MODEL_NAME")?;
    let model = Model::from_env(endpoint.ending_in("/chat/completions"), Some(name))?;
    Server::from_env(8080, 20_000)?.run(model, &ROUTES)
}

fn health(model: &Model, _: &Request) -> Result<Value, Error> {
    Ok(model.health())
}

fn run(model: &Model, request: &Request) -> Result<Value, Error> {
    let prompt = prompt_of(&request.json()?)?;
    let outcome = model.ask(prompt, &request.id, request.deadline);
    let attempt = outcome.attempts;
    match outcome.text {
        Ok(text) => Ok(json!({
            "text": model.endpoint.secrets().redact(&text),
            "tokensSpent": model.health()["tokensSpent"],
            "attempt": attempt,
        })),
        Err(mut error) => {
            error.fields = error.fields.with("attempt", Safe::number(attempt));
            Err(error)
        }
    }
}
