//! Which of a submission's checks run when, and when a miss counts: only if neither our load nor
//! this machine can have caused it.

use super::job::{Job, Try};
use super::machine::{self, Machine};
use super::worker;
use crate::outcome::CheckOutcome;
use crate::outcome::NotPassed::{Blocked, Dead, Fail, Review, Trouble};
use crate::packet::checks::{Check, Needs};
use crate::submission::{Doubt, sandbox::Watch, work_dir::WorkDir};
use crate::{parallel, probes::exercise::Kind};
use std::time::Instant;

pub struct Schedule<'a> {
    pub job: &'a Job<'a>,
    pub machine: &'a Machine,
    pub watch: &'a Watch,
}

impl<'a> Schedule<'a> {
    /// Runs the first check, and then the `wanted` ones on some threads. Keeps their order.
    pub fn run_all(&self, wanted: &[&'a Check], threads: usize) -> Vec<Try<'a>> {
        let first = self.run_first();
        let built = self.job.submission.runnable.as_ref();
        let copies = built.map_or(usize::MAX, |built| built.max_copies);
        // A shared server keeps its copy while a check with other variables needs one too.
        let may_share = first.is_ok() && copies > 1;
        let (sharing, apart): (Vec<&Check>, Vec<&Check>) =
            wanted.iter().partition(|check| check.shares && may_share);
        let groups = Vec::from_iter([&sharing[..]].into_iter().chain(apart.chunks(1)));
        let by_group = parallel::map(&groups, threads.min(copies), |group| match group {
            [] => Vec::new(),
            [check] => vec![self.run_after(&first, check)],
            _ => self.run_together(group),
        });
        let mut tries = by_group.concat();
        tries.sort_by_key(|made| wanted.iter().position(|one| one.name == made.check.name));
        tries
    }

    fn run_first(&self) -> CheckOutcome {
        let (submission, checks) = (&self.job.submission, &self.job.packet.checks);
        let built = submission.runnable.as_ref().map_err(Clone::clone)?;
        let miss = match self.run(checks.first()).outcome {
            outcome @ (Ok(()) | Err(Trouble(_))) => return outcome,
            Err(miss) => miss,
        };
        WorkDir::new(submission)?.can_start_anything()?;
        // A server that gives any answer was started rightly. Of a command we cannot tell.
        let is_server = checks.first().exercise.kind == Kind::Server;
        match (&built.doubt, &miss) {
            (Some(Doubt::AboutStarting(_)), Fail(_) | Blocked(_)) if is_server => Err(miss),
            (Some(doubt), _) => Err(doubt.explain(&miss)),
            (None, _) => Err(miss),
        }
    }

    fn run_after(&self, first: &CheckOutcome, check: &'a Check) -> Try<'a> {
        let obstacle = match (first, check.needs) {
            _ if check.is_first => return Try::of(check, first.clone()),
            (Ok(()), _) | (_, Needs::Nothing) => return self.run(check),
            (Err(Fail(_) | Blocked(_)), Needs::Started) => return self.run(check),
            (Err(obstacle), _) => obstacle,
        };
        let mut made = Try::of(check, Err(obstacle.blocking()));
        if check.runs_nothing() {
            // The files can still prove a failure, but to pass would count for a dead program.
            made = self.run(check);
            made.outcome = made.outcome.and(Err(obstacle.blocking()));
        } else if check.is_for_a_person() && check.needs == Needs::Working {
            made.outcome = Err(Review(format!("Not measured: {}", obstacle.reason())));
        }
        made
    }

    /// A miss on a shared server stands only as a finding. Any other gets a server of its own.
    fn run_together(&self, checks: &[&'a Check]) -> Vec<Try<'a>> {
        let (mut tries, _) = machine::beside_others(|| self.attempt(checks));
        for made in &mut tries {
            match made.outcome {
                Ok(()) | Err(Review(_)) => {}
                Err(Fail(_)) if !self.job.packet.is_scored(made.check) => {}
                _ => *made = self.run(made.check),
            }
        }
        tries
    }

    /// Tries a check, and once more if its miss proves nothing. A proof that does not depend on
    /// time is never tried again, since a race that showed once may not show twice.
    fn run(&self, check: &'a Check) -> Try<'a> {
        if check.runs_nothing() {
            return self.job.run_here(&[check]).remove(0);
        }
        let (mut tries, was_short) = machine::beside_others(|| self.attempt(&[check]));
        let first = tries.remove(0);
        if was_short {
            self.machine.let_recover();
        }
        let wants_quiet = match &first.outcome {
            _ if was_short => true,
            Ok(()) | Err(Review(_) | Trouble(_)) => return first,
            Err(_) if !check.is_first && !self.job.packet.is_scored(check) => return first,
            Err(Fail(_)) if !first.footnotes.depends_on_time => return first,
            Err(Blocked(_)) => first.footnotes.depends_on_time,
            Err(Fail(_) | Dead(_)) => true,
        };
        let (mut tries, _) = if wants_quiet {
            machine::alone(|| self.attempt(&[check]))
        } else {
            machine::beside_others(|| self.attempt(&[check]))
        };
        tries.remove(0)
    }

    /// Also returns whether the machine ran short meanwhile, which makes any miss our trouble.
    fn attempt(&self, checks: &[&'a Check]) -> (Vec<Try<'a>>, bool) {
        let start = Instant::now();
        let is_sandboxed = self.job.submission.site.sandbox.enabled;
        let tries = match self.watch.stopped() {
            Some(cause) => return (Try::spoiled(checks, &cause), false),
            None if is_sandboxed => worker::run_in_sandbox(self.job, checks),
            None => self.job.run_here(checks),
        };
        let has_missed = tries.iter().any(|made| made.outcome.is_err());
        if has_missed {
            self.watch.weigh_files();
        }
        match (self.watch.stopped(), self.machine.shortage_since(start)) {
            (Some(cause), _) => (Try::spoiled(checks, &cause), false),
            (None, Some(cause)) if has_missed => (Try::spoiled(checks, &cause), true),
            (None, _) => (tries, false),
        }
    }
}
