//! What a check is. Each packet's file here is a table of them, over the shared parts in
//! `canary`, `credentials` and `common`, and the trial and service of `grade`.

pub mod bound_client;
mod canary;
mod common;
pub mod credentials;
pub mod ops_service;
pub mod quote_proxy;
pub mod scorecard;
pub mod status_budget;
pub mod structured;

use crate::grade::trial::Trial;

/// What was `sent`, for a check that only reads files.
const AS_HANDED_IN: &str = "nothing: the files were read as handed in";

pub struct Check {
    /// The rows, gates and findings that it decides.
    pub ids: &'static [&'static str],
    pub when: When,
    /// What the prompt asks. A setting's name in braces stands for its value.
    pub rule: &'static str,
    pub probe: fn(&Trial) -> Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// The happy path. A packet has one, and it runs before the others.
    First,
    /// Needs the happy path to have passed: a dead program passes nothing.
    Working,
    /// Needs only a program that starts.
    Started,
    /// A measurement for a human row, which stays in review without it.
    Evidence,
    /// Reads the files as they were sent, and runs nothing.
    Files,
    /// The same, but a pass counts only for a program that starts.
    FilesMustNot,
}

impl Check {
    pub fn is_first(&self) -> bool {
        self.when == When::First
    }
}

/// `Ok` is a pass.
pub type Outcome = Result<(), Stop>;

#[derive(Clone, Debug)]
pub enum Stop {
    /// Proof that the rule is broken.
    Fail {
        sent: String,
        expected: String,
        received: String,
    },
    /// For a person: a line of summary, then the evidence.
    Review(String),
    /// It could not be tried.
    Blocked(String),
    /// The submission does not build or start.
    Dead(String),
    /// The fault is ours, or this machine's.
    Trouble(String),
}

impl Stop {
    pub fn reason(&self) -> String {
        match self {
            Stop::Fail {
                sent,
                expected,
                received,
            } => format!("sent {sent}\nexpected {expected}\nreceived {received}"),
            Stop::Review(text) | Stop::Blocked(text) | Stop::Dead(text) | Stop::Trouble(text) => {
                text.clone()
            }
        }
    }

    /// What this outcome of the happy path means for the checks that need it.
    pub fn blocking(&self) -> Stop {
        match self {
            Stop::Fail { .. } => Stop::Blocked(format!(
                "a plain, healthy run does not work yet:\n{}",
                self.reason()
            )),
            Stop::Trouble(_) => self.clone(),
            _ => Stop::Blocked(self.reason()),
        }
    }
}

impl From<std::io::Error> for Stop {
    fn from(cause: std::io::Error) -> Stop {
        Stop::Trouble(format!("the grader could not prepare a check: {cause}"))
    }
}

pub fn expect(holds: bool, sent: &str, expected: &str, received: &str) -> Outcome {
    if holds {
        Ok(())
    } else {
        Err(fail(sent, expected, received))
    }
}

pub fn fail(sent: &str, expected: &str, received: &str) -> Stop {
    Stop::Fail {
        sent: sent.into(),
        expected: expected.into(),
        received: received.into(),
    }
}

/// For what a check needs but does not judge: a miss blocks the check and fails nothing.
pub fn needed(outcome: Outcome) -> Outcome {
    outcome.map_err(|stop| stop.blocking())
}
