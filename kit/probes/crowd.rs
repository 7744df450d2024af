//! A hundred users within a third of a second.

use super::{Arguments, Exchange, Program, Trial, exchange, exchange::tally};
use crate::outcome::{CheckOutcome, fail, review};
use crate::{endpoint::script::ScriptEntry, parallel};
use std::{thread, time::Duration};

const USERS: usize = 100;
const MODEL_TIME: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(5);

pub fn serves_a_crowd(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let starved_before = program.server()?.process.starved();
    let (failures, measured) = send_a_crowd(&mut program)?;
    if failures.is_empty() {
        return Ok(());
    }
    // A service that is merely late may have been held up by this machine: it worked in parallel,
    // or spent a good part of the time waiting for a processor.
    let calls = program.endpoint.calls();
    let mut eights = calls.windows(8);
    let is_parallel = eights.any(|eight| eight[7].at - eight[0].at < MODEL_TIME);
    let starved = program.server().map(|server| server.process.starved());
    let was_starved = starved.is_ok_and(|starved| starved > starved_before + PATIENCE / 5);
    let is_late = |exchange: &Exchange| exchange.took >= PATIENCE;
    if (is_parallel || was_starved) && failures.iter().all(is_late) {
        let note = format!("With a 200 ms model, {measured}. This machine may be busy.");
        return review(&note);
    }
    trial.note_time(failures.iter().any(is_late));
    let sent = "100 requests at once, while the endpoint answers after 200 ms";
    fail(sent, "100 answers within 5 s", &measured)
}

pub fn measures_a_crowd(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let (_, measured) = send_a_crowd(&mut Program::new(trial)?)?;
    review(&format!("With a 200 ms model, {measured}."))
}

/// Returns the exchanges that were no success, and how it all went, for a person.
fn send_a_crowd(program: &mut Program) -> CheckOutcome<(Vec<Exchange>, String)> {
    program.follow(&[ScriptEntry::text("Served.").after(MODEL_TIME)])?;
    let address = program.server()?.address;
    let users = Vec::from_iter((0..USERS).map(|turn| (turn as u32, program.new_request())));
    let mut exchanges = parallel::map(&users, USERS, |(turn, request)| {
        thread::sleep(Duration::from_millis(3) * *turn);
        exchange::send(&request.clone().within(PATIENCE), address)
    });
    let slowest = exchanges.iter().map(|exchange| exchange.took).max();
    let seconds = slowest.unwrap_or_default().as_secs_f32();
    exchanges.retain(|exchange| !exchange.is_success());
    let served = USERS - exchanges.len();
    let mut words =
        format!("{served} of {USERS} were served, and the longest wait was {seconds:.1} s");
    if !exchanges.is_empty() {
        words += &format!("; {}", tally(&exchanges));
    }
    Ok((exchanges, words))
}
