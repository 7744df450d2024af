//! `RUBRIC.yml`: the rows, weights, gates, bands and settings that drive a score.

use super::field::{Field, Reading, refuse_at};
use super::{shapes, yaml};
use crate::result::Band;
use crate::text::{near_miss, safe};

const NEEDED_KEYS: [&str; 4] = ["version", "max_points", "weights", "fail_closed"];
const OPTIONAL_KEYS: [&str; 4] = ["timebox_hours", "bands", "notes", "settings"];
/// A rubric is a page or two.
const MAX_BYTES: usize = 64 * 1024;
/// A band's name stands in a table's cell.
const MAX_BAND_CHARS: usize = 60;

pub struct Rubric {
    pub text: String,
    pub max_points: f64,
    pub rows: Vec<RubricItem>,
    pub gates: Vec<RubricItem>,
    /// Lowest first.
    pub bands: Vec<Band>,
    pub notes: String,
    /// They override those of CHECKS.yml.
    pub settings: Vec<Field>,
}

/// A row or a gate.
pub struct RubricItem {
    pub id: String,
    /// `None` for a gate.
    pub weight: Option<f64>,
    line: usize,
}

impl Rubric {
    pub fn parse(text: &str) -> Reading<Rubric> {
        if text.len() > MAX_BYTES {
            return refuse_at(0, "a rubric", "may be 64 KiB at most");
        }
        let rubric = Rubric::read(text)?;
        let sum = rubric.rows.iter().flat_map(|row| row.weight).sum::<f64>();
        let (sum, max) = (sum.abs(), rubric.max_points);
        if (sum - max).abs() > 1e-6 {
            return Err(format!(
                "the weights add up to {sum}, but max_points is {max}"
            ));
        }
        for RubricItem { id, .. } in &rubric.gates {
            if rubric.ids().filter(|other| other == id).count() > 1 {
                return refuse_at(0, id, "is named twice among the rows and gates");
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

    pub fn has_row(&self, id: &str) -> bool {
        self.rows.iter().any(|row| row.id == id)
    }

    /// A name that the packet's `own` rubric lacks is left to a person, unless it seems a slip.
    pub fn check_names(&self, own: &Rubric) -> Result<(), String> {
        let known = Vec::from_iter(own.ids());
        for RubricItem { id, weight, line } in self.items() {
            let cause = match near_miss(id, &known) {
                Some(near) if own.has_row(near) != weight.is_some() => {
                    "is in the wrong place: rows go under weights, and gates under fail_closed"
                }
                Some(near) if near != id => &format!("is unknown; did you mean {near}?"),
                _ => continue,
            };
            return Err(format!("line {line}: {id} {cause}"));
        }
        Ok(())
    }

    fn read(text: &str) -> Reading<Rubric> {
        let file = &yaml::parse(text)?;
        file.known_entries("key of a rubric", &[NEEDED_KEYS, OPTIONAL_KEYS].concat())?;
        shapes::check_version(file)?;
        file.optional("timebox_hours", points)?;
        let max_points = points(file.need("max_points")?)?;
        let notes = file.or_default("notes", Field::text_or_null)?;
        let mut rows = Vec::new();
        for row in file.need("weights")?.entries()? {
            rows.push(item(&row.key(), Some(points(row)?))?);
        }
        Ok(Rubric {
            text: text.into(),
            max_points,
            rows,
            // Needed even when it is empty: a forgotten one would quietly switch every gate off.
            gates: file.need("fail_closed")?.list(|gate| item(gate, None))?,
            bands: bands(file, max_points)?,
            notes: notes.unwrap_or_default(),
            settings: file.entries_of("settings")?.to_vec(),
        })
    }
}

/// Each is a name, and the least total that earns it.
fn bands(file: &Field, max_points: f64) -> Reading<Vec<Band>> {
    let mut bands: Vec<Band> = Vec::new();
    for entry in file.entries_of("bands")? {
        let name = safe(entry.name.trim());
        if name.is_empty() || name.contains('\n') || name.chars().count() > MAX_BAND_CHARS {
            let cause = format!("must be one line of 1 to {MAX_BAND_CHARS} characters");
            return refuse_at(entry.line, "a band's name", &cause);
        }
        let from = match entry.number() {
            Some(from) if (0.0..=max_points).contains(&from) => from,
            _ => entry.refuse(&format!(
                "must be the least total in that band: a number from 0 to max_points, which is {max_points}"
            ))?,
        };
        if let Some(other) = bands.iter().find(|other| other.from == from) {
            return entry.refuse(&format!("starts at {from}, and so does {}", other.name));
        }
        bands.push(Band { name, from });
    }
    bands.sort_by(|one, other| one.from.total_cmp(&other.from));
    if bands.first().is_some_and(|lowest| lowest.from > 0.0) {
        let cause = "needs one that starts at 0, so that every total has a band";
        return file.need("bands")?.refuse(cause);
    }
    Ok(bands)
}

fn item(field: &Field, weight: Option<f64>) -> Reading<RubricItem> {
    let (id, line) = (shapes::id(field)?, field.line);
    Ok(RubricItem { id, weight, line })
}

fn points(field: &Field) -> Reading<f64> {
    match field.number() {
        Some(points @ 0.0..=1e6) => Ok(points),
        _ => field.refuse("must be a number from 0 to 1000000, such as 3 or 1.5"),
    }
}
