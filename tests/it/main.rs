//! The integration tests: real binaries, real sockets on port 0, and fresh folders.

mod calibration;
mod kit;
mod layers;
mod project;
mod proxy;
mod samples;
mod support;
