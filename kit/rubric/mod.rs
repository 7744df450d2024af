//! `RUBRIC.yml`: the rows, weights, gates and settings that drive a score.

pub mod yaml;

use crate::packet::Packet;
use std::collections::BTreeMap;
use yaml::{Entry, Yaml};

const KEYS: [&str; 7] = [
    "version",
    "max_points",
    "timebox_hours",
    "weights",
    "fail_closed",
    "notes",
    "settings",
];
/// A rubric is a page or two.
const MAX_BYTES: usize = 64 * 1024;

pub type Settings = BTreeMap<String, String>;

pub struct Rubric {
    pub max_points: f64,
    pub weights: Vec<(String, f64)>,
    pub gates: Vec<String>,
    pub notes: String,
    /// The packet's defaults, with the file's own over them.
    pub settings: Settings,
}

impl Rubric {
    pub fn parse(text: &str, packet: &Packet) -> Result<Rubric, String> {
        if text.len() > MAX_BYTES {
            return Err("a rubric may be 64 KiB at most".into());
        }
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }
        let defaults = packet
            .settings
            .iter()
            .map(|&(name, value)| (name.into(), value.into()));
        let mut rubric = Rubric {
            max_points: 0.0,
            weights: Vec::new(),
            gates: Vec::new(),
            notes: String::new(),
            settings: defaults.collect(),
        };
        let entries = yaml::parse(text)?;
        for entry in &entries {
            rubric.take(entry, packet)?;
        }
        // A forgotten `fail_closed` would quietly switch every gate off.
        for key in ["version", "max_points", "weights", "fail_closed"] {
            if !entries.iter().any(|entry| entry.key == key) {
                return Err(format!("{key} is missing"));
            }
        }
        let (sum, max_points) = (
            rubric.weights.iter().map(|row| row.1).sum::<f64>(),
            rubric.max_points,
        );
        if (sum - max_points).abs() > 1e-6 {
            return Err(format!(
                "the weights add up to {sum}, but max_points is {max_points}"
            ));
        }
        if let Some(twice) = rubric
            .gates
            .iter()
            .find(|gate| rubric.ids().filter(|id| id == gate).count() > 1)
        {
            return Err(format!("{twice} is named twice among the rows and gates"));
        }
        Ok(rubric)
    }

    /// Rows, then gates.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let rows = self.weights.iter().map(|row| &row.0);
        rows.chain(&self.gates).map(String::as_str)
    }

    fn take(&mut self, entry: &Entry, packet: &Packet) -> Result<(), String> {
        match (entry.key.as_str(), &entry.value) {
            ("version", _) if points(entry) == Ok(1.0) => {}
            ("version", _) => {
                return Err(wrong(
                    entry,
                    "must be 1, the only version that this takehome reads",
                ));
            }
            ("max_points", _) => self.max_points = points(entry)?,
            ("timebox_hours", _) => _ = points(entry)?,
            ("weights", Yaml::Map(rows)) => {
                for row in rows {
                    check_name(&row.key, row.line, packet.rows, packet)?;
                    self.weights.push((row.key.clone(), points(row)?));
                }
            }
            ("fail_closed", Yaml::List(gates)) => {
                for gate in gates {
                    let Yaml::Text(gate) = &gate.value else {
                        return Err(wrong(entry, "must list names"));
                    };
                    check_name(gate, entry.line, packet.gates, packet)?;
                    self.gates.push(gate.clone());
                }
            }
            ("notes", Yaml::Text(notes)) => self.notes = notes.clone(),
            ("settings", Yaml::Map(settings)) => {
                for setting in settings {
                    self.settings
                        .insert(setting.key.clone(), setting_value(setting, packet)?);
                }
            }
            ("fail_closed" | "notes" | "settings", Yaml::Null) => {}
            ("weights" | "settings", _) => {
                return Err(wrong(entry, "must hold lines of the form name: value"));
            }
            ("fail_closed", _) => return Err(wrong(entry, "must be a list")),
            ("notes", _) => return Err(wrong(entry, "must be text")),
            _ => {
                return Err(wrong(
                    entry,
                    &format!("is no key of a rubric; there are: {}", KEYS.join(", ")),
                ));
            }
        }
        Ok(())
    }
}

fn wrong(entry: &Entry, cause: &str) -> String {
    format!("line {}: {} {cause}", entry.line, entry.key)
}

/// An editor may have quoted the number.
fn points(entry: &Entry) -> Result<f64, String> {
    let number = match &entry.value {
        Yaml::Number(number) => Some(*number),
        Yaml::Text(text) => text.parse().ok(),
        _ => None,
    };
    let number = number.filter(|number| (0.0..=1e6).contains(number));
    number.ok_or_else(|| {
        wrong(
            entry,
            "must be a number from 0 to 1000000, such as 3 or 1.5",
        )
    })
}

/// An unknown name is a person's to judge, unless it looks like a slip for a known one.
fn check_name(name: &str, line: usize, known: &[&str], packet: &Packet) -> Result<(), String> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-. ".contains(c);
    let mut all = packet.rows.iter().chain(packet.gates);
    let cause = match all
        .find(|other| distance(&name.to_lowercase(), &other.to_lowercase()) <= 1 + other.len() / 7)
    {
        _ if known.contains(&name) => return Ok(()),
        _ if name.is_empty() || !name.chars().all(is_plain) => {
            "may hold only letters, digits, spaces and _-.".into()
        }
        None => return Ok(()),
        Some(near) if known.contains(near) => format!("is unknown; did you mean {near}?"),
        Some(_) => {
            "is in the wrong place: rows go under weights, and gates under fail_closed".into()
        }
    };
    Err(format!("line {line}: {name} {cause}"))
}

/// Levenshtein's: the fewest insertions, deletions and replacements.
fn distance(left: &str, right: &str) -> usize {
    let mut costs: Vec<usize> = (0..=right.chars().count()).collect();
    for (row, from) in left.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut costs[0], row + 1);
        for (column, to) in right.chars().enumerate() {
            let replaced = diagonal + usize::from(from != to);
            diagonal = costs[column + 1];
            costs[column + 1] = replaced.min(diagonal + 1).min(costs[column] + 1);
        }
    }
    costs[costs.len() - 1]
}

fn setting_value(entry: &Entry, packet: &Packet) -> Result<String, String> {
    let names: Vec<&str> = packet.settings.iter().map(|setting| setting.0).collect();
    if !names.contains(&entry.key.as_str()) {
        return Err(wrong(
            entry,
            &format!(
                "is no setting of {}; there are: {}",
                packet.name,
                names.join(", ")
            ),
        ));
    }
    let value = match &entry.value {
        Yaml::Text(text) => text.clone(),
        Yaml::Number(number) => number.to_string(),
        _ => String::new(),
    };
    let made_of = |others: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || others.contains(c))
    };
    let (fits, shape) = match entry.key.as_str() {
        "route" => (
            value.starts_with('/') && made_of("/_-.~:"),
            "a path such as /v1/summary",
        ),
        "variable" => (
            value.starts_with(char::is_alphabetic) && made_of("_"),
            "a variable's name",
        ),
        "cap" => (
            value
                .parse()
                .is_ok_and(|cap: u32| (20..=100_000).contains(&cap)),
            "a whole number from 20 to 100000",
        ),
        _ => (
            !value.starts_with('/') && !value.contains("..") && made_of("/_-."),
            "a relative path such as audit/last.json",
        ),
    };
    if value.is_empty() || !fits {
        return Err(wrong(entry, &format!("must be {shape}")));
    }
    Ok(value)
}
