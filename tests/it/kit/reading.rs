//! What the probes that read files make of names and sizes, and what a round keeps of them.

use crate::support::Folder;
use serde_json::Value;

const CHECKS: &str = "version: 1
name: reader
start: {kind: command}
checks:
  runs: {first: true, decides: [runs], rule: It runs., steps: [{run: {}}, {expect: {exit: 0}}]}
  notes: {decides: [notes], rule: It has notes., use: handed_in, with: {file: FAILURES.md}}
  host: {decides: [host], rule: No host is paid., use: names_no_paid_host}
  keys: {decides: [keys], rule: It has no key., use: no_credentials}
";
const RUBRIC: &str =
    "{version: 1, max_points: 4, weights: {runs: 1, notes: 1, host: 1, keys: 1}, fail_closed: []}";
const PAID: &str = "URL = 'https://api.openai.com/v1'\n";

/// In two parts, so that no scanner takes it for a real one.
fn key() -> String {
    ["gsk_", "Zq7wLm2Rt9Xv4Kd8Np3Hs6Bf"].concat()
}

fn handed_in(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    folder.write("p/CHECKS.yml", CHECKS);
    folder.write("p/RUBRIC.yml", RUBRIC);
    folder.write("a/run.sh", "exit 0\n");
    for (path, text) in files {
        folder.write(&format!("a/{path}"), text);
    }
    folder
}

#[track_caller]
fn is_judged(row: &str, status: &str, files: &[(&str, &str)]) -> Value {
    let words = ["grade", "a", "--packet", "./p", "--json", "--only", row];
    let row = handed_in(files).takehome(&words).results()[0]["rows"][row].clone();
    assert_eq!(row["status"], status, "{row}");
    row["checks"][0].clone()
}

#[test]
fn a_word_within_a_name_makes_no_test() {
    is_judged("host", "review", &[("latest.py", PAID)]);
    is_judged("host", "pass", &[("test_app.py", PAID)]);
    is_judged("keys", "fail", &[("latest/.env", &key())]);
    is_judged("keys", "review", &[("tests/.env", &key())]);
}

#[test]
fn a_large_text_is_read_or_named() {
    let long_line = "key=".repeat(300_000);
    is_judged("host", "review", &[("a.py", &(long_line.clone() + PAID))]);
    is_judged("keys", "fail", &[("a.json", &(long_line + &key()))]);
    let too_large = " ".repeat((32 << 20) + 1);
    let check = is_judged("host", "review", &[("huge.py", &too_large)]);
    assert!(check["note"].as_str().unwrap().ends_with("large:\nhuge.py"));
}

#[test]
fn a_renamed_document_is_used_if_it_is_evident() {
    for name in ["FAILURES (2).md", "docs/17_failures.txt", "FAILURES.md.1"] {
        let check = is_judged("notes", "pass", &[(name, "Mine.")]);
        assert_eq!(
            check["remark"],
            format!("{name} was taken for FAILURES.md.")
        );
    }
    let two = [("FAILURES-1.md", "One."), ("FAILURES-2.md", "Two.")];
    is_judged("notes", "review", &two);
    for name in ["FAILURES.pdf", "FAILURE_MODES.md", "old/FAILURES.md"] {
        is_judged("notes", "review", &[(name, "Mine.")]);
    }
    let others = [
        ("failures.py", "1"),
        ("failure.log", "1"),
        ("README.md", "1"),
    ];
    is_judged("notes", "fail", &others);
}

#[test]
fn a_round_keeps_notes_with_a_picture_and_no_doubtful_key() {
    let picture = "iVBO".repeat(1 << 19);
    let notes = format!("Before ![](data:image/png;base64,{picture}) and after.");
    let script = format!("echo {} >&2; exit 1", key());
    let folder = handed_in(&[
        ("FAILURES.md", &notes),
        ("tests/.env", "DB_PASSWORD=swordfish"),
        ("tests/run.sh", &script),
    ]);
    let run = format!("KEY={} sh tests/run.sh", key());
    folder.takehome(&[
        "grade", "a", "--packet", "./p", "--out", "out", "--run", &run,
    ]);
    folder.sh("grep -r 'Before .* and after' out/files");
    let search = format!("grep -rl -e {} -e swordfish out || true", key());
    assert_eq!(folder.sh(&search).stdout, "");
}
