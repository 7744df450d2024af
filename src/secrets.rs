//! The secrets that we know of, so that a model which repeats one does not get it stored.
//!
//! This is the second defence. The first is that log and receipt take nothing from a request.

use crate::{Request, search};
use serde_json::Value;

/// A shorter value, as in `Cookie: a=1`, would be found in innocent text.
const MIN_SECRET_CHARS: usize = 8;

/// Values to keep out of what is written. It has no `Debug`, so it cannot be printed.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds the credentials in a request's headers, query and JSON body.
    pub fn and_those_of(mut self, request: &Request, body: &Value) -> Secrets {
        for (name, value) in request.head.fields() {
            self.add_from_header(name, value);
        }
        for pair in request.head.query.split('&') {
            let (name, _) = pair.split_once('=').unwrap_or_default();
            if is_api_key(name) {
                self.add_value_of(pair);
            }
        }
        self.add_from_json(body, false);
        self
    }

    /// Replaces each secret with `[redacted]`. Only the original text is searched, and secrets
    /// that overlap there get one mark between them.
    pub fn redact(&self, text: &str) -> String {
        let mut redacted = String::with_capacity(text.len());
        let mut copied_to = 0;
        for secret in search::find_all(&self.0, text) {
            redacted.push_str(&text[copied_to..secret.start]);
            redacted.push_str("[redacted]");
            copied_to = secret.end;
        }
        redacted.push_str(&text[copied_to..]);
        redacted
    }

    /// Ignores a value under 8 characters.
    pub fn add(&mut self, value: &str) {
        if value.chars().count() >= MIN_SECRET_CHARS {
            self.0.push(value.to_owned());
        }
    }

    /// Adds the value in a `name=value`, as it was sent and with its `%XX` decoded.
    pub(crate) fn add_value_of(&mut self, pair: &str) {
        let (_, value) = pair.split_once('=').unwrap_or(("", pair));
        let value = value.trim().trim_matches('"');
        self.add(value);
        self.add(&percent_decoded(value));
    }

    fn add_from_header(&mut self, name: &str, value: &str) {
        if name == "cookie" {
            for pair in value.split(';') {
                self.add_value_of(pair);
            }
        } else if name.ends_with("authorization") || is_api_key(name) {
            self.add(value);
            if let Some((_scheme, token)) = value.rsplit_once(' ') {
                self.add(token);
            }
        }
    }

    /// Adds every string under a field such as `api_key`, at any depth.
    fn add_from_json(&mut self, value: &Value, is_under_key: bool) {
        match value {
            Value::String(text) if is_under_key => self.add(text),
            Value::Array(items) => {
                for item in items {
                    self.add_from_json(item, is_under_key);
                }
            }
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add_from_json(value, is_under_key || is_api_key(name));
                }
            }
            _ => {}
        }
    }
}

/// `api_key`, `apiKey`, `X-Api-Key` and the like.
fn is_api_key(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['-', '_'], "");
    letters.ends_with("apikey")
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, after) = part.split_at_checked(2).unwrap_or_default();
        if let Ok(byte) = u8::from_str_radix(digits, 16) {
            bytes.push(byte);
            bytes.extend(after.bytes());
        } else {
            bytes.push(b'%');
            bytes.extend(part.bytes());
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
