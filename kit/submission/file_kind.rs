//! What kind of file or folder a path is. Only whole names and whole words count, so `latest.py`
//! is no test and `clock.py` is no lock file.

use super::tree::{self, TreeEntry};
pub use crate::text::words;
use std::{io, path::Path};

/// Where a hand-out keeps a second copy of the starter files, by which we know an untouched one.
pub const STARTER_COPY: &str = ".starter";
pub const NODE_MODULES: &str = "node_modules";
/// The handed-out model is a server with a main guard, so it would pass for the answer.
/// It stays in the copy all the same, since the candidate's build may run tests that use it.
pub const STAND_IN: &str = "stand_in.py";
/// Tells it from starter code, which is handed out too, and is there to be started.
const STAND_INS_OPENING: &str = r#""""A stand-in for the model"#;
/// The extensions of source files. With any such file, "nothing to run" is not proved.
const CODE: &str = "py js mjs cjs rb pl php java sh bash rs go ts mts c cc cpp cs fs kt kts scala clj swift ex exs erl hs ml lua dart zig nim jl r ps1 jar tcl";

/// Of the kinds that the parts of a path have, the earliest here is that of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    /// Left by us, a desktop or an interpreter.
    Litter,
    /// Built for one machine, and of no use on another.
    Built,
    /// Packages, caches and history.
    Installed,
    /// A lock file or a licence, which the candidate did not write.
    Boilerplate,
    Test,
    /// Stands in for the real thing, in a test or in the answer.
    Fixture,
    /// An example, a manual or a tool's settings.
    Support,
    /// Lies among scripts, one of which may still be the answer.
    Script,
    Answer,
}

/// The whole names that give a kind.
const LITTER: &str = ".starter __pycache__ __MACOSX .DS_Store Thumbs.db";
const BUILT: &str = "target .venv venv";
const INSTALLED: &str = "node_modules vendor .git .cargo .cache .npm .local .m2";
const LOCK_FILES: &str =
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json pylock.toml go.sum";
/// The words in a name that give a kind.
const TESTS: &str = "test tests testdata conftest";
const FIXTURES: &str = "fixture fixtures mock mocks fake stub spec";
const SUPPORT: &str =
    "example examples docs setup init build dist config conf gulpfile gruntfile noxfile";

/// `path` is from the root of the hand-in.
pub fn of(path: impl AsRef<Path>) -> FileKind {
    let names = path.as_ref().iter();
    let kinds = names.map(|name| of_name(&name.to_string_lossy()));
    kinds.min().unwrap_or(FileKind::Answer)
}

fn of_name(name: &str) -> FileKind {
    let words = words(name);
    let has_any = |known: &str| words.iter().any(|word| is_among(known, word));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    let is_lock = is_among(LOCK_FILES, name) || is_among("lock lockfile", extension);
    let is_licence = has_any("license licence") && is_among("txt md", extension);
    match name {
        _ if is_among(LITTER, name) || name.starts_with("._") => FileKind::Litter,
        _ if is_among(BUILT, name) => FileKind::Built,
        _ if is_among(INSTALLED, name) => FileKind::Installed,
        _ if is_lock || is_licence => FileKind::Boilerplate,
        _ if name == "spec" || stem.ends_with(".spec") || has_any(TESTS) => FileKind::Test,
        _ if has_any(FIXTURES) => FileKind::Fixture,
        _ if has_any(SUPPORT) => FileKind::Support,
        _ if has_any("scripts tools") => FileKind::Script,
        _ => FileKind::Answer,
    }
}

/// Whether the last name of `path` is that of installed packages, a cache or a build's output.
pub fn is_bulky(path: &Path) -> bool {
    is_among(BUILT, tree::name(path)) || is_among(INSTALLED, tree::name(path))
}

/// Every ordinary file under `root`, except in bulky folders.
pub fn own_files(root: &Path) -> io::Result<Vec<TreeEntry>> {
    let mut files = tree::walk(root, |folder| !is_bulky(folder))?;
    files.retain(|entry| entry.about.is_file());
    Ok(files)
}

pub fn is_solution(path: &Path) -> bool {
    tree::name(path).to_lowercase().replace(['-', ' '], "_") == "sample_solution"
}

/// The name of the `sample_solution` folder, or an empty one.
pub fn solution_folder(root: &Path) -> io::Result<String> {
    let mut entries = tree::walk(root, |_| false)?.into_iter();
    let found = entries.find(|entry| entry.about.is_dir() && is_solution(&entry.path));
    Ok(found.map_or(String::new(), |entry| tree::name(&entry.path).into()))
}

pub fn is_code(path: &Path) -> bool {
    has_extension(path, CODE) && !is_named_as_stand_in(path)
}

pub fn has_extension(path: &Path, extensions: &str) -> bool {
    let own = path.extension().unwrap_or_default().to_string_lossy();
    is_among(extensions, &own.to_ascii_lowercase())
}

/// Under its own name it is no code of the answer's, even if the candidate has changed it.
pub fn is_named_as_stand_in(path: &Path) -> bool {
    tree::name(path).eq_ignore_ascii_case(STAND_IN)
}

/// Whether this is the stand-in as it was sent, under any name, or a script of the checks. A copy
/// that was changed and renamed is the candidate's own, who may have built their server on it.
pub fn is_ours(path: &Path, text: &str, handed_out: &[String]) -> bool {
    let is_stand_in = is_named_as_stand_in(path) || text.starts_with(STAND_INS_OPENING);
    (is_stand_in || path.starts_with("scripts")) && is_handed_out(text, handed_out)
}

pub fn is_handed_out(text: &str, handed_out: &[String]) -> bool {
    handed_out.iter().any(|ours| ours.trim() == text.trim())
}

/// By its first bytes: a script that names its interpreter, or a binary.
pub fn is_program(file: &Path) -> io::Result<bool> {
    let start = tree::first_bytes(file, 4)?;
    Ok(start.starts_with(b"#!") || start == b"\x7fELF")
}

/// Whether the last name of `path` is one that no copy of a hand-in has.
pub fn is_left_out(path: &Path) -> bool {
    of_name(tree::name(path)) <= FileKind::Built
}

/// The whole names that are left out, for a tool that takes a list.
pub fn names_left_out() -> Vec<&'static str> {
    LITTER.split(' ').chain(BUILT.split(' ')).collect()
}

/// Whether it holds a program's real settings, as `.env.local` does and `.env.example` does not.
pub fn is_env_file(path: &str) -> bool {
    let name = tree::name(path.as_ref()).to_lowercase();
    let templates = ["example", "sample", "template", "dist"];
    let is_template = templates.iter().any(|word| has_words(&name, word));
    let is_named_so = name.ends_with(".env") || name.starts_with('.') && has_words(&name, "env");
    (is_named_so || name == ".envrc") && !is_template
}

/// Whether `path` has the words of `phrase` in a row, or their plural. `logs/a.txt` has `log`, and
/// `catalog.txt` does not.
pub fn has_words(path: &str, phrase: &str) -> bool {
    let (own, wanted) = (words(path), words(phrase).concat());
    for start in 0..own.len() {
        let mut run = String::new();
        for word in &own[start..] {
            run += word;
            if run == wanted || run.strip_suffix('s') == Some(&wanted) {
                return true;
            }
        }
    }
    false
}

/// Whether `word` is one of `known`, which spaces part.
pub fn is_among(known: &str, word: &str) -> bool {
    known.split(' ').any(|one| one == word)
}
