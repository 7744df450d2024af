//! Takes names and a reviewer's paths out of what is shown blind, sent away or forgotten.

use crate::digest;
use crate::result::{Evidence, GradeResult};
use std::env;
use std::path::{Path, PathBuf};

/// The same for every reviewer, on every day.
pub fn alias(name: &str) -> String {
    format!("candidate-{}", &digest::of(name)[..8])
}

/// Puts each name's alias in its place.
pub fn with_aliases<'a>(text: &str, names: impl Iterator<Item = &'a String>) -> String {
    // The longer first, so that `ada` leaves nothing of `ada quill`.
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let mut text = text.to_owned();
    for name in names {
        text = replace_word(&text, name, &alias(name));
    }
    text
}

/// Puts `stand_in` where the evidence names the submission's file, and "…" for our own folders.
pub fn remove_paths(result: &mut GradeResult, round: &Path, stand_in: &str) {
    let source = PathBuf::from(std::mem::take(&mut result.source));
    result.provenance.flags = None;
    let mut folders = vec![round.to_owned(), env::temp_dir()];
    folders.extend(source.parent().map(Path::to_owned));
    folders.extend(env::home_dir().into_iter().chain(env::current_dir()));
    folders.extend(Vec::from_iter(
        folders.iter().flat_map(|folder| folder.canonicalize()),
    ));
    folders.retain(|folder| folder.is_absolute() && folder.parent().is_some());
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.as_os_str().len()));
    for text in result.evidence_mut() {
        *text = replace_word(text, &source.to_string_lossy(), stand_in);
        // `with_short_paths` would cut a folder's name at a space or a quote, and leave its start.
        for spelling in folders.iter().flat_map(|folder| spellings(folder)) {
            if spelling.contains(ends_path) {
                *text = replace_word(text, &spelling, "…");
            }
        }
        *text = with_short_paths(text);
        for folder in &folders {
            *text = replace_word(text, &folder.to_string_lossy(), "…");
        }
    }

    // The grader's own messages may name the file. Elsewhere the word is the candidate's own.
    let mut messages = Vec::from_iter(&mut result.error);
    for criterion in result.gates.iter_mut().chain(&mut result.rows) {
        criterion.repeat.clear();
        for check in &mut criterion.checks {
            if let Evidence::Blocked(note) = &mut check.evidence {
                messages.push(note);
            }
        }
    }
    let file_name = source.file_name().unwrap_or_default().to_string_lossy();
    for message in messages {
        *message = replace_word(message, &file_name, stand_in);
    }
}

/// A folder as it is, inside double quotes, and inside a shell's single quotes.
fn spellings(folder: &Path) -> [String; 3] {
    let plain = folder.to_string_lossy().into_owned();
    let in_string = plain.replace('\\', r"\\").replace('"', r#"\""#);
    let in_command = plain.replace('\'', r"'\''");
    [plain, in_string, in_command]
}

/// Replaces `word` wherever it is not part of a longer one. `Ada Quill` matches `ada-quill`.
pub fn replace_word(text: &str, word: &str, with: &str) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '-';
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.char_indices() {
        if at >= done
            && !text[..at].ends_with(is_in_word)
            && let Some(rest) = after(&text[at..], word)
            && !word.is_empty()
            && !rest.starts_with(is_in_word)
        {
            replaced.extend([&text[done..at], with]);
            done = text.len() - rest.len();
        }
    }
    replaced + &text[done..]
}

/// What follows `word`, if `text` starts with it in any case and with any sign between its parts.
fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let is_gap = |character: char| " -_.".contains(character);
    let mut rest = text.chars();
    for wanted in word.chars() {
        let found = rest.next()?;
        let is_same = found.to_lowercase().eq(wanted.to_lowercase());
        if !(is_same || is_gap(found) && is_gap(wanted)) {
            return None;
        }
    }
    Some(rest.as_str())
}

/// A traceback can show a home folder, or where the copy lay, on whichever laptop graded it.
fn with_short_paths(text: &str) -> String {
    let words = text.split_inclusive(ends_path);
    words
        .map(|word| match in_scratch(word).or_else(|| in_a_home(word)) {
            Some(inside) => format!("…{inside}"),
            None => word.to_owned(),
        })
        .collect()
}

fn ends_path(character: char) -> bool {
    character.is_whitespace() || "\"'(=".contains(character)
}

fn in_scratch(path: &str) -> Option<&str> {
    let (_, rest) = path.split_once("/takehome-")?;
    let inside = rest.trim_start_matches(|character: char| character.is_ascii_hexdigit());
    (rest.len() - inside.len() >= 8).then_some(inside)
}

fn in_a_home(path: &str) -> Option<&str> {
    let rest = path
        .strip_prefix("/home/")
        .or(path.strip_prefix("/Users/"))?;
    Some(&rest[rest.rfind('/')?..])
}
