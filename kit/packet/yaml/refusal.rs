//! Why a text is refused, and the causes that more than one file gives.

pub const TAB: &str = "YAML takes spaces here, not a tab";
pub const NO_BREAK_SPACE: &str = "there is a no-break space where YAML needs an ordinary one";
pub const NO_BREAK_SPACE_AFTER_COLON: &str =
    "the space after the colon is a no-break space: type it again";
pub const CURLY_QUOTE: &str = "YAML does not take curly quotes for quotes: type straight ones";
pub const MISSING_COMMA: &str = "a comma is missing after a value";

pub struct Refusal {
    pub line: usize,
    pub cause: String,
}

impl Refusal {
    pub fn new(line: usize, cause: impl Into<String>) -> Refusal {
        let cause = cause.into();
        Refusal { line, cause }
    }

    pub fn unclosed(line: usize, bracket: char) -> Refusal {
        let cause = format!("the {bracket} that opens here is never closed");
        Refusal::new(line, cause)
    }
}
