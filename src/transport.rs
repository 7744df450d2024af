//! How ureq is set up for `endpoint`, which URLs it can be given, and our words for its errors.

use crate::error::{BAD_REPLY, BUSY, Error, TIMEOUT, UNREACHABLE, cut_off};
use crate::{Safe, UNPOISONED};
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex};
use std::{fs::File, thread, time::Duration};
use ureq::config::{Config, ConfigBuilder};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, http::Uri, typestate::AgentScope};

/// It holds a reply's head. ureq's defaults would take 256 KiB for each call.
const BUFFER_BYTES: usize = 32 * 1024;
/// Servers allow a few seconds or more, so they seldom close a connection as we reuse it.
const MAX_IDLE_TIME: Duration = Duration::from_secs(1);

pub fn config() -> Result<ConfigBuilder<AgentScope>, Safe> {
    let config = Config::builder()
        .http_status_as_error(false)
        .max_response_header_size(BUFFER_BYTES)
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES);
    #[cfg(feature = "https")]
    let config = config.tls_config(tls_config()?);
    Ok(config)
}

pub fn agent(config: &Config) -> Agent {
    Agent::with_parts(config.clone(), DefaultConnector::new(), IpFirst)
}

/// Agents that each hold one open connection. ureq would close an old one only at the next call,
/// and until then a server with one thread would leave our other calls waiting.
pub fn idle_agents() -> io::Result<Arc<Mutex<Vec<Agent>>>> {
    let agents = Arc::new(Mutex::new(Vec::new()));
    let watched = Arc::clone(&agents);
    thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(MAX_IDLE_TIME);
            watched.lock().expect(UNPOISONED).clear();
        }
    })?;
    Ok(agents)
}

/// ureq starts a thread for each look-up, even of an IP address.
#[derive(Debug)]
struct IpFirst;

impl Resolver for IpFirst {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let Some(Ok(address)) = uri.authority().map(|host| host.as_str().parse()) else {
            return DefaultResolver::default().resolve(uri, config, timeout);
        };
        let mut addresses = self.empty();
        addresses.push(address);
        Ok(addresses)
    }
}

/// Trusts the certificates in `SSL_CERT_FILE` when it is set, and Mozilla's roots otherwise.
#[cfg(feature = "https")]
fn tls_config() -> Result<ureq::tls::TlsConfig, Safe> {
    use ureq::tls::{PemItem, TlsConfig, parse_pem};
    let Some(path) = crate::setting("SSL_CERT_FILE")? else {
        return Ok(TlsConfig::default());
    };
    let mut roots = Vec::new();
    for item in parse_pem(&std::fs::read(path).unwrap_or_default()) {
        if let Ok(PemItem::Certificate(root)) = item {
            roots.push(root);
        }
    }
    if roots.is_empty() {
        return Err("SSL_CERT_FILE must name a readable file of PEM certificates".into());
    }
    Ok(TlsConfig::builder().root_certs(roots.into()).build())
}

/// The error has a place for the URL's name.
pub fn check_url(url: &str) -> Result<Uri, &'static str> {
    const MALFORMED: &str = "{} must be a URL such as http://127.0.0.1:9099/v1";
    let uri: Uri = url.parse().map_err(|_| MALFORMED)?;
    let authority = uri.authority().ok_or(MALFORMED)?;
    if authority.as_str().contains('@') {
        return Err("{} must hold no user name or password");
    }
    // ureq would take port 99999 for port 80.
    let has_port = authority.as_str() != authority.host();
    if has_port && matches!(uri.port_u16(), None | Some(0)) {
        return Err("{} must have a port from 1 to 65535, or none");
    }
    match uri.scheme_str() {
        Some("https") if !cfg!(feature = "https") => {
            Err("{} is https, so build with: cargo build --release --features https,ureq/rustls")
        }
        Some("http" | "https") if !authority.host().is_empty() => Ok(uri),
        _ => Err(MALFORMED),
    }
}

pub fn describe(error: ureq::Error) -> Error {
    match error {
        ureq::Error::Timeout(_) => TIMEOUT.for_now("the call ran out of time; try again"),
        ureq::Error::BodyExceedsLimit(_) => BAD_REPLY.because("the reply is over 1 MiB"),
        ureq::Error::Io(cause) => describe_io(cause),
        ureq::Error::HostNotFound => UNREACHABLE.because("no such host; check the endpoint's URL"),
        _ => BAD_REPLY.because("the reply is not usable HTTP; check the endpoint's URL"),
    }
}

fn describe_io(cause: io::Error) -> Error {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, InvalidData, UnexpectedEof};
    // A look-up that lacked a descriptor says only that it failed, so we try to open one ourselves.
    if lacks_descriptor(&cause) || File::open("/").is_err_and(|cause| lacks_descriptor(&cause)) {
        return BUSY.for_now("this process is out of file descriptors; raise ulimit -n");
    }
    let reason = match cause.kind() {
        UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe => return cut_off(),
        InvalidData => "TLS failed, as it does when a certificate is not trusted".into(),
        _ if cause.raw_os_error().is_some() => Safe::from(cause),
        _ => "the host could not be found or reached".into(),
    };
    UNREACHABLE.because(Safe::from("{}; check the endpoint's URL").fill(reason))
}

/// ENFILE and EMFILE, on Linux and macOS alike. `ErrorKind` has no name for them.
fn lacks_descriptor(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(23 | 24))
}
