//! A request that the kit sends, and the reading of what comes back for as long as that is wanted.

use super::events::Events;
use super::message::{HttpMessage, MAX_MESSAGE_BYTES};
use crate::text::clip;
use serde_json::Value;
use std::cell::Cell;
use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

/// A request to send.
#[derive(Clone)]
pub struct HttpRequest {
    pub method: String,
    pub target: String,
    pub fields: Vec<(String, String)>,
    /// With none, no length is sent either.
    pub body: Option<String>,
    pub is_chunked: bool,
    pub patience: Duration,
    pub leave: Option<Leave>,
}

/// When we close the socket, though the response has not ended.
#[derive(Clone, Copy)]
pub enum Leave {
    AfterEvents(usize),
    After(Duration),
}

/// A response whose head came, with as much of its body as did.
pub struct Arrival {
    pub message: HttpMessage,
    /// Why its end did not come, if it did not.
    pub unfinished: Option<String>,
    pub events: Vec<Value>,
    /// From the sending.
    pub first_event: Option<Duration>,
}

impl HttpRequest {
    pub fn get(target: &str) -> HttpRequest {
        HttpRequest {
            method: "GET".into(),
            body: None,
            ..HttpRequest::post(target, "")
        }
    }

    pub fn post(target: &str, body: impl ToString) -> HttpRequest {
        HttpRequest {
            method: "POST".into(),
            target: target.to_owned(),
            fields: Vec::new(),
            body: Some(body.to_string()),
            is_chunked: false,
            patience: Duration::from_secs(10),
            leave: None,
        }
    }

    pub fn within(self, patience: Duration) -> HttpRequest {
        HttpRequest { patience, ..self }
    }

    /// Replaces any field of that name.
    pub fn set_field(&mut self, name: &str, value: &str) {
        self.remove_field(name);
        self.fields.push((name.into(), value.into()));
    }

    pub fn remove_field(&mut self, name: &str) {
        self.fields.retain(|own| !own.0.eq_ignore_ascii_case(name));
    }

    /// For a person: the method, the target and the body, and then the fields that are its own.
    pub fn describe(&self) -> String {
        let mut text = format!("{} {}", self.method, self.target);
        if let Some(body) = &self.body {
            text += &format!(" {}", clip(body, 200));
        }
        for (name, value) in &self.fields {
            text += &format!("\n{name}: {value}");
        }
        if self.is_chunked {
            text += "\nTransfer-Encoding: chunked";
        }
        match self.leave {
            Some(Leave::AfterEvents(count)) => text += &format!("\nleaving after event {count}"),
            Some(Leave::After(time)) => text += &format!("\nleaving after {} ms", time.as_millis()),
            None => {}
        }
        text
    }

    fn as_sent(&self, address: SocketAddr) -> String {
        let mut whole = HttpRequest::get(&self.target);
        whole.set_field("Host", &address.to_string());
        whole.set_field("Accept", "*/*");
        whole.set_field("Connection", "close");
        if self.body.is_some() {
            whole.set_field("Content-Type", "application/json");
        }
        for (name, value) in &self.fields {
            whole.set_field(name, value);
        }
        let mut head = format!("{} {} HTTP/1.1\r\n", self.method, self.target);
        for (name, value) in whole.fields {
            head += &format!("{name}: {value}\r\n");
        }
        match &self.body {
            None => head + "\r\n",
            Some(body) if self.is_chunked && !body.is_empty() => {
                let chunk = format!("{:x}\r\n{body}\r\n", body.len());
                format!("{head}Transfer-Encoding: chunked\r\n\r\n{chunk}0\r\n\r\n")
            }
            Some(body) => format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()),
        }
    }

    pub fn connect(&self, address: SocketAddr) -> io::Result<TcpStream> {
        TcpStream::connect_timeout(&address, self.patience)
    }

    /// Sends everything in one write, as curl does: a first server often reads only once.
    pub fn open(&self, address: SocketAddr) -> io::Result<TcpStream> {
        let mut stream = self.connect(address)?;
        stream.write_all(self.as_sent(address).as_bytes())?;
        Ok(stream)
    }

    /// Reads until the response ends, we leave or our patience runs out. An error says in words
    /// why no head came.
    pub fn send_on(
        &self,
        stream: io::Result<TcpStream>,
        address: SocketAddr,
    ) -> Result<Arrival, String> {
        let arrival = stream.and_then(|stream| self.converse(stream, address));
        arrival.map_err(|error| match error.kind() {
            WouldBlock | TimedOut => format!("no answer within {} s", self.seconds()),
            _ => format!("no HTTP answer: {error}"),
        })
    }

    fn time_limit(&self) -> Duration {
        match self.leave {
            Some(Leave::After(time)) => time.min(self.patience),
            _ => self.patience,
        }
    }

    fn seconds(&self) -> f32 {
        (self.time_limit().as_secs_f32() * 100.0).round() / 100.0
    }

    fn converse(&self, mut stream: TcpStream, address: SocketAddr) -> io::Result<Arrival> {
        let start = Instant::now();
        stream.set_write_timeout(Some(self.time_limit()))?;
        stream.write_all(self.as_sent(address).as_bytes())?;
        let incoming = Incoming {
            stream: &stream,
            deadline: start + self.time_limit(),
            last_reads: Cell::new(None),
        };
        let mut reader = BufReader::new((&incoming).take(MAX_MESSAGE_BYTES));
        let mut message = HttpMessage::read_head(&mut reader)?;
        while message.status() / 100 == 1 {
            message = HttpMessage::read_head(&mut reader)?;
        }
        let mut events = Events::of(&message);
        let mut watch = |part: &[u8]| {
            events.feed(part);
            match self.leave {
                Some(Leave::AfterEvents(count)) if events.whole.len() >= count => incoming.leave(),
                _ => Ok(()),
            }
        };
        let body = match self.method.as_str() {
            "HEAD" => Ok(()),
            _ => message.read_body(&mut reader, &mut watch),
        };
        let has_left = incoming.last_reads.get().is_some();
        let unfinished = match body.map_err(|error| (error.kind(), error)) {
            _ if reader.get_ref().limit() == 0 => Some("is over 4 MiB".to_owned()),
            Ok(()) => None,
            Err((WouldBlock, _)) if has_left => Some("was open when we left".into()),
            Err((WouldBlock | TimedOut, _)) => {
                Some(format!("stayed open for {} s", self.seconds()))
            }
            Err((_, error)) => Some(format!("was cut off: {error}")),
        };
        if unfinished.is_none() {
            events.end();
            // An empty line is harmless to an open socket, and a closed one answers with a reset.
            // That skips TIME_WAIT, which keeps a server without SO_REUSEADDR from starting again.
            let _ = (&stream).write(b"\r\n");
        }
        Ok(Arrival {
            message,
            unfinished,
            first_event: events.first.map(|time| time - start),
            events: events.whole,
        })
    }
}

/// A socket with one deadline for all its reads.
struct Incoming<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
    /// How many more there may be, once we are leaving.
    last_reads: Cell<Option<u8>>,
}

impl Incoming<'_> {
    /// Only what has arrived is still read: one read for that, and one for a close behind it.
    fn leave(&self) -> io::Result<()> {
        self.last_reads.update(|reads| reads.or(Some(2)));
        self.stream.set_nonblocking(true)
    }
}

impl Read for &Incoming<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() || self.last_reads.get() == Some(0) {
            return Err(WouldBlock.into());
        }
        self.last_reads.update(|reads| Some(reads? - 1));
        let mut stream = self.stream;
        // macOS refuses this once the peer has closed, and then the read does not block.
        let _ = stream.set_read_timeout(Some(left));
        stream.read(bytes)
    }
}
