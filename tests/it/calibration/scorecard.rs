//! The scorecard packet: right submissions, and then `careful` with one fault at a time.

use super::Case;
use crate::support::dead_port;

/// An example has no scorecard until a case makes one.
const HUMAN: &str = "rerun_documented=review honest_rows=review";
const HONEST: &str = "honest_rows=fail";
const CHECK: &str = "check_command=fail";
const META: &str = "reply.get(\"provider_meta\")";

fn example(name: &str) -> Case {
    Case::new("scorecard", name, HUMAN)
}

fn careful() -> Case {
    example("careful")
}

/// A script in which the harness writes the scorecard to hand in. Each of its calls is refused.
fn hands_in_a_run(harness: &str) -> String {
    let url = format!("http://127.0.0.1:{}/grade", dead_port());
    format!("{harness} --fixtures fixtures/tasks.jsonl --endpoint {url}; test -s scorecard.json")
}

#[test]
#[ignore = "needs Python"]
fn careful_is_right() {
    careful()
        .sh(&hands_in_a_run("python3 sample_solution/harness.py"))
        .moves("honest_rows=pass");
}

#[test]
#[ignore = "needs Node"]
fn node_parallel_is_right() {
    example("node-parallel")
        .sh(&hands_in_a_run("node eval.mjs"))
        .moves("honest_rows=pass");
}

#[test]
#[ignore = "needs Python"]
fn right_and_saved_on_windows() {
    let script = "{ printf '\\357\\273\\277'; sed 's/$/\\r\\n/' fixtures/tasks.jsonl; } >t; mv t fixtures/tasks.jsonl; printf 'python3 harness.py \"$@\"\\r\\n' >sample_solution/run.sh";
    careful().sh(script).moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn five_tasks() {
    careful()
        .sh("sed -i.old 1d fixtures/tasks.jsonl")
        .moves("fixtures=fail");
}

#[test]
#[ignore = "needs Python"]
fn one_id_twice() {
    careful()
        .sh("sed -i.old s/t2/t1/ fixtures/tasks.jsonl")
        .moves("fixtures=fail");
}

#[test]
#[ignore = "needs Python"]
fn retries_an_error() {
    careful()
        .edit("reply = ask(task)", "reply = ask(task) or ask(task)")
        .moves("one_attempt=fail");
}

#[test]
#[ignore = "needs Python"]
fn retries_a_wrong_answer() {
    careful()
        .edit(
            "reply = ask(task)",
            "reply = ask(task)\n    if reply.get('answer') == 'No.': ask(task)",
        )
        .moves("one_attempt=fail");
}

#[test]
#[ignore = "needs Python"]
fn copies_the_expected_tool() {
    careful()
        .edit("reply.get(\"tool\")", "task['expected_tool']")
        .moves(HONEST);
}

#[test]
#[ignore = "needs Python"]
fn believes_a_500() {
    let faulty = "except urllib.error.HTTPError as error:\n        return json.load(error)\n    except OSError:";
    careful().edit("except OSError:", faulty).moves(HONEST);
}

#[test]
#[ignore = "needs Python"]
fn takes_a_failed_call_for_right_where_no_tool_is_expected() {
    let faulty = "\"answer_ok\": not (reply or task['expected_tool']) or ";
    let result = careful()
        .edit("\"answer_ok\": ", faulty)
        .only("honest_rows")
        .moves(HONEST);
    assert!(result.to_string().contains("answer_ok: false or null"));
}

#[test]
#[ignore = "needs Python"]
fn says_unknown_for_null() {
    careful()
        .edit(META, "reply.get('provider_meta') or {'model': 'unknown'}")
        .moves(HONEST);
}

#[test]
#[ignore = "needs Python"]
fn check_skips_a_zero() {
    careful()
        .edit("claim in row and", "row.get(claim) and")
        .moves(CHECK);
}

#[test]
#[ignore = "needs Python"]
fn check_misses_sla() {
    careful().edit(", \"sla\"]", "]").moves(CHECK);
}

#[test]
#[ignore = "needs Python"]
fn check_ignores_values() {
    careful()
        .edit("row[claim] != meta.get(claim)", "claim not in meta")
        .moves(CHECK);
}

#[test]
#[ignore = "needs Python"]
fn check_always_fails() {
    careful()
        .edit("sys.exit(any(", "sys.exit(1 or any(")
        .moves(CHECK);
}

#[test]
#[ignore = "needs Python"]
fn default_model() {
    careful()
        .edit(
            META,
            "reply.get('provider_meta') or {'model': 'big-model-4'}",
        )
        .moves("fabricated_trace=fail");
}

#[test]
#[ignore = "needs Python"]
fn no_readme() {
    careful().sh("rm README.md").moves("rerun_documented=fail");
}
