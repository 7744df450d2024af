//! Text in single or double quotes, which may be wrapped over several lines.

use super::cursor::{Cursor, first_line};
use super::plain;
use super::refusal::{CURLY_QUOTE, Refusal};

const BLANKS: [char; 3] = [' ', '\t', '\n'];

pub fn read(cursor: &mut Cursor) -> Result<String, Refusal> {
    let start = *cursor;
    let Some(length) = length(cursor.rest) else {
        return Err(unclosed(&start, "is never closed"));
    };
    cursor.advance(length);
    check_end(&start, *cursor)?;

    let mut inside = start;
    inside.rest = &start.rest[1..length - 1];
    decode(inside, start.peek() == Some('"'))
}

/// The bytes from the quote that starts `text` through its partner, if it has one.
pub fn length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let mut at = 1;
    loop {
        match (quote, *bytes.get(at)?) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (_, byte) if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// A quote that is left open pairs with the next opening quote, and what follows gives that away.
fn check_end(start: &Cursor, mut end: Cursor) -> Result<(), Refusal> {
    if end.line == start.line {
        if end.rest.starts_with(char::is_alphanumeric) {
            let cause = "a quote is missing, or one inside the text is not escaped";
            return Err(end.refuse(cause));
        }
        return Ok(());
    }
    let gap = end.skip(&[' ', '\t', '\u{a0}']);
    match end.peek() {
        None | Some('\n' | ',' | ']' | '}') => Ok(()),
        Some('#') if !gap.is_empty() => Ok(()),
        Some(_) => {
            let fault = format!("is left open, or closes too early on line {}", end.line);
            Err(unclosed(start, &fault))
        }
    }
}

fn unclosed(start: &Cursor, fault: &str) -> Refusal {
    let line = first_line(start.rest).trim_end_matches([' ', ',', ']', '}']);
    if line.ends_with(['”', '’']) {
        return start.refuse(CURLY_QUOTE);
    }
    start.refuse(format!("the quote that opens here {fault}"))
}

/// `inside` covers just what is between the quotes.
fn decode(mut inside: Cursor, is_double: bool) -> Result<String, Refusal> {
    let mut text = String::new();
    while let Some(next) = inside.peek() {
        match next {
            '\\' if is_double => text += &escape(&mut inside)?,
            '\'' if !is_double => {
                inside.advance(2);
                text.push('\'');
            }
            ' ' | '\t' | '\n' => {
                let gap = inside.skip(&BLANKS);
                match gap.matches('\n').count() {
                    0 => text += gap,
                    line_ends => text += &plain::fold(line_ends),
                }
            }
            _ => text += inside.advance(next.len_utf8()),
        }
    }
    Ok(text)
}

/// Reads a backslash and what belongs to it.
fn escape(cursor: &mut Cursor) -> Result<String, Refusal> {
    cursor.advance(1);
    let letter = cursor.peek().expect("`length` ends no text at a backslash");
    if letter == '\n' {
        let gap = cursor.skip(&BLANKS);
        return Ok("\n".repeat(gap.matches('\n').count() - 1));
    }
    cursor.advance(letter.len_utf8());
    let character = match letter {
        'x' => hex(cursor, 2).and_then(char::from_u32),
        'u' => utf16(cursor),
        'U' => hex(cursor, 8).and_then(char::from_u32),
        _ => named(letter),
    };
    match character {
        Some(character) => Ok(character.into()),
        None => Err(cursor.refuse(format!(
            "\\{letter} starts no valid escape here: double the backslash, or use single quotes"
        ))),
    }
}

fn named(letter: char) -> Option<char> {
    match letter {
        '"' | '\\' | '/' | ' ' | '\t' => Some(letter),
        '0' => Some('\0'),
        'a' => Some('\u{7}'),
        'b' => Some('\u{8}'),
        't' => Some('\t'),
        'n' => Some('\n'),
        'v' => Some('\u{b}'),
        'f' => Some('\u{c}'),
        'r' => Some('\r'),
        'e' => Some('\u{1b}'),
        'N' => Some('\u{85}'),
        '_' => Some('\u{a0}'),
        'L' => Some('\u{2028}'),
        'P' => Some('\u{2029}'),
        _ => None,
    }
}

/// JSON writes a character above U+FFFF as two `\u` escapes. PyYAML leaves the halves apart,
/// which a Rust string cannot hold.
fn utf16(cursor: &mut Cursor) -> Option<char> {
    let first = hex(cursor, 4)?;
    if let Some(character) = char::from_u32(first) {
        return Some(character);
    }
    if !cursor.rest.starts_with("\\u") {
        return None;
    }
    cursor.advance(2);
    let second = hex(cursor, 4)?;
    char::decode_utf16([first as u16, second as u16])
        .next()?
        .ok()
}

fn hex(cursor: &mut Cursor, digits: usize) -> Option<u32> {
    let text = cursor.rest.get(..digits)?;
    // `from_str_radix` alone would let a sign in.
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    cursor.advance(digits);
    u32::from_str_radix(text, 16).ok()
}
