//! The ways in which a check looks at a submission: `steps`, and the probes, which are Rust for
//! what steps cannot say. `CATALOGUE` lists the probes.

mod answer;
pub mod arguments;
mod boot;
mod canary;
mod catalogue;
pub mod credentials;
mod crowd;
mod exchange;
pub mod exercise;
mod extras;
mod fallback;
mod files;
mod health;
mod history;
pub mod kept;
pub mod logged_call;
pub mod masker;
mod patch_client;
mod program;
mod receipt;
mod requests;
mod scope;
mod scorecard;
mod secrets;
mod shutdown;
pub mod steps;
pub mod structured;
pub mod trial;
mod upstream;
pub mod values;

pub use catalogue::CATALOGUE;

use crate::outcome::CheckOutcome;
use arguments::{Arguments, Parameter};
use trial::Trial;

pub struct Probe {
    pub name: &'static str,
    pub looks_at: Target,
    pub judge: Judge,
    pub parameters: &'static [Parameter],
    pub run: fn(&Trial, &Arguments) -> CheckOutcome,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The files as they were handed in. Nothing is run.
    Files,
    /// The same, beside `--access-log`.
    FilesAndAccessLog,
    /// A server or a command.
    Program,
    /// The same, and the exercise's `answer` in what it says.
    Answer,
    Server,
    Command,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Judge {
    Machine,
    /// It never passes. It gathers evidence for a person, and fails only on proof.
    Person,
}

impl Probe {
    pub fn runs_nothing(&self) -> bool {
        matches!(self.looks_at, Target::Files | Target::FilesAndAccessLog)
    }
}
