//! Takes whatever looks like a credential out of a text that is to be stored. It need not be sure:
//! to hide a harmless string costs a reviewer little.

use super::credentials::{self, has_key_prefix, has_random_part, is_placeholder};
use crate::random::SECRET_PREFIX;
use crate::submission::{Document, file_kind};
use std::collections::{BTreeSet, HashSet};

pub const MASK: &str = "[redacted]";

/// A value is known by its pieces, so that it is still hidden after a long line was cut through it.
const PIECE_BYTES: usize = 12;
/// A shorter value would be found in innocent text of other files.
const MIN_REPEATED_BYTES: usize = 8;
/// These bound the memory. Past them, a value is hidden where it stands, but its repeats are not.
const MAX_VALUES_OF_A_FILE: usize = 100;
const MAX_PIECES: usize = 200_000;

/// It has no `Debug`, so it cannot be printed.
#[derive(Default)]
pub struct Masker {
    pieces: HashSet<Vec<u8>>,
    lengths: BTreeSet<usize>,
}

impl Masker {
    /// From now on the file's credentials are hidden wherever they are repeated.
    pub fn learn(&mut self, file: &Document) {
        let text = crate::text::without_encoded_data(&file.text);
        let values = suspects(&file.path, &text);
        for value in values.into_iter().take(MAX_VALUES_OF_A_FILE) {
            if value.len() >= MIN_REPEATED_BYTES && self.pieces.len() < MAX_PIECES {
                self.add(value);
            }
        }
    }

    /// `path` is that of the file which holds `text`, or empty.
    pub fn mask(&self, path: &str, text: &str) -> String {
        let mut own = Masker::default();
        for value in suspects(path, text) {
            own.add(value);
        }
        let mut is_hidden = vec![false; text.len()];
        self.cover(text, &mut is_hidden);
        own.cover(text, &mut is_hidden);
        let (mut masked, mut was_hidden) = (String::new(), false);
        for (at, character) in text.char_indices() {
            if !is_hidden[at] {
                masked.push(character);
            } else if !was_hidden {
                masked += MASK;
            }
            was_hidden = is_hidden[at];
        }
        masked
    }

    fn add(&mut self, value: &str) {
        let length = value.len().min(PIECE_BYTES);
        self.lengths.insert(length);
        let pieces = value.as_bytes().windows(length);
        self.pieces.extend(pieces.map(Vec::from));
    }

    fn cover(&self, text: &str, is_hidden: &mut [bool]) {
        for &length in &self.lengths {
            for (at, piece) in text.as_bytes().windows(length).enumerate() {
                if self.pieces.contains(piece) {
                    is_hidden[at..at + length].fill(true);
                }
            }
        }
    }
}

/// All that a check would fail or doubt, and more.
fn suspects<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    let is_settings = file_kind::has_words(path, "env") || file_kind::is_env_file(path);
    let is_settings = is_settings && !crate::submission::is_code(path.as_ref());
    let (mut values, mut is_in_private_key) = (Vec::new(), false);
    for line in text.lines() {
        is_in_private_key |= credentials::has_private_key(line);
        if is_in_private_key {
            let runs = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
            values.extend(runs.filter(|run| run.len() >= 16));
            is_in_private_key = !line.contains("-----END");
        }
        values.extend(credentials::random_values(line));
        values.extend(credentials::words(line).filter(|word| may_be_a_key(word)));
        values.extend(passwords_in_urls(line));
        for value in credentials::assigned_values(line) {
            if may_be_a_password(value) || is_settings && credentials::is_real(value) {
                values.push(value);
            }
        }
    }
    // The secrets that we invent for a check are its evidence.
    values.retain(|value| !value.to_lowercase().contains(SECRET_PREFIX));
    values
}

/// In a provider's format, even if it seems invented, or as jumbled as no name in a program is.
fn may_be_a_key(word: &str) -> bool {
    if word.len() < 20 || !has_random_part(word) {
        return false;
    }
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = word.as_bytes().windows(2);
    let changes = pairs.filter(|pair| class(pair[0]) != class(pair[1]));
    let classes = BTreeSet::from_iter(word.bytes().map(class));
    let is_jumbled = word.len() >= 32 && classes.len() == 3 && changes.count() * 9 > word.len() * 4;
    is_jumbled || has_key_prefix(word)
}

/// It has letters and digits, and is no call or lookup in a program.
fn may_be_a_password(value: &str) -> bool {
    let is_mixed = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    let is_literal = value.len() >= 8 && !value.contains(['(', '[']);
    is_mixed && is_literal && (!is_placeholder(value) || has_random_part(value))
}

/// As in `postgres://name:password@host`.
fn passwords_in_urls(line: &str) -> Vec<&str> {
    let mut passwords = Vec::new();
    for rest in line.split("://").skip(1) {
        let authority = rest.split(['/', ' ']).next().unwrap_or_default();
        let (user, _) = authority.rsplit_once('@').unwrap_or_default();
        let (_, password) = user.split_once(':').unwrap_or_default();
        if credentials::is_real(password) {
            passwords.push(password);
        }
    }
    passwords
}
