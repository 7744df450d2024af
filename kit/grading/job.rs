//! One submission's checks: which run when, and where.

use super::{machine, worker};
use crate::outcome::{CheckOutcome, NotPassed};
use crate::packet::checks::{Check, Method, Needs};
use crate::packet::rules::Rules;
use crate::probes::exercise::Kind;
use crate::probes::trial::{Footnotes, Trial};
use crate::probes::{kept::Kept, logged_call::Lookup, steps};
use crate::result::IssuedCall;
use crate::submission::{Submission, blame};
use crate::{
    parallel,
    random::Random,
    text::{mentions, safe},
};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// In the evidence of a miss that a busy machine could have caused.
const TIME_SIGNS: [&str; 3] = ["within", "still running", " ms"];

/// All that a check depends on.
pub struct Job<'a> {
    pub rules: &'a Rules,
    pub seed: u64,
    pub submission: Arc<Submission>,
    /// The check that reads `--access-log` runs nothing, so no sandbox is given this.
    pub lookup: Option<Lookup<'a>>,
    /// Of the checks that ran in this process, by name.
    pub footnotes: Mutex<HashMap<String, Footnotes>>,
}

impl Job<'_> {
    /// Runs the first check, and then the `wanted` ones on some threads. `built` is an error when
    /// there is nothing to start.
    pub fn run_checks(
        &self,
        wanted: &[&Check],
        built: CheckOutcome,
        threads: usize,
    ) -> Vec<CheckOutcome> {
        let first = built.and_then(|()| self.run_first());
        let first = first.map_err(|miss| self.with_doubt(miss));
        let threads = if self.submission.learn_if_pinned() {
            1
        } else {
            threads
        };
        let (sharing, apart): (Vec<&Check>, Vec<&Check>) = wanted
            .iter()
            .partition(|check| check.shares && first.is_ok());
        let mut groups = vec![sharing];
        groups.extend(apart.into_iter().map(|check| vec![check]));
        let outcomes = parallel::map(&groups, threads, |group| match group[..] {
            [] => Vec::new(),
            [check] => vec![self.run_after(&first, check)],
            _ => self.run_together(group),
        });
        let mut paired = Vec::from_iter(groups.concat().into_iter().zip(outcomes.concat()));
        paired.sort_by_key(|(check, _)| wanted.iter().position(|other| other.name == check.name));
        paired.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Runs checks in this process, one after another. A server is left to the next one only if it
    /// still passes the first check, so that a failure cannot spoil what follows.
    pub fn run_here(&self, checks: &[&Check]) -> Vec<CheckOutcome> {
        let kept = Kept::default();
        let kept = (checks.len() > 1).then_some(&kept);
        let mut outcomes = Vec::new();
        for check in checks {
            let still_works = |kept| {
                let random = Random::named(self.seed, &format!("before {}", check.name));
                self.try_once(self.rules.checks.first(), random, Some(kept))
                    .is_ok()
            };
            if let Some(kept) = kept.filter(|kept| kept.has_server() && !still_works(*kept)) {
                kept.clear();
            }
            // The values depend on the seed and the name alone, so `--only` repeats them, and to
            // add or move another check leaves them as they are.
            outcomes.push(self.try_once(check, Random::named(self.seed, &check.name), kept));
        }
        outcomes
    }

    /// The logged call that the hand-in gives as its own, if one of these checks looks for one.
    pub fn issued_call(&self, checks: &[&Check]) -> Option<IssuedCall> {
        let lookup = self.lookup.as_ref()?;
        let check = checks.iter().find(|check| check.reads_access_log())?;
        let Method::Probe(_, arguments) = &check.method else {
            return None;
        };
        let call = lookup.issued_call(&self.submission.hand_in(), arguments)?;
        let candidate = call
            .details
            .as_ref()
            .and_then(|call| call.candidate.as_deref());
        Some(IssuedCall {
            request_id: safe(&call.request_id),
            candidate: candidate.map(safe),
            check: check.name.clone(),
        })
    }

    fn try_once(&self, check: &Check, random: Random, kept: Option<&Kept>) -> CheckOutcome {
        let footnotes = Mutex::default();
        let trial = Trial {
            submission: &self.submission,
            exercise: &self.rules.checks.exercise,
            variables: &check.variables,
            lookup: self.lookup.as_ref(),
            random,
            kept,
            footnotes: &footnotes,
        };
        let outcome = match &check.method {
            Method::Steps(steps) => steps::run(&trial, steps),
            Method::Probe(probe, arguments) => (probe.run)(&trial, arguments),
        };
        let footnotes = footnotes.into_inner().expect("no panic");
        let mut by_check = self.footnotes.lock().expect("no panic");
        by_check.insert(check.name.clone(), footnotes);
        match self.submission.mishaps.first() {
            Some(cause) => Err(NotPassed::Trouble(cause)),
            None => outcome,
        }
    }

    /// A miss on a shared server stands only as a finding. Any other gets a server of its own.
    fn run_together(&self, checks: &[&Check]) -> Vec<CheckOutcome> {
        let outcomes = machine::beside_others(|| self.dispatch(checks)).unwrap_or_default();
        let settle = |(index, check): (usize, &&Check)| match outcomes.get(index) {
            Some(outcome @ (Ok(()) | Err(NotPassed::Review(_)))) => outcome.clone(),
            Some(outcome @ Err(NotPassed::Fail(_))) if !self.rules.is_scored(check) => {
                outcome.clone()
            }
            _ => self.run(check),
        };
        checks.iter().enumerate().map(settle).collect()
    }

    /// A server that answers was started rightly, whatever it answers. Of a command we cannot tell.
    fn with_doubt(&self, miss: NotPassed) -> NotPassed {
        let is_server = self.rules.checks.exercise.kind == Kind::Server;
        match (&self.submission.doubt, &miss) {
            (None, _) | (_, NotPassed::Trouble(_)) => miss,
            (Some(doubt), NotPassed::Fail(_) | NotPassed::Blocked(_))
                if is_server && doubt.is_about_starting() =>
            {
                miss
            }
            (Some(doubt), _) => doubt.explain(&miss),
        }
    }

    fn run_first(&self) -> CheckOutcome {
        if self.submission.sandbox.enabled {
            worker::write_job(self)?;
        }
        let first = self.rules.checks.first();
        match self.run(first) {
            // Everything hangs on this one, so a miss that proves nothing gets a second try.
            Err(NotPassed::Blocked(_)) => self.run(first),
            outcome => outcome,
        }
    }

    fn run_after(&self, first: &CheckOutcome, check: &Check) -> CheckOutcome {
        if check.is_first {
            return first.clone();
        }
        let Some(obstacle) = obstacle(first, check.needs) else {
            return self.run(check);
        };
        if check.runs_nothing() {
            // The files can still prove a failure, but to pass would count for a dead program.
            self.run(check)?;
        } else if check.is_for_a_person() && check.needs == Needs::Working {
            return Err(NotPassed::Review(format!(
                "Not measured: {}",
                obstacle.reason()
            )));
        }
        Err(obstacle.blocking())
    }

    /// A miss counts only if neither our load nor this machine can have caused it.
    fn run(&self, check: &Check) -> CheckOutcome {
        let mut outcome = machine::beside_others(|| self.attempt(check));
        if self.rules.is_scored(check)
            && miss_of(&outcome).is_some_and(|said| mentions(&said, &TIME_SIGNS))
        {
            outcome = machine::alone(|| self.attempt(check));
        }
        if let Some(said) = miss_of(&outcome).filter(|_| !check.runs_nothing()) {
            machine::is_fit(&self.submission.scratch).map_err(NotPassed::Trouble)?;
            if let Some(trouble) = blame::trouble_in(&said) {
                return Err(NotPassed::Trouble(format!("{trouble}: {said}")));
            }
        }
        outcome
    }

    fn attempt(&self, check: &Check) -> CheckOutcome {
        self.dispatch(&[check])?.remove(0)
    }

    fn dispatch(&self, checks: &[&Check]) -> Result<Vec<CheckOutcome>, NotPassed> {
        if self.submission.sandbox.enabled && !checks[0].runs_nothing() {
            worker::run_in_sandbox(self, checks)
        } else {
            Ok(self.run_here(checks))
        }
    }
}

/// The evidence, if the outcome would cost the candidate something.
fn miss_of(outcome: &CheckOutcome) -> Option<String> {
    match outcome {
        Ok(()) | Err(NotPassed::Review(_) | NotPassed::Trouble(_)) => None,
        Err(NotPassed::Fail(proof)) => Some(format!(
            "expected {}\nreceived {}",
            proof.expected, proof.received
        )),
        Err(NotPassed::Blocked(reason) | NotPassed::Dead(reason)) => Some(reason.clone()),
    }
}

/// How the first check ended, if that is not good enough for one with these needs.
fn obstacle(first: &CheckOutcome, needs: Needs) -> Option<&NotPassed> {
    match (first, needs) {
        (Ok(()), _) | (_, Needs::Nothing) => None,
        (Err(NotPassed::Fail(_) | NotPassed::Blocked(_)), Needs::Started) => None,
        (Err(obstacle), _) => Some(obstacle),
    }
}
