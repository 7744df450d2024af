//! The parts of a service in which every buffer, and every wait on a peer, has a limit. Only the
//! disk and stderr are waited for without one.
//!
//! `http` hands a request to a handler. The handler asks `model`, which posts to `endpoint` and
//! reads the reply with `provider`. `secrets` and `receipt` decide what is kept. docs/audit.md
//! gives a reading order.

mod clock;
mod endpoint;
mod env;
mod error;
mod http;
mod json;
mod log;
mod model;
mod provider;
mod receipt;
mod search;
mod secrets;
#[cfg(test)]
#[path = "../tests/unit/library/mod.rs"]
mod tests;
mod text;
mod transport;

pub use clock::timestamp;
pub use endpoint::Endpoint;
pub use env::{milliseconds, setting};
pub use error::{BUSY, Code, Error, TIMEOUT, UNREACHABLE};
pub use http::{Request, Response, Route, Server};
pub use log::log;
pub use model::{Model, Outcome, prompt_of};
pub use receipt::{Receipts, replace_file};
pub use secrets::Secrets;
pub use text::{decode, read_text};

/// No lock in this library is held across code that can panic.
const UNPOISONED: &str = "no thread panics while it holds the lock";
