//! The kit's readers and rules, without a submission.

mod checks;
mod digest;
mod file_kind;
#[path = "../generate.rs"]
mod generate;
mod masker;
mod mock;
mod result;
mod rubric;
mod rules;
mod sockets;
mod yaml;
