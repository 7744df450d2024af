//! `scores.csv`: a line for each submission, for a spreadsheet.

use crate::grade::score::{self, list, string};
use serde_json::Value;

const COLUMNS: [&str; 6] = [
    "submission",
    "packet",
    "verdict",
    "points",
    "pending",
    "max_points",
];

pub fn document(results: &[Value]) -> String {
    let ids = super::columns(results);
    let header = [&COLUMNS[..], &ids, &["findings", "marked_by_a_person"]].concat();
    // Without the BOM, Excel misreads accents.
    let mut document = format!("\u{feff}{}", line(header.into_iter().map(str::to_owned)));
    for result in results {
        let parts = score::all_parts(result);
        let own = |id: &&str| {
            parts
                .iter()
                .find(|part| part.0 == *id)
                .map_or(String::new(), |part| outcome(part.1))
        };
        let findings = Vec::from_iter(
            list(&result["findings"])
                .iter()
                .map(|finding| string(&finding["id"])),
        );
        let marked = Vec::from_iter(
            parts
                .iter()
                .filter(|part| !part.1["machine"].is_null())
                .map(|part| part.0),
        );
        let fixed = COLUMNS
            .into_iter()
            .map(|column| super::plain(&result[column]));
        document += &line(
            fixed
                .chain(ids.iter().map(own))
                .chain([findings.join(" "), marked.join(" ")]),
        );
    }
    document
}

/// A row that is not settled shows its status, so that it is never summed as a zero.
fn outcome(part: &Value) -> String {
    match (&part["points"], string(&part["status"])) {
        (Value::Number(points), "pass" | "fail") => points.to_string(),
        (_, status) => status.into(),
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
