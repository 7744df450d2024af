//! Node: what `npm start` would do, or the one script.

use super::entry;
use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use serde_json::Value;

/// A `node_modules` is still there only when the build is tried again after a failed install.
const INSTALL: &str = "{ [ -d node_modules ] || npm install --no-audit --no-fund --fetch-retry-mintimeout=500 --fetch-retry-maxtimeout=2000; }";
const INSTALL_SIGNS: [&str; 5] = ["npm install", "npm ci", "npm i ", "pnpm i", "yarn"];
const TYPESCRIPT_RUNNERS: [&str; 2] = ["tsx", "ts-node"];

pub fn ways(place: &Place) -> Vec<Way> {
    let package = package(place);
    let scripts = &package["scripts"];
    if let Some(start) = scripts["start"].as_str() {
        // npm takes longer to start than most programs do, so it is left out when it would add nothing.
        let uses_npm = |text: &str| text.contains("npm_");
        let needs_npm = scripts["prestart"].is_string()
            || uses_npm(start)
            || place.files.iter().any(|file| uses_npm(&file.text));
        let run = if needs_npm {
            "npm start --silent --"
        } else {
            start
        };
        return vec![Way::launched("package.json", Basis::Manifest, run, start)];
    }
    let runner = TYPESCRIPT_RUNNERS
        .into_iter()
        .find(|name| packages(&package).contains(name));
    let mut ways = Vec::new();
    for file in entry::points(place.sources(&["js", "mjs", "cjs", "ts", "mts"])) {
        let interpreter = if file.path.ends_with("ts") {
            runner
        } else {
            Some("node")
        };
        ways.extend(interpreter.map(|interpreter| entry::script(file, interpreter)));
    }
    if ways.is_empty() {
        let name = ["serve", "dev"]
            .into_iter()
            .find(|name| scripts[name].is_string());
        let run = name.map(|name| format!("npm run --silent {name} --"));
        ways.extend(run.map(|run| Way::new("package.json", Basis::Guess, run)));
    }
    entry::ranked(ways)
}

pub fn install(place: &Place, _: &str) -> Vec<BuildStep> {
    let package = package(place);
    let mut steps = Vec::new();
    let has_hook = ["postinstall", "prepare"]
        .iter()
        .any(|name| package["scripts"][name].is_string());
    if has_hook || !packages(&package).is_empty() || !package["workspaces"].is_null() {
        steps.push(BuildStep::new(Work::Install, INSTALL));
    }
    if let Some(build) = script(place, "build") {
        // It goes by its own text: npm, which only starts it, is no sign of an install.
        steps.push(BuildStep::script("npm run build", &build));
    }
    steps
}

pub fn script(place: &Place, name: &str) -> Option<String> {
    package(place)["scripts"][name].as_str().map(String::from)
}

pub fn is_installed_by(build: &str) -> bool {
    INSTALL_SIGNS.iter().any(|sign| build.contains(sign))
}

pub fn least_version(place: &Place) -> Option<String> {
    let package = package(place);
    let pinned = || place.text(".nvmrc").or(place.text(".node-version"));
    package["engines"]["node"]
        .as_str()
        .or_else(pinned)
        .map(String::from)
}

fn package(place: &Place) -> Value {
    serde_json::from_str(place.text("package.json").unwrap_or_default()).unwrap_or_default()
}

fn packages(package: &Value) -> Vec<&str> {
    let lists = ["dependencies", "devDependencies"].map(|key| package[key].as_object());
    lists
        .into_iter()
        .flatten()
        .flat_map(|list| list.keys().map(String::as_str))
        .collect()
}
