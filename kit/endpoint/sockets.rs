//! The sockets of a stand-in for a model: it reads a request and does what its handler says,
//! well-formed or not.

use super::behaviour::{Behaviour, MockResponse, error};
use super::clients::{Clients, Connected};
use crate::http::{HttpMessage, MAX_MESSAGE_BYTES};
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{sync::Arc, thread};

/// For a client that stops sending its request, or stops reading our response.
const IDLE_LIMIT: Duration = Duration::from_secs(60);
/// A client that waits this long for an answer has been forgotten by its owner.
const HANG_LIMIT: Duration = Duration::from_secs(3600);
/// A limit on our memory counts each thread's whole stack, used or not.
const STACK_BYTES: usize = 256 << 10;

type Responder<'a> = &'a dyn Fn(&HttpMessage, &Arc<Connected>) -> Behaviour;

/// Serves each connection on a thread of its own, for as long as `go_on` says.
pub fn serve(
    listener: &TcpListener,
    go_on: impl Fn() -> bool,
    handler: impl Fn(&HttpMessage, &Arc<Connected>) -> Behaviour + Send + Sync + 'static,
) {
    let handler = Arc::new(handler);
    let mut clients = Clients::new();
    let mut waiting = None;
    while go_on() {
        if waiting.is_none()
            && !clients.are_too_many()
            && let Ok((stream, _)) = listener.accept()
        {
            waiting = Some(clients.admit(stream));
        }
        if let Some(client) = &waiting {
            let (client, handler) = (Arc::clone(client), Arc::clone(&handler));
            // A client that leaves early loses only its own answer, so its error is dropped.
            let work = move || converse(&client, IDLE_LIMIT, &*handler);
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            if thread.spawn(work).is_ok() {
                waiting = None;
                continue;
            }
        }
        // We are out of places, descriptors or threads.
        clients.drop_one_idle();
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn converse(client: &Arc<Connected>, patience: Duration, handler: Responder) -> io::Result<()> {
    client.set_idle(true);
    let stream = &client.stream;
    stream.set_read_timeout(Some(patience))?;
    stream.set_write_timeout(Some(patience))?;
    stream.set_nodelay(true)?;
    let mut peeker = Peeker { client, seen: 0 };
    let behaviour = match read_request(&mut peeker) {
        Ok(request) => client.served_by(|| handler(&request, client)),
        // A browser would take a response on an unused connection for that of its next request.
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return Err(cause),
        Err(cause) => Behaviour::Send(error(400, &cause.to_string())),
    };
    match behaviour {
        Behaviour::Send(response) => peeker.consume().and_then(|()| send(client, &response)),
        Behaviour::Hang => hang(stream),
        Behaviour::Reset => Ok(()),
    }
}

fn send(client: &Connected, response: &MockResponse) -> io::Result<()> {
    let mut parts = response.parts().into_iter().peekable();
    while let Some((pause, bytes)) = parts.next() {
        client.served_by(|| thread::sleep(pause));
        // Before the write, since a client that has its answer may call again at once.
        if parts.peek().is_none() {
            client.mark_answered();
        }
        (&client.stream).write_all(&bytes)?;
    }
    Ok(())
}

/// Reads the rest of the request, and whatever follows, until the client hangs up.
fn hang(mut stream: &TcpStream) -> io::Result<()> {
    let began = Instant::now();
    stream.set_read_timeout(Some(HANG_LIMIT))?;
    while began.elapsed() < HANG_LIMIT {
        match io::copy(&mut stream, &mut io::sink()) {
            // A read that meets `Connected::is_waiting` does not block.
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
            ended => return ended.map(drop),
        }
    }
    Ok(())
}

fn read_request(peeker: &mut Peeker) -> io::Result<HttpMessage> {
    let mut stream = &peeker.client.stream;
    let mut reader = BufReader::new(peeker.take(MAX_MESSAGE_BYTES));
    let mut request = HttpMessage::read_head(&mut reader)?;
    if request.field("expect").is_some() {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    request.read_body(&mut reader, &mut |_| Ok(()))?;
    Ok(request)
}

/// Leaves its last bytes in the socket: closing with input unread is std's only way to a reset.
struct Peeker<'a> {
    client: &'a Connected,
    seen: usize,
}

impl Peeker<'_> {
    fn consume(&mut self) -> io::Result<()> {
        let seen = std::mem::take(&mut self.seen);
        (&self.client.stream).read_exact(&mut vec![0; seen])
    }
}

impl Read for Peeker<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.consume()?;
        self.seen = self.client.stream.peek(bytes)?;
        self.client.hold(self.seen)?;
        Ok(self.seen)
    }
}
