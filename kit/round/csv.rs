//! `scores.csv`: a line for each submission, for a spreadsheet.

use crate::result::{Criterion, GradeResult, Status, number};

const COLUMNS: [&str; 6] = [
    "submission",
    "packet",
    "verdict",
    "points",
    "pending",
    "max_points",
];

pub fn document(results: &[GradeResult]) -> String {
    let ids = super::columns(results);
    let header = [&COLUMNS[..], &ids, &["findings", "marked_by_a_person"]].concat();
    // Without the BOM, Excel misreads accents.
    let mut document = format!("\u{feff}{}", line(header.into_iter().map(str::to_owned)));
    for result in results {
        let mut cells = vec![
            result.submission.clone(),
            result.packet.clone(),
            result.verdict().word().into(),
        ];
        cells.extend(
            [result.points(), result.pending(), result.max_points]
                .map(|points| number(points).to_string()),
        );
        cells.extend(
            ids.iter()
                .map(|id| result.criterion(id).map(score).unwrap_or_default()),
        );
        let marked = result
            .criteria()
            .filter(|criterion| criterion.machine_status.is_some());
        cells.push(
            Vec::from_iter(result.findings.iter().map(|finding| finding.id.as_str())).join(" "),
        );
        cells.push(Vec::from_iter(marked.map(|criterion| criterion.id.as_str())).join(" "));
        document += &line(cells.into_iter());
    }
    document
}

/// A row that is not settled shows its status, so that it is never summed as a zero.
fn score(criterion: &Criterion) -> String {
    match (criterion.status, criterion.max) {
        (Status::Pass | Status::Fail, Some(_)) => number(criterion.points).to_string(),
        (status, _) => status.word().into(),
    }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    Vec::from_iter(cells.map(|text| cell(&text))).join(",") + "\r\n"
}

/// An apostrophe keeps text from being a formula. It goes after a semicolon too, where a
/// spreadsheet in many locales starts a new cell.
fn cell(text: &str) -> String {
    let defuse = |part: &str| {
        let is_formula = part
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let text = Vec::from_iter(text.split(';').map(defuse)).join(";");
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}
