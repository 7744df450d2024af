//! One client's connection, which carries one request.
//!
//! A blocking read cannot be abandoned, so reading happens in short turns. A client with nothing
//! to say costs a thread one turn and then waits in the queue again.

use super::parser::Parser;
use super::response::FIRST_BYTES;
use super::socket::{READ_BYTES, Received, Socket};
use super::{Request, Response};
use crate::error::{BAD_REQUEST, Error, REQUEST_TIMEOUT};
use crate::log;
use serde_json::json;
use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::time::{Duration, Instant};

/// Covers the whole request, so that sending a byte at a time buys nothing.
const MAX_READ_TIME: Duration = Duration::from_secs(10);
/// A client that fills a whole read was waiting for us, perhaps in the queue, and is not late.
/// It gets this long for the next. The limit on a body's size bounds how often.
const TIME_AFTER_FULL_READ: Duration = Duration::from_secs(1);

pub struct Connection {
    socket: Socket,
    id: String,
    accepted: Instant,
    /// When the budget is spent.
    deadline: Instant,
    /// When a client that is still sending its request gets 408.
    read_deadline: Instant,
    parser: Parser,
    is_head_request: bool,
    has_sent_first_bytes: bool,
}

/// How a turn of reading ended.
pub enum Progress {
    Ready,
    Waiting,
    Refused(Error),
    /// The client left, or ran out of time, without sending a byte, as a port check does.
    Gone,
}

impl Connection {
    pub fn new(socket: Socket, budget: Duration) -> Connection {
        let accepted = Instant::now();
        Connection {
            socket,
            id: format!("{:016x}", RandomState::new().hash_one(())),
            accepted,
            deadline: accepted + budget,
            read_deadline: accepted + budget.min(MAX_READ_TIME),
            parser: Parser::default(),
            is_head_request: false,
            has_sent_first_bytes: false,
        }
    }

    /// Reads until the head is whole, or `turn` is over.
    pub fn read_head(&mut self, turn: Duration) -> Progress {
        let progress = self.read_until(Parser::has_head, turn);
        let lacks_body = matches!(progress, Progress::Ready) && !self.parser.is_complete();
        if lacks_body && self.parser.head.expects_continue() {
            self.send(b"HTTP/1.1 100 Continue\r\n\r\n");
        }
        progress
    }

    /// Reads until the body is whole, or `turn` is over.
    pub fn read_body(&mut self, turn: Duration) -> Progress {
        self.read_until(Parser::is_complete, turn)
    }

    fn read_until(&mut self, is_ready: fn(&Parser) -> bool, turn: Duration) -> Progress {
        let turn_ends = Instant::now() + turn;
        while !is_ready(&self.parser) {
            if let Some(stop) = self.read_once(turn) {
                return stop;
            }
            if !is_ready(&self.parser) && Instant::now() >= turn_ends {
                return self.unfinished();
            }
        }
        Progress::Ready
    }

    /// Returns how the turn ends, unless there may be more to read.
    fn read_once(&mut self, wait: Duration) -> Option<Progress> {
        let mut buffer = [0; READ_BYTES];
        let bytes = match self.socket.receive(&mut buffer, wait) {
            Received::Bytes(bytes) => bytes,
            Received::Nothing => return Some(self.unfinished()),
            Received::End => {
                return Some(self.give_up(BAD_REQUEST.because("send the whole request")));
            }
        };
        if bytes.len() == READ_BYTES {
            self.read_deadline = self
                .read_deadline
                .max(Instant::now() + TIME_AFTER_FULL_READ);
        }
        let parsed = self.parser.feed(bytes);
        self.is_head_request = self.parser.is_head_request();
        parsed.err().map(Progress::Refused)
    }

    fn unfinished(&self) -> Progress {
        if Instant::now() < self.read_deadline {
            return Progress::Waiting;
        }
        self.give_up(REQUEST_TIMEOUT.because("send the request sooner"))
    }

    fn give_up(&self, error: Error) -> Progress {
        if self.parser.has_begun() {
            Progress::Refused(error)
        } else {
            Progress::Gone
        }
    }

    /// Whether the whole request has arrived, and is for this path.
    pub fn has_request_for(&self, path: &str) -> bool {
        self.parser.is_complete() && self.parser.head.path == path
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Hands over what has been read.
    pub fn take_request(&mut self) -> Request {
        Request {
            id: self.id.clone(),
            accepted: self.accepted,
            deadline: self.deadline,
            head: mem::take(&mut self.parser.head),
            body: mem::take(&mut self.parser.body),
        }
    }

    /// Returns whether the client still waits for the response.
    ///
    /// A client that has left looks like one that closed only its sending half. But only the
    /// first resets the connection when it is sent something, so either is sent the response's
    /// first bytes.
    pub fn probe_client(&mut self) -> bool {
        if self.socket.is_input_open() {
            return true;
        }
        self.has_sent_first_bytes = true;
        let is_waiting = self.socket.send(FIRST_BYTES.as_bytes()) && !self.socket.gets_reset();
        if !is_waiting {
            self.log_gone();
        }
        is_waiting
    }

    /// Logs the request, by fixed fields only, then answers and closes our sending half.
    pub fn respond(self, response: Response) -> Socket {
        let line = json!({
            "request_id": self.id,
            "elapsed_ms": self.accepted.elapsed().as_millis(),
            "status": response.status,
            "error": response.body["error"],
        });
        log("request", line);
        let response = response.with("X-Request-Id", &self.id);
        let bytes = response.into_bytes(!self.is_head_request);
        if self.has_sent_first_bytes {
            self.send(&bytes[FIRST_BYTES.len()..]);
        } else {
            self.send(&bytes);
        }
        self.socket.finish_sending();
        self.socket
    }

    fn send(&self, bytes: &[u8]) {
        if !self.socket.send(bytes) {
            self.log_gone();
        }
    }

    fn log_gone(&self) {
        log("client_gone", json!({"request_id": self.id}));
    }
}
