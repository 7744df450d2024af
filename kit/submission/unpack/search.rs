//! Finds the hand-in among wrappers, cover notes and archives. Nothing is moved here.

use super::layers::{Layer, Layers};
use super::{archive, explain, git, refuse};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::tree::{self, TreeEntry};
use crate::submission::{GivenCommands, is_code, is_solution, keep_best};
use crate::text::joined;
use std::{cmp::Reverse, io, path::Path, path::PathBuf};

/// Folders and archives within each other.
const MAX_DEPTH: usize = 64;
/// Besides code, what marks the folder that holds it as a project's root. In lower case.
const ROOT_MARKS: &str = "src cargo.toml go.mod package.json deno.json pyproject.toml pipfile \
    requirements.txt pom.xml build.gradle gemfile composer.json makefile procfile";

/// How much a folder looks like a hand-in, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Nothing,
    /// It has a solution's folder or was packed, but has no code that we know.
    Shape,
    Code,
}

pub struct Located {
    pub root: PathBuf,
    /// What lay beside the wrappers, the nearest first.
    pub beside: Vec<PathBuf>,
    /// Of the nearest repository that it came out of.
    pub commit: Option<String>,
    likeness: Likeness,
}

pub struct Seeker<'a> {
    pub layers: Layers,
    pub given: &'a GivenCommands,
}

impl Seeker<'_> {
    /// `shown` is the way to it from the top, for a message.
    pub fn look_into(&mut self, (folder, commit): Layer, shown: &Path) -> io::Result<Located> {
        let mut found = self.look_at(&folder, shown)?;
        found.commit = found.commit.or(commit);
        found.likeness = found.likeness.max(Likeness::Shape);
        Ok(found)
    }

    /// `path` is a folder or an archive.
    fn look_at(&mut self, path: &Path, shown: &Path) -> io::Result<Located> {
        if shown.iter().count() > MAX_DEPTH {
            return refuse(format!(
                "refused: a hand-in may lie {MAX_DEPTH} folders deep at most"
            ));
        }
        if path.is_dir() && !git::is_bare(path) {
            return self.look_in(path, shown);
        }
        match self.layers.open_inner(path) {
            Ok(layer) => self.look_into(layer, shown),
            Err(cause) if shown.as_os_str().is_empty() => Err(cause),
            Err(cause) => refuse(format!("{}: {}", shown.display(), explain(cause))),
        }
    }

    /// The folder itself, or the one entry of it that looks more like a hand-in.
    fn look_in(&mut self, folder: &Path, shown: &Path) -> io::Result<Located> {
        let entries = tree::walk(folder, |_| false)?;
        let mut visible = Vec::from_iter(&entries);
        visible.retain(|entry| !tree::name(&entry.path).starts_with('.'));
        let likeness = self.likeness(folder, &visible)?;
        let is_wrapper = match (&entries[..], &visible[..]) {
            ([only], []) if only.about.is_dir() && git::is_bare(&folder.join(".git")) => {
                return self.look_at(&folder.join(".git"), &shown.join(".git"));
            }
            (_, [only]) => only.about.is_dir() && !is_solution(&only.path),
            _ => false,
        };
        let mut choices = Vec::new();
        for entry in visible {
            let path = folder.join(&entry.path);
            if is_wrapper || may_hold_it(&path, entry, likeness)? {
                choices.push((&entry.path, self.look_at(&path, &shown.join(&entry.path))?));
            }
        }
        choices.retain(|(_, found)| is_wrapper || found.likeness > likeness);
        keep_best(&mut choices, |(_, found)| Reverse(found.likeness));
        if choices.len() > 1 {
            let ways = choices.iter().map(|(name, _)| shown.join(name));
            return refuse(format!(
                "the hand-in could be any of {}: grade the one that is meant by itself",
                joined(ways.map(|way| way.display().to_string()), ", ")
            ));
        }
        let Some((name, mut found)) = choices.pop() else {
            return Ok(Located {
                root: folder.to_owned(),
                beside: Vec::new(),
                commit: None,
                likeness,
            });
        };
        for other in entries.iter().filter(|entry| entry.path != *name) {
            found.beside.push(folder.join(&other.path));
        }
        Ok(found)
    }

    /// Judged by a folder's own `entries`, and by the content of its solution's folder.
    fn likeness(&self, folder: &Path, entries: &[&TreeEntry]) -> io::Result<Likeness> {
        let mut likeness = Likeness::Nothing;
        for entry in entries {
            let (path, name) = (folder.join(&entry.path), entry.path.to_string_lossy());
            if is_project_part(&path, entry)? || self.given.mention(&name) {
                return Ok(Likeness::Code);
            }
            if entry.about.is_dir() && is_solution(&path) {
                likeness = Likeness::Shape;
                for inner in tree::walk(&path, |folder| !file_kind::is_bulky(folder))? {
                    if is_project_part(&path.join(&inner.path), &inner)? {
                        return Ok(Likeness::Code);
                    }
                }
            }
        }
        Ok(likeness)
    }
}

/// Beside a solution's folder, other folders are parts of the hand-in, and only what is packed
/// may take its place.
fn may_hold_it(path: &Path, entry: &TreeEntry, around: Likeness) -> io::Result<bool> {
    Ok(match around {
        Likeness::Code => false,
        _ if !entry.about.is_dir() => entry.about.is_file() && archive::is_archive(path)?,
        _ if is_solution(path) || git::is_bare(path) => true,
        _ => around == Likeness::Nothing && !is_side(&entry.path),
    })
}

/// Whether a folder only supports a project. `tests` does, and `coding-test` may be the hand-in.
fn is_side(folder: &Path) -> bool {
    let is_one_word = file_kind::words(tree::name(folder)).len() == 1;
    file_kind::is_bulky(folder) || is_one_word && file_kind::of(folder) != FileKind::Answer
}

/// Code, a program, a manifest or a Python package.
fn is_project_part(path: &Path, entry: &TreeEntry) -> io::Result<bool> {
    if file_kind::is_among(ROOT_MARKS, &tree::name(path).to_lowercase()) {
        return Ok(true);
    }
    if !entry.about.is_file() {
        let marks = ["__init__.py", "__main__.py"];
        return Ok(marks.iter().any(|mark| path.join(mark).is_file()));
    }
    Ok(file_kind::is_program(path)? || is_code(path))
}
