//! `takehome`: hands out a packet, stands in for its model, grades submissions and reports on them.
//!
//! Each of these folders imports only from those after it: `commands`, `review`, `render`,
//! `round`, `grading`, `packet`, `probes`, `submission`, `endpoint`. All share the other modules.

mod commands;
mod digest;
mod endpoint;
mod grading;
mod http;
mod json;
mod outcome;
mod packet;
mod parallel;
mod probes;
mod process;
mod quit;
mod random;
mod render;
mod result;
mod review;
mod round;
mod scratch;
mod spelling;
mod submission;
mod text;
mod text_file;

#[cfg(test)]
#[path = "../tests/unit/kit/mod.rs"]
mod tests;

fn main() -> std::process::ExitCode {
    // The first call makes the list, so it comes before we open anything.
    process::inherited_descriptors();
    commands::main()
}
