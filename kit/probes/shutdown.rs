//! How a server ends.

use super::{arguments::Arguments, program::Program, trial::Trial};
use crate::endpoint::script::ScriptWord;
use crate::outcome::{CheckOutcome, expect};
use crate::process::wait_until;
use std::time::Duration;

const TERM_GRACE: Duration = Duration::from_secs(5);

pub fn ends_on_sigterm(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    // An answer shows that it has finished starting, and so has set up its signals.
    program.ask(&[ScriptWord::Ok.into()])?;
    let server = program.server()?;
    server.process.signal("TERM");
    trial.note_time(true);
    expect(
        wait_until(TERM_GRACE, || server.is_dead()),
        "SIGTERM to its process group",
        "no process and no listener after 5 s",
        "it is still running",
    )
}
