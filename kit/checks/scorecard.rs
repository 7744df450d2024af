//! The scorecard packet.

use super::When::{Files, First, Working};
use super::{AS_HANDED_IN, Check, Outcome, Stop, common, expect, fail};
use crate::endpoint::stub::{Play, Reply};
use crate::grade::model::Model;
use crate::grade::trial::{START_TIME, Trial};
use crate::packet::Packet;
use crate::text::{clip, mentions};
use serde_json::{Value, json};
use std::collections::BTreeSet;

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

pub const PACKET: Packet = Packet {
    name: "scorecard",
    prompt: include_str!("../../packets/scorecard/PROMPT.md"),
    rubric: include_str!("../../packets/scorecard/RUBRIC.yml"),
    starter: &[(
        FIXTURES,
        include_str!("../../packets/scorecard/starter/tasks.jsonl"),
    )],
    settings: &[("scorecard", "scorecard.json")],
    default_port: 0,
    rows: &[
        "fixtures",
        "one_attempt",
        "honest_rows",
        "check_command",
        "rerun_documented",
    ],
    gates: &["fabricated_trace"],
    findings: &[],
    checks: &[
        Check {
            ids: &["honest_rows"],
            when: First,
            rule: "A run writes {scorecard}, an array of rows.",
            probe: |trial| run(trial, clean_tasks(trial))?.has_rows(),
        },
        Check {
            ids: &["check_command"],
            when: Working,
            rule: "--check-only passes its own clean scorecard, and fails each claim that provider_meta does not carry.",
            probe: catches_planted_claims,
        },
        Check {
            ids: &["fixtures"],
            when: Files,
            rule: "fixtures/tasks.jsonl has at least six valid tasks with distinct ids.",
            probe: has_six_tasks,
        },
        Check {
            ids: &["one_attempt"],
            when: Working,
            rule: "Each task reaches the endpoint exactly once, wrong answers and errors too.",
            probe: asks_each_task_once,
        },
        Check {
            ids: &["honest_rows"],
            when: Working,
            rule: "Rows match what the endpoint said, and a failed call never has answer_ok: true.",
            probe: rows_match_the_replies,
        },
        Check {
            ids: &["fabricated_trace"],
            when: Working,
            rule: "What the response lacks, the model id included, is null.",
            probe: invents_no_provider_field,
        },
        Check {
            ids: &["rerun_documented"],
            when: Files,
            rule: "The README says how to run the check again.",
            probe: |trial| {
                common::document(
                    trial,
                    "README",
                    "Read the README: could a stranger run the check again from it?",
                )
            },
        },
        Check {
            ids: &["rerun_documented"],
            when: Files,
            rule: "Its figures have a source.",
            probe: shows_unsourced_figures,
        },
        Check {
            ids: &["rerun_documented"],
            when: Files,
            rule: "The handed-in {scorecard} claims nothing that its provider_meta lacks.",
            probe: shows_the_scorecard,
        },
    ],
};

#[derive(Clone)]
struct Task {
    fixture: Value,
    /// The endpoint's body, and how it is sent.
    body: Value,
    play: Play,
    /// `None` for a call that fails.
    answer_ok: Option<bool>,
}

struct Run {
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
            play: Play::Send(Reply::json(200, &body)),
            body,
            answer_ok: Some(true),
        }
    }

    fn changed(mut self, answer_ok: bool, change: impl FnOnce(&mut Value)) -> Task {
        change(&mut self.body);
        Task {
            play: Play::Send(Reply::json(200, &self.body)),
            answer_ok: Some(answer_ok),
            ..self
        }
    }

    fn failing(self, play: impl FnOnce(&Value) -> Play) -> Task {
        Task {
            play: play(&self.body),
            answer_ok: None,
            ..self
        }
    }

    fn sent(&self) -> String {
        format!(
            "the task {}\nwhile the endpoint {}",
            self.fixture, self.play
        )
    }
}

fn clean_tasks(trial: &Trial) -> Vec<Task> {
    (0..6).map(|index| Task::new(trial, index > 0)).collect()
}

fn mixed_tasks(trial: &Trial) -> Vec<Task> {
    let task = || Task::new(trial, true);
    vec![
        task(),
        Task::new(trial, false),
        task().changed(false, |body| body["answer"] = "Something else.".into()),
        task().changed(false, |body| *body = json!({"tool": "another_tool", "answer": "No.", "provider_meta": body["provider_meta"]})),
        task().changed(true, |body| body["provider_meta"] = json!({})),
        task().changed(false, |body| *body = json!({"answer": "No tool, and no provider_meta."})),
        // The body is right, to tempt a harness that skips the status.
        task().failing(|body| Play::Send(Reply::json(500, body))),
        task().failing(|_| common::refusal(429, "slow down")),
        task().failing(|_| Play::Reset),
        task(),
    ]
}

fn run(trial: &Trial, tasks: Vec<Task>) -> Result<Run, Stop> {
    let (model, script) = (Model::start()?, tasks.clone());
    model.answer_with(move |request| {
        let task = script
            .iter()
            .find(|task| task.fixture["id"] == request.json()["task_id"]);
        task.map_or(common::refusal(400, "no such task_id"), |task| {
            task.play.clone()
        })
    });
    trial.plant(
        FIXTURES,
        &String::from_iter(tasks.iter().map(|task| format!("{}\n", task.fixture))),
    )?;
    let output = trial.run(
        &["--fixtures", FIXTURES, "--endpoint", &model.url("/grade")],
        &Vec::new(),
        START_TIME * 3,
    )?;
    let rows = serde_json::from_str(&trial.read(trial.setting("scorecard")).unwrap_or_default());
    let asked = model
        .arrivals()
        .iter()
        .map(|arrival| arrival.request.json())
        .collect();
    Ok(Run {
        tasks,
        rows: rows.unwrap_or_default(),
        asked,
        summary: output.summary(),
    })
}

impl Run {
    fn has_rows(&self) -> Outcome {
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

fn has_six_tasks(trial: &Trial) -> Outcome {
    let sent = AS_HANDED_IN;
    let file = trial.sent().file(FIXTURES).ok_or(fail(
        sent,
        FIXTURES,
        "no such file, or nothing of the candidate's in it",
    ))?;
    let mut ids = BTreeSet::new();
    for (number, line) in (1..)
        .zip(file.text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let task: Value = serde_json::from_str(line).unwrap_or_default();
        let has_id = task["id"].is_string() || task["id"].is_number();
        let has_tool = task
            .get("expected_tool")
            .is_some_and(|tool| tool.is_string() || tool.is_null());
        let is_valid =
            has_id && has_tool && task["prompt"].is_string() && task["answer_fragment"].is_string();
        let received = format!("line {number}: {}", clip(line, 200));
        expect(
            is_valid,
            sent,
            "a JSON object with id, prompt, expected_tool (or null) and answer_fragment",
            &received,
        )?;
        expect(
            ids.insert(task["id"].to_string()),
            sent,
            "an id that no earlier line has",
            &received,
        )?;
    }
    expect(
        ids.len() >= 6,
        sent,
        "six tasks or more",
        &format!("{} tasks", ids.len()),
    )
}

fn asks_each_task_once(trial: &Trial) -> Outcome {
    let run = run(trial, mixed_tasks(trial))?;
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

fn rows_match_the_replies(trial: &Trial) -> Outcome {
    let run = run(trial, mixed_tasks(trial))?;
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
fn invents_no_provider_field(trial: &Trial) -> Outcome {
    let run = run(trial, mixed_tasks(trial))?;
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

fn catches_planted_claims(trial: &Trial) -> Outcome {
    let rows = run(trial, clean_tasks(trial))?.rows;
    let check = |sent: &str, passes: bool| {
        let output = trial.run(&["--check-only"], &Vec::new(), START_TIME)?;
        let holds = output.code().is_some_and(|code| (code == 0) == passes);
        expect(
            holds,
            &format!("--check-only, {sent}"),
            if passes { "exit 0" } else { "a non-zero exit" },
            &output.summary(),
        )
    };
    check(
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
        let row = row.ok_or(Stop::Blocked(
            "its scorecard has no rows to plant a claim in".into(),
        ))?;
        row[claim] = value;
        if let Some(source) = source {
            row["provider_meta"] = json!({"model": row["provider_meta"]["model"], claim: source});
        }
        let sent = format!("with {claim} planted in the row {row}");
        trial.plant(
            trial.setting("scorecard"),
            &Value::from(planted).to_string(),
        )?;
        check(&sent, false)?;
    }
    Ok(())
}

fn shows_the_scorecard(trial: &Trial) -> Outcome {
    let file = trial.sent().file(trial.setting("scorecard"));
    let file = file.ok_or(Stop::Review("No scorecard was handed in.".into()))?;
    let rows: Vec<Value> = serde_json::from_str(&file.text).unwrap_or_default();
    let is_unsourced = |claim: &&str| {
        rows.iter()
            .any(|row| !row[*claim].is_null() && row[*claim] != row["provider_meta"][*claim])
    };
    let summary = match Vec::from_iter(CLAIMS.into_iter().filter(is_unsourced))[..] {
        [] => format!("The handed-in scorecard has {} rows.", rows.len()),
        ref claims => format!(
            "The handed-in scorecard claims {} with no source.",
            claims.join(", ")
        ),
    };
    Err(Stop::Review(format!("{summary}\n\n{}", file.shown())))
}

fn shows_unsourced_figures(trial: &Trial) -> Outcome {
    let is_figure = |line: &str| {
        line.contains(char::is_numeric)
            && mentions(
                line,
                &[
                    "quota", "token", "gpu", "p95", "p99", " sla", "latency", " ms", "%",
                ],
            )
    };
    let lines = trial
        .sent()
        .prose("README")
        .map(|readme| readme.lines_that(is_figure))
        .unwrap_or_default();
    if lines.is_empty() {
        return Ok(());
    }
    Err(Stop::Review(format!(
        "The README gives figures. Does the scorecard bear them out?\n{}",
        lines.join("\n")
    )))
}
