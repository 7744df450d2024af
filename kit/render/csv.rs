//! `scores.csv`: a line for each submission, for a spreadsheet.

use super::bands;
use crate::result::{Criterion, number};
use crate::{round::Standing, text::joined};
use std::collections::BTreeSet;

const FIRST_COLUMNS: &str = "submission,packet,verdict,points,pending,max_points";

/// These follow the rows and gates. New ones go at the end.
const LAST_COLUMNS: [&str; 8] = [
    "findings",
    "marked_by_a_person",
    "attempt",
    "digest",
    "graded_at",
    "reviewers",
    "disputed",
    "same_as",
];

pub fn document(standings: &[Standing]) -> String {
    let ids = super::columns(standings);
    let has_bands = bands::are_used(standings.iter().map(|one| &one.result));
    let mut header = Vec::from_iter(FIRST_COLUMNS.split(','));
    header.extend(&ids);
    header.extend(LAST_COLUMNS);
    header.extend(has_bands.then_some("band"));
    // Without the BOM, Excel misreads accents.
    let mut document = format!("\u{feff}{}", line(&header));
    for standing in standings {
        let result = &standing.result;
        let mut cells = vec![result.submission.clone(), result.packet.clone()];
        cells.push(result.verdict().word().into());
        cells.extend(result.totals().map(|points| points.to_string()));
        for id in &ids {
            cells.push(result.criterion(id).map(score).unwrap_or_default());
        }
        cells.extend(last_cells(standing));
        cells.extend(has_bands.then(|| bands::names(result)));
        document += &line(&cells);
    }
    document
}

fn last_cells(standing: &Standing) -> [String; 8] {
    let result = &standing.result;
    let marked = result.criteria().filter(|criterion| criterion.is_marked());
    let opinions = standing.rulings.values().flat_map(|one| &one.opinions);
    let mut reviewers = BTreeSet::from_iter(opinions.map(|one| one.by.as_str()));
    reviewers.remove("");
    [
        joined(result.findings.iter().map(|finding| &finding.id), " "),
        joined(marked.map(|criterion| &criterion.id), " "),
        result.attempt().to_string(),
        result.digest.clone().unwrap_or_default(),
        result.graded_at.clone().unwrap_or_default(),
        joined(reviewers, ", "),
        joined(standing.disputed(), " "),
        joined(standing.twins.iter().map(|twin| &twin.0), ", "),
    ]
}

/// A row that is not settled shows its status, so that it is never summed as a zero.
fn score(criterion: &Criterion) -> String {
    match criterion.max {
        Some(_) if !criterion.is_open() => number(criterion.points).to_string(),
        _ => criterion.status.word().into(),
    }
}

fn line(cells: &[impl AsRef<str>]) -> String {
    joined(cells.iter().map(|text| cell(text.as_ref())), ",") + "\r\n"
}

/// An apostrophe keeps text from being a formula. It goes after a semicolon too, where a
/// spreadsheet in many locales starts a new cell.
fn cell(text: &str) -> String {
    let defuse = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let text = joined(text.split(';').map(defuse), ";");
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
