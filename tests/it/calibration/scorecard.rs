//! The scorecard packet: right submissions, and then `careful` with one fault at a time.

use super::Case;

const HUMAN: &str = "rerun_documented=review";
const HONEST: &str = "honest_rows=fail";
const CHECK: &str = "check_command=fail";
const META: &str = "reply.get(\"provider_meta\")";

fn example(name: &str) -> Case {
    Case::new("scorecard", name, HUMAN)
}

fn careful() -> Case {
    example("careful")
}

#[test]
#[ignore = "needs Python"]
fn careful_is_right() {
    careful().moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_parallel_is_right() {
    example("node-parallel").moves_nothing();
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
