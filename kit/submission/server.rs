//! A submission that is a server: starting it, and learning where it listens.

use super::Submission;
use super::ports::{self, Claim};
use super::work_dir::{Env, START_TIME, WorkDir};
use crate::outcome::NotPassed;
use crate::process::{Process, wait_until};
use crate::text::joined;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::{Duration, Instant};
use std::{io, sync::atomic::Ordering::SeqCst};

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
    pub fn start(&self, copy: &WorkDir, env: &Env) -> io::Result<(Process, Option<SocketAddr>)> {
        let mut env = env.clone();
        env.push(("PORT".into(), self.given.port.to_string()));
        let _turn = copy.turn_to_start()?;
        let mut process = copy.spawn(&copy.runnable().run, &env)?;
        let (numbers, mut found) = (self.numbers(), None);
        let mut last_look = (None, Instant::now());
        process.wait_for(START_TIME, |process| {
            // A look is costly, so it waits for a change in the count of sockets, or for a while.
            let counts = Some(ports::socket_counts());
            if counts != last_look.0 || last_look.1.elapsed() > Duration::from_millis(400) {
                last_look = (counts, Instant::now());
                let addresses = ports::listening(process, |port| numbers.contains(&port));
                found = addresses.first().copied();
            }
            // A launcher that exits 0 may have left a server starting in the background.
            found.is_some() || process.status().is_some_and(|status| !status.success())
        });
        Ok((process, found))
    }

    /// A start that failed proves nothing while we cannot bind its port either. A fixed port can
    /// stay closed for a minute after the check before, with nobody listening on it.
    fn boot(&self, copy: &mut WorkDir, env: &Env) -> Result<(Process, SocketAddr), NotPassed> {
        let is_closed = |&port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_err();
        let closed = self.numbers().into_iter().find(is_closed);
        let (miss, port) = match (self.boot_once(copy, env), closed) {
            (Err(miss), Some(port)) => (miss, port),
            (booted, _) => return booted,
        };
        if !ports::has_listener(port) && wait_until(TIME_WAIT, || !is_closed(&port)) {
            return self.boot_once(copy, env);
        }
        Err(NotPassed::Trouble(format!(
            "another program has the port {port}, which it may need; free the port or use the sandbox: {}",
            miss.reason()
        )))
    }

    fn boot_once(&self, copy: &mut WorkDir, env: &Env) -> Result<(Process, SocketAddr), NotPassed> {
        let (mut process, address) = self.start(copy, env)?;
        if let Some(address) = address {
            return Ok((process, address));
        }
        let elsewhere = ports::listening(&process, |_| true);
        // Read before the stop, whose own stack trace would only mislead.
        let mut output = process.output();
        let stopped = copy.finish(process);
        if output.status.is_some() {
            output = stopped;
        }
        Err(NotPassed::Dead(match (elsewhere.first(), &self.default) {
            (Some(other), Some(Claim { port, .. })) => {
                format!("it listens on {other}, not on $PORT or {port}")
            }
            (Some(other), None) => format!("it listens on {other}, not on $PORT"),
            (None, _) => format!(
                "it did not listen on $PORT within {} s: {}\nIt was started with {} set, \
                and with no network. Only the build has one, so packages must be installed there.",
                START_TIME.as_secs(),
                output.summary(),
                variable_names(env)
            ),
        }))
    }
}

pub struct RunningServer {
    pub process: Process,
    pub address: SocketAddr,
    _ports: ServerPorts,
}

impl RunningServer {
    pub fn start(
        copy: &mut WorkDir,
        default_port: Option<u16>,
        env: &Env,
    ) -> Result<Self, NotPassed> {
        let mut ports = ServerPorts::claim(&copy.submission, default_port)?;
        let (process, mut address) = ports.boot(copy, env)?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        if address.port() == ports.given.port {
            copy.submission.honours_port.store(true, SeqCst);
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
    joined(names.chain(["PORT"]), ", ")
}
