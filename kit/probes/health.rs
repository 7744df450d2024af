//! What a server's health route says, and whether it still answers.

use super::program::{Program, SETTLE_TIME};
use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::{behaviour::MockResponse, mock::ScriptEntry};
use crate::http::HttpRequest;
use crate::outcome::{CheckOutcome, NotPassed, expect, needed};
use crate::process::wait_until;
use serde_json::json;
use std::time::Duration;

pub fn counts_tokens(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (uptime, tokens) = (arguments.text("uptime"), arguments.text("tokens"));
    let mut program = Program::new(trial)?;
    let address = program.server()?.address;
    let (send, request) = (
        program.sender(address),
        HttpRequest::get(arguments.text("path")),
    );
    let health = || send(&request);
    let first = health();
    let (Some(first_uptime), Some(mut spent)) =
        (first.at(uptime).as_f64(), first.at(tokens).as_f64())
    else {
        return first.expect(false, &format!("numbers at {uptime} and {tokens}"));
    };
    for _ in 0..2 {
        // The parts do not add up to the total, as with a model that thinks.
        let total = 100 + trial.random.below(900);
        let usage = json!({"prompt_tokens": 7, "completion_tokens": 11, "total_tokens": total});
        let choice = json!({"message": {"role": "assistant", "content": "An answer."}});
        let body = json!({"text": "An answer.", "choices": [choice], "usage": usage});
        let exchange = program.ask(&[MockResponse::json(200, body).into()])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        spent += total as f64;
        expect(
            wait_until(SETTLE_TIME, || health().at(tokens).as_f64() == Some(spent)),
            &format!(
                "a prompt whose reply has usage {usage}, then {}",
                first.sent
            ),
            &format!("{spent} at {tokens}"),
            &health().received(),
        )?;
    }
    let has_grown = wait_until(SETTLE_TIME, || {
        health().at(uptime).as_f64() > Some(first_uptime)
    });
    health().expect(
        has_grown,
        &format!("more at {uptime} than the first reading, {first_uptime}"),
    )
}

pub fn survives_a_hang_up(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    program.follow(&[
        ScriptEntry::text(&trial.random.words(5000)).after(Duration::from_millis(200))
    ])?;
    let address = program.server()?.address;
    let stream = program.new_request().open(address);
    let stream = stream.map_err(|cause| NotPassed::Blocked(cause.to_string()))?;
    wait_until(SETTLE_TIME, || !program.endpoint.calls().is_empty());
    drop(stream);
    wait_until(Duration::from_secs(1), || program.has_crashed());
    let mut exchange = program.sender(address)(&HttpRequest::get(arguments.text("path")));
    exchange.sent = format!(
        "a request whose caller hung up before the answer\nand then {}",
        exchange.sent
    );
    exchange.expect(exchange.has_ended(), "an answer from a live process")
}
