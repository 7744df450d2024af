//! A submission that is a server: starting it, and learning where it listens.

use super::Submission;
use super::ports::{self, Claim};
use super::work_dir::{Env, START_TIME, WorkDir};
use crate::outcome::NotPassed;
use crate::process::{Process, wait_until};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// How long the system may keep a port closed after its last connection.
const TIME_WAIT: Duration = Duration::from_secs(70);

/// The port that a submission is told, and the default one in case it takes that.
pub struct ServerPorts {
    given: Claim,
    default: Option<Claim>,
}

impl ServerPorts {
    pub fn claim(submission: &Submission, default_port: Option<u16>) -> io::Result<ServerPorts> {
        let may_ignore_port = !submission.honours_port.load(SeqCst);
        let default = default_port.filter(|_| may_ignore_port).map(ports::claim);
        Ok(ServerPorts {
            given: ports::claim_free()?,
            default: default.transpose()?,
        })
    }

    pub fn numbers(&self) -> Vec<u16> {
        let claims = self.default.iter().chain([&self.given]);
        claims.map(|claim| claim.port).collect()
    }

    /// Starts the submission, and waits until it listens, or ends, or has had its time.
    pub fn start(
        &self,
        work_dir: &WorkDir,
        env: &Env,
    ) -> io::Result<(Process, Option<SocketAddr>)> {
        let mut env = env.clone();
        env.push(("PORT".into(), self.given.port.to_string()));
        let _turn = work_dir.turn_to_start()?;
        let mut process = work_dir.spawn(&work_dir.runnable().run, &env)?;
        let address = self.watch(&mut process);
        Ok((process, address))
    }

    fn watch(&self, process: &mut Process) -> Option<SocketAddr> {
        let (numbers, mut found) = (self.numbers(), None);
        let mut last_look = (None, Instant::now());
        process.wait_for(START_TIME, |process| {
            // A look is costly, so it waits for a change in the count of sockets, or for a while.
            let counts = Some(ports::socket_counts());
            if counts != last_look.0 || last_look.1.elapsed() > Duration::from_millis(400) {
                last_look = (counts, Instant::now());
                found = ports::listening(process, |port| numbers.contains(&port))
                    .first()
                    .copied();
            }
            // A launcher that exits 0 may have left a server starting in the background.
            found.is_some() || process.status().is_some_and(|status| !status.success())
        });
        found
    }
}

pub struct RunningServer {
    pub process: Process,
    pub address: SocketAddr,
    _ports: ServerPorts,
}

impl RunningServer {
    pub fn start(
        work_dir: &mut WorkDir,
        default_port: Option<u16>,
        env: &Env,
    ) -> Result<RunningServer, NotPassed> {
        let mut ports = ServerPorts::claim(&work_dir.submission, default_port)?;
        let (process, address) = boot(work_dir, &ports, env)?;
        if address.port() == ports.given.port {
            work_dir.submission.honours_port.store(true, SeqCst);
            ports.default = None;
        }
        Ok(RunningServer {
            process,
            address,
            _ports: ports,
        })
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        ports::listening(&self.process, |_| true)
    }

    pub fn is_dead(&mut self) -> bool {
        self.process.has_ended() && self.addresses().is_empty()
    }
}

/// Those that a server is started with, for a person.
pub fn variable_names(env: &Env) -> String {
    let names = env.iter().map(|variable| variable.0.as_str());
    Vec::from_iter(names.chain(["PORT"])).join(", ")
}

/// A start that failed proves nothing while we cannot bind its port either. A fixed port can stay
/// closed for a minute after the check before, with nobody listening on it.
fn boot(
    work_dir: &mut WorkDir,
    ports: &ServerPorts,
    env: &Env,
) -> Result<(Process, SocketAddr), NotPassed> {
    let is_closed = |&port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_err();
    let closed = ports.numbers().into_iter().find(is_closed);
    let (miss, port) = match (boot_once(work_dir, ports, env), closed) {
        (Err(miss), Some(port)) => (miss, port),
        (booted, _) => return booted,
    };
    if !ports::has_listener(port) && wait_until(TIME_WAIT, || !is_closed(&port)) {
        return boot_once(work_dir, ports, env);
    }
    Err(NotPassed::Trouble(format!(
        "another program has the port {port}, which it may need; free the port or use the sandbox: {}",
        miss.reason()
    )))
}

fn boot_once(
    work_dir: &mut WorkDir,
    ports: &ServerPorts,
    env: &Env,
) -> Result<(Process, SocketAddr), NotPassed> {
    let (mut process, address) = ports.start(work_dir, env)?;
    if let Some(mut address) = address {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        return Ok((process, address));
    }
    let elsewhere = ports::listening(&process, |_| true);
    // Read before the stop, whose own stack trace would only mislead.
    let before = process.output();
    let stopped = work_dir.finish(process);
    let output = if before.status.is_some() {
        stopped
    } else {
        before
    };
    let names = variable_names(env);
    let summary = format!(
        "{}\nIt was started with {} set, and with no network. Only the build has one, so packages must be installed there.",
        output.summary(),
        names
    );
    if let Some(other) = elsewhere.first() {
        let or_default = ports
            .default
            .as_ref()
            .map(|claim| format!(" or {}", claim.port));
        return Err(NotPassed::Dead(format!(
            "it listens on {other}, not on $PORT{}",
            or_default.unwrap_or_default()
        )));
    }
    let seconds = START_TIME.as_secs();
    Err(NotPassed::Dead(format!(
        "it did not listen on $PORT within {seconds} s: {summary}"
    )))
}
