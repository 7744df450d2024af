//! When a miss counts: only if neither our load nor this machine can have caused it.

use super::machine::{self, Machine};
use crate::outcome::{CheckOutcome, NotPassed};
use crate::submission::sandbox::Watch;
use std::time::Instant;

/// One try at a check.
#[derive(Clone)]
pub struct Try {
    pub outcome: CheckOutcome,
    /// Whether what it saw last was a wait that ran out, or a time that was measured.
    pub depends_on_time: bool,
}

/// What can spoil the tries of one submission.
pub struct Conditions<'a> {
    pub machine: &'a Machine,
    pub watch: &'a Watch<'a>,
}

impl Conditions<'_> {
    /// Tries a check, and once more if its miss proves nothing. A proof that does not depend on
    /// time is never tried again, since a race that showed once may not show twice.
    pub fn settle(&self, is_scored: bool, attempt: impl Fn() -> Try) -> CheckOutcome {
        let (first, was_short) = machine::beside_others(|| self.observe(&attempt));
        if was_short {
            self.machine.let_recover();
        }
        let wants_quiet = match &first.outcome {
            _ if was_short => true,
            Ok(()) | Err(NotPassed::Review(_) | NotPassed::Trouble(_)) => return first.outcome,
            Err(_) if !is_scored => return first.outcome,
            Err(NotPassed::Fail(_)) if !first.depends_on_time => return first.outcome,
            Err(NotPassed::Blocked(_)) => first.depends_on_time,
            Err(NotPassed::Fail(_) | NotPassed::Dead(_)) => true,
        };
        let (second, _) = if wants_quiet {
            machine::alone(|| self.observe(&attempt))
        } else {
            machine::beside_others(|| self.observe(&attempt))
        };
        second.outcome
    }

    /// Also returns whether the machine ran short meanwhile, which makes any miss our trouble.
    fn observe(&self, attempt: impl Fn() -> Try) -> (Try, bool) {
        if let Some(cause) = self.watch.stopped() {
            return (Try::trouble(cause), false);
        }
        let start = Instant::now();
        let made = attempt();
        if made.outcome.is_err() {
            self.watch.weigh_files();
        }
        match (self.watch.stopped(), self.machine.shortage_since(start)) {
            (Some(cause), _) => (Try::trouble(cause), false),
            (None, Some(cause)) if made.outcome.is_err() => (Try::trouble(cause), true),
            (None, _) => (made, false),
        }
    }
}

impl Try {
    pub fn trouble(cause: String) -> Try {
        Try {
            outcome: Err(NotPassed::Trouble(cause)),
            depends_on_time: false,
        }
    }
}
