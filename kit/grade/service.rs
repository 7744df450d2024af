//! A submission that is a server: starting it, asking it, and stopping it.

use super::model::Model;
use super::ports::{self, Claim};
use super::trial::{Env, START_TIME, Trial};
use crate::checks::{Outcome, Stop};
use crate::endpoint::stub::Play;
use crate::process::{Output, Process, wait_until};
use crate::text::{clip, mentions};
use crate::wire::{Call, Message};
use serde_json::Value;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

pub const IN_USE_SIGNS: [&str; 3] = ["already in use", "addrinuse", "address in use"];
/// For a process that has just dropped a request to be seen dead.
const DYING_TIME: Duration = Duration::from_millis(500);

const TIME_WAIT: Duration = Duration::from_secs(70);
const AFTERMATH: Duration = Duration::from_millis(500);

/// The port that a submission is told, and the default one in case it takes that.
pub struct Berth {
    given: Claim,
    default: Option<Claim>,
}

impl Berth {
    pub fn claim(trial: &Trial) -> std::io::Result<Berth> {
        let may_ignore_port = !trial.job.honours_port.load(SeqCst);
        let default = may_ignore_port.then(|| ports::claim(trial.job.packet.default_port));
        Ok(Berth {
            given: ports::claim_free()?,
            default: default.transpose()?,
        })
    }

    pub fn ports(&self) -> Vec<u16> {
        self.default
            .iter()
            .chain([&self.given])
            .map(|claim| claim.port)
            .collect()
    }

    pub fn spawn(&self, trial: &Trial, env: &Env) -> std::io::Result<Process> {
        let mut env = env.clone();
        env.push(("PORT".into(), self.given.port.to_string()));
        trial.spawn(&trial.job.run, &env)
    }

    /// Waits until `process` listens, or ends, or has had its time.
    pub fn watch(&self, process: &mut Process) -> Option<SocketAddr> {
        let (ports, mut found) = (self.ports(), None);
        let mut last_look = (None, Instant::now());
        process.wait_for(START_TIME, |process| {
            // A look is costly, so it waits for a change in the count of sockets, or for a while.
            let counts = Some(ports::socket_counts());
            if counts != last_look.0 || last_look.1.elapsed() > Duration::from_millis(400) {
                last_look = (counts, Instant::now());
                found = ports::listening(process, |port| ports.contains(&port))
                    .first()
                    .copied();
            }
            // A launcher that exits 0 may have left a server starting in the background.
            found.is_some() || process.status().is_some_and(|status| !status.success())
        });
        found
    }
}

pub struct Service<'t> {
    pub process: Process,
    pub address: SocketAddr,
    pub model: Model,
    trial: &'t Trial<'t>,
    env: Env,
    berth: Berth,
}

impl<'t> Service<'t> {
    pub fn start(trial: &'t Trial, model: Model, env: Env) -> Result<Service<'t>, Stop> {
        let mut berth = Berth::claim(trial)?;
        let (process, address) = boot(trial, &berth, &env)?;
        if address.port() == berth.given.port {
            trial.job.honours_port.store(true, SeqCst);
            berth.default = None;
        }
        Ok(Service {
            process,
            address,
            model,
            trial,
            env,
            berth,
        })
    }

    /// Sends `call` while the endpoint does `plays`. A server that an earlier call killed is
    /// started again, so that one crash hides no other path.
    pub fn ask(&mut self, call: &Call, plays: &[Play]) -> Result<Exchange, Stop> {
        if self.is_dead() {
            let (process, address) = boot(self.trial, &self.berth, &self.env)?;
            self.address = address;
            self.trial
                .finish(std::mem::replace(&mut self.process, process))?;
        }
        let endpoint = self.model.play(plays);
        let mut exchange = self.send(call);
        exchange.sent += &format!("\nwhile {endpoint}");
        if let Err(cause) = &mut exchange.reply
            && wait_until(DYING_TIME, || self.is_dead())
        {
            *cause += &format!("; the process is gone: {}", self.process.output().summary());
        }
        Ok(exchange)
    }

    pub fn send(&self, call: &Call) -> Exchange {
        let start = Instant::now();
        let reply = call.send(self.address);
        let chunked = call
            .chunked
            .then(|| "Transfer-Encoding: chunked".to_owned());
        let fields = call
            .fields
            .iter()
            .cloned()
            .chain(chunked)
            .map(|field| format!("\n{field}"));
        let sent = format!("{} {} {}", call.method, call.target, clip(&call.body, 200));
        Exchange {
            sent: sent.trim_end().to_owned() + &String::from_iter(fields),
            reply,
            took: start.elapsed(),
        }
    }

    pub fn addresses(&self) -> Vec<SocketAddr> {
        ports::listening(&self.process, |_| true)
    }

    pub fn is_dead(&mut self) -> bool {
        self.process.has_ended() && self.addresses().is_empty()
    }

    /// Lets the trial search what the running service has said so far.
    pub fn show_output(&mut self) {
        self.trial.keep(self.process.output());
    }

    /// First gives it a moment for what it does after a reply, such as logging it.
    pub fn stop(self) -> Result<Output, Stop> {
        std::thread::sleep(AFTERMATH);
        self.trial.finish(self.process)
    }
}

/// A fixed port can stay closed for a minute after the check before, with nobody listening on it.
fn boot(trial: &Trial, berth: &Berth, env: &Env) -> Result<(Process, SocketAddr), Stop> {
    let start = Instant::now();
    loop {
        let booted = boot_once(trial, berth, env);
        let is_in_use =
            matches!(&booted, Err(Stop::Trouble(cause)) if mentions(cause, &IN_USE_SIGNS));
        if !is_in_use
            || start.elapsed() > TIME_WAIT
            || berth.ports().into_iter().any(ports::has_listener)
        {
            return booted;
        }
        std::thread::sleep(Duration::from_secs(1));
    }
}

fn boot_once(trial: &Trial, berth: &Berth, env: &Env) -> Result<(Process, SocketAddr), Stop> {
    let mut process = berth.spawn(trial, env)?;
    if let Some(mut address) = berth.watch(&mut process) {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        return Ok((process, address));
    }
    let elsewhere = ports::listening(&process, |_| true);
    // Read before the stop, whose own stack trace would only mislead.
    let before = process.output();
    let stopped = trial.finish(process)?;
    let output = if before.status.is_some() {
        stopped
    } else {
        before
    };
    let (summary, default_port) = (output.summary(), trial.job.packet.default_port);
    Err(match elsewhere.first() {
        Some(other) => Stop::Dead(format!(
            "it listens on {other}, not on $PORT or {default_port}"
        )),
        None if mentions(&output.text(), &IN_USE_SIGNS) => Stop::Trouble(format!(
            "another program has its port; free the port or use the sandbox: {summary}"
        )),
        None if mentions(
            &summary,
            &[
                "no module named",
                "cannot find module",
                "cannot find package",
            ],
        ) =>
        {
            Stop::Dead(format!(
                "it lacks a package, which requirements.txt, package.json or build.sh would install: {summary}"
            ))
        }
        None => Stop::Dead(format!(
            "it did not listen on $PORT within {} s: {summary}",
            START_TIME.as_secs()
        )),
    })
}

/// One request, and what came of it.
pub struct Exchange {
    pub sent: String,
    pub reply: Result<Message, String>,
    pub took: Duration,
}

impl Exchange {
    /// Zero when no answer came.
    pub fn status(&self) -> u16 {
        self.reply.as_ref().map_or(0, Message::status)
    }

    pub fn json(&self) -> Value {
        self.reply.as_ref().map(Message::json).unwrap_or_default()
    }

    /// The reply's `text` field.
    pub fn text(&self) -> String {
        self.json()["text"].as_str().unwrap_or_default().to_owned()
    }

    /// What a caller would take for a success.
    pub fn is_success(&self) -> bool {
        self.json()["ok"]
            .as_bool()
            .unwrap_or(self.status() / 100 == 2 && self.json()["error"].is_null())
    }

    pub fn received(&self) -> String {
        match &self.reply {
            Ok(reply) => format!("{} {}", reply.status(), clip(reply.text().trim(), 300)),
            Err(cause) => cause.clone(),
        }
    }

    pub fn expect(&self, holds: bool, expected: &str) -> Outcome {
        crate::checks::expect(holds, &self.sent, expected, &self.received())
    }
}
