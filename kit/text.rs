//! Text on its way in, from files as people save them, and out, to a terminal or a shell.

use crate::spelling::folded;
pub use crate::text_file::{decode, read_text as read};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

/// Why a result could not be printed, as on a full disk. The command then ends in an error.
pub static LOST_OUTPUT: OnceLock<io::Error> = OnceLock::new();

/// Spells out what would steer a terminal or reorder a line. Line breaks stay.
pub fn safe(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\n' => shown.push('\n'),
            '\t' => shown.push_str("    "),
            _ if character.is_control() || reorders => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Keeps both ends of a long text, since a cut or a crash shows at the end.
pub fn clip(text: &str, max_chars: usize) -> String {
    let length = text.chars().count();
    if length <= max_chars {
        return text.to_owned();
    }
    let half = max_chars / 2;
    let start: String = text.chars().take(half).collect();
    let end: String = text.chars().skip(length - half).collect();
    format!("{start}[… {} more characters …]{end}", length - 2 * half)
}

/// Puts a few words in place of each long run of base64, such as an embedded picture.
pub fn without_encoded_data(text: &str) -> String {
    const MIN_RUN_BYTES: usize = 1000;
    let ends_run = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/');
    let mut rest = String::new();
    for part in text.split_inclusive(ends_run) {
        let run = part.trim_end_matches(ends_run);
        if run.len() < MIN_RUN_BYTES {
            rest += part;
        } else {
            let end = &part[run.len()..];
            rest += &format!("[… {} characters of encoded data …]{end}", run.len());
        }
    }
    rest
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(between)
}

/// One word for a POSIX shell.
pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:,=@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The words of a shell command, without their quotes. Nothing is expanded.
pub fn unquoted(command: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = command.trim_start_matches(ends_word);
    while !rest.is_empty() {
        let (word, after) = first_word(rest);
        words.push(word);
        rest = after.trim_start_matches(ends_word);
    }
    words
}

/// The word with which a shell command begins, without its quotes, and the text after it.
pub fn first_word(command: &str) -> (String, &str) {
    let mut word = String::new();
    let mut open_quote = None;
    let mut characters = command.chars();
    loop {
        let rest = characters.as_str();
        let Some(character) = characters.next() else {
            return (word, rest);
        };
        match (open_quote, character) {
            (None, _) if ends_word(character) => return (word, rest),
            (None, '\'' | '"') => open_quote = Some(character),
            (None, '\\') => word.extend(characters.next()),
            (Some('"'), '\\') if characters.as_str().starts_with(['"', '\\', '$', '`']) => {
                word.extend(characters.next());
            }
            (Some(quote), _) if quote == character => open_quote = None,
            _ => word.push(character),
        }
    }
}

fn ends_word(character: char) -> bool {
    " \t\n;&|<>()".contains(character)
}

/// Whether `text` holds any of `signs`, which are in lower case, in any case.
pub fn mentions(text: &str, signs: &[&str]) -> bool {
    let text = text.to_lowercase();
    signs.iter().any(|sign| text.contains(sign))
}

/// The words of a name, in lower case. `AppTest2.java` has `app`, `test`, `2` and `java`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for character in name.chars() {
        let is_hump = last.is_lowercase() && character.is_uppercase();
        if is_hump || last.is_numeric() != character.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(character);
        last = character;
    }
    let parts = spaced.split(|c: char| !c.is_alphanumeric());
    let words = parts.filter(|part| !part.is_empty());
    words.map(str::to_lowercase).collect()
}

/// A letter, a digit, or an accent that is saved apart from its letter, as a Mac does.
pub fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || is_accent(character)
}

/// The standard library's only test for one: it is escaped alone, and not after a letter.
pub fn is_accent(character: char) -> bool {
    !character.is_ascii()
        && character.escape_debug().len() > 1
        && format!("a{character}").escape_debug().count() == 2
}

/// Whether two spellings are one person's name, as `Ada Quill` and `ada-quill` are.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| folded(name).replace([' ', '_', '.'], "-"));
    one == other
}

/// Whether `text` has `name` among its words, as `ada-quill_final (1)` has `Ada Quill`.
pub fn holds_name(text: &str, name: &str) -> bool {
    let spaced = |text| format!(" {} ", folded(text).replace(|c| !is_in_a_word(c), " "));
    spaced(text).contains(&spaced(name))
}

/// The known name for which `name` looks like a slip, if there is one.
pub fn near_miss<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance_to = |other: &str| distance(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().min_by_key(|other| distance_to(other))?;
    (distance_to(nearest) <= 1 + nearest.len() / 7).then_some(nearest)
}

/// The fewest insertions, deletions, replacements and swaps of neighbours.
fn distance(left: &str, right: &str) -> usize {
    let [left, right] = [left, right].map(|text| Vec::from_iter(text.chars()));
    // `costs[i][j]` is the distance between the first `i` of `left` and the first `j` of `right`.
    let mut costs = vec![Vec::from_iter(0..=right.len())];
    for i in 1..=left.len() {
        let mut row = vec![i];
        for j in 1..=right.len() {
            let replaced = costs[i - 1][j - 1] + usize::from(left[i - 1] != right[j - 1]);
            let mut cost = replaced.min(costs[i - 1][j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && left[i - 2..i] == [right[j - 1], right[j - 2]] {
                cost = cost.min(costs[i - 2][j - 2] + 1);
            }
            row.push(cost);
        }
        costs.push(row);
    }
    costs[left.len()][right.len()]
}

/// A result. A closed pipe means that the reader has seen enough.
pub fn say(text: &str) {
    if let Err(cause) = writeln!(io::stdout(), "{text}")
        && cause.kind() != ErrorKind::BrokenPipe
    {
        LOST_OUTPUT.get_or_init(|| cause);
    }
}

/// Progress, or a warning. With stderr closed there is nobody to tell.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A line of a server's log, on stderr: the object `fields`, with `ts` and `event` added.
pub fn log(event: &str, mut fields: serde_json::Value) {
    fields["ts"] = bounded::timestamp().into();
    fields["event"] = event.into();
    // In one write, and a closed stderr costs only the line.
    let _ = io::stderr().write_all(format!("{fields}\n").as_bytes());
}

pub fn colour_is_wanted() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// The first paragraph or list item that has any of `signs`. A heading goes with the text under it.
pub fn passage_with(text: &str, signs: &[&str]) -> Option<String> {
    let is_heading = |text: &str| text.starts_with('#') && !text.contains('\n');
    let (mut passages, mut after_blank) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        let first = line.split(' ').next().unwrap_or_default();
        let marker = first.trim_start_matches(char::is_numeric);
        let starts_one = matches!(marker, "-" | "*" | "." | ")") || is_heading(line);
        match passages.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if !starts_one && (!after_blank || is_heading(last)) => {
                *last += &format!("\n{line}")
            }
            _ => passages.push(line.into()),
        }
        after_blank = line.is_empty();
    }
    let mut passages = passages.into_iter();
    passages.find(|passage| mentions(&passage.replace('\n', " "), signs))
}
