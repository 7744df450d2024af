//! `hidden/` and `scripts/` in a packet.

use super::manual::packet;
use crate::support::Folder;

const CHECKS: &str = r#"version: 1
name: echo
values: {word: {words: 1}}
start: {kind: command, args: ["${word}"]}
checks:
  repeats:
    first: true
    decides: [repeats]
    rule: It prints its argument.
    steps: [run: {}, expect: {stdout: "${word}"}]
# Only a hidden check decides: [spaces]
"#;
const HIDDEN: &str = r#"values: {tail: {words: 1}}
checks:
  keeps_spaces:
    decides: [spaces]
    rule: Spaces are kept.
    steps: [run: {args: ["canary  ${tail}"]}, expect: {stdout: "canary  ${tail}"}]
  repeats_again:
    decides: [repeats]
    rule: It prints any argument.
    steps: [run: {args: ["canary${word}"]}, expect: {stdout: "canary${word}"}]
"#;

/// A packet in `p`, its hand-out in `c`, and there an answer that loses spaces.
fn handed_out() -> Folder {
    let folder = packet(CHECKS);
    folder
        .write("p/hidden/CHECKS.yml", HIDDEN)
        .write("p/hidden/data.txt", "canary")
        .write("p/scripts/look.sh", "echo pass")
        .write("p/sample_solution/run.sh", "echo \"$1\"")
        .write("p/wrong/spaces/sample_solution/run.sh", "echo $1")
        .sh("chmod +x p/scripts/look.sh");
    folder.takehome(&["new", "c", "--packet", "./p"]).exits(0);
    folder.write("c/sample_solution/run.sh", "echo $1");
    folder
}

#[test]
fn a_hand_out_names_the_rows_of_hidden_checks_and_holds_nothing_of_them() {
    let folder = handed_out();
    folder.sh("test -x c/scripts/look.sh; test ! -e c/hidden; ! grep -r canary c");
    let further = folder.read("c/FURTHER_CHECKS.yml");
    assert!(further.ends_with("decides: [\"repeats\",\"spaces\"]\n"));
    folder
        .takehome(&["grade", "c", "--packet", "./c"])
        .exits(0)
        .says("The reviewer has further checks of it")
        .says("The reviewer decides it with checks that you were not sent.")
        .says("1 of 2 points proved, 1 awaiting review.");
}

#[test]
fn a_script_that_comes_back_is_not_taken_for_the_answer() {
    let folder = handed_out();
    folder.sh("rm c/sample_solution/run.sh");
    folder
        .takehome(&["grade", "c", "--packet", "./p"])
        .exits(1)
        .says("there is nothing to run");
}

#[test]
fn verify_and_fork_take_hidden_checks_like_any_other() {
    let folder = handed_out();
    folder
        .takehome(&["verify", "p"])
        .exits(0)
        .says("wrong/spaces fails spaces, and no other");
    folder.takehome(&["fork", "./p", "q"]).exits(0);
    folder.sh("diff -r p/hidden q/hidden; diff -r p/scripts q/scripts");
}

#[test]
fn a_round_keeps_hidden_checks_and_its_feedback_gives_only_their_rules() {
    let folder = handed_out();
    folder
        .takehome(&["grade", "c", "--packet", "./p", "--out", "r"])
        .exits(1);
    folder.sh("rm -r p; test -x r/packet/scripts/look.sh");
    folder
        .takehome(&["grade", "c", "--out", "r"])
        .exits(1)
        .says("keeps_spaces, at line 3 of hidden/CHECKS.yml");
    let feedback = folder.takehome(&["report", "r", "--feedback", "c"]);
    let feedback = feedback.exits(0).says("The rule: Spaces are kept.").stdout;
    for secret in ["canary", "keeps_spaces", "takehome grade"] {
        assert!(!feedback.contains(secret), "{feedback}");
    }
}

#[test]
fn hidden_checks_and_scripts_count_in_the_digest() {
    let folder = handed_out();
    let mut digests = Vec::new();
    for change in [
        ":",
        "echo >>p/scripts/look.sh",
        "echo >>p/hidden/data.txt",
        "sed -i.old s/canary/finch/g p/hidden/CHECKS.yml; rm p/hidden/*.old",
    ] {
        folder.sh(change);
        let ran = folder.takehome(&["grade", "c", "--packet", "./p", "--json"]);
        let digest = ran.results()[0]["checks_digest"].clone();
        assert!(!digests.contains(&digest), "{change}");
        digests.push(digest);
    }
}

#[test]
fn a_mistake_about_hidden_checks_is_refused_by_file_and_line() {
    let cases = [
        (
            "hidden/",
            "values:",
            "version: 1\nvalues:",
            "1: version is no key",
        ),
        (
            "hidden/",
            "{tail:",
            "{word:",
            "1: word is a name that CHECKS.yml has",
        ),
        (
            "hidden/",
            "repeats_again",
            "repeats",
            "7: repeats is a name that",
        ),
        ("hidden/", "[spaces]", "[space]", "4: space is no row"),
        (
            "hidden/",
            "decides: [spaces]",
            "first: true",
            "3: keeps_spaces cannot be first",
        ),
        (
            "",
            "stdout: \"${word}",
            "stdout: \"${tail}",
            "10: ${tail} is no",
        ),
    ];
    for (place, old, new, message) in cases {
        let (folder, file) = (handed_out(), format!("p/{place}CHECKS.yml"));
        folder
            .edit(&file, old, new)
            .takehome(&["new", "d", "--packet", "./p"])
            .exits(2)
            .says(&format!("{file}: line {message}"));
    }
}

#[test]
fn a_script_finds_its_files_and_a_step_may_name_no_other() {
    let folder = handed_out();
    let with_script = |file: &str, checks: &str, run: &str| {
        let steps = format!("steps: [script: {{run: [{run}]}}, ");
        let checks = checks.replacen("steps: [", &steps, 1);
        folder.write(file, checks).takehome(&["verify", "p"])
    };
    with_script("p/CHECKS.yml", CHECKS, "sh, ./scripts/lok.sh")
        .exits(1)
        .says("p/CHECKS.yml: line 10: ./scripts/lok.sh is not among");
    with_script("p/CHECKS.yml", CHECKS, "cat, hidden/data.txt")
        .exits(1)
        .says("line 10: hidden/data.txt is there only for a hidden check");
    let open = "test -e hidden -o -e wrong -o -e sample_solution || echo pass";
    folder.write("p/scripts/look.sh", open).write(
        "p/hidden/look.sh",
        "grep canary hidden/data.txt && echo pass",
    );
    with_script("p/CHECKS.yml", CHECKS, "scripts/look.sh").exits(0);
    with_script("p/hidden/CHECKS.yml", HIDDEN, "sh, hidden/look.sh").exits(0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_submission_finds_no_hidden_check_even_if_it_is_the_packets_own_folder() {
    let folder = handed_out();
    let look = "grep -rl 'keeps_space[s]' /takehome /tmp /var/tmp \"$PLACE\" 2>/dev/null";
    let look = look.replace("$PLACE", &folder.0.to_string_lossy());
    folder.write("p/sample_solution/run.sh", format!("{look}; echo \"$1\""));
    folder
        .takehome(&[
            "grade",
            "p",
            "--packet",
            "./p",
            "--out",
            "r",
            "--sandbox",
            "require",
        ])
        .exits(0);
}
