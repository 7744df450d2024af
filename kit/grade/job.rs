//! One submission's checks: what they need to know, and the order and place in which they run.

use super::sandbox::{self, Sandbox};
use super::{WORKER, tree, trial::Trial};
use crate::checks::{Check, Outcome, Stop, When};
use crate::packet::{self, Packet};
use crate::{Quit, process::Process, rubric::Settings, text};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{env, fs, time::Duration};

/// Every wait in a check has its own limit. This is the net under them.
const CHECK_TIME: Duration = Duration::from_secs(300);

pub struct Job {
    pub packet: &'static Packet,
    pub seed: u64,
    pub settings: Settings,
    pub scratch: PathBuf,
    pub sandbox: Sandbox,
    /// The command that starts the submission, and the folder that it runs in.
    pub run: String,
    pub folder: String,
    pub has_code: bool,
    /// The request ids in `--access-log`.
    pub issued: Option<Vec<String>>,
    /// Learnt from the first check. Until then, the packet's default port is claimed too.
    pub honours_port: AtomicBool,
    /// Whether it writes to the folder that it was built in, wherever it is started.
    pub pinned: AtomicBool,
}

impl Job {
    pub fn sent(&self) -> PathBuf {
        self.scratch.join("sent")
    }

    /// Runs the happy path, and then the `wanted` checks on `lanes` threads.
    /// `built` is an error when there is nothing to start.
    pub fn run_checks(
        &self,
        wanted: &[usize],
        built: Result<(), Stop>,
        lanes: usize,
    ) -> Vec<Outcome> {
        let checks = self.packet.checks;
        let first = checks.iter().position(Check::is_first);
        let first = first.expect("a packet has a first check");
        let happy = built.and_then(|()| match self.launch(first) {
            // Everything hangs on this one, so a miss that proves nothing gets a second try.
            Err(Stop::Blocked(_)) => self.launch(first),
            outcome => outcome,
        });
        let lanes = if self.find_pinned() { 1 } else { lanes };
        super::side_by_side(wanted, lanes, |&index| {
            self.after(&happy, &checks[index], index)
        })
    }

    fn after(&self, happy: &Outcome, check: &Check, index: usize) -> Outcome {
        let on_files = || self.probe(index);
        match (check.when, happy) {
            (When::First, _) => happy.clone(),
            (When::Files, _) | (When::FilesMustNot, Ok(_) | Err(Stop::Fail { .. })) => on_files(),
            (When::FilesMustNot, Err(stop)) => on_files().and(Err(stop.blocking())),
            (When::Evidence, Err(stop)) => {
                Err(Stop::Review(format!("Not measured: {}", stop.reason())))
            }
            (When::Started, Err(Stop::Fail { .. } | Stop::Blocked(_))) | (_, Ok(_)) => {
                self.launch(index)
            }
            (When::Started | When::Working, Err(stop)) => Err(stop.blocking()),
        }
    }

    /// Outside the sandbox, a path compiled into a program leads back to `copy`.
    fn find_pinned(&self) -> bool {
        let listing = |cell: &str| {
            let entries =
                tree::walk(&self.scratch.join(cell).join("app"), |_| true).unwrap_or_default();
            Vec::from_iter(entries.into_iter().map(|entry| {
                (
                    entry.path,
                    entry.about.is_file().then(|| entry.about.modified().ok()),
                )
            }))
        };
        let pinned = !self.run.is_empty() && listing("copy") != listing("master");
        self.pinned.store(pinned, SeqCst);
        pinned
    }

    /// Runs one check in this process.
    fn probe(&self, index: usize) -> Outcome {
        (self.packet.checks[index].probe)(&Trial::new(self, index))
    }

    fn launch(&self, index: usize) -> Outcome {
        if !self.sandbox.enabled {
            return self.probe(index);
        }
        let order = self.scratch.join(format!("check-{index}.json"));
        fs::write(&order, self.order(index).to_string())?;
        let mut worker = sandbox::outer();
        worker.arg(env::current_exe()?).arg(WORKER).arg(order);
        let output = Process::run(&mut worker, CHECK_TIME)?;
        match serde_json::from_str(&output.stdout) {
            Ok(outcome) => outcome_from(&outcome),
            Err(_) => Err(Stop::Trouble(format!(
                "a check broke down: {}",
                output.summary()
            ))),
        }
    }

    fn order(&self, index: usize) -> Value {
        let texts =
            |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
        json!({
            "packet": self.packet.name,
            "check": index,
            "seed": self.seed,
            "settings": self.settings,
            "lent": texts(&self.sandbox.lent),
            "hidden": texts(&self.sandbox.hidden),
            "run": self.run,
            "folder": self.folder,
        })
    }
}

/// The other side of `launch`: one check, in the network of its own that it was started in.
pub fn worker(words: &[String]) -> Result<u8, Quit> {
    let path = PathBuf::from(words.concat());
    let order = text::read(&path, 16).map_err(Quit::Usage)?;
    let order: Value =
        serde_json::from_str(&order).map_err(|cause| Quit::Usage(cause.to_string()))?;
    let field = |name: &str| order[name].as_str().unwrap_or_default().to_owned();
    let paths = |name: &str| serde_json::from_value(order[name].clone()).unwrap_or_default();
    let job = Job {
        packet: packet::named(order["packet"].as_str())?,
        seed: order["seed"].as_u64().unwrap_or_default(),
        settings: serde_json::from_value(order["settings"].clone()).unwrap_or_default(),
        scratch: path.with_file_name(""),
        sandbox: Sandbox {
            enabled: true,
            lent: paths("lent"),
            hidden: paths("hidden"),
        },
        run: field("run"),
        folder: field("folder"),
        has_code: true,
        issued: None,
        honours_port: false.into(),
        pinned: false.into(),
    };
    let index = order["check"].as_u64().unwrap_or_default() as usize;
    text::say(&outcome_to(job.probe(index)).to_string());
    Ok(0)
}

fn outcome_to(outcome: Outcome) -> Value {
    match outcome {
        Ok(()) => json!(["pass"]),
        Err(Stop::Fail {
            sent,
            expected,
            received,
        }) => json!(["fail", sent, expected, received]),
        Err(Stop::Review(note)) => json!(["review", note]),
        Err(Stop::Blocked(reason)) => json!(["blocked", reason]),
        Err(Stop::Dead(reason)) => json!(["dead", reason]),
        Err(Stop::Trouble(reason)) => json!(["trouble", reason]),
    }
}

fn outcome_from(value: &Value) -> Outcome {
    let part = |index: usize| value[index].as_str().unwrap_or_default().to_owned();
    Err(match part(0).as_str() {
        "pass" => return Ok(()),
        "fail" => Stop::Fail {
            sent: part(1),
            expected: part(2),
            received: part(3),
        },
        "review" => Stop::Review(part(1)),
        "blocked" => Stop::Blocked(part(1)),
        "dead" => Stop::Dead(part(1)),
        _ => Stop::Trouble(part(1)),
    })
}
