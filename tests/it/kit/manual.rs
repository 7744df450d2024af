//! The examples in the manual, run as they are printed.

use crate::support::{Folder, PROXY, QUOTED_TAKEHOME, repository};
use std::collections::BTreeSet;

struct Block {
    language: String,
    text: String,
    /// The file that was last named before it, in the form `faq/NAME`.
    file: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let parts = Vec::from_iter(page.split("```"));
    let (mut blocks, mut file) = (Vec::new(), String::new());
    for [prose, block] in parts.as_chunks().0 {
        if let Some(named) = prose.split('`').rfind(|word| word.starts_with("faq/")) {
            file = named.into();
        }
        let (language, text) = block.split_once('\n').unwrap();
        blocks.push(Block {
            language: language.into(),
            text: text.into(),
            file: file.clone(),
        });
    }
    blocks
}

/// A packet of these checks, with a point for each id that they decide.
pub fn packet(checks: &str) -> Folder {
    let lists = checks
        .split("decides: [")
        .skip(1)
        .map(|rest| rest.split(']').next().unwrap());
    let ids = BTreeSet::from_iter(lists.flat_map(|list| list.split(", ")));
    let weights = String::from_iter(ids.iter().map(|id| format!("  {id}: 1\n")));
    let folder = Folder::new();
    folder
        .write("p/CHECKS.yml", checks)
        .write(
            "p/RUBRIC.yml",
            format!(
                "version: 1\nmax_points: {}\nfail_closed: []\nweights:\n{weights}",
                ids.len()
            ),
        )
        .write("p/PROMPT.md", "An exercise.")
        .write("p/FAILURES.md", "A way to mislead.")
        .write("p/sample_solution/notes.txt", "It is started with --run.");
    folder
}

#[test]
fn the_samples_pass_the_references_examples() {
    let mut files: Vec<String> = Vec::new();
    for block in blocks("docs/checks.md") {
        assert_eq!(block.language, "yaml");
        if block.text.starts_with("version:") || block.text.starts_with("# hidden/") {
            files.push(String::new());
        }
        *files.last_mut().unwrap() += &block.text;
    }
    let [server, hidden, command] = &files[..] else {
        panic!("{files:?}");
    };
    let folders = [packet(server), packet(command)];
    folders[0].write("p/hidden/CHECKS.yml", hidden);
    for (folder, sample) in folders
        .iter()
        .zip([PROXY, env!("CARGO_BIN_EXE_bound-client")])
    {
        let ran = folder.takehome(&["verify", "p", "--run", sample]).exits(0);
        assert!(!ran.stdout.contains("a person decides"), "{}", ran.stdout);
    }
}

#[test]
#[ignore = "needs Python and bubblewrap"]
fn the_reviewers_steps_lead_from_a_hand_out_to_feedback() {
    let _machine = crate::support::share_of_machine();
    let folder = Folder::new();
    folder.copy("tests/calibration", "tests/calibration");
    let mut printed = String::new();
    for block in blocks("docs/reviewers.md") {
        if block.language == "sh" && !block.text.starts_with("cargo install") {
            printed += &folder
                .sh(&block
                    .text
                    .replace("takehome ", &format!("{QUOTED_TAKEHOME} ")))
                .text();
        }
    }
    assert!(printed.contains("failures_doc is disputed"), "{printed}");
    assert!(folder.read("a17-onsite.md").contains("19 of 20 points."));
    assert!(
        folder
            .read("c03-feedback.md")
            .contains("# Feedback for c03")
    );
    assert_eq!(folder.list("results/results"), ["a17.json", "b12.json"]);
}

#[test]
#[ignore = "needs Python"]
fn the_tutorial_ends_in_a_verified_packet_with_no_warning() {
    let folder = Folder::new();
    let mut printed = String::new();
    for Block {
        language,
        text,
        file,
    } in blocks("docs/own-packet.md")
    {
        let side = |other: char| {
            String::from_iter(
                text.split_inclusive('\n')
                    .filter(|line| !line.starts_with(other))
                    .map(|line| &line[1..]),
            )
        };
        match language.as_str() {
            "sh" => {
                printed += &folder
                    .sh(&text.replace("takehome ", &format!("{QUOTED_TAKEHOME} ")))
                    .stdout
            }
            "diff" => _ = folder.edit(&file, &side('+'), &side('-')),
            other => panic!("the tutorial has a block of {other}"),
        }
    }
    assert!(
        printed.contains("wrong/streams fails streams, and no other"),
        "{printed}"
    );
    assert_eq!(printed.matches("verified, with no warning").count(), 2);
    folder.sh("cp -R faq/sample_solution faq/FAILURES.md handout");
    let candidates_run = folder.sh(&format!(
        "cd handout; {QUOTED_TAKEHOME} grade . --packet . --sandbox auto"
    ));
    candidates_run.says("handout: faq,").says("6 of 6 points");
}
