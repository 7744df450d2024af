//! The integration tests: real binaries, real sockets on port 0, and fresh folders.

mod calibration;
mod support;
