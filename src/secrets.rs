//! The secrets that we know of, so that a model which repeats one does not get it stored.

use crate::Request;
use crate::error::{Error, TOO_LARGE};
use serde_json::Value;
use std::collections::BTreeSet;

/// A shorter value, as in `Cookie: a=1`, would be found in innocent text.
const MIN_SECRET_CHARS: usize = 8;
/// Each costs a pass over the answer. A browser keeps about 180 cookies for a site.
const MAX_SECRETS: usize = 1000;

/// Values to keep out of what is written. It has no `Debug`, so it cannot be printed.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<String>);

#[derive(Clone, Copy)]
pub enum Form {
    /// Such as `Bearer abc`.
    Key,
    /// Several of `name=value`, with this between them.
    Pairs(char),
}

impl Secrets {
    /// Adds the credentials in a request's headers, query and JSON body.
    pub fn and_those_of(mut self, request: &Request, body: &Value) -> Result<Secrets, Error> {
        let our_own = self.0.len();
        for (name, value) in request.headers() {
            self.add_as(form_of(name), value);
        }
        for pair in request.query.split('&') {
            let (name, value) = pair.split_once('=').unwrap_or_default();
            self.add_as(form_of(&percent_decoded(name)), value);
        }
        self.add_from_json(None, body);
        if self.0.len() - our_own > MAX_SECRETS {
            return Err(TOO_LARGE.because("send at most 1,000 different keys and cookies"));
        }
        Ok(self)
    }

    /// Puts `[redacted]` for each stretch that secrets cover. Only the original text is searched.
    pub fn redact(&self, text: &str) -> String {
        let mut is_hidden = vec![false; text.len()];
        for secret in &self.0 {
            for (start, _) in text.match_indices(secret) {
                is_hidden[start..end_of_copies(text, start, secret)].fill(true);
            }
        }
        let mut redacted = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            if !is_hidden[at] {
                redacted.push(character);
            } else if at == 0 || !is_hidden[at - 1] {
                redacted.push_str("[redacted]");
            }
        }
        redacted
    }

    pub fn add(&mut self, value: &str) {
        if value.chars().count() >= MIN_SECRET_CHARS {
            self.0.insert(value.to_owned());
        }
    }

    /// Adds a value as it was sent, and with its `%XX` decoded.
    pub(crate) fn add_as(&mut self, form: Option<Form>, value: &str) {
        let Some(form) = form else { return };
        for value in [value, &percent_decoded(value)] {
            match form {
                Form::Pairs(between) => value
                    .split(between)
                    .for_each(|pair| self.add(value_of(pair))),
                Form::Key => {
                    let (_scheme, token) = value.rsplit_once(' ').unwrap_or_default();
                    self.add(value);
                    self.add(token);
                }
            }
        }
    }

    /// All that lies under a secret's name is a secret, at any depth.
    fn add_from_json(&mut self, form: Option<Form>, value: &Value) {
        match value {
            Value::String(text) => self.add_as(form, text),
            Value::Array(items) => items.iter().for_each(|item| self.add_from_json(form, item)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    self.add_from_json(form.or(form_of(name)), value);
                }
            }
            other => self.add_as(form, &other.to_string()),
        }
    }
}

/// The value in a `name=value`. Base64 ends in `=`, which does not make a bare value a name.
fn value_of(pair: &str) -> &str {
    let start = pair.trim_end_matches('=').find('=').map_or(0, |at| at + 1);
    pair[start..].trim().trim_matches('"')
}

/// The search skips a copy that overlaps the one at `start`. This is where the last such copy ends.
fn end_of_copies(text: &str, start: usize, secret: &str) -> usize {
    let mut reach = text.len().min(start + 2 * secret.len() - 1);
    while !text.is_char_boundary(reach) {
        reach -= 1;
    }
    let last = text[start..reach].rfind(secret).unwrap_or(0);
    start + last + secret.len()
}

/// `api_key`, `apiKey`, `X-Api-Key`, `Proxy-Authorization` and the like.
fn form_of(name: &str) -> Option<Form> {
    let letters = name.to_lowercase().replace(['-', '_'], "");
    if letters.ends_with("apikey") || letters.ends_with("authorization") {
        return Some(Form::Key);
    }
    (letters == "cookie").then_some(Form::Pairs(';'))
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (digits, after) = part.split_at_checked(2).unwrap_or_default();
        let (byte, after) = match u8::from_str_radix(digits, 16) {
            Ok(byte) => (byte, after),
            Err(_) => (b'%', part),
        };
        bytes.push(byte);
        bytes.extend(after.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
