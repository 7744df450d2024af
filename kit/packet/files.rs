//! A packet's files, and its hand-out's. The sample and the counter-examples are not read.

use super::field::Reading;
use crate::submission::file_kind::{self, STARTER_COPY};
use crate::{submission::tree, text};
use std::fs::{self, File};
use std::io::{self, Write};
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
    /// All under `scripts/` and `hidden/` but the hidden checks, by their paths in the packet.
    pub scripts: Vec<NamedFile>,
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
    pub fn write_into(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.with_file_name(""))?;
        let mode = if self.is_executable { 0o777 } else { 0o666 };
        let mut options = File::options();
        options.write(true).create_new(true).mode(mode);
        options.open(&path)?.write_all(&self.bytes)
    }
}

impl PacketFiles {
    pub fn read(folder: &Path) -> Result<PacketFiles, String> {
        let shown = folder.display();
        if !folder.is_dir() {
            return Err(format!("{shown} is no folder, so it is no packet"));
        }
        let remedy = "which every packet needs: takehome init writes one to start from";
        let missing = |name| format!("{shown} has no {name}, {remedy}");
        // A hand-out has its starter files at its root, where the candidate changes them.
        let is_hand_out = folder.join(STARTER_COPY).is_dir();
        let starter = folder.join(if is_hand_out { STARTER_COPY } else { STARTER });
        let mut files = PacketFiles {
            folder: Some(folder.to_owned()),
            checks: read_text(folder, CHECKS)?.ok_or(missing(CHECKS))?,
            rubric: read_text(folder, RUBRIC)?.ok_or(missing(RUBRIC))?,
            prompt: read_text(folder, PROMPT)?,
            hidden_checks: read_text(folder, HIDDEN_CHECKS)?,
            starter: read_folder(&starter)?,
            scripts: all_under(&read_folder(&folder.join(SCRIPTS))?, SCRIPTS),
            ..PacketFiles::default()
        };
        // No starter file may change the checks that a candidate runs.
        let fixed = [PROMPT, RUBRIC, CHECKS, HIDDEN_CHECKS, FURTHER_CHECKS].map(Path::new);
        for file in &files.starter {
            if fixed.contains(&file.path.as_path()) {
                let path = starter.join(&file.path).display().to_string();
                return Err(format!("{path} would replace the packet's own: remove it"));
            }
        }
        // A candidate may have a folder called hidden too, and it has no checks in it.
        if files.hidden_checks.is_some() {
            let mut hidden = read_folder(&folder.join(HIDDEN))?;
            hidden.retain(|file| !file.path.as_os_str().eq_ignore_ascii_case(CHECKS));
            files.scripts.extend(all_under(&hidden, HIDDEN));
        } else {
            files.further_checks = read_text(folder, FURTHER_CHECKS)?;
        }
        Ok(files)
    }

    /// For a message.
    pub fn path_of(&self, name: &str) -> String {
        let folder = self.folder.clone().unwrap_or_default();
        folder.join(name).display().to_string()
    }

    /// Says which file a problem is in.
    pub fn blame<T>(&self, name: &str, reading: Reading<T>) -> Reading<T> {
        reading.map_err(|cause| format!("{}: {cause}", self.path_of(name)))
    }

    /// A packet for an author to edit, with these `checks`. It has no copy of the stand-in, which
    /// each hand-out gets afresh.
    pub fn fork(&self, checks: &str) -> Result<Vec<NamedFile>, String> {
        let Some(prompt) = &self.prompt else {
            let path = self.path_of(PROMPT);
            return Err(format!("{path} is missing: write the exercise there"));
        };
        let mut files = vec![
            NamedFile::of_text(PROMPT, prompt),
            NamedFile::of_text(RUBRIC, &self.rubric),
            NamedFile::of_text(CHECKS, checks),
            NamedFile::of_text(FAILURES, OUTLINE),
            NamedFile::of_text("sample_solution/START.txt", HOW_TO_START),
        ];
        files.extend(self.folders());
        Ok(files)
    }

    /// What a candidate is sent, which has nothing from `hidden/`. Each starter file moves to the
    /// root, where it takes the place of a usual one of its name.
    pub(super) fn hand_out(&self) -> Result<Vec<NamedFile>, String> {
        let mut files = self.fork(&self.checks)?;
        files.retain(|file| !file.path.starts_with(HIDDEN) && !file.path.starts_with(STARTER));
        files.push(NamedFile::of_text(file_kind::STAND_IN, STAND_IN));
        for file in &self.starter {
            let is_replaced = |usual: &NamedFile| usual.path == file.path && usual != file;
            if file.path.starts_with(SCRIPTS) && files.iter().any(is_replaced) {
                let cause = "would replace the packet's own script: rename one of them";
                return Err(format!("{STARTER}/{} {cause}", file.path.display()));
            }
            files.retain(|usual| usual.path != file.path);
        }
        files.extend(self.starter.iter().cloned());
        files.extend(all_under(&self.starter, STARTER_COPY));
        Ok(files)
    }

    /// What `read` needs to give these files again.
    pub fn for_grading(&self) -> Vec<NamedFile> {
        let mut files = self.folders();
        for (name, text) in [
            (RUBRIC, Some(&self.rubric)),
            (CHECKS, Some(&self.checks)),
            (PROMPT, self.prompt.as_ref()),
            (FURTHER_CHECKS, self.further_checks.as_ref()),
        ] {
            files.extend(text.map(|text| NamedFile::of_text(name, text)));
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// The packet as a script finds it.
    pub fn for_scripts(&self, of_a_hidden_check: bool) -> Vec<NamedFile> {
        let mut files = self.for_grading();
        files.retain(|file| of_a_hidden_check || !file.path.starts_with(HIDDEN));
        files
    }

    /// The text of each file of the hand-out, by which we know one that comes back untouched.
    pub fn handed_out_texts(&self) -> Vec<String> {
        let mut texts = vec![OUTLINE.into(), HOW_TO_START.into(), STAND_IN.into()];
        let files = self.for_scripts(false);
        texts.extend(files.iter().map(|file| text::decode(&file.bytes)));
        texts
    }

    /// All under `starter/`, `scripts/` and `hidden/`, by their paths from the packet's root.
    fn folders(&self) -> Vec<NamedFile> {
        let mut files = [all_under(&self.starter, STARTER), self.scripts.clone()].concat();
        if let Some(text) = &self.hidden_checks {
            files.push(NamedFile::of_text(HIDDEN_CHECKS, text));
        }
        files
    }
}

/// One of a packet's texts, under its name in any case.
pub fn read_text(folder: &Path, name: &str) -> Result<Option<String>, String> {
    let path = tree::find(folder, name).map_err(|cause| unreadable(folder, cause))?;
    path.map(|path| text::read(&path, 1)).transpose()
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
    let entries = tree::walk(folder, is_wanted).map_err(|cause| unreadable(folder, cause))?;
    let (mut files, mut bytes_left) = (Vec::new(), MAX_FOLDER_MIB << 20);
    for tree::TreeEntry { path, about } in entries {
        let whole = folder.join(&path);
        if about.is_dir() || !is_wanted(&path) {
            continue;
        }
        // A link could lead to the sample, or to anything else of the author's.
        if !about.is_file() {
            let whole = whole.display();
            return Err(format!("{whole} is no ordinary file: put a copy there"));
        }
        let too_large = || format!("{} may hold {MAX_FOLDER_MIB} MiB at most", folder.display());
        bytes_left = bytes_left.checked_sub(about.len()).ok_or_else(too_large)?;
        let bytes = fs::read(&whole).map_err(|cause| unreadable(&whole, cause))?;
        files.push(NamedFile {
            is_executable: about.permissions().mode() & 0o100 != 0 || bytes.starts_with(b"#!"),
            path,
            bytes,
        });
    }
    Ok(files)
}

fn unreadable(path: &Path, cause: std::io::Error) -> String {
    format!("cannot read {}: {cause}", path.display())
}
