//! The programs, the home and the temporary folder may lie at a path that a shell would misread.

use super::grade::with_note;
use super::hand_out::SCORES;
use super::stacks::answer;
use crate::support::{Folder, Quoted, Ran, TAKEHOME, run};
use std::path::Path;

const AWKWARD: &str = r#"it's a "café" at $5"#;
const SAMPLES: &str = "quote-proxy ops-service bound-client status-service scorecard";

/// Puts all the programs in a new folder `name`.
fn install(folder: &Folder, name: &str) {
    let built = Quoted(Path::new(TAKEHOME).with_file_name(""));
    let into = Quoted(folder.path(name));
    // A copy that this process wrote could still be open in another test's child, and not start.
    folder.sh(&format!(
        "mkdir {into}; cd {built}; cp takehome {SAMPLES} {into}"
    ));
}

/// Runs what was installed in `AWKWARD`, which is also its home and its temporary folder.
fn takehome(folder: &Folder, words: &[&str]) -> Ran {
    let awkward = folder.path(AWKWARD);
    let program = awkward.join("takehome");
    let mut command = folder.command(program.to_str().unwrap(), &[]);
    command.env("HOME", &awkward).env("TMPDIR", &awkward);
    run(command.args(words))
}

#[test]
fn each_packet_replays_from_an_awkward_folder() {
    let folder = Folder::new();
    install(&folder, AWKWARD);
    for (packet, score) in SCORES {
        takehome(&folder, &["replay", packet]).exits(0).says(score);
    }
}

#[test]
fn a_replay_refuses_a_folder_that_cannot_go_on_the_search_path() {
    let folder = Folder::new();
    install(&folder, "a:b");
    folder
        .sh("a:b/takehome replay || echo exit $?")
        .says("move the programs to a path with no colon")
        .says("exit 3");
}

#[test]
fn run_takes_an_awkward_path_alone_or_quoted_in_any_way() {
    let folder = with_note(&["a"]);
    install(&folder, AWKWARD);
    let relative = format!("{AWKWARD}/status-service");
    let absolute = folder.path(&relative);
    let commands = [
        absolute.display().to_string(),
        format!("exec {};", Quoted(&absolute)),
        Quoted(&relative).to_string(),
        r#""it's a \"café\" at \$5"/status-service"#.into(),
        r#"it\'s\ a\ \"café\"\ at\ \$5/status-service"#.into(),
        relative,
    ];
    for command in &commands {
        for sandbox in ["auto", "off"] {
            let mut words = vec!["grade", "a", "--packet", "status-budget"];
            words.extend(["--only", "handler", "--sandbox", sandbox, "--run", command]);
            takehome(&folder, &words).exits(0);
        }
    }
}

#[test]
fn feedback_shows_no_part_of_an_awkward_temporary_folder() {
    let folder = answer(&[("run.sh", "echo \"<$PWD>\"")]);
    install(&folder, AWKWARD);
    let mut words = vec!["grade", "a", "--packet", "./p"];
    words.extend(["--sandbox", "off", "--out", "out"]);
    takehome(&folder, &words).exits(1).says("it's a");
    let feedback = takehome(&folder, &["report", "out", "--feedback", "a"]).says("…/");
    assert!(!feedback.text().contains("it's a"), "{}", feedback.text());
}

#[test]
#[ignore = "needs make and Maven"]
fn make_and_maven_work_in_an_awkward_temporary_folder() {
    let folder = answer(&[("Makefile", "run:\n\techo $$WORD; exit 3\n")]);
    install(&folder, AWKWARD);
    let mut words = vec!["grade", "a", "--packet", "./p", "--sandbox", "off"];
    takehome(&folder, &words).exits(0);
    // Maven makes its repository before it finds that there is no project here.
    let build = r#"mvn --offline validate; [ -d "$HOME/.m2" ]"#;
    words.extend(["--run", "echo $WORD; exit 3", "--build", build]);
    takehome(&folder, &words).exits(0);
}
