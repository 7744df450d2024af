//! One HTTP/1.1 message each way on a connection.

use crate::fault::{has, Fault};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

/// A request or a response, as received.
pub struct Message {
    first_line: String,
    fields: Vec<(String, String)>,
    pub body: String,
}

impl Message {
    pub fn read(stream: &TcpStream) -> io::Result<Message> {
        let mut reader = BufReader::new(stream);
        let mut message = Message {
            first_line: read_line(&mut reader)?,
            fields: Vec::new(),
            body: String::new(),
        };
        while let Some((name, value)) = read_line(&mut reader)?.split_once(": ") {
            message.fields.push((name.to_lowercase(), value.into()));
        }
        let is_chunked = message.field("transfer-encoding") == "chunked";
        message.body = if is_chunked && !has(Fault::IgnoresChunkedBody) {
            read_chunks(&mut reader)?
        } else {
            let length = message.field("content-length").parse().unwrap_or(0);
            io::read_to_string(reader.take(length))?
        };
        Ok(message)
    }

    /// Empty when there is no such field. `name` is in lower case.
    pub fn field(&self, name: &str) -> &str {
        match self.fields.iter().find(|field| field.0 == name) {
            Some((_, value)) => value,
            None => "",
        }
    }

    pub fn method(&self) -> &str {
        self.first_line.split(' ').next().unwrap_or_default()
    }

    pub fn target(&self) -> &str {
        self.first_line.split(' ').nth(1).unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.target().split('?').next().unwrap_or_default()
    }

    /// A response's status, which stands where a request has its target.
    pub fn status(&self) -> u16 {
        self.target().parse().unwrap_or(0)
    }
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    Ok(line.trim_end().into())
}

fn read_chunks(reader: &mut impl BufRead) -> io::Result<String> {
    let mut body = String::new();
    loop {
        let size = u64::from_str_radix(&read_line(reader)?, 16).map_err(io::Error::other)?;
        reader.take(size).read_to_string(&mut body)?;
        read_line(reader)?;
        if size == 0 {
            return Ok(body);
        }
    }
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

impl Response {
    pub fn ok(body: String) -> Response {
        Response { status: 200, body }
    }

    pub fn error(status: u16) -> Response {
        let body = format!(r#"{{"ok":false,"error":{status}}}"#);
        Response { status, body }
    }

    pub fn write(&self, stream: &mut TcpStream) -> io::Result<()> {
        write(stream, &format!("HTTP/1.1 {} ", self.status), &self.body)
    }
}

/// `head` has no line break at its end.
pub fn write(stream: &mut TcpStream, head: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let message = format!("{head}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(message.as_bytes())
}
