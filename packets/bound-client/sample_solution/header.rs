//! The lines that git writes above a file's content: its names, modes and object ids.

pub const START: &str = "diff --git ";
pub const KEYS: [&str; 11] = [
    "old mode ",
    "new mode ",
    "new file mode ",
    "deleted file mode ",
    "similarity index ",
    "dissimilarity index ",
    "rename from ",
    "rename to ",
    "copy from ",
    "copy to ",
    "index ",
];
/// An empty file's object id, in SHA-1 and in SHA-256. An `index` line may shorten it.
const EMPTY_IDS: [&str; 2] = [
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// How many lines the header at the start of `lines` takes. A plain diff has none.
pub fn length(lines: &[&str]) -> usize {
    if !lines[0].starts_with(START) {
        return 0;
    }
    1 + lines[1..].iter().take_while(|line| is_field(line)).count()
}

fn is_field(line: &str) -> bool {
    match line.strip_prefix("index ") {
        // Prose can start with this word too.
        Some(ids) => ids.contains("..") || !ids.contains(' '),
        None => KEYS.iter().any(|key| line.starts_with(key)),
    }
}

/// Whether a header needs no content under it. If it does, `git apply` may make an empty file.
pub fn is_whole_change(header: &[&str]) -> bool {
    let fields = Vec::from_iter(header[1..].iter().map(|line| line.trim_end()));
    let rest = match fields[..] {
        [old, new] if is_mode(old, "old mode ") => return is_mode(new, "new mode "),
        [old, new, ref rest @ ..] if is_mode(old, "old mode ") && is_mode(new, "new mode ") => rest,
        _ => &fields,
    };
    match rest {
        [mode, ids] if is_mode(mode, "new file mode ") => names_empty_file(ids),
        [mode, ids] if is_mode(mode, "deleted file mode ") => names_empty_file(ids),
        ["similarity index 100%", from, to] | [from, to] => {
            // The first line ends in the same name, unless this one was cut.
            destination(from, to).is_some_and(|name| header[0].trim_end().ends_with(name))
        }
        _ => false,
    }
}

/// Whether `line` gives a mode, or starts a rename or a copy that `next` ends.
pub fn states_change(line: &str, next: &str) -> bool {
    KEYS.iter()
        .any(|key| key.ends_with("mode ") && is_mode(line.trim_end(), key))
        || destination(line, next).is_some()
}

fn is_mode(line: &str, key: &str) -> bool {
    let mode = line.strip_prefix(key).unwrap_or_default();
    mode.len() == 6 && mode.bytes().all(|digit| digit.is_ascii_digit())
}

/// Whether `line` is `index OLD..NEW`, with no file on one side and an empty one on the other.
fn names_empty_file(line: &str) -> bool {
    let is_absent = |id: &str| id.bytes().all(|digit| digit == b'0');
    let is_empty = |id: &str| EMPTY_IDS.iter().any(|empty| empty.starts_with(id));
    let Some((old, new)) = line.trim_start_matches("index ").split_once("..") else {
        return false;
    };
    old.len() == new.len() && (is_absent(old) && is_empty(new) || is_empty(old) && is_absent(new))
}

/// The new name in a rename or a copy, without its opening quote.
fn destination<'a>(from: &str, to: &'a str) -> Option<&'a str> {
    let (verb, _) = from.split_once(" from ")?;
    let name = to.strip_prefix(verb)?.strip_prefix(" to ")?;
    matches!(verb, "rename" | "copy").then_some(name.strip_prefix('"').unwrap_or(name))
}
