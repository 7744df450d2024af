//! The one queue, and the workers that serve each request in it that is still worth serving.

use super::connection::Connection;
use crate::error::{BUSY, Error, INTERNAL};
use crate::{Request, Safe, UNPOISONED};
use serde_json::Value;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Barrier, Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

const MAX_QUEUED: usize = 200;
/// About one request in this many is slower than all of those before it.
const REMEMBERED_REQUESTS: usize = 32;

pub type Handler<S> = fn(&S, &Request) -> Result<Value, Error>;
type Queued<S> = (Arc<Connection>, Request, Handler<S>);

pub struct Workers<S> {
    state: S,
    queue: Mutex<VecDeque<Queued<S>>>,
    job_added: Condvar,
    /// How long the latest requests took.
    latest: Mutex<VecDeque<Duration>>,
}

impl<S> Workers<S> {
    pub fn start(state: S, count: u64) -> Result<Arc<Workers<S>>, Safe>
    where
        S: Send + Sync + 'static,
    {
        let workers = Arc::new(Workers {
            state,
            queue: Mutex::default(),
            job_added: Condvar::new(),
            latest: Mutex::default(),
        });
        for _ in 0..count {
            let (workers, started) = (Arc::clone(&workers), Arc::new(Barrier::new(2)));
            let starting = Arc::clone(&started);
            let spawned = thread::Builder::new().spawn(move || workers.work(&starting));
            let failure = Safe::from("cannot start a thread: {}; lower WORKERS");
            spawned.map_err(|cause| failure.fill(cause))?;
            // One that was still starting when the memory ran out would abort the process.
            started.wait();
        }
        Ok(workers)
    }

    /// Never waits: with a full queue, the request is refused.
    pub fn offer(&self, connection: Arc<Connection>, request: Request, handler: Handler<S>) {
        let mut queue = self.queue.lock().expect(UNPOISONED);
        if queue.len() < MAX_QUEUED {
            queue.push_back((connection, request, handler));
            drop(queue);
            return self.job_added.notify_one();
        }
        drop(queue);
        let error = BUSY.because("the queue is full; try again in a second");
        connection.respond(&request, Err(error));
    }

    fn work(&self, started: &Barrier) {
        started.wait();
        loop {
            let (connection, request, handler) = self.next_job();
            match connection.has_client_left() {
                Ok(false) => connection.respond(&request, self.serve(&request, handler)),
                Ok(true) | Err(_) => request.log_line().log("client_gone"),
            }
        }
    }

    fn next_job(&self) -> Queued<S> {
        let mut queue = self.queue.lock().expect(UNPOISONED);
        loop {
            match queue.pop_front() {
                Some(job) => return job,
                None => queue = self.job_added.wait(queue).expect(UNPOISONED),
            }
        }
    }

    fn serve(&self, request: &Request, handler: Handler<S>) -> Result<Value, Error> {
        let began = Instant::now();
        let (time_left, budget) = (
            request.deadline - began,
            request.deadline - request.accepted,
        );
        // Under overload every request waits until it has just this much left, so it must cover
        // the slow ones. The cap keeps one call that hung from shutting out all later ones.
        let slowest = self.latest.lock().expect(UNPOISONED).iter().max().copied();
        let needed = slowest.unwrap_or_default().mul_f64(1.25);
        if time_left <= needed.min(budget.mul_f64(0.9)) {
            let advice = "too little of REQUEST_BUDGET_MS is left to begin; try again in a second";
            return Err(BUSY.because(advice));
        }
        let result = self.run(request, handler);
        // A client's mistake is refused at once, which says nothing of how long real work takes.
        if !matches!(&result, Err(error) if error.code.0 < 500) {
            let took = began.elapsed();
            let mut latest = self.latest.lock().expect(UNPOISONED);
            // Of one that was stopped by its deadline we know only that it needed more.
            latest.push_front(if took < time_left { took } else { budget });
            latest.truncate(REMEMBERED_REQUESTS);
        }
        result
    }

    pub fn run(&self, request: &Request, handler: Handler<S>) -> Result<Value, Error> {
        let caught = panic::catch_unwind(AssertUnwindSafe(|| handler(&self.state, request)));
        caught.unwrap_or_else(|_| Err(INTERNAL.because("the handler panicked; the log says where")))
    }
}
