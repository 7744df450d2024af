//! Rust: the binary that `cargo run` would start, and what Cargo reports of a build.

use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use crate::text::quoted;
use serde_json::Value;

/// Unlike `cargo fetch`, this fetches only the crates that this machine needs.
const FETCH: &str = "cargo tree --quiet >/dev/null";
/// Cargo hands the binary that it would run to a runner, and ours only prints its path.
const BUILD: &str =
    r#"cargo run --quiet --message-format=json --config 'target."cfg(all())".runner="echo"'"#;
pub const METADATA: &str = "cargo metadata --no-deps --format-version 1";

pub fn ways(place: &Place) -> Vec<Way> {
    Vec::from_iter(place.file("Cargo.toml").map(|file| Way {
        name: file.path.clone(),
        basis: Basis::Manifest,
        build: vec![Work::Install.step(FETCH), Work::Cargo.step(BUILD)],
        ..Way::default()
    }))
}

pub fn warm_up(calls: &str) -> Vec<BuildStep> {
    if !calls.contains("cargo run") && !calls.contains("cargo build") {
        return Vec::new();
    }
    let mut build = String::from("cargo build --quiet --message-format=json");
    if calls.contains("--release") {
        build += " --release";
    }
    vec![Work::Install.step(FETCH), Work::Cargo.step(&build)]
}

/// The compiler's errors, from what a build `printed`, and whether one points into the candidate's
/// own source. A missing linker or library, or too old a Rust, gives none that does.
pub fn errors(printed: &str) -> (String, bool) {
    let (mut errors, mut is_own) = (String::new(), false);
    for line in printed.lines() {
        let report: Value = serde_json::from_str(line).unwrap_or_default();
        let message = &report["message"];
        if message["level"] == "error" {
            let package = report["package_id"].as_str().unwrap_or_default();
            is_own |= package.contains("path+file:") && message["spans"][0].is_object();
            errors += message["rendered"].as_str().unwrap_or_default();
        }
    }
    (errors, is_own)
}

/// The binaries among which `cargo run` has to choose, from what `METADATA` printed.
pub fn binaries(printed: &str) -> Vec<Way> {
    let metadata: Value = serde_json::from_str(printed).unwrap_or_default();
    let mut ways = Vec::new();
    for package in metadata["packages"].as_array().into_iter().flatten() {
        if package["default_run"].is_string() {
            return Vec::new();
        }
        for target in package["targets"].as_array().into_iter().flatten() {
            if let Some(name) = target["name"].as_str()
                && target["kind"][0] == "bin"
            {
                let run = format!("cargo run --quiet --bin {} --", quoted(name));
                ways.push(Way::new(name, Basis::Manifest, &run));
            }
        }
    }
    ways
}
