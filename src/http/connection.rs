//! One client's socket, which carries one request. Every wait on it has a time limit.

use crate::error::{BUSY, Error, METHOD_NOT_ALLOWED};
use crate::{Request, Safe, clock};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};
use ureq::http::StatusCode;

/// Covers the whole request, so that sending a byte at a time buys nothing.
const MAX_READ_TIME: Duration = Duration::from_secs(10);
/// For a client to take its response, or to finish an upload that we have refused.
const MAX_CLOSING_TIME: Duration = Duration::from_secs(2);
/// For a client that has left to answer our bytes with a reset: one round trip.
const MAX_RESET_TIME: Duration = Duration::from_millis(100);
/// How every response starts, whatever its status.
const FIRST_BYTES: &str = "HTTP/1.1 ";

pub struct Connection {
    stream: TcpStream,
    is_evicted: AtomicBool,
    has_sent_first_bytes: AtomicBool,
}

impl Connection {
    pub fn accept(listener: &TcpListener) -> io::Result<Connection> {
        let (stream, _) = listener.accept()?;
        stream.set_write_timeout(Some(MAX_CLOSING_TIME))?;
        Ok(Connection {
            stream,
            is_evicted: false.into(),
            has_sent_first_bytes: false.into(),
        })
    }

    pub fn has_whole_request(&self) -> bool {
        let mut bytes = [0; 4096];
        let count = self.without_waiting(|| self.stream.peek(&mut bytes));
        let mut arrived = &bytes[..count.unwrap_or(0)];
        Request::new(Duration::ZERO)
            .read(&mut arrived, || ())
            .is_ok()
    }

    /// Returns false if the client left, or ran out of time, without a byte, as a port check does.
    pub fn read(&self, request: &mut Request) -> Result<bool, Error> {
        let deadline = request.deadline.min(request.accepted + MAX_READ_TIME);
        let mut input = BufReader::new(TimedInput(&self.stream, deadline));
        // If this cannot be sent, the read that follows fails too.
        let send_continue = || _ = self.send("HTTP/1.1 100 Continue\r\n\r\n");
        let result = match input.fill_buf() {
            Ok([]) | Err(_) => Ok(false),
            Ok(_) => request.read(&mut input, send_continue).map(|()| true),
        };
        if result != Ok(true) && self.is_evicted.load(SeqCst) {
            return Err(BUSY.because("too many requests are unfinished; send yours all at once"));
        }
        result
    }

    /// Ends another thread's wait for input. A request that has arrived whole is still read.
    pub fn evict(&self) {
        self.is_evicted.store(true, SeqCst);
        // It fails only when the client has already gone.
        let _ = self.stream.shutdown(Shutdown::Read);
    }

    /// A client that has left looks like one that closed only its sending half. But only the
    /// first resets the connection when it is sent something, so we send our first bytes.
    pub fn has_client_left(&self) -> io::Result<bool> {
        let look = self.without_waiting(|| self.discard_input());
        if look.is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock) {
            return Ok(false);
        }
        self.has_sent_first_bytes.store(true, SeqCst);
        if !self.send(FIRST_BYTES) || self.stream.take_error()?.is_some() {
            return Ok(true);
        }
        std::thread::sleep(MAX_RESET_TIME);
        Ok(self.stream.take_error()?.is_some())
    }

    /// One look at what has arrived, for which even the shortest timeout would be too long.
    fn without_waiting<T>(&self, look: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.stream.set_nonblocking(true)?;
        let seen = look();
        self.stream.set_nonblocking(false)?;
        seen
    }

    /// For a client that may still be sending.
    pub fn refuse(&self, request: &Request, error: Error) {
        self.respond(request, Err(error));
        // To close with input unread resets the connection, which could lose the refusal.
        let _ = self.discard_input();
    }

    /// Reads to the end of the input, or until that has taken too long.
    fn discard_input(&self) -> io::Result<u64> {
        let mut input = TimedInput(&self.stream, Instant::now() + MAX_CLOSING_TIME);
        io::copy(&mut input, &mut io::sink())
    }

    /// Head and body go in one write: two can lose 40 ms to Nagle's algorithm.
    pub fn respond(&self, request: &Request, result: Result<Value, Error>) {
        let (code, body) = match result {
            Ok(body) => (None, body),
            Err(Error { code, fields, .. }) => {
                (Some(code), fields.with("ok", Safe::flag(false)).into_json())
            }
        };
        let status = code.map_or(200, |code| code.0);
        let elapsed_ms = request.accepted.elapsed().as_millis();
        let line = request.log_line().with("status", Safe::number(status));
        let line = line.with("elapsed_ms", Safe::number(elapsed_ms));
        line.with("error", code.map(|code| code.1)).log("request");

        let status = StatusCode::from_u16(status).expect("each code has a real status");
        let (id, date) = (&request.id, clock::http_date(clock::now().as_secs()));
        let body = format!("{body}\n");
        let mut text = format!("{FIRST_BYTES}{status}\r\nX-Request-Id: {id}\r\nDate: {date}\r\n");
        match code {
            Some(BUSY) => text += "Retry-After: 1\r\n",
            Some(METHOD_NOT_ALLOWED) => text += &format!("Allow: {}\r\n", request.allowed),
            _ => {}
        }
        text += "Connection: close\r\nContent-Type: application/json\r\n";
        text += &format!("Content-Length: {}\r\n\r\n", body.len());
        if request.method != "HEAD" {
            text += &body;
        }
        if self.has_sent_first_bytes.load(SeqCst) {
            text.drain(..FIRST_BYTES.len());
        }
        if !self.send(&text) {
            request.log_line().log("client_gone");
        }
        // It fails only when the client has already gone.
        let _ = self.stream.shutdown(Shutdown::Write);
    }

    /// One write, since `write_all` would start the timeout again for a client that reads slowly.
    fn send(&self, text: &str) -> bool {
        let written = (&self.stream).write(text.as_bytes());
        written.is_ok_and(|count| count == text.len())
    }
}

/// A socket whose reads all end by one deadline.
struct TimedInput<'a>(&'a TcpStream, Instant);

impl Read for TimedInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time_left = self.1 - Instant::now();
        if time_left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.0.set_read_timeout(Some(time_left))?;
        self.0.read(buffer)
    }
}
