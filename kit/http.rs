//! HTTP/1.x as the kit speaks it to other people's programs: strict out, tolerant in.
//!
//! It shares nothing with the sample's server, so a mistake made there cannot pass here.

use crate::text::clip;
use serde_json::Value;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

/// For a whole message, head and body.
pub const MAX_MESSAGE_BYTES: u64 = 4 << 20;
/// A short field takes many times its length in memory.
const MAX_FIELDS: usize = 500;

/// A request or a response, as received.
#[derive(Clone, Default)]
pub struct HttpMessage {
    pub first_line: String,
    pub fields: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl HttpMessage {
    pub fn read_head(reader: &mut impl BufRead) -> io::Result<HttpMessage> {
        let mut message = HttpMessage {
            first_line: line(reader)?,
            ..HttpMessage::default()
        };
        if !message.first_line.contains("HTTP/") {
            return Err(invalid("what came was not HTTP"));
        }
        while let Some((name, value)) = line(reader)?.split_once(':') {
            if message.fields.len() == MAX_FIELDS {
                return Err(invalid("it has over 500 header fields"));
            }
            message
                .fields
                .push((name.trim().to_lowercase(), value.trim().to_owned()));
        }
        Ok(message)
    }

    /// A response with no length runs to the end of the connection; such a request has no body.
    pub fn read_body(&mut self, reader: &mut impl BufRead) -> io::Result<()> {
        if self.field("transfer-encoding").is_some() {
            while let size @ 1.. = chunk_size(&line(reader)?)? {
                read_exactly(reader, size, &mut self.body)?;
                line(reader)?;
            }
            while !line(reader)?.is_empty() {}
        } else if let Some(length) = self.field("content-length") {
            let length = length
                .parse()
                .map_err(|_| invalid("its Content-Length is no number"))?;
            read_exactly(reader, length, &mut self.body)?;
        } else if !matches!(self.status(), 0 | 204 | 304) {
            match reader.read_to_end(&mut self.body) {
                // A server that closes without reading all that we sent ends with a reset.
                Err(error) if error.kind() != ErrorKind::ConnectionReset => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let found = self.fields.iter().find(|field| field.0 == name);
        found.map(|field| field.1.as_str())
    }

    /// A request's path and query.
    pub fn target(&self) -> &str {
        self.first_line
            .split_whitespace()
            .nth(1)
            .unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.target().split('?').next().unwrap_or_default()
    }

    /// A response's status, which stands where a request has its target.
    pub fn status(&self) -> u16 {
        self.target().parse().unwrap_or(0)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// `Null` when the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&crate::text::decode(&self.body)).unwrap_or_default()
    }
}

fn line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.read_until(b'\n', &mut bytes)?;
    if !bytes.ends_with(b"\n") {
        return Err(invalid("the connection closed"));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
}

fn chunk_size(line: &str) -> io::Result<u64> {
    let digits = line.split(';').next().unwrap_or_default();
    u64::from_str_radix(digits.trim(), 16).map_err(|_| invalid("a chunk has no size"))
}

fn read_exactly(reader: &mut impl Read, length: u64, body: &mut Vec<u8>) -> io::Result<()> {
    if length > MAX_MESSAGE_BYTES {
        return Err(invalid("the body is over 4 MiB"));
    }
    if reader.take(length).read_to_end(body)? as u64 != length {
        return Err(invalid("the body is shorter than its stated length"));
    }
    Ok(())
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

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
        self.fields
            .retain(|field| !field.0.eq_ignore_ascii_case(name));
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
        text
    }

    fn as_sent(&self, address: SocketAddr) -> String {
        let host = address.to_string();
        let mut usual = vec![
            ("Host", host.as_str()),
            ("Accept", "*/*"),
            ("Connection", "close"),
        ];
        if self.body.is_some() {
            usual.push(("Content-Type", "application/json"));
        }
        usual.retain(|(name, _)| {
            !self
                .fields
                .iter()
                .any(|own| own.0.eq_ignore_ascii_case(name))
        });
        let own = self
            .fields
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let mut text = format!("{} {} HTTP/1.1\r\n", self.method, self.target);
        for (name, value) in usual.into_iter().chain(own) {
            text += &format!("{name}: {value}\r\n");
        }
        text + &match &self.body {
            None => "\r\n".into(),
            Some(body) if self.is_chunked && !body.is_empty() => {
                format!(
                    "Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
                    body.len()
                )
            }
            Some(body) => format!("Content-Length: {}\r\n\r\n{body}", body.len()),
        }
    }

    /// Sends everything in one write, as curl does: a first server often reads only once.
    pub fn open(&self, address: SocketAddr) -> io::Result<TcpStream> {
        let mut stream = TcpStream::connect_timeout(&address, self.patience)?;
        stream.write_all(self.as_sent(address).as_bytes())?;
        Ok(stream)
    }

    /// The final response, or in words why none came.
    pub fn send(&self, address: SocketAddr) -> Result<HttpMessage, String> {
        let deadline = Instant::now() + self.patience;
        let response = self.open(address).and_then(|mut stream| {
            let response = receive(&stream, deadline);
            // An empty line is harmless to an open socket, and a closed one answers it with a reset.
            // That skips TIME_WAIT, which keeps a server without SO_REUSEADDR from starting again.
            let _ = stream.write(b"\r\n");
            response
        });
        response.map_err(|error| match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("no answer within {} s", self.patience.as_secs_f32())
            }
            _ => format!("no HTTP answer: {error}"),
        })
    }
}

fn receive(stream: &TcpStream, deadline: Instant) -> io::Result<HttpMessage> {
    let mut reader = BufReader::new(Until(stream, deadline).take(MAX_MESSAGE_BYTES));
    let mut response = HttpMessage::read_head(&mut reader)?;
    while response.status() / 100 == 1 {
        response = HttpMessage::read_head(&mut reader)?;
    }
    response.read_body(&mut reader)?;
    Ok(response)
}

/// A socket with one deadline for all its reads.
struct Until<'a>(&'a TcpStream, Instant);

impl Read for Until<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let left = self.1.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        // macOS refuses this once the peer has closed, and then the read does not block.
        let _ = self.0.set_read_timeout(Some(left));
        self.0.read(bytes)
    }
}
