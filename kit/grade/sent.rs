//! The submission's files as they came, before any build or run could change them.

use super::{start, tree};
use crate::text;
use std::path::PathBuf;

/// A larger file is data, not something that a person wrote.
const MAX_FILE_MIB: u64 = 1;

pub struct Sent {
    root: PathBuf,
    solution: String,
}

pub struct Document {
    pub path: String,
    pub text: String,
}

impl Sent {
    pub fn new(root: PathBuf) -> Sent {
        Sent {
            solution: start::solution_folder(&root),
            root,
        }
    }

    /// A file of the candidate's own, at the root, in the solution's folder or in `docs`.
    pub fn file(&self, relative: &str) -> Option<Document> {
        ["", &self.solution, "docs"].iter().find_map(|folder| {
            let path = tree::find(&self.root.join(folder), relative)?;
            let text = text::read(&tree::file_inside(&path, &self.root)?, 16).ok()?;
            let path = path.strip_prefix(&self.root).ok()?.display().to_string();
            is_their_own(&text).then_some(Document { path, text })
        })
    }

    /// `stem` with any of the endings that people, or Notepad, give a text.
    pub fn prose(&self, stem: &str) -> Option<Document> {
        let endings = [".md", ".markdown", ".txt", ".md.txt", ".rst", ""];
        endings
            .iter()
            .find_map(|ending| self.file(&format!("{stem}{ending}")))
    }

    /// Every text file, dependencies aside.
    pub fn texts(&self) -> impl Iterator<Item = Document> {
        let entries = tree::walk(&self.root, |folder| !tree::is_bulky(folder)).unwrap_or_default();
        entries
            .into_iter()
            .filter(|entry| entry.about.is_file())
            .filter_map(|entry| {
                let text = text::read(&self.root.join(&entry.path), MAX_FILE_MIB).ok()?;
                let path = entry.path.display().to_string();
                (!text.contains('\0')).then_some(Document { path, text })
            })
    }

    /// The answer's source: the solution's folder if there is one, and no tests.
    pub fn code(&self) -> impl Iterator<Item = Document> {
        let is_answer =
            |path: &str| path.starts_with(&self.solution) && !text::mentions(path, &["test"]);
        self.texts()
            .filter(move |file| start::is_code(file.path.as_ref()) && is_answer(&file.path))
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }
}

/// A part of the hand-out that came back untouched must not hide the real file in another folder.
fn is_their_own(text: &str) -> bool {
    let starters = crate::packet::PACKETS
        .iter()
        .flat_map(|packet| packet.starter);
    let mut ours = starters.map(|file| file.1).chain(["", crate::new::OUTLINE]);
    ours.all(|ours| ours.trim() != text.trim())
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

    /// For a person to read.
    pub fn shown(&self) -> String {
        format!(
            "{}:\n{}",
            self.path,
            text::clip(self.text.trim_end(), 30_000)
        )
    }
}
