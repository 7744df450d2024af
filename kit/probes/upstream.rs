//! How it calls the model: whether it can be sent elsewhere, or kept waiting.

use super::{Arguments, Program, Trial, files::search_source, program::STALL_TIME};
use crate::endpoint::script::{MOVED, ScriptEntry, ScriptWord};
use crate::outcome::{CheckOutcome, fail};
use crate::text::mentions;
use std::time::Duration;

const DEADLINE_SIGNS: [&str; 2] = ["timeout", "deadline"];
/// Each is tried only if no retry fitted into the one before.
const BUDGETS_MS: [u64; 4] = [2000, 4000, 8000, 16_000];
/// What an answer may take on top of its budget.
const GRACE: Duration = Duration::from_secs(1);
/// Longer than the grace, so that a budget which begins anew after it always ends too late.
const FIRST_CALL_TIME: Duration = Duration::from_millis(1300);

/// With a status that clients repeat a POST for, and with one that they do not.
pub fn follows_no_redirect(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let location = program.endpoint.url(MOVED);
    for status in [307, 302] {
        let redirect = ScriptEntry::error(status, "moved").with_header("Location", &location);
        let exchange = program.ask(&[redirect, ScriptEntry::text("From elsewhere.")])?;
        let mut calls = program.endpoint.calls().into_iter();
        if calls.any(|call| call.request.path().ends_with(MOVED)) {
            let expected = "no request to the new place";
            return fail(&exchange.sent, expected, "the redirect was followed");
        }
    }
    Ok(())
}

/// A deadline that is longer than our wait looks like none, so the source gets the last word.
pub fn ends_a_stall(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let exchange = Program::new(trial)?.ask(&[ScriptWord::Hang.into()])?;
    if exchange.has_ended() || exchange.took < STALL_TIME {
        return Ok(());
    }
    let note = "A stalled call was still open after 4 s. A longer deadline may be set at";
    search_source(trial, &|line| mentions(line, &DEADLINE_SIGNS), note)?;
    let expected = "an error in time, or a timeout somewhere in the source";
    exchange.expect(false, expected)
}

/// Only a second call shows whether it has a budget of its own, and a program that waits long
/// before that call makes it only under a large budget.
pub fn shares_one_budget(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let slow_refusal = ScriptEntry::error(429, "slow down").after(FIRST_CALL_TIME);
    let script = [slow_refusal, ScriptWord::Hang.into()];
    for budget_ms in BUDGETS_MS {
        let mut program = Program::new(trial)?;
        program.set_variable(arguments.text("variable"), Some(&budget_ms.to_string()));
        program.follow(&script)?;
        let limit = Duration::from_millis(budget_ms) + GRACE;
        let request = program.new_request().within(limit);
        let exchange = program.send(&request)?;
        let expected = format!("an answer within {} ms", limit.as_millis());
        exchange.expect(exchange.has_ended() && exchange.took <= limit, &expected)?;
        exchange.expect(!exchange.is_success(), "an error")?;
        if program.endpoint.calls().len() > 1 {
            break;
        }
    }
    Ok(())
}
