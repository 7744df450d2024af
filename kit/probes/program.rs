//! The submission under test, server or command, and the ways to speak to it.

use super::exchange::{self, Exchange, Reaction};
use super::exercise::{Kind, RunPlan};
use super::{Trial, trial::Kept, trial::Stage, values::Values};
use crate::endpoint::script::{Content, ScriptEntry, ScriptWord};
use crate::process::{Output, wait_until};
use crate::submission::work_dir::{Env, START_TIME};
use crate::submission::{Document, server::RunningServer};
use crate::text::{self, clip, quoted};
use crate::{http::HttpRequest, outcome::CheckOutcome};
use std::ops::{Deref, DerefMut};
use std::{collections::BTreeMap, time::Duration};

/// For a file to appear after the response, or a count to move.
pub const SETTLE_TIME: Duration = Duration::from_secs(2);
/// How long a stalled endpoint is waited out. It sets the time that one grading takes.
pub const STALL_TIME: Duration = Duration::from_secs(4);
/// For a process that has just dropped a request to be seen dead.
const DYING_TIME: Duration = Duration::from_millis(500);
/// What a command takes to start, when the machine is not busy.
const USUAL_START: Duration = Duration::from_secs(1);
/// For what a server does after a response, such as logging it.
const AFTERMATH: Duration = Duration::from_millis(500);

pub struct Program<'t> {
    pub trial: &'t Trial<'t>,
    /// Reached through `Deref`. Only the drop takes it.
    stage: Option<Stage>,
    pub values: Values,
    /// On top of the exercise's own. A server with any is neither taken over nor left behind.
    variables: BTreeMap<String, Option<String>>,
    /// Whether a command finds the outputs of its run before, as a server would.
    pub keeps_outputs: bool,
    /// What the endpoint was last told to follow. It is empty if that has no part in the evidence.
    pub script: Vec<ScriptEntry>,
    /// Whether a server ended by itself, and another was started in its place.
    pub has_crashed: bool,
}

impl<'t> Program<'t> {
    /// Nothing runs yet, unless the check before has left its server.
    pub fn new(trial: &'t Trial) -> CheckOutcome<Program<'t>> {
        let kept = trial.kept.filter(|_| trial.variables.is_empty());
        let stage = match kept.and_then(Kept::take) {
            Some(stage) => stage,
            None => Stage::new(trial.submission)?,
        };
        let mut program = Program {
            trial,
            values: Values::draw(trial, &stage.endpoint),
            stage: Some(stage),
            variables: trial.variables.iter().cloned().collect(),
            keeps_outputs: false,
            script: Vec::new(),
            has_crashed: false,
        };
        program.follow(&[ScriptWord::Ok.into()])?;
        program.remove_outputs()?;
        program.plant_files()?;
        Ok(program)
    }

    pub fn is_server(&self) -> bool {
        self.trial.exercise.kind == Kind::Server
    }

    /// A running server is stopped, since it has the old value. `None` unsets it.
    pub fn set_variable(&mut self, name: &str, value: Option<&str>) {
        self.stop_now();
        self.variables.insert(name.into(), value.map(String::from));
    }

    pub fn follow(&mut self, script: &[ScriptEntry]) -> CheckOutcome {
        self.script = script.to_vec();
        Ok(self.endpoint.follow(script)?)
    }

    /// The ordinary request or run, with new values so that no cache answers, while the endpoint
    /// follows `script`. A stall is waited out for `STALL_TIME`.
    pub fn ask(&mut self, script: &[ScriptEntry]) -> CheckOutcome<Exchange> {
        self.follow(script)?;
        let stalls = matches!(script[0].content, Content::Word(ScriptWord::Hang));
        let request = self.new_request();
        if self.is_server() {
            let patience = if stalls { STALL_TIME } else { request.patience };
            return self.send(&request.within(patience));
        }
        self.plant_files()?;
        let limit = stalls.then_some(STALL_TIME + USUAL_START);
        self.run(&RunPlan::default(), limit)
    }

    /// The ordinary request, with new values.
    pub fn new_request(&mut self) -> HttpRequest {
        self.values = Values::draw(self.trial, &self.endpoint);
        (self.trial.exercise.request)(&self.values)
    }

    pub fn send(&mut self, request: &HttpRequest) -> CheckOutcome<Exchange> {
        let mut exchanges = self.send_at_once(std::slice::from_ref(request))?;
        Ok(exchanges.remove(0).if_whole())
    }

    /// Starts the server if it is not running, so that one crash hides no other path.
    pub fn send_at_once(&mut self, requests: &[HttpRequest]) -> CheckOutcome<Vec<Exchange>> {
        let circumstances = self.circumstances();
        let server = self.server()?;
        let mut exchanges = exchange::send_at_once(requests, server.address)?;
        let is_unanswered = |one: &Exchange| matches!(one.reaction, Reaction::NoResponse(_));
        let mut ending = String::new();
        if exchanges.iter().any(is_unanswered) && wait_until(DYING_TIME, || server.is_dead()) {
            let summary = server.process.output().summary();
            ending = format!("; the process is gone: {summary}");
        }
        for exchange in &mut exchanges {
            exchange.sent += &circumstances;
            if let Reaction::NoResponse(cause) = &mut exchange.reaction {
                *cause += &ending;
            }
        }
        let is_late = exchanges.iter().any(|one| one.took >= requests[0].patience);
        self.trial.note_time(is_late);
        Ok(exchanges)
    }

    /// Runs it as a command: the ordinary run, with `changes`.
    pub fn run(&mut self, changes: &RunPlan, limit: Option<Duration>) -> CheckOutcome<Exchange> {
        let ordinary = &self.trial.exercise.run;
        let mut sent = String::from("the start command");
        let mut words = Vec::new();
        let arguments = changes.arguments.as_ref().or(ordinary.arguments.as_ref());
        for argument in arguments.into_iter().flatten() {
            let word = self.values.word(argument);
            sent += &format!(" {}", quoted(&clip(&word, 200)));
            words.push(word);
        }
        let stdin = changes.stdin.as_ref().or(ordinary.stdin.as_ref());
        let stdin = stdin.map(|text| self.values.text(text));
        if let Some(stdin) = &stdin {
            sent += &format!("\nwith this on stdin: {}", clip(stdin.trim_end(), 200));
        }
        if !changes.keeps_outputs && !self.keeps_outputs {
            self.remove_outputs()?;
        }
        let limit = limit.or(changes.timeout).or(ordinary.timeout);
        let limit = limit.unwrap_or(START_TIME);
        // Its variables hold for this run alone.
        let usual = self.variables.clone();
        self.variables.extend(changes.variables.clone());
        let env = self.env();
        sent += &self.circumstances();
        self.variables = usual;
        let (output, took) = self.work_dir.run(&words, stdin.as_deref(), &env, limit)?;
        self.trial.note_time(output.status.is_none());
        Ok(Exchange {
            sent,
            reaction: Reaction::Run(output),
            took,
        })
    }

    /// The server, which is started if it is not running. A program may try its model as it starts,
    /// so a script that no call has reached yet is held back until then.
    pub fn server(&mut self) -> CheckOutcome<&mut RunningServer> {
        if self.server.as_mut().is_none_or(RunningServer::is_dead) {
            self.has_crashed |= self.server.is_some();
            let script = self.script.clone();
            let is_script_unused = !script.is_empty() && self.endpoint.calls().is_empty();
            if is_script_unused {
                self.endpoint.follow(&[ScriptWord::Ok.into()])?;
            }
            self.restart()?;
            if is_script_unused {
                self.endpoint.follow(&script)?;
            }
        }
        Ok(self.server.as_mut().expect("it has just been started"))
    }

    /// Stops the server if it runs, and starts it in the same copy.
    pub fn restart(&mut self) -> CheckOutcome {
        self.stop_now();
        let (port, env) = (self.trial.exercise.port, self.env());
        self.trial.note_time(true);
        self.server = Some(RunningServer::start(&mut self.work_dir, port, &env)?);
        self.trial.note_time(false);
        Ok(())
    }

    /// Whether the server has ended by itself since it was last started on purpose.
    pub fn has_crashed(&mut self) -> bool {
        self.has_crashed || self.server.as_mut().is_some_and(RunningServer::is_dead)
    }

    /// Lets the work folder's search see what a running server has said so far.
    pub fn keep_output(&mut self) {
        if let Some(server) = &mut self.server {
            let output = server.process.output();
            self.work_dir.outputs.push(output);
        }
    }

    /// Stops the server, if there is one, which flushes its buffers. Returns all that it said.
    pub fn stop(&mut self) -> Option<Output> {
        if self.server.is_some() {
            std::thread::sleep(AFTERMATH);
        }
        self.stop_now()
    }

    fn stop_now(&mut self) -> Option<Output> {
        let server = self.server.take()?;
        Some(self.work_dir.finish(server.process))
    }

    /// The exercise's variables, and then ours.
    pub fn env(&self) -> Env {
        let mut all = BTreeMap::from_iter(self.trial.exercise.variables.clone());
        all.extend(self.variables.clone());
        let mut env = Env::new();
        for (name, value) in all {
            env.extend(value.map(|value| (name, self.values.word(&value))));
        }
        env
    }

    /// What the endpoint does, and which variables are not as the exercise usually has them.
    pub fn circumstances(&self) -> String {
        let mut words = String::new();
        if !self.script.is_empty() {
            words += &format!("\nwhile {}", self.describe_script());
        }
        let mut joint = "\nwith";
        for (name, value) in &self.variables {
            words += &match value {
                Some(value) => format!("{joint} {name}={}", quoted(&self.values.text(value))),
                None => format!("{joint} {name} unset"),
            };
            joint = " and";
        }
        words
    }

    pub fn describe_script(&self) -> String {
        let entries = Vec::from_iter(self.script.iter().map(ScriptEntry::to_string));
        format!("the endpoint {}", entries.join(", then "))
    }

    fn plant_files(&mut self) -> CheckOutcome {
        for (path, content) in &self.trial.exercise.files {
            let (path, content) = (self.values.text(path), self.values.text(content));
            self.work_dir.plant(&path, &content)?;
        }
        Ok(())
    }

    fn remove_outputs(&self) -> CheckOutcome {
        for path in &self.trial.exercise.outputs {
            self.work_dir.remove(&self.values.text(path))?;
        }
        Ok(())
    }
}

impl Deref for Program<'_> {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        self.stage.as_ref().expect("only the drop takes it")
    }
}

impl DerefMut for Program<'_> {
    fn deref_mut(&mut self) -> &mut Stage {
        self.stage.as_mut().expect("only the drop takes it")
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // The onsite sheet shows a receipt from one of our runs.
        let mut outputs = Vec::new();
        for path in &self.trial.exercise.outputs {
            let path = self.values.text(path);
            let found = self.work_dir.find(&path);
            let text = found.and_then(|file| text::read(&file, 1).ok());
            outputs.extend(text.map(|text| Document { path, text }));
        }
        self.trial.submission.offer_sample_outputs(&outputs);
        let is_reusable = self.server.is_some() && self.variables.is_empty();
        if let Some(kept) = self.trial.kept.filter(|_| is_reusable) {
            kept.replace(self.stage.take());
        }
    }
}
