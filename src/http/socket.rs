//! A client's socket, on which no read or write can wait for long.
//!
//! It stays non-blocking, since most requests arrive whole and most responses fit the system's
//! buffer. Only when that fails does it block, for one call and under a timeout.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

/// The longest that a silent client keeps a thread from the others.
pub const TURN: Duration = Duration::from_millis(3);
/// One read. It is also the most of a body that is in our memory while it waits for a worker.
pub const READ_BYTES: usize = 16 * 1024;
/// For a client to take its response.
const MAX_WRITE_TIME: Duration = Duration::from_secs(2);
/// For a client that has left to answer our bytes with a reset: one round trip.
const MAX_RESET_TIME: Duration = Duration::from_millis(100);

pub struct Socket(TcpStream);

pub enum Received<'a> {
    Bytes(&'a [u8]),
    Nothing,
    /// The client will send no more.
    End,
}

impl Socket {
    pub fn new(stream: TcpStream) -> io::Result<Socket> {
        stream.set_nonblocking(true)?;
        Ok(Socket(stream))
    }

    /// One read. If nothing has arrived yet, it waits that long for something.
    pub fn receive<'a>(&self, buffer: &'a mut [u8], wait: Duration) -> Received<'a> {
        let mut read = (&self.0).read(buffer);
        if would_block(&read) && !wait.is_zero() {
            read = self.blocking(|mut stream| {
                stream.set_read_timeout(Some(wait))?;
                stream.read(buffer)
            });
        }
        match read {
            _ if would_block(&read) => Received::Nothing,
            Ok(0) | Err(_) => Received::End,
            Ok(count) => Received::Bytes(&buffer[..count]),
        }
    }

    /// Returns whether all of it was sent.
    pub fn send(&self, bytes: &[u8]) -> bool {
        // After an error nothing has been sent, and the second write meets the error again.
        let sent = (&self.0).write(bytes).unwrap_or(0);
        let rest = &bytes[sent..];
        if rest.is_empty() {
            return true;
        }
        // One blocking write sends everything or ends at the timeout. `write_all` would start
        // the timeout again for a client that reads slowly.
        let written = self.blocking(|mut stream| {
            stream.set_write_timeout(Some(MAX_WRITE_TIME))?;
            stream.write(rest)
        });
        matches!(written, Ok(count) if count == rest.len())
    }

    pub fn finish_sending(&self) {
        // It fails only when the client has already gone.
        let _ = self.0.shutdown(Shutdown::Write);
    }

    /// Whether the client could still send. The end of its input would lie behind any stray bytes
    /// after the request, so one read's worth of those is discarded. With more, we say no.
    pub fn is_input_open(&self) -> bool {
        let mut stray_bytes = (&self.0).take(READ_BYTES as u64);
        would_block(&io::copy(&mut stray_bytes, &mut io::sink()))
    }

    /// Whether the client resets the connection on getting what was just sent.
    pub fn gets_reset(&self) -> bool {
        let wait_ends = Instant::now() + MAX_RESET_TIME;
        while Instant::now() < wait_ends {
            if !matches!(self.0.take_error(), Ok(None)) {
                return true;
            }
            std::thread::sleep(TURN);
        }
        false
    }

    fn blocking(&self, call: impl FnOnce(&TcpStream) -> io::Result<usize>) -> io::Result<usize> {
        self.0.set_nonblocking(false)?;
        let result = call(&self.0);
        self.0.set_nonblocking(true)?;
        result
    }
}

fn would_block<T>(result: &io::Result<T>) -> bool {
    let Err(error) = result else {
        return false;
    };
    matches!(
        error.kind(),
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
    )
}
