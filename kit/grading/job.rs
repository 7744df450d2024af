//! All that one submission's checks depend on, and one try at them in this process.

use crate::outcome::{CheckOutcome, NotPassed::Trouble};
use crate::packet::{Packet, checks::Check, checks::Method};
use crate::probes::trial::{Footnotes, Kept, Trial};
use crate::probes::{logged_call::Lookup, steps};
use crate::submission::{Submission, hand_in::HandIn};
use crate::{process, random::Random, result::IssuedCall, text::safe};
use std::{io, path::Path, path::PathBuf, sync::Arc, sync::Mutex};

pub struct Job<'a> {
    pub packet: &'a Packet,
    pub seed: u64,
    pub submission: Arc<Submission>,
    /// The check that reads `--access-log` runs nothing, so no sandbox is given this.
    pub lookup: Option<Lookup<'a>>,
}

/// One try at a check.
#[derive(Clone)]
pub struct Try<'c> {
    pub check: &'c Check,
    pub outcome: CheckOutcome,
    pub footnotes: Footnotes,
}

impl Job<'_> {
    /// Runs checks in this process, one after another. A server is left to the next one only if it
    /// still passes the first check, so that a failure cannot spoil what follows.
    pub fn run_here<'c>(&self, checks: &[&'c Check]) -> Vec<Try<'c>> {
        let kept = Kept::default();
        let kept = (checks.len() > 1).then_some(&kept);
        let mut tries = Vec::new();
        for check in checks {
            if let Some(kept) = kept.filter(|kept| kept.borrow().is_some()) {
                let random = Random::named(self.seed, &format!("before {}", check.name));
                let again = self.try_once(self.packet.checks.first(), random, Some(kept));
                if again.outcome.is_err() {
                    kept.take();
                }
            }
            // The values depend on the seed and the name alone, so `--only` repeats them, and to
            // add or move another check leaves them as they are.
            tries.push(self.try_once(check, Random::named(self.seed, &check.name), kept));
        }
        tries
    }

    /// The logged call that the hand-in gives as its own, if one of these checks looks for one.
    pub fn issued_call(&self, checks: &[&Check]) -> Option<IssuedCall> {
        let lookup = self.lookup.as_ref()?;
        let check = checks.iter().find(|check| check.reads_access_log())?;
        let Method::Probe(_, arguments) = &check.method else {
            return None;
        };
        let call = lookup.issued_call(&HandIn::of(&self.submission.site), arguments)?;
        Some(IssuedCall {
            request_id: safe(&call.request_id),
            candidate: call.candidate.as_deref().map(safe),
            check: check.name.clone(),
        })
    }

    fn try_once<'c>(&self, check: &'c Check, random: Random, kept: Option<&Kept>) -> Try<'c> {
        let footnotes = Mutex::default();
        let trial = Trial {
            submission: &self.submission,
            exercise: &check.exercise,
            packet_copy: &packet_copy(&self.submission.site.run_folder, check.is_hidden),
            variables: &check.variables,
            lookup: self.lookup.as_ref(),
            seed: self.seed,
            random,
            kept,
            footnotes: &footnotes,
        };
        let outcome = match &check.method {
            Method::Steps(steps) => steps::run(&trial, steps),
            Method::Probe(probe, arguments) => (probe.run)(&trial, arguments),
        };
        let mishap = self.submission.site.mishap.get().cloned();
        Try {
            check,
            outcome: mishap.map_or(outcome, |cause| Err(Trouble(cause))),
            footnotes: footnotes.into_inner().expect("no panic"),
        }
    }
}

impl<'c> Try<'c> {
    pub fn of(check: &'c Check, outcome: CheckOutcome) -> Try<'c> {
        Try {
            check,
            outcome,
            footnotes: Footnotes::default(),
        }
    }

    /// For checks that our own trouble kept from being tried.
    pub fn spoiled(checks: &[&'c Check], cause: &str) -> Vec<Try<'c>> {
        let spoiled = |check| Try::of(check, Err(Trouble(cause.into())));
        checks.iter().copied().map(spoiled).collect()
    }
}

/// Workers and scripts read the packet from read-only copies: a whole one, and one without what is
/// hidden. They lie in the run's scratch `folder`, of which a sandboxed submission sees nothing.
pub fn copy_packet(packet: &Packet, folder: &Path) -> io::Result<()> {
    for is_whole in [false, true] {
        for file in packet.files.for_scripts(is_whole) {
            file.write_into(&packet_copy(folder, is_whole))?;
        }
    }
    // Whatever our umask, since a script may run as another user.
    match process::ask(r#"chmod -R a=rX "$0"/*-packet && echo done"#, folder).as_str() {
        "done" => Ok(()),
        _ => Err(io::Error::other("it cannot be made read-only")),
    }
}

pub fn packet_copy(folder: &Path, is_whole: bool) -> PathBuf {
    let part = if is_whole { "whole" } else { "open" };
    folder.join(format!("{part}-packet"))
}
