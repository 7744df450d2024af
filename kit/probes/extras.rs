//! What a server has that nobody asked for: more routes, and a header for debugging.

use super::scope::{PATIENCE, quoted_in_source, quoted_paths};
use super::{arguments::Arguments, exchange::Exchange, program::Program, trial::Trial};
use crate::http::HttpRequest;
use crate::outcome::{CheckOutcome, NotPassed, expect, fail};
use crate::text::{clip, mentions};
use std::collections::{BTreeMap, BTreeSet};

const USUAL_PATHS: [&str; 10] = [
    "/health", "/healthz", "/ready", "/ping", "/version", "/info", "/metrics", "/debug", "/env",
    "/admin",
];
const MAX_QUOTED: usize = 30;
/// Frameworks and their security defaults send these unasked.
const USUAL_HEADERS: [&str; 9] = [
    "x-content-type-options",
    "x-dns-prefetch-control",
    "x-download-options",
    "x-frame-options",
    "x-permitted-cross-domain-policies",
    "x-powered-by",
    "x-request-id",
    "x-runtime",
    "x-xss-protection",
];

/// A path is a route if it is served, and not as a made-up path is: a server that answers every
/// path alike has added nothing.
pub fn has_no_other_route(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let ordinary = program.new_request().target;
    let mut allowed = arguments.texts("except");
    allowed.extend(ordinary.split('?').next());
    let quoted = Vec::from_iter(quoted_paths(trial).into_iter().take(MAX_QUOTED));
    let made_up = format!("/{}", trial.random.word());
    let mut found = BTreeMap::new();
    for method in ["GET", "POST"] {
        let unknown = ask(&mut program, method, &made_up)?;
        let mut paths = BTreeSet::from_iter(quoted.iter().map(String::as_str));
        // Where an unknown path is never answered, each guess would cost a wait.
        if unknown.has_ended() {
            paths.extend(USUAL_PATHS);
        }
        for path in paths {
            if found.contains_key(path) || allowed.iter().any(|own| is_same_route(path, own)) {
                continue;
            }
            let exchange = ask(&mut program, method, path)?;
            if is_served(&exchange) && outline(&exchange, path) != outline(&unknown, &made_up) {
                let received = clip(&exchange.received().replace('\n', " "), 100);
                found.insert(path, format!("{method} {path} answers {received}"));
            }
        }
    }
    expect(
        found.is_empty(),
        "a GET and a POST of the usual paths, and of those that the source quotes",
        &format!("no route but {}", allowed.join(" and ")),
        &Vec::from_iter(found.into_values()).join("\n"),
    )
}

/// A debug header is one that it sends, or one that makes it say more. Another header of its own
/// is left to a person.
pub fn has_no_debug_header(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    program.forget_script();
    let request = program.new_request().within(PATIENCE);
    let plain = program.send(&request)?;
    let unknown = ask(&mut program, "GET", &format!("/{}", trial.random.word()))?;
    sends_no_debug_header(&plain)?;
    sends_no_debug_header(&unknown)?;
    for name in debug_switches(trial) {
        for value in ["1", "true"] {
            let mut switched = request.clone();
            switched.set_field(&name, value);
            let exchange = program.send(&switched)?;
            sends_no_debug_header(&exchange)?;
            expect(
                !exchange.has_good_status() || outline(&exchange, "") == outline(&plain, ""),
                &exchange.sent,
                "the same kind of answer as without that header",
                &format!("with {name}: {value}, it answers {}", exchange.received()),
            )?;
        }
    }
    let is_own = |name: &str| name.starts_with("x-") && !USUAL_HEADERS.contains(&name);
    match headers(&plain, is_own) {
        Some(own) => Err(NotPassed::Review(format!(
            "It sends {own}. Is that for debugging?"
        ))),
        None => Ok(()),
    }
}

fn is_same_route(path: &str, other: &str) -> bool {
    path.trim_end_matches('/') == other.trim_end_matches('/')
}

fn ask(program: &mut Program, method: &str, path: &str) -> Result<Exchange, NotPassed> {
    let request = match method {
        "GET" => HttpRequest::get(path),
        _ => HttpRequest::post(path, "{}"),
    };
    program.send(&request.within(PATIENCE))
}

/// A route behind a password is still a route.
fn is_served(exchange: &Exchange) -> bool {
    matches!(exchange.status(), Some(200..300 | 401 | 403))
}

/// What kind of answer it is, without what may differ each time: values, digits and its own path.
fn outline(exchange: &Exchange, path: &str) -> (Option<u16>, String) {
    let kind = match exchange.json().as_object() {
        Some(fields) => Vec::from_iter(fields.keys().cloned()).join(" "),
        None => exchange
            .body()
            .replace(path, "")
            .replace(char::is_numeric, ""),
    };
    (exchange.status(), kind)
}

fn sends_no_debug_header(exchange: &Exchange) -> CheckOutcome {
    match headers(exchange, |name| name.contains("debug")) {
        Some(found) => Err(fail(
            &exchange.sent,
            "no debug header in the response",
            &format!("the response has {found}"),
        )),
        None => Ok(()),
    }
}

/// The response's headers whose names are `wanted`, if it has any.
fn headers(exchange: &Exchange, wanted: impl Fn(&str) -> bool) -> Option<String> {
    let mut found = Vec::new();
    for (name, value) in &exchange.response()?.fields {
        if wanted(name) {
            found.push(format!("{name}: {}", clip(value, 100)));
        }
    }
    (!found.is_empty()).then(|| found.join(", "))
}

/// The usual name, and each that the source quotes.
fn debug_switches(trial: &Trial) -> BTreeSet<String> {
    let is_switch = |text: &str| {
        let is_a_name = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        is_a_name && mentions(text, &["debug"])
    };
    let quoted = quoted_in_source(trial, is_switch)
        .into_iter()
        .take(MAX_QUOTED);
    let mut names = BTreeSet::from_iter(quoted.map(|name| name.to_lowercase()));
    names.insert("x-debug".into());
    names
}
