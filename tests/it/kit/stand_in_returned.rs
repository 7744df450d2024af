//! The hand-out's `stand_in.py` comes back with the answer, and changes no result.

use super::manual::packet;
use crate::support::{Folder, share_of_machine};
use serde_json::Value;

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
  hands_in_code: {decides: [code], rule: Hand in code., use: has_code}
"#;
const RIGHT: &str = "import sys\nprint(sys.argv[1])\n";
/// What people do with it, at the hand-out's root.
const FATES: [&str; 5] = [
    "true",
    "echo '# A fault of my own.' >>stand_in.py",
    "mv stand_in.py sample_solution/",
    "mv stand_in.py sample_solution/server.py",
    r#"{ printf '\357\273\277'; awk '{printf "%s\r\n", $0}' stand_in.py; } >app.py"#,
];

/// The packet in `p`, and its hand-out in `c`.
fn handed_out() -> Folder {
    let folder = packet(CHECKS);
    folder.takehome(&["new", "c", "--packet", "./p"]).exits(0);
    folder
}

/// Without what differs between two runs, or whenever any file does.
fn result(folder: &Folder, words: &[&str]) -> Value {
    let words = [&["grade", "--json", "--seed", "1"], words].concat();
    let mut result = folder.takehome(&words).results().remove(0);
    for field in ["source", "submission", "graded_at", "digest"] {
        result.as_object_mut().unwrap().remove(field).unwrap();
    }
    result
}

#[test]
#[ignore = "needs Python"]
fn it_is_never_started_and_makes_no_start_a_guess() {
    let _machine = share_of_machine();
    // A guess would turn this failure into an error.
    let answers = [
        ("sample_solution/shout.py", RIGHT, "pass"),
        ("shout.py", "print('no')", "fail"),
        ("sample_solution/run.sh", "echo no", "fail"),
        ("src/shout.py", RIGHT, "pass"),
    ];
    for (path, code, status) in answers {
        let folder = handed_out();
        folder.write(&format!("c/{path}"), code);
        let graded = |fate: &str| {
            folder.sh(&format!("rm -rf d; cp -R c d; cd d; {fate}"));
            result(&folder, &["d", "--packet", "./p"])
        };
        let without = graded("rm stand_in.py");
        assert_eq!(without["rows"]["repeats"]["status"], status, "{without}");
        for fate in FATES {
            assert_eq!(graded(fate), without, "{path}: {fate}");
        }
    }
}

#[test]
fn alone_it_is_no_code_unless_the_answer_may_be_in_it() {
    let folder = handed_out();
    let grade = || folder.takehome(&["grade", "c", "--packet", "./p"]);
    grade().exits(1).says("no source file or script anywhere");
    folder.sh("cp c/stand_in.py 'c/stand_in copy.py'");
    grade().exits(1).says("no source file or script anywhere");
    folder.write("c/stand_in.py", RIGHT);
    grade().exits(3).says("there is code, such as stand_in.py");
}

#[test]
#[ignore = "needs Python"]
fn an_answer_may_be_built_on_a_copy_and_a_build_may_use_it() {
    let folder = handed_out();
    folder.sh(
        "sed 's/^    main()$/    print(sys.argv[1])/' c/stand_in.py >c/sample_solution/shout.py",
    );
    folder.write(
        "c/sample_solution/build.sh",
        "python3 ../stand_in.py --help",
    );
    folder.takehome(&["grade", "c", "--packet", "./p"]).exits(0);
}

#[test]
fn it_does_not_hide_an_answer_that_is_packed_beside_it() {
    let folder = handed_out();
    folder.write("mine/sample_solution/run.sh", "echo \"$1\"");
    folder.sh("tar -czf c/mine.tar.gz mine");
    folder.takehome(&["grade", "c", "--packet", "./p"]).exits(0);
}

#[test]
#[ignore = "needs Python and git"]
fn it_is_in_no_evidence_and_not_among_the_files_that_a_reviewer_reads() {
    let _machine = share_of_machine();
    let cases = [
        ("quote-proxy", "raw-socket", "prompt_obedience", "review"),
        ("status-budget", "careful", "no_secrets", "pass"),
        ("ops-service", "careful", "secrets_absent", "pass"),
    ];
    for (packet, example, row, status) in cases {
        let folder = Folder::new();
        folder.takehome(&["new", "c", "--packet", packet]).exits(0);
        folder.copy(&format!("tests/calibration/{packet}/{example}"), "answer");
        // With no solution's folder, all that lies at the root is read as the answer.
        folder.sh("cd c; cp -R ../answer/. .; rm sample_solution/START.txt
            rmdir sample_solution || { mv sample_solution/* .; rmdir sample_solution; }
            git init -q; git add .; git -c user.name=a -c user.email=a@a.invalid commit -qm a");
        let words = ["c", "--packet", packet, "--only", row];
        let with = result(&folder, &words);
        assert_eq!(with["rows"][row]["status"], status, "{with}");
        folder.sh("rm c/stand_in.py");
        assert_eq!(with, result(&folder, &words));
    }
    let folder = handed_out();
    folder.write("c/shout.py", RIGHT);
    let words = ["grade", "c", "--packet", "./p", "--out", "round"];
    folder.takehome(&words).exits(0);
    folder.sh("grep -rq 'print(sys.argv' round; ! grep -r serve_forever round");
}

#[test]
fn a_fork_has_no_copy_and_an_author_may_send_their_own() {
    let folder = handed_out();
    folder.takehome(&["fork", "./c", "q"]).exits(0);
    assert_eq!(folder.sh("find q -name stand_in.py").stdout, "");

    let own = "raise SystemExit('Another format.')\n";
    folder
        .write("p/starter/stand_in.py", own)
        .write("p/sample_solution/shout.sh", "echo \"$1\"");
    folder.takehome(&["verify", "p"]).exits(0);
    folder.takehome(&["new", "d", "--packet", "./p"]).exits(0);
    assert_eq!(folder.read("d/stand_in.py"), own);
    folder
        .takehome(&["grade", "d", "--packet", "./p", "--only", "code"])
        .exits(1)
        .says("no source file or script anywhere");
}
