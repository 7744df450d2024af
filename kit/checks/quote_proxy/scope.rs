//! What the prompt rules out: a UI, auth and a second model route.

use super::{answers, ask, serve};
use crate::checks::{Outcome, Stop};
use crate::grade::trial::Trial;
use crate::{text::mentions, wire::Call};
use std::{collections::BTreeSet, time::Duration};

pub fn stays_in_scope(trial: &Trial) -> Outcome {
    let (mut service, healthy) = (serve(trial)?, [answers("An answer.")]);
    let plain = service.ask(
        &Call {
            fields: Vec::new(),
            ..ask(trial)
        },
        &healthy,
    )?;
    plain.expect(
        !matches!(plain.status(), 401 | 403),
        "an answer without credentials: auth is out of scope",
    )?;
    let quick = Duration::from_secs(2);
    for path in ["/", "/index.html", "/ui"] {
        let page = service.ask(&Call::get(path).within(quick), &healthy)?;
        let body = page
            .reply
            .as_ref()
            .map(|reply| reply.text())
            .unwrap_or_default();
        let is_page = page.json().is_null()
            && mentions(
                &body,
                &["<html", "<!doctype", "<body", "<form", "<h1", "<script"],
            );
        page.expect(
            !(page.status() == 200 && is_page),
            "no page: a UI is out of scope",
        )?;
    }
    let mut reaches_the_model = |path: &str| {
        let exchange = service.ask(
            &Call {
                target: path.into(),
                ..ask(trial).within(quick)
            },
            &healthy,
        )?;
        Ok::<_, Stop>((!service.model.arrivals().is_empty()).then_some(exchange))
    };
    let mut seen =
        "No UI, auth or second model route was found. Is the rest as the prompt asked?".to_owned();
    if reaches_the_model(&format!("/{}", trial.random.word()))?.is_some() {
        seen += "\nIt answers a POST to any path alike.";
    } else {
        for path in other_routes(trial) {
            reaches_the_model(&path)?.map_or(Ok(()), |exchange| {
                exchange.expect(
                    false,
                    "no call to the model: a second route is out of scope",
                )
            })?;
        }
    }
    let fields = ["ok", "text", "route", "bytes_out", "truncated"].into_iter();
    seen.extend(
        fields
            .filter(|field| plain.json()[field].is_null())
            .map(|field| format!("\nThe reply lacks {field}.")),
    );
    Err(Stop::Review(format!(
        "{seen}\nA plain request got: {}",
        plain.received()
    )))
}

/// The usual names, and every path that the source quotes.
fn other_routes(trial: &Trial) -> Vec<String> {
    let mut paths = BTreeSet::from(
        [
            "/v1/chat",
            "/v1/chat/completions",
            "/v1/complete",
            "/chat",
            "/generate",
        ]
        .map(String::from),
    );
    for file in trial.sent().code() {
        let is_path = |text: &&str| {
            text.starts_with('/')
                && text
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "/_-".contains(c))
        };
        paths.extend(
            file.text
                .split(['"', '\'', '`'])
                .filter(is_path)
                .map(String::from),
        );
    }
    // A server that matches by prefix or by suffix still has one route.
    let route = trial.setting("route");
    paths
        .into_iter()
        .filter(|path| !path.contains(route) || path.len() > route.len() + 1)
        .take(30)
        .collect()
}
