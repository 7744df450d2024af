//! A hiring round: the results folder, the reviewers' marks, and all that is made of the two.
//!
//! `record` reads the folder under its lock. `filing`, `kept`, `marking` and `forget` change it.
//! `standing` puts a result, the rubric and the marks together, and the other modules show that.

mod bands;
mod beside;
mod csv;
pub mod feedback;
mod filing;
mod forget;
pub mod junit;
mod kept;
mod markdown;
pub mod marking;
mod marks;
pub mod names;
mod page;
mod privacy;
mod record;
pub mod review;
mod reweigh;
pub mod shared_ids;
pub mod sheet;
mod standing;
mod store;
pub mod text;
mod twins;

pub use record::{Record, Round};
pub use standing::Standing;

pub const PAGE: &str = "report.html";

impl Record<'_> {
    /// Writes the page and the spreadsheet again.
    pub fn rebuild(&self) -> Result<(), String> {
        let standings = self.standings();
        let page = page::document(&standings, &self.strays());
        self.store.write(PAGE, page)?;
        self.store.write("scores.csv", csv::document(&standings))
    }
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
    let safe = crate::text::safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    safe.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
