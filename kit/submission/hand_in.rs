//! The submission's files as they came, before any build or run could change them.

use super::document::{Document, DocumentName};
use super::file_kind::{self, FileKind};
use super::{Site, tree, tree::TreeEntry};
use crate::digest::Sha256;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Files are read whole, one by one. A check that wants a larger text names it, and does not pass.
pub const MAX_FILE_MIB: u64 = 32;
/// Enough of a file to tell a picture or a program from a text.
const START_BYTES: u64 = 8 << 10;
/// Where a candidate writes about their work.
const NOTES: [&str; 3] = ["failures", "readme", "notes"];

pub struct HandIn<'a> {
    site: &'a Site,
    root: PathBuf,
    pub solution: String,
}

impl<'a> HandIn<'a> {
    pub fn of(site: &'a Site) -> HandIn<'a> {
        let root = site.hand_in_path();
        let solution = site.note(file_kind::solution_folder(&root));
        HandIn {
            site,
            root,
            solution: solution.unwrap_or_default(),
        }
    }

    /// A file of the candidate's own, at the root, in the solution's folder or in `docs`.
    pub fn file(&self, relative: &str) -> Option<Document> {
        self.usual_folders().iter().find_map(|folder| {
            let found = tree::find_file(&self.root.join(folder), relative, &self.root);
            let path = self.site.note(found)??;
            let text = self.site.read(&path, MAX_FILE_MIB)?;
            let path = path.strip_prefix(&self.root).ok()?.display().to_string();
            self.is_their_own(&text).then_some(Document { path, text })
        })
    }

    /// The document at `path`, with any ending of a text.
    pub fn named(&self, path: &str) -> Option<Document> {
        let wanted = DocumentName::new(path);
        wanted.spellings().find_map(|path| self.file(&path))
    }

    /// The one file that is evidently that document under another name, or else the paths of those
    /// that may be. With none, it is missing.
    pub fn renamed(&self, path: &str) -> Result<Document, Vec<String>> {
        let wanted = DocumentName::new(path);
        let usual = self.usual_folders().map(Path::new);
        let (mut evident, mut possible) = (Vec::new(), Vec::new());
        for file in self.files() {
            let (name, path) = (tree::name(&file.path), file.path.display().to_string());
            let is_hidden = path.split('/').any(|part| part.starts_with('.'));
            if is_hidden || !wanted.resembles(name) {
                continue;
            }
            let asked_at = wanted.folder().join(name);
            let is_in_place = usual.iter().any(|up| up.join(&asked_at) == file.path);
            match self.text_of(&file) {
                Some(found) if !self.is_their_own(&found.text) => continue,
                Some(found) if is_in_place && wanted.is_evident_in(name) => evident.push(found),
                _ => {}
            }
            possible.push(path);
        }
        let only = evident.pop().filter(|_| evident.is_empty());
        only.ok_or(possible)
    }

    /// The document at `path`, if it is evident which file that is.
    pub fn document(&self, path: &str) -> Option<Document> {
        self.named(path).or_else(|| self.renamed(path).ok())
    }

    pub fn notes(&self) -> Vec<Document> {
        NOTES.iter().flat_map(|name| self.document(name)).collect()
    }

    /// The candidate's own texts whose paths are `wanted`. It lacks those that `unread` names.
    pub fn texts(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = Document> {
        let mut files = self.files();
        files.retain(|file| wanted(&file.path.to_string_lossy()));
        self.texts_of(files)
    }

    pub fn texts_of(&self, files: Vec<TreeEntry>) -> impl Iterator<Item = Document> {
        let texts = files.into_iter().filter_map(|file| self.text_of(&file));
        texts.filter(|file| self.is_their_own(&file.text))
    }

    /// The `wanted` paths of the texts that are too large to read.
    pub fn unread(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut files = self.files();
        files.retain(|file| file.about.len() > MAX_FILE_MIB << 20);
        let starts = files.iter().flat_map(|file| self.read(file, START_BYTES));
        let paths = starts.map(|start| start.path);
        paths.filter(|path| wanted(path)).collect()
    }

    /// Whether it is the answer's source: in the solution's folder if there is one, and no test.
    pub fn is_source(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.solution)
            && file_kind::is_code(path.as_ref())
            && file_kind::of(path) != FileKind::Test
    }

    pub fn code(&self) -> impl Iterator<Item = Document> {
        self.texts(|path| self.is_source(path))
    }

    /// Of each file's path and bytes, and each link's target. Times, modes, `.git` and installed
    /// packages do not count, so a zip and a clone of the same work agree.
    pub fn digest(&self) -> io::Result<String> {
        let counts = |path: &Path| ![".git", file_kind::NODE_MODULES].contains(&tree::name(path));
        let mut digest = Sha256::default();
        for TreeEntry { path, about } in tree::select(&self.root, counts)? {
            if about.is_dir() {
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

    fn usual_folders(&self) -> [&str; 3] {
        ["", &self.solution, "docs"]
    }

    /// Every ordinary file, installed packages aside.
    pub fn files(&self) -> Vec<TreeEntry> {
        let files = file_kind::own_files(&self.root);
        self.site.note(files).unwrap_or_default()
    }

    /// The text of the first `max_bytes` of a file.
    fn read(&self, file: &TreeEntry, max_bytes: u64) -> Option<Document> {
        let read = tree::first_bytes(&self.root.join(&file.path), max_bytes);
        let bytes = self.site.note(read)?;
        Document::of(file.path.display().to_string(), &bytes)
    }

    /// The whole of a file, if it is a text that is not too large.
    fn text_of(&self, file: &TreeEntry) -> Option<Document> {
        let bytes = file.about.len();
        let is_binary = bytes > START_BYTES && self.read(file, START_BYTES).is_none();
        if is_binary || bytes > MAX_FILE_MIB << 20 {
            return None;
        }
        self.read(file, bytes)
    }

    /// A part of the hand-out that came back untouched must not hide the real file in another
    /// folder, or be held against the candidate.
    fn is_their_own(&self, text: &str) -> bool {
        !text.trim().is_empty() && !file_kind::is_handed_out(text, &self.site.handed_out)
    }
}
