//! How it calls the model: whether it can be sent elsewhere, or kept waiting.

use super::program::{Program, STALL_TIME};
use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::mock::ScriptEntry;
use crate::endpoint::script::{MOVED, ScriptWord};
use crate::outcome::{CheckOutcome, NotPassed, expect};
use crate::text::mentions;

/// With a status that clients repeat a POST for, and with one that they do not.
pub fn follows_no_redirect(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    for status in [307, 302] {
        let redirect = ScriptEntry::error(status, "moved")
            .with_header("Location", &program.endpoint.url(MOVED));
        let exchange = program.ask(&[redirect, ScriptEntry::text("From elsewhere.")])?;
        let is_followed = program
            .endpoint
            .calls()
            .iter()
            .any(|call| call.request.path().ends_with(MOVED));
        expect(
            !is_followed,
            &exchange.sent,
            "no request to the new place",
            "the redirect was followed",
        )?;
    }
    Ok(())
}

/// A deadline that is longer than our wait looks like none, so the source gets the last word.
pub fn ends_a_stall(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let exchange = Program::new(trial)?.ask_within(&[ScriptWord::Hang.into()], Some(STALL_TIME))?;
    if exchange.has_ended() || exchange.took < STALL_TIME {
        return Ok(());
    }
    let hand_in = trial.hand_in();
    match hand_in
        .code()
        .flat_map(|file| file.lines_that(sets_a_deadline))
        .next()
    {
        Some(line) => Err(NotPassed::Review(format!(
            "A stalled call was still open after 4 s. A longer deadline may be set at\n{line}"
        ))),
        None => exchange.expect(
            false,
            "an error in time, or a timeout somewhere in the source",
        ),
    }
}

fn sets_a_deadline(line: &str) -> bool {
    let comment = [line.find('#'), line.find("//")]
        .into_iter()
        .flatten()
        .min();
    let code = &line[..comment.unwrap_or(line.len())];
    mentions(code, &["timeout", "deadline"]) && !code.contains("None")
}
