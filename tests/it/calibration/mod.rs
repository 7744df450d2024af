//! Each check against a submission that is wrong in just that way, and against right ones.

mod bound_client;
mod ops_service;
mod quote_proxy;
mod scorecard;
mod status_budget;

use crate::support::{Folder, repository, whole_machine};
use serde_json::Value;
use std::collections::BTreeSet;

pub struct Case {
    name: &'static str,
    /// All that must differ from the `careful` result: `ROW=STATUS`, or a finding's id.
    moves: &'static str,
    edits: Vec<(&'static str, &'static str)>,
    script: &'static str,
}

/// The `careful` submission with `edits` to its one source file.
pub fn case(
    name: &'static str,
    moves: &'static str,
    edits: &[(&'static str, &'static str)],
) -> Case {
    Case {
        name,
        moves,
        edits: edits.into(),
        script: "",
    }
}

/// The `careful` submission after `script` has run at its root.
pub fn shell(name: &'static str, moves: &'static str, script: &'static str) -> Case {
    Case {
        name,
        moves,
        edits: Vec::new(),
        script,
    }
}

/// Each status other than a pass, and each finding.
pub fn summary(result: &Value) -> BTreeSet<String> {
    let parts = ["gates", "rows"]
        .into_iter()
        .flat_map(|kind| result[kind].as_object().unwrap());
    let statuses = parts.map(|(id, part)| format!("{id}={}", part["status"].as_str().unwrap()));
    let findings = result["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap().into());
    statuses
        .filter(|status| !status.ends_with("=pass"))
        .chain(findings)
        .collect()
}

/// Grades the packet's folders and `cases` as one cohort. `human` is what a right one leaves open.
/// The folders named in `with_findings` must lose no point, but may have findings.
fn calibrate(packet: &str, human: &str, with_findings: &[&str], cases: &[Case], flags: &[&str]) {
    let _machine = whole_machine();
    let (folder, source) = (Folder::new(), format!("tests/calibration/{packet}"));
    folder
        .copy(&source, "all")
        .sh("find all -name Cargo.toml.in -execdir mv Cargo.toml.in Cargo.toml ';'");
    for case in cases {
        let root = format!("all/{}", case.name);
        folder.copy(&format!("{source}/careful"), &root);
        let code = folder
            .list(&format!("{root}/sample_solution"))
            .into_iter()
            .find(|name| name.ends_with(".py"));
        for (old, new) in &case.edits {
            folder.edit(
                &format!("{root}/sample_solution/{}", code.as_ref().unwrap()),
                old,
                new,
            );
        }
        folder.sh(&format!("cd {root}\n{}", case.script));
    }
    if let Ok(kept) = std::env::var("KEEP_CALIBRATION") {
        folder.sh(&format!(
            "mkdir -p '{0}' && cp -R all '{0}/{packet}'",
            repository(&kept).display()
        ));
    }
    let paths: Vec<String> = folder
        .list("all")
        .iter()
        .map(|name| format!("all/{name}"))
        .collect();
    let paths = paths.iter().map(String::as_str).collect::<Vec<_>>();
    let ran = folder.takehome(&[&["grade", "--json", "--packet", packet], flags, &paths].concat());
    assert_eq!(ran.results().len(), paths.len(), "{}", ran.stderr);

    let mut wrong = Vec::new();
    for result in ran.results() {
        let name = result["submission"].as_str().unwrap();
        let moves = cases
            .iter()
            .find(|case| case.name == name)
            .map_or("", |case| case.moves);
        let is_moved = |status: &&str| moves.contains(&status[..=status.find('=').unwrap()]);
        let expected = human
            .split_whitespace()
            .filter(|status| !is_moved(status))
            .chain(moves.split_whitespace());
        let expected = BTreeSet::from_iter(
            expected
                .filter(|status| !status.ends_with("=pass"))
                .map(String::from),
        );
        let mut got = summary(&result);
        got.retain(|item| item.contains('=') || !with_findings.contains(&name));
        if got != expected || result["verdict"] == "error" {
            wrong.push(format!(
                "{name}: expected {expected:?}, got {got:?}\n{result}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
