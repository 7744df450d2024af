//! Which of several source files is the one to start.

use super::place::{Place, SourceFile, is_code, is_solution};
use super::way::{Basis, Way};
use crate::submission::file_kind::{self, FileKind};
use crate::text::{mentions, quoted};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Among several, the one that is meant to be started.
const MAIN_NAMES: [&str; 6] = ["main", "__main__", "server", "app", "index", "cli"];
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
pub fn points(mut files: Vec<&SourceFile>) -> Vec<&SourceFile> {
    files.retain(|file| !is_side(&file.path) || file.stem() == "__init__");
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    for file in &files {
        let imports = file
            .text
            .lines()
            .filter(|line| mentions(line, &IMPORT_SIGNS) && !mentions(line, &STANDARD_MODULES));
        for word in imports.flat_map(words) {
            users.entry(word).or_default().push(&file.path);
        }
    }
    let is_used = |file: &SourceFile| {
        // An index is used by its folder's name.
        let folder = file
            .folder()
            .rsplit('/')
            .next()
            .filter(|_| file.stem() == "index");
        let names = [file.stem()].into_iter().chain(folder);
        names
            .flat_map(|name| users.get(name))
            .flatten()
            .any(|user| *user != file.path)
    };
    files.retain(|file| file.stem() != "__init__");
    let mut points = files.clone();
    points
        .retain(|file| !is_used(file) || MAIN_GUARDS.iter().any(|guard| file.text.contains(guard)));
    if points.is_empty() { files } else { points }
}

/// A script beside its place's other files, or in `src`, is what the prompt promises to start.
pub fn basis(file: &SourceFile) -> Basis {
    if ["", "src"].contains(&file.folder()) {
        Basis::Script
    } else {
        Basis::Guess
    }
}

/// Whether the prompt promises this start. Of a script among others, that takes signs that it is the main one.
pub fn is_promised(place: &Place, way: &Way) -> bool {
    if way.basis != Basis::Script {
        return way.basis < Basis::Script;
    }
    let mut others = place
        .files
        .iter()
        .filter(|file| file.path != way.name && !file.path.ends_with(".sh"));
    let is_alone = !others.any(|file| is_code(file.path.as_ref()) && !is_side(&file.path));
    let text = place.text(&way.name).unwrap_or_default();
    let starts_itself = way.serves || MAIN_GUARDS.iter().any(|guard| text.contains(guard));
    is_alone || has_main_name(way) && starts_itself
}

fn has_main_name(way: &Way) -> bool {
    let stem = Path::new(&way.name).file_stem().unwrap_or_default();
    MAIN_NAMES
        .iter()
        .any(|name| stem.eq_ignore_ascii_case(name))
}

/// Whether a script here may be no more than a client, for code in a solution's folder or in another language.
pub fn has_rival(place: &Place) -> bool {
    let is_in_solution =
        |file: &SourceFile| file.path.split('/').any(|part| is_solution(part.as_ref()));
    place.files.iter().any(is_in_solution) || mixes_languages(place)
}

fn mixes_languages(place: &Place) -> bool {
    let own = place.files.iter().filter(|file| {
        is_code(file.path.as_ref()) && basis(file) == Basis::Script && !is_side(&file.path)
    });
    let extensions = own.filter_map(|file| Some(file.path.rsplit_once('.')?.1));
    let languages = extensions.filter_map(|extension| match extension {
        "sh" | "bash" | "ps1" => None,
        "mjs" | "cjs" => Some("js"),
        other => Some(other),
    });
    HashSet::<&str>::from_iter(languages).len() > 1
}

pub fn script(file: &SourceFile, interpreter: &str) -> Way {
    let run = format!("{interpreter} {}", quoted(&format!("./{}", file.path)));
    Way {
        serves: SERVER_SIGNS.iter().any(|sign| file.text.contains(sign)),
        ..Way::new(&file.path, basis(file), run)
    }
}

pub fn scripts(place: &Place, extension: &str, interpreter: &str) -> Vec<Way> {
    ranked(
        points(place.sources(&[extension]))
            .into_iter()
            .map(|file| script(file, interpreter))
            .collect(),
    )
}

/// One script of several is a guess, wherever the others lie.
pub fn ranked(mut ways: Vec<Way>) -> Vec<Way> {
    if ways.len() > 1 {
        ways.iter_mut().for_each(|way| way.basis = Basis::Guess);
    }
    ways
}

/// What is left of equally founded ways when names, signs of a server and depth have had their
/// say, and whether they had any.
pub fn likeliest(mut ways: Vec<Way>) -> (Vec<Way>, bool) {
    let count = ways.len();
    let rank = |way: &Way| {
        let folders = way.name.split('/').filter(|part| *part != "src");
        (!has_main_name(way), !way.serves, folders.count())
    };
    let best = ways.iter().map(rank).min();
    ways.retain(|way| Some(rank(way)) == best);
    let has_chosen = ways.len() < count;
    (ways, has_chosen)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        .filter(|word| !word.is_empty())
}
