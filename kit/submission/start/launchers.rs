//! Starts that the candidate wrote down: run.sh, a Procfile, a Makefile, or a lone shell script.

use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use super::{entry, shell};
use crate::text::{quoted, unquoted};
use crate::{process, submission::Document};
use std::path::Path;

/// Make exits 2 whatever a recipe did, so recipes run in a shell that keeps their exit code.
/// It is found through `PATH`, because make would split its path at a space.
const MAKE_RECIPE_SHELL: &str = r#"mkdir -p "$HOME/.local/bin" &&
    printf '%s\n' '#!/bin/sh' 'bash "$@" && exit' 'code=$?; echo $code >"$HOME/.exit-code"; exit $code' \
    >"$HOME/.local/bin/recipe-shell" && chmod +x "$HOME/.local/bin/recipe-shell""#;
const RECIPE_EXIT: &str =
    r#"SHELL=recipe-shell || exit "$(cat "$HOME/.exit-code" 2>/dev/null || echo 127)""#;
/// The reviewer's own Python is never installed into, and `sandbox` puts this one first on `PATH`.
const MAKE_VENV: &str = r#"python3 -m venv --system-site-packages "$HOME/.venv""#;

pub fn ways(place: &Place) -> Vec<Way> {
    let mut ways = Vec::from_iter(place.file("run.sh").map(|file| run_sh(place, file)));
    ways.extend(place.file("Procfile").and_then(procfile));
    ways.extend(place.file("Makefile").and_then(makefile));
    for file in place.sources("sh") {
        if !entry::is_side(&file.path) && entry::basis(file) == Basis::Script {
            let run = script_command(&file.path, &file.text);
            ways.push(Way::new(&file.path, Basis::ShellScript, &run).calling(&commands(file)));
        }
    }
    ways
}

/// The steps that run the candidate's own build, if they have one.
pub fn build_sh(place: &Place) -> Option<Vec<BuildStep>> {
    let script = place.file("build.sh")?;
    let calls = with_named_scripts(place, commands(script));
    let mut steps = Vec::new();
    if script.text.contains("pip") || calls.contains("pip") {
        steps.push(Work::Install.step(MAKE_VENV));
    }
    let command = script_command(&script.path, &script.text);
    steps.push(Work::Script.step(&command).calling(&calls));
    Some(steps)
}

/// Runs a script as its author's machine would, though its interpreter lies elsewhere here.
fn script_command(path: &str, text: &str) -> String {
    let (program, options) = interpreter(text);
    let mut words = vec![match shell::file_name(program) {
        "sh" => sh().into(),
        _ if Path::new(program).exists() => quoted(program),
        name => quoted(name),
    }];
    words.extend(options.into_iter().map(quoted));
    words.push(quoted(&format!("./{path}")));
    words.join(" ")
}

/// What `/bin/sh` is on a Mac, if we have it. It takes bash's options as well as dash's.
pub fn sh() -> &'static str {
    let has_bash = process::bash().is_some();
    if has_bash { "bash -O xpg_echo" } else { "sh" }
}

/// The program that a script's first line names, and its options.
fn interpreter(text: &str) -> (&str, Vec<&str>) {
    let first_line = text.lines().next().unwrap_or_default();
    let named = first_line.strip_prefix("#!").unwrap_or_default();
    let is_env = |word: &&str| shell::file_name(word) == "env" || *word == "-S";
    let mut words = named.split_whitespace().skip_while(is_env);
    (words.next().unwrap_or("sh"), words.collect())
}

/// `text`, and then the commands of each shell script here that it names.
pub fn with_named_scripts(place: &Place, mut text: String) -> String {
    let words = unquoted(&text);
    let names = Vec::from_iter(words.iter().map(|word| shell::file_name(word)));
    for file in place.sources("sh") {
        if names.contains(&file.name()) && !text.contains(&commands(file)) {
            text += &format!("\n{}", commands(file));
        }
    }
    text
}

fn run_sh(place: &Place, file: &Document) -> Way {
    let calls = commands(file);
    // One that names its own folder was written to be run from the root.
    let is_run_from_root = !place.folder.is_empty() && calls.contains(&place.folder);
    let mut path = file.path.clone();
    if is_run_from_root {
        path = format!("{}/{path}", place.folder);
    }
    let mut way = Way::new(&file.path, Basis::RunSh, &script_command(&path, &file.text));
    way.folder = is_run_from_root.then(String::new);
    way.calling(&calls)
}

/// Its `web` process, or else its first.
fn procfile(file: &Document) -> Option<Way> {
    let lines = commands(file);
    let first = || Some(lines.lines().find_map(|line| line.split_once(':'))?.1);
    let command = file.after("web:").or_else(first)?.trim();
    Some(Way::new(&file.path, Basis::Procfile, command).calling(command))
}

/// What the target depends on is made once, in the build, where there is a network.
fn makefile(file: &Document) -> Option<Way> {
    let mut targets = ["run", "start"].into_iter();
    let (target, (needs, recipe)) = targets.find_map(|name| Some((name, rule(file, name)?)))?;
    let mut needs = Vec::from_iter(needs.split_whitespace());
    // With `start: serve`, what it depends on is the start itself.
    needs.retain(|need| !recipe.is_empty() && *need != "|");
    let runs_own_file = recipe.trim_start_matches(['\t', '@']).starts_with("./");
    if needs.is_empty() && runs_own_file && rule(file, "build").is_some() {
        needs.push("build");
    }
    let mut build = vec![Work::Install.step(MAKE_RECIPE_SHELL)];
    let mut run = format!("make -s {target}");
    for need in needs {
        // A name such as $(BINARY) is for make to spell out, so a goal of ours depends on it.
        let goal = format!(".SECONDEXPANSION:\n.made: {}", need.replace('$', "$$"));
        build.push(Work::Script.step(&format!("make --eval {} .made", quoted(&goal))));
        if !need.contains('$') {
            run += &format!(" -o {}", quoted(need));
        }
    }
    let way = Way::new(&file.path, Basis::Recipe, &format!("{run} {RECIPE_EXIT}"));
    Some(way.calling(&recipe).after(build))
}

/// What `target` depends on, and its recipe.
fn rule<'a>(file: &'a Document, target: &str) -> Option<(&'a str, String)> {
    let mut lines = file.text.lines();
    let rest = lines.find_map(|line| line.strip_prefix(target)?.trim_start().strip_prefix(':'))?;
    let recipe = Vec::from_iter(lines.take_while(|line| line.starts_with('\t')));
    let needs = rest.split(['#', ';']).next()?;
    (!needs.starts_with('=')).then(|| (needs, recipe.join("\n")))
}

/// Its lines of shell text. A script for another interpreter has none.
fn commands(file: &Document) -> String {
    if !interpreter(&file.text).0.ends_with("sh") {
        return String::new();
    }
    let mut lines = Vec::from_iter(file.text.lines());
    lines.retain(|line| !line.trim_start().starts_with('#'));
    lines.join("\n")
}
