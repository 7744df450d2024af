//! A place in the text that knows its line and column. To look ahead, move a copy.

use super::refusal::{NO_BREAK_SPACE, Refusal, TAB};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub line: usize,
    /// In bytes, from 0.
    pub column: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor {
            rest: text,
            line: 1,
            column: 0,
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Whether `mark` comes next and stands alone, as a list's dash does.
    pub fn at_mark(&self, mark: char) -> bool {
        self.rest.strip_prefix(mark).is_some_and(starts_blank)
    }

    /// Returns what it stepped over.
    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.line += passed.matches('\n').count();
        self.column = match passed.rsplit_once('\n') {
            Some((_, last_line)) => last_line.len(),
            None => self.column + bytes,
        };
        passed
    }

    pub fn skip(&mut self, characters: &[char]) -> &'a str {
        let rest = self.rest.trim_start_matches(characters);
        self.advance(self.rest.len() - rest.len())
    }

    /// Steps over spaces, line ends and comments.
    pub fn skip_blank(&mut self) -> Result<(), Refusal> {
        loop {
            self.skip(&[' ', '\n']);
            match self.peek() {
                Some('#') => self.advance(first_line(self.rest).len()),
                Some('\t') => return Err(self.refuse(TAB)),
                _ => return Ok(()),
            };
        }
    }

    pub fn refuse(&self, cause: impl Into<String>) -> Refusal {
        Refusal::new(self.line, cause)
    }

    /// Refuses a tab or a no-break space that comes next, since each passes for a space on screen.
    pub fn check_for_false_space(&self) -> Result<(), Refusal> {
        match self.peek() {
            Some('\t') => Err(self.refuse(TAB)),
            Some('\u{a0}') => Err(self.refuse(NO_BREAK_SPACE)),
            _ => Ok(()),
        }
    }

    /// Steps over the rest of a line that may hold only a comment, and refuses any other for `cause`.
    pub fn finish_line(&mut self, cause: &str) -> Result<(), Refusal> {
        self.skip(&[' ']);
        self.check_for_false_space()?;
        if !matches!(self.peek(), None | Some('\n' | '#')) {
            return Err(self.refuse(cause));
        }
        self.advance(first_line(self.rest).len());
        if !self.rest.is_empty() {
            self.advance(1);
        }
        Ok(())
    }
}

pub fn starts_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with([' ', '\n', '\t'])
}

pub fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
