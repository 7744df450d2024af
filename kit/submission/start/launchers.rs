//! Starts that the candidate wrote down: run.sh, a Procfile, a Makefile, or a lone shell script.

use super::entry;
use super::place::{Place, SourceFile};
use super::stacks::{Basis, Way};
use crate::process::system_path;
use crate::text::quoted;
use std::{env, path::Path};

/// What `/bin/sh` is on a Mac. It takes all that dash takes, and bash's own options too.
const MAC_SH: &str = "bash -O xpg_echo";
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
    let first_line = text.lines().next().unwrap_or_default();
    let mut named = first_line
        .strip_prefix("#!")
        .unwrap_or("/bin/sh")
        .split_whitespace();
    let program = named.next().unwrap_or("/bin/sh");
    let options = Vec::from_iter(named);
    let has_bash = env::split_paths(&system_path()).any(|folder| folder.join("bash").is_file());
    let mut words = match (program.rsplit('/').next().unwrap_or_default(), &options[..]) {
        ("env", ["sh"]) if has_bash => vec![MAC_SH.into()],
        ("sh", _) if has_bash => [MAC_SH.into()]
            .into_iter()
            .chain(options.into_iter().map(quoted))
            .collect(),
        _ if Path::new(program).exists() => Vec::new(),
        (name, _) => [name].into_iter().chain(options).map(quoted).collect(),
    };
    words.push(quoted(&format!("./{path}")));
    words.join(" ")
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
    let mut build = vec![MAKE_RECIPE_SHELL.to_owned()];
    let mut run = format!("make -s {target}");
    for need in needs {
        // A name such as $(BINARY) is for make to spell out, so a goal of ours depends on it.
        let goal = format!(".SECONDEXPANSION:\n.made: {}", need.replace('$', "$$"));
        build.push(format!("make --eval {} .made", quoted(&goal)));
        if !need.contains('$') {
            run += &format!(" -o {}", quoted(need));
        }
    }
    Some(Way {
        build: Some(build.join(" && ")),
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

fn commands(file: &SourceFile) -> String {
    let lines = file
        .text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    Vec::from_iter(lines).join("\n")
}
