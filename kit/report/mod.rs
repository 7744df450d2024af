//! `takehome report`: the page and the spreadsheet, from results and marks. It runs nothing.

mod csv;
pub mod html;
mod marks;
pub mod store;

use crate::grade::{score, show};
use crate::{Quit, args::Args, text};
use marks::Marks;
use serde_json::Value;
use std::{fs::File, path::Path};

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name the folder that takehome grade --out wrote".into(),
    ))?;
    let folder = Path::new(folder);
    let results = store::results(folder).map_err(Quit::Usage)?;
    // Two reviewers may mark at once. Where locks do not work, the later one wins.
    let lock = File::open(folder.join("results")).and_then(|handle| handle.lock().map(|()| handle));
    let mut marks = Marks::load(folder).map_err(Quit::Usage)?;
    let given = args.all("--mark");
    given
        .iter()
        .try_for_each(|mark| marks.set(mark, &results))
        .map_err(Quit::Usage)?;
    if !given.is_empty() {
        marks.save(folder).map_err(Quit::Trouble)?;
    }
    let results = rebuild(folder).map_err(Quit::Trouble)?;
    drop(lock);
    text::say(&text::safe(&show::table(&results)));
    announce(folder);
    Ok(0)
}

/// Returns the results with the marks applied.
pub fn rebuild(folder: &Path) -> Result<Vec<Value>, String> {
    let (mut results, marks) = (store::results(folder)?, Marks::load(folder)?);
    results.iter_mut().for_each(|result| marks.apply(result));
    let whole_path = folder.canonicalize().unwrap_or(folder.into());
    store::write(
        folder,
        "report.html",
        &html::document(&results, &whole_path),
    )?;
    store::write(folder, "scores.csv", &csv::document(&results))?;
    Ok(results)
}

pub fn announce(folder: &Path) {
    text::note(&text::safe(&format!(
        "The report is {}",
        folder.join("report.html").display()
    )));
}

/// Every row and then every gate that any result has, once each.
fn columns(results: &[Value]) -> Vec<&str> {
    let mut ids = Vec::new();
    for kind in ["rows", "gates"] {
        for (id, _) in results.iter().flat_map(|result| score::parts(result, kind)) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
    }
    ids
}

/// A string without its quotes, or any other value as JSON.
fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
