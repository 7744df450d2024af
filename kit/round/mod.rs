//! A hiring round: the results folder, a person's marks, and results as text, a page, CSV and JUnit.

mod csv;
pub mod junit;
pub mod marks;
pub mod names;
mod page;
pub mod store;
pub mod text;

use crate::result::GradeResult;
use marks::Marks;
use std::path::Path;

pub const PAGE: &str = "report.html";

/// Writes the page and the spreadsheet again. Returns the results with the marks applied.
pub fn rebuild(folder: &Path) -> Result<Vec<GradeResult>, String> {
    let (mut results, marks) = (store::results(folder)?, Marks::load(folder)?);
    for result in &mut results {
        marks.apply(result);
    }
    let whole_path = folder.canonicalize().unwrap_or(folder.into());
    store::write(folder, PAGE, &page::document(&results, &whole_path))?;
    store::write(folder, "scores.csv", &csv::document(&results))?;
    Ok(results)
}

/// Every row and then every gate that any result has, once each.
fn columns(results: &[GradeResult]) -> Vec<&str> {
    let rows = results.iter().flat_map(|result| &result.rows);
    let gates = results.iter().flat_map(|result| &result.gates);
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
    let safe = crate::text::safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    safe.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
