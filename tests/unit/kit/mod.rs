//! The kit's readers and rules, without a submission.

#[path = "../generate.rs"]
mod generate;
mod rubric;
mod rules;
mod yaml;
