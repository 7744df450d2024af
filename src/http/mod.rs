//! The HTTP server. Nothing in it knows of models.
//!
//! `server` accepts connections, and `stages` says how each one goes from a reader to a worker.
//! `connection` and `socket` do the I/O. `parser` and `head` read the bytes, and do none.

mod connection;
pub(crate) mod forecast;
pub(crate) mod head;
mod lingering;
pub(crate) mod parser;
mod pool;
mod request;
mod response;
mod routes;
mod server;
mod socket;
mod stages;

pub use request::Request;
pub use response::Response;
pub use routes::Route;
pub use server::Server;
