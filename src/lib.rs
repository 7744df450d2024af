//! The parts of a service in which every wait and every buffer has a limit.
//!
//! A request goes from `server` through `connection` and `request` to a handler. The handler
//! asks `model`, which posts through `endpoint` and reads the result with `reply` and `refusal`.
//! `secrets` and `receipt` decide what is kept. docs/audit.md gives a reading order.

mod clock;
mod connection;
mod endpoint;
mod env;
mod error;
mod json;
mod log;
mod model;
mod pool;
mod receipt;
mod refusal;
mod reply;
mod request;
mod response;
mod secrets;
mod server;
#[cfg(test)]
#[path = "../tests/unit/library/mod.rs"]
mod tests;

pub use clock::timestamp;
pub use endpoint::Endpoint;
pub use env::setting;
pub use error::{Code, Error};
pub use log::log;
pub use model::{Model, Outcome};
pub use receipt::{Receipts, replace_file};
pub use request::Request;
pub use response::Response;
pub use secrets::Secrets;
pub use server::{Route, Server};
