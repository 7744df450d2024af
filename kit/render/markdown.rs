//! Markdown in which other people's words stay words.

use crate::text::{joined, safe};

/// For a heading, a sentence or a table's cell.
pub fn inline(text: &str) -> String {
    let (text, mut escaped) = (safe(text).replace('\n', " "), String::new());
    for (at, character) in text.char_indices() {
        // Within a word, as in a row's id, an underscore means nothing.
        let is_in_word = character == '_'
            && text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric);
        if "\\`*_[]<>|#&~$".contains(character) && !is_in_word {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Fenced with more backticks than the text has in a row.
pub fn block(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max();
    let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", safe(text.trim_end()))
}

/// Someone's own paragraphs.
pub fn quote(text: &str) -> String {
    let lines = text.trim().lines().map(str::trim);
    joined(lines.map(|line| format!("> {}", inline(line))), "\n")
}

/// Of a result's rows and gates. `last` heads the third column, and the cells are Markdown.
pub fn table(last: &str, rows: impl Iterator<Item = [String; 3]>) -> String {
    let lines = joined(rows.map(|cells| format!("| {} |", cells.join(" | "))), "\n");
    format!("| Row or gate | Result | {last} |\n| --- | --- | --- |\n{lines}")
}
