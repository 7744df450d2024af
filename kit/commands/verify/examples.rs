//! A packet's sample and counter-examples, each put together as a candidate would hand it in.

use super::remarks::Remarks;
use crate::packet::files::{COUNTER_EXAMPLES, HIDDEN, STARTER};
use crate::packet::{Packet, field::unknown};
use crate::spelling::composed;
use crate::submission::{self, GivenCommands, file_kind, tree};
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct CounterExample {
    /// As `wrong/ROW.note`.
    pub name: String,
    path: PathBuf,
    /// The row, gate or finding that it must fail.
    pub id: String,
}

/// The packet's folder without what a candidate would not have, and with the starter files that
/// they would. Starter code is left out, since the sample stands in its place.
pub fn assemble_sample(folder: &Path, packet: &Packet, sample: &Path) -> Result<(), String> {
    let unopened = |cause| format!("cannot open {}: {cause}", folder.display());
    let folder = folder.canonicalize().map_err(unopened)?;
    let left_out = [STARTER, COUNTER_EXAMPLES, HIDDEN].map(|name| folder.join(name));
    submission::unpack(&GivenCommands::default(), &folder, sample, &left_out)?;
    for file in &packet.files.starter {
        let top = file.path.iter().next().unwrap_or_default();
        let is_code = submission::is_solution(top.as_ref()) && submission::is_code(&file.path);
        if !is_code && !sample.join(&file.path).exists() {
            let written = file.write_into(sample);
            written.map_err(|cause| format!("cannot copy {}: {cause}", file.path.display()))?;
        }
    }
    Ok(())
}

/// The folders under `wrong/`. One that is named for nothing that a check decides is a problem.
pub fn list(folder: &Path, packet: &Packet, remarks: &mut Remarks) -> Vec<CounterExample> {
    let folder = folder.join(COUNTER_EXAMPLES);
    let mut known = packet.ids();
    known.retain(|id| packet.checks_of(id).next().is_some());
    let mut examples = Vec::new();
    for entry in tree::walk(&folder, |_| false).unwrap_or_default() {
        let own_name = tree::name(&entry.path);
        if !entry.about.is_dir() || file_kind::is_left_out(&entry.path) {
            continue;
        }
        let name = format!("{COUNTER_EXAMPLES}/{own_name}");
        if let Some(id) = id_of(own_name, &known) {
            let (path, id) = (folder.join(&entry.path), id.to_owned());
            examples.push(CounterExample { name, path, id });
        } else {
            let id = own_name.split('.').next().unwrap_or_default();
            let cause = unknown(id, "row, gate or finding that a check decides", &known);
            let remedy = "Name the folder ID or ID.note.";
            remarks.problem(&format!("{name}: {id} {cause}"), &[], remedy);
        }
    }
    examples
}

/// The id that a folder called `ID` or `ID.note` is named for.
fn id_of<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    match known.iter().find(|id| composed(id) == composed(name)) {
        Some(id) => Some(id),
        None => id_of(name.rsplit_once('.')?.0, known),
    }
}

impl CounterExample {
    /// A copy of the sample, beside it, with this one's files in place of its own.
    pub fn assemble(&self, sample: &Path) -> Result<PathBuf, String> {
        let copy = sample.with_file_name(self.name.replace('/', "-"));
        let assembled = overlay(&self.path, sample, &copy);
        assembled.map_err(|cause| format!("cannot put {} together: {cause}", self.name))?;
        Ok(copy)
    }

    pub fn remedy_for_passing(&self, sample: &Path) -> &'static str {
        let mut files = tree::walk(&self.path, |_| true).unwrap_or_default();
        files.retain(|file| file.about.is_file() && sample.join(&file.path).is_file());
        let read = |root: &Path, file: &tree::TreeEntry| fs::read(root.join(&file.path)).ok();
        let is_same = |file| read(sample, file) == read(&self.path, file);
        if files.is_empty() {
            "It replaces no file. Give each the path of the one that it replaces, as in sample_solution/app.py."
        } else if files.iter().all(is_same) {
            "Its files are the same as the sample's. Put the fault into them."
        } else {
            "Sharpen the check until it sees the fault, or make the counter-example really wrong."
        }
    }
}

/// Fills `copy` with the files of `upper`, and then with those of `lower` that it lacks.
fn overlay(upper: &Path, lower: &Path, copy: &Path) -> io::Result<()> {
    let own = tree::select(upper, |path| !upper.join(path).is_symlink())?;
    tree::copy(&own, upper, copy)?;
    let mut rest = tree::walk(lower, |_| true)?;
    rest.retain(|entry| !copy.join(&entry.path).exists());
    tree::copy(&rest, lower, copy)
}
