//! The submission's files as they came, before any build or run could change them.

use super::file_kind::{self, FileKind};
use super::{mishaps::Mishaps, start, tree};
use crate::{digest::Sha256, text};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// A larger file is data, not something that a person wrote.
const MAX_FILE_MIB: u64 = 1;
/// Where a candidate writes about their work.
pub const NOTES: [&str; 3] = ["failures", "readme", "notes"];

pub struct HandIn<'a> {
    /// The texts of the hand-out's files.
    handed_out: &'a [String],
    mishaps: &'a Mishaps,
    root: PathBuf,
    solution: String,
}

pub struct Document {
    pub path: String,
    pub text: String,
}

impl<'a> HandIn<'a> {
    pub fn new(root: PathBuf, handed_out: &'a [String], mishaps: &'a Mishaps) -> HandIn<'a> {
        HandIn {
            handed_out,
            mishaps,
            solution: mishaps
                .note(start::solution_folder(&root))
                .unwrap_or_default(),
            root,
        }
    }

    /// A file of the candidate's own, at the root, in the solution's folder or in `docs`.
    pub fn file(&self, relative: &str) -> Option<Document> {
        ["", &self.solution, "docs"].iter().find_map(|folder| {
            let found = tree::find_file(&self.root.join(folder), relative, &self.root);
            let path = self.mishaps.note(found)??;
            let text = self.mishaps.read(&path, 16)?;
            let path = path.strip_prefix(&self.root).ok()?.display().to_string();
            self.is_their_own(&text).then_some(Document { path, text })
        })
    }

    /// The file `name`, with any of the endings that people, or Notepad, give a text.
    pub fn prose(&self, name: &str) -> Option<Document> {
        let endings = [".md", ".markdown", ".txt", ".md.txt", ".rst", ""];
        let mut stems = endings
            .iter()
            .filter_map(|ending| name.strip_suffix(ending));
        let stem = stems.next().unwrap_or(name);
        endings
            .iter()
            .find_map(|ending| self.file(&format!("{stem}{ending}")))
    }

    /// Every text file of the candidate's own, dependencies aside.
    pub fn texts(&self) -> impl Iterator<Item = Document> {
        let entries = tree::walk(&self.root, |folder| !file_kind::is_bulky(folder));
        self.mishaps
            .note(entries)
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| entry.about.is_file() && entry.about.len() <= MAX_FILE_MIB << 20)
            .filter_map(|entry| {
                let text = self
                    .mishaps
                    .read(&self.root.join(&entry.path), MAX_FILE_MIB)?;
                let path = entry.path.display().to_string();
                (!text.contains('\0') && self.is_their_own(&text))
                    .then_some(Document { path, text })
            })
    }

    /// The answer's source: the solution's folder if there is one, and no tests.
    pub fn code(&self) -> impl Iterator<Item = Document> {
        let is_answer = |path: &str| {
            Path::new(path).starts_with(&self.solution) && file_kind::of(path) != FileKind::Test
        };
        self.texts()
            .filter(move |file| start::is_code(file.path.as_ref()) && is_answer(&file.path))
    }

    /// Of each file's path and bytes, and each link's target. Times, modes, `.git` and installed
    /// packages do not count, so a zip and a clone of the same work agree.
    pub fn digest(&self) -> io::Result<String> {
        let counts = |path: &Path| ![".git", file_kind::NODE_MODULES].contains(&tree::name(path));
        let mut digest = Sha256::default();
        for tree::TreeEntry { path, about } in tree::walk(&self.root, counts)? {
            if about.is_dir() || !counts(&path) {
                continue;
            }
            digest.add(path.as_os_str().as_bytes());
            write!(digest, "\0{} {}\0", about.is_symlink(), about.len())?;
            let whole = self.root.join(path);
            if about.is_symlink() {
                digest.add(fs::read_link(whole)?.as_os_str().as_bytes());
            } else if about.is_file() {
                io::copy(&mut File::open(whole)?, &mut digest)?;
            }
        }
        Ok(digest.finish())
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    /// A part of the hand-out that came back untouched must not hide the real file in another
    /// folder, or be held against the candidate.
    fn is_their_own(&self, text: &str) -> bool {
        !text.trim().is_empty() && !is_handed_out(text, self.handed_out)
    }
}

pub(super) fn is_handed_out(text: &str, handed_out: &[String]) -> bool {
    handed_out.iter().any(|ours| ours.trim() == text.trim())
}

impl Document {
    /// The lines that are `wanted`, each after its place.
    pub fn lines_that(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let found = (1..)
            .zip(self.text.lines())
            .filter(|(_, line)| wanted(line));
        found
            .map(|(number, line)| {
                format!("{}:{number}: {}", self.path, text::clip(line.trim(), 200))
            })
            .collect()
    }

    /// What may be the paths of documents that are `shown` in a check's note.
    pub fn paths_shown_in(note: &str) -> impl Iterator<Item = &str> {
        note.lines().filter_map(|line| line.strip_suffix(':'))
    }

    /// For a person to read.
    pub fn shown(&self) -> String {
        format!(
            "{}:\n{}",
            self.path,
            text::clip(self.text.trim_end(), 30_000)
        )
    }
}
