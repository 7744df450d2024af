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
pub const COUNTER_EXAMPLES: &str = "wrong";
pub const OUTLINE: &str = include_str!("outline.txt");
const HOW_TO_START: &str = include_str!("how_to_start.txt");
const STAND_IN: &str = include_str!("stand_in.py");
const MAX_STARTER_MIB: u64 = 16;

pub struct PacketFiles {
    /// `None` for a built-in packet.
    pub folder: Option<PathBuf>,
    /// Grading can do without it.
    pub prompt: Option<String>,
    pub rubric: String,
    pub checks: String,
    pub starter: Vec<NamedFile>,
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

    fn under(&self, folder: &str) -> NamedFile {
        NamedFile {
            path: Path::new(folder).join(&self.path),
            ..self.clone()
        }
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
                "{} has no {name}, which every packet needs: takehome fork writes one to start from",
                folder.display()
            ))
        };
        // A hand-out has its starter files at its root, where the candidate changes them.
        let starter = [STARTER_COPY, STARTER]
            .map(|name| folder.join(name))
            .into_iter()
            .find(|path| path.is_dir());
        Ok(PacketFiles {
            folder: Some(folder.to_owned()),
            checks: needed(CHECKS)?,
            rubric: needed(RUBRIC)?,
            prompt: read(PROMPT)?,
            starter: starter
                .as_deref()
                .map(read_starter)
                .transpose()?
                .unwrap_or_default(),
        })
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
    pub fn hand_out(&self) -> Result<Vec<NamedFile>, String> {
        let mut files = self.without_answer(&self.checks)?;
        files.push(NamedFile::of_text(stand_in::NAME, STAND_IN));
        for file in &self.starter {
            files.retain(|usual| usual.path != file.path);
        }
        files.extend(self.starter.iter().cloned());
        files.extend(self.starter.iter().map(|file| file.under(STARTER_COPY)));
        Ok(files)
    }

    /// A packet for an author to edit, with these `checks`. It has no copy of the stand-in, which
    /// each hand-out gets afresh.
    pub fn fork(&self, checks: &str) -> Result<Vec<NamedFile>, String> {
        let mut files = self.without_answer(checks)?;
        files.extend(self.starter.iter().map(|file| file.under(STARTER)));
        Ok(files)
    }

    /// What `read` needs to give these files again.
    pub fn for_grading(&self) -> Vec<NamedFile> {
        let mut files = vec![
            NamedFile::of_text(RUBRIC, &self.rubric),
            NamedFile::of_text(CHECKS, &self.checks),
        ];
        files.extend(
            self.prompt
                .iter()
                .map(|text| NamedFile::of_text(PROMPT, text)),
        );
        files.extend(self.starter.iter().map(|file| file.under(STARTER)));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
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
        texts.extend(self.starter.iter().map(|file| text::decode(&file.bytes)));
        texts
    }

    fn without_answer(&self, checks: &str) -> Result<Vec<NamedFile>, String> {
        let prompt = self.prompt.as_ref().ok_or(format!(
            "{} is missing: write the exercise there",
            self.path_of(PROMPT)
        ))?;
        Ok(vec![
            NamedFile::of_text(PROMPT, prompt),
            NamedFile::of_text(RUBRIC, &self.rubric),
            NamedFile::of_text(CHECKS, checks),
            NamedFile::of_text(FAILURES, OUTLINE),
            NamedFile::of_text("sample_solution/START.txt", HOW_TO_START),
        ])
    }
}

fn read_starter(folder: &Path) -> Result<Vec<NamedFile>, String> {
    let is_wanted = |path: &Path| !file_kind::is_left_out(path) && tree::name(path) != ".git";
    let entries = tree::walk(folder, is_wanted)
        .map_err(|cause| format!("cannot read {}: {cause}", folder.display()))?;
    let (mut files, mut bytes_left) = (Vec::new(), MAX_STARTER_MIB << 20);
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
        if [PROMPT, RUBRIC, CHECKS]
            .map(Path::new)
            .contains(&entry.path.as_path())
        {
            return Err(format!(
                "{} would replace the packet's own: remove it",
                whole.display()
            ));
        }
        let too_large = || {
            format!(
                "{} may hold {MAX_STARTER_MIB} MiB at most",
                folder.display()
            )
        };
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
