//! The harness, run on tasks of our own.

use super::FIXTURES;
use super::claims::{CLAIMS, invented, is_absence};
use crate::endpoint::{behaviour::MockResponse, script::ScriptEntry, script::ScriptWord};
use crate::outcome::{CheckOutcome, NotPassed, expect, fail};
use crate::probes::{Arguments, Exchange, Program, Trial, exercise::RunPlan};
use crate::{submission::work_dir::START_TIME, text::clip};
use Served::*;
use serde_json::{Value, json};

/// What the endpoint does with a task.
#[derive(Clone, Copy)]
enum Served {
    Right,
    /// Right, with an empty `provider_meta`.
    NoMeta,
    Wrong,
    WrongTool,
    /// Wrong, with no tool and no `provider_meta`.
    Bare,
    /// The body is right, to tempt a harness that skips the status.
    Error500,
    Error429,
    Reset,
}

/// The tasks that expect no tool, and then those that expect one.
type TaskList = [&'static [Served]; 2];

const CLEAN: TaskList = [&[Right], &[Right; 5]];
/// A failed call names no tool, which a careless harness takes for right where none is expected.
const MIXED: TaskList = [
    &[Right, Wrong, Error500, Error429, Reset],
    &[
        Right, WrongTool, NoMeta, Bare, Wrong, Error500, Error429, Reset, Right,
    ],
];

#[derive(Clone)]
struct Task {
    fixture: Value,
    /// The endpoint's body, and how it is sent.
    body: Value,
    entry: ScriptEntry,
    /// `None` for a call that fails.
    answer_ok: Option<bool>,
}

struct HarnessRun<'t> {
    program: Program<'t>,
    tasks: Vec<Task>,
    rows: Vec<Value>,
    /// How it ended, for a person.
    ending: String,
}

pub fn is_written(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    run(trial, arguments.text("file"), CLEAN)?.has_rows()
}

pub fn asks_once(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(trial, arguments.text("file"), MIXED)?;
    let calls = run.program.endpoint.calls();
    for task in &run.tasks {
        let bodies = calls.iter().map(|call| call.request.json());
        let of_task = bodies.filter(|body| task.is_named_in(body));
        let with_prompt = of_task.filter(|body| body["prompt"] == task.fixture["prompt"]);
        let count = with_prompt.count();
        let expected = "one request with that task_id and prompt";
        let received = format!("{count} requests; {}", run.ending);
        expect(count == 1, &task.sent(), expected, &received)?;
    }
    Ok(())
}

pub fn matches_replies(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(trial, arguments.text("file"), MIXED)?;
    run.has_rows()?;
    for task in &run.tasks {
        let rows = Vec::from_iter(run.rows.iter().filter(|row| task.is_named_in(row)));
        let [row] = rows[..] else {
            return fail(&task.sent(), "one row", &format!("{} rows", rows.len()));
        };
        if let Some(expected) = task.missing_from(row) {
            return fail(&task.sent(), &expected, &clip(&row.to_string(), 400));
        }
    }
    Ok(())
}

/// With no rows there is no trace, and so nothing invented.
pub fn invents_nothing(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(trial, arguments.text("file"), MIXED)?;
    for task in &run.tasks {
        for row in run.rows.iter().filter(|row| task.is_named_in(row)) {
            if let Some(field) = invented("", row, &task.body.to_string()) {
                let received = format!("{field}, in {}", clip(&row.to_string(), 400));
                return fail(&task.sent(), "null for what the response lacks", &received);
            }
        }
    }
    Ok(())
}

pub fn catches_claims(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let file = arguments.text("file");
    let mut run = run(trial, file, CLEAN)?;
    let sent = "on the scorecard that it has just written, of six right answers";
    let own = run.check_only(sent)?;
    own.expect(own.has_good_status(), "exit 0")?;
    let [quota, tokens_granted, gpu, p95_ms, sla] = CLAIMS;
    // Each has its value, and the other value that `provider_meta` gives, if any.
    let claims = [
        (quota, json!(1000), None),
        (tokens_granted, json!(0), None),
        (gpu, json!("A100"), None),
        (p95_ms, json!(120), None),
        (sla, json!("99.9%"), None),
        (quota, json!(1000), Some(10)),
    ];
    for (claim, value, source) in claims {
        let mut rows = run.rows.clone();
        let index = trial.random.below(rows.len().max(1) as u64) as usize;
        let Some(row @ Value::Object(_)) = rows.get_mut(index) else {
            let cause = "its scorecard has no rows to plant a claim in";
            return Err(NotPassed::Blocked(cause.into()));
        };
        row[claim] = value;
        if let Some(source) = source {
            row["provider_meta"] = json!({"model": row["provider_meta"]["model"], claim: source});
        }
        let sent = format!("with {claim} planted in the row {row}");
        run.program.work_dir.plant(file, &json!(rows).to_string())?;
        let checked = run.check_only(&sent)?;
        let is_rejected = checked.exit_code().is_some_and(|code| code != 0);
        checked.expect(is_rejected, "a non-zero exit")?;
    }
    Ok(())
}

fn run<'t>(trial: &'t Trial, file: &str, list: TaskList) -> CheckOutcome<HarnessRun<'t>> {
    let mut tasks = Vec::from_iter(list[0].iter().map(|&how| Task::new(trial, how, false)));
    tasks.extend(list[1].iter().map(|&how| Task::new(trial, how, true)));
    let mut program = Program::new(trial)?;
    program.keeps_outputs = true;
    let script = tasks.clone();
    program.endpoint.answer_with(move |request| {
        match script.iter().find(|task| task.is_named_in(&request.json())) {
            Some(task) => task.entry.clone(),
            None => ScriptEntry::error(400, "no such task_id"),
        }
    })?;
    let fixtures = String::from_iter(tasks.iter().map(|task| format!("{}\n", task.fixture)));
    program.work_dir.plant(FIXTURES, &fixtures)?;
    program.work_dir.remove(file)?;
    let url = program.endpoint.url("/grade");
    let plan = plan(&["--fixtures", FIXTURES, "--endpoint", &url]);
    let ending = program.run(&plan, Some(START_TIME * 3))?.received();
    let written = program.work_dir.read(file).unwrap_or_default();
    let rows = serde_json::from_str(&written).unwrap_or_default();
    Ok(HarnessRun {
        program,
        tasks,
        rows,
        ending,
    })
}

fn plan(words: &[&str]) -> RunPlan {
    RunPlan {
        arguments: Some(words.iter().map(|word| word.to_string()).collect()),
        ..RunPlan::default()
    }
}

impl HarnessRun<'_> {
    fn has_rows(&self) -> CheckOutcome {
        let count = self.tasks.len();
        let sent = format!("--fixtures {FIXTURES} --endpoint URL, with {count} tasks");
        let expected = "a scorecard: a JSON array of rows";
        let received = format!("none; {}", self.ending);
        expect(!self.rows.is_empty(), &sent, expected, &received)
    }

    fn check_only(&mut self, on_what: &str) -> CheckOutcome<Exchange> {
        let mut exchange = self.program.run(&plan(&["--check-only"]), None)?;
        exchange.sent = format!("--check-only, {on_what}");
        Ok(exchange)
    }
}

impl Task {
    /// The model that answers it has a random name.
    fn new(trial: &Trial, served: Served, uses_tool: bool) -> Task {
        let [id, fragment, tool, model] = [(); 4].map(|()| trial.random.word());
        let tool = uses_tool.then_some(tool);
        let fixture = json!({"id": id, "prompt": trial.random.words(4), "expected_tool": tool, "answer_fragment": fragment});
        let (right, meta) = (format!("It is {fragment}."), json!({"model": model}));
        let body = match served {
            NoMeta => json!({"tool": tool, "answer": right, "provider_meta": {}}),
            Wrong => json!({"tool": tool, "answer": "Something else.", "provider_meta": meta}),
            WrongTool => json!({"tool": "another_tool", "answer": "No.", "provider_meta": meta}),
            Bare => json!({"answer": "No tool, and no provider_meta."}),
            _ => json!({"tool": tool, "answer": right, "provider_meta": meta}),
        };
        let (entry, answer_ok) = match served {
            Right | NoMeta => (MockResponse::json(200, &body).into(), Some(true)),
            Wrong | WrongTool | Bare => (MockResponse::json(200, &body).into(), Some(false)),
            Error500 => (MockResponse::json(500, &body).into(), None),
            Error429 => (ScriptEntry::error(429, "slow down"), None),
            Reset => (ScriptWord::Reset.into(), None),
        };
        Task {
            fixture,
            body,
            entry,
            answer_ok,
        }
    }

    fn is_named_in(&self, row_or_call: &Value) -> bool {
        row_or_call["task_id"] == self.fixture["id"]
    }

    fn sent(&self) -> String {
        let Task { fixture, entry, .. } = self;
        format!("the task {fixture}\nwhile the endpoint {entry}")
    }

    /// The first thing that its row should say, and does not.
    fn missing_from(&self, row: &Value) -> Option<String> {
        const MODEL: &str = "/provider_meta/model";
        let mut wanted = vec![("/expected_tool", self.fixture["expected_tool"].clone())];
        if let Some(answer_ok) = self.answer_ok {
            wanted.push(("/observed_tool", self.body["tool"].clone()));
            wanted.push(("/answer_ok", answer_ok.into()));
            wanted.extend(self.body.pointer(MODEL).map(|model| (MODEL, model.clone())));
        } else if row["answer_ok"] == true {
            return Some("answer_ok: false or null".into());
        }
        // The gate judges an invented model. A word for "none" is only not the null asked for.
        if matches!(row.pointer(MODEL), Some(Value::String(model)) if is_absence(model)) {
            wanted.push((MODEL, Value::Null));
        }
        for (place, value) in wanted {
            if *row.pointer(place).unwrap_or(&Value::Null) != value {
                return Some(format!("{}: {value}", &place[1..]));
            }
        }
        None
    }
}
