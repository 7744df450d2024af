//! A result or a standing as text, HTML, Markdown, CSV or JUnit. Nothing here touches a file.

pub mod bands;
pub mod beside;
mod csv;
pub mod feedback;
pub mod junit;
mod markdown;
mod page;
pub mod remarks;
pub mod sheet;
pub mod text;

use crate::round::{self, Record, Standing, marking};

/// The report and the spreadsheet, by their paths in the round's folder. A mark changes only these.
pub fn reports(record: &Record) -> Vec<(String, String)> {
    let standings = Standing::all(record, None);
    let page = page::document(&standings, &marking::strays(record));
    let scores = csv::document(&standings);
    vec![(round::PAGE.into(), page), (round::SCORES.into(), scores)]
}

/// Those, and each result as text.
pub fn round_files(record: &Record) -> Vec<(String, String)> {
    let mut files = reports(record);
    for attempt in record.counting() {
        let path = round::evidence_path(&attempt.result.submission);
        files.push((path, text::result(&attempt.result, false) + "\n"));
    }
    files
}

/// Every row and then every gate that any result has, once each.
fn columns(standings: &[Standing]) -> Vec<&str> {
    let rows = standings.iter().flat_map(|one| &one.result.rows);
    let gates = standings.iter().flat_map(|one| &one.result.gates);
    let mut ids = Vec::new();
    for criterion in rows.chain(gates) {
        if !ids.contains(&criterion.id.as_str()) {
            ids.push(&criterion.id);
        }
    }
    ids
}

/// For HTML and XML, in content and in attributes.
fn escape(text: &str) -> String {
    crate::text::safe(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
