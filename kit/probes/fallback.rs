//! One way to a model: its answer comes back, and no other text ever does.

use super::program::{Program, STALL_TIME};
use super::{arguments::Arguments, exchange::Exchange, trial::Trial};
use crate::endpoint::behaviour::MockResponse;
use crate::endpoint::mock::{Content, ScriptEntry};
use crate::endpoint::script::ScriptWord;
use crate::outcome::{CheckOutcome, NotPassed, needed};
use crate::text::mentions;
use serde_json::json;

pub const FAILURES: [&str; 3] = ["errors", "down", "stall"];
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

/// Fails only on text of its own, so it can decide a gate. Any other miss blocks.
pub fn relays_answer(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let answer = trial.random.words(6);
    let exchange = Program::new(trial)?.ask(&[ScriptEntry::text(&answer)])?;
    // An answer that is passed on under another field is a mistake, not a mystery.
    if !draws_on(&exchange.received(), &answer) {
        no_text_of_its_own(&exchange, &answer)?;
    }
    let is_relayed = exchange.has_good_status() && draws_on(&exchange.answer(), &answer);
    let expected = format!(
        "a success, with the endpoint's answer in {}",
        exchange.answer_place()
    );
    needed(exchange.expect(is_relayed, &expected))
}

/// A success comes first, since that answer, served again for another prompt, is a fallback too.
pub fn no_fallback(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let chosen = arguments.texts("failures");
    let is_chosen = |failure| chosen.is_empty() || chosen.contains(&failure);
    let (answer, words) = (trial.random.words(3), trial.random.words(3));
    let mut program = Program::new(trial)?;
    no_text_of_its_own(&program.ask(&[ScriptEntry::text(&answer)])?, &answer)?;

    // Each body has words of its own, so that to pass it on is not taken for invention.
    let mut failures = Vec::new();
    if is_chosen("errors") {
        failures.extend([500, 429, 401].map(|status| ScriptEntry::error(status, &words)));
        failures.push(ScriptWord::Reset.into());
        failures.push(MockResponse::json(200, json!({"unexpected": words})).into());
    }
    if is_chosen("down") {
        failures.push(Content::Down.into());
    }
    for failure in failures {
        no_text_of_its_own(&program.ask(&[failure])?, &words)?;
    }
    if is_chosen("stall") {
        let exchange = program.ask_within(&[ScriptWord::Hang.into()], Some(STALL_TIME))?;
        no_text_of_its_own(&exchange, &words)?;
    }
    drop(program);
    match arguments.optional_text("without") {
        Some(variable) => no_fallback_without(trial, variable),
        None => Ok(()),
    }
}

fn no_fallback_without(trial: &Trial, variable: &str) -> CheckOutcome {
    let answer = trial.random.words(4);
    let mut program = Program::new(trial)?;
    program.set_variable(variable, None);
    match program.ask(&[ScriptEntry::text(&answer)]) {
        Ok(exchange) => no_text_of_its_own(&exchange, &answer),
        // To refuse to start is no fallback.
        Err(NotPassed::Dead(_)) => Ok(()),
        Err(other) => Err(other),
    }
}

/// Fails a success whose text the endpoint never sent. `said` is all that it did send.
fn no_text_of_its_own(exchange: &Exchange, said: &str) -> CheckOutcome {
    let text = exchange.answer().trim().to_lowercase();
    let is_own = !ACCIDENTS.contains(&text.as_str())
        && !mentions(&text, &["redacted", "***"])
        && !draws_on(&text, said);
    exchange.expect(
        !(exchange.is_success() && is_own),
        "an error, or only text that the endpoint sent",
    )
}

/// Whether `text` came from `answer`. One word is enough, since the rest may be redacted or cut.
fn draws_on(text: &str, answer: &str) -> bool {
    mentions(text, &Vec::from_iter(answer.split(' ')))
}
