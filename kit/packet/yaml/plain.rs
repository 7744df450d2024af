//! Where text without quotes starts and ends. It may be wrapped over several lines.

use super::cursor::{Cursor, starts_blank};
use super::refusal::{CURLY_QUOTE, MISSING_COMMA, NO_BREAK_SPACE, Refusal};
use super::{Yaml, word};

const FLOW_MARKS: [char; 5] = [',', '[', ']', '{', '}'];

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// Outside brackets, under a key or dash in column `parent`.
    Block { parent: usize },
    /// Inside brackets.
    Flow,
}

/// The last line of a wrapped text.
struct Wrap<'a> {
    text: &'a str,
    line_above: usize,
}

pub fn read(cursor: &mut Cursor, context: Context) -> Result<Yaml, Refusal> {
    check_start(cursor, context)?;
    let start = *cursor;
    let mut text = take_line(cursor, context).to_owned();
    let mut last_wrap = None;
    while let Some(next) = continuation(*cursor, context) {
        let line_above = cursor.line;
        *cursor = next;
        let more = take_line(cursor, context);
        text += &fold(next.line - line_above);
        text += more;
        last_wrap = Some(Wrap {
            text: more,
            line_above,
        });
    }
    check_end(&text, last_wrap, *cursor, context)?;
    word::resolve(&text).map_err(|cause| start.refuse(cause))
}

/// What one or more line ends stand for in wrapped text.
pub fn fold(line_ends: usize) -> String {
    match line_ends {
        1 => " ".into(),
        _ => "\n".repeat(line_ends - 1),
    }
}

pub fn check_start(cursor: &Cursor, context: Context) -> Result<(), Refusal> {
    cursor.check_for_false_space()?;
    let Some(first) = cursor.peek() else {
        return Err(cursor.refuse("expected a value"));
    };
    let cause: String = match first {
        '&' | '*' | '!' => {
            "anchors, aliases and tags are not read: write the value out, or quote it".into()
        }
        '-' if cursor.rest.starts_with("-\u{a0}") => NO_BREAK_SPACE.into(),
        '-' if cursor.at_mark('-') && context == Context::Flow => {
            "inside brackets, items take commas, not dashes".into()
        }
        '-' if cursor.at_mark('-') => {
            "start a list on the line below its key, or quote the text".into()
        }
        '?' if cursor.at_mark('?') => {
            "keys that start with ? are not read: write key: value".into()
        }
        ':' if cursor.at_mark(':') => "this colon follows no key".into(),
        '?' | ':' if context != Context::Flow => return Ok(()),
        '?' | ':' | ',' | ']' | '}' | '|' | '>' | '%' | '@' | '`' => {
            format!("text cannot start with {first} here: quote it")
        }
        _ => return Ok(()),
    };
    Err(cursor.refuse(cause))
}

/// Takes as much of this line as is text, without the spaces after it.
pub fn take_line<'a>(cursor: &mut Cursor<'a>, context: Context) -> &'a str {
    let mut length = 0;
    for (at, character) in cursor.rest.char_indices() {
        let end = at + character.len_utf8();
        if ends_text(character, &cursor.rest[end..], context) {
            break;
        }
        if character != ' ' {
            length = end;
        }
    }
    cursor.advance(length)
}

fn ends_text(character: char, after: &str, context: Context) -> bool {
    let in_flow = context == Context::Flow;
    match character {
        '\n' | '\t' => true,
        ' ' => after.starts_with('#'),
        ':' => starts_blank(after) || (in_flow && after.starts_with(FLOW_MARKS)),
        // YAML itself allows a question mark inside brackets, but PyYAML does not.
        '?' => in_flow,
        _ => in_flow && FLOW_MARKS.contains(&character),
    }
}

/// Where the text goes on, if it does so on a later line.
fn continuation(end: Cursor, context: Context) -> Option<Cursor> {
    let mut next = end;
    next.skip(&[' ', '\n']);
    let first = next.peek()?;
    let after = &next.rest[first.len_utf8()..];
    if next.line == end.line || first == '#' || ends_text(first, after, context) {
        return None;
    }
    match context {
        Context::Block { parent } if next.column <= parent => None,
        _ => Some(next),
    }
}

/// Refuses text that ends at a mark which cannot follow a value.
fn check_end(
    text: &str,
    last_wrap: Option<Wrap>,
    mut end: Cursor,
    context: Context,
) -> Result<(), Refusal> {
    end.skip(&[' ']);
    let refusal = if end.peek() == Some(':') {
        colon_in_text(last_wrap, &end, context)
    } else if let Some(cause) = cut_short_in_flow(text, &end) {
        end.refuse(cause)
    } else {
        return Ok(());
    };
    // Curly quotes that close before the mark would not have covered it if they were straight.
    let is_inside_curly_quotes = text.starts_with(['“', '‘', '„']) && !text.contains('”');
    if is_inside_curly_quotes {
        return Err(end.refuse(CURLY_QUOTE));
    }
    Err(refusal)
}

fn colon_in_text(last_wrap: Option<Wrap>, end: &Cursor, context: Context) -> Refusal {
    let wrapped_key = last_wrap.filter(|wrap| looks_like_key(wrap.text));
    match (context, wrapped_key) {
        (Context::Flow, Some(wrap)) => Refusal::new(wrap.line_above, MISSING_COMMA),
        (Context::Flow, None) => {
            end.refuse("a comma is missing, or this text holds \": \" and needs quotes")
        }
        (Context::Block { .. }, Some(wrap)) => end.refuse(format!(
            "this key is indented under the value on line {}: line it up, or quote the whole text",
            wrap.line_above
        )),
        (Context::Block { .. }, None) => {
            end.refuse("text that holds \": \" or ends with a colon needs quotes")
        }
    }
}

fn looks_like_key(text: &str) -> bool {
    let text = text.trim_start_matches("- ");
    !text.contains(' ') || text.starts_with(['"', '\''])
}

/// The cause, if `text` stops at a character that only quoted text may hold inside brackets.
pub fn cut_short_in_flow(text: &str, end: &Cursor) -> Option<String> {
    match end.peek()? {
        '{' if text.ends_with('$') => {
            Some("inside brackets, text that holds ${...} needs quotes".into())
        }
        '?' => Some("inside brackets, text that holds ? needs quotes".into()),
        bracket @ ('[' | '{') => Some(format!(
            "a comma is missing, or this text holds {bracket} and needs quotes"
        )),
        _ => None,
    }
}
