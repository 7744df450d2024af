//! Refuses a check that names an id or a script which its packet does not have.

use super::checks::{Check, Checks, file_name};
use super::field::{Field, Reading, refuse_at};
use super::files::{HIDDEN, PacketFiles, SCRIPTS};
use super::rubric::Rubric;
use std::path::{Path, PathBuf};

/// For a packet's own rubric, where a check that decides nothing in it must be a slip.
pub fn check_all(checks: &Checks, rubric: &Rubric, files: &PacketFiles) -> Reading<()> {
    for finding in &checks.findings {
        if rubric.ids().any(|id| id == finding.id) {
            let cause = "is a row or a gate too, and a finding is never scored";
            let problem = refuse_at(finding.line, &finding.id, cause);
            return files.blame(file_name(finding.is_hidden), problem);
        }
    }
    for check in &checks.list {
        files.blame(file_name(check.is_hidden), check_ids(check, checks, rubric))?;
        files.blame(file_name(check.is_hidden), check_scripts(check, files))?;
    }
    Ok(())
}

fn check_ids(check: &Check, checks: &Checks, rubric: &Rubric) -> Reading<()> {
    // CHECKS.yml must load in a hand-out too, where there are no hidden findings.
    let findings = checks.findings.iter();
    let in_sight = findings.filter(|finding| check.is_hidden || !finding.is_hidden);
    let mut known = Vec::from_iter(rubric.ids());
    known.extend(in_sight.map(|finding| finding.id.as_str()));
    let kind = "row or gate of RUBRIC.yml, and no finding";
    if let Some(decides) = check.filled.get("decides") {
        decides.list(|id| id.one_of(kind, &known))?;
    }
    Ok(())
}

/// A script finds only the files in its own copy of the packet.
fn check_scripts(check: &Check, files: &PacketFiles) -> Reading<()> {
    for command in check.in_steps("script", "run") {
        let copy = files.for_scripts(check.is_hidden);
        for word in &command.list(Field::text)? {
            let cause = match evident_path(word) {
                None => continue,
                Some(path) if copy.iter().any(|file| file.path.starts_with(&path)) => continue,
                Some(path) if path.starts_with(HIDDEN) && !check.is_hidden => {
                    "is there only for a hidden check: move it to scripts/, or the check to hidden/CHECKS.yml"
                }
                Some(_) => "is not among the packet's files",
            };
            return refuse_at(command.line, word, cause);
        }
    }
    Ok(())
}

/// What must exist if `word` is a path under `scripts/` or `hidden/`. It ends before any name
/// that may be a value, a pattern or the rest of a shell command.
fn evident_path(word: &str) -> Option<PathBuf> {
    let word = word.trim_start_matches("./");
    let (SCRIPTS | HIDDEN, _) = word.split_once('/')? else {
        return None;
    };
    let is_plain = |name: &&str| *name != ".." && !name.contains(|c| " \n$*?;|&<>".contains(c));
    let names = word.split('/').take_while(is_plain);
    Some(names.map(Path::new).collect())
}
