//! Starts that the candidate wrote down: run.sh, a Procfile, a Makefile, or a lone shell script.

use super::place::{Place, SourceFile};
use super::way::{Basis, BuildStep, Way, Work};
use super::{entry, shell};
use crate::process::system_path;
use crate::text::{quoted, unquoted};
use std::{env, path::Path};

/// Make exits 2 whatever a recipe did, so recipes run in a shell that keeps their exit code.
/// It is found through `PATH`, because make would split its path at a space.
const MAKE_RECIPE_SHELL: &str = r#"mkdir -p "$HOME/.local/bin" && printf '%s\n' '#!/bin/sh' 'bash "$@" && exit' 'code=$?; echo $code >"$HOME/.exit-code"; exit $code' >"$HOME/.local/bin/recipe-shell" && chmod +x "$HOME/.local/bin/recipe-shell""#;
const RECIPE_EXIT: &str =
    r#"SHELL=recipe-shell || exit "$(cat "$HOME/.exit-code" 2>/dev/null || echo 127)""#;

pub fn ways(place: &Place) -> Vec<Way> {
    let mut ways = Vec::from_iter(place.file("run.sh").map(|file| run_sh(place, file)));
    ways.extend(place.file("Procfile").and_then(procfile));
    ways.extend(place.file("Makefile").and_then(makefile));
    for file in place.sources(&["sh"]) {
        if !entry::is_side(&file.path) && entry::basis(file) == Basis::Script {
            let run = script_command(&file.path, &file.text);
            ways.push(Way::launched(
                &file.path,
                Basis::ShellScript,
                &run,
                &commands(file),
            ));
        }
    }
    ways
}

/// Runs a script as its author's machine would, though its first line names a program that lies elsewhere here.
pub fn script_command(path: &str, text: &str) -> String {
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

/// What `/bin/sh` is on a Mac, if we have it. It takes all that dash takes, and bash's own options too.
pub fn sh() -> &'static str {
    let has_bash = env::split_paths(&system_path()).any(|folder| folder.join("bash").is_file());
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
    for file in place.sources(&["sh"]) {
        let is_named = words
            .iter()
            .any(|word| shell::file_name(word) == file.name());
        if is_named && !text.contains(&commands(file)) {
            text += &format!("\n{}", commands(file));
        }
    }
    text
}

fn run_sh(place: &Place, file: &SourceFile) -> Way {
    let calls = commands(file);
    // One that names its own folder was written to be run from the root.
    let is_run_from_root = !place.folder.is_empty() && calls.contains(&place.folder);
    let folder = Path::new(if is_run_from_root {
        place.folder.as_str()
    } else {
        ""
    });
    let run = script_command(&folder.join(&file.path).to_string_lossy(), &file.text);
    Way {
        is_run_from_root,
        ..Way::launched(&file.path, Basis::RunSh, &run, &calls)
    }
}

/// Its `web` process, or else its first.
fn procfile(file: &SourceFile) -> Option<Way> {
    let lines = commands(file);
    let first = || Some(lines.lines().find_map(|line| line.split_once(':'))?.1);
    let command = file.after("web:").or_else(first)?.trim();
    Some(Way::launched(&file.path, Basis::Procfile, command, command))
}

/// What the target depends on is made once, in the build, where there is a network.
fn makefile(file: &SourceFile) -> Option<Way> {
    let (target, (needs, recipe)) = ["run", "start"]
        .into_iter()
        .find_map(|name| Some((name, rule(file, name)?)))?;
    // With `start: serve`, what it depends on is the start itself.
    let mut needs = Vec::from_iter(
        needs
            .split_whitespace()
            .filter(|need| !recipe.is_empty() && *need != "|"),
    );
    if needs.is_empty()
        && rule(file, "build").is_some()
        && recipe.trim_start_matches(['\t', '@']).starts_with("./")
    {
        needs.push("build");
    }
    let mut build = vec![BuildStep::new(Work::Install, MAKE_RECIPE_SHELL)];
    let mut run = format!("make -s {target}");
    for need in needs {
        // A name such as $(BINARY) is for make to spell out, so a goal of ours depends on it.
        let goal = format!(".SECONDEXPANSION:\n.made: {}", need.replace('$', "$$"));
        let command = format!("make --eval {} .made", quoted(&goal));
        build.push(BuildStep::new(Work::Script, &command));
        if !need.contains('$') {
            run += &format!(" -o {}", quoted(need));
        }
    }
    Some(Way {
        build,
        ..Way::launched(
            &file.path,
            Basis::Recipe,
            &format!("{run} {RECIPE_EXIT}"),
            &recipe,
        )
    })
}

/// What `target` depends on, and its recipe.
fn rule<'a>(file: &'a SourceFile, target: &str) -> Option<(&'a str, String)> {
    let mut lines = file.text.lines();
    let rest = lines.find_map(|line| line.strip_prefix(target)?.trim_start().strip_prefix(':'))?;
    let recipe = Vec::from_iter(lines.take_while(|line| line.starts_with('\t')));
    let needs = rest.split(['#', ';']).next()?;
    (!needs.starts_with('=')).then(|| (needs, recipe.join("\n")))
}

/// Its lines of shell text. A script for another interpreter has none.
pub fn commands(file: &SourceFile) -> String {
    if !interpreter(&file.text).0.ends_with("sh") {
        return String::new();
    }
    let lines = file
        .text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    Vec::from_iter(lines).join("\n")
}
