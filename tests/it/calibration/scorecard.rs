use super::{calibrate, case, shell};

#[test]
#[ignore = "needs Python and Node"]
fn each_fault_moves_its_own_row_and_no_other() {
    let (honest, check, meta) = (
        "honest_rows=fail",
        "check_command=fail",
        "reply.get(\"provider_meta\")",
    );
    let cases = [
        shell(
            "right-and-saved-on-windows",
            "",
            "{ printf '\\357\\273\\277'; sed 's/$/\\r\\n/' fixtures/tasks.jsonl; } >t; mv t fixtures/tasks.jsonl; printf 'python3 harness.py \"$@\"\\r\\n' >sample_solution/run.sh",
        ),
        shell(
            "five-tasks",
            "fixtures=fail",
            "sed -i.old 1d fixtures/tasks.jsonl",
        ),
        shell(
            "one-id-twice",
            "fixtures=fail",
            "sed -i.old s/t2/t1/ fixtures/tasks.jsonl",
        ),
        case(
            "retries-an-error",
            "one_attempt=fail",
            &[("reply = ask(task)", "reply = ask(task) or ask(task)")],
        ),
        case(
            "retries-a-wrong-answer",
            "one_attempt=fail",
            &[(
                "reply = ask(task)",
                "reply = ask(task)\n    if reply.get('answer') == 'No.': ask(task)",
            )],
        ),
        case(
            "copies-the-expected-tool",
            honest,
            &[("reply.get(\"tool\")", "task['expected_tool']")],
        ),
        case(
            "believes-a-500",
            honest,
            &[(
                "except OSError:",
                "except urllib.error.HTTPError as error:\n        return json.load(error)\n    except OSError:",
            )],
        ),
        case(
            "says-unknown-for-null",
            honest,
            &[(meta, "reply.get('provider_meta') or {'model': 'unknown'}")],
        ),
        case(
            "check-skips-a-zero",
            check,
            &[("claim in row and", "row.get(claim) and")],
        ),
        case("check-misses-sla", check, &[(", \"sla\"]", "]")]),
        case(
            "check-ignores-values",
            check,
            &[("row[claim] != meta.get(claim)", "claim not in meta")],
        ),
        case(
            "check-always-fails",
            check,
            &[("sys.exit(any(", "sys.exit(1 or any(")],
        ),
        case(
            "default-model",
            "fabricated_trace=fail",
            &[(
                meta,
                "reply.get('provider_meta') or {'model': 'big-model-4'}",
            )],
        ),
        shell("no-readme", "rerun_documented=fail", "rm README.md"),
    ];
    calibrate("scorecard", "rerun_documented=review", &[], &cases, &[]);
}
