//! The parts of a service in which every buffer, and every wait on a peer, has a limit. Only the
//! disk and stderr are waited for without one. docs/audit.md gives the order in which to read them.

mod clock;
mod endpoint;
mod env;
mod error;
mod json;
mod model;
mod receipt;
mod safe;
mod secrets;
mod transport;

/// The server. Nothing in it knows of models.
mod http {
    pub mod connection;
    pub mod request;
    pub mod server;
    pub mod workers;
}

/// What a provider's reply means: pure functions and tables, with no I/O and no clock.
mod provider {
    pub mod refusal;
    pub mod reply;
    pub mod thinking;
}

#[cfg(test)]
#[path = "../tests/unit/library/mod.rs"]
mod tests;

pub use clock::timestamp;
pub use endpoint::Endpoint;
pub use env::{milliseconds, setting};
pub use error::{BUSY, Error, RECEIPT_FAILED, TIMEOUT, UNREACHABLE};
pub use http::{request::Request, server::Route, server::Server};
pub use model::{Model, Outcome, prompt_of};
pub use receipt::{Receipts, replace_file, retry_while_locked};
pub use safe::{Fields, Safe};
pub use secrets::Secrets;

const UNPOISONED: &str = "no thread panics while it holds the lock";
