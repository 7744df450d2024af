//! Connections to the endpoint that are kept open for the next call, for a second at most.
//!
//! ureq's own pool closes an old connection only when the next call comes. Until then a model
//! server that gives each connection a thread could leave our other calls waiting for one.

use crate::UNPOISONED;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};
use ureq::Agent;

/// Servers allow a few seconds or more, so they seldom close a connection as we reuse it.
const MAX_IDLE_TIME: Duration = Duration::from_secs(1);
const CHECK_PAUSE: Duration = Duration::from_millis(200);

/// It never holds more connections than there were calls at one time.
pub struct IdleConnections(Arc<Mutex<Vec<Idle>>>);

struct Idle {
    agent: Agent,
    since: Instant,
}

impl IdleConnections {
    /// Starts a thread that closes the old ones, and ends when this value is dropped.
    pub fn start() -> Result<IdleConnections, String> {
        let connections = Arc::default();
        let watched = Arc::downgrade(&connections);
        let started = thread::Builder::new().spawn(move || close_old(&watched));
        started.map_err(|cause| {
            format!("cannot start a thread: {cause}; raise the system's limits")
        })?;
        Ok(IdleConnections(connections))
    }

    /// The newest, so that those which a lighter load does not need grow old.
    pub fn take(&self) -> Option<Agent> {
        let newest = self.0.lock().expect(UNPOISONED).pop()?;
        newest.is_fresh().then_some(newest.agent)
    }

    pub fn keep(&self, agent: Agent) {
        let since = Instant::now();
        self.0.lock().expect(UNPOISONED).push(Idle { agent, since });
    }
}

impl Idle {
    fn is_fresh(&self) -> bool {
        self.since.elapsed() < MAX_IDLE_TIME
    }
}

fn close_old(watched: &Weak<Mutex<Vec<Idle>>>) {
    while let Some(connections) = watched.upgrade() {
        connections.lock().expect(UNPOISONED).retain(Idle::is_fresh);
        drop(connections);
        thread::sleep(CHECK_PAUSE);
    }
}
