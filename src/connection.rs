//! One client's socket, which carries one request.
//!
//! A blocking read cannot be abandoned, so reading happens in short turns. A client with nothing
//! to say costs a worker one turn and then waits in the queue again.

use crate::error::{BAD_REQUEST, Error, REQUEST_TIMEOUT};
use crate::{Request, Response, log, request, request::Stop};
use serde_json::json;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind::*, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

/// A full queue of silent clients delays a request by this, times 200, over the workers.
const TURN: Duration = Duration::from_millis(3);
/// Covers the whole request, so that sending a byte at a time buys nothing.
const MAX_READ_TIME: Duration = Duration::from_secs(10);
/// For a client to take its response, and for a refused one to finish its upload.
const MAX_CLOSE_TIME: Duration = Duration::from_secs(2);

pub struct Connection {
    stream: TcpStream,
    /// Its message is empty until `read_request` says `Ready`.
    pub request: Request,
    buffer: Vec<u8>,
    continued: bool,
}

pub enum Progress {
    Waiting,
    /// The client left without a byte, as a port check does.
    Gone,
    Refused(Error),
    Ready,
}

impl Connection {
    pub fn new(stream: TcpStream, budget: Duration) -> io::Result<Connection> {
        stream.set_read_timeout(Some(TURN))?;
        stream.set_write_timeout(Some(MAX_CLOSE_TIME))?;
        Ok(Connection {
            stream,
            request: Request {
                id: format!("{:016x}", RandomState::new().hash_one(())),
                accepted: Instant::now(),
                deadline: Instant::now() + budget,
                message: Default::default(),
            },
            buffer: Vec::new(),
            continued: false,
        })
    }

    /// Reads for one turn. What has arrived is read before the deadline is looked at, so time
    /// spent in our queue is not blamed on the client.
    pub fn read_request(&mut self) -> Progress {
        let turn_ends = Instant::now() + TURN;
        loop {
            let open = self.read_more();
            match request::parse(&self.buffer) {
                Ok(message) => {
                    self.request.message = message;
                    return Progress::Ready;
                }
                Err(Stop::Refused(error)) => return Progress::Refused(error),
                Err(Stop::Expecting) if !self.continued => {
                    self.continued = true;
                    self.send(b"HTTP/1.1 100 Continue\r\n\r\n");
                }
                Err(_) if open && Instant::now() < turn_ends => {}
                Err(_) => return self.unfinished(open),
            }
        }
    }

    fn unfinished(&self, open: bool) -> Progress {
        let request = &self.request;
        let late = Instant::now() >= request.deadline.min(request.accepted + MAX_READ_TIME);
        match (open, late) {
            (true, false) => Progress::Waiting,
            _ if self.buffer.is_empty() => Progress::Gone,
            (true, true) => Progress::Refused(REQUEST_TIMEOUT.because("send the request sooner")),
            (false, _) => Progress::Refused(BAD_REQUEST.because("send the whole request")),
        }
    }

    /// Logs the request, by fixed fields only, then answers and closes our half.
    pub fn respond(&mut self, response: Response) {
        let Request { id, accepted, .. } = &self.request;
        let mut line = json!({"request_id": id, "elapsed_ms": accepted.elapsed().as_millis()});
        line["status"] = response.status.into();
        line["error"] = response.body["error"].clone();
        log("request", line);
        let with_body = !self.buffer.trim_ascii_start().starts_with(b"HEAD ");
        self.send(&response.with("X-Request-Id", id).into_bytes(with_body));
        // It fails only when the client has already gone.
        let _ = self.stream.shutdown(Shutdown::Write);
        self.request.deadline = Instant::now() + MAX_CLOSE_TIME;
    }

    /// Discards input for one turn. To close with input unread would reset the connection,
    /// and the client could lose the refusal that we have just sent.
    pub fn linger(mut self) -> Option<Connection> {
        self.buffer = Vec::new();
        (self.read_more() && Instant::now() < self.request.deadline).then_some(self)
    }

    /// Returns whether the client may still send.
    fn read_more(&mut self) -> bool {
        let mut bytes = [0; 32 * 1024];
        let read = self.stream.read(&mut bytes);
        match read.inspect(|&count| self.buffer.extend(&bytes[..count])) {
            Ok(count) => count > 0,
            Err(error) => matches!(error.kind(), WouldBlock | TimedOut | Interrupted),
        }
    }

    /// One blocking write sends everything or ends at the timeout. `write_all` would start the
    /// timeout again for a client that reads slowly.
    fn send(&self, bytes: &[u8]) {
        if (&self.stream).write(bytes).ok() != Some(bytes.len()) {
            log("client_gone", json!({"request_id": self.request.id}));
        }
    }
}
