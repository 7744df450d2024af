//! What a shell script calls, as far as its text shows. Nothing is expanded.

use crate::submission::file_kind::is_among;
use crate::text::{first_word, unquoted};

/// Each of these is followed by a command.
const LEADS: &str = "exec env nohup time if then elif else while until do ! {";
/// Programs that may fetch packages, and the word by which most others are told to.
const INSTALLERS: &str = "install pip pip3 uv poetry pipenv npm npx yarn pnpm bun deno \
    cargo go mvn mvnw gradle gradlew bundle composer dotnet mix make curl wget git";

/// The word with which each command begins. The script's own functions are left out.
pub fn programs(script: &str) -> Vec<String> {
    let script = without_documents(script).replace("\\\n", " ");
    let (mut programs, mut functions) = (Vec::new(), Vec::new());
    let (mut rest, mut is_first) = (script.as_str(), true);
    while let Some(character) = rest.chars().next() {
        let (word, after) = first_word(rest);
        if character == '#' {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if "<>".contains(character) {
            (rest, is_first) = (rest.trim_start_matches(['<', '>', '&']), false);
        } else if after.len() == rest.len() {
            is_first |= "\n;&|".contains(character);
            rest = &rest[1..];
        } else if word == "function" {
            let (name, body) = first_word(after.trim_start());
            functions.push(name);
            rest = body;
        } else if after.trim_start_matches(' ').starts_with('(') {
            // A function is defined here, or else a list or a sum begins.
            functions.push(word);
            (rest, is_first) = (after, false);
        } else {
            let is_case = after.starts_with([')', '|']);
            let is_lead = is_among(LEADS, &word) || word.starts_with('-') || word.contains('=');
            if is_first && !is_case && !is_lead {
                programs.push(word);
                is_first = false;
            }
            rest = after;
        }
    }
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+".contains(c);
    programs.retain(|word| !word.is_empty() && word.chars().all(is_plain));
    programs.retain(|word| !functions.contains(word));
    programs
}

/// Whether it calls one of the programs in `names`, wherever that lies.
pub fn calls(script: &str, names: &str) -> bool {
    let programs = programs(script);
    programs.iter().any(|path| is_among(names, file_name(path)))
}

/// The words by which it may fetch something, wherever they stand, as in `python3 -m pip`.
pub fn installers(script: &str) -> Vec<&'static str> {
    let words = Vec::from_iter(script.lines().flat_map(unquoted));
    let is_named = |name: &&str| words.iter().any(|word| file_name(word) == *name);
    INSTALLERS.split(' ').filter(is_named).collect()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A here-document is a program's input, and its lines are no commands.
fn without_documents(script: &str) -> String {
    let (mut kept, mut lines) = (Vec::new(), script.lines());
    while let Some(line) = lines.next() {
        kept.push(line);
        let opened = line.split_once("<<").unwrap_or_default().1;
        let (end, _) = first_word(opened.trim_start_matches(['-', ' ']));
        if !end.is_empty() {
            lines.find(|line| line.trim() == end);
        }
    }
    kept.join("\n")
}
