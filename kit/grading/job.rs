//! One submission's checks: which run when, and where.

use super::tries::{Conditions, Try};
use super::{machine, packet_copies, worker};
use crate::outcome::{CheckOutcome, NotPassed};
use crate::packet::checks::{Check, Method, Needs};
use crate::packet::rules::Rules;
use crate::probes::exercise::Kind;
use crate::probes::trial::{Footnotes, Trial};
use crate::probes::{kept::Kept, logged_call::Lookup, steps};
use crate::result::IssuedCall;
use crate::submission::{BuildReport, Doubt, Submission, work_dir::WorkDir};
use crate::{parallel, random::Random, text::safe};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// All that a check depends on.
pub struct Job<'a> {
    pub rules: &'a Rules,
    /// The folder that `packet_copies::write` has filled.
    pub packet_copies: PathBuf,
    pub seed: u64,
    pub submission: Arc<Submission>,
    /// The check that reads `--access-log` runs nothing, so no sandbox is given this.
    pub lookup: Option<Lookup<'a>>,
    /// Of the checks that ran in this process, by name.
    pub footnotes: Mutex<HashMap<String, Footnotes>>,
}

impl Job<'_> {
    /// Runs the first check, and then the `wanted` ones on some threads.
    pub fn run_checks(
        &self,
        wanted: &[&Check],
        build: &BuildReport,
        conditions: &Conditions,
        threads: usize,
    ) -> Vec<CheckOutcome> {
        let first = build
            .outcome
            .clone()
            .and_then(|()| self.run_first(conditions));
        let first = first.map_err(|miss| self.with_doubt(miss, build.doubt.as_ref()));
        let copies = self
            .submission
            .runnable
            .as_ref()
            .map(|runnable| runnable.copies.most);
        let threads = threads.min(copies.unwrap_or(threads));
        // A shared server keeps its copy while a check with other variables needs one too.
        let may_share = first.is_ok() && copies != Some(1);
        let (sharing, apart): (Vec<&Check>, Vec<&Check>) =
            wanted.iter().partition(|check| check.shares && may_share);
        let mut groups = vec![sharing];
        groups.extend(apart.into_iter().map(|check| vec![check]));
        let outcomes = parallel::map(&groups, threads, |group| match group[..] {
            [] => Vec::new(),
            [check] => vec![self.run_after(&first, check, conditions)],
            _ => self.run_together(group, conditions),
        });
        let mut paired = Vec::from_iter(groups.concat().into_iter().zip(outcomes.concat()));
        paired.sort_by_key(|(check, _)| wanted.iter().position(|other| other.name == check.name));
        paired.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Runs checks in this process, one after another. A server is left to the next one only if it
    /// still passes the first check, so that a failure cannot spoil what follows.
    pub fn run_here(&self, checks: &[&Check]) -> Vec<Try> {
        let kept = Kept::default();
        let kept = (checks.len() > 1).then_some(&kept);
        let mut outcomes = Vec::new();
        for check in checks {
            let still_works = |kept| {
                let random = Random::named(self.seed, &format!("before {}", check.name));
                self.try_once(self.rules.checks.first(), random, Some(kept))
                    .outcome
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

    fn try_once(&self, check: &Check, random: Random, kept: Option<&Kept>) -> Try {
        let footnotes = Mutex::default();
        let depends_on_time = AtomicBool::new(false);
        let trial = Trial {
            submission: &self.submission,
            exercise: self.rules.checks.exercise_of(check),
            packet_copy: &packet_copies::path(&self.packet_copies, check),
            variables: &check.variables,
            lookup: self.lookup.as_ref(),
            seed: self.seed,
            random,
            kept,
            depends_on_time: &depends_on_time,
            footnotes: &footnotes,
        };
        let outcome = match &check.method {
            Method::Steps(steps) => steps::run(&trial, steps),
            Method::Probe(probe, arguments) => (probe.run)(&trial, arguments),
        };
        let footnotes = footnotes.into_inner().expect("no panic");
        let mut by_check = self.footnotes.lock().expect("no panic");
        by_check.insert(check.name.clone(), footnotes);
        match self.submission.site.mishaps.first() {
            Some(cause) => Try::trouble(cause),
            None => Try {
                outcome,
                depends_on_time: depends_on_time.load(SeqCst),
            },
        }
    }

    /// A miss on a shared server stands only as a finding. Any other gets a server of its own.
    fn run_together(&self, checks: &[&Check], conditions: &Conditions) -> Vec<CheckOutcome> {
        let start = Instant::now();
        let mut tries = machine::beside_others(|| self.dispatch(checks)).unwrap_or_default();
        if conditions.watch.stopped().is_some()
            || conditions.machine.shortage_since(start).is_some()
        {
            tries.clear();
        }
        let mut outcomes = Vec::new();
        for (index, check) in checks.iter().enumerate() {
            outcomes.push(match tries.get(index).map(|made| made.outcome.clone()) {
                Some(outcome @ (Ok(()) | Err(NotPassed::Review(_)))) => outcome,
                Some(outcome @ Err(NotPassed::Fail(_))) if !self.rules.is_scored(check) => outcome,
                _ => self.run(check, conditions),
            });
        }
        outcomes
    }

    /// A server that answers was started rightly, whatever it answers. Of a command we cannot tell.
    fn with_doubt(&self, miss: NotPassed, doubt: Option<&Doubt>) -> NotPassed {
        let is_server = self.rules.checks.exercise.kind == Kind::Server;
        match (doubt, &miss) {
            (None, _) | (_, NotPassed::Trouble(_)) => miss,
            (Some(doubt), NotPassed::Fail(_) | NotPassed::Blocked(_))
                if is_server && doubt.is_about_starting() =>
            {
                miss
            }
            (Some(doubt), _) => doubt.explain(&miss),
        }
    }

    fn run_first(&self, conditions: &Conditions) -> CheckOutcome {
        let outcome = self.run(self.rules.checks.first(), conditions);
        if matches!(outcome, Err(ref miss) if !matches!(miss, NotPassed::Trouble(_))) {
            WorkDir::new(&self.submission)?.can_start_anything()?;
        }
        outcome
    }

    fn run_after(
        &self,
        first: &CheckOutcome,
        check: &Check,
        conditions: &Conditions,
    ) -> CheckOutcome {
        if check.is_first {
            return first.clone();
        }
        let Some(obstacle) = obstacle(first, check.needs) else {
            return self.run(check, conditions);
        };
        if check.runs_nothing() {
            // The files can still prove a failure, but to pass would count for a dead program.
            self.run(check, conditions)?;
        } else if check.is_for_a_person() && check.needs == Needs::Working {
            return Err(NotPassed::Review(format!(
                "Not measured: {}",
                obstacle.reason()
            )));
        }
        Err(obstacle.blocking())
    }

    fn run(&self, check: &Check, conditions: &Conditions) -> CheckOutcome {
        if check.runs_nothing() {
            return self.run_here(&[check]).remove(0).outcome;
        }
        let is_scored = check.is_first || self.rules.is_scored(check);
        conditions.settle(is_scored, || match self.dispatch(&[check]) {
            Ok(mut tries) => tries.remove(0),
            Err(cause) => Try::trouble(cause),
        })
    }

    fn dispatch(&self, checks: &[&Check]) -> Result<Vec<Try>, String> {
        if self.submission.site.sandbox.enabled {
            worker::run_in_sandbox(self, checks)
        } else {
            Ok(self.run_here(checks))
        }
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
