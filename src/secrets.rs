//! The secrets that we know of, so that a model which repeats one does not get it stored.
//!
//! The log needs none of this: it has ids, statuses and times, and no path, header or body.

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
            if let Some((name, _)) = pair.split_once('=')
                && names_a_secret(&percent_decoded(name))
            {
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
        // Base64 ends in `=`, which does not make a bare value a name.
        let value = match pair.trim_end_matches('=').find('=') {
            Some(equals) => &pair[equals + 1..],
            None => pair,
        };
        let value = value.trim().trim_matches('"');
        self.add(value);
        self.add(&percent_decoded(value));
    }

    fn add_from_header(&mut self, name: &str, value: &str) {
        if name == "cookie" {
            for pair in value.split(';') {
                self.add_value_of(pair);
            }
        } else if names_a_secret(name) {
            self.add_credential(value);
        }
    }

    /// Adds a value such as `Bearer abc`, and the token in it.
    fn add_credential(&mut self, value: &str) {
        self.add(value);
        if let Some((_scheme, token)) = value.rsplit_once(' ') {
            self.add(token);
        }
    }

    /// Adds every value under a field such as `api_key`, at any depth.
    fn add_from_json(&mut self, value: &Value, is_under_key: bool) {
        match value {
            Value::String(text) if is_under_key => self.add_credential(text),
            Value::Number(number) if is_under_key => self.add(&number.to_string()),
            Value::Array(items) => {
                for item in items {
                    self.add_from_json(item, is_under_key);
                }
            }
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add_from_json(value, is_under_key || names_a_secret(name));
                }
            }
            _ => {}
        }
    }
}

/// `api_key`, `apiKey`, `X-Api-Key`, `Proxy-Authorization` and the like.
fn names_a_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['-', '_'], "");
    letters.ends_with("apikey") || letters.ends_with("authorization") || letters == "cookie"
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
