//! The ops-service sample: one prompt to one chat endpoint, inside a budget, with honest health.

use bounded::{Endpoint, Error, Model, Request, Response, Route, Server, log, prompt_of, setting};
use serde_json::json;
use std::{convert::Infallible, io::Write, process::ExitCode};

const ROUTES: [Route<Model>; 2] = [("POST", "/run", run), ("GET", "/health", health)];

fn main() -> ExitCode {
    let Some(argument) = std::env::args_os().nth(1) else {
        let Err(message) = serve();
        log("boot_failed", json!({"message": message}));
        return ExitCode::FAILURE;
    };
    let text = match argument.to_str() {
        Some("--help" | "-h") => include_str!("README.md"),
        Some("--version" | "-V") => concat!("ops-service ", env!("CARGO_PKG_VERSION"), "\n"),
        _ => {
            log(
                "boot_failed",
                json!({"message": "settings are variables: see --help"}),
            );
            return ExitCode::from(2);
        }
    };
    write!(std::io::stdout(), "{text}").map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn serve() -> Result<Infallible, String> {
    let required = |name| setting(name)?.ok_or(format!("{name} is not set: see --help"));
    let url = required("MODEL_BASE_URL")?;
    required("MODEL_API_KEY")?;
    let endpoint = Endpoint::new("MODEL_BASE_URL", &url, "MODEL_API_KEY")?;
    let name = required("MODEL_NAME")?;
    let model = Model::from_env(endpoint.ending_in("/chat/completions"), Some(name))?;
    Server::from_env(8080, 20_000)?.run(&model, &ROUTES)
}

fn health(model: &Model, _: &Request) -> Result<Response, Error> {
    Ok(Response::new(200, model.health()))
}

fn run(model: &Model, request: &Request) -> Result<Response, Error> {
    let prompt = prompt_of(&request.json()?)?;
    let outcome = model.ask(&prompt, &request.id, request.deadline);
    let mut response = match outcome.text {
        Ok(text) => {
            let text = model.endpoint.secrets().redact(&text);
            Response::new(
                200,
                json!({"text": text, "tokensSpent": model.health()["tokensSpent"]}),
            )
        }
        Err(error) => Response::from(error),
    };
    response.body["attempt"] = outcome.attempts.into();
    Ok(response)
}
