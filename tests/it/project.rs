//! Promises about the repository itself.

use crate::support::{Folder, repository, run};
use std::{fs, process::Command};

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

fn files(find: &str) -> Vec<String> {
    let listing = run(Command::new("sh")
        .args(["-c", find])
        .current_dir(repository(".")))
    .exits(0);
    listing.stdout.lines().map(String::from).collect()
}

#[test]
fn the_audit_page_gives_the_services_true_length() {
    let lines = |find: &str| -> usize {
        files(find)
            .iter()
            .map(|path| read(path).lines().count())
            .sum()
    };
    let path = lines("ls sample_solution/main.rs src/safe.rs src/endpoint.rs src/receipt.rs");
    let rest = lines("find sample_solution src -name '*.rs'") - path;
    let page = read("docs/audit.md");
    let stated = Vec::from_iter(page.split("have about ").skip(1));
    assert_eq!(stated.len(), 2);
    for (words, counted) in stated.into_iter().zip([path, rest]) {
        let stated: usize = words
            .split(' ')
            .next()
            .unwrap()
            .replace(',', "")
            .parse()
            .unwrap();
        assert!(
            stated.abs_diff(counted) < counted / 20,
            "it says {stated}, and there are {counted}"
        );
    }
}

#[test]
fn the_lockfile_has_21_packages() {
    assert_eq!(read("Cargo.lock").matches("[[package]]").count(), 21);
}

#[test]
fn every_link_and_test_that_a_page_names_exists() {
    let tests = String::from_iter(
        files("find tests -name '*.rs'")
            .iter()
            .map(|path| read(path)),
    );
    for page in files("find README.md CHANGELOG.md FAILURES.md docs packets -name '*.md'") {
        let text = read(&page);
        for target in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(
                repository(&page).with_file_name(target).exists() || target.is_empty(),
                "{page}: {target}"
            );
        }
        // Only a test has a name of so many words.
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for name in words.filter(|word| {
            word.trim_matches('_').matches('_').count() > 3 && !word.contains("sample_solution")
        }) {
            assert!(tests.contains(&format!("fn {name}(")), "{page}: {name}");
        }
    }
}

#[test]
#[ignore = "needs curl and git"]
fn the_hand_ins_can_be_made_again() {
    let folder = Folder::new();
    run(Command::new(repository("packets/remake.sh")).arg(&folder.0)).exits(0);
    // Times, ports and ids differ from run to run.
    let steady = |text: String| {
        Vec::from_iter(
            text.split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.contains(char::is_numeric))
                .map(String::from),
        )
    };
    let made = folder.sh("find . -type f").stdout;
    assert_eq!(made.lines().count(), 9);
    for path in made.lines() {
        assert_eq!(
            steady(folder.read(path)),
            steady(read(&format!("packets/{path}"))),
            "run packets/remake.sh: {path}"
        );
    }
}
