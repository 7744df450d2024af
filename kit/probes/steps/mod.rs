//! A check that is written as steps. They run in order, in one fresh copy.

pub mod matcher;
pub mod subject;

use super::canary::{self, Canary};
use super::exchange::Exchange;
use super::exercise::{RequestPlan, RunPlan, Variables};
use super::program::{Program, SETTLE_TIME};
use super::trial::Trial;
use crate::endpoint::mock::ScriptEntry;
use crate::outcome::{CheckOutcome, NotPassed, expect};
use crate::process::wait_until;
use matcher::{Matcher, Observed};
use serde_json::json;
use std::time::Duration;
use subject::Subject;

pub enum Step {
    Endpoint(Vec<ScriptEntry>),
    Send(RequestPlan),
    Start(Variables),
    Run(RunPlan),
    /// `None` removes the file.
    Write(Vec<(String, Option<String>)>),
    Expect(Vec<Expectation>),
    /// A miss blocks the check, and fails nothing.
    Require(Vec<Expectation>),
}

pub struct Expectation {
    /// In CHECKS.yml.
    pub line: usize,
    pub claim: Expected,
}

pub enum Expected {
    Matches(Subject, Matcher),
    Within(Duration),
    /// Of each gap between two calls, in milliseconds.
    CallGaps(Matcher),
    NeverWritten(Vec<String>),
}

pub fn run(trial: &Trial, steps: &[Step]) -> CheckOutcome {
    Progression::new(trial)?.take_all(steps)
}

/// The steps so far.
struct Progression<'t> {
    program: Program<'t>,
    exchanges: Vec<Exchange>,
    /// What `never_written` has looked for since the last request, and must look for after the stop.
    unsettled: Vec<Canary>,
}

impl<'t> Progression<'t> {
    fn new(trial: &'t Trial) -> Result<Progression<'t>, NotPassed> {
        Ok(Progression {
            program: Program::new(trial)?,
            exchanges: Vec::new(),
            unsettled: Vec::new(),
        })
    }

    fn take_all(&mut self, steps: &[Step]) -> CheckOutcome {
        for (index, step) in steps.iter().enumerate() {
            self.take(step, time_limit(&steps[index + 1..]))?;
        }
        if self.unsettled.is_empty() || self.program.stop()?.is_none() {
            return Ok(());
        }
        let sent = self.sent() + "\nand then SIGINT";
        canary::never_written(&mut self.program, &self.unsettled, &sent)
    }

    /// `limit` is how long the steps after this one allow it.
    fn take(&mut self, step: &Step, limit: Option<Duration>) -> CheckOutcome {
        let program = &mut self.program;
        match step {
            Step::Endpoint(script) => program.follow(&program.values.script(script))?,
            Step::Send(changes) => {
                let mut request = program.request(changes);
                request.patience = limit.unwrap_or(request.patience);
                self.exchanges.push(program.send(&request)?);
            }
            Step::Run(changes) => self.exchanges.push(program.run(changes, limit)?),
            Step::Start(variables) => {
                for (name, value) in variables {
                    program.set_variable(name, value.as_deref());
                }
                program.restart()?;
            }
            Step::Write(files) => {
                for (path, content) in files {
                    let path = program.values.text(path);
                    match content {
                        Some(content) => program
                            .work_dir
                            .plant(&path, &program.values.text(content))?,
                        None => program.work_dir.remove(&path)?,
                    }
                }
            }
            Step::Expect(expectations) => self.judge_all(expectations)?,
            Step::Require(expectations) => self
                .judge_all(expectations)
                .map_err(|miss| miss.blocking())?,
        }
        if matches!(step, Step::Send(_) | Step::Run(_) | Step::Require(_)) {
            self.unsettled.clear();
        }
        Ok(())
    }

    fn judge_all(&mut self, expectations: &[Expectation]) -> CheckOutcome {
        for expectation in expectations {
            let mut outcome = self.judge(&expectation.claim);
            if let Err(NotPassed::Fail(proof)) = &mut outcome {
                proof.expected += &format!(" (line {})", expectation.line);
            }
            outcome?;
        }
        Ok(())
    }

    fn judge(&mut self, claim: &Expected) -> CheckOutcome {
        let timed = |outcome: CheckOutcome, program: &Program| {
            outcome.inspect_err(|_| program.note_time(true))
        };
        match claim {
            Expected::Matches(subject, matcher) => self.judge_match(subject, matcher),
            Expected::Within(limit) => timed(self.judge_time(*limit), &self.program),
            Expected::CallGaps(matcher) => timed(self.judge_gaps(matcher), &self.program),
            Expected::NeverWritten(texts) => {
                let canaries = Vec::from_iter(
                    texts
                        .iter()
                        .map(|text| Canary::named(text, self.program.values.text(text))),
                );
                let sent = self.sent();
                canary::never_written(&mut self.program, &canaries, &sent)?;
                self.unsettled.extend(canaries);
                Ok(())
            }
        }
    }

    fn judge_match(&mut self, subject: &Subject, matcher: &Matcher) -> CheckOutcome {
        if let Some(path) = subject.file()
            && self.program.is_server()
        {
            // A server may write after it has answered. Until the file is there, nothing is settled.
            let path = self.program.values.text(path);
            wait_until(SETTLE_TIME, || {
                let observed = subject.observe(&mut self.program, &self.exchanges);
                matcher.holds(&observed, &self.program.values)
                    && self.program.work_dir.find(&path).is_some()
            });
        }
        let observed = subject.observe(&mut self.program, &self.exchanges);
        let values = &self.program.values;
        let name = subject.describe(values);
        let mut received = format!("{name} {}", observed.describe());
        if let Some(last) = self.exchanges.last() {
            received += &format!("\nafter {}", last.received());
        }
        let expected = format!("{name} {}", matcher.describe(values));
        expect(
            matcher.holds(&observed, values),
            &self.sent(),
            &expected,
            &received,
        )
    }

    fn judge_time(&mut self, limit: Duration) -> CheckOutcome {
        let last = self
            .exchanges
            .last()
            .expect("the loader wants a request or a run first");
        let received = format!("after {} ms, {}", last.took.as_millis(), last.received());
        let expected = format!("an answer within {} ms", limit.as_millis());
        expect(
            last.has_ended() && last.took <= limit,
            &self.sent(),
            &expected,
            &received,
        )
    }

    fn judge_gaps(&self, matcher: &Matcher) -> CheckOutcome {
        let values = &self.program.values;
        for pair in self.program.endpoint.calls().windows(2) {
            let gap = (pair[1].at - pair[0].at).as_millis();
            let expected = format!(
                "the time between two calls, in ms, {}",
                matcher.describe(values)
            );
            let holds = matcher.holds(&Observed::Json(json!(gap)), values);
            expect(
                holds,
                &self.sent(),
                &expected,
                &format!("two calls were {gap} ms apart"),
            )?;
        }
        Ok(())
    }

    /// The last request or run, and the one before it, which has often set the scene.
    fn sent(&self) -> String {
        match &self.exchanges[..] {
            [] => "the start command".to_owned() + &self.program.circumstances(&[]),
            [only] => only.sent.clone(),
            [.., earlier, last] => format!("{}\nhaving first sent {}", last.sent, earlier.sent),
        }
    }
}

/// The longest `within_ms` among the expectations that come next. To wait longer would prove nothing.
fn time_limit(next_steps: &[Step]) -> Option<Duration> {
    let mut limits = Vec::new();
    for step in next_steps {
        let (Step::Expect(expectations) | Step::Require(expectations)) = step else {
            break;
        };
        for expectation in expectations {
            if let Expected::Within(limit) = expectation.claim {
                limits.push(limit);
            }
        }
    }
    limits.into_iter().max()
}
