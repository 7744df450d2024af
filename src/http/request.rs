//! An HTTP/1.x request, read from any source of bytes, within limits. It obeys RFC 9112.

use crate::error::{BAD_JSON, BAD_REQUEST, Error, HEAD_TOO_LARGE, REQUEST_TIMEOUT, TOO_LARGE};
use crate::{Fields, Safe, json};
use serde_json::Value;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, ErrorKind, Read};
use std::time::{Duration, Instant};

/// Fits a long token and a browser's cookies.
const MAX_HEAD_BYTES: u64 = 16 * 1024;
/// More prompt than a free model takes.
const MAX_BODY_BYTES: usize = 256 * 1024;
/// A chunked body as sent, with its size lines, extensions and trailers.
const MAX_CHUNKED_BYTES: u64 = 512 * 1024;

#[derive(Debug)]
pub struct Request {
    /// Ours, never the client's. The response carries it as `X-Request-Id`.
    pub id: Safe,
    pub accepted: Instant,
    /// When the budget is spent.
    pub deadline: Instant,
    pub(crate) method: String,
    pub(crate) path: String,
    pub(crate) query: String,
    /// For a 405, the methods of its route.
    pub(crate) allowed: &'static str,
    is_http_1_0: bool,
    /// A line of `name:value` for each. Thousands of tiny headers would take far more as a list.
    headers: String,
    pub(crate) body: Vec<u8>,
}

impl Request {
    /// One of which nothing has been read yet.
    pub(crate) fn new(budget: Duration) -> Request {
        let accepted = Instant::now();
        Request {
            id: Safe::hex(RandomState::new().hash_one(())),
            accepted,
            deadline: accepted + budget,
            method: String::new(),
            path: String::new(),
            query: String::new(),
            allowed: "",
            is_http_1_0: false,
            headers: String::new(),
            body: Vec::new(),
        }
    }

    /// Calls `send_continue` if the client waits to be asked for its body.
    pub(crate) fn read(
        &mut self,
        input: &mut impl BufRead,
        send_continue: impl FnOnce(),
    ) -> Result<(), Error> {
        let mut head = input.take(MAX_HEAD_BYTES);
        let result = self.read_head(&mut head);
        if result.is_err() && head.limit() == 0 {
            return Err(HEAD_TOO_LARGE.because("keep the request line and headers within 16 KiB"));
        }
        result?;
        let length = self.body_length()?;
        let expectation = self.values("expect").concat();
        // An HTTP/1.0 client would take it for the response.
        if expectation.eq_ignore_ascii_case("100-continue") && !self.is_http_1_0 {
            send_continue();
        }
        if let Some(length) = length {
            return self.add_to_body(input, length);
        }
        let mut chunks = input.take(MAX_CHUNKED_BYTES);
        let result = self.read_chunks(&mut chunks);
        if result.is_err() && chunks.limit() == 0 {
            return Err(TOO_LARGE.because("keep chunks and their framing within 512 KiB"));
        }
        result
    }

    pub fn log_line(&self) -> Fields {
        Fields::default().with("request_id", self.id.clone())
    }

    /// The body as JSON, whatever its content type says.
    pub fn json(&self) -> Result<Value, Error> {
        let text = str::from_utf8(&self.body);
        json::parse(text.or(Err(BAD_JSON.because("send the body in UTF-8")))?)
    }

    /// Each name, in lower case, with its value.
    pub(crate) fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.lines().filter_map(|line| line.split_once(':'))
    }

    fn values(&self, name: &str) -> Vec<&str> {
        let named = self.headers().filter(|header| header.0 == name);
        named.map(|header| header.1).collect()
    }

    fn read_head(&mut self, input: &mut impl BufRead) -> Result<(), Error> {
        let mut line = String::new();
        // §2.2 asks for empty lines before a request to be ignored.
        while line.is_empty() {
            line = read_line(input)?;
        }
        let words: Vec<&str> = line.trim_ascii_start().split(' ').collect();
        // Even a refusal must know whether it answers HEAD.
        self.method = words[0].to_owned();
        let [_, target, version @ ("HTTP/1.1" | "HTTP/1.0")] = words[..] else {
            return Err(BAD_REQUEST.because("start with METHOD PATH HTTP/1.1"));
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        self.path = without_origin(path).to_owned();
        self.query = query.to_owned();
        self.is_http_1_0 = version == "HTTP/1.0";
        self.headers = read_headers(input)?;
        match self.values("host")[..] {
            [] if self.is_http_1_0 => Ok(()),
            [host] if !host.contains([' ', '\t', '/', '@']) => Ok(()),
            _ => Err(BAD_REQUEST.because("send one Host header, with one host in it")),
        }
    }

    /// §6.3. `None` is a body in chunks.
    fn body_length(&self) -> Result<Option<usize>, Error> {
        let mut lengths = self.values("content-length");
        lengths.dedup();
        match (&lengths[..], &self.values("transfer-encoding")[..]) {
            ([], []) => Ok(Some(0)),
            ([digits], []) => Ok(Some(self.parse_length(digits, 10)?)),
            ([], [coding]) if coding.eq_ignore_ascii_case("chunked") => Ok(None),
            _ => Err(BAD_REQUEST.because("send either one Content-Length or plain chunks")),
        }
    }

    fn read_chunks(&mut self, input: &mut impl BufRead) -> Result<(), Error> {
        loop {
            let line = read_line(input)?;
            let (digits, _extensions) = line.split_once(';').unwrap_or((&line, ""));
            let length = self.parse_length(digits.trim_end(), 16)?;
            if length == 0 {
                let _trailers = read_headers(input)?;
                return Ok(());
            }
            self.add_to_body(input, length)?;
            if !read_line(input)?.is_empty() {
                return Err(BAD_REQUEST.because("make each chunk as long as its size says"));
            }
        }
    }

    fn parse_length(&self, digits: &str, radix: u32) -> Result<usize, Error> {
        // RFC 9110 §8.6 allows digits only, where Rust would take "+5".
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(BAD_REQUEST.because("write a length with digits only"));
        }
        match usize::from_str_radix(digits, radix) {
            Ok(length) if length <= MAX_BODY_BYTES - self.body.len() => Ok(length),
            _ => Err(TOO_LARGE.because("keep the body within 256 KiB")),
        }
    }

    fn add_to_body(&mut self, input: &mut impl BufRead, length: usize) -> Result<(), Error> {
        self.body.reserve(length);
        match input.take(length as u64).read_to_end(&mut self.body) {
            Ok(count) if count == length => Ok(()),
            Ok(_) => Err(unfinished(ErrorKind::UnexpectedEof)),
            Err(cause) => Err(unfinished(cause.kind())),
        }
    }
}

/// Headers or trailers, up to the empty line.
fn read_headers(input: &mut impl BufRead) -> Result<String, Error> {
    let mut headers = String::new();
    loop {
        let line = read_line(input)?;
        if line.is_empty() {
            return Ok(headers);
        }
        let (name, value) = line.split_once(':').unwrap_or_default();
        if name.is_empty() || !name.bytes().all(is_token) {
            return Err(BAD_REQUEST.because("write each header on one line, as Name: value"));
        }
        headers.extend([&name.to_ascii_lowercase(), ":", value.trim_ascii(), "\n"]);
    }
}

fn read_line(input: &mut impl BufRead) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = input.read_until(b'\n', &mut bytes);
    read.map_err(|cause| unfinished(cause.kind()))?;
    let Some(line) = bytes.strip_suffix(b"\n") else {
        return Err(unfinished(ErrorKind::UnexpectedEof));
    };
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let is_control = |byte: &u8| byte.is_ascii_control() && *byte != b'\t';
    if line.iter().any(is_control) {
        return Err(BAD_REQUEST.because("put no control character outside the body"));
    }
    Ok(String::from_utf8_lossy(line).into_owned())
}

fn unfinished(cause: ErrorKind) -> Error {
    match cause {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => {
            REQUEST_TIMEOUT.because("send the request sooner")
        }
        _ => BAD_REQUEST.because("send the whole request"),
    }
}

/// §3.2.2 lets a client write `http://host/path` for `/path`.
fn without_origin(target: &str) -> &str {
    let Some(("http" | "https", rest)) = target.split_once("://") else {
        return target;
    };
    rest.trim_start_matches(|character| character != '/')
}

/// RFC 9110 §5.6.2.
fn is_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte)
}
