//! What a small exercise rules out: a UI, auth and a second route to the model.

use super::{arguments::Arguments, exchange::Exchange, program::Program, trial::Trial};
use crate::endpoint::mock::ScriptEntry;
use crate::http::HttpRequest;
use crate::outcome::{CheckOutcome, NotPassed};
use crate::text::mentions;
use std::{collections::BTreeSet, time::Duration};

pub const PATIENCE: Duration = Duration::from_secs(2);
const PAGE_PATHS: [&str; 3] = ["/", "/index.html", "/ui"];
const PAGE_SIGNS: [&str; 6] = ["<html", "<!doctype", "<body", "<form", "<h1", "<script"];
const MODEL_PATHS: [&str; 5] = [
    "/v1/chat",
    "/v1/chat/completions",
    "/v1/complete",
    "/chat",
    "/generate",
];
const MAX_PATHS: usize = 30;

pub fn stays_in_scope(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let healthy = [ScriptEntry::text("An answer.")];
    let mut request = program.new_request();
    request.remove_field("Authorization");
    let plain = program.send_while(&request, &healthy)?;
    let demands_auth = matches!(plain.status(), Some(401 | 403));
    plain.expect(
        !demands_auth,
        "an answer without credentials: auth is out of scope",
    )?;

    for path in PAGE_PATHS {
        let page = program.send_while(&HttpRequest::get(path).within(PATIENCE), &healthy)?;
        let is_page = page.status() == Some(200)
            && page.json().is_null()
            && mentions(&page.body(), &PAGE_SIGNS);
        page.expect(!is_page, "no page: a UI is out of scope")?;
    }

    let mut note =
        "No UI, auth or second model route was found. Is the rest as the prompt asked?".to_owned();
    if reaches_the_model(&mut program, &format!("/{}", trial.random.word()))?.is_some() {
        note += "\nIt answers a POST to any path alike.";
    } else {
        let route = request.target.split('?').next().unwrap_or_default();
        for path in other_routes(trial, route) {
            if let Some(exchange) = reaches_the_model(&mut program, &path)? {
                return exchange.expect(
                    false,
                    "no call to the model: a second route is out of scope",
                );
            }
        }
    }
    for field in arguments.texts("fields") {
        if plain.json()[field].is_null() {
            note += &format!("\nThe reply lacks {field}.");
        }
    }
    Err(NotPassed::Review(format!(
        "{note}\nA plain request got: {}",
        plain.received()
    )))
}

/// The exchange, if the ordinary request to `path` made a call.
fn reaches_the_model(program: &mut Program, path: &str) -> Result<Option<Exchange>, NotPassed> {
    let mut request = program.new_request().within(PATIENCE);
    request.target = path.into();
    let exchange = program.send_while(&request, &[ScriptEntry::text("An answer.")])?;
    Ok((!program.endpoint.calls().is_empty()).then_some(exchange))
}

/// The usual names, and every path that the source quotes.
fn other_routes(trial: &Trial, route: &str) -> Vec<String> {
    let mut paths = BTreeSet::from(MODEL_PATHS.map(String::from));
    paths.extend(quoted_paths(trial));
    // A server that matches by prefix or by suffix still has one route.
    paths.retain(|path| !path.contains(route) || path.len() > route.len() + 1);
    paths.into_iter().take(MAX_PATHS).collect()
}

pub fn quoted_paths(trial: &Trial) -> BTreeSet<String> {
    quoted_in_source(trial, is_path)
}

/// The texts between quotation marks that are `wanted`.
pub fn quoted_in_source(trial: &Trial, wanted: fn(&str) -> bool) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for file in trial.hand_in().code() {
        let quoted = file.text.split(['"', '\'', '`']);
        found.extend(quoted.filter(|text| wanted(text)).map(String::from));
    }
    found
}

fn is_path(text: &str) -> bool {
    text.starts_with('/')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/_-".contains(c))
}
