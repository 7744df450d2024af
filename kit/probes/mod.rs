//! The ways in which a check looks at a submission: `steps`, and the probes, which are Rust for
//! what steps cannot say. `CATALOGUE` lists the probes.

mod answer;
mod canary;
mod catalogue;
pub mod credentials;
mod crowd;
mod exchange;
pub mod exercise;
mod fallback;
mod files;
mod health;
mod history;
mod lifecycle;
pub mod logged_call;
pub mod masker;
mod patch_client;
mod program;
mod receipt;
mod scope;
mod scorecard;
mod secrets;
pub mod steps;
pub mod structured;
pub mod trial;
mod upstream;
pub mod values;

pub use catalogue::{CATALOGUE, Probe, Target};
use {exchange::Exchange, exercise::Arguments, program::Program, trial::Trial};
