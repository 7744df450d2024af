//! The one URL that a program may call, and a single bounded POST to it.
//!
//! Nothing here can reach another host: redirects and proxy variables are both ignored.

use crate::error::{Error, Retry};
use crate::transport::{self, IdleConnections};
use crate::{Secrets, setting};
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, config::Config};

/// Far more than `MAX_TOKENS` of answer, even as a stream.
const MAX_REPLY_BYTES: u64 = 1024 * 1024;

/// A checked URL, and the bearer token that goes with it.
pub struct Endpoint {
    uri: Uri,
    key: Option<String>,
    config: Config,
}

impl Endpoint {
    /// Checks `url`, and reads the token from `key_variable`. Errors call the URL `name`.
    pub fn new(name: &str, url: &str, key_variable: &str) -> Result<Endpoint, String> {
        let uri = check_url(url).map_err(|remedy| format!("{name} {remedy}"))?;
        let key = read_key(key_variable)?;
        let config = transport::base_config()?
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .build();
        Ok(Endpoint { uri, key, config })
    }

    /// Adds `suffix`, such as `/chat/completions`, to a path that does not end in it yet.
    pub fn ending_in(mut self, suffix: &str) -> Endpoint {
        let scheme = self.uri.scheme_str().unwrap_or_default();
        let base = self.path().strip_suffix(suffix).unwrap_or(self.path());
        let mut url = format!("{scheme}://{}{base}{suffix}", self.host());
        if let Some(query) = self.uri.query() {
            url = format!("{url}?{query}");
        }
        self.uri = url.parse().expect("the suffix is a path");
        self
    }

    /// The host and any port: the only part of the URL that is safe to show.
    pub fn host(&self) -> &str {
        let authority = self.uri.authority().expect("the URL was checked");
        authority.as_str()
    }

    pub(crate) fn path(&self) -> &str {
        self.uri.path().trim_end_matches('/')
    }

    /// The token, and the values in the URL's query.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(self.key.as_deref().unwrap_or_default());
        for pair in self.uri.query().unwrap_or_default().split('&') {
            secrets.add_value_of(pair);
        }
        secrets
    }

    /// One call on a connection of its own, over within `timeout`.
    /// A response that arrives whole is `Ok`, whatever its status.
    pub fn post(&self, json: &str, timeout: Duration) -> Result<Response<Vec<u8>>, Error> {
        let agent = transport::agent(&self.config);
        let sent = self.send(&agent, "close", json, timeout);
        read_body(sent.map_err(transport::describe)?)
    }

    /// As `post`, on an idle connection if there is one. The endpoint may close that just as we
    /// send, so this is only for a caller that may then try again with `post`.
    pub(crate) fn post_reusing(
        &self,
        idle: &IdleConnections,
        json: &str,
        timeout: Duration,
    ) -> Result<Response<Vec<u8>>, Error> {
        let (agent, is_reused) = match idle.take() {
            Some(agent) => (agent, true),
            None => (transport::agent(&self.config), false),
        };
        let response = match self.send(&agent, "keep-alive", json, timeout) {
            Ok(response) => read_body(response)?,
            Err(cause) if is_reused && transport::is_closed(&cause) => {
                let mut error = transport::describe(cause);
                error.retry = Retry::AtOnce;
                return Err(error);
            }
            Err(cause) => return Err(transport::describe(cause)),
        };
        if response.status().is_success() {
            idle.keep(agent);
        }
        Ok(response)
    }

    /// The only place where a request leaves the process. `connection` is that header's value.
    fn send(
        &self,
        agent: &Agent,
        connection: &str,
        json: &str,
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = agent.post(&self.uri).content_type("application/json");
        request = request.header("Connection", connection);
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        // By the wall clock and to the body's last byte, so a dripped reply buys no time.
        let request = request.config().timeout_global(Some(timeout)).build();
        request.send(json)
    }
}

fn read_body(response: Response<Body>) -> Result<Response<Vec<u8>>, Error> {
    let (head, body) = response.into_parts();
    let limited = body.into_with_config().limit(MAX_REPLY_BYTES);
    let bytes = limited.read_to_vec().map_err(transport::describe)?;
    Ok(Response::from_parts(head, bytes))
}

fn check_url(url: &str) -> Result<Uri, &'static str> {
    const MALFORMED: &str = "must be a URL such as http://127.0.0.1:9099/v1";
    let uri: Uri = url.parse().map_err(|_| MALFORMED)?;
    let authority = uri.authority().ok_or(MALFORMED)?;
    if authority.host().is_empty() {
        return Err(MALFORMED);
    }
    if authority.as_str().contains('@') {
        return Err("must hold no user name or password");
    }
    // ureq would take port 99999 for port 80.
    let has_port = authority.as_str() != authority.host();
    if has_port && matches!(uri.port_u16(), None | Some(0)) {
        return Err("must have a port from 1 to 65535, or none");
    }
    match uri.scheme_str() {
        Some("https") if !cfg!(feature = "https") => {
            Err("is https, so build with: cargo build --release --features https,ureq/rustls")
        }
        Some("http" | "https") => Ok(uri),
        _ => Err(MALFORMED),
    }
}

fn read_key(variable: &str) -> Result<Option<String>, String> {
    match setting(variable)? {
        Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(format!("{variable} must be ASCII with no spaces"))
        }
        key => Ok(key),
    }
}
