//! The way that a connection takes through the server, in three pools.
//!
//! 1. A reader reads its head. Readers wait on no slow handler, so they answer `/health`.
//! 2. A worker reads its body and runs its handler, if the client is still there and there is
//!    time to finish. Until then a large body waits in the system's buffers and not in ours.
//! 3. If it was refused before it had sent everything, it lingers.

use super::connection::{Connection, Progress};
use super::routes::{self, Route};
use super::{forecast::Forecast, lingering::Lingering, pool::Pool, socket::TURN};
use crate::error::{BUSY, Error};
use std::time::{Duration, Instant};

const HEALTH_PATH: &str = "/health";
/// How many may wait for a reader, and how many for a worker, beyond one for each worker.
const MAX_QUEUED: usize = 200;
/// With both queues and the default workers' calls, this stays under Linux's 1,024 descriptors.
const MAX_LINGERING: usize = 500;

pub struct Stages<'a, S> {
    state: &'a S,
    routes: &'a [Route<S>],
    forecast: Forecast,
    readers: Pool<Connection>,
    workers: Pool<Connection>,
    lingering: Pool<Lingering>,
}

impl<'a, S> Stages<'a, S> {
    pub fn new(state: &'a S, routes: &'a [Route<S>], workers: usize, budget: Duration) -> Self {
        Stages {
            state,
            routes,
            forecast: Forecast::new(budget),
            readers: Pool::new(workers + MAX_QUEUED),
            workers: Pool::new(workers + MAX_QUEUED),
            lingering: Pool::new(MAX_LINGERING),
        }
    }

    /// Takes a new connection, and never waits. A head that is already there needs no reader.
    pub fn admit(&self, mut connection: Connection) {
        match connection.read_head(Duration::ZERO) {
            Progress::Ready if !connection.has_request_for(HEALTH_PATH) => {
                self.enqueue(&self.workers, connection);
            }
            Progress::Ready | Progress::Waiting => self.enqueue(&self.readers, connection),
            Progress::Refused(error) => self.refuse(connection, error),
            Progress::Gone => {}
        }
    }

    pub fn run_reader(&self) {
        self.readers.work(|connection| self.reader_turn(connection));
    }

    pub fn run_worker(&self) {
        self.workers.work(|connection| self.worker_turn(connection));
    }

    pub fn run_lingering(&self) {
        self.lingering.work(Lingering::turn);
    }

    /// Makes each of the three above return.
    pub fn close(&self) {
        self.readers.close();
        self.workers.close();
        self.lingering.close();
    }

    /// Returns the connection if it needs another turn.
    fn reader_turn(&self, mut connection: Connection) -> Option<Connection> {
        match connection.read_head(TURN) {
            Progress::Ready if connection.has_request_for(HEALTH_PATH) => {
                let response =
                    routes::dispatch(self.state, self.routes, &connection.take_request());
                connection.respond(response);
            }
            Progress::Ready => self.enqueue(&self.workers, connection),
            Progress::Waiting => return Some(connection),
            Progress::Refused(error) => self.refuse(connection, error),
            Progress::Gone => {}
        }
        None
    }

    /// Returns the connection if it needs another turn.
    fn worker_turn(&self, mut connection: Connection) -> Option<Connection> {
        match connection.read_body(TURN) {
            Progress::Ready => self.serve(connection),
            Progress::Waiting => return Some(connection),
            Progress::Refused(error) => self.refuse(connection, error),
            Progress::Gone => {}
        }
        None
    }

    fn serve(&self, mut connection: Connection) {
        if !connection.probe_client() {
            return;
        }
        let began = Instant::now();
        let time_left = connection.time_left();
        if !self.forecast.is_enough(time_left) {
            let advice = "too little of REQUEST_BUDGET_MS is left to begin; try again in a second";
            return self.refuse(connection, BUSY.because(advice));
        }
        let response = routes::dispatch(self.state, self.routes, &connection.take_request());
        // A client's mistake is refused at once, which says nothing of how long real work takes.
        if !(400..500).contains(&response.status) {
            self.forecast.record(time_left, began.elapsed());
        }
        connection.respond(response);
    }

    fn enqueue(&self, pool: &Pool<Connection>, connection: Connection) {
        if let Err(connection) = pool.offer(connection) {
            self.refuse(
                connection,
                BUSY.because("the queue is full; try again in a second"),
            );
        }
    }

    fn refuse(&self, connection: Connection, error: Error) {
        let socket = connection.respond(error.into());
        // With no place left it closes at once, which is all that remains to do.
        let _ = self.lingering.offer(Lingering::new(socket));
    }
}
