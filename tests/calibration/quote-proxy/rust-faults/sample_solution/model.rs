//! The call to the endpoint.

use crate::fault::{has, Fault};
use crate::http::{self, Message};
use crate::json;
use std::io::{self, ErrorKind};
use std::{env, net::TcpStream, time::Duration};

/// Without `REQUEST_BUDGET_MS`. So long that a busy machine never looks like a stall.
const DEFAULT_BUDGET: Duration = Duration::from_secs(30);

pub enum Failure {
    Down,
    Stall,
    Broken,
    Status(u16),
    UnknownShape,
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Failure {
        match cause.kind() {
            ErrorKind::ConnectionRefused => Failure::Down,
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Failure::Stall,
            _ => Failure::Broken,
        }
    }
}

pub fn ask(url: &str, prompt: &str) -> Result<String, Failure> {
    let response = post(url, &format!(r#"{{"prompt":{}}}"#, json::quoted(prompt)))?;
    match response.status() {
        200 => json::string_field(&response.body, "text").ok_or(Failure::UnknownShape),
        307 if has(Fault::FollowsRedirect) => ask(response.field("location"), prompt),
        status => Err(Failure::Status(status)),
    }
}

fn post(url: &str, body: &str) -> io::Result<Message> {
    let rest = url.strip_prefix("http://").unwrap_or_default();
    let (host, path) = rest.split_once('/').ok_or(ErrorKind::InvalidInput)?;
    let mut stream = TcpStream::connect(host)?;
    if !has(Fault::NoDeadline) {
        stream.set_read_timeout(Some(budget()))?;
    }
    let head = format!("POST /{path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json");
    http::write(&mut stream, &head, body)?;
    Message::read(&stream)
}

fn budget() -> Duration {
    match env::var("REQUEST_BUDGET_MS").unwrap_or_default().parse() {
        Ok(millis) => Duration::from_millis(millis),
        Err(_) => DEFAULT_BUDGET,
    }
}
