//! A request or a response, as received.

use serde_json::Value;
use std::io::{self, BufRead, ErrorKind};

/// For a whole message, head and body.
pub const MAX_MESSAGE_BYTES: u64 = 4 << 20;
/// A short field takes many times its length in memory.
const MAX_FIELDS: usize = 500;

type Watcher<'a> = dyn FnMut(&[u8]) -> io::Result<()> + 'a;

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

    pub fn read_body(&mut self, reader: &mut impl BufRead) -> io::Result<()> {
        self.watch_body(reader, &mut |_| Ok(()))
    }

    /// `watch` sees each part of the body as it arrives, and its error ends the reading. A response
    /// with no length runs to the end of the connection; such a request has no body.
    pub(super) fn watch_body(
        &mut self,
        reader: &mut impl BufRead,
        watch: &mut Watcher,
    ) -> io::Result<()> {
        if matches!(self.status(), 204 | 304) {
            return Ok(());
        }
        if self.field("transfer-encoding").is_some() {
            while let size @ 1.. = chunk_size(&line(reader)?)? {
                self.add_to_body(reader, size, watch)?;
                line(reader)?;
            }
            while !line(reader)?.is_empty() {}
        } else if let Some(length) = self.field("content-length") {
            let length = length
                .parse()
                .map_err(|_| invalid("its Content-Length is no number"))?;
            self.add_to_body(reader, length, watch)?;
        } else if self.status() != 0 {
            match self.add_to_body(reader, MAX_MESSAGE_BYTES, watch) {
                // A server that closes without reading all that we sent ends with a reset.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset
                    ) => {}
                other => return other,
            }
        }
        Ok(())
    }

    fn add_to_body(
        &mut self,
        reader: &mut impl BufRead,
        length: u64,
        watch: &mut Watcher,
    ) -> io::Result<()> {
        if length > MAX_MESSAGE_BYTES {
            return Err(invalid("the body is over 4 MiB"));
        }
        let end = self.body.len() + length as usize;
        while self.body.len() < end {
            let arrived = reader.fill_buf()?;
            let part = &arrived[..arrived.len().min(end - self.body.len())];
            if part.is_empty() {
                let cause = "the body is shorter than its stated length";
                return Err(io::Error::new(ErrorKind::UnexpectedEof, cause));
            }
            self.body.extend(part);
            watch(part)?;
            let count = part.len();
            reader.consume(count);
        }
        Ok(())
    }

    /// Every field of that name, joined as HTTP allows.
    pub fn joined_field(&self, name: &str) -> Option<String> {
        let named = self
            .fields
            .iter()
            .filter(|field| field.0.eq_ignore_ascii_case(name));
        let values = Vec::from_iter(named.map(|field| field.1.as_str()));
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// What the body is said to be in, if that keeps us from reading it as text.
    pub fn foreign_encoding(&self) -> Option<String> {
        let said = |name| self.joined_field(name).unwrap_or_default().to_lowercase();
        let codings = said("content-encoding") + "," + &said("transfer-encoding");
        let mut codings = codings.split(',').map(str::trim);
        let coding = codings.find(|coding| !["", "identity", "chunked"].contains(coding));
        let kind = said("content-type");
        let wide = ["utf-16", "utf-32"]
            .into_iter()
            .find(|name| kind.contains(name));
        coding
            .or(wide)
            .map(String::from)
            .filter(|_| !self.body.is_empty())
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
        self.try_json().unwrap_or_default()
    }

    pub fn try_json(&self) -> Option<Value> {
        serde_json::from_str(&crate::text::decode(&self.body)).ok()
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

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}
