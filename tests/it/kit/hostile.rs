//! Submissions that misbehave, in the sandbox where there is one and outside it.

use super::grade::{QUOTED_STATUS_SERVICE, with_note};
use crate::support::{Folder, PROXY, Quoted, TAKEHOME, at_once, wait_for};
use std::process::{Command, Stdio};

/// A `sleep` that no other test starts, so that it can be told apart in `ps`.
struct Sleeper(String);

impl Sleeper {
    fn new(number: usize) -> Sleeper {
        Sleeper(format!("sleep 600.{}{number:02}", std::process::id()))
    }

    fn count(&self) -> usize {
        let listing = Command::new("ps")
            .args(["-eo", "args"])
            .output()
            .unwrap()
            .stdout;
        String::from_utf8_lossy(&listing)
            .lines()
            .filter(|line| line.trim() == self.0)
            .count()
    }

    /// One child in the group, and on Linux one that leaves it. Both ignore signals.
    fn forks(&self) -> String {
        format!("trap '' INT TERM; {0} & setsid {0} &", self.0)
    }
}

#[test]
#[ignore = "needs a minute, to wait out the limit on a start several times"]
fn each_gets_a_result_with_its_reason_and_nothing_survives() {
    let cases = [
        ("wait", "did not listen on $PORT within 10 s: still running"),
        (
            "head -c 9000000 /dev/zero; exit 1",
            "after a flood of over 4 MiB",
        ),
        ("kill -s KILL $$", "did not listen"),
        (
            r"printf '\033]0;title\007\302\233'; exit 9",
            r"\u{1b}]0;title\u{7}\u{9b}",
        ),
    ];
    at_once(cases.len() * 2, |index| {
        let ((script, reason), sleeper, folder) =
            (cases[index / 2], Sleeper::new(index), with_note(&["a"]));
        folder.write("a/run.sh", format!("{}\n{script}", sleeper.forks()));
        let ran = folder.takehome(&[
            "grade",
            "a",
            "--packet",
            "status-budget",
            "--sandbox",
            ["auto", "off"][index % 2],
        ]);
        assert!(
            !ran.exits(1)
                .says(reason)
                .text()
                .contains(['\x1b', '\x07', '\u{9b}'])
        );
        wait_for("its children to go", || sleeper.count() == 0);
    });
}

#[test]
fn a_flood_blocks_the_search_for_secrets_and_no_other_row() {
    let folder = Folder::new();
    let start = format!("head -c 9000000 /dev/zero; exec {}", Quoted(PROXY));
    let grade = |row| folder.takehome(&["grade", ".", "--run", &start, "--only", row]);
    grade("secret_hygiene")
        .exits(1)
        .says("BLOCKED")
        .says("it floods its output");
    grade("truncate_and_flag").exits(0);
}

#[test]
fn a_killed_grader_leaves_its_finished_results_and_nothing_else() {
    at_once(2, |index| {
        let (sleeper, folder) = (Sleeper::new(90 + index), with_note(&["quick", "endless"]));
        folder
            .write("endless/forks", sleeper.forks() + " wait")
            .write("quick/forks", "")
            .sh("mkdir tmp");
        let mut command = Command::new(TAKEHOME);
        command.args([
            "grade",
            "quick",
            "endless",
            "--jobs",
            "1",
            "--out",
            "out",
            "--packet",
            "status-budget",
        ]);
        command.args([
            "--run",
            &format!("sh forks; exec {QUOTED_STATUS_SERVICE}"),
            "--sandbox",
            ["auto", "off"][index],
        ]);
        let mut grader = command
            .current_dir(&folder.0)
            .env("TMPDIR", folder.path("tmp"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_for("the forks", || sleeper.count() > 0);
        grader.kill().unwrap();
        grader.wait().unwrap();
        wait_for("its children and its scratch to go", || {
            sleeper.count() == 0 && folder.list("tmp").is_empty()
        });
        assert!(
            folder.json("out/results/quick.json")["points"] == 6
                && folder.read("out/report.html").contains("quick")
        );
    });
}
