//! The sockets of a stand-in for a model: it reads a request and does what its handler says,
//! well-formed or not.

use crate::text::clip;
use crate::wire::{MAX_MESSAGE_BYTES, Message};
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{fmt, thread, time::Duration};

/// Short enough to defeat any timeout on a single read.
const DRIP_PAUSE: Duration = Duration::from_millis(200);
/// A client that says nothing for this long has been forgotten by its owner.
const IDLE_LIMIT: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub fields: Vec<(&'static str, String)>,
    pub body: String,
}

#[derive(Clone)]
pub enum Play {
    Send(Reply),
    Late(Duration, Reply),
    /// The head at once, then a byte at a time.
    Drip(Reply),
    /// Half of the body that the head promises.
    Cut(Reply),
    Hang,
    Reset,
}

impl Reply {
    pub fn json(status: u16, body: impl ToString) -> Reply {
        Reply::typed(status, "application/json", body.to_string())
    }

    pub fn typed(status: u16, content_type: &str, body: String) -> Reply {
        Reply {
            status,
            fields: vec![("Content-Type", content_type.into())],
            body,
        }
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Reply {
        self.fields.push((name, value.into()));
        self
    }

    fn head(&self) -> String {
        let status = ureq::http::StatusCode::from_u16(self.status).ok();
        let reason = status.and_then(|status| status.canonical_reason());
        let mut head = format!(
            "HTTP/1.1 {} {}\r\n",
            self.status,
            reason.unwrap_or("Scripted")
        );
        head.extend(
            self.fields
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n")),
        );
        head + &format!(
            "Content-Length: {}\r\nConnection: close\r\n\r\n",
            self.body.len()
        )
    }
}

impl Play {
    pub fn reply(&mut self) -> Option<&mut Reply> {
        match self {
            Play::Send(reply) | Play::Late(_, reply) | Play::Drip(reply) | Play::Cut(reply) => {
                Some(reply)
            }
            Play::Hang | Play::Reset => None,
        }
    }
}

impl fmt::Display for Play {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Play::Send(reply) => {
                write!(out, "answers {}", reply.status)?;
                for (name, value) in &reply.fields[1..] {
                    write!(out, " ({name}: {value})")?;
                }
                write!(out, " {}", clip(&reply.body.replace('\n', "\\n"), 160))
            }
            Play::Late(delay, reply) => write!(
                out,
                "answers {} after {} ms",
                reply.status,
                delay.as_millis()
            ),
            Play::Drip(_) => write!(out, "answers a byte every {} ms", DRIP_PAUSE.as_millis()),
            Play::Cut(_) => write!(out, "closes halfway through its answer"),
            Play::Hang => write!(out, "never answers"),
            Play::Reset => write!(out, "resets the connection"),
        }
    }
}

/// Serves each connection on a thread of its own, for as long as `go_on` says.
pub fn serve(
    listener: &TcpListener,
    go_on: impl Fn() -> bool,
    handler: impl Fn(&Message) -> Play + Sync,
) {
    thread::scope(|scope| {
        while go_on() {
            match listener.accept() {
                // A client that leaves early loses only its own answer.
                Ok((stream, _)) => drop(scope.spawn(|| converse(stream, &handler))),
                Err(_) => thread::sleep(Duration::from_millis(50)),
            }
        }
    });
}

fn converse(mut stream: TcpStream, handler: impl Fn(&Message) -> Play) -> io::Result<()> {
    stream.set_read_timeout(Some(IDLE_LIMIT))?;
    stream.set_nodelay(true)?;
    let mut peeker = Peeker {
        stream: &stream,
        seen: 0,
    };
    let play = match read_request(&mut peeker) {
        Ok(request) => handler(&request),
        Err(cause) => {
            let error = serde_json::json!({"error": {"message": cause.to_string(), "code": 400}});
            Play::Send(Reply::json(400, error))
        }
    };
    if !matches!(play, Play::Reset) {
        peeker.consume()?;
    }
    match play {
        Play::Send(reply) => stream.write_all((reply.head() + &reply.body).as_bytes()),
        Play::Late(delay, reply) => {
            thread::sleep(delay);
            stream.write_all((reply.head() + &reply.body).as_bytes())
        }
        Play::Drip(reply) => {
            stream.write_all(reply.head().as_bytes())?;
            reply.body.bytes().try_for_each(|byte| {
                thread::sleep(DRIP_PAUSE);
                stream.write_all(&[byte])
            })
        }
        Play::Cut(reply) => {
            stream.write_all(reply.head().as_bytes())?;
            stream.write_all(&reply.body.as_bytes()[..reply.body.len() / 2])
        }
        Play::Hang => io::copy(&mut stream, &mut io::sink()).map(drop),
        Play::Reset => Ok(()),
    }
}

fn read_request(peeker: &mut Peeker) -> io::Result<Message> {
    let mut stream = peeker.stream;
    let mut reader = BufReader::new(peeker.take(MAX_MESSAGE_BYTES));
    let mut request = Message::read_head(&mut reader)?;
    if request.field("expect").is_some() {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    request.read_body(&mut reader)?;
    Ok(request)
}

/// Leaves its last bytes in the socket: closing with input unread is std's only way to a reset.
struct Peeker<'a> {
    stream: &'a TcpStream,
    seen: usize,
}

impl Peeker<'_> {
    fn consume(&mut self) -> io::Result<()> {
        let seen = std::mem::take(&mut self.seen);
        self.stream.read_exact(&mut vec![0; seen])
    }
}

impl Read for Peeker<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.consume()?;
        self.seen = self.stream.peek(bytes)?;
        Ok(self.seen)
    }
}
