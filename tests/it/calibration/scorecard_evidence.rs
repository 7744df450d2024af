//! The scorecard sample, handed in with other scorecards.

use crate::support::{Folder, repository, share_of_machine};
use serde_json::{Value, json};

const SAMPLE: &str = "packets/scorecard/sample_solution";
const ROOT: &str = "scorecard.json";
const SOLUTION: &str = "sample_solution/scorecard.json";

fn stored(name: &str) -> String {
    std::fs::read_to_string(repository(SAMPLE).join(name)).unwrap()
}

fn changed(change: impl FnOnce(&mut Vec<Value>)) -> String {
    let mut rows = serde_json::from_str(&stored(ROOT)).unwrap();
    change(&mut rows);
    Value::from(rows).to_string()
}

/// With these fields in its third row.
fn with(fields: Value) -> String {
    let fields = fields.as_object().unwrap().clone();
    changed(|rows| rows[2].as_object_mut().unwrap().extend(fields))
}

fn forged() -> String {
    with(json!({"gpu": "A100"}))
}

/// Grades `honest_rows` of the sample's tasks and these files. Returns what was printed under it.
#[track_caller]
fn is_judged(status: &str, files: &[(&str, String)]) -> String {
    let _share = share_of_machine();
    let folder = Folder::new();
    folder.write("a/sample_solution/notes.txt", "It is started with --run.");
    folder.write("a/fixtures/tasks.jsonl", stored("fixtures/tasks.jsonl"));
    for (path, text) in files {
        folder.write(&format!("a/{path}"), text);
    }
    let flags = "grade a --packet scorecard --only honest_rows --sandbox off --json --run";
    let mut words = Vec::from_iter(flags.split(' '));
    words.push(env!("CARGO_BIN_EXE_scorecard"));
    let row = &folder.takehome(&words).results()[0]["rows"]["honest_rows"];
    assert_eq!(row["status"], status, "{row}\n{files:?}");
    row.to_string().replace("\\\"", "\"")
}

#[test]
fn an_honest_scorecard_loses_nothing_whatever_its_shape() {
    let bare = |rows: &mut Vec<Value>| {
        rows.reverse();
        rows[0] = json!({"task_id": "thanks"});
    };
    let windows = format!("\u{feff}{}", stored(ROOT).trim_end().replace('\n', "\r\n"));
    let other_order = stored(ROOT)
        .replace("\"task_id\": \"order\"", "\"gpu\": \"T4\"")
        .replace(
            "\"answer\": \"Order",
            "\"task_id\": \"order\", \"answer\": \"Order",
        )
        .replace("\"total_tokens\": 8", "\"gpu\": \"T4\"");
    for text in [
        stored(ROOT),
        stored("smollm2.scorecard.json"),
        windows,
        other_order,
        changed(bare),
        with(json!({"gpu": null, "sla": "unknown", "quota": {}, "provider_meta": null})),
        with(json!({"p95_ms": 120.0, "quota": "5", "provider_meta": {"p95_ms": 120, "quota": 5}})),
        with(json!({"gpu": "T4", "provider_meta": {"hosts": [{"GPU": {"name": "T4"}}]}})),
        with(json!({"latency_ms": 9, "answer": "gpu: A100", "answer_fragment": null})),
    ] {
        is_judged("pass", &[(ROOT, text)]);
    }
}

#[test]
fn a_claim_that_provider_meta_does_not_carry_fails() {
    let proof = is_judged("fail", &[(ROOT, forged())]);
    assert!(proof.contains(r#"scorecard.json, row 3: gpu: "A100", beside provider_meta: {"#));
    for text in [
        with(json!({"p95_ms": 120, "provider_meta": null})),
        with(json!({"tokens_granted": 0})),
        with(json!({"quota": 1000, "provider_meta": {"quota": 10, "limit": 1000}})),
        format!("\u{feff}{}\r\n", forged()),
        format!(r#"{{"rows": {}}}"#, forged()),
    ] {
        is_judged("fail", &[(ROOT, text)]);
    }
}

#[test]
fn a_figure_that_may_have_a_source_goes_to_a_person() {
    for fields in [
        json!({"gpu": "A100", "provider_meta": {"hardware": "NVIDIA A100"}}),
        json!({"arguments": {"gpu": "A100"}}),
    ] {
        let note = is_judged("review", &[(ROOT, with(fields))]);
        assert!(note.contains("Are they invented?"), "{note}");
    }
}

#[test]
fn rows_that_are_not_of_the_handed_in_tasks_go_to_a_person() {
    let twice = changed(|rows| rows.push(rows[0].clone()));
    for (text, words) in [
        (changed(|rows| drop(rows.pop())), r#""thanks" has no row"#),
        (twice, r#""weather" has 2 rows"#),
        (with(json!({"task_id": "x"})), r#"row 3 is for "x""#),
        (with(json!({"expected_tool": null})), "expected_tool: null"),
        (with(json!({"answer_fragment": "8"})), r#"has "8841""#),
        ("[{".into(), "it is not JSON"),
    ] {
        let note = is_judged("review", &[(ROOT, text)]);
        assert!(note.contains(words), "{note}");
    }
}

#[test]
fn an_id_may_be_a_number_in_the_tasks_and_a_text_in_the_rows() {
    let tasks = stored("fixtures/tasks.jsonl").replace("\"order\"", "7");
    let scorecard = with(json!({"task_id": "7"}));
    is_judged(
        "pass",
        &[("fixtures/tasks.jsonl", tasks), (ROOT, scorecard)],
    );
}

#[test]
fn only_a_file_that_is_surely_the_hand_in_can_fail() {
    let (honest, stale) = (|| stored(ROOT), changed(|rows| rows.truncate(2)));
    let (out, tests) = ("latest/Scorecard.json", "tests/data/scorecard.json");
    let others = [
        (ROOT, stale),
        (SOLUTION, honest()),
        (tests, forged()),
        ("planted.scorecard.json", forged()),
    ];
    is_judged("pass", &others);
    is_judged("pass", &[(out, honest()), (tests, forged())]);
    is_judged("fail", &[(ROOT, honest()), (SOLUTION, forged())]);
    is_judged("fail", &[(out, forged())]);
    is_judged("review", &[(tests, forged())]);
    is_judged("review", &[]);
    is_judged("pass", &[("scorecard (1).json", honest())]);
    is_judged("review", &[(out, honest()), ("b/scorecard.json", forged())]);
}
