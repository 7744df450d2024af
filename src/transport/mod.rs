//! How ureq is set up for `endpoint`, and our words for its errors.

mod idle;
mod resolver;
#[cfg(feature = "https")]
mod tls;

pub use idle::IdleConnections;

use crate::error::{BAD_REPLY, BUSY, Error, TIMEOUT, UNREACHABLE};
use std::io::{self, ErrorKind};
use ureq::config::{Config, ConfigBuilder};
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, typestate::AgentScope};

/// For the reply's head too. ureq's own two buffers would take 256 KiB for each connection.
const BUFFER_BYTES: usize = 32 * 1024;
/// ENFILE and EMFILE, on Linux and macOS alike. `ErrorKind` has no name for them.
const NO_DESCRIPTOR: [i32; 2] = [23, 24];

pub fn base_config() -> Result<ConfigBuilder<AgentScope>, String> {
    let config = Config::builder()
        .max_response_header_size(BUFFER_BYTES)
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES);
    #[cfg(feature = "https")]
    let config = config.tls_config(tls::config()?);
    Ok(config)
}

/// An agent makes one call at a time for us, so it holds one connection at most. To drop the
/// agent is to close that connection.
pub fn agent(config: &Config) -> Agent {
    Agent::with_parts(config.clone(), DefaultConnector::new(), resolver::IpFirst)
}

/// Whether the endpoint closed or reset the connection.
pub fn is_closed(error: &ureq::Error) -> bool {
    let ureq::Error::Io(cause) = error else {
        return false;
    };
    matches!(
        cause.kind(),
        ErrorKind::UnexpectedEof
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::BrokenPipe
    )
}

/// Some of ureq's own messages print the URL, which may hold a key.
pub fn describe(error: ureq::Error) -> Error {
    if is_closed(&error) {
        return Error::cut_off();
    }
    match error {
        ureq::Error::Timeout(_) => TIMEOUT
            .because("the call ran out of time; try again")
            .temporary(),
        ureq::Error::BodyExceedsLimit(_) => BAD_REPLY.because("the reply is over 1 MiB"),
        ureq::Error::Io(cause) if lacks_descriptor(&cause) => BUSY
            .because("this process is out of file descriptors; raise ulimit -n")
            .temporary(),
        // The system's words, or the TLS library's. They name a host at most.
        ureq::Error::Io(cause) => UNREACHABLE.because(format!("{cause}; check the endpoint's URL")),
        ureq::Error::HostNotFound => UNREACHABLE.because("no such host; check the endpoint's URL"),
        _ => BAD_REPLY.because("the reply is not usable HTTP; check the endpoint's URL"),
    }
}

fn lacks_descriptor(error: &io::Error) -> bool {
    NO_DESCRIPTOR.contains(&error.raw_os_error().unwrap_or_default())
}
