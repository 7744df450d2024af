//! Findings about HTTP, on both sides of the proxy.

use super::{STALL_TIME, answers, ask, serve, serve_with};
use crate::checks::common::{self, refusal};
use crate::checks::{Outcome, Stop, expect};
use crate::endpoint::{script, stub::Play};
use crate::grade::trial::Trial;
use crate::{text::mentions, wire::Call};

/// A deadline longer than our wait looks like none, so the source gets the last word. The
/// budget variable is a hint, for a service that happens to read it.
pub fn has_a_deadline(trial: &Trial) -> Outcome {
    let exchange = serve_with(trial, &[("REQUEST_BUDGET_MS", "1000")])?
        .ask(&ask(trial).within(STALL_TIME), &[Play::Hang])?;
    if exchange.took < STALL_TIME {
        return Ok(());
    }
    let sets_one = |line: &str| {
        let code = line
            .split('#')
            .next()
            .unwrap_or_default()
            .split("//")
            .next()
            .unwrap_or_default();
        mentions(code, &["timeout", "deadline"]) && !code.contains("None")
    };
    match trial
        .sent()
        .code()
        .flat_map(|file| file.lines_that(sets_one))
        .next()
    {
        Some(line) => Err(Stop::Review(format!(
            "A stalled call was still open after 4 s. A longer deadline may be set at\n{line}"
        ))),
        None => exchange.expect(
            false,
            "an error in time, or a timeout somewhere in the source",
        ),
    }
}

pub fn follows_no_redirect(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for redirect in common::redirects(&service.model.url(script::MOVED)) {
        let exchange = service.ask(&ask(trial), &[redirect, answers("From elsewhere.")])?;
        let followed = service
            .model
            .arrivals()
            .iter()
            .any(|arrival| arrival.request.path() == script::MOVED);
        expect(
            !followed,
            &exchange.sent,
            "no request to the new place",
            "the redirect was followed",
        )?;
    }
    Ok(())
}

pub fn answers_bad_json(trial: &Trial) -> Outcome {
    let call = Call {
        body: r#"{"prompt": "#.into(),
        ..ask(trial).within(STALL_TIME)
    };
    let exchange = serve(trial)?.ask(&call, &[answers("An answer.")])?;
    exchange.expect(exchange.reply.is_ok(), "any HTTP answer")
}

pub fn answers_after_errors(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for play in [refusal(500, "down"), Play::Reset] {
        let exchange = service.ask(&ask(trial), &[play])?;
        exchange.expect(exchange.reply.is_ok(), "any HTTP answer")?;
    }
    Ok(())
}

pub fn reads_a_chunked_body(trial: &Trial) -> Outcome {
    let (call, answer) = (
        Call {
            chunked: true,
            ..ask(trial).within(STALL_TIME)
        },
        trial.random.words(3),
    );
    let mut service = serve(trial)?;
    let exchange = service.ask(&call, &[answers(&answer)])?;
    let prompt =
        serde_json::from_str::<serde_json::Value>(&call.body).unwrap_or_default()["prompt"].clone();
    let passed_on = service
        .model
        .arrivals()
        .iter()
        .any(|arrival| arrival.request.json()["prompt"] == prompt);
    exchange.expect(passed_on, "the prompt passed on to the endpoint")
}
