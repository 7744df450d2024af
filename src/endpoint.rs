//! The one URL that a program may call, and a single bounded POST to it.
//!
//! Nothing here can reach another host: redirects and proxy variables are both ignored.

use crate::error::{BAD_REPLY, CUT_OFF, Error, TIMEOUT, UNREACHABLE};
use crate::{Secrets, setting};
use std::{io::ErrorKind::*, time::Duration};
use ureq::http::{Response, Uri};

/// Far more than `MAX_TOKENS` of answer, even as a stream.
const MAX_REPLY_BYTES: u64 = 1024 * 1024;
/// For the reply's head too. ureq would clear two buffers of 128 KiB for each call.
const BUFFER_BYTES: usize = 32 * 1024;

/// A checked URL, and the bearer token that goes with it.
pub struct Endpoint {
    uri: Uri,
    key: Option<String>,
    agent: ureq::Agent,
}

impl Endpoint {
    /// Checks `url`, and reads the token from `key_variable`. Errors call the URL `name`.
    pub fn new(name: &str, url: &str, key_variable: &str) -> Result<Endpoint, String> {
        let uri = check(url).map_err(|remedy| format!("{name} {remedy}"))?;
        let key = setting(key_variable)?;
        let mut key_bytes = key.iter().flat_map(|key| key.bytes());
        if !key_bytes.all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("{key_variable} must be ASCII with no spaces"));
        }
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            // A kept connection races the server's close, and a POST cannot safely be sent twice.
            .max_idle_connections(0)
            .max_response_header_size(BUFFER_BYTES)
            .input_buffer_size(BUFFER_BYTES)
            .output_buffer_size(BUFFER_BYTES);
        #[cfg(feature = "https")]
        let config = config.tls_config(tls_config()?);
        let agent = config.build().into();
        Ok(Endpoint { uri, key, agent })
    }

    /// Adds `suffix`, such as `/chat/completions`, to a path that does not end in it yet.
    pub fn ending_in(mut self, suffix: &str) -> Endpoint {
        let base = self.path().strip_suffix(suffix).unwrap_or(self.path());
        let query = self.uri.query().map(|query| format!("?{query}"));
        let (scheme, host) = (self.uri.scheme_str().unwrap_or_default(), self.host());
        let url = format!("{scheme}://{host}{base}{suffix}") + &query.unwrap_or_default();
        self.uri = url.parse().expect("the suffix is a path");
        self
    }

    /// The host and any port: the only part of the URL that is safe to show.
    pub fn host(&self) -> &str {
        self.uri.authority().map_or("", |host| host.as_str())
    }

    pub(crate) fn path(&self) -> &str {
        self.uri.path().trim_end_matches('/')
    }

    /// The token, and the values in the URL's query.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(self.key.as_deref().unwrap_or_default());
        secrets.add_pairs(self.uri.query().unwrap_or_default(), '&', |_| true);
        secrets
    }

    /// One call, over within `timeout` by the wall clock. Any HTTP status is `Ok`.
    pub fn post(&self, json: &str, timeout: Duration) -> Result<Response<Vec<u8>>, Error> {
        let mut request = self.agent.post(&self.uri).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let request = request.config().timeout_global(Some(timeout)).build();
        let (head, body) = request.send(json).map_err(describe)?.into_parts();
        let body = body.into_with_config().limit(MAX_REPLY_BYTES);
        let body = body.read_to_vec().map_err(describe)?;
        Ok(Response::from_parts(head, body))
    }
}

fn check(url: &str) -> Result<Uri, &'static str> {
    const MALFORMED: &str = "must be a URL such as http://127.0.0.1:9099/v1";
    let uri: Uri = url.parse().map_err(|_| MALFORMED)?;
    let authority = uri.authority().filter(|found| !found.host().is_empty());
    let authority = authority.ok_or(MALFORMED)?;
    // ureq would take port 99999 for port 80.
    let bad_port = authority.as_str() != authority.host() && uri.port_u16().unwrap_or(0) == 0;
    match uri.scheme_str() {
        _ if authority.as_str().contains('@') => Err("must hold no user name or password"),
        _ if bad_port => Err("must have a port from 1 to 65535, or none"),
        Some("https") if !cfg!(feature = "https") => {
            Err("is https, so build with: cargo build --release --features https,ureq/rustls")
        }
        Some("http" | "https") => Ok(uri),
        _ => Err(MALFORMED),
    }
}

/// Our words for ureq's errors, some of which print the URL.
fn describe(error: ureq::Error) -> Error {
    let is_cut = |kind| matches!(kind, UnexpectedEof | ConnectionReset | BrokenPipe);
    let unreachable = |cause| UNREACHABLE.because(format!("{cause}; check the endpoint's URL"));
    match error {
        ureq::Error::Timeout(_) => TIMEOUT.for_now("the call ran out of time; try again"),
        ureq::Error::BodyExceedsLimit(_) => BAD_REPLY.because("the reply is over 1 MiB"),
        ureq::Error::Io(cause) if is_cut(cause.kind()) => BAD_REPLY.for_now(CUT_OFF),
        // The system's words, or the TLS library's. They name a host at most.
        ureq::Error::Io(cause) => unreachable(cause.to_string()),
        ureq::Error::HostNotFound => unreachable("no such host".into()),
        _ => BAD_REPLY.because("the reply is not usable HTTP; check the endpoint's URL"),
    }
}

/// Trusts the certificates in `SSL_CERT_FILE` when it is set, and Mozilla's roots otherwise.
#[cfg(feature = "https")]
fn tls_config() -> Result<ureq::tls::TlsConfig, String> {
    use ureq::tls::{PemItem, TlsConfig, parse_pem};
    let Some(path) = setting("SSL_CERT_FILE")? else {
        return Ok(TlsConfig::default());
    };
    let pem = std::fs::read(path).unwrap_or_default();
    let roots = Vec::from_iter(parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(root)) => Some(root),
        _ => None,
    }));
    if roots.is_empty() {
        return Err("SSL_CERT_FILE must name a readable file of PEM certificates".into());
    }
    Ok(TlsConfig::builder().root_certs(roots.into()).build())
}
