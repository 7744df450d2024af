//! A rubric and its checks together: all that decides a score.

use super::checks::{Check, Checks};
use super::field::{Problem, unknown};
use super::files::{CHECKS, FURTHER_CHECKS, HIDDEN_CHECKS, PacketFiles, RUBRIC};
use super::further;
use super::rubric::Rubric;
use super::yaml::{self, Entry, Yaml};
use crate::digest;

pub struct Rules {
    pub rubric: Rubric,
    /// With the rubric's settings in them.
    pub checks: Checks,
    pub rubric_text: String,
    pub checks_text: String,
    pub hidden_checks_text: Option<String>,
    /// In a hand-out, the rows and gates for which the reviewer has hidden checks.
    further_ids: Vec<String>,
    /// Each script's path and digest, a line each.
    script_digests: String,
}

/// Which file is wrong, and how.
pub struct Blame {
    pub file: &'static str,
    pub cause: String,
}

impl Rules {
    /// `rubric_text` stands in place of the rubric in `files`.
    pub fn parse(rubric_text: &str, files: &PacketFiles) -> Result<Rules, Blame> {
        let rubric = Rubric::parse(rubric_text).map_err(|cause| Blame::new(RUBRIC, cause))?;
        let mut checks =
            parse_checks(files, &[]).map_err(|(file, problem)| Blame::new(file, problem))?;
        // The checks are sound alone, so the first setting that spoils them is to blame.
        for (index, setting) in rubric.settings.iter().enumerate() {
            let blame = |cause: &str| Blame::at(RUBRIC, setting.line, &setting.key, cause);
            let names = Vec::from_iter(checks.settings.iter().map(|known| known.key.as_str()));
            if !names.contains(&setting.key.as_str()) {
                return Err(blame(&unknown(
                    &setting.key,
                    &format!("setting of {}", checks.name),
                    &names,
                )));
            }
            checks = parse_checks(files, &rubric.settings[..=index])
                .map_err(|(_, problem)| blame(&problem.cause))?;
        }
        let further_ids = match &files.further_checks {
            Some(text) => further::read(text).map_err(|cause| Blame::new(FURTHER_CHECKS, cause))?,
            None => Vec::new(),
        };
        let mut script_digests = String::new();
        for script in files.scripts.iter().chain(&files.hidden_scripts) {
            let path = script.path.display();
            script_digests += &format!("{path} {}\n", digest::of(&script.bytes));
        }
        Ok(Rules {
            rubric,
            checks,
            rubric_text: rubric_text.to_owned(),
            checks_text: files.checks.clone(),
            hidden_checks_text: files.hidden_checks.clone(),
            further_ids,
            script_digests,
        })
    }

    /// For a packet's own rubric, where a check that decides nothing in it must be a slip.
    pub fn with_known_ids(self) -> Result<Rules, Blame> {
        for finding in &self.checks.findings {
            if self.rubric.ids().any(|id| id == finding.id) {
                let cause = "is a row or a gate too, and a finding is never scored";
                return Err(Blame::at(finding.file(), finding.line, &finding.id, cause));
            }
        }
        for check in &self.checks.list {
            // CHECKS.yml must load in a hand-out too, where there are no hidden findings.
            let findings = self.checks.findings.iter();
            let in_sight = findings.filter(|finding| check.is_hidden || !finding.is_hidden);
            let mut known = Vec::from_iter(self.rubric.ids());
            known.extend(in_sight.map(|finding| finding.id.as_str()));
            if let Some(id) = check
                .decides
                .iter()
                .find(|id| !known.contains(&id.as_str()))
            {
                let cause = unknown(id, "row or gate of RUBRIC.yml, and no finding", &known);
                return Err(Blame::at(check.file(), check.decides_line, id, &cause));
            }
        }
        Ok(self)
    }

    /// The rows, the gates and the findings.
    pub fn ids(&self) -> Vec<&str> {
        let findings = self
            .checks
            .findings
            .iter()
            .map(|finding| finding.id.as_str());
        self.rubric.ids().chain(findings).collect()
    }

    pub fn checks_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Check> {
        self.checks
            .list
            .iter()
            .filter(move |check| check.is_about(id))
    }

    /// Whether a score can depend on this check.
    pub fn is_scored(&self, check: &Check) -> bool {
        check.is_first || self.rubric.ids().any(|id| check.is_about(id))
    }

    pub fn has_hidden_checks_of(&self, id: &str) -> bool {
        self.checks_of(id).any(|check| check.is_hidden)
    }

    /// Whether this is a hand-out, and the reviewer has more checks of that row or gate.
    pub fn lacks_checks_of(&self, id: &str) -> bool {
        self.further_ids.iter().any(|further| further == id)
    }

    /// Of the checks as the rubric's settings make them, and of the scripts. Weights, and the
    /// comments and layout of the checks, do not count.
    pub fn checks_digest(&self) -> String {
        let parsed = |text: &str| yaml::parse(text).expect("they have been parsed before");
        let mut parts = vec![parsed(&self.checks_text), self.checks.settings.clone()];
        parts.extend(self.hidden_checks_text.as_deref().map(parsed));
        let meanings = parts
            .into_iter()
            .map(|part| Yaml::Map(part).to_json().to_string());
        digest::of(String::from_iter(meanings) + &self.script_digests)
    }

    /// Whether the machine alone can pass this row or gate.
    pub fn is_machines(&self, id: &str) -> bool {
        self.checks_of(id).next().is_some() && !self.checks_of(id).any(Check::is_for_a_person)
    }
}

/// An error has the name of the file that is wrong.
fn parse_checks(
    files: &PacketFiles,
    overrides: &[Entry],
) -> Result<Checks, (&'static str, Problem)> {
    let mut checks = Checks::parse(&files.checks, overrides).map_err(|cause| (CHECKS, cause))?;
    if let Some(hidden) = &files.hidden_checks {
        checks
            .add_hidden(&files.checks, hidden, overrides)
            .map_err(|cause| (HIDDEN_CHECKS, cause))?;
    }
    Ok(checks)
}

impl Blame {
    fn new(file: &'static str, cause: impl ToString) -> Blame {
        Blame {
            file,
            cause: cause.to_string(),
        }
    }

    pub fn at(file: &'static str, line: usize, subject: &str, cause: &str) -> Blame {
        Blame::new(file, format!("line {line}: {subject} {cause}"))
    }
}
