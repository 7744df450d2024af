//! `fork`, `verify`, and `--packet` with a folder.

use super::grade::{STATUS_SERVICE, grade_status, with_note};
use super::manual::packet;
use crate::support::{Folder, PROXY, QUOTED_TAKEHOME, Ran, repository, whole_machine};

const CHECKS: &str = r#"version: 1
name: shout
values: {word: {words: 1}}
start: {kind: command, args: ["${word}"]}
checks:
  repeats:
    first: true
    decides: [repeats]
    rule: It prints its argument.
    steps: [run: {}, expect: {stdout: {contains: "${word}"}}]
  ends_well:
    decides: [exit_code]
    rule: It exits 0.
    steps: [run: {}, expect: {exit: 0}]
  is_quiet:
    decides: [quiet]
    rule: It says nothing on stderr.
    steps: [run: {}, expect: {stderr: ""}]
"#;
const RIGHT: &str = "echo \"$1\"\n";

/// A sound packet in `p`, for a shell script.
fn shout() -> Folder {
    let folder = packet(CHECKS);
    folder
        .write("p/sample_solution/run.sh", RIGHT)
        .write("p/wrong/repeats/sample_solution/run.sh", "echo")
        .write(
            "p/wrong/exit_code.three/sample_solution/run.sh",
            "echo \"$1\"; exit 3",
        )
        .write(
            "p/wrong/quiet/sample_solution/run.sh",
            "echo \"$1\"; echo oops >&2",
        );
    folder
}

fn verify(folder: &Folder) -> Ran {
    folder.takehome(&["verify", "p"])
}

#[test]
fn a_sound_packet_is_verified() {
    let expected = "\
ok       the sample passes exit_code, quiet, repeats
ok       wrong/exit_code.three fails exit_code, and no other
ok       wrong/quiet fails quiet, and no other
ok       wrong/repeats fails repeats, and no other

The packet is verified, with no warning.
";
    assert_eq!(verify(&shout()).exits(0).stdout, expected);
}

#[test]
#[ignore = "needs Python"]
fn what_init_writes_is_verified_with_no_warning() {
    for flags in [&[][..], &["--command"]] {
        let (folder, init) = (Folder::new(), [&["init", "p"], flags].concat());
        folder.takehome(&init).exits(0).says("takehome verify ./p");
        verify(&folder).exits(0).says("verified, with no warning");
        folder.takehome(&init).exits(2).says("nothing was written");
    }
}

#[test]
fn a_name_may_have_accents_as_a_mac_saves_them() {
    let checks = CHECKS
        .replace("shout", "re\u{301}sume\u{301} \u{304b}\u{3099}")
        .replace("word}", "cle\u{301}}")
        .replace("word:", "cle\u{301}:")
        .replace("[quiet]", "[d\u{e9}j\u{e0}]");
    let folder = packet(&checks);
    folder.write("p/sample_solution/run.sh", RIGHT).write(
        "p/wrong/de\u{301}ja\u{300}.loud/sample_solution/run.sh",
        "echo \"$1\"; echo oops >&2",
    );
    verify(&folder)
        .exits(0)
        .says("fails d\u{e9}j\u{e0}, and no other");
}

#[test]
fn an_answer_to_another_packet_is_not_graded_as_the_default() {
    let folder = shout();
    folder.takehome(&["new", "c", "--packet", "./p"]).exits(0);
    folder.write("c/sample_solution/run.sh", RIGHT);
    folder.sh("tar czf sent.tar.gz c");
    for (path, remedy) in [
        ("c", "add --packet ./c"),
        ("sent.tar.gz", "Add --packet with the folder"),
    ] {
        let ran = folder.takehome(&["grade", path, "--out", "r"]).exits(2);
        assert_eq!(ran.says("the checks of shout").says(remedy).stdout, "");
    }
    folder
        .takehome(&["grade", "c", "--packet", "./p", "--out", "r"])
        .exits(0);
    folder.takehome(&["grade", "c", "--out", "r"]).exits(0);
}

#[test]
fn each_problem_of_a_packet_is_told_with_its_remedy() {
    let cases = [
        (
            "echo 'echo $1; exit 4' >sample_solution/run.sh",
            ["the sample fails exit_code", "the exit code is 4"],
        ),
        (
            "cp sample_solution/run.sh wrong/quiet/sample_solution",
            ["wrong/quiet passes", "the same as the sample's"],
        ),
        (
            "echo 'echo $1' >wrong/quiet/sample_solution/run.sh",
            ["Sharpen the check", "is_quiet, at line 15 of CHECKS.yml"],
        ),
        (
            "mv wrong/quiet/sample_solution/run.sh wrong/quiet/other.sh",
            ["wrong/quiet passes", "It replaces no file"],
        ),
        (
            "sed -i.old 's/run: {}/send: {}/' CHECKS.yml",
            ["line 10: send is", "and line 18: send is"],
        ),
        (
            "sed -i.old 's/args: .*}/args: --say it}/' CHECKS.yml",
            ["line 4: args must be a list", "each argument"],
        ),
        (
            "echo '; exit 1' >>wrong/quiet/sample_solution/run.sh",
            ["wrong/quiet also fails exit_code", "one way only"],
        ),
        (
            "echo echo >wrong/quiet/sample_solution/run.sh",
            [
                "does not fail quiet, which is blocked",
                "work in every other way",
            ],
        ),
        (
            "mv wrong/quiet wrong/quite",
            ["wrong/quite: quite is no row", "did you mean quiet?"],
        ),
        (
            "sed -i.old 's/, expect: {exit: 0}//' CHECKS.yml",
            [
                "p/CHECKS.yml: line 11: ends_well expects nothing",
                "Nothing was run",
            ],
        ),
        (
            "rm FAILURES.md PROMPT.md",
            ["FAILURES.md is missing", "PROMPT.md is missing"],
        ),
        (
            "rm -r sample_solution",
            ["sample_solution/ is missing", "your own answer"],
        ),
    ];
    for (change, [problem, detail]) in cases {
        let folder = shout();
        folder.sh(&format!("cd p; {change}"));
        verify(&folder)
            .exits(1)
            .says(problem)
            .says(detail)
            .says("remedy")
            .says("is not verified");
    }
}

#[test]
fn a_gap_is_only_a_warning() {
    let folder = shout();
    folder
        .edit(
            "p/CHECKS.yml",
            "kind: command",
            "kind: command, env: {VOLUME: 11}",
        )
        .sh("rm -r p/wrong/quiet");
    verify(&folder)
        .exits(0)
        .says("PROMPT.md never mentions the variable VOLUME, which start uses")
        .says("quiet has no counter-example")
        .says("with 2 warnings");
}

#[test]
fn what_would_wrong_a_candidate_who_kept_to_the_prompt_is_a_warning() {
    let more = r#"  more:
    decides: [quiet]
    rule: More.
    steps: [write: {deny.lst: x, in.txt: x}, run: {args: [in.txt]}, expect: {stdout: {lacks: $word}}]
  odd: {decides: [odd], rule: Odd., steps: [run: {}, expect: {exit: 9}]}
findings: {odd: {question: Why}}
settings: {cap: 72, width: 2000}
"#;
    let folder = shout();
    folder
        .write("p/CHECKS.yml", CHECKS.to_owned() + more)
        .write("p/PROMPT.md", "Keep within 2,000 and 60.")
        .write("p/starter/words.txt", "x")
        .write("p/sample_solution/words.txt", "x");
    verify(&folder)
        .exits(0)
        .says("never mentions the path deny.lst")
        .says("never mentions the number 72, which the setting cap")
        .says("line 22 of CHECKS.yml has $word")
        .says("the sample shows the finding odd")
        .says("move it to starter/sample_solution/words.txt")
        .says("with 5 warnings");
    folder.edit("p/CHECKS.yml", "decides: [odd]", "decides: [quiet]");
    verify(&folder).says("never mentions the exit code 9");
}

#[test]
fn a_finding_quotes_the_passage_that_admits_it_wherever_its_lines_break() {
    let more = "  odd: {decides: [odd], rule: Odd., steps: [run: {}, expect: {exit: 9}]}
findings: {odd: {question: Why, signs: [exit code]}}
";
    let folder = packet(CHECKS);
    folder
        .write("p/CHECKS.yml", CHECKS.to_owned() + more)
        .write("a/run.sh", RIGHT);
    let grade = || folder.takehome(&["grade", "a", "--packet", "./p", "--only", "odd"]);
    assert!(!grade().says("finding  odd").stdout.contains("admitted"));
    folder.write(
        "a/FAILURES.md",
        "It is slow.\n\nIts Exit\ncode is always 0.\n",
    );
    grade().says("perhaps admitted in FAILURES.md: Its Exit code is always 0.");
}

#[test]
fn the_sample_is_given_the_starters_data_and_not_its_code() {
    let folder = shout();
    folder
        .write("p/starter/sample_solution/words.txt", "x")
        .write("p/starter/sample_solution/old.py", "x")
        .write(
            "p/sample_solution/run.sh",
            "test -f words.txt && ! test -f old.py && echo $1",
        );
    verify(&folder).exits(0).says("with no warning");
}

#[test]
fn a_hand_out_has_no_answer_and_grades_as_its_packet_does() {
    let folder = shout();
    folder
        .write("p/starter/data/notes.md", "Replace this.")
        .write("p/starter/logo.bin", [0xFF, 0, 0xFE]);
    let notes = "  notes: {decides: [quiet], rule: Hand in notes., use: handed_in, with: {file: data/notes.md}}\n";
    folder.write("p/CHECKS.yml", CHECKS.to_owned() + notes);
    folder.takehome(&["new", "c", "--packet", "./p"]).exits(0);
    let expected = "./.starter/data/notes.md ./.starter/logo.bin ./CHECKS.yml ./FAILURES.md ./PROMPT.md ./RUBRIC.yml \
        ./data/notes.md ./logo.bin ./sample_solution/START.txt ./stand_in.py ";
    assert_eq!(
        folder
            .sh("cd c; find . -type f | LC_ALL=C sort | tr '\\n' ' '")
            .stdout,
        expected
    );
    folder.sh("cmp c/logo.bin p/starter/logo.bin; ! cmp -s c/FAILURES.md p/FAILURES.md");

    folder.write("c/sample_solution/run.sh", RIGHT);
    for (notes, points) in [("Replace this.", 2), ("My own.", 3)] {
        folder.write("c/data/notes.md", notes);
        let reviewers = folder.takehome(&["grade", "c", "--packet", "p/", "--json"]);
        let candidates = folder.sh(&format!(
            "cd c; {QUOTED_TAKEHOME} grade . --packet . --sandbox auto --json || true"
        ));
        for ran in [reviewers, candidates] {
            assert_eq!(ran.results()[0]["points"], points);
            assert!(!ran.stderr.contains("note:"));
        }
    }
}

#[test]
fn a_submissions_own_checks_are_not_used_and_a_difference_is_told_in_one_line() {
    let folder = shout();
    folder.takehome(&["new", "c", "--packet", "./p"]).exits(0);
    folder.write("c/sample_solution/run.sh", "echo \"$1\"; exit 3");
    let grade = || {
        folder
            .takehome(&["grade", "c", "--packet", "./p", "--sandbox", "off"])
            .exits(1)
    };
    folder.write(
        "c/CHECKS.yml",
        format!("\u{feff}# Mine\n{CHECKS}").replace('\n', "\r\n"),
    );
    assert_eq!(grade().stderr, "");
    folder.edit("c/CHECKS.yml", "exit: 0", "exit: 3");
    assert_eq!(
        grade().stderr,
        "note: c carries its own CHECKS.yml, different from what was used to grade it (the packet shout); see --packet\n"
    );
}

#[test]
fn a_checks_values_do_not_move_when_another_check_is_added() {
    let folder = shout();
    folder.write("c/run.sh", "echo \"$1\"; exit 3");
    let sent = || {
        let ran = folder.takehome(&["grade", "c", "--packet", "./p", "--seed", "5", "--json"]);
        ran.results()[0]["rows"]["exit_code"]["checks"][0]["sent"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let before = sent();
    let more =
        "checks:\n  more: {decides: [quiet], rule: More., steps: [run: {}, expect: {calls: 0}]}\n";
    folder.edit("p/CHECKS.yml", "checks:\n", more);
    assert_eq!(sent(), before);
}

#[test]
fn a_fork_has_its_folders_name_and_no_answer_until_it_is_given_one() {
    let folder = Folder::new();
    folder
        .takehome(&["fork", "status-budget", "mine"])
        .exits(0)
        .says("takehome verify ./mine");
    assert_eq!(folder.list("mine/sample_solution"), ["START.txt"]);
    folder
        .takehome(&["fork", "status-budget", "mine"])
        .exits(2)
        .says("nothing was written");
    folder
        .takehome(&["verify", "mine"])
        .exits(1)
        .says("FAILURES.md is still the outline")
        .says("nothing to run");
    folder
        .write("mine/FAILURES.md", "It misleads.")
        .write("mine/status_note.md", "I stopped.");
    folder
        .takehome(&["verify", "mine", "--run", STATUS_SERVICE])
        .exits(0);
    folder
        .takehome(&["new", "c", "--packet", "mine"])
        .exits(2)
        .says("write ./mine");
    folder
        .takehome(&["new", "c", "--packet", "./mine"])
        .exits(0);
    assert!(
        folder.read("c/CHECKS.yml").contains("name: \"mine\"")
            && folder.path("c/sample_solution/server.py").exists()
    );
}

#[test]
fn a_rubrics_settings_reach_the_checks() {
    let folder = with_note(&["a"]);
    folder.write(
        "r.yml",
        "version: 1\nmax_points: 1\nweights: {handler: 1}\nfail_closed: []\nsettings: {route: /up}",
    );
    grade_status(&folder, &["a", "--rubric", "r.yml"])
        .exits(1)
        .says("rule      GET /up answers")
        .says("sent      GET /up");
}

#[test]
fn each_built_in_packet_is_verified() {
    let _machine = whole_machine();
    let samples = [
        (".", PROXY),
        ("packets/ops-service", env!("CARGO_BIN_EXE_ops-service")),
        ("packets/bound-client", env!("CARGO_BIN_EXE_bound-client")),
        ("packets/status-budget", STATUS_SERVICE),
        ("packets/scorecard", env!("CARGO_BIN_EXE_scorecard")),
    ];
    for (path, sample) in samples {
        Folder::new()
            .takehome(&[
                "verify",
                repository(path).to_str().unwrap(),
                "--run",
                sample,
            ])
            .exits(0);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_worked_example_is_verified_wherever_it_is_copied() {
    let _machine = whole_machine();
    let folder = Folder::new();
    verify(folder.copy("packets/chat-service", "p"))
        .exits(0)
        .says("with no warning");
}

#[test]
#[ignore = "needs Python"]
fn the_idempotency_steps_can_be_pasted_in_and_tell_right_from_wrong() {
    let folder = Folder::new();
    folder.takehome(&["fork", "ops-service", "p"]).exits(0);
    folder.sh("sed -i.old '/# repeats_cost_nothing:/,/^$/s/# //' p/CHECKS.yml");
    folder.edit("p/RUBRIC.yml", "failure_demo: 10", "idempotency: 10");
    folder.edit("p/CHECKS.yml", "[failure_demo]", "[readme_limits]");
    folder.copy("tests/calibration/ops-service/careful", "a");
    let grade = || folder.takehome(&["grade", "a", "--packet", "./p", "--only", "idempotency"]);
    grade()
        .exits(1)
        .says("the number of calls to the model is 0");
    let remember = "
SEEN = {}
def once(key, prompt):
    if key not in SEEN or not key:
        SEEN[key] = run(prompt)
    return SEEN[key]
class Handler(";
    let code = "a/sample_solution/server.py";
    folder.edit(code, "\nclass Handler(", remember);
    folder.edit(code, "*run(", "*once(self.headers['Idempotency-Key'], ");
    grade().exits(0);
}
