//! The stand-in for a model: `hosted` for `takehome endpoint`, and `mock` for a check.

pub mod access_log;
pub mod answers;
pub mod behaviour;
pub mod cassette;
pub mod clients;
mod dialect;
pub mod hosted;
pub mod journal;
pub mod mock;
mod routes;
mod schema;
pub mod script;
pub mod sockets;
mod stream;
pub mod tokens;
mod tools;
