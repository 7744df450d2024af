use crate::support::mock::{Mock, ok};
use crate::support::{Folder, Ran, run, server::Server};
use serde_json::{Value, json};
use std::io::Write;

fn scorecard(folder: &Folder, words: &[&str]) -> Ran {
    run(folder
        .command(env!("CARGO_BIN_EXE_scorecard"), &[])
        .args(words))
}

fn with_fixtures() -> Folder {
    let folder = Folder::new();
    folder.copy("packets/scorecard/sample_solution/fixtures", "f");
    folder
}

fn live(folder: &Folder, url: &str) -> Ran {
    scorecard(folder, &["--fixtures", "f/tasks.jsonl", "--endpoint", url])
}

/// The check on the stored sample after `edit`. It must change no file.
fn check(edit: impl FnOnce(&mut Value)) -> Ran {
    let folder = Folder::new();
    let mut rows = folder
        .copy("tests/formats/scorecard.json", "scorecard.json")
        .json("scorecard.json");
    edit(&mut rows);
    let ran = scorecard(
        folder.write("scorecard.json", rows.to_string()),
        &["--check-only"],
    );
    assert_eq!(
        (folder.list("."), folder.read("scorecard.json")),
        (vec!["scorecard.json".into()], rows.to_string())
    );
    ran
}

#[test]
fn the_check_trusts_nothing_that_a_row_says_of_itself() {
    assert_eq!(check(|_| {}).exits(0).stdout, "rows=6 failed=0\n");
    check(|rows| rows[0]["reason"] = json!("tool_mismatch"))
        .exits(1)
        .says("its facts say ok");
    check(|rows| rows[0]["observed_tool"] = json!("x"))
        .exits(1)
        .says("its facts say tool_mismatch");
    check(|rows| rows[1]["quota"] = json!(5))
        .exits(1)
        .says("unsourced:quota")
        .says("rows=6 failed=1");
    check(|rows| rows[1] = rows[0].clone())
        .exits(1)
        .says("an earlier row has this id");
    check(|rows| *rows = json!([]))
        .exits(1)
        .says("rows=0 failed=0");
    check(|rows| drop(rows.as_array_mut().unwrap().pop()))
        .exits(1)
        .says("at least 6 rows");
    check(|rows| *rows = json!({}))
        .exits(2)
        .says("not an array");
}

#[test]
fn a_forgery_that_agrees_with_itself_passes() {
    check(|rows| (rows[0]["quota"], rows[0]["provider_meta"]["quota"]) = (json!(5), json!(5.0)))
        .exits(0);
    check(|rows| rows[0]["tokens_per_day"] = json!(1_000_000)).exits(0);
    check(|rows| rows[0]["answer"] = json!("I know nothing of Oslo.")).exits(0);
}

#[test]
fn a_run_with_other_results_never_overwrites_the_first() {
    let (folder, endpoint) = (with_fixtures(), Server::endpoint(&["--script", "500,ok"]));
    live(&folder, &endpoint.url("/grade"))
        .exits(1)
        .says("call_failed (http_500)");
    let first = folder.read("scorecard.json");
    for _ in 0..2 {
        live(&folder, &endpoint.url("/grade")).exits(0).says(r#"wrote scorecard.2.json and kept scorecard.json, since these tasks changed: "weather""#);
    }
    assert_eq!(
        (folder.read("scorecard.json"), folder.list(".").len()),
        (first, 3)
    );
}

#[test]
fn fixtures_saved_on_windows_read_the_same_and_a_bad_line_is_named() {
    let (folder, endpoint) = (with_fixtures(), Server::endpoint(&[]));
    let clean = folder.read("f/tasks.jsonl");
    live(&folder, &endpoint.url("/grade")).exits(0);
    folder.write(
        "f/tasks.jsonl",
        format!("\u{feff}{}", clean.replace('\n', "\r\n \r\n")),
    );
    live(&folder, &endpoint.url("/grade"))
        .exits(0)
        .says("wrote scorecard.json\n");
    folder.write("f/tasks.jsonl", format!("{clean}\n{{\"id\": 7}}"));
    live(&folder, &endpoint.url("/grade"))
        .exits(2)
        .says("f/tasks.jsonl: line 8: prompt must be a string");
    assert_eq!(endpoint.events("request").len(), 12);
}

#[test]
fn with_tools_it_speaks_tool_calls_and_invents_no_model() {
    let call = json!({"function": {"name": "get_weather", "arguments": "{\"city\": \"Oslo\"}"}});
    let (folder, mock) = (
        with_fixtures(),
        Mock::always(ok(
            json!({"choices": [{"message": {"tool_calls": [call]}}]}),
        )),
    );
    scorecard(
        &folder,
        &[
            "--fixtures=f/tasks.jsonl",
            "--tools",
            "f/tools.json",
            "--endpoint",
            &mock.url("/v1"),
        ],
    )
    .exits(1)
    .says("rows=6 failed=5");
    assert_eq!(
        mock.calls()[0].body["tools"],
        folder.json("f/tools.json")["tools"]
    );
    assert_eq!(
        folder.json("scorecard.json")[0]["provider_meta"],
        json!({"model": null, "usage": null})
    );
}

#[test]
fn each_task_has_a_connection_of_its_own() {
    let mock = Mock::conversing(|_, mut stream| stream.write_all(&ok("{}")).is_ok());
    live(&with_fixtures(), &mock.url("/")).exits(1);
    let calls = mock.calls();
    assert_eq!(
        Vec::from_iter(calls.iter().map(|call| call.connection)),
        [0, 1, 2, 3, 4, 5]
    );
    assert!(
        calls
            .iter()
            .all(|call| call.head.contains("connection: close"))
    );
}
