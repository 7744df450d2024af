//! A place in the text that knows its line and column. To look ahead, move a copy.

pub const CURLY_QUOTE: &str = "YAML does not take curly quotes for quotes: type straight ones";
/// Lists and maps within each other, the outermost included. A wrong file cannot use up the stack.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub line: usize,
    /// In bytes, from 0.
    pub column: usize,
    /// The innermost bracket that is open here: its line, and itself.
    pub bracket: Option<(usize, &'a str)>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor {
            rest: text,
            line: 1,
            column: 0,
            bracket: None,
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Whether `mark` comes next and stands alone, as a list's dash does.
    pub fn at_mark(&self, mark: &str) -> bool {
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

    /// Steps over `text` if it comes next, and says whether it did.
    pub fn take(&mut self, text: &str) -> bool {
        let is_next = self.rest.starts_with(text);
        if is_next {
            self.advance(text.len());
        }
        is_next
    }

    /// Steps over a run of these characters, and returns it.
    pub fn skip(&mut self, characters: &str) -> &'a str {
        let rest = self.rest.trim_start_matches(|c| characters.contains(c));
        self.advance(self.rest.len() - rest.len())
    }

    /// Steps over spaces, line ends and comments.
    pub fn skip_blank(&mut self) -> Result<(), String> {
        loop {
            self.skip(" \n");
            match self.peek() {
                Some('#') => self.advance(first_line(self.rest).len()),
                Some('\t') => return self.refuse("expected a space"),
                _ => return Ok(()),
            };
        }
    }

    /// Steps over the rest of a line, and refuses it for `cause` if it is more than a comment.
    pub fn finish_line(&mut self, cause: &str) -> Result<(), String> {
        self.skip(" ");
        if !matches!(self.peek(), None | Some('\n' | '#')) {
            return self.refuse(cause);
        }
        self.advance(first_line(self.rest).len());
        self.take("\n");
        Ok(())
    }

    /// The depth of a list or map that opens here, inside `depth` others.
    pub fn deeper(&self, depth: usize) -> Result<usize, String> {
        if depth == MAX_DEPTH {
            return self.refuse(&format!("this is nested more than {MAX_DEPTH} deep"));
        }
        Ok(depth + 1)
    }

    /// A tab or a no-break space passes for a space on screen, so one that is next gets the blame.
    pub fn refuse<T>(&self, cause: &str) -> Result<T, String> {
        let cause = match self.rest.trim_start_matches('-').chars().next() {
            Some('\t') => "YAML takes spaces here, not a tab",
            Some('\u{a0}') => "there is a no-break space where YAML needs an ordinary one",
            _ => cause,
        };
        let mut message = format!("line {}: {cause}", self.line);
        // A bracket that is left open swallows the lines below it, and one of those is refused.
        if let Some((line, bracket)) = self.bracket.filter(|open| open.0 < self.line) {
            message += &format!(" (inside the {bracket} that opens on line {line})");
        }
        Err(message)
    }
}

pub fn starts_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with([' ', '\n', '\t'])
}

pub fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
