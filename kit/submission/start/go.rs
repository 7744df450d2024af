//! Go: the one main package, wherever it is.

use super::entry;
use super::place::{Place, SourceFile};
use super::way::{Basis, BuildStep, Way, Work};
use crate::text::quoted;

pub fn ways(place: &Place) -> Vec<Way> {
    let is_main = |file: &&SourceFile| {
        let is_ignored = file.after("//go:build ignore").is_some();
        file.after("package main").is_some() && !is_ignored && !file.path.ends_with("_test.go")
    };
    let files = Vec::from_iter(place.sources(&["go"]).into_iter().filter(is_main));
    let mut folders = Vec::from_iter(files.iter().map(|file| file.folder()));
    folders.sort();
    folders.dedup();
    if !folders.iter().all(|folder| entry::is_side(folder)) {
        folders.retain(|folder| !entry::is_side(folder));
    }
    let way = |folder: &str| {
        let (basis, targets) = match place.file("go.mod") {
            Some(_) => (Basis::Manifest, vec![folder]),
            // Outside a module, a package is built from its files.
            None => {
                let own = files.iter().filter(|file| file.folder() == folder);
                (Basis::Guess, own.map(|file| file.path.as_str()).collect())
            }
        };
        let targets = Vec::from_iter(targets.iter().map(|path| quoted(&format!("./{path}"))));
        let name = if folder.is_empty() { "main.go" } else { folder };
        let targets = targets.join(" ");
        // Listing what it imports fetches just that, and nothing if it is in `vendor`.
        let fetch = format!("go list -buildvcs=false -deps {targets} >/dev/null");
        let compile = format!("go build -buildvcs=false -o .submission {targets}");
        Way {
            build: vec![
                BuildStep::new(Work::Install, &fetch),
                BuildStep::new(Work::Compile, &compile),
            ],
            ..Way::new(name, basis, "./.submission".into())
        }
    };
    folders.into_iter().map(way).collect()
}

/// It only fills the caches, so a package that the launcher never builds may fail to compile.
pub fn warm_up(place: &Place, calls: &str) -> Vec<BuildStep> {
    if !calls.contains("go run") && !calls.contains("go build") {
        return Vec::new();
    }
    let mut commands = vec!["go build -o /dev/null ./... || go build net/http"];
    if place.file("go.mod").is_some() {
        commands.insert(0, "[ -d vendor ] || go mod download");
    }
    let step = |command| BuildStep::new(Work::Install, command);
    commands.into_iter().map(step).collect()
}
