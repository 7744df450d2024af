//! A check that is written as steps. They run in order, in one clean copy.

mod judge;
pub mod matcher;
pub mod observed;
mod script;
pub mod subject;

use super::exercise::{Plan, RunPlan, Variables};
use super::{Program, Trial, canary, values::NUMBER};
use crate::outcome::{CheckOutcome, NotPassed, fail, needed};
use crate::{endpoint::script::ScriptEntry, http::HttpRequest, text::clip};
use std::io::ErrorKind::{AlreadyExists, NotADirectory};
use std::thread;
use std::time::{Duration, Instant};
use {judge::Scene, matcher::Matcher, subject::Holds, subject::Subject};

/// Between two tries of an `until`.
const POLL_PAUSE: Duration = Duration::from_millis(100);

pub enum Step {
    Endpoint(Plan<Vec<ScriptEntry>>),
    Send(SendPlan),
    Start {
        variables: Variables,
        kills: bool,
    },
    Run(RunPlan),
    /// `None` removes the file.
    Write(Vec<(String, Option<String>)>),
    Wait(Duration),
    Save(Vec<(String, Topic)>),
    Script(ScriptPlan),
    Expect(Vec<Expectation>),
    /// A miss blocks the check, and fails nothing.
    Require(Vec<Expectation>),
}

pub struct SendPlan {
    pub request: Plan<HttpRequest>,
    /// How many are sent at once.
    pub times: u64,
    pub until: Vec<Expectation>,
}

pub struct ScriptPlan {
    pub line: usize,
    pub command: Vec<String>,
    pub timeout: Duration,
}

/// A subject, and the keys that it was given.
pub struct Topic {
    pub subject: &'static Subject,
    pub keys: Vec<String>,
}

pub struct Expectation {
    /// In CHECKS.yml.
    pub line: usize,
    pub topic: Topic,
    pub matcher: Matcher,
}

impl Expectation {
    pub fn time_limit(&self) -> Option<Duration> {
        let limit = Duration::from_millis(self.matcher.operand.as_u64()?);
        (self.topic.subject.holds == Holds::Deadline).then_some(limit)
    }
}

impl Topic {
    fn describe(&self) -> String {
        let mut words = self.subject.words.to_owned();
        for key in self.keys.iter().rev() {
            let is_whole = key.is_empty();
            words = words.replacen("{}", if is_whole { "the whole JSON" } else { key }, 1);
        }
        words
    }
}

impl Step {
    /// Whether it can prove a failure.
    pub fn judges(&self) -> bool {
        match self {
            Step::Send(plan) => !plan.until.is_empty(),
            other => matches!(other, Step::Expect(_) | Step::Script(_)),
        }
    }

    pub fn expectations(&self) -> &[Expectation] {
        match self {
            Step::Expect(expectations) | Step::Require(expectations) => expectations,
            Step::Send(plan) => &plan.until,
            _ => &[],
        }
    }
}

pub fn run(trial: &Trial, steps: &[Step]) -> CheckOutcome {
    let mut scene = Scene::new(Program::new(trial)?);
    // A doubt does not end the check, since a later step may still prove a failure.
    let mut doubt = Ok(());
    for (index, step) in steps.iter().enumerate() {
        match take(&mut scene, step, &steps[index + 1..]) {
            review @ Err(NotPassed::Review(_)) if step.judges() => doubt = doubt.and(review),
            outcome => outcome?,
        }
    }
    if !scene.unsettled.is_empty() && scene.program.stop().is_some() {
        let sent = scene.sent() + "\nand then SIGINT";
        canary::never_written(&mut scene.program, &scene.unsettled, &sent)?;
    }
    doubt
}

fn take(scene: &mut Scene, step: &Step, later: &[Step]) -> CheckOutcome {
    let program = &mut scene.program;
    match step {
        Step::Endpoint(script) => {
            scene.earlier_calls.push(program.endpoint.calls());
            scene.unrecorded_calls += program.endpoint.unrecorded_calls();
            program.follow(&script(&program.values))?;
            scene.tell(&scene.program.describe_script());
        }
        Step::Send(plan) => send(scene, plan, later)?,
        Step::Run(changes) => {
            let exchange = program.run(changes, time_limit(later))?;
            scene.add(vec![exchange]);
        }
        Step::Start { variables, kills } => {
            let mut told = String::from("a new start");
            if *kills {
                // Dropping it gives it no time to save anything on the way out.
                program.keep_output();
                program.server = None;
                told.insert_str(0, "SIGKILL, and ");
            }
            for (name, value) in variables {
                program.set_variable(name, value.as_deref());
                told += &format!(", with {name} changed");
            }
            program.restart()?;
            program.has_crashed = false;
            scene.tell(&told);
        }
        Step::Write(files) => {
            for (path, content) in files {
                write(scene, path, content.as_deref())?;
            }
        }
        Step::Wait(time) => {
            thread::sleep(*time);
            scene.tell(&format!("a wait of {} ms", time.as_millis()));
        }
        Step::Save(sources) => {
            for (name, topic) in sources {
                scene.save(name, topic)?;
            }
        }
        Step::Script(plan) => script::run(scene, plan)?,
        Step::Expect(expectations) => scene.judge_all(expectations, true)?,
        Step::Require(expectations) => {
            match scene.judge_all(expectations, true) {
                miss @ Err(NotPassed::Fail(_)) => needed(miss)?,
                other => other?,
            }
            scene.unsettled.clear();
        }
    }
    Ok(())
}

fn write(scene: &mut Scene, path: &str, content: Option<&str>) -> CheckOutcome {
    let path = scene.program.values.file(path)?;
    let content = content.map(|content| scene.program.values.text(content));
    let (outcome, done) = match content {
        Some(content) => (scene.program.work_dir.plant(&path, &content), "written"),
        None => (scene.program.work_dir.remove(&path), "removed"),
    };
    if matches!(&outcome, Err(cause) if matches!(cause.kind(), AlreadyExists | NotADirectory)) {
        let cause = format!("{path} cannot be written, since its copy has something in the way");
        return Err(NotPassed::Blocked(cause));
    }
    scene.tell(&format!("{} was {done}", clip(&path, 100)));
    Ok(outcome?)
}

fn send(scene: &mut Scene, plan: &SendPlan, later: &[Step]) -> CheckOutcome {
    let mut requests = Vec::new();
    for number in 1..=plan.times {
        let values = scene.program.values.and(NUMBER, &number.to_string());
        requests.push((plan.request)(&values));
    }
    let leaves = requests[0].leave.is_some();
    scene.has_left |= leaves;
    let must_end = !leaves && !asks_about_the_end(plan, later);
    if !plan.until.is_empty() {
        return poll(scene, &requests[0], plan, must_end);
    }
    for request in &mut requests {
        request.patience = time_limit(later).unwrap_or(request.patience);
    }
    let exchanges = scene.program.send_at_once(&requests)?;
    scene.add(exchanges);
    has_ended(scene, must_end)
}

/// Sends it again and again, until the plan's expectations hold or its patience has run out.
fn poll(scene: &mut Scene, request: &HttpRequest, plan: &SendPlan, must_end: bool) -> CheckOutcome {
    // Its start is no part of the time that the tries have.
    scene.program.server()?;
    let (patience, start) = (request.patience, Instant::now());
    let seconds = patience.as_secs_f32();
    for tries in 1.. {
        let left = patience.saturating_sub(start.elapsed()).max(POLL_PAUSE);
        let request = request.clone().within(left);
        let mut exchanges = scene.program.send_at_once(&[request])?;
        exchanges[0].sent += &format!("\ntry {tries}, of those that {seconds} s allow");
        scene.add(exchanges);
        let outcome = has_ended(scene, must_end).and_then(|()| scene.judge_all(&plan.until, false));
        if !matches!(outcome, Err(NotPassed::Fail(_))) {
            return outcome;
        }
        if start.elapsed() + 2 * POLL_PAUSE > patience {
            scene.program.trial.note_time(true);
            return outcome;
        }
        // The next try takes its place.
        scene.story.pop();
        thread::sleep(POLL_PAUSE);
    }
    unreachable!("the time runs out first")
}

fn has_ended(scene: &Scene, must_end: bool) -> CheckOutcome {
    match scene.responses.iter().find(|one| one.is_unfinished()) {
        Some(open) if must_end => fail(&scene.sent(), "a response that ends", &open.received()),
        _ => Ok(()),
    }
}

/// To ask, before the next `send`, whether a response ended is to allow that it did not.
fn asks_about_the_end(plan: &SendPlan, later: &[Step]) -> bool {
    let is_no_send = |step: &&Step| !matches!(step, Step::Send(_));
    let steps = later.iter().take_while(is_no_send);
    let mut expectations = steps.flat_map(Step::expectations).chain(&plan.until);
    expectations.any(|one| one.topic.subject.holds == Holds::Ending)
}

/// The longest `within_ms` among the next expectations. To wait longer would prove nothing.
fn time_limit(later: &[Step]) -> Option<Duration> {
    let only_looks = |step: &&Step| matches!(step, Step::Expect(_) | Step::Require(_));
    let next = later.iter().take_while(only_looks);
    let expectations = next.flat_map(Step::expectations);
    expectations.filter_map(Expectation::time_limit).max()
}
