//! The open connections of a stand-in for a model, kept within a fixed amount of memory.

use std::io;
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Each has a thread.
const MAX_CLIENTS: usize = 512;
/// A client has this long to speak before it can lose its place.
const GRACE: Duration = Duration::from_millis(500);
/// A request of this size is always read.
const SMALL_BYTES: usize = 64 << 10;
/// A larger one is refused while all the open requests come to more than this.
const MAX_HELD_BYTES: usize = 32 << 20;

/// The oldest comes first.
#[derive(Default)]
pub struct Clients {
    open: Vec<Weak<Connected>>,
    held_bytes: Arc<AtomicUsize>,
}

pub struct Connected {
    pub stream: TcpStream,
    came: Instant,
    /// It waits for us, so it is not idle.
    is_being_served: AtomicBool,
    own_bytes: AtomicUsize,
    held_bytes: Arc<AtomicUsize>,
}

impl Clients {
    pub fn admit(&mut self, stream: TcpStream) -> Arc<Connected> {
        let client = Arc::new(Connected {
            stream,
            came: Instant::now(),
            is_being_served: false.into(),
            own_bytes: 0.into(),
            held_bytes: Arc::clone(&self.held_bytes),
        });
        self.open.push(Arc::downgrade(&client));
        client
    }

    pub fn are_too_many(&mut self) -> bool {
        self.open.retain(|client| client.strong_count() > 0);
        self.open.len() > MAX_CLIENTS
    }

    /// Hangs up on the idle client that came first, which ends its thread.
    pub fn drop_one_idle(&self) {
        let mut open = self.open.iter().filter_map(Weak::upgrade);
        let idle = open.find(|client| !client.is_being_served.load(SeqCst));
        if let Some(client) = idle.filter(|client| client.came.elapsed() > GRACE) {
            // An error means that it has already left.
            let _ = client.stream.shutdown(Shutdown::Both);
        }
    }
}

impl Connected {
    /// The client keeps its place while `work` runs.
    pub fn served_by<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_being_served.store(true, SeqCst);
        let done = work();
        self.is_being_served.store(false, SeqCst);
        done
    }

    /// Counts more bytes of its request, and fails if there is no room for them.
    pub fn hold(&self, bytes: usize) -> io::Result<()> {
        let own = self.own_bytes.fetch_add(bytes, SeqCst) + bytes;
        let all = self.held_bytes.fetch_add(bytes, SeqCst) + bytes;
        if own > SMALL_BYTES && all > MAX_HELD_BYTES {
            return Err(io::Error::other("too many large requests are open at once"));
        }
        Ok(())
    }
}

impl Drop for Connected {
    fn drop(&mut self) {
        self.held_bytes.fetch_sub(*self.own_bytes.get_mut(), SeqCst);
    }
}
