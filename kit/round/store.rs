//! The results folder: `results/NAME.json`, `evidence/NAME.txt`, and what `report` makes of them.

use crate::result::GradeResult;
use crate::text;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

pub fn create(folder: &str) -> Result<PathBuf, String> {
    let made = fs::create_dir_all(Path::new(folder).join("results"))
        .and_then(|()| fs::canonicalize(folder));
    let folder = made.map_err(|cause| format!("cannot make the folder {folder}: {cause}"))?;
    // Read now, so that a damaged file does not stop a run halfway.
    super::marks::Marks::load(&folder)?;
    Ok(folder)
}

pub fn save(folder: &Path, result: &GradeResult) -> Result<(), String> {
    let name = &result.submission;
    write(
        &folder.join("evidence"),
        &format!("{name}.txt"),
        &(super::text::result(result, false) + "\n"),
    )?;
    write(
        &folder.join("results"),
        &format!("{name}.json"),
        &format!("{:#}\n", result.to_json()),
    )
}

/// Whole or not at all, so that an interrupted run spoils nothing.
pub fn write(folder: &Path, name: &str, content: &str) -> Result<(), String> {
    let written = bounded::replace_file(folder, name, content.as_bytes());
    written.map_err(|cause| format!("cannot write {}: {cause}", folder.join(name).display()))
}

/// In the order of their names.
pub fn results(folder: &Path) -> Result<Vec<GradeResult>, String> {
    let listing = fs::read_dir(folder.join("results"));
    let listing = listing.map_err(|cause| {
        format!(
            "{} has no results ({cause}): make them with takehome grade --out",
            folder.display()
        )
    })?;
    let paths = listing.flatten().map(|item| item.path());
    let is_result = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "json")
            && !path.to_string_lossy().contains("/results/._")
    };
    let mut results: Vec<GradeResult> = paths
        .filter(is_result)
        .map(|path| result(&path))
        .collect::<Result<_, _>>()?;
    results.sort_by_key(|result| result.submission.to_lowercase());
    Ok(results)
}

fn result(path: &Path) -> Result<GradeResult, String> {
    let not_ours = |cause| {
        format!(
            "{} is not a result of takehome grade ({cause}): move it away",
            path.display()
        )
    };
    GradeResult::from_json(&read(path)?).map_err(not_ours)
}

/// A JSON file of ours, in the version that we know.
pub fn read(path: &Path) -> Result<Value, String> {
    let value: Value = serde_json::from_str(&text::read(path, 64)?)
        .map_err(|cause| format!("{} is not JSON: {cause}", path.display()))?;
    if value["version"] != 1 {
        return Err(format!(
            "{} is not of version 1, the only one that this takehome reads",
            path.display()
        ));
    }
    Ok(value)
}
