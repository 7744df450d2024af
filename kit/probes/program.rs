//! The submission under test, server or command: a fresh copy of it, with a mock endpoint of its own.

use super::exchange::{Exchange, Reaction};
use super::exercise::{Kind, RequestPlan, RunPlan, Variables};
use super::values::{NUMBER, Values};
use super::{kept::Loan, requests, trial::Trial};
use crate::endpoint::mock::{Content, MockEndpoint, ScriptEntry};
use crate::endpoint::script::ScriptWord;
use crate::http::HttpRequest;
use crate::outcome::{CheckOutcome, NotPassed};
use crate::process::{Output, wait_until};
use crate::submission::hand_in::Document;
use crate::submission::ports::{self, Claim};
use crate::submission::server::RunningServer;
use crate::submission::work_dir::{Env, START_TIME, WorkDir};
use crate::text::{self, clip, quoted};
use std::net::SocketAddr;
use std::time::Duration;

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
    /// Declared first, so that it stops before its folder goes.
    server: Loan<'t, Option<RunningServer>>,
    pub endpoint: Loan<'t, MockEndpoint>,
    _endpoint_port: Loan<'t, Claim>,
    pub work_dir: Loan<'t, WorkDir>,
    pub values: Values,
    trial: &'t Trial<'t>,
    /// On top of the exercise's own.
    variables: Variables,
    /// Empty when the endpoint answers in a way of the probe's own.
    script: Vec<ScriptEntry>,
    has_crashed: bool,
}

impl<'t> Program<'t> {
    /// Nothing runs yet, unless the check before has left its server.
    pub fn new(trial: &'t Trial) -> Result<Program<'t>, NotPassed> {
        let kept = trial.kept.filter(|_| trial.variables.is_empty());
        if let Some(kept) = kept.filter(|kept| !kept.has_server()) {
            kept.clear();
        }
        let endpoint_port = Loan::of(kept.map(|kept| &kept.endpoint_port), ports::claim_free)?;
        let mut endpoint = Loan::of(kept.map(|kept| &kept.endpoint), || {
            MockEndpoint::start(endpoint_port.port)
        })?;
        endpoint.follow(&[ScriptWord::Ok.into()])?;
        let mut program = Program {
            server: Loan::of(kept.map(|kept| &kept.server), || Ok(None))?,
            values: Values::draw(trial.exercise, &trial.random, &endpoint),
            endpoint,
            _endpoint_port: endpoint_port,
            work_dir: Loan::of(kept.map(|kept| &kept.work_dir), || {
                WorkDir::new(trial.submission)
            })?,
            trial,
            variables: trial.variables.clone(),
            script: vec![ScriptWord::Ok.into()],
            has_crashed: false,
        };
        program.remove_outputs()?;
        program.plant_files()?;
        Ok(program)
    }

    pub fn is_server(&self) -> bool {
        self.trial.exercise.kind == Kind::Server
    }

    /// Holds from the next start or run. `None` unsets it.
    pub fn set_variable(&mut self, name: &str, value: Option<&str>) {
        // A server with other variables than the usual is neither taken over nor left behind.
        if self.server.make_private()
            && let Some(server) = self.server.take()
        {
            self.work_dir.keep(server.process.stop());
        }
        self.variables.push((name.into(), value.map(String::from)));
    }

    pub fn follow(&mut self, script: &[ScriptEntry]) -> CheckOutcome {
        self.script = script.to_vec();
        Ok(self.endpoint.follow(script)?)
    }

    /// The ordinary request or run, with new values so that no cache answers, while the endpoint
    /// follows `script`.
    pub fn ask(&mut self, script: &[ScriptEntry]) -> Result<Exchange, NotPassed> {
        self.ask_within(script, None)
    }

    /// As `ask`. A command is given some time to start on top of `limit`.
    pub fn ask_within(
        &mut self,
        script: &[ScriptEntry],
        limit: Option<Duration>,
    ) -> Result<Exchange, NotPassed> {
        let timeout = limit.map(|limit| {
            if self.is_server() {
                limit
            } else {
                limit + USUAL_START
            }
        });
        self.ask_as(
            script,
            &RunPlan {
                timeout,
                ..RunPlan::default()
            },
        )
    }

    /// As `ask`, but a command finds the outputs of its run before, as a server would.
    pub fn ask_again(&mut self, script: &[ScriptEntry]) -> Result<Exchange, NotPassed> {
        self.ask_as(
            script,
            &RunPlan {
                keeps_outputs: true,
                ..RunPlan::default()
            },
        )
    }

    fn ask_as(&mut self, script: &[ScriptEntry], changes: &RunPlan) -> Result<Exchange, NotPassed> {
        self.follow(script)?;
        if self.is_server() {
            let request = self.new_request();
            let patience = changes.timeout.unwrap_or(request.patience);
            return self.send(&request.within(patience));
        }
        self.draw_again();
        self.plant_files()?;
        self.run(changes, None)
    }

    /// The ordinary request, with new values.
    pub fn new_request(&mut self) -> HttpRequest {
        self.draw_again();
        self.request(&RequestPlan::default())
    }

    /// The ordinary request, with `changes`.
    pub fn request(&self, changes: &RequestPlan) -> HttpRequest {
        requests::made_of([&self.trial.exercise.request, changes], &self.values)
    }

    /// The same, for each `${n}` from 1 to `count`.
    pub fn numbered_requests(&self, changes: &RequestPlan, count: usize) -> Vec<HttpRequest> {
        let plans = [&self.trial.exercise.request, changes];
        let request =
            |number: usize| requests::made_of(plans, &self.values.and(NUMBER, &number.to_string()));
        (1..=count).map(request).collect()
    }

    pub fn send_while(
        &mut self,
        request: &HttpRequest,
        script: &[ScriptEntry],
    ) -> Result<Exchange, NotPassed> {
        self.follow(script)?;
        self.send(request)
    }

    pub fn send(&mut self, request: &HttpRequest) -> Result<Exchange, NotPassed> {
        let mut exchanges = self.send_at_once(std::slice::from_ref(request))?;
        Ok(exchanges.remove(0).if_whole())
    }

    /// Starts the server if it is not running, so that one crash hides no other path.
    pub fn send_at_once(&mut self, requests: &[HttpRequest]) -> Result<Vec<Exchange>, NotPassed> {
        let address = self.server()?.address;
        let mut exchanges = requests::send_at_once(requests, address, &self.trial.exercise.answer)?;
        self.note_time(
            exchanges
                .iter()
                .any(|exchange| exchange.took >= requests[0].patience),
        );
        let is_unanswered =
            |exchange: &Exchange| matches!(exchange.reaction, Reaction::NoResponse(_));
        let mut ending = String::new();
        if let Some(server) = &mut *self.server
            && exchanges.iter().any(is_unanswered)
            && wait_until(DYING_TIME, || server.is_dead())
        {
            ending = format!(
                "; the process is gone: {}",
                server.process.output().summary()
            );
        }
        let circumstances = self.circumstances(&[]);
        for exchange in &mut exchanges {
            exchange.sent += &circumstances;
            if let Reaction::NoResponse(cause) = &mut exchange.reaction {
                *cause += &ending;
            }
        }
        Ok(exchanges)
    }

    /// Sends requests to the server as it is, from any thread.
    pub fn sender(&self, address: SocketAddr) -> impl Fn(&HttpRequest) -> Exchange + Sync + use<> {
        let answer_pointer = self.trial.exercise.answer.clone();
        move |request| {
            requests::send(request, request.connect(address), address, &answer_pointer).if_whole()
        }
    }

    /// Runs it as a command: the ordinary run, with `changes`.
    pub fn run(
        &mut self,
        changes: &RunPlan,
        limit: Option<Duration>,
    ) -> Result<Exchange, NotPassed> {
        let ordinary = &self.trial.exercise.run;
        let arguments = changes.arguments.as_ref().or(ordinary.arguments.as_ref());
        let arguments = Vec::from_iter(
            arguments
                .into_iter()
                .flatten()
                .map(|word| self.values.word(word)),
        );
        let stdin = changes.stdin.as_ref().or(ordinary.stdin.as_ref());
        let stdin = stdin.map(|text| self.values.text(text));
        let limit = limit
            .or(changes.timeout)
            .or(ordinary.timeout)
            .unwrap_or(START_TIME);
        if !changes.keeps_outputs {
            self.remove_outputs()?;
        }
        let env = self.env(&changes.variables);
        let (output, took) = self
            .work_dir
            .run(&arguments, stdin.as_deref(), &env, limit)?;
        self.note_time(output.status.is_none());
        Ok(Exchange {
            sent: describe_run(&arguments, stdin.as_deref())
                + &self.circumstances(&changes.variables),
            reaction: Reaction::Run(output),
            took,
            answer_pointer: self.trial.exercise.answer.clone(),
        })
    }

    /// The server, which is started if it is not running. A program may try its model as it starts,
    /// so a script that no call has reached yet is held back until then.
    pub fn server(&mut self) -> Result<&mut RunningServer, NotPassed> {
        if self.server.as_mut().is_none_or(RunningServer::is_dead) {
            let has_crashed = self.has_crashed();
            let is_script_unused = !self.script.is_empty() && self.endpoint.calls().is_empty();
            if is_script_unused {
                self.endpoint.follow(&[ScriptWord::Ok.into()])?;
            }
            self.restart()?;
            self.has_crashed = has_crashed;
            if is_script_unused {
                self.endpoint.follow(&self.script)?;
            }
        }
        Ok(self.server.as_mut().expect("it has just been started"))
    }

    /// Stops the server if it runs, and starts it in the same copy.
    pub fn restart(&mut self) -> CheckOutcome {
        if let Some(server) = self.server.take() {
            self.work_dir.finish(server.process);
        }
        let env = self.env(&[]);
        self.note_time(true);
        *self.server = Some(RunningServer::start(
            &mut self.work_dir,
            self.trial.exercise.port,
            &env,
        )?);
        self.note_time(false);
        self.has_crashed = false;
        Ok(())
    }

    /// Ends the server with SIGKILL, so that it saves nothing on the way out.
    pub fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            self.work_dir.keep(server.process.output());
        }
    }

    /// Whether a step or a probe has told the endpoint what to do.
    pub fn has_own_script(&self) -> bool {
        !matches!(
            self.script[..],
            [] | [ScriptEntry {
                content: Content::Word(ScriptWord::Ok),
                ..
            }]
        )
    }

    /// Whether the server has ended by itself since it was last started on purpose.
    pub fn has_crashed(&mut self) -> bool {
        self.has_crashed || self.server.as_mut().is_some_and(RunningServer::is_dead)
    }

    /// Lets the work folder's search see what a running server has said so far.
    pub fn keep_output(&mut self) {
        if let Some(server) = &mut *self.server {
            self.work_dir.keep(server.process.output());
        }
    }

    /// Stops the server, which flushes its buffers, and returns all that it said.
    pub fn stop(&mut self) -> Result<Option<Output>, NotPassed> {
        let Some(server) = self.server.take() else {
            return Ok(None);
        };
        std::thread::sleep(AFTERMATH);
        Ok(Some(self.work_dir.finish(server.process)))
    }

    /// See `Trial::note_time`.
    pub fn note_time(&self, depends_on_time: bool) {
        self.trial.note_time(depends_on_time);
    }

    /// For a probe that has given the endpoint its answers directly.
    pub fn forget_script(&mut self) {
        self.script.clear();
    }

    /// The exercise's variables, ours, and then `more`.
    pub fn env(&self, more: &[(String, Option<String>)]) -> Env {
        let mut env = Env::new();
        for (name, value) in self
            .trial
            .exercise
            .variables
            .iter()
            .chain(&self.variables)
            .chain(more)
        {
            env.retain(|earlier| earlier.0 != *name);
            if let Some(value) = value {
                env.push((name.clone(), self.values.word(value)));
            }
        }
        env
    }

    /// What the endpoint does, and which variables are not as the exercise usually has them.
    pub fn circumstances(&self, more: &[(String, Option<String>)]) -> String {
        let mut words = String::new();
        if !self.script.is_empty() {
            let entries = Vec::from_iter(self.script.iter().map(ScriptEntry::to_string));
            words += &format!("\nwhile the endpoint {}", entries.join(", then "));
        }
        let mut changes: Vec<(&String, String)> = Vec::new();
        for (name, value) in self.variables.iter().chain(more) {
            changes.retain(|earlier| earlier.0 != name);
            changes.push(match value {
                Some(value) => (name, format!("{name}={}", quoted(&self.values.text(value)))),
                None => (name, format!("{name} unset")),
            });
        }
        if !changes.is_empty() {
            let changes = Vec::from_iter(changes.into_iter().map(|change| change.1));
            words += &format!("\nwith {}", changes.join(" and "));
        }
        words
    }

    /// What was last put in one of the exercise's `files`.
    pub fn planted_text(&self, path: &str) -> Option<String> {
        let (_, content) = self
            .trial
            .exercise
            .files
            .iter()
            .find(|file| file.0 == path)?;
        Some(self.values.text(content))
    }

    fn draw_again(&mut self) {
        self.values = Values::draw(self.trial.exercise, &self.trial.random, &self.endpoint);
    }

    fn plant_files(&mut self) -> CheckOutcome {
        for (path, content) in &self.trial.exercise.files {
            self.work_dir
                .plant(&self.values.text(path), &self.values.text(content))?;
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

impl Drop for Program<'_> {
    /// The onsite sheet shows a receipt from one of our runs.
    fn drop(&mut self) {
        let mut outputs = Vec::new();
        for path in &self.trial.exercise.outputs {
            let path = self.values.text(path);
            let found = self.work_dir.find(&path);
            let text = found.and_then(|file| text::read(&file, 1).ok());
            outputs.extend(text.map(|text| Document { path, text }));
        }
        self.trial.submission.offer_sample_outputs(&outputs);
    }
}

fn describe_run(arguments: &[String], stdin: Option<&str>) -> String {
    let mut words = String::from("the start command");
    for argument in arguments {
        words += &format!(" {}", quoted(&clip(argument, 200)));
    }
    if let Some(stdin) = stdin {
        words += &format!("\nwith this on stdin: {}", clip(stdin.trim_end(), 200));
    }
    words
}
