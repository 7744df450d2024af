//! The sockets of a stand-in for a model: it reads a request and does what its handler says,
//! well-formed or not.

use super::behaviour::{Behaviour, MockResponse};
use super::clients::{Clients, Connected};
use crate::http::{HttpMessage, MAX_MESSAGE_BYTES};
use std::io::{self, BufReader, Read, Write};
use std::net::TcpListener;
use std::{sync::Arc, thread, time::Duration};

/// Short enough to defeat any timeout on a single read.
pub const DRIP_PAUSE: Duration = Duration::from_millis(200);
/// A client that says nothing for this long has been forgotten by its owner.
const IDLE_LIMIT: Duration = Duration::from_secs(3600);
/// A limit on our memory counts each thread's whole stack, used or not.
const STACK_BYTES: usize = 256 << 10;

/// Serves each connection on a thread of its own, for as long as `go_on` says.
pub fn serve(
    listener: &TcpListener,
    go_on: impl Fn() -> bool,
    handler: impl Fn(&HttpMessage) -> Behaviour + Send + Sync + 'static,
) {
    let handler = Arc::new(handler);
    let mut clients = Clients::default();
    while go_on() {
        if !clients.are_too_many()
            && let Ok((stream, _)) = listener.accept()
        {
            let (client, handler) = (clients.admit(stream), Arc::clone(&handler));
            // A client that leaves early, or for which no thread can start, loses only its own answer.
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            if thread.spawn(move || converse(&client, &*handler)).is_ok() {
                continue;
            }
        }
        // We are out of places, descriptors or threads.
        clients.drop_one_idle();
        thread::sleep(Duration::from_millis(1));
    }
}

fn converse(client: &Connected, handler: impl Fn(&HttpMessage) -> Behaviour) -> io::Result<()> {
    let mut stream = &client.stream;
    stream.set_read_timeout(Some(IDLE_LIMIT))?;
    stream.set_nodelay(true)?;
    let mut peeker = Peeker { client, seen: 0 };
    let behaviour = match read_request(&mut peeker) {
        Ok(request) => client.served_by(|| handler(&request)),
        Err(cause) => {
            let error = serde_json::json!({"error": {"message": cause.to_string(), "code": 400}});
            Behaviour::Send(MockResponse::json(400, error))
        }
    };
    if !matches!(behaviour, Behaviour::Reset) {
        peeker.consume()?;
    }
    match behaviour {
        Behaviour::Send(response) => {
            stream.write_all((response.head() + &response.body).as_bytes())
        }
        Behaviour::Late(delay, response) => {
            client.served_by(|| thread::sleep(delay));
            stream.write_all((response.head() + &response.body).as_bytes())
        }
        Behaviour::Drip(response) => {
            stream.write_all(response.head().as_bytes())?;
            response.body.bytes().try_for_each(|byte| {
                thread::sleep(DRIP_PAUSE);
                stream.write_all(&[byte])
            })
        }
        Behaviour::Cut(response) => {
            stream.write_all(response.head().as_bytes())?;
            stream.write_all(&response.body.as_bytes()[..response.body.len() / 2])
        }
        Behaviour::Hang => io::copy(&mut stream, &mut io::sink()).map(drop),
        Behaviour::Reset => Ok(()),
    }
}

fn read_request(peeker: &mut Peeker) -> io::Result<HttpMessage> {
    let mut stream = &peeker.client.stream;
    let mut reader = BufReader::new(peeker.take(MAX_MESSAGE_BYTES));
    let mut request = HttpMessage::read_head(&mut reader)?;
    if request.field("expect").is_some() {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    request.read_body(&mut reader)?;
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
