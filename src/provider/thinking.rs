//! Tells a model's thinking from its answer, when both come in one text.
//!
//! Thinking comes first. So a mark counts only where it opens the text or ends that first part,
//! and an answer that speaks of the marks keeps them.

/// The marks that open and close thinking.
const MARKS: [(&str, &str); 9] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    // gpt-oss writes to several channels, and only the final one is the answer.
    ("<|channel|>", FINAL_CHANNEL),
    ("<|start|>", FINAL_CHANNEL),
];
const FINAL_CHANNEL: &str = "<|channel|>final";
const QUOTES: [char; 5] = ['`', '"', '\'', '“', '‘'];

/// Empty when the model was still thinking at the end, as when `MAX_TOKENS` stopped it.
pub fn answer_in(text: &str) -> &str {
    let mut answer = text;
    while let Some(rest) = after_opened_thinking(answer) {
        answer = rest;
    }
    if answer.len() < text.len() {
        return answer;
    }
    after_unopened_thinking(text).unwrap_or(text)
}

fn after_opened_thinking(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let (_, closing) = MARKS.iter().find(|marks| text.starts_with(marks.0))?;
    match split_at_mark(text, closing) {
        Some((_, after)) => Some(answer_after(closing, after)),
        None => Some(""),
    }
}

/// Some chat templates hold the opening mark, so that the text has only the closing one.
fn after_unopened_thinking(text: &str) -> Option<&str> {
    for (opening, closing) in MARKS {
        // Nearly every answer ends here, and `contains` is the quickest search.
        if !text.contains(closing) {
            continue;
        }
        let Some((before, after)) = split_at_mark(text, closing) else {
            continue;
        };
        if !before.contains(opening) && !is_in_code(before) && !is_in_sentence(before, after) {
            return Some(answer_after(closing, after));
        }
    }
    None
}

/// Splits at the first `mark` that is not in quotes.
fn split_at_mark<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    for (at, _) in text.match_indices(mark) {
        let (before, after) = (&text[..at], &text[at + mark.len()..]);
        let is_quoted = before.ends_with(QUOTES) && after.starts_with(is_closing_quote);
        if !is_quoted {
            return Some((before, after));
        }
    }
    None
}

fn is_closing_quote(character: char) -> bool {
    QUOTES.contains(&character) || "”’".contains(character)
}

/// A code span opens with one backtick and a fence with three, so either leaves the count odd.
fn is_in_code(before: &str) -> bool {
    before.matches('`').count() % 2 == 1
}

/// As in "Never print </think> to a user", where the mark is one of a sentence's words.
fn is_in_sentence(before: &str, after: &str) -> bool {
    let stands_as_word = before.ends_with([' ', '(']) || before.ends_with(QUOTES);
    let follows_sentence = before
        .trim_end_matches([' ', '"'])
        .ends_with(['.', '!', '?', '\n']);
    let is_introduced = before.trim_end().ends_with(':');
    let starts_paragraph = after.starts_with("\n\n");
    !starts_paragraph && (is_introduced || (stands_as_word && !follows_sentence))
}

/// A channel has marks of its own around its message.
fn answer_after<'a>(closing: &str, after: &'a str) -> &'a str {
    if closing != FINAL_CHANNEL {
        return after.trim_start();
    }
    let (_, message) = after.split_once("<|message|>").unwrap_or_default();
    let message = message.trim();
    message
        .trim_end_matches("<|return|>")
        .trim_end_matches("<|end|>")
}
