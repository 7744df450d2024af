//! Each check against a submission that is wrong in just that way, and against right ones.
//!
//! A case is one test. It knows the grader only by its command line and its JSON.

mod bound_client;
mod chat_service;
mod ops_service;
mod quote_proxy;
mod quote_proxy_rust;
mod quote_proxy_stacks;
mod scorecard;
mod scorecard_evidence;
mod status_budget;

use crate::support::{Folder, Quoted, repository, share_of_machine};
use serde_json::Value;
use std::collections::BTreeSet;
use std::{env, fs, thread};

/// The submission's name, in a case's folder.
const SUBMISSION: &str = "submission";

/// A copy of one folder of `tests/calibration/`, to be changed and then graded.
#[must_use]
struct Case {
    folder: Folder,
    flags: Vec<String>,
    /// What a right submission leaves to a person, as `ROW=STATUS` words.
    human: Vec<&'static str>,
    allows_findings: bool,
}

impl Case {
    fn new(packet: &str, example: &str, human: &'static str) -> Case {
        let folder = Folder::new();
        folder.copy(&format!("tests/calibration/{packet}/{example}"), SUBMISSION);
        let case = Case {
            folder,
            flags: Vec::new(),
            human: human.split_whitespace().collect(),
            allows_findings: false,
        };
        case.flag("--packet", packet)
    }

    /// Replaces text that stands exactly once in the submission's one Python file.
    fn edit(self, old: &str, new: &str) -> Case {
        let solution = format!("{SUBMISSION}/sample_solution");
        let names = self.folder.list(&solution);
        let code = names.iter().find(|name| name.ends_with(".py")).unwrap();
        self.folder.edit(&format!("{solution}/{code}"), old, new);
        self
    }

    /// Runs `script` at the submission's root.
    fn sh(self, script: &str) -> Case {
        self.folder.sh(&format!("cd {SUBMISSION}\n{script}"));
        self
    }

    fn flag(mut self, name: &str, value: &str) -> Case {
        self.flags.extend([name.into(), value.into()]);
        self
    }

    /// Grades one row, gate or finding.
    fn only(mut self, id: &str) -> Case {
        self.human.retain(|status| id_of(status) == id);
        self.flag("--only", id)
    }

    fn allow_findings(mut self) -> Case {
        self.allows_findings = true;
        self
    }

    /// Asserts that the result is that of a right submission, and returns it.
    #[track_caller]
    fn moves_nothing(self) -> Value {
        self.moves("")
    }

    /// Asserts all that differs from a right submission's result, and returns the result.
    /// Each word of `moves` is `ROW=STATUS`, or a finding's id.
    #[track_caller]
    fn moves(self, moves: &str) -> Value {
        self.keep_if_asked();
        let result = self.grade();
        let mut got = summary(&result);
        if self.allows_findings {
            got.retain(|item| item.contains('='));
        }
        assert_eq!(got, self.expected(moves), "{result}");
        assert_ne!(result["verdict"], "error", "{result}");
        result
    }

    fn grade(&self) -> Value {
        let _share = share_of_machine();
        let mut words = vec!["grade", "--json", SUBMISSION];
        words.extend(self.flags.iter().map(String::as_str));
        let ran = self.folder.takehome(&words);
        let mut results = ran.results();
        assert_eq!(results.len(), 1, "{}", ran.stderr);
        results.remove(0)
    }

    fn expected(&self, moves: &str) -> BTreeSet<String> {
        let mut expected = self.human.clone();
        for moved in moves.split_whitespace() {
            expected.retain(|status| id_of(status) != id_of(moved));
            expected.push(moved);
        }
        expected.retain(|status| !status.ends_with("=pass"));
        expected.into_iter().map(String::from).collect()
    }

    fn keep_if_asked(&self) {
        let Ok(kept) = env::var("KEEP_CALIBRATION") else {
            return;
        };
        // The test harness names each thread after its test.
        let test = thread::current().name().unwrap().replace("::", "/");
        let copy = repository(&kept).join(test.trim_start_matches("calibration/"));
        fs::create_dir_all(&copy).unwrap();
        self.folder
            .sh(&format!("cp -Rf {SUBMISSION}/. {}", Quoted(copy)));
    }
}

fn id_of(status: &str) -> &str {
    status.split('=').next().unwrap()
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

#[test]
fn every_example_folder_is_named_by_a_case() {
    let folder = Folder::new();
    folder.copy("tests/calibration", "examples");
    folder.copy("tests/it/calibration", "cases");
    for path in folder.sh("cd examples; ls -d */*/").stdout.lines() {
        let (packet, example) = path.trim_end_matches('/').split_once('/').unwrap();
        let cases = folder.sh(&format!("cat cases/{}*.rs", packet.replace('-', "_")));
        let is_named = cases.stdout.contains(&format!("\"{example}\""));
        assert!(is_named, "no case grades tests/calibration/{path}");
    }
}
