//! A packet is a folder: a prompt, a rubric, its checks, and perhaps starter files.
//! The built-in ones are such folders too, and go through the same loader.

pub mod built_in;
pub mod checks;
mod field;
pub mod files;
mod further;
pub mod rubric;
pub mod rules;
mod scripts;
pub mod terms;
pub mod yaml;

pub use field::unknown;

use crate::submission::tree;
use crate::text;
use files::{CHECKS, NamedFile, PacketFiles, RUBRIC};
use rubric::Rubric;
use rules::{Blame, Rules};
use std::path::Path;

pub struct Packet {
    pub files: PacketFiles,
    /// The packet's own, unless `use_rubric` has replaced its rubric.
    pub rules: Rules,
}

impl Packet {
    /// `given` is a built-in name, or a folder if it has a `/` or is `.`. With none, the first built-in.
    pub fn open(given: Option<&str>) -> Result<Packet, String> {
        match given {
            Some(folder) if folder.contains('/') || folder == "." || folder == ".." => {
                Packet::in_folder(folder.as_ref())
            }
            name => Packet::load(built_in::files(name)?),
        }
    }

    pub fn in_folder(folder: &Path) -> Result<Packet, String> {
        Packet::load(PacketFiles::read(folder)?)
    }

    pub fn load(files: PacketFiles) -> Result<Packet, String> {
        let placed = |blame: Blame| format!("{}: {}", files.path_of(blame.file), blame.cause);
        let rules = Rules::parse(&files.rubric, &files).and_then(Rules::with_known_ids);
        let rules = rules.map_err(placed)?;
        scripts::check_paths(&rules.checks, &files).map_err(placed)?;
        Ok(Packet { files, rules })
    }

    pub fn name(&self) -> &str {
        &self.rules.checks.name
    }

    /// What a candidate is sent.
    pub fn hand_out(&self) -> Result<Vec<NamedFile>, String> {
        let mut ids = Vec::from_iter(self.rules.rubric.ids());
        ids.retain(|id| self.rules.lacks_checks_of(id) || self.rules.has_hidden_checks_of(id));
        self.files.hand_out(further::write(&ids).as_deref())
    }

    /// Takes other weights, rows and settings from the file at `path`.
    pub fn use_rubric(&mut self, path: &str) -> Result<(), String> {
        let text = text::read(path.as_ref(), 1)?;
        self.use_rubric_text(&text)
            .map_err(|cause| format!("{path}: {cause}"))
    }

    pub fn use_rubric_text(&mut self, text: &str) -> Result<(), String> {
        let rubric = Rubric::parse(text)?;
        if !self.decides_a_row_of(&rubric) {
            let mut others = built_in::all().into_iter().flat_map(Packet::load);
            if let Some(other) = others.find(|other| other.decides_a_row_of(&rubric)) {
                return Err(format!(
                    "it has the rows of another packet: add --packet {}",
                    other.name()
                ));
            }
        }
        rubric.check_names(&self.rules.rubric)?;
        self.rules = Rules::parse(text, &self.files).map_err(|blame| blame.cause)?;
        Ok(())
    }

    /// Which of the rubric and the checks a submission at `root` carries in another form than ours.
    /// Comments and layout do not count.
    pub fn differing_copies(&self, root: &Path) -> Vec<&'static str> {
        let meaning =
            |text: &str| yaml::parse(text).map(|entries| yaml::Yaml::Map(entries).to_json());
        let mut differing = Vec::new();
        for (name, ours) in [
            (RUBRIC, &self.rules.rubric_text),
            (CHECKS, &self.rules.checks_text),
        ] {
            let Ok(Some(path)) = tree::find_file(root, name, root) else {
                continue;
            };
            if text::read(&path, 1).and_then(|theirs| meaning(&theirs)) != meaning(ours) {
                differing.push(name);
            }
        }
        differing
    }

    /// The name in the checks that a submission at `root` carries, unless it is this packet's.
    pub fn other_name_in(&self, root: &Path) -> Option<String> {
        let path = tree::find_file(root, CHECKS, root).ok()??;
        let entries = yaml::parse(&text::read(&path, 1).ok()?).ok()?;
        let name = entries.iter().find(|entry| entry.key == "name")?;
        let name = field::Field::of(name).text().ok()?;
        (name != self.name()).then_some(name)
    }

    fn decides_a_row_of(&self, rubric: &Rubric) -> bool {
        rubric
            .rows
            .iter()
            .any(|row| self.rules.rubric.rows.iter().any(|own| own.id == row.id))
    }
}
