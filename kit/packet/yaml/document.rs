//! Which part of the text is the one document: what lies between an optional `---` and `...`.

use super::cursor::{Cursor, starts_blank};
use super::refusal::Refusal;

const SECOND_DOCUMENT: &str = "a second document starts here, and only one is read";
const CROWDED_MARKER: &str = "put --- or ... on a line of its own";

/// A cursor that starts at the content and ends with it.
pub fn content(text: &str) -> Result<Cursor<'_>, Refusal> {
    check_characters(text)?;
    let mut cursor = Cursor::new(text);
    skip_opening(&mut cursor)?;

    let mut end = cursor;
    while !end.rest.is_empty() && !at_marker(&end, "---") && !at_marker(&end, "...") {
        let line = end.rest.split_inclusive('\n').next().unwrap_or_default();
        end.advance(line.len());
    }
    check_closing(end)?;

    cursor.rest = &cursor.rest[..cursor.rest.len() - end.rest.len()];
    Ok(cursor)
}

fn check_characters(text: &str) -> Result<(), Refusal> {
    for (line, content) in (1..).zip(text.split('\n')) {
        if let Some(character) = content.chars().find(|&c| is_forbidden(c)) {
            let number = u32::from(character);
            let cause = format!("remove the invisible character U+{number:04X}");
            return Err(Refusal::new(line, cause));
        }
    }
    Ok(())
}

/// YAML 1.1 forbids these, or takes them for line ends where an editor does not.
fn is_forbidden(character: char) -> bool {
    match character {
        '\t' => false,
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

fn skip_opening(cursor: &mut Cursor) -> Result<(), Refusal> {
    cursor.skip_blank()?;
    if cursor.rest.starts_with("%YAML") || cursor.rest.starts_with("%TAG") {
        return Err(cursor.refuse("directives are not read: remove this line"));
    }
    if !at_marker(cursor, "---") {
        return Ok(());
    }
    cursor.advance(3);
    cursor.skip(&[' ']);
    // PyYAML writes `--- {a: 1}`.
    if cursor.peek() != Some('{') {
        cursor.finish_line(CROWDED_MARKER)?;
    }
    cursor.skip_blank()
}

fn check_closing(mut cursor: Cursor) -> Result<(), Refusal> {
    if at_marker(&cursor, "...") {
        cursor.advance(3);
        cursor.finish_line(CROWDED_MARKER)?;
        cursor.skip_blank()?;
    }
    if !cursor.rest.is_empty() {
        return Err(cursor.refuse(SECOND_DOCUMENT));
    }
    Ok(())
}

fn at_marker(cursor: &Cursor, marker: &str) -> bool {
    cursor.column == 0 && cursor.rest.strip_prefix(marker).is_some_and(starts_blank)
}
