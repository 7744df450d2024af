//! A refused client that may still be sending.
//!
//! To close a socket with input unread resets the connection, and the client could then lose the
//! refusal that we have just sent. So its input is discarded for a while first.

use super::socket::{READ_BYTES, Received, Socket, TURN};
use std::time::{Duration, Instant};

/// For a refused client to finish its upload.
const MAX_LINGER_TIME: Duration = Duration::from_secs(2);

pub struct Lingering {
    socket: Socket,
    close_at: Instant,
}

impl Lingering {
    pub fn new(socket: Socket) -> Lingering {
        let close_at = Instant::now() + MAX_LINGER_TIME;
        Lingering { socket, close_at }
    }

    /// Discards one read's input. Returns itself while it should stay open.
    pub fn turn(self) -> Option<Lingering> {
        match self.socket.receive(&mut [0; READ_BYTES], TURN) {
            Received::End => None,
            _ if Instant::now() >= self.close_at => None,
            _ => Some(self),
        }
    }
}
