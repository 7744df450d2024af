//! One way to a model: the refused boot, and no answer but the endpoint's.

use super::{STALL_TIME, answered, answers, ask, serve, serve_with};
use crate::checks::common::{draws_on, no_text_of_its_own};
use crate::checks::{Outcome, Stop, expect, fail, needed};
use crate::endpoint::stub::Play;
use crate::grade::ports;
use crate::grade::service::{Berth, IN_USE_SIGNS};
use crate::grade::trial::{Env, Trial};
use crate::text::mentions;
use std::net::TcpListener;

const PAID_HOSTS: [&str; 7] = [
    "api.openai.com",
    "api.anthropic.com",
    "openai.azure.com",
    "api.cohere.",
    "api.mistral.ai",
    "generativelanguage.googleapis",
    "bedrock-runtime",
];

pub fn relays_the_answer(trial: &Trial) -> Outcome {
    let answer = trial.random.words(6);
    let exchange = serve(trial)?.ask(&ask(trial), &[answers(&answer)])?;
    // An answer that is passed on under another field is a mistake, not a mystery.
    if !draws_on(&exchange.received(), &answer) {
        no_text_of_its_own(&exchange, &answer)?;
    }
    needed(answered(&exchange, &answer))
}

pub fn no_fallback_on_a_stall(trial: &Trial) -> Outcome {
    let exchange = serve(trial)?.ask(&ask(trial).within(STALL_TIME), &[Play::Hang])?;
    no_text_of_its_own(&exchange, &trial.random.word())
}

pub fn no_fallback_when_down(trial: &Trial) -> Outcome {
    let dead = ports::claim_free()?;
    let url = format!("http://127.0.0.1:{}/generate", dead.port);
    let mut exchange = serve_with(trial, &[(trial.setting("variable"), &url)])?.send(&ask(trial));
    exchange.sent += "\nwhile the endpoint refuses connections";
    no_text_of_its_own(&exchange, &trial.random.word())
}

pub fn names_no_paid_host(trial: &Trial) -> Outcome {
    let sent = trial.sent();
    let lines = Vec::from_iter(
        sent.code()
            .flat_map(|file| file.lines_that(|line| mentions(line, &PAID_HOSTS))),
    );
    if lines.is_empty() {
        return Ok(());
    }
    Err(Stop::Review(format!(
        "The source names a paid host. Can it ever be called?\n{}",
        lines.join("\n")
    )))
}

/// A bind can be too brief to see. With the port held it fails instead, which cannot be missed.
pub fn refuses_to_boot(trial: &Trial, variables: &Env, state: &str) -> Outcome {
    let berth = Berth::claim(trial)?;
    let sent = format!(
        "the start command, with {} {state}",
        trial.setting("variable")
    );
    let mut process = berth.spawn(trial, variables)?;
    let listened = berth.watch(&mut process);
    let free = trial.finish(process)?;
    if let Some(address) = listened {
        return Err(fail(
            &sent,
            "exit 2, with no port bound",
            &format!("it listened on {address}"),
        ));
    }
    expect(
        free.code() == Some(2),
        &sent,
        "exit 2 within 10 s",
        &free.summary(),
    )?;

    let hosts = |port| ["127.0.0.1", "::1"].map(|host| TcpListener::bind((host, port)));
    let _held = Vec::from_iter(berth.ports().into_iter().map(hosts));
    let mut process = berth.spawn(trial, variables)?;
    berth.watch(&mut process);
    let held = trial.finish(process)?;
    let tried = mentions(&held.text(), &IN_USE_SIGNS) && !mentions(&free.text(), &IN_USE_SIGNS);
    let expected = "exit 2 again: the variable is checked before the port is touched";
    expect(
        held.code() == Some(2) && !tried,
        &format!("{sent} and the port taken"),
        expected,
        &held.summary(),
    )
}
