//! The secrets that we know of, so that a model which repeats one does not get it stored.
//!
//! This is the second defence. The first is that log and receipt take nothing from a request.

use crate::Request;
use serde_json::Value;

/// A shorter value, as in `Cookie: a=1`, would be found in innocent text.
const MIN_SECRET_CHARS: usize = 8;

/// Values to keep out of what is written. It has no `Debug`, so it cannot be printed.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Adds the credentials in a request's headers, query and JSON body.
    pub fn and_those_of(mut self, request: &Request, body: &Value) -> Secrets {
        for (name, value) in &request.message.fields {
            if name == "cookie" {
                self.add_pairs(value, ';', |_| true);
            } else if name.ends_with("authorization") || is_api_key(name) {
                self.add(value);
                self.add(value.rsplit(' ').next().unwrap_or_default());
            }
        }
        self.add_pairs(&request.message.query, '&', is_api_key);
        self.add_json(body, false);
        self
    }

    /// Replaces each secret with `[redacted]`.
    pub fn redact(&self, text: &str) -> String {
        // Longest first, or a secret inside another would leave the other's ends showing.
        let mut secrets = Vec::from_iter(&self.0);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let hide = |text: String, secret: &String| text.replace(secret, "[redacted]");
        secrets.into_iter().fold(text.to_owned(), hide)
    }

    /// Ignores a value under 8 characters.
    pub fn add(&mut self, value: &str) {
        if value.chars().count() >= MIN_SECRET_CHARS {
            self.0.push(value.to_owned());
        }
    }

    pub(crate) fn add_pairs(&mut self, pairs: &str, separator: char, wanted: fn(&str) -> bool) {
        for pair in pairs.split(separator) {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            if wanted(name) {
                let value = value.trim().trim_matches('"');
                self.add(value);
                self.add(&percent_decoded(value));
            }
        }
    }

    fn add_json(&mut self, value: &Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret => self.add(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_json(item, is_secret)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add_json(value, is_secret || is_api_key(name));
                }
            }
            _ => {}
        }
    }
}

fn is_api_key(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['-', '_'], "");
    letters.ends_with("apikey")
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).map(|hex| u8::from_str_radix(hex, 16)) {
            Some(Ok(byte)) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            _ => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
