//! Go: the one main package, wherever it is.

use super::entry;
use super::place::{Place, SourceFile};
use super::stacks::{Basis, Way};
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
        Way {
            build: Some(format!(
                "go build -buildvcs=false -o .submission {}",
                targets.join(" ")
            )),
            ..Way::new(name, basis, "./.submission".into())
        }
    };
    folders.into_iter().map(way).collect()
}

/// It only fills the caches, so a package that the launcher never builds may fail.
pub fn warm_up(_: &Place, calls: &str) -> Option<&'static str> {
    (calls.contains("go run") || calls.contains("go build"))
        .then_some("{ go build -o /dev/null ./... || go build net/http; }")
}
