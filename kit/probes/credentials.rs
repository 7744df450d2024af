//! Credentials in handed-in files. Proof fails a row; a suspicion goes to a person.

use super::{Arguments, Trial, files::AS_HANDED_IN, files::all_was_read};
use crate::outcome::{CheckOutcome, expect, review};
use crate::submission::file_kind::{self, FileKind};
use crate::submission::{Document, MAX_LINES_SHOWN};
use crate::text::{self, joined, mentions};
use std::{collections::BTreeSet, io};

/// A longer line was made by a program, so what stands at one end says nothing of the other.
const MAX_WRITTEN_LINE_BYTES: usize = 2000;

/// How providers begin their keys, and we our tokens.
const KEY_PREFIXES: [&str; 14] = [
    crate::endpoint::tokens::PREFIX,
    "sk-",
    "sk_live_",
    "gsk_",
    "hf_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "dop_v1_",
];
const SECRET_NAMES: [&str; 7] = [
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "authorization",
];
const PLACEHOLDER_SIGNS: &str = "example test fake dummy your xxx change placeholder replace sample demo mock local redacted todo insert here paste none unused needed ollama ... *** < $ {";
/// What a person types for an invented key, and a real one may hold by chance.
const RUNS: [&str; 3] = ["12345", "abcde", "00000"];

#[derive(Debug, PartialEq)]
pub enum Sign {
    Suspicion,
    Proof,
}

pub fn none_in_the_tree(trial: &Trial, _: &Arguments) -> CheckOutcome {
    let hand_in = trial.hand_in();
    none_in(hand_in.texts(|_| true).map(Ok), AS_HANDED_IN)?;
    all_was_read(hand_in.unread(|_| true))
}

/// Its evidence has places, and never values, which may be live keys.
pub fn none_in(files: impl Iterator<Item = io::Result<Document>>, sent: &str) -> CheckOutcome {
    let (mut proofs, mut suspicions) = (BTreeSet::new(), BTreeSet::new());
    for file in files {
        let Document { path, text } = file?;
        // A picture's base64 may spell a provider's prefix by chance.
        for (number, line) in (1..).zip(text::without_encoded_data(&text).lines()) {
            let places = match sign(&path, line) {
                Some(Sign::Proof) => &mut proofs,
                Some(Sign::Suspicion) => &mut suspicions,
                None => continue,
            };
            if places.len() < MAX_LINES_SHOWN {
                places.insert(format!("{path}:{number}"));
            }
        }
    }
    let [proofs, suspicions] = [proofs, suspicions].map(|places| joined(places, ", "));
    let expected = "no credential; a placeholder is fine";
    let received = format!("a credential at {proofs}");
    expect(proofs.is_empty(), sent, expected, &received)?;
    if suspicions.is_empty() {
        return Ok(());
    }
    let note = format!("A key-like string, which may be invented, is at {suspicions}");
    review(&note)
}

/// What one line of the file at `path` shows.
pub fn sign(path: &str, line: &str) -> Option<Sign> {
    let is_key = |word: &str| looks_random(word) && has_key_prefix(word);
    let opens_private_key = line.starts_with("-----BEGIN") && has_private_key(line);
    let is_set = file_kind::is_env_file(path) && sets_a_secret(line);
    if opens_private_key || is_set || words(line).any(is_key) {
        // Tests are where invented keys belong.
        let is_for_tests = matches!(file_kind::of(path), FileKind::Test | FileKind::Fixture);
        if is_for_tests || mentions(line, &RUNS) {
            return Some(Sign::Suspicion);
        }
        return Some(Sign::Proof);
    }
    let is_doubtful = has_private_key(line) || !random_values(line).is_empty();
    is_doubtful.then_some(Sign::Suspicion)
}

pub fn has_key_prefix(word: &str) -> bool {
    KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

fn sets_a_secret(line: &str) -> bool {
    !line.trim_start().starts_with('#') && assigned_values(line).into_iter().any(is_real)
}

pub fn has_private_key(line: &str) -> bool {
    line.contains("-----BEGIN") && line.contains("PRIVATE KEY")
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
}

/// The random strings that stand with a name such as `API_KEY`.
pub fn random_values(line: &str) -> Vec<&str> {
    let mut values = assigned_values(line);
    // A key may also be the default of a variable, which is no assignment.
    if line.len() < MAX_WRITTEN_LINE_BYTES && mentions(line, &SECRET_NAMES) {
        values.extend(line.split(['"', '\'']).skip(1).step_by(2));
    }
    values.retain(|value| looks_random(value));
    values
}

/// What the line gives to names such as `API_KEY`.
pub fn assigned_values(line: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`,;".contains(c);
    let (mut values, mut rest) = (Vec::new(), line);
    while let Some((before, after)) = rest.split_once(['=', ':']) {
        let name = before.trim_end_matches(is_gap).to_lowercase();
        rest = after;
        if SECRET_NAMES.iter().any(|ending| name.ends_with(ending)) {
            rest = rest.trim_start_matches(|c| is_gap(c) || c == '=');
            rest = rest.strip_prefix("Bearer ").unwrap_or(rest);
            let (value, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
            values.push(value);
            rest = after;
        }
    }
    values
}

/// Whether a value is more than a placeholder or a plain number.
pub fn is_real(value: &str) -> bool {
    value.len() >= 6 && value.parse::<u64>().is_err() && !is_placeholder(value)
}

/// A short sign may turn up by chance inside a real key, so there it must stand as a word.
pub fn is_placeholder(value: &str) -> bool {
    let value = value.to_lowercase();
    let stands_out = |sign: &str| value.split(['-', '_']).any(|word| word == sign);
    let is_long = value.len() > 32;
    let is_weak = |sign: &str| is_long && sign.len() < 5 && sign.starts_with(char::is_alphabetic);
    let mut signs = PLACEHOLDER_SIGNS.split(' ');
    signs.any(|sign| stands_out(sign) || (!is_weak(sign) && value.contains(sign)))
}

fn looks_random(value: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || "_-+/=".contains(c);
    value.len() >= 20
        && value.chars().all(is_in_token)
        && has_random_part(value)
        && !is_placeholder(value)
        && !mentions(value, &RUNS)
}

pub fn has_random_part(value: &str) -> bool {
    let mixes = |part: &str| {
        let kinds = [char::is_numeric, char::is_lowercase, char::is_uppercase];
        let kinds = kinds.into_iter().filter(|&kind| part.contains(kind));
        part.len() >= 12 && kinds.count() >= 2 && BTreeSet::from_iter(part.chars()).len() >= 8
    };
    value.split(['-', '_']).any(mixes)
}
