//! What a server's health route says, and whether it still answers.

use super::{Arguments, Program, Trial, exchange, program::SETTLE_TIME};
use crate::endpoint::{behaviour::MockResponse, script::ScriptEntry};
use crate::outcome::{CheckOutcome, NotPassed, expect};
use crate::{http::HttpRequest, process::wait_until};
use serde_json::json;
use std::io::{self, Write};
use std::{net::SocketAddr, time::Duration};

/// Long enough for the caller to be gone when the answer comes.
const MODEL_TIME: Duration = Duration::from_millis(200);
/// For a process that a hang-up has killed to be seen dead.
const CRASH_TIME: Duration = Duration::from_millis(600);

pub fn counts_tokens(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let [path, uptime, tokens] = ["path", "uptime", "tokens"].map(|name| arguments.text(name));
    let mut program = Program::new(trial)?;
    let address = program.server()?.address;
    let health = || exchange::send(&HttpRequest::get(path), address);
    let first = health();
    let readings = (first.at(uptime).as_f64(), first.at(tokens).as_f64());
    let (Some(first_uptime), Some(mut spent)) = readings else {
        return first.expect(false, &format!("numbers at {uptime} and {tokens}"));
    };
    for _ in 0..2 {
        // The parts do not add up to the total, as with a model that thinks.
        let total = 100 + trial.random.below(900);
        let usage = json!({"prompt_tokens": 7, "completion_tokens": 11, "total_tokens": total});
        let choice = json!({"message": {"role": "assistant", "content": "An answer."}});
        let body = json!({"text": "An answer.", "choices": [choice], "usage": usage});
        let exchange = program.ask(&[MockResponse::json(200, body).into()])?;
        exchange.needs_success()?;
        spent += total as f64;
        let has_risen = wait_until(SETTLE_TIME, || health().at(tokens).as_f64() == Some(spent));
        let sent = format!("a prompt whose reply has usage {usage}, then GET {path}");
        let expected = format!("{spent} at {tokens}");
        expect(has_risen, &sent, &expected, &health().received())?;
    }
    let has_grown = || health().at(uptime).as_f64() > Some(first_uptime);
    let has_grown = wait_until(SETTLE_TIME, has_grown);
    let expected = format!("more at {uptime} than the first reading, {first_uptime}");
    health().expect(has_grown, &expected)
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
    still_answers(address, path, "before the answer")?;

    if request.body.as_ref().is_none_or(String::is_empty) {
        return Ok(());
    }
    send_half(request, address).map_err(unreachable)?;
    wait_until(CRASH_TIME, || program.has_crashed());
    still_answers(address, path, "in the middle of the upload")
}

/// Promises the whole body, sends half of it, and hangs up.
fn send_half(mut request: HttpRequest, address: SocketAddr) -> io::Result<()> {
    let body = request.body.take().unwrap_or_default();
    request.set_field("Content-Length", &body.len().to_string());
    // It comes first, so that a type of the request's own takes its place.
    let usual_type = ("Content-Type".into(), "application/json".into());
    request.fields.insert(0, usual_type);
    let mut stream = request.open(address)?;
    // A server that has already closed on the head alone has met a cut upload too.
    let _ = stream.write_all(&body.as_bytes()[..body.len() / 2]);
    Ok(())
}

fn still_answers(address: SocketAddr, path: &str, when: &str) -> CheckOutcome {
    let exchange = exchange::send(&HttpRequest::get(path), address);
    let sent = format!("a request whose caller hung up {when}\nand then GET {path}");
    let expected = "an answer from a live process";
    expect(exchange.has_ended(), &sent, expected, &exchange.received())
}
