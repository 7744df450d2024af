//! When two spellings are one name. A Mac saves `ë` as `e` and then an accent, and a keyboard
//! types it as one letter.

use crate::text::{is_accent, is_in_a_word};

/// Each accent, the small letters that take it, and what each becomes. They are those of Europe's
/// Latin alphabets, Turkish, Vietnamese, Yoruba, modern Greek and the Slavic Cyrillic ones.
const ACCENTS: [(char, &str, &str); 17] = [
    ('\u{300}', "aeiouâăêôơưyеи", "àèìòùầằềồờừỳѐѝ"),
    (
        '\u{301}',
        "aeiouyclnrszâăêôơưϊαεηιϋουωгк",
        "áéíóúýćĺńŕśźấắếốớứΐάέήίΰόύώѓќ",
    ),
    ('\u{302}', "aeioucghjswyạẹọ", "âêîôûĉĝĥĵŝŵŷậệộ"),
    ('\u{303}', "anoiuâăeêôơưy", "ãñõĩũẫẵẽễỗỡữỹ"),
    ('\u{304}', "aeiou", "āēīōū"),
    ('\u{306}', "aegiouạиу", "ăĕğĭŏŭặйў"),
    ('\u{307}', "cegIz", "ċėġİż"),
    ('\u{308}', "aeiouyιυеі", "äëïöüÿϊϋёї"),
    ('\u{309}', "aâăeêioôơuưy", "ảẩẳẻểỉỏổởủửỷ"),
    ('\u{30a}', "au", "åů"),
    ('\u{30b}', "ou", "őű"),
    ('\u{30c}', "cdelnrstzaiou", "čďěľňřšťžǎǐǒǔ"),
    ('\u{31b}', "ou", "ơư"),
    ('\u{323}', "saeioơuưy", "ṣạẹịọợụựỵ"),
    ('\u{326}', "st", "șț"),
    ('\u{327}', "cgklnrst", "çģķļņŗşţ"),
    ('\u{328}', "aeiu", "ąęįų"),
];

/// With each accent in `ACCENTS` joined to its letter.
pub fn composed(text: &str) -> String {
    let mut letters = Vec::new();
    for character in text.chars() {
        match letters.last().and_then(|last| joined(*last, character)) {
            Some(letter) => *letters.last_mut().expect("it was joined") = letter,
            None => letters.push(character),
        }
    }
    String::from_iter(letters)
}

fn joined(letter: char, accent: char) -> Option<char> {
    let (_, plain, accented) = ACCENTS.iter().find(|row| row.0 == accent)?;
    let small = letter.to_lowercase().next()?;
    let mut pairs = plain.chars().zip(accented.chars());
    let (_, found) = pairs.find(|pair| pair.0 == small || pair.0 == letter)?;
    if letter == small {
        return Some(found);
    }
    found.to_uppercase().next()
}

/// The same for all spellings of a name. Case never tells two apart, as on a Mac's disk.
pub fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// Puts `with` for `word` wherever it is not part of a longer one. `Ada Quill` matches `ada-quill`.
pub fn replace_word(text: &str, word: &str, with: &str) -> String {
    let is_in_word = |character: char| is_in_a_word(character) || character == '-';
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.char_indices() {
        if at >= done
            && !word.is_empty()
            && !text[..at].ends_with(is_in_word)
            && let Some(rest) = after(&text[at..], word)
            && !rest.starts_with(is_in_word)
        {
            replaced.extend([&text[done..at], with]);
            done = text.len() - rest.len();
        }
    }
    replaced + &text[done..]
}

/// What follows `word`, if `text` starts with it in any spelling, with any sign between parts.
fn after<'a>(mut text: &'a str, mut word: &str) -> Option<&'a str> {
    let is_gap = |letter: &str| " -_.".contains(letter);
    while let Some(wanted) = take_letter(&mut word) {
        let found = take_letter(&mut text)?;
        if !(is_gap(found) && is_gap(wanted)) && folded(found) != folded(wanted) {
            return None;
        }
    }
    Some(text)
}

/// The first character, with the accents that follow it.
fn take_letter<'a>(text: &mut &'a str) -> Option<&'a str> {
    let first = text.chars().next()?;
    let rest = text[first.len_utf8()..].trim_start_matches(is_accent);
    let letter = &text[..text.len() - rest.len()];
    *text = rest;
    Some(letter)
}
