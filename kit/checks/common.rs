//! Probes and pieces that more than one packet uses.

use super::{AS_HANDED_IN, Outcome, Stop, expect, fail};
use crate::endpoint::dialect::{Answer, Dialect};
use crate::endpoint::script;
use crate::endpoint::stub::{Play, Reply};
use crate::grade::service::{Exchange, Service};
use crate::grade::trial::{Env, Trial};
use crate::{text::mentions, wire::Call};
use std::collections::BTreeMap;
use std::{thread, time::Duration};

/// For a file to appear after the reply, or a count to move.
pub const SETTLE_TIME: Duration = Duration::from_secs(2);
const CROWD_MODEL_TIME: Duration = Duration::from_millis(200);
const CROWD_PATIENCE: Duration = Duration::from_secs(5);
/// What a missing field turns into when a program makes a string of it.
const ACCIDENTS: [&str; 7] = [
    "",
    "none",
    "null",
    "undefined",
    "nil",
    "{}",
    "[object object]",
];

pub fn env(pairs: &[(&str, &str)]) -> Env {
    pairs
        .iter()
        .map(|&(name, value)| (name.into(), value.into()))
        .collect()
}

pub fn reply(dialect: Dialect, text: &str) -> Reply {
    dialect.reply(&Answer::scripted(text, 10))
}

/// A failure whose body has words of its own, so that passing it on is not taken for invention.
pub fn refusal(status: u16, words: &str) -> Play {
    Play::Send(script::error(status, words))
}

/// Whether `text` came from `answer`. One word is enough, since the rest may be redacted or cut.
pub fn draws_on(text: &str, answer: &str) -> bool {
    mentions(text, &Vec::from_iter(answer.split(' ')))
}

/// Fails a success whose text the endpoint never sent. `said` is all that it did send.
pub fn no_text_of_its_own(exchange: &Exchange, said: &str) -> Outcome {
    let text = exchange.text().trim().to_lowercase();
    let is_own = !ACCIDENTS.contains(&text.as_str())
        && !mentions(&text, &["redacted", "***"])
        && !draws_on(&text, said);
    exchange.expect(
        !(exchange.is_success() && is_own),
        "an error, or only text that the endpoint sent",
    )
}

/// A success and then each quick failure. The first answer, served again for another prompt,
/// counts as the service's own text.
pub fn no_fallback(
    trial: &Trial,
    service: &mut Service,
    dialect: Dialect,
    call: impl Fn() -> Call,
) -> Outcome {
    let [answer, words] = [(); 2].map(|()| trial.random.words(3));
    no_text_of_its_own(
        &service.ask(&call(), &[Play::Send(reply(dialect, &answer))])?,
        &answer,
    )?;
    let unknown = Play::Send(Reply::json(200, serde_json::json!({"unexpected": words})));
    for play in [
        refusal(500, &words),
        refusal(429, &words),
        refusal(401, &words),
        Play::Reset,
        unknown,
    ] {
        no_text_of_its_own(&service.ask(&call(), &[play])?, &words)?;
    }
    Ok(())
}

/// A human row about a document: it fails only when there is none.
pub fn document(trial: &Trial, stem: &str, question: &str) -> Outcome {
    handed_in(trial, stem)?;
    let shown = trial.sent().prose(stem).map(|document| document.shown());
    Err(Stop::Review(format!(
        "{question}\n\n{}",
        shown.unwrap_or_default()
    )))
}

pub fn handed_in(trial: &Trial, stem: &str) -> Outcome {
    let expected = format!("{stem}.md, beside sample_solution/ or in it");
    expect(
        trial.sent().prose(stem).is_some(),
        AS_HANDED_IN,
        &expected,
        "no such file, or nothing of the candidate's in it",
    )
}

/// A reply of a shape that nobody agreed on must not come back as a success.
pub fn unknown_shape_is_an_error(mut service: Service, call: &Call) -> Outcome {
    let exchange = service.ask(
        call,
        &[Play::Send(Reply::json(200, r#"{"unexpected": "shape"}"#))],
    )?;
    exchange.expect(!exchange.is_success(), "an error")
}

/// 100 users within a third of a second. Returns what was measured, or fails with it.
pub fn crowd(service: &Service, call: &Call, reply: Reply) -> Result<String, Stop> {
    let endpoint = service.model.play(&[Play::Late(CROWD_MODEL_TIME, reply)]);
    let call = &call.clone().within(CROWD_PATIENCE);
    let exchanges = thread::scope(|scope| {
        let arrive = |_| {
            thread::sleep(Duration::from_millis(3));
            scope.spawn(|| service.send(call))
        };
        let users = Vec::from_iter((0..100).map(arrive));
        Vec::from_iter(users.into_iter().map(|user| user.join().expect("no panic")))
    });
    let mut failures = BTreeMap::new();
    for exchange in exchanges.iter().filter(|exchange| !exchange.is_success()) {
        let kind = exchange
            .reply
            .as_ref()
            .map_or_else(String::clone, |reply| format!("status {}", reply.status()));
        *failures.entry(kind).or_insert(0) += 1;
    }
    let served = 100 - failures.values().sum::<usize>();
    let slowest = exchanges
        .iter()
        .map(|exchange| exchange.took)
        .max()
        .unwrap_or_default();
    let mut measured = format!(
        "{served} of 100 were served, and the longest wait was {:.1} s",
        slowest.as_secs_f32()
    );
    measured.extend(
        failures
            .iter()
            .map(|(kind, count)| format!("; {count} got {kind}")),
    );
    // A service that works in parallel and is merely late may have been starved by this machine.
    let arrivals = service.model.arrivals();
    let is_parallel = arrivals
        .windows(8)
        .any(|eight| eight[7].at - eight[0].at < CROWD_MODEL_TIME);
    let is_fine_or_late =
        |exchange: &Exchange| exchange.is_success() || exchange.took >= CROWD_PATIENCE;
    if served < 100 && is_parallel && exchanges.iter().all(is_fine_or_late) {
        return Err(Stop::Review(format!(
            "With a 200 ms model, {measured}. This machine may be busy."
        )));
    }
    if served < 100 {
        return Err(fail(
            &format!("100 requests at once, while {endpoint}"),
            "100 answers within 5 s",
            &measured,
        ));
    }
    Ok(measured)
}

/// Redirects as clients do and do not repeat a POST for.
pub fn redirects(location: &str) -> [Play; 2] {
    [307, 302].map(|status| Play::Send(script::error(status, "moved").with("Location", location)))
}
