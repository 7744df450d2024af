//! A rubric and its checks together: all that decides a score.

use super::checks::{Check, Checks};
use super::field::unknown;
use super::rubric::Rubric;
use super::yaml::{self, Yaml};
use crate::digest;

pub struct Rules {
    pub rubric: Rubric,
    /// With the rubric's settings in them.
    pub checks: Checks,
    pub rubric_text: String,
    pub checks_text: String,
}

/// Which of the two files is wrong, and how.
pub enum Blame {
    Rubric(String),
    Checks(String),
}

impl Rules {
    pub fn parse(rubric_text: &str, checks_text: &str) -> Result<Rules, Blame> {
        let rubric = Rubric::parse(rubric_text).map_err(Blame::Rubric)?;
        let mut checks = Checks::parse(checks_text, &[])
            .map_err(|problem| Blame::Checks(problem.to_string()))?;
        // The checks are sound alone, so the first setting that spoils them is to blame.
        for (index, setting) in rubric.settings.iter().enumerate() {
            let blame = |cause: &str| {
                Blame::Rubric(format!("line {}: {} {cause}", setting.line, setting.key))
            };
            let names = Vec::from_iter(checks.settings.iter().map(|known| known.key.as_str()));
            if !names.contains(&setting.key.as_str()) {
                return Err(blame(&unknown(
                    &setting.key,
                    &format!("setting of {}", checks.name),
                    &names,
                )));
            }
            checks = Checks::parse(checks_text, &rubric.settings[..=index])
                .map_err(|problem| blame(&problem.cause))?;
        }
        Ok(Rules {
            rubric,
            checks,
            rubric_text: rubric_text.to_owned(),
            checks_text: checks_text.to_owned(),
        })
    }

    /// For a packet's own rubric, where a check that decides nothing in it must be a slip.
    pub fn with_known_ids(self) -> Result<Rules, Blame> {
        for finding in &self.checks.findings {
            if self.rubric.ids().any(|id| id == finding.id) {
                let cause = "is a row or a gate too, and a finding is never scored";
                return Err(Blame::Checks(format!(
                    "line {}: {} {cause}",
                    finding.line, finding.id
                )));
            }
        }
        let known = self.ids();
        for check in &self.checks.list {
            if let Some(id) = check
                .decides
                .iter()
                .find(|id| !known.contains(&id.as_str()))
            {
                let cause = unknown(id, "row or gate of RUBRIC.yml, and no finding", &known);
                return Err(Blame::Checks(format!(
                    "line {}: {id} {cause}",
                    check.decides_line
                )));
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

    /// Of the checks as the rubric's settings make them. Weights, comments and layout do not count.
    pub fn checks_digest(&self) -> String {
        let written = yaml::parse(&self.checks_text).expect("they have been parsed before");
        let meaning = [written, self.checks.settings.clone()];
        digest::of(
            meaning
                .map(|part| Yaml::Map(part).to_json().to_string())
                .concat(),
        )
    }

    /// Whether the machine alone can pass this row or gate.
    pub fn is_machines(&self, id: &str) -> bool {
        self.checks_of(id).next().is_some() && !self.checks_of(id).any(Check::is_for_a_person)
    }
}

impl Blame {
    pub fn into_cause(self) -> String {
        let (Blame::Rubric(cause) | Blame::Checks(cause)) = self;
        cause
    }
}
