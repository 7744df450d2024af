//! An HTTP/1.x request from a byte buffer, with no I/O.
//!
//! The result depends on the bytes alone, however they were split on the way.

use crate::error::{BAD_JSON, BAD_REQUEST, BODY_TOO_LARGE, Error, HEAD_TOO_LARGE};
use serde_json::Value;
use std::time::Instant;

/// Fits a long token and a browser's cookies.
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// More prompt than a free model takes.
const MAX_BODY_BYTES: usize = 256 * 1024;
/// A chunked body as sent, with its size lines, extensions and trailers.
const MAX_CHUNKED_BYTES: usize = 2 * MAX_BODY_BYTES;

/// A whole request, as a handler gets it.
pub struct Request {
    /// Ours, never the client's. The reply carries it as `X-Request-Id`.
    pub id: String,
    pub accepted: Instant,
    /// When the budget is spent.
    pub deadline: Instant,
    pub(crate) message: Message,
}

impl Request {
    /// The body as JSON, whatever its content type says.
    pub fn json(&self) -> Result<Value, Error> {
        let bad = |cause| BAD_JSON.because(format!("send the body as JSON in UTF-8: {cause}"));
        // Neither error quotes its input: they give a position.
        let text = str::from_utf8(&self.message.body).map_err(|error| bad(error.to_string()))?;
        serde_json::from_str(&crate::json::mend(text)).map_err(|error| bad(error.to_string()))
    }
}

/// What the client sent.
#[derive(Debug, Default, PartialEq)]
pub struct Message {
    pub method: String,
    pub path: String,
    pub query: String,
    /// Names are in lower case.
    pub fields: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Message {
    fn values(&self, name: &str) -> Vec<&str> {
        let named = self.fields.iter().filter(|field| field.0 == name);
        named.map(|field| field.1.as_str()).collect()
    }
}

/// Why the buffer holds no request.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Incomplete,
    /// Incomplete, and the client waits for `100 Continue`.
    Expecting,
    Refused(Error),
}

type Read<T> = fn(&mut &[u8]) -> Result<T, Stop>;

pub fn parse(buffer: &[u8]) -> Result<Message, Stop> {
    let too_large = HEAD_TOO_LARGE.because("keep the request line and headers within 16 KiB");
    let (head, rest) = within(buffer, MAX_HEAD_BYTES, too_large, head)?;
    let expects = head.values("expect").concat().to_lowercase() == "100-continue";
    match body(&head, rest) {
        Ok(body) => Ok(Message { body, ..head }),
        Err(Stop::Incomplete) if expects => Err(Stop::Expecting),
        Err(stop) => Err(stop),
    }
}

/// Runs `read` on at most `limit` bytes, and returns what it left as well.
fn within<T>(input: &[u8], limit: usize, over: Error, read: Read<T>) -> Result<(T, &[u8]), Stop> {
    let visible = input.len().min(limit);
    let mut rest = &input[..visible];
    match read(&mut rest) {
        Err(Stop::Incomplete) if visible == limit => Err(Stop::Refused(over)),
        value => Ok((value?, &input[visible - rest.len()..])),
    }
}

fn head(rest: &mut &[u8]) -> Result<Message, Stop> {
    let mut head = Message::default();
    // RFC 9112 §2.2 asks for empty lines before a request to be ignored.
    *rest = rest.trim_ascii_start();
    let first = line(rest)?;
    let [method, target, "HTTP/1.1" | "HTTP/1.0"] = first.split(' ').collect::<Vec<_>>()[..] else {
        return Err(bad("start with METHOD PATH HTTP/1.1"));
    };
    let (mut path, query) = target.split_once('?').unwrap_or((target, ""));
    if let Some(("http" | "https", absolute)) = path.split_once("://") {
        path = absolute.find('/').map_or("/", |slash| &absolute[slash..]);
    }
    (head.method, head.path, head.query) = (method.into(), path.into(), query.into());
    while let Some(text) = Some(line(rest)?).filter(|text| !text.is_empty()) {
        head.fields.push(field(&text)?);
    }
    Ok(head)
}

fn field(line: &str) -> Result<(String, String), Stop> {
    let (name, value) = line.split_once(':').unwrap_or_default();
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(bad("write each header on one line, as Name: value"));
    }
    Ok((name.to_ascii_lowercase(), value.trim_ascii().to_owned()))
}

fn body(head: &Message, mut rest: &[u8]) -> Result<Vec<u8>, Stop> {
    let mut lengths = head.values("content-length");
    lengths.dedup();
    match (&lengths[..], &head.values("transfer-encoding")[..]) {
        ([], []) => Ok(Vec::new()),
        ([digits], []) => Ok(take(&mut rest, length(digits, 10, MAX_BODY_BYTES)?)?.to_vec()),
        ([], [coding]) if coding.eq_ignore_ascii_case("chunked") => {
            let too_large = BODY_TOO_LARGE.because("keep chunks and their framing within 512 KiB");
            Ok(within(rest, MAX_CHUNKED_BYTES, too_large, chunks)?.0)
        }
        _ => Err(bad("send one Content-Length, or chunks, not both")),
    }
}

fn chunks(rest: &mut &[u8]) -> Result<Vec<u8>, Stop> {
    let mut body = Vec::new();
    loop {
        let size_line = line(rest)?;
        let digits = size_line.split(';').next().unwrap_or_default().trim_end();
        let size = length(digits, 16, MAX_BODY_BYTES - body.len())?;
        if size == 0 {
            // Trailers are read and dropped.
            while !line(rest)?.is_empty() {}
            return Ok(body);
        }
        body.extend_from_slice(take(rest, size)?);
        if !line(rest)?.is_empty() {
            return Err(bad("make each chunk as long as its size says"));
        }
    }
}

fn length(digits: &str, radix: u32, limit: usize) -> Result<usize, Stop> {
    // RFC 9110 §8.6 allows digits only, where Rust would take "+5".
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(bad("write a length with digits only"));
    }
    let length = usize::from_str_radix(digits, radix).ok();
    let too_large = || Stop::Refused(BODY_TOO_LARGE.because("keep the body within 256 KiB"));
    length.filter(|&n| n <= limit).ok_or_else(too_large)
}

fn line(rest: &mut &[u8]) -> Result<String, Stop> {
    let end = rest.iter().position(|&byte| byte == b'\n');
    let line = String::from_utf8_lossy(take(rest, end.ok_or(Stop::Incomplete)? + 1)?);
    Ok(line.trim_end_matches(['\r', '\n']).to_owned())
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], Stop> {
    rest.split_off(..count).ok_or(Stop::Incomplete)
}

fn bad(remedy: &str) -> Stop {
    Stop::Refused(BAD_REQUEST.because(remedy))
}
