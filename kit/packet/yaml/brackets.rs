//! Whether a refusal inside brackets comes from a bracket that was left open.
//!
//! An open bracket swallows the lines below it, and the reading fails on one that is not at fault.
//! This search runs only after a refusal, so it decides the message and never what is accepted.

use super::cursor::Cursor;
use super::refusal::Refusal;
use super::{MAX_DEPTH, quoted};

#[derive(Clone, Copy)]
struct Bracket {
    character: char,
    line: usize,
}

/// `start` is at the outermost opening bracket, and the reading failed on `failed_line`.
pub fn find_unclosed(start: Cursor, failed_line: usize) -> Option<Refusal> {
    for bracket in left_open(start).iter().rev() {
        if bracket.line < failed_line {
            return Some(Refusal::unclosed(bracket.line, bracket.character));
        }
    }
    None
}

/// The brackets that have no partner, outermost first.
fn left_open(start: Cursor) -> Vec<Bracket> {
    let mut open: Vec<Bracket> = Vec::new();
    for (line, text) in (start.line..).zip(start.rest.lines()) {
        for character in brackets_in(text) {
            let partner = match character {
                ']' => '[',
                '}' => '{',
                _ if open.len() > MAX_DEPTH => return Vec::new(),
                _ => {
                    open.push(Bracket { character, line });
                    continue;
                }
            };
            let Some(index) = open.iter().rposition(|other| other.character == partner) else {
                continue;
            };
            let skipped = open.split_off(index + 1);
            open.pop();
            if open.is_empty() || !skipped.is_empty() {
                return skipped;
            }
        }
    }
    open
}

/// Leaves out a comment, and text whose quotes are both on this line.
fn brackets_in(line: &str) -> Vec<char> {
    let mut brackets = Vec::new();
    let mut rest = line;
    let mut previous = ' ';
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '#' if previous == ' ' => break,
            '"' | '\'' if " [{,:".contains(previous) => length = quoted::length(rest).unwrap_or(1),
            '[' | ']' | '{' | '}' => brackets.push(next),
            _ => {}
        }
        previous = next;
        rest = &rest[length..];
    }
    brackets
}
