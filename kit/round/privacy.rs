//! Takes names and a reviewer's paths out of what is shown blind, sent away or forgotten.

use crate::digest;
use crate::result::{Evidence, GradeResult};
use std::env;
use std::path::{Path, PathBuf};

/// The same for every reviewer, on every day.
pub fn alias(name: &str) -> String {
    format!("candidate-{}", &digest::of(name)[..8])
}

/// Puts `stand_in` where the evidence names the submission's file, and "…" for our own folders.
pub fn remove_paths(result: &mut GradeResult, round: &Path, stand_in: &str) {
    let source = PathBuf::from(std::mem::take(&mut result.source));
    let mut folders = vec![round.to_owned(), env::temp_dir()];
    folders.extend(source.parent().map(Path::to_owned));
    folders.extend(env::home_dir().into_iter().chain(env::current_dir()));
    folders.extend(Vec::from_iter(
        folders.iter().flat_map(|folder| folder.canonicalize()),
    ));
    folders.retain(|folder| folder.is_absolute() && folder.parent().is_some());
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.as_os_str().len()));
    for text in result.evidence_mut() {
        *text = without_scratch_folders(text);
        *text = replace_word(text, &source.to_string_lossy(), stand_in);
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

/// Replaces `word`, in any ASCII case, wherever it is not part of a longer one.
pub fn replace_word(text: &str, word: &str, with: &str) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '-';
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text
        .to_ascii_lowercase()
        .match_indices(&word.to_ascii_lowercase())
    {
        let end = at + word.len();
        if end > at && !text[..at].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
            replaced.extend([&text[done..at], with]);
            done = end;
        }
    }
    replaced + &text[done..]
}

/// With no sandbox, a traceback shows where the copy lay, on whichever laptop graded it.
fn without_scratch_folders(text: &str) -> String {
    let is_gap = |character: char| character.is_whitespace() || "\"'(=".contains(character);
    let shorten = |word: &str| {
        let (_, rest) = word.split_once("/takehome-")?;
        let inside = rest.trim_start_matches(|character: char| character.is_ascii_hexdigit());
        (rest.len() - inside.len() >= 8).then(|| format!("…{inside}"))
    };
    let words = text.split_inclusive(is_gap);
    words
        .map(|word| shorten(word).unwrap_or(word.to_owned()))
        .collect()
}
