//! Takes names and a reviewer's paths out of what is shown blind or sent away.

use super::{record::Record, standing::Standing};
use crate::result::{Evidence, GradeResult};
use crate::spelling::{composed, folded, replace_word};
use crate::{digest, text};
use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

const UNSHOWN_ERROR: &str =
    "The grader could not do its job. takehome report says why, with names.";

/// The same for every reviewer, on every day.
pub fn alias(name: &str) -> String {
    format!("candidate-{}", &digest::of(composed(name))[..8])
}

/// Leaves no candidate's name and no path of ours in a standing, but for what the reviewer called
/// `by` has written.
pub fn hide_names(standing: &mut Standing, record: &Record, by: &str) {
    // The longer first, so that `ada` leaves nothing of `ada quill`.
    let mut names = Vec::from_iter(record.candidates.keys());
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let mut parts = HashSet::from_iter(names.iter().flat_map(|name| words(name)));
    for attempt in record.attempts(&standing.result.submission) {
        let file_name = Path::new(&attempt.result.source).file_stem();
        parts.extend(words(&file_name.unwrap_or_default().to_string_lossy()));
    }

    hide_in_result(&mut standing.result, record, &parts);
    for (twin, _) in &mut standing.twins {
        *twin = alias(twin);
    }
    let rulings = standing.rulings.values_mut();
    let opinions = rulings.flat_map(|ruling| ruling.opinions.iter_mut().chain(&mut ruling.earlier));
    let theirs = opinions.filter(|opinion| !opinion.is_by(by));
    let texts = theirs.flat_map(|opinion| [&mut opinion.comment, &mut opinion.to_candidate]);
    for text in texts.filter(|text| !text.is_empty()) {
        for name in &names {
            *text = replace_word(text, name, &alias(name));
        }
        *text = without(&parts, text);
    }
}

fn hide_in_result(result: &mut GradeResult, record: &Record, parts: &HashSet<String>) {
    let (name, error) = (result.submission.clone(), result.error.clone());
    for text in result.evidence_mut() {
        // An error may quote any path, such as one inside their archive.
        if Some(&*text) == error.as_ref() {
            *text = UNSHOWN_ERROR.into();
        }
    }
    remove_paths(result, record, &alias(&name));
    for text in result.evidence_mut() {
        for word in std::mem::take(text).split_inclusive(char::is_whitespace) {
            match word.contains('/') {
                true => *text += &without(parts, word),
                false => *text += word,
            }
        }
    }
    match result.caller_mut() {
        Some(caller) if text::holds_name(&name, caller) => *caller = alias(&name),
        Some(caller) => *caller = alias(&record.spelling(caller)),
        None => {}
    }
    (result.submission, result.start, result.commit) = (alias(&name), None, None);
}

/// For what a candidate is sent.
pub fn hide_paths(standing: &mut Standing, record: &Record) {
    remove_paths(&mut standing.result, record, "your submission");
}

/// Those of a name's words that may be a first name or a surname.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::from_iter(folded(name).split(ends_word).map(String::from));
    words.retain(|word| word.chars().count() > 1 && word.contains(char::is_alphabetic));
    // An alias starts with it.
    words.retain(|word| word != "candidate");
    words
}

fn without(parts: &HashSet<String>, text: &str) -> String {
    let mut rest = String::new();
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let is_name = parts.contains(&folded(word));
        rest += if is_name { "[name]" } else { word };
        rest += &piece[word.len()..];
    }
    rest
}

fn ends_word(character: char) -> bool {
    !text::is_in_a_word(character)
}

/// Puts `stand_in` where the evidence names the submission's file, and "…" for our own folders.
fn remove_paths(result: &mut GradeResult, record: &Record, stand_in: &str) {
    let source = PathBuf::from(std::mem::take(&mut result.source));
    let mut folders = vec![record.store.folder.clone(), env::temp_dir()];
    folders.extend(source.parent().map(Path::to_owned));
    folders.extend(env::home_dir().into_iter().chain(env::current_dir()));
    let real = Vec::from_iter(folders.iter().flat_map(|folder| folder.canonicalize()));
    folders.extend(real);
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
    let file_name = source.file_name().unwrap_or_default().to_string_lossy();
    for criterion in result.criteria_mut() {
        criterion.repeat.clear();
        for check in &mut criterion.checks {
            if let Evidence::Blocked(note) = &mut check.evidence {
                *note = replace_word(note, &file_name, stand_in);
            }
        }
    }
}

/// A folder as it is, inside double quotes, and inside a shell's single quotes.
fn spellings(folder: &Path) -> [String; 3] {
    let plain = folder.to_string_lossy().into_owned();
    let in_string = plain.replace('\\', r"\\").replace('"', r#"\""#);
    let in_command = plain.replace('\'', r"'\''");
    [plain, in_string, in_command]
}

/// A traceback can show a home folder, or where the copy lay, on whichever laptop graded it.
fn with_short_paths(text: &str) -> String {
    let shortened = |word: &str| match in_scratch(word).or(in_a_home(word)) {
        Some(inside) => format!("…{inside}"),
        None => word.to_owned(),
    };
    text.split_inclusive(ends_path).map(shortened).collect()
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
    let mut homes = ["/home/", "/Users/"].into_iter();
    let rest = homes.find_map(|homes| path.strip_prefix(homes))?;
    Some(&rest[rest.rfind('/')?..])
}
