//! All that one submission's checks depend on, and one try at them in this process.

use crate::outcome::{CheckOutcome, NotPassed::Trouble};
use crate::packet::{Packet, checks::Check, checks::Method};
use crate::probes::trial::{Footnotes, Kept, Trial};
use crate::probes::{logged_call::Lookup, steps};
use crate::submission::{Submission, hand_in::HandIn};
use crate::{process, random::Random, result::IssuedCall, text::safe};
use std::{path::Path, path::PathBuf, sync::Arc, sync::Mutex};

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
            packet_copy: &packet_copy(&self.submission.site.run_folder, check),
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

/// Scripts run in a read-only copy of the packet: one for hidden checks, and one for the others. They
/// lie in the run's own scratch `folder`, of which a sandboxed submission sees nothing.
pub fn copy_packet(packet: &Packet, folder: &Path) -> Result<(), String> {
    for check in &packet.checks.list {
        let copy = packet_copy(folder, check);
        if check.in_steps("script", "run").is_empty() || copy.exists() {
            continue;
        }
        let unwritable = |cause| format!("cannot write {}: {cause}", copy.display());
        for file in packet.files.for_scripts(check.is_hidden) {
            file.write_into(&copy).map_err(unwritable)?;
        }
        // Whatever our umask, since a script may run as another user.
        if process::ask(r#"chmod -R a=rX "$0" && echo sealed"#, &copy) != "sealed" {
            return Err(format!("cannot make {} read-only", copy.display()));
        }
    }
    Ok(())
}

fn packet_copy(folder: &Path, check: &Check) -> PathBuf {
    let part = if check.is_hidden { "whole" } else { "open" };
    folder.join(format!("{part}-packet"))
}
