//! Go: the one main package, wherever it is.

use super::entry;
use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use crate::{submission::Document, submission::keep_best, text::quoted};

/// It only fills the caches, so a package that the launcher never builds may fail to compile.
const WARM_UP: &str = "go build -o /dev/null ./... || go build net/http";

pub fn ways(place: &Place) -> Vec<Way> {
    let mut mains = place.sources("go");
    mains.retain(|file| file.after("package main").is_some() && !file.path.ends_with("_test.go"));
    mains.retain(|file| file.after("//go:build ignore").is_none());
    keep_best(&mut mains, |file| entry::is_side(file.folder()));
    mains.sort_by_key(|file| file.folder());
    let packages = mains.chunk_by(|one, next| one.folder() == next.folder());
    packages.map(|files| way(place, files)).collect()
}

/// Outside a module, a package is built from its `files`.
fn way(place: &Place, files: &[&Document]) -> Way {
    let folder = files[0].folder();
    let (basis, targets) = match place.file("go.mod") {
        Some(_) => (Basis::Manifest, quoted(&format!("./{folder}"))),
        None => (Basis::Guess, Document::arguments(files)),
    };
    // Listing what it imports fetches just that, and nothing if it is in `vendor`.
    let fetch = format!("go list -buildvcs=false -deps {targets} >/dev/null");
    let compile = format!("go build -buildvcs=false -o .submission {targets}");
    let build = vec![Work::Install.step(&fetch), Work::Compile.step(&compile)];
    let name = if folder.is_empty() { "main.go" } else { folder };
    Way::new(name, basis, "./.submission").after(build)
}

pub fn warm_up(place: &Place, calls: &str) -> Vec<BuildStep> {
    let mut steps = Vec::new();
    if calls.contains("go run") || calls.contains("go build") {
        if place.file("go.mod").is_some() {
            steps.push(Work::Install.step("[ -d vendor ] || go mod download"));
        }
        steps.push(Work::Install.step(WARM_UP));
    }
    steps
}
