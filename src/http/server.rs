//! A blocking listener. It reads each request, and then refuses it, answers `/health`, or puts it
//! in the workers' queue. A request that has not arrived whole is read by a thread of its own.

use super::connection::Connection;
use super::workers::{Handler, Workers};
use crate::env::{milliseconds, number, setting};
use crate::error::{Error, METHOD_NOT_ALLOWED, NOT_FOUND};
use crate::{Fields, Request, Safe, safe};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::{convert::Infallible, io, panic, time::Duration};

/// With the queue and the default workers' calls, this stays under Linux's 1,024 descriptors.
const MAX_READERS: usize = 256;
const READER_STACK_BYTES: usize = 128 * 1024;
/// Lets descriptors or threads come free after a failed `accept`.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// A method, a path and their handler. A path has one route, and `GET` serves `HEAD` too.
pub type Route<S> = (&'static str, &'static str, Handler<S>);

/// Checked settings for a server that has bound nothing yet.
pub struct Server {
    address: SocketAddr,
    workers: u64,
    budget: Duration,
}

impl Server {
    pub fn from_env(default_port: u16, default_budget_ms: u64) -> Result<Server, Safe> {
        let host: IpAddr = match setting("HOST")?.as_deref() {
            None | Some("localhost") => Ipv4Addr::LOCALHOST.into(),
            Some(host) => host.parse().or(Err("HOST must be an IP address"))?,
        };
        let port = number("PORT", default_port.into(), 0..=65_535)?;
        Ok(Server {
            address: SocketAddr::new(host, port as u16),
            budget: milliseconds("REQUEST_BUDGET_MS", default_budget_ms)?,
            workers: number("WORKERS", 16, 1..=1024)?,
        })
    }

    /// Binds and serves for ever. Returns only when it cannot bind, or cannot start its workers.
    pub fn run<S>(self, state: S, routes: &'static [Route<S>]) -> Result<Infallible, Safe>
    where
        S: Send + Sync,
    {
        let unbound = Safe::from("cannot bind {}: {}; change PORT or HOST");
        let listener = TcpListener::bind(self.address)
            .map_err(|cause| unbound.fill(Safe::address(self.address)).fill(cause))?;
        panic::set_hook(Box::new(safe::log_panic));
        let workers = Workers::start(state, self.workers)?;
        let line = Fields::default().with("addr", Safe::address(listener.local_addr()?));
        line.log("listening");
        let mut readers = Vec::new();
        loop {
            let workers = Arc::clone(&workers);
            let read = move |client| admit(client, self.budget, routes, &workers);
            if let Err(cause) = accept(&listener, &mut readers, read) {
                Fields::default().with("cause", cause).log("accept_failed");
                thread::sleep(ACCEPT_PAUSE);
            }
        }
    }
}

/// Never waits for a client's bytes. At the cap, the oldest reader makes room.
fn accept(
    listener: &TcpListener,
    readers: &mut Vec<(JoinHandle<()>, Weak<Connection>)>,
    read: impl FnOnce(Arc<Connection>) + Send + 'static,
) -> io::Result<()> {
    let client = Arc::new(Connection::accept(listener)?);
    if client.has_whole_request() {
        read(client);
        return Ok(());
    }
    readers.retain(|(thread, _)| !thread.is_finished());
    if readers.len() == MAX_READERS {
        let (oldest, its_client) = readers.remove(0);
        if let Some(client) = its_client.upgrade() {
            client.evict();
        }
        // A panic would be in the log already.
        let _ = oldest.join();
    }
    let watched = Arc::downgrade(&client);
    let builder = thread::Builder::new().stack_size(READER_STACK_BYTES);
    readers.push((builder.spawn(|| read(client))?, watched));
    Ok(())
}

fn admit<S>(client: Arc<Connection>, budget: Duration, routes: &[Route<S>], workers: &Workers<S>) {
    let mut request = Request::new(budget);
    match client.read(&mut request) {
        Ok(true) => {}
        Ok(false) => return,
        Err(error) => return client.refuse(&request, error),
    }
    match route(routes, &mut request) {
        Ok(handler) if request.path != "/health" => workers.offer(client, request, handler),
        Ok(handler) => client.respond(&request, workers.run(&request, handler)),
        Err(error) => client.respond(&request, Err(error)),
    }
}

fn route<S>(routes: &[Route<S>], request: &mut Request) -> Result<Handler<S>, Error> {
    let Some(&(method, _, handler)) = routes.iter().find(|route| route.1 == request.path) else {
        return Err(NOT_FOUND.because(Safe::from("no such path; try {}").fill(routes[0].1)));
    };
    if request.method == method || (request.method == "HEAD" && method == "GET") {
        return Ok(handler);
    }
    request.allowed = if method == "GET" { "GET, HEAD" } else { method };
    Err(METHOD_NOT_ALLOWED.because(Safe::from("use {}").fill(method)))
}
