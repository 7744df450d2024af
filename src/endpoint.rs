//! Constraint 1. The one URL that a program may call, and the only code that sends to it.

use crate::secrets::Form;
use crate::{Error, Safe, Secrets, UNPOISONED, setting, transport};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::{Agent, config::Config};

/// Far more than `MAX_TOKENS` of answer, even as a stream.
const MAX_REPLY_BYTES: u64 = 1024 * 1024;

/// A checked URL, and the bearer token that goes with it.
pub struct Endpoint {
    uri: Uri,
    key: Option<String>,
    config: Config,
    idle: Arc<Mutex<Vec<Agent>>>,
}

impl Endpoint {
    /// Checks `url`, and reads the token from `key_variable`. Errors call the URL `name`.
    pub fn new(name: &'static str, url: &str, key_variable: &'static str) -> Result<Self, Safe> {
        let uri = transport::check_url(url).map_err(|remedy| Safe::from(remedy).fill(name))?;
        let key = setting(key_variable)?;
        if let Some(key) = &key
            && !key.bytes().all(|byte| byte.is_ascii_graphic())
        {
            return Err(Safe::from("{} must be ASCII with no spaces").fill(key_variable));
        }
        // A proxy or a redirect would take the prompt to another host.
        let config = transport::config()?.proxy(None).max_redirects(0).build();
        let idle = transport::idle_agents()?;
        Ok(Endpoint {
            uri,
            key,
            config,
            idle,
        })
    }

    /// Adds `suffix`, such as `/chat/completions`, to a path that does not end in it yet.
    pub fn ending_in(mut self, suffix: &'static str) -> Endpoint {
        let base = self.path().strip_suffix(suffix).unwrap_or(self.path());
        let target = match self.uri.query() {
            Some(query) => format!("{base}{suffix}?{query}"),
            None => format!("{base}{suffix}"),
        };
        let mut parts = self.uri.into_parts();
        parts.path_and_query = target.parse().ok();
        self.uri = Uri::from_parts(parts).expect("the suffix is a path");
        self
    }

    pub fn host(&self) -> Safe {
        Safe::host(&self.uri)
    }

    pub(crate) fn path(&self) -> &str {
        self.uri.path().trim_end_matches('/')
    }

    /// The token, and the values in the URL's query.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(self.key.as_deref().unwrap_or_default());
        secrets.add_as(Some(Form::Pairs('&')), self.uri.query().unwrap_or_default());
        secrets
    }

    /// One call. A reply that arrives whole within `timeout` is `Ok`, whatever its status.
    /// The endpoint may close a connection just as we reuse it, so `reuse` only if you can retry.
    pub fn post(
        &self,
        json: &str,
        timeout: Duration,
        reuse: bool,
    ) -> Result<Response<Vec<u8>>, Error> {
        let mut idle = None;
        if reuse {
            idle = self.idle.lock().expect(UNPOISONED).pop();
        }
        let agent = idle.unwrap_or_else(|| transport::agent(&self.config));
        let mut call = agent.post(&self.uri).content_type("application/json");
        call = call.header("Connection", if reuse { "keep-alive" } else { "close" });
        if let Some(key) = &self.key {
            call = call.header("Authorization", format!("Bearer {key}"));
        }
        // By the wall clock and to the body's last byte, so a dripped reply buys no time.
        let call = call.config().timeout_global(Some(timeout)).build();
        let (head, body) = call.send(json).map_err(transport::describe)?.into_parts();
        let limited = body.into_with_config().limit(MAX_REPLY_BYTES);
        let bytes = limited.read_to_vec().map_err(transport::describe)?;
        if reuse && head.status.is_success() {
            self.idle.lock().expect(UNPOISONED).push(agent);
        }
        Ok(Response::from_parts(head, bytes))
    }
}
