//! Node: what `npm start` would do, or the one script.

use super::entry;
use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use serde_json::{Map, Value};

/// A `node_modules` is still there only when the build is tried again after a failed install.
const INSTALL: &str = "{ [ -d node_modules ] || npm install --no-audit --no-fund --fetch-retry-mintimeout=500 --fetch-retry-maxtimeout=2000; }";
const INSTALL_SIGNS: [&str; 5] = ["npm install", "npm ci", "npm i ", "pnpm i", "yarn"];
const NPM_START: &str = "npm start --silent --";

pub fn ways(place: &Place) -> Vec<Way> {
    if let Some(start) = script(place, "start") {
        // npm is slow to start, so it is left out when it would add nothing.
        let needs_npm = script(place, "prestart").is_some() || place.has_any(&["npm_"]);
        let run = if needs_npm { NPM_START } else { &start };
        return vec![Way::new("package.json", Basis::Manifest, run).calling(&start)];
    }
    let packages = packages(place);
    let mut runners = ["tsx", "ts-node"].into_iter();
    let runner = runners.find(|name| packages.contains_key(*name));
    let mut ways = Vec::new();
    for file in entry::points(place.sources("js mjs cjs ts mts")) {
        if !file.path.ends_with("ts") {
            ways.push(entry::script(file, "node"));
        } else if let Some(runner) = runner {
            ways.push(entry::script(file, runner));
        }
    }
    for name in ["serve", "dev"] {
        if ways.is_empty() && script(place, name).is_some() {
            let run = format!("npm run --silent {name} --");
            ways.push(Way::new("package.json", Basis::Guess, &run));
        }
    }
    entry::ranked(ways)
}

pub fn install(place: &Place, _: &str) -> Vec<BuildStep> {
    let mut steps = Vec::new();
    let hook = script(place, "postinstall").or(script(place, "prepare"));
    if hook.is_some() || !packages(place).is_empty() || !package(place)["workspaces"].is_null() {
        steps.push(Work::Install.step(INSTALL));
    }
    if let Some(build) = script(place, "build") {
        // It goes by its own text: npm, which only starts it, is no sign of an install.
        steps.push(Work::Script.step("npm run build").calling(&build));
    }
    steps
}

pub fn script(place: &Place, name: &str) -> Option<String> {
    package(place)["scripts"][name].as_str().map(String::from)
}

/// If a step fills `node_modules`, one that was handed in can be left out.
pub fn is_an_install(step: &BuildStep) -> bool {
    INSTALL_SIGNS.iter().any(|sign| step.text().contains(sign))
}

pub fn least_version(place: &Place) -> Option<String> {
    let pinned = place.text(".nvmrc").or(place.text(".node-version"));
    let engines = &package(place)["engines"];
    engines["node"].as_str().or(pinned).map(String::from)
}

fn package(place: &Place) -> Value {
    serde_json::from_str(place.text("package.json").unwrap_or_default()).unwrap_or_default()
}

fn packages(place: &Place) -> Map<String, Value> {
    let package = package(place);
    let lists = ["dependencies", "devDependencies"].map(|key| package[key].as_object().cloned());
    lists.into_iter().flatten().flatten().collect()
}
