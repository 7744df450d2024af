//! Why it may be our fault if a submission does not work at all. Each reason is one that we measured.

use super::start;
use crate::outcome::NotPassed;

#[derive(Debug)]
pub enum Doubt {
    /// The command that we guessed.
    Guess(String),
    /// The programs that its scripts call, and that are not on its `PATH`.
    MissingTool(String),
    /// How the runtime's own version command failed, in the submission's folder.
    NoToolchain(String),
    /// What it asks for, and what we have.
    OldRuntime(String),
}

impl Doubt {
    pub fn explain(&self, miss: &NotPassed) -> NotPassed {
        let reason = miss.reason();
        NotPassed::Trouble(match self {
            Doubt::Guess(run) => start::blame_the_guess(run, &reason),
            Doubt::MissingTool(names) => format!(
                "this machine lacks a tool that the submission calls: {names}. Put it on PATH.\n{reason}"
            ),
            Doubt::NoToolchain(failure) => format!(
                "the toolchain that it needs does not run here. Install the one that its files ask for.\n{failure}\n{reason}"
            ),
            Doubt::OldRuntime(shortfall) => {
                format!(
                    "our runtime may be too old: {shortfall}. Put a newer one on PATH.\n{reason}"
                )
            }
        })
    }

    /// Whether it is only about the start, so that a server which listens has put it to rest.
    pub fn is_about_starting(&self) -> bool {
        !matches!(self, Doubt::OldRuntime(_))
    }
}
