//! Which of several source files is the one to start.

use super::place::Place;
use super::way::{Basis, Way};
use crate::submission::file_kind::{self, FileKind, is_among, is_code, is_solution};
use crate::{submission::Document, submission::keep_best, text::mentions};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Among several, the one that is meant to be started.
const MAIN_NAMES: &str = "main __main__ server app index cli";
/// In a line by which a file uses another.
const IMPORT_SIGNS: [&str; 4] = ["import", "require", "from ", "include"];
/// Their names hold words, such as "server", that people also call their own files.
const STANDARD_MODULES: [&str; 3] = ["http.server", "urllib", "node:"];
/// In a file that can be started, even if another uses it.
const MAIN_GUARDS: [&str; 4] = [
    "__main__",
    "require.main",
    "import.meta.main",
    "__FILE__ ==",
];
/// In a script that listens on a port, and not in one that only calls it.
const SERVER_SIGNS: [&str; 7] = [
    "serve_forever",
    "listen(",
    "Listen",
    "serve(",
    "Server",
    "app.run(",
    "run_app(",
];

/// Whether a path is that of a test, a mock or a tool's settings.
pub fn is_side(path: &str) -> bool {
    let side_kinds = [FileKind::Test, FileKind::Fixture, FileKind::Support];
    path.starts_with('.') || side_kinds.contains(&file_kind::of(path))
}

/// The files that could be started: those that no other uses, and those that have a main guard.
pub fn points(mut files: Vec<&Document>) -> Vec<&Document> {
    files.retain(|file| !is_side(&file.path) || file.stem() == "__init__");
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    for file in &files {
        for line in file.text.lines() {
            if mentions(line, &IMPORT_SIGNS) && !mentions(line, &STANDARD_MODULES) {
                words(line).for_each(|word| users.entry(word).or_default().push(&file.path));
            }
        }
    }
    let is_helper = |file: &&Document| {
        let mut names = vec![file.stem()];
        if file.stem() == "index" {
            // An index is used by its folder's name.
            names.extend(file.folder().rsplit('/').next());
        }
        let mut users = names.iter().flat_map(|name| users.get(name)).flatten();
        users.any(|user| *user != file.path) && !file.has_any(&MAIN_GUARDS)
    };
    files.retain(|file| file.stem() != "__init__");
    keep_best(&mut files, is_helper);
    files
}

/// A script beside its place's other files, or in `src`, is what the prompt promises to start.
pub fn basis(file: &Document) -> Basis {
    match file.folder() {
        "" | "src" => Basis::Script,
        _ => Basis::Guess,
    }
}

/// Whether the prompt promises this start. A script among others must show that it is the main one.
pub fn is_promised(place: &Place, way: &Way) -> bool {
    if way.basis != Basis::Script {
        return way.basis < Basis::Script;
    }
    let is_alone = own_code(place).all(|file| file.path == way.name || file.path.ends_with(".sh"));
    let script = place.file(&way.name);
    let starts_itself = way.serves || script.is_some_and(|file| file.has_any(&MAIN_GUARDS));
    is_alone || has_main_name(way) && starts_itself
}

fn own_code(place: &Place) -> impl Iterator<Item = &Document> {
    let files = place.files.iter();
    files.filter(|file| is_code(file.path.as_ref()) && !is_side(&file.path))
}

fn has_main_name(way: &Way) -> bool {
    let stem = Path::new(&way.name).file_stem().unwrap_or_default();
    is_among(MAIN_NAMES, &stem.to_string_lossy().to_ascii_lowercase())
}

/// Whether a script here may be only a client of code in a solution's folder or another language.
pub fn has_rival(place: &Place) -> bool {
    let mut languages = HashSet::new();
    for file in own_code(place).filter(|file| basis(file) == Basis::Script) {
        match file.path.rsplit('.').next().unwrap_or_default() {
            "sh" | "bash" | "ps1" => continue,
            "mjs" | "cjs" => languages.insert("js"),
            other => languages.insert(other),
        };
    }
    let mut parts = place.files.iter().flat_map(|file| file.path.split('/'));
    languages.len() > 1 || parts.any(|part| is_solution(part.as_ref()))
}

pub fn script(file: &Document, interpreter: &str) -> Way {
    let run = format!("{interpreter} {}", Document::arguments(&[file]));
    Way {
        serves: file.has_any(&SERVER_SIGNS),
        ..Way::new(&file.path, basis(file), &run)
    }
}

/// One script of several is a guess, wherever the others lie.
pub fn ranked(mut ways: Vec<Way>) -> Vec<Way> {
    if ways.len() > 1 {
        ways.iter_mut().for_each(|way| way.basis = Basis::Guess);
    }
    ways
}

/// Among equally founded ways, the name has its say, then the signs of a server, and then depth.
pub fn unlikeliness(way: &Way) -> (bool, bool, usize) {
    let folders = way.name.split('/').filter(|part| *part != "src");
    (!has_main_name(way), !way.serves, folders.count())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        .filter(|word| !word.is_empty())
}
