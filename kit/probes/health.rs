//! What a server's health route says, and whether it still answers.

use super::program::{Program, SETTLE_TIME};
use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::{behaviour::MockResponse, mock::ScriptEntry};
use crate::http::HttpRequest;
use crate::outcome::{CheckOutcome, NotPassed, expect, needed};
use crate::process::wait_until;
use serde_json::json;
use std::io::{self, Write};
use std::{net::SocketAddr, time::Duration};

/// Long enough for the caller to be gone when the answer comes.
const MODEL_TIME: Duration = Duration::from_millis(200);
/// For a process that a hang-up has killed to be seen dead.
const CRASH_TIME: Duration = Duration::from_millis(600);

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
    let path = arguments.text("path");
    let mut program = Program::new(trial)?;
    program.follow(&[ScriptEntry::text(&trial.random.words(5000)).after(MODEL_TIME)])?;
    let address = program.server()?.address;
    let request = program.new_request();
    let unreachable = |cause: io::Error| NotPassed::Blocked(cause.to_string());

    let stream = request.open(address).map_err(unreachable)?;
    wait_until(SETTLE_TIME, || !program.endpoint.calls().is_empty());
    drop(stream);
    wait_until(MODEL_TIME + CRASH_TIME, || program.has_crashed());
    still_answers(&program, address, path, "before the answer")?;

    if request.body.as_ref().is_none_or(String::is_empty) {
        return Ok(());
    }
    send_half(request, address).map_err(unreachable)?;
    wait_until(CRASH_TIME, || program.has_crashed());
    still_answers(&program, address, path, "in the middle of the upload")
}

/// Promises the whole body, sends half of it, and hangs up.
fn send_half(mut request: HttpRequest, address: SocketAddr) -> io::Result<()> {
    let body = request.body.take().unwrap_or_default();
    request.set_field("Content-Length", &body.len().to_string());
    let is_type = |(name, _): &(String, String)| name.eq_ignore_ascii_case("Content-Type");
    if !request.fields.iter().any(is_type) {
        request.set_field("Content-Type", "application/json");
    }
    let mut stream = request.open(address)?;
    // A server that has already closed on the head alone has met a cut upload too.
    let _ = stream.write_all(&body.as_bytes()[..body.len() / 2]);
    Ok(())
}

fn still_answers(program: &Program, address: SocketAddr, path: &str, when: &str) -> CheckOutcome {
    let mut exchange = program.sender(address)(&HttpRequest::get(path));
    exchange.sent = format!(
        "a request whose caller hung up {when}\nand then {}",
        exchange.sent
    );
    exchange.expect(exchange.has_ended(), "an answer from a live process")
}
