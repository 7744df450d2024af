//! The grader's own promises: how it starts things, what drives the score, and what it prints.

use crate::calibration::summary;
use crate::support::{Folder, QUOTED_TAKEHOME, Quoted, Ran, TAKEHOME, repository, run};
use serde_json::{Value, json};

pub const STATUS_SERVICE: &str = env!("CARGO_BIN_EXE_status-service");
pub const QUOTED_STATUS_SERVICE: Quoted<&str> = Quoted(STATUS_SERVICE);

/// The quickest whole grading that needs nothing but Rust.
pub fn grade_status(folder: &Folder, words: &[&str]) -> Ran {
    folder.takehome(
        &[
            &[
                "grade",
                "--packet",
                "status-budget",
                "--run",
                STATUS_SERVICE,
            ],
            words,
        ]
        .concat(),
    )
}

pub fn with_note(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder
            .write(&format!("{name}/status_note.md"), "I stopped.")
            .write(&format!("{name}/submission.diff"), "+GET /status");
    }
    folder
}

#[test]
#[ignore = "builds this repository again"]
fn this_repository_is_graded_like_any_submission() {
    let _machine = crate::support::whole_machine();
    let ran = Folder::new().takehome(&["grade", repository(".").to_str().unwrap()]);
    ran.exits(0)
        .says("14 of 20 points proved, 6 awaiting review.");
}

#[test]
fn the_reviewers_rubric_drives_the_score_and_a_submissions_own_never_does() {
    let folder = with_note(&["a"]);
    folder.write(
        "a/RUBRIC.yml",
        "version: 1\nmax_points: 99\nweights: {handler: 99}\nfail_closed: []",
    );
    folder.write("mine.yml", "\u{feff}---\r\nversion: 1\r\nmax_points: 9\r\nweights:\r\n    'handler': 7.5 # most\r\n    taste: 1.5\r\nfail_closed: []\r\n");
    assert_eq!(
        grade_status(&folder, &["a", "--json"]).results()[0]["max_points"],
        10
    );
    grade_status(&folder, &["a", "--rubric", "mine.yml"])
        .exits(0)
        .says("A human row")
        .says("7.5 of 9 points proved, 1.5 awaiting review.");
    folder.edit("mine.yml", "handler", "handlr");
    grade_status(&folder, &["a", "--rubric", "mine.yml"])
        .exits(2)
        .says("mine.yml: line 5: handlr is unknown; did you mean handler?");
}

#[test]
#[ignore = "needs Python"]
fn an_exercise_moved_to_another_domain_is_graded_through_settings() {
    let (folder, code) = (Folder::new(), "moved/sample_solution/app.py");
    folder
        .copy("tests/calibration/quote-proxy/plain", "moved")
        .copy("tests/calibration/quote-proxy/plain", "old");
    let renames = [
        ("/v1/quote", "/tickets/summary"),
        ("FREE_ENDPOINT", "SUMMARY_URL"),
        ("500", "140"),
        ("receipts/last", "audit/latest"),
    ];
    folder.write(
        code,
        renames
            .iter()
            .fold(folder.read(code), |text, (old, new)| text.replace(old, new)),
    );
    folder.copy("tests/formats/rubric.yml", "rubric.yml");
    folder
        .takehome(&["grade", "moved", "--rubric", "rubric.yml"])
        .exits(0)
        .says("14 of 20 points proved");
    folder
        .takehome(&["grade", "old", "--rubric", "rubric.yml"])
        .exits(1)
        .says("0 of 20 points proved");
}

#[test]
#[ignore = "needs Python"]
fn a_failure_can_be_fixed_and_repeated_from_its_output_alone() {
    let folder = Folder::new();
    folder
        .copy("tests/calibration/quote-proxy/plain", "it's mine")
        .edit("it's mine/sample_solution/app.py", "> 500", ">= 500");
    let ran = folder
        .takehome(&[
            "grade",
            "it's mine",
            "--only",
            "truncate_and_flag",
            "--junit",
            "j.xml",
        ])
        .exits(1);
    let ran = ran
        .says("rule      An answer of over 500 characters")
        .says("sent      POST /v1/quote");
    let ran = ran
        .says("expected  200, the whole answer and truncated: false")
        .says("received  500 characters and truncated: true");
    let repeat = ran
        .stdout
        .split("repeat    takehome")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    assert_eq!(
        folder
            .sh(&format!("{QUOTED_TAKEHOME}{repeat} || true"))
            .stdout,
        ran.stdout
    );
    let read = "import xml.etree.ElementTree as x; print(x.parse('j.xml').find('*/testcase[failure]').attrib)";
    run(folder.command("python3", &[]).args(["-c", read]))
        .exits(0)
        .says("'name': 'truncate_and_flag'");
}

#[test]
fn what_cannot_be_started_is_the_graders_trouble_and_no_failure() {
    let cases = [
        (
            &["one.py", "two.js"][..],
            "any of one.py, two.js: choose with --run 'python3 ./one.py'",
        ),
        (
            &["Main.hs"],
            "such as Main.hs, but no evident way to start it",
        ),
        (&["run.sh"], "this machine lacks a tool"),
    ];
    for (files, words) in cases {
        let folder = Folder::new();
        files
            .iter()
            .chain(&["FAILURES.md"])
            .for_each(|name| _ = folder.write(name, "exec no-such-runtime app"));
        let result = &folder
            .takehome(&["grade", ".", "--json"])
            .exits(3)
            .says(words)
            .results()[0];
        assert!(
            result["verdict"] == "error"
                && !summary(result)
                    .iter()
                    .any(|status| status.ends_with("=fail"))
        );
    }
}

#[test]
fn the_build_runs_once_in_a_copy_and_its_failure_is_shown() {
    let folder = with_note(&["a"]);
    let start = format!("[ \"$(cat built)\" = once ] && exec {QUOTED_STATUS_SERVICE}");
    folder
        .takehome(&[
            "grade",
            "a",
            "--packet",
            "status-budget",
            "--build",
            "echo once >>built",
            "--run",
            &start,
        ])
        .exits(0);
    assert_eq!(folder.list("a"), ["status_note.md", "submission.diff"]);
    grade_status(&folder, &["a", "--build", "echo no compiler today; false"])
        .exits(1)
        .says("no compiler today");
}

#[test]
fn the_submission_sees_none_of_the_reviewers_variables() {
    let folder = with_note(&["a"]);
    let mut command = folder.command(TAKEHOME, &[("REVIEWERS_KEY", "hush")]);
    let ran = run(command.args([
        "grade",
        "a",
        "--packet",
        "status-budget",
        "--sandbox",
        "auto",
        "--run",
        "echo \"<$REVIEWERS_KEY>\"; false",
    ]));
    ran.exits(1).says("<>");
}

#[test]
fn a_cohort_keeps_namesakes_apart_and_one_broken_entry_stops_no_other() {
    let folder = with_note(&["monday/a17", "tuesday/a17"]);
    folder.write("broken.zip", "not a zip");
    let ran = grade_status(
        &folder,
        &["monday/a17", "broken.zip", "tuesday/a17", "--out", "out"],
    )
    .exits(3);
    ran.says("a17-2       review")
        .says("broken      error")
        .says("it is not a folder, a .zip or a .tar.gz");
    // Graded again alone, the second keeps its name and so its marks.
    grade_status(&folder, &["tuesday/a17", "--out", "out"])
        .exits(0)
        .says("a17-2: ");
    assert_eq!(
        folder.list("out/results"),
        ["a17-2.json", "a17.json", "broken.json"]
    );
}

#[test]
fn a_result_has_the_documented_fields() {
    let ran = grade_status(
        &with_note(&["a"]),
        &["a", "--json", "--seed", "7", "--sandbox", "off"],
    )
    .exits(0);
    let result = &ran.results()[0];
    let fields = [
        "version",
        "packet",
        "submission",
        "seed",
        "sandbox",
        "verdict",
        "points",
        "pending",
        "max_points",
        "findings",
    ];
    assert_eq!(
        Value::from_iter(fields.map(|field| result[field].clone())),
        json!([1, "status-budget", "a", 7, "none", "review", 6, 4, 10, []])
    );
    assert_eq!(
        (
            &result["rows"]["handler"]["max"],
            &result["gates"]["missing_status_note"]["status"]
        ),
        (&json!(2), &json!("pass"))
    );
}
