//! A packet's files, and those of its hand-out. The sample and the counter-examples are never read here.

use crate::submission::file_kind::{self, STARTER_COPY};
use crate::submission::stand_in;
use crate::submission::tree;
use crate::text;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub const PROMPT: &str = "PROMPT.md";
pub const RUBRIC: &str = "RUBRIC.yml";
pub const CHECKS: &str = "CHECKS.yml";
pub const FAILURES: &str = "FAILURES.md";
pub const STARTER: &str = "starter";
pub const SCRIPTS: &str = "scripts";
pub const HIDDEN: &str = "hidden";
pub const HIDDEN_CHECKS: &str = "hidden/CHECKS.yml";
/// In a hand-out, it names the rows and gates that hidden checks decide.
pub const FURTHER_CHECKS: &str = "FURTHER_CHECKS.yml";
pub const COUNTER_EXAMPLES: &str = "wrong";
pub const OUTLINE: &str = include_str!("outline.txt");
const HOW_TO_START: &str = include_str!("how_to_start.txt");
const STAND_IN: &str = include_str!("stand_in.py");
/// For each of `starter/`, `scripts/` and `hidden/`, which are held in memory.
const MAX_FOLDER_MIB: u64 = 16;

#[derive(Default)]
pub struct PacketFiles {
    /// `None` for a built-in packet.
    pub folder: Option<PathBuf>,
    /// Grading can do without it.
    pub prompt: Option<String>,
    pub rubric: String,
    pub checks: String,
    pub hidden_checks: Option<String>,
    /// Only a hand-out has it.
    pub further_checks: Option<String>,
    /// By their paths from `starter/`.
    pub starter: Vec<NamedFile>,
    /// All under `scripts/`, by their paths from the packet's root.
    pub scripts: Vec<NamedFile>,
    /// The same for `hidden/`, but for its checks.
    pub hidden_scripts: Vec<NamedFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedFile {
    /// From the folder that it goes into.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl NamedFile {
    pub fn of_text(path: &str, text: &str) -> NamedFile {
        NamedFile {
            path: path.into(),
            bytes: text.into(),
            is_executable: text.starts_with("#!"),
        }
    }

    /// It never overwrites.
    pub fn write_into(&self, folder: &Path) -> Result<(), String> {
        let path = folder.join(&self.path);
        let unwritable = |cause| format!("cannot write {}: {cause}", path.display());
        fs::create_dir_all(path.with_file_name("")).map_err(unwritable)?;
        let mut options = File::options();
        options
            .write(true)
            .create_new(true)
            .mode(if self.is_executable { 0o777 } else { 0o666 });
        let mut file = options.open(&path).map_err(unwritable)?;
        file.write_all(&self.bytes).map_err(unwritable)
    }
}

impl PacketFiles {
    pub fn read(folder: &Path) -> Result<PacketFiles, String> {
        if !folder.is_dir() {
            return Err(format!(
                "{} is no folder, so it is no packet",
                folder.display()
            ));
        }
        let read = |name| {
            tree::find(folder, name)
                .map_err(|cause| format!("cannot read {}: {cause}", folder.display()))?
                .map(|path| text::read(&path, 1))
                .transpose()
        };
        let needed = |name| {
            read(name)?.ok_or(format!(
                "{} has no {name}, which every packet needs: takehome init writes one to start from",
                folder.display()
            ))
        };
        // A hand-out has its starter files at its root, where the candidate changes them.
        let is_hand_out = folder.join(STARTER_COPY).is_dir();
        let starter = folder.join(if is_hand_out { STARTER_COPY } else { STARTER });
        let mut files = PacketFiles {
            folder: Some(folder.to_owned()),
            checks: needed(CHECKS)?,
            rubric: needed(RUBRIC)?,
            prompt: read(PROMPT)?,
            starter: read_folder(&starter)?,
            scripts: all_under(&read_folder(&folder.join(SCRIPTS))?, SCRIPTS),
            ..PacketFiles::default()
        };
        files.refuse_replacements(&starter)?;
        // A candidate may have a folder of that name too, and it has no checks in it.
        if folder.join(HIDDEN).is_dir() {
            files.hidden_checks = read(HIDDEN_CHECKS)?;
        }
        if files.hidden_checks.is_some() {
            let mut hidden = read_folder(&folder.join(HIDDEN))?;
            hidden.retain(|file| !file.path.as_os_str().eq_ignore_ascii_case(CHECKS));
            files.hidden_scripts = all_under(&hidden, HIDDEN);
        } else {
            files.further_checks = read(FURTHER_CHECKS)?;
        }
        Ok(files)
    }

    /// For a message.
    pub fn path_of(&self, name: &str) -> String {
        self.folder
            .clone()
            .unwrap_or_default()
            .join(name)
            .display()
            .to_string()
    }

    /// What a candidate is sent. A starter file takes the place of a usual one of its name.
    pub fn hand_out(&self, further_checks: Option<&str>) -> Result<Vec<NamedFile>, String> {
        let mut files = self.without_answer(&self.checks)?;
        files.push(NamedFile::of_text(stand_in::NAME, STAND_IN));
        files.extend(further_checks.map(|text| NamedFile::of_text(FURTHER_CHECKS, text)));
        for file in &self.starter {
            let is_replaced = |script: &NamedFile| script.path == file.path && script != file;
            if self.scripts.iter().any(is_replaced) {
                return Err(format!(
                    "{STARTER}/{} would replace the packet's own script: rename one of them",
                    file.path.display()
                ));
            }
            files.retain(|usual| usual.path != file.path);
        }
        files.extend(self.starter.iter().cloned());
        files.extend(all_under(&self.starter, STARTER_COPY));
        Ok(files)
    }

    /// A packet for an author to edit, with these `checks`. It has no copy of the stand-in, which
    /// each hand-out gets afresh.
    pub fn fork(&self, checks: &str) -> Result<Vec<NamedFile>, String> {
        let mut files = self.without_answer(checks)?;
        files.extend(all_under(&self.starter, STARTER));
        files.extend(self.hidden());
        Ok(files)
    }

    /// What `read` needs to give these files again.
    pub fn for_grading(&self) -> Vec<NamedFile> {
        let mut files = [self.open(), self.hidden()].concat();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// The packet as a script finds it.
    pub fn for_scripts(&self, of_a_hidden_check: bool) -> Vec<NamedFile> {
        if of_a_hidden_check {
            self.for_grading()
        } else {
            self.open()
        }
    }

    /// The text of each file of the hand-out, by which we know one that comes back untouched.
    pub fn handed_out_texts(&self) -> Vec<String> {
        let mut texts = vec![
            OUTLINE.into(),
            HOW_TO_START.into(),
            STAND_IN.into(),
            self.rubric.clone(),
            self.checks.clone(),
        ];
        texts.extend(self.prompt.clone());
        let files = self.starter.iter().chain(&self.scripts);
        texts.extend(files.map(|file| text::decode(&file.bytes)));
        texts
    }

    /// What grading needs and a candidate may see.
    fn open(&self) -> Vec<NamedFile> {
        let mut files = vec![
            NamedFile::of_text(RUBRIC, &self.rubric),
            NamedFile::of_text(CHECKS, &self.checks),
        ];
        for (name, text) in [
            (PROMPT, &self.prompt),
            (FURTHER_CHECKS, &self.further_checks),
        ] {
            files.extend(text.iter().map(|text| NamedFile::of_text(name, text)));
        }
        files.extend(all_under(&self.starter, STARTER));
        files.extend(self.scripts.iter().cloned());
        files
    }

    fn hidden(&self) -> Vec<NamedFile> {
        let mut files = self.hidden_scripts.clone();
        if let Some(text) = &self.hidden_checks {
            files.push(NamedFile::of_text(HIDDEN_CHECKS, text));
        }
        files
    }

    /// No starter file may change the checks that a candidate runs.
    fn refuse_replacements(&self, starter: &Path) -> Result<(), String> {
        let fixed = [PROMPT, RUBRIC, CHECKS, HIDDEN_CHECKS, FURTHER_CHECKS].map(Path::new);
        for file in &self.starter {
            if fixed.contains(&file.path.as_path()) {
                return Err(format!(
                    "{} would replace the packet's own: remove it",
                    starter.join(&file.path).display()
                ));
            }
        }
        Ok(())
    }

    fn without_answer(&self, checks: &str) -> Result<Vec<NamedFile>, String> {
        let prompt = self.prompt.as_ref().ok_or(format!(
            "{} is missing: write the exercise there",
            self.path_of(PROMPT)
        ))?;
        let mut files = vec![
            NamedFile::of_text(PROMPT, prompt),
            NamedFile::of_text(RUBRIC, &self.rubric),
            NamedFile::of_text(CHECKS, checks),
            NamedFile::of_text(FAILURES, OUTLINE),
            NamedFile::of_text("sample_solution/START.txt", HOW_TO_START),
        ];
        files.extend(self.scripts.iter().cloned());
        Ok(files)
    }
}

fn all_under(files: &[NamedFile], folder: &str) -> Vec<NamedFile> {
    let moved = |file: &NamedFile| NamedFile {
        path: Path::new(folder).join(&file.path),
        ..file.clone()
    };
    files.iter().map(moved).collect()
}

/// Nothing, if there is no such folder.
fn read_folder(folder: &Path) -> Result<Vec<NamedFile>, String> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let is_wanted = |path: &Path| !file_kind::is_left_out(path) && tree::name(path) != ".git";
    let entries = tree::walk(folder, is_wanted)
        .map_err(|cause| format!("cannot read {}: {cause}", folder.display()))?;
    let (mut files, mut bytes_left) = (Vec::new(), MAX_FOLDER_MIB << 20);
    for entry in entries {
        let (whole, about) = (folder.join(&entry.path), &entry.about);
        if about.is_dir() || !is_wanted(&entry.path) {
            continue;
        }
        // A link could lead to the sample, or to anything else of the author's.
        if !about.is_file() {
            return Err(format!(
                "{} is no ordinary file: put a copy there",
                whole.display()
            ));
        }
        let too_large = || format!("{} may hold {MAX_FOLDER_MIB} MiB at most", folder.display());
        bytes_left = bytes_left.checked_sub(about.len()).ok_or_else(too_large)?;
        let bytes = fs::read(&whole)
            .map_err(|cause| format!("cannot read {}: {cause}", whole.display()))?;
        files.push(NamedFile {
            is_executable: about.permissions().mode() & 0o100 != 0 || bytes.starts_with(b"#!"),
            path: entry.path,
            bytes,
        });
    }
    Ok(files)
}
