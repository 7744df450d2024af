//! Drops a model's thinking, when it comes in the same text as the answer and is plainly marked.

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

/// Empty when the model was still thinking at the end, as when `MAX_TOKENS` stopped it.
pub fn answer_in(text: &str) -> &str {
    let Some(mut answer) = after_opened_thinking(text) else {
        return after_unopened_thinking(text).unwrap_or(text);
    };
    while let Some(rest) = after_opened_thinking(answer) {
        answer = rest;
    }
    answer
}

fn after_opened_thinking(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let (_, closing) = MARKS.iter().find(|marks| text.starts_with(marks.0))?;
    let (_, after) = text.split_once(closing).unwrap_or_default();
    if *closing != FINAL_CHANNEL {
        return Some(after.trim_start());
    }
    let (_, message) = after.split_once("<|message|>").unwrap_or_default();
    let message = message.trim().trim_end_matches("<|return|>");
    Some(message.trim_end_matches("<|end|>"))
}

/// Some chat templates hold the opening mark, so that the text has only the closing one.
fn after_unopened_thinking(text: &str) -> Option<&str> {
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        let before = &text[..line_end];
        line_end += line.len();
        if let Some((opening, _)) = MARKS.iter().find(|marks| line.trim() == marks.1) {
            let is_opened = before.contains(opening);
            return (!is_opened).then(|| text[line_end..].trim_start());
        }
    }
    None
}
