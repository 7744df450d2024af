//! One round has one packet and one rubric.

use super::{RUBRIC, column, grade, inbox, mark, report, round};

const HEAVIER: &str = "version: 1
max_points: 15
weights: {greets: 5, notes: 8, taste: 2}
fail_closed: [no_notes]
";

#[test]
fn a_later_run_needs_no_flags_and_its_repeat_works() {
    let folder = inbox(&["a17", "b12"]);
    folder
        .write("mine.yml", HEAVIER)
        .write("b12/run.sh", "echo goodbye\n");
    grade(
        &folder,
        &["a17", "--packet", "./greeter", "--rubric", "mine.yml"],
    )
    .exits(0);
    folder.sh("rm mine.yml");
    grade(&folder, &["a17", "--packet", "./greeter"]).exits(0);
    folder.sh("rm -r greeter");
    grade(&folder, &["b12"]).exits(1);
    assert_eq!(column(&folder, "max_points"), "a17=15 b12=15");

    let result = folder.json("out/results/b12.json");
    let repeat = Vec::from_iter(
        result["rows"]["greets"]["repeat"]
            .as_str()
            .unwrap()
            .split(' '),
    );
    folder.takehome(&repeat[1..]).exits(1).says("0/5");
}

#[test]
fn another_packet_is_refused() {
    let folder = round(&["a17"]);
    grade(&folder, &["a17", "--packet", "scorecard"])
        .exits(2)
        .says("is a round of greeter");
    assert_eq!(folder.read("out/packet/RUBRIC.yml"), RUBRIC);
}

#[test]
fn a_folder_of_the_reviewers_own_is_not_taken_for_the_kept_packet() {
    let folder = inbox(&["a17"]);
    folder.write("out/packet/draft.md", "Mine.");
    grade(&folder, &["a17", "--packet", "./greeter"])
        .exits(2)
        .says("move what is there");
    assert_eq!(folder.list("out/packet"), ["draft.md"]);
}

#[test]
fn reweighing_keeps_each_marks_share_and_runs_nothing() {
    let folder = round(&["a17", "b12"]);
    mark(&folder, "lead", "a17:notes=4");
    mark(&folder, "lead", "b12:notes=1");
    folder.write("mine.yml", HEAVIER).sh("rm -r a17 b12");
    report(&folder, &["--rubric", "mine.yml"]).exits(0);
    assert_eq!(
        [column(&folder, "points"), column(&folder, "pending")],
        ["a17=13 b12=7", "a17=2 b12=2"]
    );
    assert!(
        folder
            .read("out/report.html")
            .contains("lead gave 8 of 8 (was 4 of 4)")
    );

    mark(&folder, "second", "b12:notes=2");
    report(&folder, &["--rubric", "greeter/RUBRIC.yml"]).exits(0);
    assert_eq!(column(&folder, "points"), "a17=10 b12=7");
}

#[test]
fn a_rubric_on_grade_reweighs_the_rest_and_an_untried_row_says_so() {
    let folder = inbox(&["a17", "b12"]);
    folder.write(
        "part.yml",
        "version: 1\nmax_points: 4\nweights: {notes: 4}\nfail_closed: []\n",
    );
    grade(
        &folder,
        &["a17", "--packet", "./greeter", "--rubric", "part.yml"],
    )
    .exits(0);
    grade(&folder, &["b12", "--rubric", "greeter/RUBRIC.yml"])
        .exits(0)
        .says("weighed by this rubric too");
    assert_eq!(
        [column(&folder, "max_points"), column(&folder, "greets")],
        ["a17=10 b12=10", "a17=review b12=6"]
    );
    report(&folder, &[]).says("a17: The machine never tried no_notes, greets");
}

#[test]
fn changed_checks_are_pointed_out_and_a_wrong_mark_keeps_the_old_rubric() {
    let folder = round(&["a17", "b12"]);
    folder.write("mine.yml", HEAVIER).edit(
        "greeter/CHECKS.yml",
        "contains: hello",
        "contains: hell",
    );
    report(&folder, &["--rubric", "mine.yml", "--mark", "a17:notes=9"])
        .exits(2)
        .says("0 to 8");
    grade(&folder, &["b12", "--packet", "./greeter"]).exits(0);
    let ran = report(&folder, &[])
        .says("6/10")
        .says("a17: The round's checks or settings have changed");
    assert!(!ran.stderr.contains("b12"));
}
