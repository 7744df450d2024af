//! A text of the hand-in, and whether it is a document that was asked for, under the name that a
//! download, an upload portal or a person gave it.

use super::file_kind::{self, FileKind};
use super::tree;
use crate::text::{self, joined, quoted};
use std::path::Path;

/// More than a person would read of the lines that a search finds.
pub const MAX_LINES_SHOWN: usize = 20;
/// The endings that people, or Notepad, give a text.
const PROSE_ENDINGS: [&str; 6] = [".md", ".markdown", ".txt", ".md.txt", ".rst", ""];
/// A person can read these, and we cannot.
const OTHER_FORMATS: [&str; 8] = ["pdf", "doc", "docx", "odt", "rtf", "html", "pages", "adoc"];

pub struct Document {
    pub path: String,
    pub text: String,
}

impl Document {
    /// `None` if the bytes are no text. A source file may hold a NUL, and is still one.
    pub fn of(path: String, bytes: &[u8]) -> Option<Document> {
        let text = text::decode(bytes);
        let is_source = || file_kind::is_code(path.as_ref()) && std::str::from_utf8(bytes).is_ok();
        (!text.contains('\0') || is_source()).then_some(Document { path, text })
    }

    /// The lines that are `wanted`, each after its place.
    pub fn lines_that(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        for (number, line) in (1..).zip(self.text.lines()) {
            if found.len() < MAX_LINES_SHOWN && wanted(line) {
                let line = text::clip(line.trim(), 200);
                found.push(format!("{}:{number}: {line}", self.path));
            }
        }
        found
    }

    /// For a person to read.
    pub fn shown(&self) -> String {
        let text = text::without_encoded_data(self.text.trim_end());
        format!("{}:\n{}", self.path, text::clip(&text, 30_000))
    }

    /// Their paths, for a command that runs in the folder which those start from.
    pub fn arguments(files: &[&Document]) -> String {
        let paths = files.iter().map(|file| quoted(&format!("./{}", file.path)));
        joined(paths, " ")
    }

    pub fn name(&self) -> &str {
        tree::name(self.path.as_ref())
    }

    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').unwrap_or((self.name(), "")).0
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |parts| parts.0)
    }

    /// What follows `start` on the first line that begins with it, indent aside.
    pub fn after(&self, start: &str) -> Option<&str> {
        let mut lines = self.text.lines();
        lines.find_map(|line| line.trim_start().strip_prefix(start))
    }

    pub fn has_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.text.contains(sign))
    }
}

/// The path of a document that was asked for.
pub struct DocumentName<'a> {
    stem: &'a str,
    endings: Vec<&'a str>,
}

impl<'a> DocumentName<'a> {
    pub fn new(path: &'a str) -> DocumentName<'a> {
        let name = tree::name(path.as_ref());
        let ending = name.rfind('.').map_or("", |dot| &name[dot..]);
        let stem = path.strip_suffix(ending).unwrap_or(path);
        let mut endings = Vec::from(PROSE_ENDINGS);
        if !endings.contains(&ending) {
            endings = vec![ending];
        }
        DocumentName { stem, endings }
    }

    /// The paths that count as its own.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        let endings = self.endings.iter();
        endings.map(|ending| format!("{}{ending}", self.stem))
    }

    /// The folder that it was asked for in.
    pub fn folder(&self) -> &Path {
        Path::new(self.stem).parent().unwrap_or(Path::new(""))
    }

    /// Whether `name` has its words and its format, as `FAILURES (2).md` does for `FAILURES.md`.
    pub fn is_evident_in(&self, name: &str) -> bool {
        file_kind::has_words(name, self.title())
            && self.has_its_format(name)
            && file_kind::of(name) == FileKind::Answer
    }

    /// Whether a person might take `name` for it, as with `FAILURES.pdf` or `FAILURE_MODES.md`.
    pub fn resembles(&self, name: &str) -> bool {
        if !self.has_its_format(name) && !OTHER_FORMATS.contains(&&*format_of(name)) {
            return false;
        }
        let is_slip = |word: &String| text::near_miss(word, &[self.title()]).is_some();
        file_kind::has_words(name, self.title()) || file_kind::words(name).iter().any(is_slip)
    }

    fn title(&self) -> &str {
        tree::name(self.stem.as_ref())
    }

    fn has_its_format(&self, name: &str) -> bool {
        let format = format_of(name);
        let mut endings = self.endings.iter();
        endings.any(|ending| ending.trim_start_matches('.').eq_ignore_ascii_case(&format))
    }
}

/// The extension, without what a download adds after it: `md` for `A.md.1` and for `A.md (1)`.
fn format_of(name: &str) -> String {
    let name = name.trim_end_matches(|c: char| !c.is_alphabetic());
    let (_, extension) = name.rsplit_once('.').unwrap_or_default();
    let format = extension.split(|c: char| !c.is_alphabetic()).next();
    format.unwrap_or_default().to_lowercase()
}
