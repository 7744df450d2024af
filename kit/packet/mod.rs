//! A packet is a folder: a prompt, a rubric, its checks, and perhaps starter files.
//! The built-in ones are such folders too, and go through the same loader.

pub mod built_in;
pub mod checks;
pub mod field;
pub mod files;
mod references;
pub mod rubric;
mod shapes;
pub mod terms;
pub mod yaml;

use crate::{digest, submission::tree, text};
use checks::{Check, Checks};
use field::{Field, Reading};
use files::{CHECKS, FURTHER_CHECKS, HIDDEN_CHECKS, NamedFile, PacketFiles, RUBRIC};
use rubric::Rubric;
use std::path::Path;

/// With a list of ids after it, this is all that a hand-out says of the hidden checks.
const FURTHER_OPENING: &str = "\
# The reviewer will run further checks, which are hidden from you. Like those in CHECKS.yml, they
# score only what PROMPT.md says. They help to decide the rows and gates below, so your own run
# of takehome grade is not the last word on these.
";

pub struct Packet {
    pub files: PacketFiles,
    /// The packet's own, unless `use_rubric` has replaced it.
    pub rubric: Rubric,
    /// With the rubric's settings in them.
    pub checks: Checks,
}

impl Packet {
    /// `given` is a folder if it has a `/` or is `.`, or else a built-in, by default the first.
    pub fn open(given: Option<&str>) -> Result<Packet, String> {
        match given {
            Some(folder) if folder == as_argument(folder) => Packet::in_folder(folder.as_ref()),
            name => Packet::load(built_in::files(name)?),
        }
    }

    pub fn in_folder(folder: &Path) -> Result<Packet, String> {
        Packet::load(PacketFiles::read(folder)?)
    }

    pub fn load(files: PacketFiles) -> Result<Packet, String> {
        let checks = parse_checks(&files, &[])?;
        let rubric = files.blame(RUBRIC, Rubric::parse(&files.rubric))?;
        let checks = files.blame(RUBRIC, with_settings(checks, &rubric, &files))?;
        references::check_all(&checks, &rubric, &files)?;
        Ok(Packet {
            files,
            rubric,
            checks,
        })
    }

    pub fn name(&self) -> &str {
        &self.checks.name
    }

    /// The rows, the gates and the findings.
    pub fn ids(&self) -> Vec<&str> {
        let findings = self.checks.findings.iter().map(|finding| &*finding.id);
        self.rubric.ids().chain(findings).collect()
    }

    pub fn checks_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Check> {
        self.checks.list.iter().filter(|check| check.is_about(id))
    }

    /// Whether a score can depend on this check.
    pub fn is_scored(&self, check: &Check) -> bool {
        check.is_first || self.rubric.ids().any(|id| check.is_about(id))
    }

    /// Whether this is a hand-out, and the reviewer has more checks of that row or gate.
    pub fn lacks_checks_of(&self, id: &str) -> bool {
        self.checks.further_ids.iter().any(|further| further == id)
    }

    /// Whether the machine alone can pass this row or gate.
    pub fn is_machines(&self, id: &str) -> bool {
        self.checks_of(id).next().is_some() && !self.checks_of(id).any(Check::is_for_a_person)
    }

    /// Of the checks as the rubric's settings make them, and of the scripts. Weights, and the
    /// comments and layout of the checks, do not count.
    pub fn checks_digest(&self) -> String {
        let checks = &self.checks;
        let settings = Field::file(checks.settings.clone());
        let mut meaning = format!("{}{}", checks.written.json(), settings.json());
        if let Some(hidden) = &checks.written_hidden {
            meaning += &hidden.json().to_string();
        }
        for script in &self.files.scripts {
            meaning += &format!("{} {}\n", script.path.display(), digest::of(&script.bytes));
        }
        digest::of(meaning)
    }

    /// What a candidate is sent.
    pub fn hand_out(&self) -> Result<Vec<NamedFile>, String> {
        let mut ids = Vec::from_iter(self.rubric.ids());
        ids.retain(|id| self.lacks_checks_of(id) || self.checks_of(id).any(|one| one.is_hidden));
        let mut files = self.files.hand_out()?;
        if !ids.is_empty() {
            let text = format!("{FURTHER_OPENING}decides: {}\n", serde_json::json!(ids));
            files.push(NamedFile::of_text(FURTHER_CHECKS, &text));
        }
        Ok(files)
    }

    /// Takes other weights, rows and settings from the file at `path`.
    pub fn use_rubric(&mut self, path: &str) -> Result<(), String> {
        let used = self.use_rubric_text(&text::read(path.as_ref(), 1)?);
        used.map_err(|cause| format!("{path}: {cause}"))
    }

    pub fn use_rubric_text(&mut self, text: &str) -> Result<(), String> {
        let rubric = Rubric::parse(text)?;
        let has_a_row = |own: &Rubric| rubric.rows.iter().any(|row| own.has_row(&row.id));
        let mut others = built_in::all().into_iter().flat_map(Packet::load);
        if !has_a_row(&self.rubric)
            && let Some(other) = others.find(|other| has_a_row(&other.rubric))
        {
            let remedy = format!("add --packet {}", other.name());
            return Err(format!("it has the rows of another packet: {remedy}"));
        }
        rubric.check_names(&self.rubric)?;
        self.checks = with_settings(parse_checks(&self.files, &[])?, &rubric, &self.files)?;
        self.rubric = rubric;
        Ok(())
    }

    /// Which of the rubric and the checks a submission at `root` carries in another form than ours.
    /// Comments and layout do not count.
    pub fn differing_copies(&self, root: &Path) -> Vec<&'static str> {
        let (rubric, checks) = (&self.rubric.text, &self.files.checks);
        let mut differing = Vec::new();
        for (name, ours) in [(RUBRIC, rubric), (CHECKS, checks)] {
            if let Some(theirs) = copy_in(root, name)
                && theirs.map(|file| file.json()) != yaml::parse(ours).map(|file| file.json())
            {
                differing.push(name);
            }
        }
        differing
    }

    /// The name in the checks that a submission at `root` carries, unless it is this packet's.
    pub fn other_name_in(&self, root: &Path) -> Option<String> {
        let name = copy_in(root, CHECKS)?.ok()?.get("name")?.text().ok()?;
        (name != self.name()).then_some(name)
    }
}

/// A folder as `--packet` wants it, which takes a word with no slash for a built-in name.
pub fn as_argument(folder: &str) -> String {
    if folder.contains('/') || folder == "." || folder == ".." {
        folder.to_owned()
    } else {
        format!("./{folder}")
    }
}

/// A submission's own copy of one of our files, if it has one. It is only ever compared with ours.
fn copy_in(root: &Path, name: &str) -> Option<Result<Field, String>> {
    let path = tree::find_file(root, name, root).ok()??;
    Some(text::read(&path, 1).and_then(|text| yaml::parse(&text)))
}

fn parse_checks(files: &PacketFiles, overrides: &[Field]) -> Reading<Checks> {
    let mut checks = files.blame(CHECKS, Checks::parse(&files.checks, overrides))?;
    if let Some(text) = &files.hidden_checks {
        files.blame(HIDDEN_CHECKS, checks.add_hidden(text))?;
    }
    checks.further_ids = files.blame(FURTHER_CHECKS, further_ids(files))?;
    Ok(checks)
}

/// The checks are sound alone, so the first setting that spoils them is to blame.
fn with_settings(mut checks: Checks, rubric: &Rubric, files: &PacketFiles) -> Reading<Checks> {
    for setting in &rubric.settings {
        let known = Vec::from_iter(checks.settings.iter().map(|known| known.name.as_str()));
        let kind = format!("setting of {}", checks.name);
        setting.key().one_of(&kind, &known)?;
        let overrides = [std::slice::from_ref(setting), &checks.settings].concat();
        let spoiled = |cause| setting.refuse(&format!("does not suit {cause}"));
        checks = parse_checks(files, &overrides).or_else(spoiled)?;
    }
    Ok(checks)
}

fn further_ids(files: &PacketFiles) -> Reading<Vec<String>> {
    let file = yaml::parse(files.further_checks.as_deref().unwrap_or("decides: []"))?;
    file.known_entries("key of this file", &["decides"])?;
    file.need("decides")?.list(Field::text)
}
