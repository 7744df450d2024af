//! A map's keys: text on one line, followed by a colon, and given once.

use super::cursor::{Cursor, starts_blank};
use super::plain::{self, Context};
use super::refusal::{CURLY_QUOTE, NO_BREAK_SPACE_AFTER_COLON, Refusal};
use super::{Yaml, quoted, word};
use std::collections::HashSet;

/// YAML looks no further than 1024 characters for a key's colon.
const MAX_KEY_BYTES: usize = 1024;
const MISSING_SPACE: &str = "put a space after the colon";
const COLON_AND_NO_BREAK_SPACE: &str = ":\u{a0}";

/// The keys that one map has so far.
#[derive(Default)]
pub struct SeenKeys(HashSet<String>);

impl SeenKeys {
    /// Reads a key and its colon.
    pub fn read(&mut self, cursor: &mut Cursor, context: Context) -> Result<String, Refusal> {
        let start = *cursor;
        let key = match cursor.peek() {
            Some('"' | '\'') => quoted::read(cursor)?,
            Some('[' | '{') => return Err(cursor.refuse("expected a key, not a list or a map")),
            _ => read_unquoted(cursor, context)?,
        };
        cursor.skip(&[' ']);
        if start.rest.len() - cursor.rest.len() > MAX_KEY_BYTES || cursor.line != start.line {
            let cause = format!("a key is one line of at most {MAX_KEY_BYTES} bytes");
            return Err(start.refuse(cause));
        }
        skip_colon(cursor, context)?;
        if !self.0.insert(key.clone()) {
            return Err(start.refuse(format!("{key} is given twice")));
        }
        Ok(key)
    }
}

/// Whether text and a colon come next, on one line.
pub fn is_next(cursor: &Cursor, context: Context) -> bool {
    let mut ahead = *cursor;
    if cursor.rest.starts_with(['"', '\'']) {
        ahead.advance(quoted::length(cursor.rest).unwrap_or(0));
    } else {
        plain::take_line(&mut ahead, context);
    }
    ahead.line == cursor.line && colon_is_next(ahead)
}

/// Whether the line is a map's first key with a slip at its colon. As text, it would run on into
/// the key below, which would get the blame.
pub fn is_mistyped(cursor: &Cursor, context: Context) -> bool {
    if cursor.rest.starts_with(['"', '\'']) {
        return false;
    }
    let mut ahead = *cursor;
    let text = plain::take_line(&mut ahead, context);
    let first_word = text.split(' ').next().unwrap_or_default();
    if first_word.contains(COLON_AND_NO_BREAK_SPACE) {
        return true;
    }
    if ahead.skip_blank().is_err() || ahead.column < cursor.column {
        return false;
    }
    let below = plain::take_line(&mut ahead, context);
    let is_prose = first_word != text && !first_word.contains(':') && below.contains(' ');
    colon_is_next(ahead) && !is_prose
}

fn colon_is_next(mut cursor: Cursor) -> bool {
    cursor.skip(&[' ']);
    cursor.peek() == Some(':')
}

fn read_unquoted(cursor: &mut Cursor, context: Context) -> Result<String, Refusal> {
    plain::check_start(cursor, context)?;
    let text = plain::take_line(cursor, context);
    cursor.skip(&[' ']);
    cursor.check_for_false_space()?;
    if text.contains(COLON_AND_NO_BREAK_SPACE) {
        return Err(cursor.refuse(NO_BREAK_SPACE_AFTER_COLON));
    }
    if cursor.peek() != Some(':') {
        return Err(cursor.refuse(why_no_colon(text, cursor, context)));
    }
    // To YAML, `json:{a: 1}` has the key `json:{a`, which nobody means.
    if text.contains(":{") || text.contains(":[") || text.contains(":\"") {
        return Err(cursor.refuse(MISSING_SPACE));
    }
    match word::resolve(text) {
        Ok(Yaml::Text(key)) => Ok(key),
        _ => Err(cursor.refuse(format!("YAML does not read {text} as a name: quote it"))),
    }
}

/// `end` is just after `text`.
fn why_no_colon(text: &str, end: &Cursor, context: Context) -> String {
    if text.contains(':') {
        return MISSING_SPACE.into();
    }
    if context != Context::Flow {
        return "expected key: value; if this goes on with the text above, indent it".into();
    }
    if text.ends_with(['”', '’']) {
        return CURLY_QUOTE.into();
    }
    match plain::cut_short_in_flow(text, end) {
        Some(cause) => cause,
        None => format!("{text} has no value: write key: value, or quote text that holds a comma"),
    }
}

fn skip_colon(cursor: &mut Cursor, context: Context) -> Result<(), Refusal> {
    cursor.check_for_false_space()?;
    if cursor.peek() != Some(':') {
        return Err(cursor.refuse("expected a colon after the quoted key"));
    }
    if cursor.rest.starts_with(COLON_AND_NO_BREAK_SPACE) {
        return Err(cursor.refuse(NO_BREAK_SPACE_AFTER_COLON));
    }
    cursor.advance(1);
    // Inside brackets the space may be left out, as in JSON.
    if context != Context::Flow && !starts_blank(cursor.rest) {
        return Err(cursor.refuse(MISSING_SPACE));
    }
    Ok(())
}
