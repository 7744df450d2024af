//! A blocking listener in front of a fixed number of threads.

use super::{Route, connection::Connection, socket::Socket, stages::Stages};
use crate::env::{milliseconds, number, setting};
use crate::log;
use serde_json::json;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::sync::mpsc;
use std::thread::{self, Scope};
use std::{convert::Infallible, io, panic, time::Duration};

/// Enough that 200 silent clients delay another's head by less than a tenth of a second.
const READERS: usize = 16;
/// Lets descriptors come free after a failed `accept`.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Checked settings for a server that has bound nothing yet.
pub struct Server {
    address: SocketAddr,
    workers: usize,
    budget: Duration,
}

impl Server {
    /// Reads `HOST`, `PORT`, `WORKERS` and `REQUEST_BUDGET_MS`.
    pub fn from_env(default_port: u16, default_budget_ms: u64) -> Result<Server, String> {
        let host = host()?;
        let port = number("PORT", default_port.into(), 0..=65_535)?;
        Ok(Server {
            address: SocketAddr::new(host, port as u16),
            budget: milliseconds("REQUEST_BUDGET_MS", default_budget_ms)?,
            workers: number("WORKERS", 16, 1..=1024)? as usize,
        })
    }

    /// Binds and serves for ever. Returns only when it cannot bind, or cannot start its threads.
    ///
    /// The handler of `/health` is run ahead of the queue, so it should not wait on anything.
    pub fn run<S: Sync>(self, state: &S, routes: &[Route<S>]) -> Result<Infallible, String> {
        let (listener, address) = bind(self.address).map_err(|cause| {
            format!("cannot bind {}: {cause}; change PORT or HOST", self.address)
        })?;
        panic::set_hook(Box::new(log_panic));
        let stages = Stages::new(state, routes, self.workers, self.budget);
        thread::scope(|scope| {
            if let Err(cause) = self.start_threads(scope, &stages) {
                stages.close();
                return Err(format!("cannot start a thread: {cause}; lower WORKERS"));
            }
            log("listening", json!({"addr": address.to_string()}));
            loop {
                self.accept(&listener, &stages);
            }
        })
    }

    fn start_threads<'scope, S: Sync>(
        &self,
        scope: &'scope Scope<'scope, '_>,
        stages: &'scope Stages<S>,
    ) -> io::Result<()> {
        start_thread(scope, || stages.run_lingering())?;
        for _ in 0..READERS {
            start_thread(scope, || stages.run_reader())?;
        }
        for _ in 0..self.workers {
            start_thread(scope, || stages.run_worker())?;
        }
        Ok(())
    }

    fn accept<S>(&self, listener: &TcpListener, stages: &Stages<S>) {
        let accepted = listener.accept();
        match accepted.and_then(|(stream, _)| Socket::new(stream)) {
            Ok(socket) => stages.admit(Connection::new(socket, self.budget)),
            Err(cause) => {
                log("accept_failed", json!({"cause": cause.to_string()}));
                thread::sleep(ACCEPT_PAUSE);
            }
        }
    }
}

/// Returns once the thread runs. One that was still setting itself up while later ones took the
/// last of the memory would abort the process, with no word of why.
fn start_thread<'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() + Send + 'scope,
) -> io::Result<()> {
    let (starting, started) = mpsc::channel::<()>();
    thread::Builder::new().spawn_scoped(scope, move || {
        drop(starting);
        work();
    })?;
    // Nothing is ever sent: the wait ends when the thread drops its end.
    let _ = started.recv();
    Ok(())
}

fn host() -> Result<IpAddr, String> {
    match setting("HOST")?.as_deref() {
        None | Some("localhost") => Ok(Ipv4Addr::LOCALHOST.into()),
        Some(host) => host
            .parse()
            .map_err(|_| "HOST must be an IP address, such as 127.0.0.1".into()),
    }
}

/// The address comes back with the port that the system chose, if it was 0.
fn bind(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address)?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

/// A panic's message may quote the text that caused it. Its place cannot.
fn log_panic(info: &panic::PanicHookInfo) {
    let place = info.location().map(ToString::to_string);
    log("panic", json!({"at": place}));
}
