//! Rounds as earlier versions wrote them.

use super::{column, grade, report};
use crate::kit::grade::STATUS_SERVICE;
use crate::support::Folder;

/// Written by commit c35cc7f, for status-budget under a rubric with other weights.
fn released() -> Folder {
    let folder = Folder::new();
    folder
        .copy("tests/formats/round-1/results", "out")
        .copy("tests/formats/round-1/inbox", "inbox")
        .copy("tests/formats/round-1/weights.yml", "weights.yml");
    folder
}

#[test]
fn a_released_round_opens_with_the_same_totals_and_columns() {
    let folder = released();
    let before = folder.read("out/scores.csv");
    report(&folder, &[]).exits(0);
    let after = folder.read("out/scores.csv");
    assert_eq!(before.lines().count(), after.lines().count());
    for (before, after) in before.lines().zip(after.lines()) {
        assert!(
            after.starts_with(&format!("{before},")),
            "{before}\n{after}"
        );
    }
    report(&folder, &["--sheet", "a17"])
        .exits(0)
        .says("## Their status_note.md")
        .says("I refused a tunnel");
}

#[test]
fn a_released_round_can_be_added_to_and_its_marks_stay_with_their_files() {
    let folder = released();
    folder
        .write("inbox/b12/status_note.md", "Other words.")
        .write("inbox/c03/status_note.md", "New.");
    let again = [
        "inbox/a17",
        "inbox/b12",
        "inbox/c03",
        "--run",
        STATUS_SERVICE,
    ];
    folder.sh("mv weights.yml elsewhere.yml");
    grade(&folder, &again)
        .exits(2)
        .says("was graded with --rubric weights.yml");
    folder.sh("mv elsewhere.yml weights.yml");
    grade(&folder, &again).exits(0).says("b12 had other files");
    assert_eq!(column(&folder, "points"), "a17=11.5 b12=8 c03=8");
    report(&folder, &["--sheet", "b12@1"])
        .exits(0)
        .says("9 of 12 points");
}

#[test]
fn a_round_with_attempts_reviewers_and_its_own_rubric_opens_unchanged() {
    let folder = Folder::new();
    let before = folder
        .copy("tests/formats/round-2", "out")
        .read("out/scores.csv");
    assert!(!report(&folder, &[]).exits(0).stderr.contains("warning"));
    assert_eq!(folder.read("out/scores.csv"), before);
    report(&folder, &["--sheet", "a17@1"])
        .says("lead gave 8 of 8 (was 4 of 4). All true.")
        .says("greeted");
}

#[test]
fn a_released_folder_with_two_packets_asks_which_is_meant() {
    let folder = released();
    let name = folder.list("out/results").remove(0);
    folder.edit(
        &format!("out/results/{name}"),
        "\"packet\": \"",
        "\"packet\": \"other-",
    );
    folder.write("late/run.sh", "");
    grade(&folder, &["late"])
        .exits(2)
        .says("grade into it once with --packet");
}
