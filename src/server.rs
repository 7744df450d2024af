//! A blocking listener in front of a fixed pool of workers.

use crate::connection::{Connection, Progress};
use crate::env::{MAX_MS, number, setting};
use crate::error::{BUSY, Error, INTERNAL, METHOD_NOT_ALLOWED, NOT_FOUND};
use crate::{Request, Response, log, pool::Pool};
use serde_json::json;
use std::net::{SocketAddr, TcpListener};
use std::panic::{self, AssertUnwindSafe};
use std::{convert::Infallible, thread, time::Duration};

/// With the default workers and their calls, this stays under macOS's 256 descriptors.
const MAX_QUEUED: usize = 200;
/// Refused clients that may finish sending. With the above, under Linux's 1,024 descriptors.
const MAX_LINGERING: usize = 700;
/// Lets descriptors come free after a failed `accept`.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// A method, a path and their handler. A path has one route, and `GET` serves `HEAD` too.
pub type Route<State> = (&'static str, &'static str, Handler<State>);
type Handler<State> = fn(&State, &Request) -> Result<Response, Error>;

/// Checked settings for a server that has bound nothing yet.
pub struct Server {
    address: SocketAddr,
    workers: usize,
    budget: Duration,
}

impl Server {
    /// Reads `HOST`, `PORT`, `WORKERS` and `REQUEST_BUDGET_MS`.
    pub fn from_env(default_port: u16, default_budget_ms: u64) -> Result<Server, String> {
        let host = setting("HOST")?.filter(|host| host != "localhost");
        let host = host.as_deref().unwrap_or("127.0.0.1").parse();
        let host = host.map_err(|_| "HOST must be an IP address, such as 127.0.0.1")?;
        let port = number("PORT", default_port.into(), 0..=65_535)?;
        let budget_ms = number("REQUEST_BUDGET_MS", default_budget_ms, 1..=MAX_MS)?;
        Ok(Server {
            address: SocketAddr::new(host, port as u16),
            workers: number("WORKERS", 16, 1..=1024)? as usize,
            budget: Duration::from_millis(budget_ms),
        })
    }

    /// Binds and serves for ever. Returns only when it cannot bind.
    pub fn run<S: Sync>(self, state: &S, routes: &[Route<S>]) -> Result<Infallible, String> {
        let address = self.address;
        let unbound = |error| format!("cannot bind {address}: {error}; change PORT or HOST");
        let listener = TcpListener::bind(address).map_err(unbound)?;
        let address = listener.local_addr().map_err(unbound)?;
        log("listening", json!({"addr": address.to_string()}));
        // A panic's message may quote the text that caused it. Its place cannot.
        panic::set_hook(Box::new(|info| {
            let place = info.location().map(ToString::to_string);
            log("panic", json!({"at": place}));
        }));

        let open = Pool::new(self.workers + MAX_QUEUED);
        let lingering = Pool::new(MAX_LINGERING);
        let refuse = |mut connection: Connection, response| {
            connection.respond(response);
            // With no place left it closes at once, which is all that remains to do.
            lingering.offer(connection);
        };
        let turn = |mut connection: Connection| {
            match connection.read_request() {
                Progress::Waiting => return Some(connection),
                Progress::Gone => {}
                Progress::Refused(error) => refuse(connection, error.into()),
                Progress::Ready => connection.respond(dispatch(state, routes, &connection.request)),
            }
            None
        };
        let admit = |connection| {
            if let Some(connection) = open.offer(connection) {
                let busy = BUSY.because("the queue is full; try again in a second");
                refuse(connection, Response::from(busy).with("Retry-After", "1"));
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| lingering.work(Connection::linger));
            for _ in 0..self.workers {
                scope.spawn(|| open.work(turn));
            }
            loop {
                let accepted = listener.accept().map(|(stream, _)| stream);
                match accepted.and_then(|stream| Connection::new(stream, self.budget)) {
                    Ok(connection) => admit(connection),
                    Err(error) => {
                        log("accept_failed", json!({"cause": error.to_string()}));
                        thread::sleep(ACCEPT_PAUSE);
                    }
                }
            }
        })
    }
}

fn dispatch<S>(state: &S, routes: &[Route<S>], request: &Request) -> Response {
    let sent = &request.message;
    let Some(&(method, _, handler)) = routes.iter().find(|route| route.1 == sent.path) else {
        let paths = Vec::from_iter(routes.iter().map(|route| route.1));
        let remedy = format!("use {}", paths.join(" or "));
        return NOT_FOUND.because(remedy).into();
    };
    let allowed = if method == "GET" { "GET, HEAD" } else { method };
    if !allowed.split(", ").any(|method| method == sent.method) {
        let error = METHOD_NOT_ALLOWED.because(format!("use {method}"));
        return Response::from(error).with("Allow", allowed);
    }
    panic::catch_unwind(AssertUnwindSafe(|| handler(state, request)))
        .unwrap_or_else(|_| Err(INTERNAL.because("the handler panicked; the log says where")))
        .unwrap_or_else(Response::from)
}
