//! What the lines of a request's head mean, and which of them RFC 9112 forbids.

use crate::error::{BAD_REQUEST, Error};

/// The request line and the header fields.
#[derive(Debug, Default, PartialEq)]
pub struct Head {
    pub method: String,
    pub path: String,
    pub query: String,
    is_http_1_0: bool,
    /// A line of `name:value` for each. Thousands of tiny fields would take far more as a list.
    fields: String,
}

/// How the end of the body is marked.
pub enum BodyEnd<'a> {
    /// By `Content-Length`, with these digits.
    Length(&'a str),
    Chunked,
}

impl Head {
    pub fn from_request_line(line: &str) -> Result<Head, Error> {
        let malformed = || BAD_REQUEST.because("start with METHOD PATH HTTP/1.1");
        let words: Vec<&str> = line.split(' ').collect();
        let [method, target, version @ ("HTTP/1.1" | "HTTP/1.0")] = words[..] else {
            return Err(malformed());
        };
        if !is_token(method) || target.contains(is_control) {
            return Err(malformed());
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok(Head {
            method: method.to_owned(),
            path: without_origin(path).to_owned(),
            query: query.to_owned(),
            is_http_1_0: version == "HTTP/1.0",
            fields: String::new(),
        })
    }

    pub fn add_field(&mut self, line: &str) -> Result<(), Error> {
        let (name, value) = parse_field(line)?;
        self.fields
            .extend([&name.to_ascii_lowercase(), ":", value, "\n"]);
        Ok(())
    }

    /// Each name, in lower case, with its value.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.lines().filter_map(|line| line.split_once(':'))
    }

    fn values(&self, name: &str) -> Vec<&str> {
        let named = self.fields().filter(|field| field.0 == name);
        named.map(|field| field.1).collect()
    }

    /// RFC 9112 §3.2.
    pub fn check_host(&self) -> Result<(), Error> {
        match self.values("host")[..] {
            [] if self.is_http_1_0 => Ok(()),
            [host] if !host.contains([' ', '\t', '/', '@']) => Ok(()),
            _ => Err(BAD_REQUEST.because("send one Host header, with one host in it")),
        }
    }

    /// RFC 9112 §6.3. A request with neither header has no body.
    pub fn body_end(&self) -> Result<BodyEnd<'_>, Error> {
        let mut lengths = self.values("content-length");
        lengths.dedup();
        let codings = self.values("transfer-encoding");
        match (&lengths[..], &codings[..]) {
            ([], []) => Ok(BodyEnd::Length("0")),
            ([digits], []) => Ok(BodyEnd::Length(digits)),
            ([], [coding]) if coding.eq_ignore_ascii_case("chunked") => Ok(BodyEnd::Chunked),
            _ => Err(BAD_REQUEST.because("send either one Content-Length or plain chunks")),
        }
    }

    /// HTTP/1.0 has no `100 Continue`, and such a client would take it for the response.
    pub fn expects_continue(&self) -> bool {
        let expectation = self.values("expect").concat();
        !self.is_http_1_0 && expectation.eq_ignore_ascii_case("100-continue")
    }
}

/// The name and the value of a header or a trailer.
pub fn parse_field(line: &str) -> Result<(&str, &str), Error> {
    let (name, value) = line.split_once(':').unwrap_or_default();
    if !is_token(name) {
        return Err(BAD_REQUEST.because("write each header on one line, as Name: value"));
    }
    if value.contains(is_control) {
        return Err(BAD_REQUEST.because("put no control character in a header's value"));
    }
    Ok((name, value.trim_ascii()))
}

/// RFC 9112 §3.2.2 lets a client write `http://host/path` for `/path`.
fn without_origin(target: &str) -> &str {
    let Some(("http" | "https", host_and_path)) = target.split_once("://") else {
        return target;
    };
    match host_and_path.find('/') {
        Some(slash) => &host_and_path[slash..],
        None => "/",
    }
}

/// RFC 9110 §5.6.2.
fn is_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

fn is_control(character: char) -> bool {
    character.is_ascii_control() && character != '\t'
}
