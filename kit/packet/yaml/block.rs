//! Maps and lists that are laid out by indentation.
//!
//! Each function that reads a value leaves the cursor at the content of a later line, or at the
//! end. `parent` is the column of the key or dash that holds the value, and `depth` counts the
//! lists and maps around it.

use super::cursor::Cursor;
use super::key::{self, SeenKeys};
use super::plain::{self, Context};
use super::refusal::Refusal;
use super::{Entry, Item, Yaml, deeper, flow, literal, quoted};

const AFTER_QUOTE: &str = "there is more after the closing quote: quote the whole text";
const AFTER_BRACKET: &str = "there is more after the closing bracket: remove it, or quote the text";

pub fn root(mut cursor: Cursor) -> Result<Vec<Entry>, Refusal> {
    let start = cursor;
    let value = match cursor.peek() {
        None => Yaml::Null,
        Some('{' | '[') => inline(&mut cursor, 0, 0)?,
        _ if cursor.at_mark('-') => list(&mut cursor, 0, 0)?,
        _ => map(&mut cursor, 0, 0)?,
    };
    let Yaml::Map(entries) = value else {
        return Err(start.refuse("expected lines of the form key: value"));
    };
    if cursor.rest.is_empty() {
        return Ok(entries);
    }
    if start.peek() == Some('{') {
        return Err(cursor.refuse("there is more after the } that ends the document"));
    }
    Err(misaligned(&cursor, &start))
}

fn map(cursor: &mut Cursor, parent: usize, depth: usize) -> Result<Yaml, Refusal> {
    let depth = deeper(cursor, depth)?;
    let first = *cursor;
    let indent = first.column;
    let mut keys = SeenKeys::default();
    let mut entries = Vec::new();
    while continues(cursor, &first, parent)? {
        if cursor.at_mark('-') {
            let cause = format!(
                "this list item lines up with the key on line {}",
                first.line
            );
            return Err(cursor.refuse(cause));
        }
        let line = cursor.line;
        let key = keys.read(cursor, Context::Block { parent: indent })?;
        let value = after_key(cursor, indent, depth)?;
        entries.push(Entry { key, value, line });
    }
    Ok(Yaml::Map(entries))
}

fn list(cursor: &mut Cursor, parent: usize, depth: usize) -> Result<Yaml, Refusal> {
    let depth = deeper(cursor, depth)?;
    let first = *cursor;
    let indent = first.column;
    let mut items = Vec::new();
    while continues(cursor, &first, parent)? {
        if cursor.at_mark('-') {
            let line = cursor.line;
            cursor.advance(1);
            let value = after_dash(cursor, indent, depth)?;
            items.push(Item { value, line });
        } else if indent == parent {
            break;
        } else {
            return Err(missing_dash(*cursor));
        }
    }
    Ok(Yaml::List(items))
}

fn missing_dash(mut cursor: Cursor) -> Refusal {
    let mut cause = "this line stands among list items: give it a dash, or check its indentation";
    if cursor.peek() == Some('-') {
        cursor.advance(1);
        cause = "put a space after the dash";
    }
    match cursor.check_for_false_space() {
        Ok(()) => cursor.refuse(cause),
        Err(refusal) => refusal,
    }
}

/// Whether the cursor is at one more line of the map or list that starts at `first`.
fn continues(cursor: &Cursor, first: &Cursor, parent: usize) -> Result<bool, Refusal> {
    if cursor.rest.is_empty() {
        return Ok(false);
    }
    cursor.check_for_false_space()?;
    if cursor.column == first.column {
        return Ok(true);
    }
    if cursor.column > parent {
        return Err(misaligned(cursor, first));
    }
    Ok(false)
}

/// Either line may be the one that slipped, so both are named.
fn misaligned(cursor: &Cursor, first: &Cursor) -> Refusal {
    cursor.refuse(format!(
        "the indentation differs from that of line {}",
        first.line
    ))
}

fn after_key(cursor: &mut Cursor, indent: usize, depth: usize) -> Result<Yaml, Refusal> {
    let key_line = cursor.line;
    cursor.skip_blank()?;
    if cursor.rest.is_empty() {
        Ok(Yaml::Null)
    } else if cursor.line == key_line {
        inline(cursor, indent, depth)
    } else if cursor.column > indent {
        nested(cursor, indent, depth)
    } else if cursor.column == indent && cursor.at_mark('-') {
        // A list may stand in the same column as its key.
        list(cursor, indent, depth)
    } else {
        Ok(Yaml::Null)
    }
}

fn after_dash(cursor: &mut Cursor, indent: usize, depth: usize) -> Result<Yaml, Refusal> {
    cursor.skip_blank()?;
    if cursor.rest.is_empty() || cursor.column <= indent {
        return Ok(Yaml::Null);
    }
    nested(cursor, indent, depth)
}

/// A value that starts a line or follows a dash, and so may be of any kind.
fn nested(cursor: &mut Cursor, parent: usize, depth: usize) -> Result<Yaml, Refusal> {
    let context = Context::Block { parent };
    if cursor.at_mark('-') {
        list(cursor, parent, depth)
    } else if cursor.rest.starts_with(['[', '{', '|', '>']) {
        inline(cursor, parent, depth)
    } else if key::is_next(cursor, context) || key::is_mistyped(cursor, context) {
        map(cursor, parent, depth)
    } else {
        inline(cursor, parent, depth)
    }
}

/// A value that may share a line with its key.
fn inline(cursor: &mut Cursor, parent: usize, depth: usize) -> Result<Yaml, Refusal> {
    let value = match cursor.peek() {
        Some('|' | '>') => Yaml::Text(literal::read(cursor, parent)?),
        Some('[' | '{') => {
            let value = flow::read(cursor, depth)?;
            cursor.finish_line(AFTER_BRACKET)?;
            value
        }
        Some('"' | '\'') => {
            let text = quoted::read(cursor)?;
            cursor.finish_line(AFTER_QUOTE)?;
            Yaml::Text(text)
        }
        _ => plain::read(cursor, Context::Block { parent })?,
    };
    cursor.skip_blank()?;
    Ok(value)
}
