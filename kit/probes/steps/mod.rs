//! A check that is written as steps. They run in order, in one clean copy.

mod judge;
pub mod matcher;
mod observed;
mod script;
pub mod subject;

use super::canary::{self, Canary};
use super::exchange::Exchange;
use super::exercise::{EntryPlan, RequestPlan, RunPlan, Variables};
use super::program::Program;
use super::trial::Trial;
use crate::outcome::{CheckOutcome, NotPassed, fail};
use crate::text::clip;
use judge::Scene;
use matcher::Matcher;
use std::io::ErrorKind::{AlreadyExists, NotADirectory};
use std::thread;
use std::time::{Duration, Instant};
use subject::Subject;

/// Between two tries of an `until`.
const POLL_PAUSE: Duration = Duration::from_millis(100);

pub enum Step {
    Endpoint(Vec<EntryPlan>),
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
    pub request: RequestPlan,
    /// How many are sent at once.
    pub times: Option<usize>,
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
    pub claim: Expected,
}

pub enum Expected {
    Matches(Topic, Matcher),
    Within(Duration),
    NeverWritten(Vec<String>),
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
        match take(trial, &mut scene, step, &steps[index + 1..]) {
            review @ Err(NotPassed::Review(_)) if step.judges() => doubt = doubt.and(review),
            outcome => outcome?,
        }
    }
    if !scene.unsettled.is_empty() && scene.program.stop()?.is_some() {
        let sent = scene.sent() + "\nand then SIGINT";
        let canaries: Vec<Canary> = std::mem::take(&mut scene.unsettled);
        canary::never_written(&mut scene.program, &canaries, &sent)?;
    }
    doubt
}

fn take(trial: &Trial, scene: &mut Scene, step: &Step, later: &[Step]) -> CheckOutcome {
    let program = &mut scene.program;
    match step {
        Step::Endpoint(script) => {
            let script = program.values.script(script);
            scene.earlier_calls.extend(program.endpoint.calls());
            program.follow(&script)?;
            let entries = Vec::from_iter(script.iter().map(ToString::to_string));
            scene.tell(format!("the endpoint {}", entries.join(", then ")));
        }
        Step::Send(plan) => send(scene, plan, later)?,
        Step::Run(changes) => {
            let exchange = program.run(changes, time_limit(later))?;
            scene.add(vec![exchange]);
        }
        Step::Start { variables, kills } => {
            if *kills {
                program.kill();
            }
            for (name, value) in variables {
                program.set_variable(name, value.as_deref());
            }
            program.restart()?;
            let mut told = if *kills {
                "SIGKILL, and a new start"
            } else {
                "a new start"
            }
            .to_owned();
            for (name, _) in variables {
                told += &format!(", with {name} changed");
            }
            scene.tell(told);
        }
        Step::Write(files) => {
            for (path, content) in files {
                write(scene, path, content.as_deref())?;
            }
        }
        Step::Wait(time) => {
            thread::sleep(*time);
            scene.tell(format!("a wait of {} ms", time.as_millis()));
        }
        Step::Save(sources) => {
            for (name, topic) in sources {
                let value = scene.read(name, topic)?;
                scene.tell(format!("${{{name}}} was saved as {value}"));
                scene.program.values.save(name, value);
            }
        }
        Step::Script(plan) => script::run(trial, scene, plan)?,
        Step::Expect(expectations) => scene.judge_all(expectations, true)?,
        Step::Require(expectations) => {
            let outcome = scene.judge_all(expectations, true);
            scene.unsettled.clear();
            match outcome {
                Err(miss @ NotPassed::Fail(_)) => return Err(miss.blocking()),
                other => other?,
            }
        }
    }
    Ok(())
}

fn write(scene: &mut Scene, path: &str, content: Option<&str>) -> CheckOutcome {
    let Program {
        values, work_dir, ..
    } = &mut scene.program;
    let path = values.file(path)?;
    let outcome = match content {
        Some(content) => work_dir.plant(&path, &values.text(content)),
        None => work_dir.remove(&path),
    };
    match outcome {
        Err(cause) if matches!(cause.kind(), AlreadyExists | NotADirectory) => {
            let cause =
                format!("{path} cannot be written, since its copy has something in the way");
            return Err(NotPassed::Blocked(cause));
        }
        other => other?,
    }
    let done = if content.is_some() {
        "written"
    } else {
        "removed"
    };
    scene.tell(format!("{} was {done}", clip(&path, 100)));
    Ok(())
}

fn send(scene: &mut Scene, plan: &SendPlan, later: &[Step]) -> CheckOutcome {
    let mut requests = match plan.times {
        Some(count) => scene.program.numbered_requests(&plan.request, count),
        None => vec![scene.program.request(&plan.request)],
    };
    let before_next_send = later
        .iter()
        .take_while(|step| !matches!(step, Step::Send(_)));
    let mut expectations = before_next_send
        .flat_map(Step::expectations)
        .chain(&plan.until);
    let may_stay_open = plan.request.leave.is_some() || expectations.any(is_about_the_end);
    scene.has_left |= plan.request.leave.is_some();
    if plan.until.is_empty() {
        for request in &mut requests {
            request.patience = time_limit(later).unwrap_or(request.patience);
        }
        let exchanges = scene.program.send_at_once(&requests)?;
        scene.add(exchanges);
        return has_ended(scene, may_stay_open);
    }

    // Its start is no part of the time that the tries have.
    scene.program.server()?;
    let (patience, start) = (requests[0].patience, Instant::now());
    for tries in 1.. {
        requests[0].patience = patience.saturating_sub(start.elapsed()).max(POLL_PAUSE);
        let mut exchanges = scene.program.send_at_once(&requests)?;
        exchanges[0].sent += &format!(
            "\ntry {tries}, of those that {} s allow",
            patience.as_secs_f32()
        );
        scene.add(exchanges);
        let outcome =
            has_ended(scene, may_stay_open).and_then(|()| scene.judge_all(&plan.until, false));
        if !matches!(outcome, Err(NotPassed::Fail(_))) {
            return outcome;
        }
        if start.elapsed() + 2 * POLL_PAUSE > patience {
            scene.program.note_time(true);
            return outcome;
        }
        scene.forget_last();
        thread::sleep(POLL_PAUSE);
    }
    unreachable!("the time runs out first")
}

fn has_ended(scene: &Scene, may_stay_open: bool) -> CheckOutcome {
    let is_unfinished =
        |exchange: &&Exchange| exchange.response().is_some() && !exchange.has_ended();
    match scene.responses.iter().find(is_unfinished) {
        Some(open) if !may_stay_open => Err(fail(
            &scene.sent(),
            "a response that ends",
            &open.received(),
        )),
        _ => Ok(()),
    }
}

fn is_about_the_end(expectation: &Expectation) -> bool {
    matches!(&expectation.claim, Expected::Matches(topic, _) if topic.subject.name == "ended")
}

/// The longest `within_ms` among the expectations that come next. To wait longer would prove nothing.
fn time_limit(later: &[Step]) -> Option<Duration> {
    let next = later
        .iter()
        .take_while(|step| matches!(step, Step::Expect(_) | Step::Require(_)));
    let mut longest = None;
    for expectation in next.flat_map(Step::expectations) {
        if let Expected::Within(limit) = expectation.claim {
            longest = longest.max(Some(limit));
        }
    }
    longest
}
