//! `RUBRIC.yml`: the rows, weights, gates, bands and settings that drive a score.

use super::field::{Field, Problem, check_id};
use super::yaml::{self, Entry, Yaml};
use crate::result::Band;
use crate::text::{near_miss, safe};

const KEYS: [&str; 8] = [
    "version",
    "max_points",
    "timebox_hours",
    "weights",
    "fail_closed",
    "bands",
    "notes",
    "settings",
];
/// A rubric is a page or two.
const MAX_BYTES: usize = 64 * 1024;
/// A band's name stands in a table's cell.
const MAX_BAND_CHARS: usize = 60;

pub struct Rubric {
    pub max_points: f64,
    pub rows: Vec<RubricItem>,
    pub gates: Vec<RubricItem>,
    /// Lowest first.
    pub bands: Vec<Band>,
    pub notes: String,
    /// They override those of CHECKS.yml.
    pub settings: Vec<Entry>,
}

/// A row or a gate.
pub struct RubricItem {
    pub id: String,
    /// `None` for a gate.
    pub weight: Option<f64>,
    line: usize,
}

impl Rubric {
    pub fn parse(text: &str) -> Result<Rubric, String> {
        if text.len() > MAX_BYTES {
            return Err("a rubric may be 64 KiB at most".into());
        }
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }
        let file = Yaml::Map(yaml::parse(text)?);
        let rubric = Rubric::read(Field::file(&file)).map_err(|problem| problem.to_string())?;
        let (sum, max_points) = (
            rubric.rows.iter().filter_map(|row| row.weight).sum::<f64>(),
            rubric.max_points,
        );
        if (sum - max_points).abs() > 1e-6 {
            return Err(format!(
                "the weights add up to {}, but max_points is {max_points}",
                sum.abs()
            ));
        }
        for gate in &rubric.gates {
            if rubric.ids().filter(|id| *id == gate.id).count() > 1 {
                return Err(format!(
                    "{} is named twice among the rows and gates",
                    gate.id
                ));
            }
        }
        Ok(rubric)
    }

    /// Rows, then gates.
    pub fn items(&self) -> impl Iterator<Item = &RubricItem> {
        self.rows.iter().chain(&self.gates)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.items().map(|item| item.id.as_str())
    }

    /// A name that the packet's `own` rubric lacks is a person's to judge, unless it looks like a slip.
    pub fn check_names(&self, own: &Rubric) -> Result<(), String> {
        let known = Vec::from_iter(own.ids());
        for item in self.items() {
            let Some(near) = near_miss(&item.id, &known) else {
                continue;
            };
            let is_alike = own
                .items()
                .any(|other| other.id == near && other.weight.is_some() == item.weight.is_some());
            let cause = match is_alike {
                true if near == item.id => continue,
                true => format!("is unknown; did you mean {near}?"),
                false => {
                    "is in the wrong place: rows go under weights, and gates under fail_closed"
                        .into()
                }
            };
            return Err(format!("line {}: {} {cause}", item.line, item.id));
        }
        Ok(())
    }

    fn read(file: Field) -> Result<Rubric, Problem> {
        let keys = file.keys("key of a rubric", &KEYS)?;
        check_version(keys.need("version")?)?;
        keys.read("timebox_hours", points)?;
        let max_points = points(keys.need("max_points")?)?;
        let bands = keys.read("bands", |field| bands(field, max_points))?;
        let mut rubric = Rubric {
            max_points,
            rows: Vec::new(),
            gates: Vec::new(),
            bands: bands.unwrap_or_default(),
            notes: keys
                .read("notes", Field::text_or_null)?
                .flatten()
                .unwrap_or_default(),
            settings: keys.read("settings", settings)?.unwrap_or_default(),
        };
        for row in keys.need("weights")?.entries()? {
            rubric
                .rows
                .push(item(row, row.name.into(), Some(points(row)?))?);
        }
        // Needed even when it is empty: a forgotten one would quietly switch every gate off.
        for gate in keys.need("fail_closed")?.items()? {
            rubric.gates.push(item(gate, gate.text()?, None)?);
        }
        Ok(rubric)
    }
}

pub fn check_version(field: Field) -> Result<(), Problem> {
    if field.number() != Some(1.0) {
        return Err(field.wrong("must be 1, the only version that this takehome reads"));
    }
    Ok(())
}

pub fn settings(field: Field) -> Result<Vec<Entry>, Problem> {
    Ok(field.entries()?.into_iter().map(Field::to_entry).collect())
}

/// Each is a name, and the least total that earns it.
fn bands(field: Field, max_points: f64) -> Result<Vec<Band>, Problem> {
    let mut bands: Vec<Band> = Vec::new();
    for entry in field.entries()? {
        let name = safe(entry.name.trim());
        if name.is_empty() || name.contains('\n') || name.chars().count() > MAX_BAND_CHARS {
            let cause = format!("must be one line of 1 to {MAX_BAND_CHARS} characters");
            return Err(entry.wrong_about("a band's name", cause));
        }
        let Some(from) = entry
            .number()
            .filter(|from| (0.0..=max_points).contains(from))
        else {
            return Err(entry.wrong(format!(
                "must be the least total in that band: a number from 0 to max_points, which is {max_points}"
            )));
        };
        if let Some(other) = bands.iter().find(|other| other.from == from) {
            return Err(entry.wrong(format!("starts at {from}, and so does {}", other.name)));
        }
        bands.push(Band { name, from });
    }
    bands.sort_by(|one, other| one.from.total_cmp(&other.from));
    if bands.first().is_some_and(|lowest| lowest.from > 0.0) {
        return Err(field.wrong("needs one that starts at 0, so that every total has a band"));
    }
    Ok(bands)
}

fn item(field: Field, id: String, weight: Option<f64>) -> Result<RubricItem, Problem> {
    check_id(field, &id)?;
    Ok(RubricItem {
        id,
        weight,
        line: field.line,
    })
}

fn points(field: Field) -> Result<f64, Problem> {
    let number = field.number().filter(|number| (0.0..=1e6).contains(number));
    number.ok_or_else(|| field.wrong("must be a number from 0 to 1000000, such as 3 or 1.5"))
}
