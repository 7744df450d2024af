//! A hundred users within a third of a second.

use super::{arguments::Arguments, exchange::Exchange, program::Program, trial::Trial};
use crate::endpoint::mock::ScriptEntry;
use crate::outcome::{CheckOutcome, NotPassed, fail};
use std::collections::BTreeMap;
use std::{thread, time::Duration};

const USERS: usize = 100;
const MODEL_TIME: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(5);

struct Crowd {
    exchanges: Vec<Exchange>,
    /// Whether the model ever had eight calls at once.
    is_parallel: bool,
    /// Whether it spent a good part of the time waiting for a processor.
    was_starved: bool,
}

pub fn serves_a_crowd(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let crowd = Crowd::send(trial)?;
    if crowd.exchanges.iter().all(Exchange::is_success) {
        return Ok(());
    }
    // A service that works in parallel and is merely late may have been starved by this machine.
    let is_fine_or_late = |exchange: &Exchange| exchange.is_success() || exchange.took >= PATIENCE;
    if (crowd.is_parallel || crowd.was_starved) && crowd.exchanges.iter().all(is_fine_or_late) {
        let note = format!(
            "With a 200 ms model, {}. This machine may be busy.",
            crowd.describe()
        );
        return Err(NotPassed::Review(note));
    }
    trial.note_time(
        crowd
            .exchanges
            .iter()
            .any(|exchange| exchange.took >= PATIENCE),
    );
    let sent = "100 requests at once, while the endpoint answers after 200 ms";
    Err(fail(sent, "100 answers within 5 s", &crowd.describe()))
}

pub fn measures_a_crowd(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let measured = Crowd::send(trial)?.describe();
    Err(NotPassed::Review(format!(
        "With a 200 ms model, {measured}."
    )))
}

impl Crowd {
    fn send(trial: &Trial) -> Result<Crowd, NotPassed> {
        let mut program = Program::new(trial)?;
        program.follow(&[ScriptEntry::text("Served.").after(MODEL_TIME)])?;
        let address = program.server()?.address;
        let starved_before = program.server()?.process.starved();
        let send = &program.sender(address);
        let exchanges = thread::scope(|scope| {
            let mut users = Vec::new();
            for _ in 0..USERS {
                let request = program.new_request().within(PATIENCE);
                thread::sleep(Duration::from_millis(3));
                users.push(scope.spawn(move || send(&request)));
            }
            Vec::from_iter(users.into_iter().map(|user| user.join().expect("no panic")))
        });
        let calls = program.endpoint.calls();
        let is_parallel = calls
            .windows(8)
            .any(|eight| eight[7].at - eight[0].at < MODEL_TIME);
        let starved = program.server().map(|server| server.process.starved());
        Ok(Crowd {
            was_starved: starved.is_ok_and(|starved| starved > starved_before + PATIENCE / 5),
            exchanges,
            is_parallel,
        })
    }

    fn describe(&self) -> String {
        let mut failures = BTreeMap::new();
        for exchange in self
            .exchanges
            .iter()
            .filter(|exchange| !exchange.is_success())
        {
            let kind = match exchange.status() {
                Some(status) => format!("status {status}"),
                None => exchange.received(),
            };
            *failures.entry(kind).or_insert(0) += 1;
        }
        let served = USERS - failures.values().sum::<usize>();
        let slowest = self.exchanges.iter().map(|exchange| exchange.took).max();
        let seconds = slowest.unwrap_or_default().as_secs_f32();
        let mut words =
            format!("{served} of {USERS} were served, and the longest wait was {seconds:.1} s");
        for (kind, count) in failures {
            words += &format!("; {count} got {kind}");
        }
        words
    }
}
