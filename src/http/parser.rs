//! An HTTP/1.x request from its bytes as they arrive, with no I/O.
//!
//! Each byte is parsed once, and the result is the same however the bytes were split on the way.

use super::head::{self, BodyEnd, Head};
use crate::error::{BAD_REQUEST, BODY_TOO_LARGE, Error, HEAD_TOO_LARGE};

/// Fits a long token and a browser's cookies. It bounds a chunk's size line and a trailer too.
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// More prompt than a free model takes.
const MAX_BODY_BYTES: usize = 256 * 1024;
/// A chunked body as sent, with its size lines, extensions and trailers.
const MAX_CHUNKED_BYTES: usize = 2 * MAX_BODY_BYTES;

#[derive(Debug, Default, PartialEq)]
pub struct Parser {
    pub head: Head,
    pub body: Vec<u8>,
    expected: Part,
    /// As much of the present line as has arrived.
    line: Vec<u8>,
    head_bytes: usize,
    bytes_after_head: usize,
}

/// The parts of a request, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Part {
    #[default]
    RequestLine,
    Field,
    Body {
        bytes_left: usize,
    },
    ChunkSize,
    Chunk {
        bytes_left: usize,
    },
    ChunkEnd,
    Trailer,
    Nothing,
}

impl Parser {
    /// Whatever follows the request is ignored.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() && !self.is_complete() {
            let (part, rest) = bytes.split_at(self.length_of_part(bytes));
            self.count(part.len())?;
            self.expected = self.add(part)?;
            bytes = rest;
        }
        Ok(())
    }

    pub fn has_begun(&self) -> bool {
        self.head_bytes > 0
    }

    pub fn has_head(&self) -> bool {
        !matches!(self.expected, Part::RequestLine | Part::Field)
    }

    pub fn is_complete(&self) -> bool {
        self.expected == Part::Nothing
    }

    /// Known even when the request line is unfinished or malformed.
    pub fn is_head_request(&self) -> bool {
        match self.expected {
            Part::RequestLine => self.line.starts_with(b"HEAD "),
            _ => self.head.method == "HEAD",
        }
    }

    /// How many of these bytes belong to the part that is expected.
    fn length_of_part(&self, bytes: &[u8]) -> usize {
        if let Part::Body { bytes_left } | Part::Chunk { bytes_left } = self.expected {
            return bytes.len().min(bytes_left);
        }
        match bytes.iter().position(|&byte| byte == b'\n') {
            Some(line_end) => line_end + 1,
            None => bytes.len(),
        }
    }

    fn count(&mut self, length: usize) -> Result<(), Error> {
        if self.has_head() {
            self.bytes_after_head += length;
        } else {
            self.head_bytes += length;
        }
        if self.head_bytes > MAX_HEAD_BYTES {
            return Err(HEAD_TOO_LARGE.because("keep the request line and headers within 16 KiB"));
        }
        if self.bytes_after_head > MAX_CHUNKED_BYTES {
            return Err(BODY_TOO_LARGE.because("keep chunks and their framing within 512 KiB"));
        }
        Ok(())
    }

    /// Takes in a part, or the start of one. Returns what is expected next.
    fn add(&mut self, part: &[u8]) -> Result<Part, Error> {
        match self.expected {
            Part::Body { bytes_left } => match self.add_to_body(part, bytes_left) {
                0 => Ok(Part::Nothing),
                bytes_left => Ok(Part::Body { bytes_left }),
            },
            Part::Chunk { bytes_left } => match self.add_to_body(part, bytes_left) {
                0 => Ok(Part::ChunkEnd),
                bytes_left => Ok(Part::Chunk { bytes_left }),
            },
            _ => self.add_to_line(part),
        }
    }

    /// Returns how many bytes are left after these.
    fn add_to_body(&mut self, part: &[u8], bytes_left: usize) -> usize {
        self.body.extend_from_slice(part);
        bytes_left - part.len()
    }

    fn add_to_line(&mut self, part: &[u8]) -> Result<Part, Error> {
        if self.line.len() + part.len() > MAX_HEAD_BYTES {
            return Err(
                BODY_TOO_LARGE.because("keep a chunk's size line or a trailer within 16 KiB")
            );
        }
        self.line.extend_from_slice(part);
        let Some(line) = self.line.strip_suffix(b"\n") else {
            return Ok(self.expected);
        };
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let line = String::from_utf8_lossy(line).into_owned();
        let next = self.read_line(&line)?;
        self.line.clear();
        Ok(next)
    }

    fn read_line(&mut self, line: &str) -> Result<Part, Error> {
        match (self.expected, line) {
            // RFC 9112 §2.2 asks for empty lines before a request to be ignored.
            (Part::RequestLine, "") => Ok(Part::RequestLine),
            (Part::RequestLine, _) => {
                self.head = Head::from_request_line(line.trim_ascii_start())?;
                Ok(Part::Field)
            }
            (Part::Field, "") => self.start_body(),
            (Part::Field, _) => {
                self.head.add_field(line)?;
                Ok(Part::Field)
            }
            (Part::ChunkSize, _) => self.start_chunk(line),
            (Part::ChunkEnd, "") => Ok(Part::ChunkSize),
            (Part::ChunkEnd, _) => {
                Err(BAD_REQUEST.because("make each chunk as long as its size says"))
            }
            (Part::Trailer, "") => Ok(Part::Nothing),
            (Part::Trailer, _) => {
                // Trailers are checked and dropped.
                head::parse_field(line)?;
                Ok(Part::Trailer)
            }
            (Part::Body { .. } | Part::Chunk { .. } | Part::Nothing, _) => {
                unreachable!("these parts are not lines")
            }
        }
    }

    fn start_body(&self) -> Result<Part, Error> {
        self.head.check_host()?;
        let BodyEnd::Length(digits) = self.head.body_end()? else {
            return Ok(Part::ChunkSize);
        };
        match parse_length(digits, 10, MAX_BODY_BYTES)? {
            0 => Ok(Part::Nothing),
            bytes_left => Ok(Part::Body { bytes_left }),
        }
    }

    fn start_chunk(&self, size_line: &str) -> Result<Part, Error> {
        let (digits, _extensions) = size_line.split_once(';').unwrap_or((size_line, ""));
        let room = MAX_BODY_BYTES - self.body.len();
        match parse_length(digits.trim_end(), 16, room)? {
            0 => Ok(Part::Trailer),
            bytes_left => Ok(Part::Chunk { bytes_left }),
        }
    }
}

fn parse_length(digits: &str, radix: u32, limit: usize) -> Result<usize, Error> {
    // RFC 9110 §8.6 allows digits only, where Rust would take "+5".
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(BAD_REQUEST.because("write a length with digits only"));
    }
    match usize::from_str_radix(digits, radix) {
        Ok(length) if length <= limit => Ok(length),
        _ => Err(BODY_TOO_LARGE.because("keep the body within 256 KiB")),
    }
}
