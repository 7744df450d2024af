//! Text on the lines below a `|`, which keeps its line ends, or a `>`, which joins its lines.

use super::cursor::{Cursor, starts_blank};
use super::plain;
use super::refusal::Refusal;

const CROWDED_HEADER: &str = "after | or >, start the text on the next line, or quote it";

struct Header {
    is_folded: bool,
    /// `+` keeps every line end after the text, and `-` none. Without a sign, one is kept.
    sign: Option<char>,
    /// How much further than its key the text is indented, if a digit says so.
    indent: Option<usize>,
}

/// `parent` is the column of the key or dash that holds the text.
pub fn read(cursor: &mut Cursor, parent: usize) -> Result<String, Refusal> {
    let header = read_header(cursor)?;
    let indent = match header.indent {
        Some(further) => parent + further,
        None => first_indent(cursor.rest).max(parent + 1),
    };
    let lines = take_lines(cursor, indent);
    let body = lines.trim_end_matches('\n');
    let ending = match header.sign {
        Some('+') => &lines[body.len()..],
        None if !body.is_empty() && lines.ends_with('\n') => "\n",
        _ => "",
    };
    if header.is_folded {
        return Ok(folded(body) + ending);
    }
    Ok(body.to_owned() + ending)
}

fn read_header(cursor: &mut Cursor) -> Result<Header, Refusal> {
    let mut header = Header {
        is_folded: cursor.advance(1) == ">",
        sign: None,
        indent: None,
    };
    loop {
        match cursor.peek() {
            Some(sign @ ('+' | '-')) if header.sign.is_none() => header.sign = Some(sign),
            Some(digit @ '1'..='9') if header.indent.is_none() => {
                header.indent = Some(digit as usize - '0' as usize);
            }
            Some('#') => return Err(cursor.refuse(CROWDED_HEADER)),
            _ => break,
        }
        cursor.advance(1);
    }
    cursor.finish_line(CROWDED_HEADER)?;
    Ok(header)
}

/// The most spaces that start any line up to the first that is not blank.
fn first_indent(text: &str) -> usize {
    let mut indent = 0;
    for line in text.split_inclusive('\n') {
        indent = indent.max(leading_spaces(line));
        if !is_blank(line) {
            break;
        }
    }
    indent
}

/// Takes the lines that are blank or indented by `indent`, and removes that indentation.
fn take_lines(cursor: &mut Cursor, indent: usize) -> String {
    let mut lines = String::new();
    for line in cursor.rest.split_inclusive('\n') {
        let spaces = leading_spaces(line);
        if spaces < indent && !is_blank(line) {
            break;
        }
        lines += &line[spaces.min(indent)..];
        cursor.advance(line.len());
    }
    lines
}

/// Joins neighbouring lines with a space, except around a line that is indented further.
fn folded(body: &str) -> String {
    let mut text = String::new();
    let mut line_ends = 0;
    let mut follows_prose = false;
    for line in body.split('\n') {
        if !line.is_empty() {
            let is_prose = !starts_blank(line);
            if follows_prose && is_prose {
                text += &plain::fold(line_ends);
            } else {
                text += &"\n".repeat(line_ends);
            }
            text += line;
            line_ends = 0;
            follows_prose = is_prose;
        }
        line_ends += 1;
    }
    text
}

fn leading_spaces(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_blank(line: &str) -> bool {
    matches!(line.trim_start_matches(' '), "" | "\n")
}
