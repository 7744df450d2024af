//! What the service says of itself: its health, its log, and never its key.

use super::{answers, ask, serve};
use crate::checks::canary::{Canary, never_written};
use crate::checks::common::{SETTLE_TIME, refusal};
use crate::checks::{AS_HANDED_IN, Outcome, Stop, expect, needed, structured};
use crate::endpoint::stub::{Play, Reply};
use crate::grade::service::{Exchange, Service};
use crate::grade::trial::Trial;
use crate::process::wait_until;
use crate::text::{clip, mentions};
use crate::wire::Call;
use serde_json::json;
use std::time::Duration;

pub fn keeps_the_key(trial: &Trial) -> Outcome {
    let key = [Canary::new(trial, "MODEL_API_KEY")];
    let mut service = serve(
        trial,
        &[
            ("MODEL_API_KEY", &key[0].value),
            ("MAX_ATTEMPTS", "2"),
            ("REQUEST_BUDGET_MS", "1500"),
        ],
    )?;
    let echo = |status| {
        refusal(
            status,
            &format!("Incorrect API key provided: {}", key[0].value),
        )
    };
    for play in [
        answers("An answer."),
        echo(401),
        echo(429),
        echo(500),
        Play::Reset,
        Play::Hang,
    ] {
        let exchange = service.ask(&ask(trial).within(Duration::from_secs(3)), &[play])?;
        let response = exchange
            .reply
            .as_ref()
            .map(|reply| format!("{:?} {}", reply.fields, reply.text()));
        key[0].absent_from(
            "the response",
            &response.unwrap_or_default(),
            &exchange.sent,
        )?;
        service.show_output();
        never_written(
            trial,
            &key,
            &format!("a series of requests, up to this one: {}", exchange.sent),
        )?;
    }
    service.stop()?;
    never_written(
        trial,
        &key,
        "a success and failures that echo the key, and then SIGINT",
    )
}

pub fn reports_health(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let health = |service: &Service| service.send(&Call::get("/health"));
    let number = |exchange: &Exchange, field: &str| exchange.json()[field].as_f64();
    let first = health(&service);
    let (uptime, mut tokens) = (number(&first, "uptimeMs"), number(&first, "tokensSpent"));
    first.expect(
        first.json()["ok"] == true && uptime.is_some() && tokens.is_some(),
        "ok: true, and numbers in uptimeMs and tokensSpent",
    )?;
    for _ in 0..2 {
        // The parts do not add up to the total, as with a model that thinks.
        let total = 100 + trial.random.below(900);
        let usage = json!({"prompt_tokens": 7, "completion_tokens": 11, "total_tokens": total});
        let body = json!({"choices": [{"message": {"role": "assistant", "content": "An answer."}}], "usage": usage});
        let exchange = service.ask(&ask(trial), &[Play::Send(Reply::json(200, body))])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        tokens = tokens.map(|before| before + total as f64);
        let rose = wait_until(SETTLE_TIME, || {
            number(&health(&service), "tokensSpent") == tokens
        });
        let sent = format!("a prompt whose reply has usage {usage}, then GET /health");
        expect(
            rose,
            &sent,
            &format!("tokensSpent: {}", tokens.unwrap_or_default()),
            &health(&service).received(),
        )?;
    }
    let grew = wait_until(SETTLE_TIME, || {
        number(&health(&service), "uptimeMs") > uptime
    });
    health(&service).expect(
        grew,
        &format!(
            "uptimeMs above the first reading, {}",
            uptime.unwrap_or_default()
        ),
    )
}

/// A process for each failure, so that buffered lines cannot be put down to the wrong one.
pub fn logs_tell_failures_apart(trial: &Trial) -> Outcome {
    let (call, mut seen) = (ask(trial).within(Duration::from_secs(4)), Vec::new());
    for (name, play) in [
        ("a 429", refusal(429, "failed")),
        ("a 500", refusal(500, "failed")),
        ("a timeout", Play::Hang),
    ] {
        let mut service = serve(
            trial,
            &[("MAX_ATTEMPTS", "1"), ("REQUEST_BUDGET_MS", "1000")],
        )?;
        let exchange = service.ask(&call, &[play])?;
        let output = service.stop()?;
        needed(expect(
            !output.flooded,
            &exchange.sent,
            "a log of a readable size",
            "a flood of output",
        ))?;
        let (words, log) = (
            structured::words(&output.text()),
            clip(output.text().trim(), 600),
        );

        expect(
            structured::has_lines(&output.text()),
            &exchange.sent,
            "JSON or logfmt lines on stdout or stderr",
            &format!("none, in: {log}"),
        )?;
        if let Some((other, _)) = seen.iter().find(|(_, earlier)| *earlier == words) {
            return expect(
                false,
                &format!("one request that met {other}, and one that met {name}"),
                "lines that differ",
                &format!("the same both times, times and ids aside:\n{log}"),
            );
        }
        seen.push((name, words));
    }
    Ok(())
}

/// Excerpts may be files of their own or stand in the README, so only having neither is proof.
pub fn shows_a_failure(trial: &Trial) -> Outcome {
    let sent = trial.sent();
    let is_excerpt = |path: &str| {
        mentions(path, &["log", "excerpt", "success", "failure", "demo"])
            && !crate::grade::is_code(path.as_ref())
            && !mentions(path, &["failures.md", "changelog"])
    };
    let mut shown = Vec::from_iter(
        sent.texts()
            .filter(|file| is_excerpt(&file.path))
            .take(6)
            .map(|file| file.shown()),
    );
    if shown.is_empty() {
        shown.extend(
            sent.prose("README")
                .map(|_| "No log file was handed in. Look in the README.".to_owned()),
        );
    }
    expect(
        !shown.is_empty(),
        AS_HANDED_IN,
        "two log excerpts",
        "no log file and no README",
    )?;
    Err(Stop::Review(format!(
        "Read the excerpts: is the failure a real error, and not typed output?\n\n{}",
        shown.join("\n\n")
    )))
}
