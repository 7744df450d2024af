//! Lists in `[ ]` and maps in `{ }`, where line ends and indentation mean nothing.

use super::cursor::Cursor;
use super::key::{self, SeenKeys};
use super::plain::{self, Context};
use super::refusal::{MISSING_COMMA, Refusal};
use super::{Entry, Item, Yaml, brackets, deeper, quoted};

struct Opening {
    bracket: char,
    closer: char,
    line: usize,
}

/// Reads from an outermost opening bracket through its partner.
pub fn read(cursor: &mut Cursor, depth: usize) -> Result<Yaml, Refusal> {
    let start = *cursor;
    match value(cursor, depth) {
        Ok(value) => Ok(value),
        Err(refusal) => Err(brackets::find_unclosed(start, cursor.line).unwrap_or(refusal)),
    }
}

fn value(cursor: &mut Cursor, depth: usize) -> Result<Yaml, Refusal> {
    match cursor.peek() {
        Some('[') => list(cursor, depth),
        Some('{') => map(cursor, depth),
        Some('"' | '\'') => quoted::read(cursor).map(Yaml::Text),
        _ => plain::read(cursor, Context::Flow),
    }
}

fn list(cursor: &mut Cursor, depth: usize) -> Result<Yaml, Refusal> {
    let depth = deeper(cursor, depth)?;
    let opening = open(cursor, '[', ']');
    let mut items = Vec::new();
    while !close(cursor, &opening)? {
        let line = cursor.line;
        let value = item(cursor, depth)?;
        items.push(Item { value, line });
        skip_comma(cursor)?;
    }
    Ok(Yaml::List(items))
}

/// `[a: 1]` is short for `[{a: 1}]`.
fn item(cursor: &mut Cursor, depth: usize) -> Result<Yaml, Refusal> {
    if !key::is_next(cursor, Context::Flow) {
        return value(cursor, depth);
    }
    let depth = deeper(cursor, depth)?;
    let pair = entry(cursor, &mut SeenKeys::default(), depth)?;
    Ok(Yaml::Map(vec![pair]))
}

fn map(cursor: &mut Cursor, depth: usize) -> Result<Yaml, Refusal> {
    let depth = deeper(cursor, depth)?;
    let opening = open(cursor, '{', '}');
    let mut keys = SeenKeys::default();
    let mut entries = Vec::new();
    while !close(cursor, &opening)? {
        entries.push(entry(cursor, &mut keys, depth)?);
        skip_comma(cursor)?;
    }
    Ok(Yaml::Map(entries))
}

fn entry(cursor: &mut Cursor, keys: &mut SeenKeys, depth: usize) -> Result<Entry, Refusal> {
    let line = cursor.line;
    let key = keys.read(cursor, Context::Flow)?;
    cursor.skip_blank()?;
    let value = match cursor.peek() {
        None | Some(',' | ']' | '}') => Yaml::Null,
        _ => value(cursor, depth)?,
    };
    Ok(Entry { key, value, line })
}

fn open(cursor: &mut Cursor, bracket: char, closer: char) -> Opening {
    cursor.advance(1);
    Opening {
        bracket,
        closer,
        line: cursor.line,
    }
}

/// Steps over the closing bracket if it is next, and says whether it was.
fn close(cursor: &mut Cursor, opening: &Opening) -> Result<bool, Refusal> {
    cursor.skip_blank()?;
    let closer = opening.closer;
    match cursor.peek() {
        None => Err(Refusal::unclosed(opening.line, opening.bracket)),
        Some(next) if next == closer => {
            cursor.advance(1);
            Ok(true)
        }
        Some(other @ (']' | '}')) => Err(cursor.refuse(format!("expected {closer}, not {other}"))),
        Some(',') => Err(cursor.refuse("this comma follows no value")),
        Some(_) => Ok(false),
    }
}

/// The last value needs no comma, and may have one.
fn skip_comma(cursor: &mut Cursor) -> Result<(), Refusal> {
    let value_end = *cursor;
    cursor.skip_blank()?;
    cursor.check_for_false_space()?;
    match cursor.peek() {
        Some(',') => {
            cursor.advance(1);
            Ok(())
        }
        None | Some(']' | '}') => Ok(()),
        Some(':') => Err(cursor.refuse("this colon follows a value, not a key")),
        Some(_) => Err(value_end.refuse(MISSING_COMMA)),
    }
}
