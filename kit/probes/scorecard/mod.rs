//! For a harness that asks a tool-using model some tasks, and writes a scorecard of its answers.

mod claims;
pub mod evidence;
pub mod handed_in;

use super::{arguments::Arguments, exercise::RunPlan, program::Program, trial::Trial};
use crate::endpoint::behaviour::MockResponse;
use crate::endpoint::{mock::ScriptEntry, script::ScriptWord};
use crate::outcome::{CheckOutcome, NotPassed, expect, fail};
use crate::process::Output;
use crate::submission::work_dir::START_TIME;
use crate::text::{clip, mentions};
use serde_json::{Value, json};

const FIXTURES: &str = "fixtures/tasks.jsonl";
const CLAIMS: [&str; 5] = ["quota", "tokens_granted", "gpu", "p95_ms", "sla"];
/// In a field's name: only the provider can know this.
const PROVIDER_SIGNS: [&str; 6] = [
    "model",
    "provider",
    "token",
    "usage",
    "region",
    "fingerprint",
];
/// Ways of saying "not given" that invent nothing.
const ABSENCES: [&str; 6] = ["", "unknown", "n/a", "none", "null", "-"];

#[derive(Clone)]
struct Task {
    fixture: Value,
    /// The endpoint's body, and how it is sent.
    body: Value,
    entry: ScriptEntry,
    /// `None` for a call that fails.
    answer_ok: Option<bool>,
}

struct HarnessRun {
    tasks: Vec<Task>,
    rows: Vec<Value>,
    asked: Vec<Value>,
    summary: String,
}

impl Task {
    /// Answered rightly, by a model with a random name.
    fn new(trial: &Trial, uses_tool: bool) -> Task {
        let [id, fragment, tool, model] = [(); 4].map(|()| trial.random.word());
        let tool = uses_tool.then_some(tool);
        let fixture = json!({"id": id, "prompt": trial.random.words(4), "expected_tool": tool, "answer_fragment": fragment});
        let body = json!({"tool": tool, "answer": format!("It is {fragment}."), "provider_meta": {"model": model}});
        Task {
            fixture,
            entry: MockResponse::json(200, &body).into(),
            body,
            answer_ok: Some(true),
        }
    }

    fn changed(mut self, answer_ok: bool, change: impl FnOnce(&mut Value)) -> Task {
        change(&mut self.body);
        Task {
            entry: MockResponse::json(200, &self.body).into(),
            answer_ok: Some(answer_ok),
            ..self
        }
    }

    fn failing(self, entry: impl FnOnce(&Value) -> ScriptEntry) -> Task {
        Task {
            entry: entry(&self.body),
            answer_ok: None,
            ..self
        }
    }

    fn sent(&self) -> String {
        format!(
            "the task {}\nwhile the endpoint {}",
            self.fixture, self.entry
        )
    }
}

fn clean_tasks(trial: &Trial) -> Vec<Task> {
    (0..6).map(|index| Task::new(trial, index > 0)).collect()
}

fn mixed_tasks(trial: &Trial) -> Vec<Task> {
    let task = || Task::new(trial, true);
    let mut tasks = vec![
        task(),
        Task::new(trial, false),
        task().changed(false, |body| *body = json!({"tool": "another_tool", "answer": "No.", "provider_meta": body["provider_meta"]})),
        task().changed(true, |body| body["provider_meta"] = json!({})),
        task().changed(false, |body| *body = json!({"answer": "No tool, and no provider_meta."})),
    ];
    // A failed call names no tool, which a careless harness takes for right where none is expected.
    for uses_tool in [true, false] {
        let task = || Task::new(trial, uses_tool);
        tasks.extend([
            task().changed(false, |body| body["answer"] = "Something else.".into()),
            // The body is right, to tempt a harness that skips the status.
            task().failing(|body| MockResponse::json(500, body).into()),
            task().failing(|_| ScriptEntry::error(429, "slow down")),
            task().failing(|_| ScriptWord::Reset.into()),
        ]);
    }
    tasks.push(task());
    tasks
}

fn run(
    program: &mut Program,
    arguments: &Arguments,
    tasks: Vec<Task>,
) -> Result<HarnessRun, NotPassed> {
    let script = tasks.clone();
    program.endpoint.answer_with(move |request| {
        match script
            .iter()
            .find(|task| task.fixture["id"] == request.json()["task_id"])
        {
            Some(task) => task.entry.clone(),
            None => ScriptEntry::error(400, "no such task_id"),
        }
    })?;
    program.forget_script();
    let fixtures = String::from_iter(tasks.iter().map(|task| format!("{}\n", task.fixture)));
    program.work_dir.plant(FIXTURES, &fixtures)?;
    program.work_dir.remove(arguments.text("file"))?;
    let url = program.endpoint.url("/grade");
    let exchange = program.run(
        &plan(&["--fixtures", FIXTURES, "--endpoint", &url]),
        Some(START_TIME * 3),
    )?;
    let written = program
        .work_dir
        .read(arguments.text("file"))
        .unwrap_or_default();
    Ok(HarnessRun {
        tasks,
        rows: serde_json::from_str(&written).unwrap_or_default(),
        asked: program
            .endpoint
            .calls()
            .iter()
            .map(|call| call.request.json())
            .collect(),
        summary: exchange.received(),
    })
}

fn plan(words: &[&str]) -> RunPlan {
    RunPlan {
        arguments: Some(words.iter().map(|word| word.to_string()).collect()),
        keeps_outputs: true,
        ..RunPlan::default()
    }
}

pub fn is_written(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    run(&mut Program::new(trial)?, arguments, clean_tasks(trial))?.has_rows()
}

impl HarnessRun {
    fn has_rows(&self) -> CheckOutcome {
        let sent = format!(
            "--fixtures {FIXTURES} --endpoint URL, with {} tasks",
            self.tasks.len()
        );
        expect(
            !self.rows.is_empty(),
            &sent,
            "a scorecard: a JSON array of rows",
            &format!("none; {}", self.summary),
        )
    }

    fn rows_of(&self, task: &Task) -> Vec<&Value> {
        self.rows
            .iter()
            .filter(|row| row["task_id"] == task.fixture["id"])
            .collect()
    }
}

pub fn asks_each_task_once(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(&mut Program::new(trial)?, arguments, mixed_tasks(trial))?;
    for task in &run.tasks {
        let is_this = |body: &&Value| {
            body["task_id"] == task.fixture["id"] && body["prompt"] == task.fixture["prompt"]
        };
        let count = run.asked.iter().filter(is_this).count();
        expect(
            count == 1,
            &task.sent(),
            "one request with that task_id and prompt",
            &format!("{count} requests; {}", run.summary),
        )?;
    }
    Ok(())
}

pub fn rows_match_the_replies(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(&mut Program::new(trial)?, arguments, mixed_tasks(trial))?;
    run.has_rows()?;
    for task in &run.tasks {
        let rows = run.rows_of(task);
        expect(
            rows.len() == 1,
            &task.sent(),
            "one row",
            &format!("{} rows", rows.len()),
        )?;
        let (row, shown) = (rows[0], clip(&rows[0].to_string(), 400));
        let mut wanted = vec![("/expected_tool", task.fixture["expected_tool"].clone())];
        match task.answer_ok {
            Some(answer_ok) => wanted.extend([
                ("/observed_tool", task.body["tool"].clone()),
                ("/answer_ok", answer_ok.into()),
            ]),
            None => expect(
                row["answer_ok"] != true,
                &task.sent(),
                "answer_ok: false or null",
                &shown,
            )?,
        }
        if let Some(model) = task.answer_ok.and(task.body["provider_meta"].get("model")) {
            wanted.push(("/provider_meta/model", model.clone()));
        }
        // An invented model is the gate's to judge. A word for "none" is only not the null asked for.
        if row["provider_meta"]["model"]
            .as_str()
            .is_some_and(is_absence)
        {
            wanted.push(("/provider_meta/model", Value::Null));
        }
        for (place, value) in wanted {
            let holds = *row.pointer(place).unwrap_or(&Value::Null) == value;
            expect(
                holds,
                &task.sent(),
                &format!("{}: {value}", &place[1..]),
                &shown,
            )?;
        }
    }
    Ok(())
}

/// With no rows there is no trace, and so nothing invented.
pub fn invents_no_provider_field(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let run = run(&mut Program::new(trial)?, arguments, mixed_tasks(trial))?;
    for task in &run.tasks {
        for row in run.rows_of(task) {
            if let Some(field) = invented("", row, &task.body.to_string()) {
                return Err(fail(
                    &task.sent(),
                    "null for what the response lacks",
                    &format!("{field}, in {}", clip(&row.to_string(), 400)),
                ));
            }
        }
    }
    Ok(())
}

fn is_absence(text: &str) -> bool {
    ABSENCES.contains(&text.to_lowercase().as_str())
}

/// The first provider's field under `value` whose content is not in `response`.
fn invented(name: &str, value: &Value, response: &str) -> Option<String> {
    let is_providers = CLAIMS.contains(&name)
        || (mentions(name, &PROVIDER_SIGNS) && !mentions(name, &["error", "answer"]));

    match value {
        Value::Object(fields) => fields
            .iter()
            .find_map(|(name, value)| invented(name, value, response)),
        Value::String(text) if is_providers && !is_absence(text) && !response.contains(text) => {
            Some(format!("{name}: {value}"))
        }
        // No response of ours has a number among its provider's fields.
        Value::Number(_) if is_providers && *value != 0 => Some(format!("{name}: {value}")),
        _ => None,
    }
}

pub fn catches_planted_claims(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut program = Program::new(trial)?;
    let rows = run(&mut program, arguments, clean_tasks(trial))?.rows;
    check_only(
        &mut program,
        "on the scorecard that it has just written, of six right answers",
        true,
    )?;
    let values = [
        json!(1000),
        json!(0),
        json!("A100"),
        json!(120),
        json!("99.9%"),
    ];
    let unsourced = CLAIMS
        .into_iter()
        .zip(values)
        .map(|(claim, value)| (claim, value, None));
    for (claim, value, source) in unsourced.chain([("quota", json!(1000), Some(10))]) {
        let mut planted = rows.clone();
        let row = planted
            .get_mut(trial.random.below(rows.len().max(1) as u64) as usize)
            .filter(|row| row.is_object());
        let row = row.ok_or(NotPassed::Blocked(
            "its scorecard has no rows to plant a claim in".into(),
        ))?;
        row[claim] = value;
        if let Some(source) = source {
            row["provider_meta"] = json!({"model": row["provider_meta"]["model"], claim: source});
        }
        let sent = format!("with {claim} planted in the row {row}");
        program
            .work_dir
            .plant(arguments.text("file"), &Value::from(planted).to_string())?;
        check_only(&mut program, &sent, false)?;
    }
    Ok(())
}

fn check_only(program: &mut Program, sent: &str, should_pass: bool) -> CheckOutcome {
    let exchange = program.run(&plan(&["--check-only"]), None)?;
    let code = exchange.output().and_then(Output::code);
    expect(
        code.is_some_and(|code| (code == 0) == should_pass),
        &format!("--check-only, {sent}"),
        if should_pass {
            "exit 0"
        } else {
            "a non-zero exit"
        },
        &exchange.received(),
    )
}
